//! The forms that `--against` reads.

use std::path::Path;

use slidecount::config::bfile;

const TERMS: [u64; 4] = [1, 18, 243, 3240];

fn parse(text: &str) -> Result<Vec<u64>, String> {
    bfile::parse(text, Path::new("it")).map_err(|error| error.to_string())
}

/// A table of [`TERMS`] whose rows have D for the depth, C for the count and T for the total.
fn table(header: &str, row: &str) -> String {
    table_of(&TERMS, header, row)
}

fn table_of(terms: &[u64], header: &str, row: &str) -> String {
    let row = |(depth, count): (usize, &u64)| {
        let total: u64 = terms[..=depth].iter().sum();
        let row = row.replace("{D}", &depth.to_string()).replace("{C}", &count.to_string());
        row.replace("{T}", &total.to_string()) + "\n"
    };
    header.to_owned() + &terms.iter().enumerate().map(row).collect::<String>()
}

#[test]
fn a_table_gives_its_counts_whatever_else_it_has() {
    for text in [
        table("depth,count,total\n", "{D},{C},{T}"),
        table("Cube 3 x 3\nTotal;Positions;Distance\n", "{T};{C};{D}"),
        table("count,depth\n", "{C},{D}"),
        table(",n,depth,states\n", "{D},3,{D},{C}.0"),
        table("sequence,n,count,credit\n", "A1,{D},{C},\"A, B; no. #2\""),
        table("depth\tseconds\tnew states\ttotal states\n", "{D}\t0.5\t{C}\t{T}"),
        table("# Results\n\n| Depth | Positions | Sum |\n|--:|--:|--:|\n", "| {D} | {C} | {T} |")
            + "| **Total** | 3,502 | |\n",
        table("Depth  Number of positions  Cumulative\n-----  ---\n", "  {D}   {C}   {T}"),
        table("# depth count total\n", "{D} {C} {T}"),
        table("15 puzzle\n", "{D} {C}"),
        table("", "{D},{C},0.25"),
        table("", "{D} {C} 12.5% not yet known"),
        table("", "depth {D}: {C}"),
        table("", "{\"depth\": {D}, \"total\": {T}, \"count\": {C}}"),
        table("Requiring 8 bytes 63 bits\n", "Dist {D} cnt {C} tot {T} in 0.01\nSorted 7 in 0.5")
            + "Showing 2 of 9 antipodes.\n",
        "d positions ratio\n0 1\n1 18 18\n2 243 13.5\n3 3,240 13.33\nTotal 3,502\n".into(),
        "0\t1\n1\t18\n2\t243\n3\t3 240\n".into(),
    ] {
        assert_eq!(parse(&text), Ok(TERMS.into()), "{text}");
    }
    assert_eq!(parse("depth,total\n0,1\n1,2\n2,1"), Ok(vec![1, 2, 1]));
    assert_eq!(parse("depth,count,total\n0,1,1"), Ok(vec![1]));
}

#[test]
fn a_data_line_reads_the_same_however_it_is_wrapped() {
    for text in [
        "[1, 18, 243, 3240]",
        "\"1, 18, 243, 3240\"",
        "\"1\",\"18\",\"243\",\"3240\",,",
        "Blank at 0,0,0\n1, 18,\n243, 3240, ….",
        "1, 18, 243\n3240",
        "1, 18, 243, 3240\n(list; graph; refs)\nOFFSET\n0,2\nLINKS 5 6",
        "Search: id:a1\n%I A000001 #5\n%S A000001 1,18,\n%T A000001 243,3240\n%N A000001 A long\nname\n%O A000001 0,2",
    ] {
        assert_eq!(parse(text), Ok(TERMS.into()), "{text}");
    }
    assert_eq!(bfile::parse_from(1, "1,1,3,3,\n2,1,2,1,\n", Path::new("it")).unwrap().len(), 8);
}

#[test]
fn terms_in_doubt_are_refused_with_the_cause() {
    for (text, cause) in [
        (&*table("", "{D},{C},{T}"), "column 2 and column 3 could both be the counts"),
        (
            &table("depth,HTM positions,QTM positions\n", "{D},{C},{T}"),
            "\"QTM positions\" could both",
        ),
        (&table("depth,total\n", "{D},{T}"), "running totals"),
        (&table("depth,time_ms\n", "{D},{T}"), "no column with the count"),
        (&table("depth,nodes,unique\n", "{D},{T},{C}"), "could both be the counts"),
        (&table("depth,cumulative\n", "{D},{T}"), "running totals"),
        (&(table("", "{D} {C}") + "Total 3503"), "line 5"),
        ("depth,count,total\n1,18,19\n2,243,262", "line 2: wrong offset"),
        ("depth,count,total\n0,1,1\n1,18,19\n3,3240,3502", "line 4: a gap"),
        ("depth,count,total\n0,1,1\n1,#N/A,19\n2,243,262", "line 3: \"#N/A\" is not a count"),
        ("depth,count,note\n0,1,\n1,18,\n2,3,240,", "line 4: \"2,3,240,\" has 4 cells"),
        ("depth,count,total\nn/a,1,1\n1,18,19\n2,243,262", "line 2: expected a depth"),
        ("depth,total,count\n0,1,\n1,19,\n2,262,", "no column with the count"),
        ("0,1\n1,18\n#DIV/0!,243", "line 3"),
        ("#N/A,18,243,\n3240,5", "line 1"),
        ("1, 18, #N/A, 3240", "\"#N/A,\""),
        ("1,18,,3240", "expected a count"),
        ("1, 18, 243 (or so), 3240", "\"(or\""),
        ("1, 18, 243 (list)\nOFFSET\n1,2", "line 3: wrong offset"),
        ("4,24,6\n6,720,15\n8,40320,28", "a table with no column of depths"),
        ("4,24,6\n5,120,10\n6,720,15", "wrong offset"),
        ("4,\"[1, 3, 5]\"\n5,\"[1, 3, 6]\"", "a list of counts in one cell"),
        ("%S A000001 1,18,\n243\n%T A000001 3240", "line 2: expected a tag"),
        ("%S A000001 1,18,\n%U A000001 3240", "line 2: %U is out of order"),
        ("1\n18\n243", "no terms in a known form"),
        ("<html>\n404\n</html>", "no terms in a known form"),
    ] {
        let message = parse(text).expect_err(text);
        assert!(message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn terms_read_back_and_an_inserted_word_never_passes_unseen() {
    let mut random = fastrand::Rng::with_seed(29);
    for _ in 0..40 {
        let more = (0..random.usize(3..8)).map(|_| random.u64(1..1 << 40) >> random.u32(..40) | 1);
        let terms = Vec::from_iter([1].into_iter().chain(more));
        let list = |terms: &[u64]| Vec::from_iter(terms.iter().map(u64::to_string)).join(", ");
        let (start, end) = (list(&terms[..3]), list(&terms[3..]));
        for (title, body) in [
            ("", bfile::write(&terms)),
            ("", list(&terms)),
            ("", format!("{start},\n{end}")),
            ("", format!("%S A000001 {start},\n%T A000001 {end}\n%O A000001 0,2")),
            ("n,a(n)\n", table_of(&terms, "", "{D},{C}")),
            ("depth count total\n", table_of(&terms, "", "{D} {C} {T}")),
            ("| depth | count |\n|---|---|\n", table_of(&terms, "", "| {D} | {C} |")),
        ] {
            assert_eq!(parse(&format!("{title}{body}")).as_ref(), Ok(&terms), "{body}");
            for changed in
                super::words::with_a_word(&body, ["word", "77", "#N/A"][random.usize(..3)])
            {
                assert_ne!(parse(&format!("{title}{changed}")).as_ref(), Ok(&terms), "{changed}");
            }
        }
    }
}
