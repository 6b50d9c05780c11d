//! The positions that a workload solves.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;

use crate::measure::number;

/// How many random positions a workload has.
const COUNT: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Positions {
    /// Korf's positions, in a folder of `--files`.
    Korf(PathBuf),
    /// Random scrambles of a `length`. A turn is one of the `faces`, with one of the `suffixes`. A face in
    /// the list is opposite to its neighbour if the puzzle has `opposites`, as in `U D F B`.
    Scrambles {
        faces: String,
        suffixes: Vec<String>,
        length: usize,
        #[serde(default)]
        opposites: bool,
    },
    /// Random orders of so many pieces.
    Shuffles(usize),
    One(String),
}

impl Positions {
    /// The positions, a line each. The random ones are the same in every run.
    pub fn text(&self) -> Result<String> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut line = || match self {
            Self::Scrambles { faces, suffixes, length, opposites } => {
                let (faces, mut turned) = (faces.split(' ').collect_vec(), Vec::new());
                while turned.len() < *length {
                    let face = random.usize(..faces.len());
                    let is_repeat = turned.ends_with(&[face])
                        || *opposites && turned.ends_with(&[face, face ^ 1]);
                    turned.extend((!is_repeat).then_some(face));
                }
                turned
                    .iter()
                    .map(|&face| faces[face].to_owned() + &suffixes[random.usize(..suffixes.len())])
                    .join(" ")
            }
            Self::Shuffles(pieces) => {
                (1..=*pieces).sorted_by_cached_key(|_| random.u64(..)).join(" ")
            }
            _ => String::new(),
        };
        match self {
            Self::Korf(file) => korf_positions(file),
            Self::One(position) => Ok(format!("{position}\n")),
            _ => Ok((0..COUNT).map(|_| line() + "\n").collect()),
        }
    }
}

/// Korf's positions, a line each, for the goal that has the blank last.
///
/// A line of the file has a number, a length and 16 tiles, for the goal with the blank first. Half a turn of
/// the board, with tile t renamed 16 - t, gives the same problem for the other goal.
fn korf_positions(file: &Path) -> Result<String> {
    let position = |line: &str| {
        let tiles = (2..18).rev().map(|index| Ok((16 - number(line, index)?) % 16));
        let tiles = tiles.collect::<Result<Vec<_>>>()?;
        Ok(tiles.chunks(4).map(|row| row.iter().join(" ")).join("/") + "\n")
    };
    fs::read_to_string(file)?.lines().map(position).collect()
}
