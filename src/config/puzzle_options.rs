//! The flags and config keys that say what to count, and the puzzle that they describe.

use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, ValueHint};

use super::families::Family;
use super::puzzle_files::PuzzleFile;
use super::values::{ClassesChoice, MetricChoice, Wrap, parse_board, parse_pieces};
use super::{ConfigError, FurtherStarts, PuzzleFormat, edges, generators, read_text, start};
use crate::notation::cycles::CycleStyle;
use crate::notation::{MoveError, Vocabulary, sequence};
use crate::puzzle::{
    Board, Cell, Generator, Graph, GroupError, MAX_MOVES, Metric, PermutationPuzzle, Puzzle, Set,
    SlidingPuzzle, TurnMetric, group_order,
};
use crate::solve::Rules;

/// What to count.
#[derive(Debug, Clone, Default, PartialEq, Args)]
#[command(next_help_heading = "Puzzle")]
pub struct PuzzleOptions {
    /// A box of up to 4 axes and 256 cells, such as 3x3x3; hex:3x4 or triangle:4; or quarter-plane,
    /// half-plane, plane, octant or space
    #[arg(long, value_parser = parse_board)]
    pub board: Option<Board>,
    /// The axes of the board that close up: all, or a list such as 0,2
    #[arg(long, value_name = "AXES")]
    pub wrap: Option<Wrap>,
    /// Any graph, as a file with two vertices a line, or in DIMACS or graph6
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub edges: Option<PathBuf>,
    /// Where the blank starts: a vertex, or coordinates from 0 such as 0,1,1 (default: the first cell)
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    pub blank: Option<String>,
    /// A cell that the blank may not enter; repeat the flag for more
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    pub fixed: Vec<String>,
    /// The starts after `start`.
    // This field must come first, since clap removes all values of the flag as it fills `start`.
    #[command(flatten)]
    pub further_starts: FurtherStarts,
    /// The start, such as "1 1 2/0 ? ?": equal labels are identical, 0 is a blank, ? is any tile;
    /// repeat the flag for several solved states
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true, action = ArgAction::Append)]
    pub start: Option<String>,
    /// A permutation, as "1 2 0" or "(0 1)(2 3)"; part several by commas, or repeat the flag
    #[arg(long, value_name = "PERMUTATION")]
    pub generator: Vec<String>,
    /// Do not add the generators' inverses
    #[arg(long)]
    pub directed: bool,
    /// A permutation puzzle by name, such as lrx, pancake or rubiks-cube
    #[arg(long, value_name = "NAME")]
    pub family: Option<Family>,
    /// How many pieces it has
    #[arg(long, value_name = "N", value_parser = parse_pieces)]
    pub size: Option<usize>,
    /// A puzzle file: .tws of twsearch, .def or .ksolve of ksolve, .json of cubing.js, or .gap
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub tws: Option<PathBuf>,
    /// Only these of its moves, such as U,R
    #[arg(long, value_name = "NAMES")]
    pub moves: Option<String>,
    /// What one move is: a single tile or any number in a line; or any power of a generator, or a
    /// quarter turn (default: single; half for a puzzle file, but for .gap)
    #[arg(long, value_name = "single|multi|half|quarter")]
    pub metric: Option<MetricChoice>,
    /// Count classes under all symmetries of the moves, not positions; =inverse joins inverses too
    #[arg(long, value_name = "inverse", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub classes: Option<ClassesChoice>,
}

impl PuzzleOptions {
    /// A family's puzzle of one size, if it has one.
    pub(super) fn member(family: Family, size: usize) -> Option<Puzzle> {
        Self { family: Some(family), size: Some(size), ..Self::default() }.build().ok()
    }

    /// These choices, and those of `base` where these make none. Naming another kind of puzzle
    /// here drops all that `base` says.
    pub fn or(self, base: Self) -> Self {
        if self.source().zip(base.source()).is_some_and(|(own, other)| own != other) {
            return self;
        }
        let or = |own: Vec<String>, other| if own.is_empty() { other } else { own };
        let has_start = self.blank.is_some() || self.starts().next().is_some();
        Self {
            board: self.board.or(base.board),
            wrap: self.wrap.or(base.wrap),
            edges: self.edges.or(base.edges),
            blank: if has_start { self.blank } else { base.blank },
            fixed: or(self.fixed, base.fixed),
            start: if has_start { self.start } else { base.start },
            further_starts: if has_start { self.further_starts } else { base.further_starts },
            generator: or(self.generator, base.generator),
            directed: self.directed || base.directed,
            family: self.family.or(base.family),
            size: self.size.or(base.size),
            tws: self.tws.or(base.tws),
            moves: self.moves.or(base.moves),
            metric: self.metric.or(base.metric),
            classes: self.classes.or(base.classes),
        }
    }

    /// The text of each start.
    fn starts(&self) -> impl Iterator<Item = &str> {
        self.start.iter().chain(&self.further_starts.0).map(String::as_str)
    }

    /// The flags that are given, those that name the puzzle first.
    fn flags(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("board", self.board.is_some()),
            ("edges", self.edges.is_some()),
            ("generator", !self.generator.is_empty()),
            ("family", self.family.is_some()),
            ("tws", self.tws.is_some()),
            ("wrap", self.wrap.is_some()),
            ("blank", self.blank.is_some()),
            ("fixed", !self.fixed.is_empty()),
            ("start", self.starts().next().is_some()),
            ("directed", self.directed),
            ("size", self.size.is_some()),
            ("moves", self.moves.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// The flag that names the puzzle.
    pub(crate) fn source(&self) -> Option<&'static str> {
        self.flags()
            .next()
            .filter(|flag| ["board", "edges", "generator", "family", "tws"].contains(flag))
    }

    /// The file that the puzzle is read from, if there is one.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.edges.as_deref().or(self.tws.as_deref())
    }

    /// The puzzle that they describe.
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
        if let Some(flag) = self.flags().skip(1).find(|flag| !allowed.contains(flag)) {
            return Err(self.conflict(format!("--{flag}")));
        }
        match (&self.board, &self.edges) {
            (Some(board), _) if self.wrap.is_none() && self.starts().next().is_none() => {
                let blank = self.blank.as_deref().map(str::parse).transpose()?;
                let fixed = self.fixed.iter().map(|cell| cell.parse()).collect::<Result<_, _>>()?;
                Ok((Puzzle::new(board.clone(), blank, fixed, self.tile_metric()?)?, None))
            }
            (None, None) => {
                let (title, file) = self.generators()?;
                Ok((self.permutation(title, &file)?, Some(file)))
            }
            _ => Ok((self.sliding(self.graph()?)?, None)),
        }
    }

    /// The rules of the puzzle that they describe, which know every name in its file.
    pub(crate) fn rules(&self) -> Result<Rules, ConfigError> {
        Ok(match self.build_with_file()? {
            (puzzle, None) => Rules::new(puzzle),
            (puzzle, Some(file)) => {
                let is_gap =
                    self.tws.as_deref().and_then(PuzzleFormat::of) == Some(PuzzleFormat::Gap);
                let style = CycleStyle { first: file.sets[0].first_number(), is_gap };
                Rules::new(puzzle).with_notation(file.vocabulary, style)
            }
        })
    }

    fn conflict(&self, flag: String) -> ConfigError {
        let family =
            self.family.filter(|_| self.source() == Some("family")).map(|it| format!(" {it}"));
        ConfigError::Conflict([
            flag,
            format!("--{}{}", self.source().unwrap_or_default(), family.unwrap_or_default()),
        ])
    }

    fn tile_metric(&self) -> Result<Metric, ConfigError> {
        match self.metric {
            Some(MetricChoice::Turns(metric)) => Err(self.conflict(format!("--metric {metric}"))),
            Some(MetricChoice::Tiles(metric)) => Ok(metric),
            None => Ok(Metric::Single),
        }
    }

    /// The cells of a bounded board or an edge list.
    pub(crate) fn graph(&self) -> Result<Graph, ConfigError> {
        let Some(board) = self.board.clone() else {
            let path = self.edges.as_deref().ok_or(ConfigError::NoBoard)?;
            return edges::parse(&read_text(path)?, path);
        };
        let wrap = self.wrap.as_ref().map(|wrap| wrap.axes(board.axis_count())).unwrap_or_default();
        Ok(Graph::Board { board, wrap }.checked()?)
    }

    fn sliding(&self, graph: Graph) -> Result<Puzzle, ConfigError> {
        let blank = self.blank.as_deref().map(|name| graph.cell(name)).transpose()?;
        let starts = self.starts().map(|text| start::of_board(text, &graph, blank));
        let mut starts = starts.collect::<Result<Vec<_>, _>>()?.into_iter();
        let start = match starts.next() {
            Some(labels) => labels,
            None => SlidingPuzzle::ordered_start(graph.cell_count(), blank.unwrap_or(Cell(0))),
        };
        let fixed = self.fixed.iter().map(|name| graph.cell(name)).collect::<Result<_, _>>()?;
        let puzzle = SlidingPuzzle::new(graph, start, fixed, self.tile_metric()?)?;
        Ok(puzzle.with_further_starts(starts.collect())?.into())
    }

    fn permutation(&self, mut title: String, file: &PuzzleFile) -> Result<Puzzle, ConfigError> {
        let (mut sets, generators, usual) = (file.sets.clone(), &file.moves, file.metric);
        let metric = match self.metric {
            Some(MetricChoice::Tiles(metric)) => {
                return Err(self.conflict(format!("--metric {metric}")));
            }
            // A power of a generator is its inverse.
            Some(MetricChoice::Turns(TurnMetric::Half)) if self.directed => {
                return Err(ConfigError::Conflict(["--directed".into(), "--metric half".into()]));
            }
            Some(MetricChoice::Turns(metric)) => metric,
            None if self.directed => TurnMetric::Quarter,
            None => usual,
        };
        if usual == TurnMetric::Half || metric != usual {
            title += &format!(", {metric}-turn metric");
        }
        if self.directed {
            title += ", directed";
        }
        let pieces = |text| {
            let mut sets = sets.clone();
            start::put_pieces(text, &mut sets)?;
            Ok(sets.into_iter().map(|set| set.start).collect())
        };
        let further = self.starts().skip(1).map(pieces).collect::<Result<_, ConfigError>>()?;
        if let Some(text) = self.starts().next() {
            title += &format!(", start {}", start::put_pieces(text, &mut sets)?.join(" "));
        }
        let moves = Generator::moves(
            generators,
            metric,
            self.directed || self.family.is_some_and(Family::is_directed),
        )?;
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
        Some(format!(
            "read {} generator{}: {}; the group has order {}",
            all.len(),
            if all.len() == 1 { "" } else { "s" },
            shown.join(", "),
            order.map_or("2^128 or more".into(), |order| order.to_string())
        ))
    }

    /// The title of a permutation puzzle, and its pieces and generators as a file would have them.
    fn generators(&self) -> Result<(String, PuzzleFile), ConfigError> {
        let plain = |(set, moves)| PuzzleFile {
            sets: vec![set],
            vocabulary: Vocabulary::default(),
            moves,
            metric: TurnMetric::Quarter,
        };
        let size = self.size.or(self.starts().next().map(start::length).transpose()?);
        let (path, text) = match (&self.tws, self.family.map(|family| (family, family.tws()))) {
            (Some(path), _) => (path.clone(), read_text(path)?),
            (_, Some((family, Some(text)))) => (family.to_string().into(), text.to_owned()),
            (_, Some((family, None))) => {
                let size = parse_pieces(
                    &size.ok_or(ConfigError::NoSize(family.to_string()))?.to_string(),
                )?;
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
            title += &format!(
                ", moves {}",
                Vec::from_iter(list.iter().map(ToString::to_string)).join(",")
            );
        }
        Ok((title, file))
    }
}
