//! The puzzle that some options describe, and the shorter ways to build one.

use std::path::Path;

use itertools::Itertools;

use super::puzzle_files::PuzzleFile;
use super::values::parse_pieces;
use super::{
    ConfigError, Family, PuzzleFormat, PuzzleOptions, edges, generators, read_text, start,
};
use crate::notation::cycles::CycleStyle;
use crate::notation::figures::plural;
use crate::notation::{MoveError, Vocabulary, sequence};
use crate::puzzle::{
    Cell, Generator, Graph, GroupError, MAX_MOVES, Metric, PermutationPuzzle, Puzzle, PuzzleError,
    Set, SlidingPuzzle, group_order,
};
use crate::solve::Rules;

impl Puzzle {
    /// Distinct tiles on a graph whose vertices count from 0, with the blank in vertex 0.
    pub fn graph(edges: &[[u16; 2]]) -> Result<Self, PuzzleError> {
        let last = edges.concat().into_iter().max().unwrap_or(0);
        let names = (0..=last).map(|vertex| vertex.to_string()).collect_vec();
        let edges = edges.iter().map(|edge| edge.map(Cell)).collect();
        let graph = Graph::Edges { names: names.clone(), edges };
        Ok(SlidingPuzzle::new(graph, names, Vec::new(), Metric::Single)?.into())
    }

    /// Distinct pieces, which these generators and their inverses move. A generator lists the place,
    /// from 0, that each place takes its piece from.
    pub fn generators(generators: &[impl AsRef<[usize]>]) -> Result<Self, ConfigError> {
        let generator = generators.iter().map(|it| format!("{:?}", it.as_ref())).collect();
        PuzzleOptions { generator, ..Default::default() }.build()
    }

    /// The puzzle of a family. The `size` is for families that have one puzzle for each number of pieces.
    pub fn family(family: Family, size: Option<usize>) -> Result<Self, ConfigError> {
        PuzzleOptions { family: Some(family), size, ..Default::default() }.build()
    }

    /// The puzzle in a file of twsearch, ksolve, cubing.js or GAP.
    pub fn from_file(path: &Path) -> Result<Self, ConfigError> {
        PuzzleOptions { tws: Some(path.to_owned()), ..Default::default() }.build()
    }
}

impl PuzzleOptions {
    /// The puzzle that the options describe.
    pub fn build(&self) -> Result<Puzzle, ConfigError> {
        Ok(self.build_with_file()?.0.with_classes(self.classes.and_then(|choice| choice.0)))
    }

    /// The puzzle, and what a permutation puzzle is made from. A pipe can be read only once.
    fn build_with_file(&self) -> Result<(Puzzle, Option<PuzzleFile>), ConfigError> {
        let source = self.source().ok_or(ConfigError::NoBoard)?;
        let allowed: &[&str] = match source {
            "board" => &["wrap", "blank", "fixed", "start"],
            "edges" => &["blank", "fixed", "start"],
            _ if self.tws.is_some() || self.family.is_some_and(|it| it.tws().is_some()) => {
                &["start", "directed", "moves"]
            }
            _ => &["start", "directed", "size"],
        };
        let has_tiles = self.board.is_some() || self.has_edges();
        if let Some(flag) = self.flags().skip(1).find(|flag| !allowed.contains(flag)) {
            return Err(self.conflict(format!("--{flag}")));
        } else if let Some(metric) = self.metric.filter(|it| it.is_of_tiles() != has_tiles) {
            return Err(self.conflict(format!("--metric {metric}")));
        }
        match (&self.board, self.has_edges()) {
            (Some(board), _) if self.wrap.is_none() && self.start.is_empty() => {
                let blank = self.blank.as_deref().map(str::parse).transpose()?;
                let fixed = self.fixed.iter().map(|cell| cell.parse()).collect::<Result<_, _>>()?;
                let metric = self.metric.unwrap_or_default();
                Ok((Puzzle::new(board.clone(), blank, fixed, metric)?, None))
            }
            (None, false) => {
                let (title, file) = self.generators()?;
                Ok((self.permutation(title, &file)?, Some(file)))
            }
            _ => Ok((self.sliding(self.graph()?)?, None)),
        }
    }

    /// The rules of the puzzle that the options describe, with every name in the puzzle's file.
    pub(crate) fn rules(&self) -> Result<Rules, ConfigError> {
        let (puzzle, file) = self.build_with_file()?;
        let Some(file) = file else { return Ok(Rules::new(puzzle)) };
        let is_gap = self.tws.as_deref().and_then(PuzzleFormat::of) == Some(PuzzleFormat::Gap);
        let style = CycleStyle { first: file.sets[0].first_number(), is_gap };
        Ok(Rules::new(puzzle).with_notation(file.vocabulary, style))
    }

    fn conflict(&self, flag: String) -> ConfigError {
        let source = self.source().unwrap_or_default();
        let family = self.family.filter(|_| source == "family").map(|it| format!(" {it}"));
        ConfigError::Conflict([flag, format!("--{source}{}", family.unwrap_or_default())])
    }

    /// The cells of a bounded board or an edge list.
    pub(crate) fn graph(&self) -> Result<Graph, ConfigError> {
        let Some(board) = self.board.clone() else {
            return match (&self.edges, &self.edge_list) {
                (Some(path), _) => edges::parse(&read_text(path)?, path),
                (_, list) => edges::of_list(list.as_deref().ok_or(ConfigError::NoBoard)?),
            };
        };
        let wrap = self.wrap.as_ref().map(|wrap| wrap.axes(board.axis_count())).unwrap_or_default();
        Ok(Graph::Board { board, wrap }.checked()?)
    }

    fn sliding(&self, graph: Graph) -> Result<Puzzle, ConfigError> {
        let blank = self.blank.as_deref().map(|name| graph.cell(name)).transpose()?;
        let starts = self.start.iter().map(|text| start::of_board(text, &graph, blank));
        let mut starts = starts.collect::<Result<Vec<_>, _>>()?.into_iter();
        let ordered = || SlidingPuzzle::ordered_start(graph.cell_count(), blank.unwrap_or(Cell(0)));
        let start = starts.next().unwrap_or_else(ordered);
        let fixed = self.fixed.iter().map(|name| graph.cell(name)).collect::<Result<_, _>>()?;
        let puzzle = SlidingPuzzle::new(graph, start, fixed, self.metric.unwrap_or_default())?;
        Ok(puzzle.with_further_starts(starts.collect())?.into())
    }

    fn permutation(&self, mut title: String, file: &PuzzleFile) -> Result<Puzzle, ConfigError> {
        let (mut sets, generators, usual) = (file.sets.clone(), &file.moves, file.metric);
        let metric = match self.metric {
            // A power of a generator is its inverse.
            Some(Metric::Half) if self.directed => {
                return Err(ConfigError::Conflict(["--directed".into(), "--metric half".into()]));
            }
            Some(metric) => metric,
            None if self.directed => Metric::Quarter,
            None => usual,
        };
        if usual == Metric::Half || metric != usual {
            title += &format!(", {metric}-turn metric");
        }
        if self.directed {
            title += ", directed";
        }
        let pieces = |text: &String| {
            let mut sets = sets.clone();
            start::put_pieces(text, &mut sets)?;
            Ok(sets.into_iter().map(|set| set.start).collect())
        };
        let further = self.start.iter().skip(1).map(pieces).collect::<Result<_, ConfigError>>()?;
        if let Some(text) = self.start.first() {
            title += &format!(", start {}", start::put_pieces(text, &mut sets)?.join(" "));
        }
        let is_directed = self.directed || self.family.is_some_and(Family::is_directed);
        let moves = Generator::moves(generators, metric, is_directed)?;
        Ok(PermutationPuzzle::new(title, sets, moves)?.with_further_starts(further)?.into())
    }

    /// How the generators of `--generator` or of a puzzle file are read, and their group's order.
    pub(crate) fn reading(&self) -> Option<String> {
        // A pipe can be read only once.
        let has_file = self.tws.as_deref().is_some_and(Path::is_file);
        let (_, PuzzleFile { sets, moves: all, .. }) =
            (has_file || !self.generator.is_empty()).then(|| self.generators().ok())??;
        let (describe, most): (&dyn Fn(&Generator) -> String, _) = match has_file {
            true => (&|each| each.name.clone(), 24),
            false => (&|it| format!("{} = {}", it.name, generators::in_cycles(it, &sets[0])), 6),
        };
        let mut shown = Vec::from_iter(all.iter().take(most).map(describe));
        shown.extend((all.len() > most).then(|| format!("and {} more", all.len() - most)));
        let sides = sets.iter().flat_map(|set| vec![set.orientations; set.start.len()]);
        let order =
            group_order(&Vec::from_iter(sides), all.iter().map(|it| it.sources.clone()).collect());
        let (count, shown) = (plural(all.len(), "generator"), shown.join(", "));
        let order = order.map_or("2^128 or more".into(), |order| order.to_string());
        Some(format!("read {count}: {shown}; the group has order {order}"))
    }

    /// The title of a permutation puzzle, and its pieces and generators as a file would have them.
    fn generators(&self) -> Result<(String, PuzzleFile), ConfigError> {
        let plain = |(set, moves)| PuzzleFile {
            sets: vec![set],
            vocabulary: Vocabulary::default(),
            moves,
            metric: Metric::Quarter,
        };
        let size = self.size.or(self.start.first().map(|it| start::length(it)).transpose()?);
        let (path, text) = match (&self.tws, self.family.map(|family| (family, family.tws()))) {
            (Some(path), _) => (path.clone(), read_text(path)?),
            (_, Some((family, Some(text)))) => (family.to_string().into(), text.to_owned()),
            (_, Some((family, None))) => {
                let size = size.ok_or(ConfigError::NoSize(family.to_string()))?;
                let size = parse_pieces(&size.to_string())?;
                return Ok((format!("{family} {size}"), plain(family.generators(size))));
            }
            (None, None) => {
                let (set, generators) = generators::parse(&self.generator, size)?;
                let title =
                    format!("{} generators of {} pieces", generators.len(), set.start.len());
                return Ok((title, plain((set, generators))));
            }
        };
        let mut file = PuzzleFile::parse(&text, &path)?;
        let invalid =
            |error: MoveError| ConfigError::invalid(&path, None, format!("in --moves, {error}"));
        let list = sequence::parse_list(self.moves.as_deref().unwrap_or_default());
        let list = list.map_err(|error| invalid(error.into()))?;
        let mut title = path.file_stem().unwrap_or_default().display().to_string();
        if list.len() > MAX_MOVES {
            return Err(GroupError::TooManyMoves.into());
        } else if !list.is_empty() {
            let slots = file.sets.iter().map(Set::slot_count).sum();
            file.moves = file.vocabulary.choose(&list, slots).map_err(invalid)?;
            title += &format!(", moves {}", list.iter().join(","));
        }
        Ok((title, file))
    }
}
