//! What a user asks about: a puzzle of any kind.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Board, Classes, Coord, Geometry, Grid, Metric, Model, PermutationPuzzle, PlainForm,
    PuzzleError, SlidingPuzzle, SymmetryGroup, automorphisms,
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

/// The two kinds of puzzle.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "StoredKind", into = "StoredKind")]
pub enum Kind {
    Sliding(SlidingPuzzle),
    Permutation(PermutationPuzzle),
}

/// A file has each kind under its name, but a plain puzzle with its tiles in order as coordinates.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "the puzzle is not a valid one")]
enum StoredKind {
    Sliding(SlidingPuzzle),
    Permutation(PermutationPuzzle),
    #[serde(untagged)]
    Ordered(Geometry),
}

impl TryFrom<StoredKind> for Kind {
    type Error = PuzzleError;

    fn try_from(stored: StoredKind) -> Result<Self, PuzzleError> {
        Ok(match stored {
            StoredKind::Sliding(sliding) => Self::Sliding(sliding),
            StoredKind::Permutation(permutation) => Self::Permutation(permutation),
            StoredKind::Ordered(geometry) => Self::Sliding(SlidingPuzzle::ordered(geometry)?),
        })
    }
}

impl From<Kind> for StoredKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Sliding(it) => {
                it.geometry().filter(|_| it.is_ordered()).map_or(Self::Sliding(it), Self::Ordered)
            }
            Kind::Permutation(permutation) => Self::Permutation(permutation),
        }
    }
}

/// A puzzle up to those changes that are known to keep the size of every layer.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CanonicalForm {
    /// A plain puzzle, however it is turned, mirrored or shifted.
    Plain(PlainForm),
    /// Any other puzzle, without its names.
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
        let blank = blank.unwrap_or_else(|| Coord::origin(board.axis_count()));
        Ok(SlidingPuzzle::ordered(Geometry { board, blank, fixed, metric })?.into())
    }

    fn of(kind: Kind) -> Self {
        Self { kind, classes: None }
    }

    /// The puzzle whose layers count these `classes` of its positions, or else the positions.
    pub fn with_classes(self, classes: Option<Classes>) -> Self {
        Self { classes, ..self }
    }

    /// Which positions the layers count as one, if any.
    pub fn classes(&self) -> Option<Classes> {
        self.classes
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }

    pub(crate) fn sliding(&self) -> Option<&SlidingPuzzle> {
        if let Kind::Sliding(sliding) = &self.kind { Some(sliding) } else { None }
    }

    /// The coordinates that describe a plain puzzle.
    pub(crate) fn geometry(&self) -> Option<Geometry> {
        self.sliding()?.geometry()
    }

    /// The geometry, if nothing more is needed: the puzzle is plain, and its tiles are 1, 2, ... in order.
    pub(crate) fn ordered_geometry(&self) -> Option<Geometry> {
        self.sliding().filter(|sliding| sliding.is_ordered())?.geometry()
    }

    /// The numbered cells of a puzzle of distinct tiles and one blank, on a box or an unbounded board.
    pub fn grid(&self) -> Option<Grid> {
        Grid::of(self.sliding()?)
    }

    /// The puzzle as engines see it, with its symmetries or with the identity alone. Counting classes
    /// always needs the symmetries.
    pub(crate) fn model(&self, use_symmetry: bool) -> Model {
        let use_symmetry = use_symmetry || self.classes.is_some();
        let model = match &self.kind {
            Kind::Sliding(sliding) => sliding.model(use_symmetry),
            Kind::Permutation(permutation) => permutation.model(use_symmetry),
        };
        Model { classes: self.classes, uses_symmetry: use_symmetry, ..model }
    }

    /// A model that may lack the total, which for a permutation puzzle takes longer than a small search.
    pub(crate) fn bare_model(&self) -> Model {
        match &self.kind {
            Kind::Permutation(permutation) if self.classes.is_none() => permutation.bare_model(),
            _ => self.model(false),
        }
    }

    /// The symmetries of this puzzle, whose `model` is at hand. A permutation puzzle's model takes long to make.
    pub(crate) fn symmetries(&self, model: &Model) -> SymmetryGroup {
        match &self.kind {
            Kind::Sliding(sliding) => sliding.model(true).symmetries().clone(),
            Kind::Permutation(_) => automorphisms::find(model, &[Vec::new()]),
        }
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
            Kind::Sliding(sliding) => sliding.known_total(),
            Kind::Permutation(permutation) => permutation.known_total(),
        }
    }

    /// Where [`Self::known_total`] comes from.
    pub(crate) fn source_of_total(&self) -> &'static str {
        match &self.kind {
            _ if self.geometry().is_some_and(|plain| plain.fixed.is_empty()) => "n!/2",
            Kind::Sliding(_) => "the number by Wilson's theorem",
            Kind::Permutation(_) => "the number by Schreier-Sims",
        }
    }

    /// The deepest layer that can be counted, if the puzzle has no end.
    pub(crate) fn max_depth(&self) -> Option<u32> {
        self.sliding()?.max_depth()
    }

    /// A name that suits a file and tells puzzles apart, such as `2x3x4-single-blank-0.1.1`.
    pub(crate) fn file_name(&self) -> String {
        if let Some(classes) = self.classes {
            let suffix = if classes == Classes::Inverse { "-inverse-classes" } else { "-classes" };
            return self.clone().with_classes(None).file_name() + suffix;
        } else if let Some(geometry) = self.ordered_geometry() {
            return geometry.file_name();
        }
        let title = match &self.kind {
            Kind::Sliding(sliding) => sliding.graph().to_string(),
            Kind::Permutation(permutation) => permutation.to_string(),
        };
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| (1..=24).contains(&word.len())).take(4).collect();
        let hash = xxh3_64(&serde_json::to_vec(self).unwrap_or_default()) as u32;
        format!("{}-{hash:08x}", words.join("-"))
    }

    /// The form that this puzzle shares with the puzzles known to be equivalent.
    pub(crate) fn canonical_form(&self) -> CanonicalForm {
        let of_plain = |it: Geometry| CanonicalForm::Plain(it.form_between(&it.blank, &it.blank));
        match &self.kind {
            Kind::Permutation(it) => {
                CanonicalForm::Other(Self::from(it.unnamed()).with_classes(self.classes))
            }
            _ if self.classes.is_some() => CanonicalForm::Other(self.clone()),
            Kind::Sliding(it) => {
                it.geometry().map_or_else(|| CanonicalForm::Other(it.unnamed().into()), of_plain)
            }
        }
    }
}

impl From<SlidingPuzzle> for Puzzle {
    fn from(sliding: SlidingPuzzle) -> Self {
        Self::of(Kind::Sliding(sliding))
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
