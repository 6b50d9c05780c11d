//! The ways to deal the kinds of tile over the slots.

use std::collections::VecDeque;

/// The kind of the tiles whose order chooses the bit.
pub const INNER: u8 = 0;
/// The kind of the tiles whose order chooses the word. Each later kind is a single tile.
pub const OUTER: u8 = 1;

/// The kind of tile in each slot, a hex digit each, the first slot highest.
type Code = u128;

/// Every arrangement of a multiset of kinds, numbered in dictionary order.
pub struct Patterns {
    slots: usize,
    codes: Vec<Code>,
    /// For each pattern, the slots of inner tiles and of outer tiles, as bits.
    masks: Vec<[u32; 2]>,
    /// For each pattern and slot, the pattern in which that slot and the next are swapped.
    swapped: Vec<u32>,
}

impl Patterns {
    /// The bytes that one pattern of `slots` slots takes here.
    pub fn bytes_each(slots: usize) -> usize {
        size_of::<Code>() + size_of::<[u32; 2]>() + slots * size_of::<u32>()
    }

    pub fn new(kinds: &[u8]) -> Self {
        let slots = kinds.len();
        let mut kinds = kinds.to_vec();
        kinds.sort_unstable();
        let (mut codes, mut masks) = (Vec::new(), Vec::new());
        loop {
            codes.push(encode(&kinds));
            let mask = |kind| (0..slots).map(|slot| u32::from(kinds[slot] == kind) << slot).sum();
            masks.push([mask(INNER), mask(OUTER)]);
            if !advance(&mut kinds) {
                break;
            }
        }
        let swapped = find_swaps(&codes, slots);
        Self { slots, codes, masks, swapped }
    }

    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// The number of the pattern with these kinds.
    pub fn number(&self, kinds: &[u8]) -> usize {
        self.codes.partition_point(|&code| code < encode(kinds))
    }

    /// The kind of tile in a slot.
    pub fn kind(&self, pattern: usize, slot: usize) -> u8 {
        (self.codes[pattern] >> (4 * (self.slots - 1 - slot)) & 0xf) as u8
    }

    /// How many tiles of `kind`, which is inner or outer, come before `slot`.
    pub fn before(&self, pattern: usize, kind: u8, slot: usize) -> usize {
        (self.masks[pattern][kind as usize] & ((1 << slot) - 1)).count_ones() as usize
    }

    /// The pattern after the tile in slot `from` is taken out and put back in slot `to`.
    pub fn moved(&self, pattern: usize, from: usize, to: usize) -> usize {
        swaps(from, to)
            .fold(pattern, |at, slot| self.swapped[at * (self.slots - 1) + slot] as usize)
    }
}

/// The slots to swap with their next, in turn, to carry a tile from one slot to another.
pub fn swaps(from: usize, to: usize) -> impl Iterator<Item = usize> {
    (0..from.abs_diff(to)).map(move |step| if from < to { from + step } else { from - 1 - step })
}

fn encode(kinds: &[u8]) -> Code {
    kinds.iter().fold(0, |code, &kind| code << 4 | Code::from(kind))
}

/// A swap keeps the order of the patterns that have the same two kinds there. So those in which
/// the two rise pair off, in turn, with those in which they fall.
fn find_swaps(codes: &[Code], slots: usize) -> Vec<u32> {
    let gaps = slots.saturating_sub(1);
    let mut swapped = vec![0; codes.len() * gaps];
    let mut unpaired = vec![VecDeque::new(); gaps << 8];
    for (pattern, &code) in (0..).zip(codes) {
        for slot in 0..gaps {
            let pair = (code >> (4 * (gaps - 1 - slot))) as u8;
            let reversed = pair.rotate_left(4);
            let queue = &mut unpaired[slot << 8 | usize::from(pair.min(reversed))];
            if pair < reversed {
                queue.push_back(pattern);
            } else {
                let other = queue.pop_front().unwrap_or(pattern);
                swapped[pattern as usize * gaps + slot] = other;
                swapped[other as usize * gaps + slot] = pattern;
            }
        }
    }
    swapped
}

/// Goes on to the next arrangement in dictionary order, unless this is the last.
fn advance(kinds: &mut [u8]) -> bool {
    let Some(pivot) = kinds.windows(2).rposition(|pair| pair[0] < pair[1]) else {
        return false;
    };
    kinds[pivot + 1..].reverse();
    let greater = pivot + 1 + kinds[pivot + 1..].partition_point(|&kind| kind <= kinds[pivot]);
    kinds.swap(pivot, greater);
    true
}
