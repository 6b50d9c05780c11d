//! Which tiles go together in a table.

use super::placements::Cells;
use crate::puzzle::Metric;
use crate::solve::boxes::moves::Moves;

/// The most patterns that a search follows, those of the mirror image included.
pub(super) const MAX_VIEWS: usize = 8;
/// The orders of more tiles than this do not fit 16 bits.
const MAX_TILES: usize = 8;

/// Compact patterns for the two classic boards, by side and pattern size: each cell's pattern.
const LAYOUTS: [(usize, usize, &str); 2] =
    [(4, 6, "_ccc aabb aabb aabb"), (5, 6, "_aabb aaabb accbb cccdd cdddd")];

/// How much work a set of tables may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) enum Size {
    /// Built in about a second at most.
    Small,
    /// Built in about a minute at most.
    Large,
}

/// A division of all the tiles into patterns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::solve) struct Partition {
    pub(super) patterns: Vec<Cells>,
    /// About how many placements the tables have in all.
    pub entries: u64,
    /// About how many bytes it takes to build the tables.
    pub memory: u64,
}

impl Partition {
    /// The largest patterns of this size, unless the box is a row or has too many cells.
    pub fn new(moves: &Moves, size: Size) -> Option<Self> {
        let cells = moves.shape.cell_count();
        if moves.shape.is_line() || cells > Cells::BITS as usize {
            return None;
        }
        let most_entries = match size {
            Size::Small => 130_000_000,
            Size::Large => 5_000_000_000,
        };
        let fewest = (cells - 1).div_ceil(MAX_VIEWS);
        let larger = (fewest + 1..=MAX_TILES).rev().map(|tiles| Self::with_tiles(moves, tiles));
        let mut fitting = larger.filter(|partition| partition.entries <= most_entries);
        Some(fitting.next().unwrap_or_else(|| Self::with_tiles(moves, fewest)))
    }

    pub(super) fn with_tiles(moves: &Moves, tiles: usize) -> Self {
        let cells = moves.shape.cell_count();
        let layout = LAYOUTS.iter().find(|&&(side, n, _)| {
            moves.shape.axes() == [side; 2] && n == tiles && moves.blank_home == 0
        });
        let patterns: Vec<Cells> = match layout {
            Some((_, _, layout)) => {
                let letters = || layout.bytes().filter(|&letter| letter != b' ').enumerate();
                let pattern =
                    |name| letters().map(|(cell, l)| Cells::from(l == name) << cell).sum();
                (b'a'..=b'z').map(pattern).take_while(|&pattern| pattern != 0).collect()
            }
            // Slices across the longest axis, with the smallest one at its start.
            None => {
                let homes = (0..cells).filter(|&cell| cell != moves.blank_home);
                let bits: Vec<Cells> = homes.map(|cell| 1 << cell).collect();
                bits.rchunks(tiles).map(|bits| bits.iter().sum()).collect()
            }
        };
        let entries = patterns.iter().map(|pattern| {
            let free = (cells - pattern.count_ones() as usize) as u64;
            let placements: u64 = (free + 1..=cells as u64).product();
            match moves.metric {
                // The blank has about two and a half regions.
                Metric::Single => placements * 5 / 2,
                _ => placements * free,
            }
        });
        let (entries, largest) = (entries.clone().sum::<u64>(), entries.max().unwrap_or(0));
        let memory = (entries * bits_per_entry(moves.metric) as u64 + 3 * largest) / 8;
        Self { patterns, entries, memory }
    }
}

/// How many bits of each distance are stored.
#[inline]
pub(super) fn bits_per_entry(metric: Metric) -> usize {
    match metric {
        Metric::Single => 1,
        _ => 2,
    }
}
