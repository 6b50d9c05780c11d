//! What a user asks about: a puzzle of any kind.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    Board, Classes, Coord, Graph, Grid, Metric, Model, PermutationPuzzle, PlainForm, PlainPuzzle,
    PuzzleError, SlidingPuzzle,
};

/// A puzzle whose layers can be counted. Every value of this type is valid, and names no file.
///
/// ```
/// use slidecount::puzzle::{Metric, Puzzle};
///
/// let hollow_cube = Puzzle::new("3x3x3".parse()?, None, vec![[1, 1, 1].into()], Metric::Single)?;
/// assert_eq!(hollow_cube.to_string(), "3x3x3, blank at 0,0,0, fixed 1,1,1");
/// # Ok::<(), slidecount::puzzle::PuzzleError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Puzzle {
    kind: Kind,
    classes: Option<Classes>,
}

/// A puzzle as a file has it.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "the puzzle is not a valid one")]
enum Stored {
    Classes { classes: Classes, of: Kind },
    Positions(Kind),
}

impl From<Stored> for Puzzle {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Classes { classes, of } => Self { kind: of, classes: Some(classes) },
            Stored::Positions(kind) => Self::of(kind),
        }
    }
}

impl From<Puzzle> for Stored {
    fn from(Puzzle { kind, classes }: Puzzle) -> Self {
        match classes {
            Some(classes) => Self::Classes { classes, of: kind },
            None => Self::Positions(kind),
        }
    }
}

/// A kind for each builder. In a file each goes under its name, but for the plain one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "the puzzle is not a valid one")]
pub enum Kind {
    Sliding(SlidingPuzzle),
    Permutation(PermutationPuzzle),
    #[serde(untagged)]
    Plain(PlainPuzzle),
}

/// A puzzle up to those changes that are known to keep the size of every layer.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CanonicalForm {
    /// A plain puzzle, however it is turned, mirrored or shifted.
    Plain(PlainForm),
    /// Any other, without its names.
    Other(Puzzle),
}

impl Puzzle {
    /// Distinct tiles and one blank on a board. The blank starts at the origin unless `blank` is
    /// given.
    pub fn new(
        board: Board,
        blank: Option<Coord>,
        fixed: Vec<Coord>,
        metric: Metric,
    ) -> Result<Self, PuzzleError> {
        if !board.is_hexagonal() {
            return Ok(Self::of(Kind::Plain(PlainPuzzle::new(board, blank, fixed, metric)?)));
        }
        let graph = Graph::Board { board, wrap: Vec::new() };
        let cell = |coord: &Coord| graph.cell(&coord.to_string());
        let start = SlidingPuzzle::ordered_start(
            graph.cell_count(),
            cell(&blank.unwrap_or(Coord::origin(2)))?,
        );
        let fixed = fixed.iter().map(cell).collect::<Result<_, _>>()?;
        Ok(SlidingPuzzle::new(graph, start, fixed, metric)?.into())
    }

    fn of(kind: Kind) -> Self {
        Self { kind, classes: None }
    }

    /// The puzzle whose layers count these `classes` of its positions, or else the positions.
    pub fn with_classes(self, classes: Option<Classes>) -> Self {
        Self { classes, ..self }
    }

    /// Which positions its layers count as one, if any.
    pub fn classes(&self) -> Option<Classes> {
        self.classes
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Its parts, if it has distinct tiles and one blank on a box or an unbounded board.
    pub fn plain(&self) -> Option<&PlainPuzzle> {
        match &self.kind {
            Kind::Plain(plain) => Some(plain),
            Kind::Sliding(sliding) => sliding.plain(),
            Kind::Permutation(_) => None,
        }
    }

    /// A plain puzzle as a graph of numbered cells.
    pub fn grid(&self) -> Option<Grid> {
        self.plain().map(PlainPuzzle::grid)
    }

    /// The puzzle as engines see it, with its symmetries or with the identity alone. Classes need them.
    pub(crate) fn model(&self, use_symmetry: bool) -> Model {
        let use_symmetry = use_symmetry || self.classes.is_some();
        let model = match &self.kind {
            Kind::Plain(plain) => plain.model(use_symmetry),
            Kind::Sliding(sliding) => sliding.model(use_symmetry),
            Kind::Permutation(permutation) => permutation.model(use_symmetry),
        };
        Model { classes: self.classes, uses_symmetry: use_symmetry, ..model }
    }

    /// A permutation puzzle with the same layers, whose places are shuffled. `None` for a board.
    pub(crate) fn renumbered(&self) -> Option<Self> {
        let Kind::Permutation(permutation) = &self.kind else { return None };
        Some(Self { kind: Kind::Permutation(permutation.renumbered()), ..*self })
    }

    /// How many positions a complete search must find, where theory says so and it fits.
    pub fn known_total(&self) -> Option<u128> {
        match &self.kind {
            _ if self.classes.is_some() => None,
            Kind::Plain(plain) => plain.known_total(),
            Kind::Sliding(sliding) => sliding.known_total(),
            Kind::Permutation(permutation) => permutation.known_total(),
        }
    }

    /// What gives that number.
    pub(crate) fn source_of_total(&self) -> &'static str {
        match &self.kind {
            _ if self.plain().is_some_and(|plain| plain.fixed().is_empty()) => "n!/2",
            Kind::Plain(_) | Kind::Sliding(_) => "the number by Wilson's theorem",
            Kind::Permutation(_) => "the number by Schreier-Sims",
        }
    }

    /// The deepest layer that can be counted, if the puzzle has no end.
    pub(crate) fn max_depth(&self) -> Option<u32> {
        self.plain()?.board().max_depth()
    }

    /// A name that suits a file and tells puzzles apart, such as `2x3x4-single-blank-0.1.1`.
    pub(crate) fn file_name(&self) -> String {
        if let Some(classes) = self.classes {
            let name = self.clone().with_classes(None).file_name();
            return name
                + if classes == Classes::Inverse { "-inverse-classes" } else { "-classes" };
        }
        let title = match &self.kind {
            Kind::Plain(plain) => return plain.file_name(),
            Kind::Sliding(sliding) => sliding.graph().to_string(),
            Kind::Permutation(permutation) => permutation.to_string(),
        };
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| (1..=24).contains(&word.len())).take(4).collect();
        let hash = xxh3_64(&serde_json::to_vec(self).unwrap_or_default()) as u32;
        format!("{}-{hash:08x}", words.join("-"))
    }

    /// What it shares with the puzzles that are known to be the same one.
    pub(crate) fn canonical_form(&self) -> CanonicalForm {
        let of_plain = |plain: &PlainPuzzle| {
            CanonicalForm::Plain(plain.form_between(plain.blank(), plain.blank()))
        };
        match &self.kind {
            Kind::Permutation(it) => {
                CanonicalForm::Other(Self::from(it.unnamed()).with_classes(self.classes))
            }
            _ if self.classes.is_some() => CanonicalForm::Other(self.clone()),
            Kind::Plain(plain) => of_plain(plain),
            Kind::Sliding(it) => {
                it.plain().map_or_else(|| CanonicalForm::Other(it.unnamed().into()), of_plain)
            }
        }
    }
}

impl From<SlidingPuzzle> for Puzzle {
    fn from(sliding: SlidingPuzzle) -> Self {
        let plain = sliding.plain().filter(|_| sliding.is_ordered()).cloned();
        Self::of(plain.map_or(Kind::Sliding(sliding), Kind::Plain))
    }
}

impl From<PermutationPuzzle> for Puzzle {
    fn from(permutation: PermutationPuzzle) -> Self {
        Self::of(Kind::Permutation(permutation))
    }
}

impl FromStr for Puzzle {
    type Err = PuzzleError;

    /// Reads a board alone: the blank at the origin, no fixed cell, single-tile moves.
    fn from_str(board: &str) -> Result<Self, PuzzleError> {
        Self::new(board.parse()?, None, Vec::new(), Metric::Single)
    }
}

impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Plain(plain) => plain.fmt(f),
            Kind::Sliding(sliding) => sliding.fmt(f),
            Kind::Permutation(permutation) => permutation.fmt(f),
        }?;
        f.write_str(match self.classes {
            None => "",
            Some(Classes::Symmetry) => ", classes under the symmetries",
            Some(Classes::Inverse) => ", classes under the symmetries and inversion",
        })
    }
}
