//! From the pairs of one prefix to the pairs of longer prefixes, within a fixed amount of memory.
//!
//! Fixing the tile of one more level cuts each branch, and sends each piece to the list of the tile that the
//! head has in the piece's source. A head has at most one piece in any list. Lists are kept in the order of
//! their branches, so that a branch is fetched once for all its heads.

use std::ops::Range;

use super::encoding::Pair;
use super::heads::Heads;
use super::moves::{RegionSlot, RegionTile};
use super::tails::Tails;

/// How many pairs ahead the loop prefetches.
const PREFETCH_PAIRS: usize = 12;

/// The start of a list that is not to be made.
const UNWANTED: usize = usize::MAX / 2;

/// The two tables.
#[derive(Clone, Copy)]
pub struct Lists<'a, const WIDTH: usize> {
    pub heads: Heads<'a>,
    pub tails: Tails<'a>,
}

impl<const WIDTH: usize> Lists<'_, WIDTH> {
    /// How many pairs the list of each next tile has.
    #[inline(never)]
    pub fn lengths(&self, pairs: &[Pair], level: usize) -> [u32; WIDTH] {
        let mut lengths = [0; WIDTH];
        self.for_each_piece(pairs, level, |tile, _| lengths[tile] += 1);
        lengths
    }

    /// Writes the lists of some next `tiles` one after another, and returns how many pairs they have. The
    /// given `lengths` may be too large, and are corrected. A list of length 0 is left out.
    #[inline(never)]
    pub fn fork(
        &self,
        pairs: &[Pair],
        level: usize,
        (tiles, lengths): (Range<usize>, &mut [u32; WIDTH]),
        lists: &mut [Pair],
    ) -> usize {
        let (mut starts, mut used) = ([UNWANTED; WIDTH], 0);
        for tile in tiles.clone().filter(|&tile| lengths[tile] > 0) {
            (starts[tile], used) = (used, used + lengths[tile] as usize);
        }
        let mut ends = starts;
        self.for_each_piece(pairs, level, |tile, piece| {
            if let Some(place) = lists.get_mut(ends[tile]) {
                *place = piece;
            }
            ends[tile] += 1;
        });
        // Closing the gaps keeps a deep descent on pages that the descent has used before.
        let mut kept = 0;
        for tile in tiles.filter(|&tile| starts[tile] != UNWANTED) {
            if starts[tile] > kept && starts[tile] < ends[tile] {
                lists.copy_within(starts[tile]..ends[tile], kept);
            }
            lengths[tile] = (ends[tile] - starts[tile]) as u32;
            kept += ends[tile] - starts[tile];
        }
        kept
    }

    #[inline(always)]
    fn for_each_piece(&self, pairs: &[Pair], level: usize, mut visit: impl FnMut(usize, Pair)) {
        let mut done = 0;
        for block in blocks(pairs) {
            for later in pairs.iter().skip(done + PREFETCH_PAIRS).take(block.len().min(64)) {
                self.heads.prefetch::<WIDTH>(later.head);
            }
            done += block.len();
            if let Some(&later) = pairs.get(done + PREFETCH_PAIRS) {
                self.tails.prefetch(later, level);
            }
            self.tails.cut(block[0], level, |source, piece| {
                for &Pair { head, .. } in block {
                    let tile = self.heads.get::<WIDTH>(head).0[usize::from(source) % WIDTH];
                    visit(usize::from(tile) % WIDTH, Pair { head, ..piece });
                }
            });
        }
    }

    /// Writes the one list whose prefix goes on from `level` with `tiles`, and returns its length. `None` if
    /// the list does not fit.
    #[inline(never)]
    pub fn select(
        &self,
        pairs: &[Pair],
        level: usize,
        tiles: &[RegionTile],
        list: &mut [Pair],
    ) -> Option<usize> {
        let mut length = 0;
        for (index, &pair) in pairs.iter().enumerate() {
            if let Some(&later) = pairs.get(index + PREFETCH_PAIRS) {
                self.heads.prefetch::<WIDTH>(later.head);
            }
            if let Some(piece) = self.follow(pair, level, tiles) {
                *list.get_mut(length)? = piece;
                length += 1;
            }
        }
        list[..length].sort_unstable_by_key(|pair| pair.start);
        Some(length)
    }

    /// The piece of a pair whose products go on from `level` with `tiles`, if it has one.
    #[inline(always)]
    pub fn follow(&self, mut pair: Pair, level: usize, tiles: &[RegionTile]) -> Option<Pair> {
        let head = self.heads.get::<WIDTH>(pair.head).0;
        for (level, &tile) in (level..).zip(tiles) {
            // A sum, unlike a search, has no branch to mispredict.
            let if_there = |(slot, &own): (usize, &RegionTile)| {
                if own == tile { slot as RegionSlot } else { 0 }
            };
            let source = head.iter().enumerate().map(if_there).fold(0, RegionSlot::wrapping_add);
            // A task's bound may name a tile that no head has.
            head.get(usize::from(source)).filter(|&&own| own == tile)?;
            pair = Pair { head: pair.head, ..self.tails.piece(pair, level, source)? };
        }
        Some(pair)
    }
}

/// The stretches of pairs that have one branch.
#[inline]
fn blocks(pairs: &[Pair]) -> impl Iterator<Item = &[Pair]> {
    pairs.chunk_by(|a, b| a.start == b.start)
}
