//! Puzzles to test on.

use std::ops::RangeInclusive;

use crate::engine::reference;
use crate::puzzle::{Board, Coord, Metric, Puzzle};
use fastrand::Rng;

/// A puzzle from the texts that the command line takes.
pub fn puzzle(board: &str, blank: &str, fixed: &[&str], metric: Metric) -> Puzzle {
    let fixed = fixed.iter().map(|coord| coord.parse().unwrap()).collect();
    Puzzle::new(board.parse().unwrap(), Some(blank.parse().unwrap()), fixed, metric).unwrap()
}

/// A puzzle from its flags, which are parted at spaces.
pub fn from_flags(flags: &str) -> Puzzle {
    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        puzzle: crate::config::PuzzleOptions,
    }
    let flags: Flags = clap::Parser::parse_from(["test"].into_iter().chain(flags.split(' ')));
    flags.puzzle.build().unwrap()
}

/// A box of one to four axes. Half start on the diagonal, where symmetry is likely, and a third
/// have fixed cells.
pub fn random_puzzle(rng: &mut Rng, cells: RangeInclusive<usize>, metric: Metric) -> Puzzle {
    let axes = loop {
        let count = [1, 2, 2, 2, 2, 3, 3, 3, 4][rng.usize(..9)];
        let side = rng.usize(2..=8);
        let axis = |_| if rng.bool() { side } else { rng.usize(1..=8) };
        let axes: Vec<_> = (0..count).map(axis).collect();
        if cells.contains(&axes.iter().product()) {
            break axes;
        }
    };
    let random_cell =
        |rng: &mut Rng| Coord(axes.iter().map(|&length| rng.i32(0..length as i32)).collect());
    let blank = match rng.u8(..4) {
        0 => Coord::origin(axes.len()),
        1 => Coord(axes.iter().map(|&length| length as i32 / 2).collect()),
        _ => random_cell(rng),
    };
    let fixed_count = [0, 0, 0, 0, 1, 2][rng.usize(..6)];
    let fixed = (0..fixed_count).map(|_| random_cell(rng)).filter(|cell| *cell != blank).collect();
    let name: Vec<_> = axes.iter().map(usize::to_string).collect();
    let board: Board = name.join("x").parse().unwrap();
    Puzzle::new(board, Some(blank), fixed, metric).unwrap()
}

/// The first depth with more than `positions` positions within it, or else one past the radius.
pub fn depth_within(puzzle: &Puzzle, positions: u64) -> u32 {
    let mut depth = 1;
    loop {
        let layers = reference::layers(puzzle, Some(depth));
        let within: u64 = layers.iter().map(|layer| layer.total()).sum();
        if within > positions || layers.len() <= depth as usize {
            return depth;
        }
        // Long strides while the layers are far too small, since each try starts from nothing.
        depth += if within * 30 < positions && depth > 4 { 2 } else { 1 };
    }
}
