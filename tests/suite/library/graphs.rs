//! The files that `--edges` reads, and those that it names and refuses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use petgraph::graph::UnGraph;
use petgraph::graph6::ToGraph6;
use serde_json::{Value, json};
use slidecount::PuzzleOptions;

/// The graph in a file with this text, as a run record has it.
fn parse(text: &str) -> Result<Value, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let puzzle = PuzzleOptions { edges: Some(file.path().into()), ..Default::default() }.build();
    Ok(json!(puzzle.map_err(|error| error.to_string())?)["sliding"]["graph"]["edges"].take())
}

fn graph(names: &[impl ToString], edges: &[[usize; 2]]) -> Value {
    let edges = BTreeSet::from_iter(edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
    json!({"names": Vec::from_iter(names.iter().map(ToString::to_string)), "edges": edges})
}

#[test]
fn a_path_of_three_reads_the_same_in_every_form() {
    for (names, texts) in [
        (
            ["1", "2", "3"],
            &[
                "My graph\nx y\n3 2\n2 1",
                "Graph 7 (a path\n1 - 2 % first\n2 <-> 3 // second",
                "\"# a, b\",\n,1,2,\n,2,3,",
                "[(1, 2, {'colour': 'red'}),\n (2, 3, {})]",
                "1 2 {'colour': '#fff'}\n\"2 3\"",
                "| from | to |\n|---|---|\n| 1 | 2 |\n| 2 | 3 |",
                "id,u,v\n7,1,2\n8,2,3",
                "id,node1,node2,weight\n7,1,2,5\n8,2,3,5",
                "id1,id2\n1,2\n2,3",
                "id,source,target\n7,1,2\n8,2,3",
                ",source,target\n0,1,2\n1,2,3",
                "Source,Target,Type,Label,Weight\n1,2,Undirected,,2\n2,3,Undirected,,#N/A",
                "c both ways\np edge 3 4\ne 1 2\ne 2 1\nc more\ne 2 3\ne 3 2",
                "p col 3 2\nn 1 5\ne 1 2\ne 2 1\ne 2 3\ne 3 2",
                "p sp 3 2\na 1 2 7\na 2 3 1.5",
                "p tw 3 2\n1 2\n2 3",
            ][..],
        ),
        (["0", "1", "2"], &["Bg", ">>graph6<<Bg\n", "Path\n0\t\t1\n\t1\t2"]),
        (
            ["a", "b", "c"],
            &["u v\na b\nb c", "Small graph\nnode1 node2\n'a' 'b'\n('b', 'c')", "a-b\nb--c"],
        ),
        (["a", "a'", "b-1"], &["a a'\na' b-1"]),
        (["Paris, TX", "New York", "C#"], &["\"Paris, TX\",New York\n\"New York\" \"C#\""]),
        (["0,0", "0,1", "1,1"], &["(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}"]),
    ] {
        for text in texts {
            assert_eq!(parse(text), Ok(graph(&names, &[[0, 1], [1, 2]])), "{text}");
        }
    }
}

#[test]
fn a_graph_in_doubt_is_refused_with_the_cause() {
    for (text, cause) in [
        ("node1 node2\nnode3 node4\nnode4 node5", "line 2: the graph is disconnected"),
        ("a b\nb c\n0 1\n1 2", "line 3: the graph is disconnected"),
        ("a b\nu v\nx y\ny z", "disconnected"),
        ("New York Boston\nChicago Albany\nAlbany Troy", "line 1"),
        ("el paso boston\nboston albany\nalbany troy", "line 1"),
        ("#N/A,7\n1,2\n2,3", "line 1: \"#N/A,7\" is not an edge"),
        ("1,2\n####,3\n2,3", "line 2"),
        ("from,to,weight\n1,2,1\n3,,1", "line 3: \"3,,1\" is not an edge"),
        ("from\tto\tweight\n1\t2\t1\n3\t\t1", "line 3"),
        ("1,2\n2,NA\n1,NA", "line 2: \"NA\""),
        ("0 1\t1\n1 2\t1", "several numbers"),
        ("0 1\n(1 2\n2 3", "line 2: expected two vertices"),
        ("0 1\n{1, 2}\n1 3", "line 2"),
        ("(0, 1), (1, 2)", "two edges"),
        ("p edge 3 3\ne 1 2\ne 2 3", "line 1: the p line gives 3 edges, but the file has 2"),
        ("p edge 4 2\ne 1 2\ne 2 3", "vertex 4 is not connected"),
        ("p edge 3 2\ne 1 2\ne 2 4", "line 3: the p line gives the vertices 1 to 3"),
        ("p edge 3 2\ne 1 2\ne 2 x", "line 3: expected a whole number, but found \"x\""),
        ("e 1 2\np edge 3 1\ne 2 3", "line 1: expected the p line"),
        ("p edge 99999999999 1\ne 1 2", "more than 256 vertices"),
        ("p cnf 2 1\n1 2 0", "formula"),
        ("Bg\nBw\n", "line 2: a second graph"),
        ("Dh", "its length"),
        ("~~~~~~~~", "more than 256 vertices"),
        ("B_", "vertex 2 is not connected"),
        ("?", "no edges"),
    ] {
        let message = parse(text).expect_err(text);
        assert!(message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn another_format_is_named_with_what_to_convert_it_to() {
    for (text, name) in [
        ("<?xml version=\"1.0\"?>\n<graphml>", "GraphML"),
        ("<gexf>\n</gexf>", "GEXF"),
        ("Creator \"me\"\ngraph\n[\nnode [ id 0 ]\n]", "GML"),
        ("// note\nstrict graph my_graph {\n0 -- 1;\n}", "DOT"),
        ("digraph{a->b}", "DOT"),
        ("*Vertices 3\n*Edges\n1 2\n2 3", "Pajek"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2", "Matrix Market"),
        ("{\n \"nodes\": [{\"id\": 0}],\n \"links\": []}", "JSON"),
        (":Fa@x^", "sparse6"),
        ("&DI?AO?", "digraph6"),
        ("0 1 1\n1 0 1\n1 1 0", "adjacency matrix"),
        ("011\n101\n110", "adjacency matrix"),
        ("node,a,b,c\na,0,1,1\nb,1,0,1\nc,1,1,0", "adjacency matrix"),
        ("0: 1,2\n1: 0,2\n2: 0,1", "adjacency list"),
        ("0 1 2 3\n1 2\n2\n3", "adjacency list"),
        ("1 a\n2 b\n#\n1 2", "Trivial Graph Format"),
        ("NAME : x\nEDGE_DATA_SECTION\n1 2\n-1", "TSPLIB"),
    ] {
        let message = parse(text).expect_err(text);
        assert!(message.contains(name) && message.contains("convert"), "{text}\n{message}");
    }
}

#[test]
fn graphs_read_back_and_an_inserted_word_never_passes_unseen() {
    let mut random = fastrand::Rng::with_seed(29);
    for round in 0..30 {
        let size = if round == 0 { 70 } else { random.usize(3..9) };
        let mut edges = Vec::from_iter((1..size).map(|cell| [random.usize(..cell), cell]));
        edges.extend(
            (2..size)
                .map(|cell| [cell - 1, cell])
                .filter(|it| !edges.contains(it))
                .collect::<Vec<_>>(),
        );
        let numbers = |first: usize| Vec::from_iter((first..first + size).map(|it| it.to_string()));
        let words = Vec::from_iter((0..size).map(|it| format!("node{it}")));
        let list = |names: &[String], before: &str, between: &str| -> String {
            edges
                .iter()
                .map(|&[a, b]| format!("{before}{}{between}{}\n", names[a], names[b]))
                .collect()
        };
        let pairs = edges.iter().map(|&[a, b]| (a as u32, b as u32));
        let dimacs = format!("p edge {size} {}\n{}", edges.len(), list(&numbers(1), "e ", " "));
        for (names, title, body) in [
            (numbers(0), "", list(&numbers(0), "", " ")),
            (numbers(0), "", list(&numbers(0), "", " -- ")),
            (numbers(0), "source,target\n", list(&numbers(0), "", ",")),
            (words.clone(), "", list(&words, "", " ")),
            (words.clone(), "from\tto\n", list(&words, "", "\t")),
            (numbers(1), "c a comment\n", dimacs),
            (numbers(0), "", UnGraph::<(), ()>::from_edges(pairs).graph6_string()),
        ] {
            let expected = Ok(graph(&names, &edges));
            assert_eq!(parse(&format!("{title}{body}")), expected, "{body}");
            let word = ["word", "777", "#N/A"][random.usize(..3)];
            for changed in super::words::with_a_word(&body, word).take(40) {
                assert_ne!(parse(&format!("{title}{changed}")), expected, "{changed}");
            }
        }
    }
}

#[test]
fn no_text_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(29);
    let parts = [
        "\n",
        "\n",
        " ",
        ",",
        "\t",
        "0",
        "1",
        "2",
        "~",
        "?",
        "B",
        "é",
        "\"",
        "(",
        "]",
        "{",
        "}",
        "-",
        "#",
        "|",
        "p edge 2 1",
        "e ",
        "depth",
        "%S",
    ];
    for _ in 0..20_000 {
        let text: String =
            (0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]).collect();
        let _ = (parse(&text), slidecount::config::bfile::parse(&text, Path::new("it")));
    }
}
