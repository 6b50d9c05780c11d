//! The bitmap engine.

mod counts;
mod ranking;
mod survival;

use crate::engine::EngineKind;
use crate::engine::bitmap::{Bitmap, Tuning};
use crate::puzzle::Puzzle;

use crate::engine::tests::support::Trial;

fn trial(puzzle: Puzzle, depth: Option<u32>, tuning: Tuning) -> Trial<Bitmap> {
    let mut trial = Trial::new(EngineKind::Bitmap, puzzle, depth);
    trial.tuning = tuning;
    trial
}

/// Tiny tasks, files and rounds, with `resident_bytes` of the array in memory.
fn fine_grained(resident_bytes: u64) -> Tuning {
    Tuning {
        outer_tiles: None,
        by_rank: None,
        task_bytes: Some(256),
        file_bytes: 256,
        resident_bytes,
        kept_bytes: None,
        remote_bytes: 256,
    }
}
