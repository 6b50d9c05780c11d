//! What makes two runs the same run.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::puzzle::Puzzle;

/// The engines, by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// A bit per ranked permutation.
    Bitmap,
    /// The newest layers, as sorted files.
    Frontier,
    /// Products of two shallow balls.
    Product,
    /// A hash set, short enough to check by eye.
    Reference,
}

impl EngineKind {
    /// Every engine.
    pub const ALL: [Self; 4] = [Self::Bitmap, Self::Frontier, Self::Product, Self::Reference];

    /// The name that `--engine` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bitmap => "bitmap",
            Self::Frontier => "frontier",
            Self::Product => "product",
            Self::Reference => "reference",
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One of several shares of a product run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32)", into = "(u32, u32)")]
pub struct Part {
    index: u32,
    count: u32,
}

impl Part {
    /// The most shares of one run.
    pub const MAX_COUNT: u32 = 10_000;
    /// The only share of a run that is not divided.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Share `index` of `count`, if `index < count <= MAX_COUNT`.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT).then_some(Self { index, count })
    }

    /// Which share this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many shares there are.
    pub fn count(self) -> u32 {
        self.count
    }
}

impl TryFrom<(u32, u32)> for Part {
    type Error = String;

    fn try_from((index, count): (u32, u32)) -> Result<Self, String> {
        Self::new(index, count).ok_or_else(|| format!("there is no part {index}/{count}"))
    }
}

impl From<Part> for (u32, u32) {
    fn from(part: Part) -> Self {
        (part.index, part.count)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The choices that a run keeps for life. Depth and budgets may change at each resume.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// What is counted.
    pub puzzle: Puzzle,
    /// What counts it.
    pub engine: EngineKind,
    /// Whether the engine may use the puzzle's symmetry.
    pub symmetry: bool,
    /// The share, if the run is one.
    pub part: Option<Part>,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} engine", self.puzzle, self.engine)?;
        if !self.symmetry {
            f.write_str(", no symmetry")?;
        }
        self.part.map_or(Ok(()), |part| write!(f, ", part {part}"))
    }
}
