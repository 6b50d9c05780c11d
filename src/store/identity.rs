//! What makes two runs the same run.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::puzzle::Puzzle;

/// The choices that a run keeps for life. Depth and budgets may change at each resume.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// What is counted.
    pub puzzle: Puzzle,
    /// The name of the engine that counts the puzzle.
    pub engine: String,
    /// Whether the engine may use the puzzle's symmetry.
    pub symmetry: bool,
    /// Whether the engine sees the puzzle with its places shuffled.
    #[serde(rename = "renumbered", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_renumbered: bool,
    /// The engine's own choices, which only the engine reads.
    #[serde(flatten, deserialize_with = "without_nulls")]
    pub options: BTreeMap<String, Value>,
}

impl Identity {
    /// A run of `engine` that may use symmetry.
    pub fn new(puzzle: Puzzle, engine: impl fmt::Display) -> Self {
        let (engine, options) = (engine.to_string(), BTreeMap::new());
        Self { puzzle, engine, symmetry: true, is_renumbered: false, options }
    }
}

/// Format 1 writes an option that is not set as `null`.
fn without_nulls<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, Value>, D::Error> {
    let mut options = BTreeMap::<String, Value>::deserialize(input)?;
    options.retain(|_, value| !value.is_null());
    Ok(options)
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} engine", self.puzzle, self.engine)?;
        if !self.symmetry {
            f.write_str(", no symmetry")?;
        }
        if self.is_renumbered {
            f.write_str(", renumbered")?;
        }
        self.options.iter().try_for_each(|(name, value)| match value.as_array().map(|a| &a[..]) {
            Some([index, count]) => write!(f, ", {name} {index}/{count}"),
            _ => write!(f, ", {name} {value}"),
        })
    }
}
