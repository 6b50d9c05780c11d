//! The ways to arrange the kinds of tile in the sequence.

use std::collections::VecDeque;

/// The kind of the tiles whose order chooses the bit.
pub const INNER: u8 = 0;
/// The kind of the tiles whose order chooses the word. Each later kind is a single tile.
pub const OUTER: u8 = 1;

/// The kind of tile at each offset, as one hex digit each. The first offset has the highest digit.
type Code = u128;

/// Every arrangement of a multiset of kinds, numbered in dictionary order.
pub struct Patterns {
    length: usize,
    codes: Vec<Code>,
    /// For each pattern, the offsets of inner tiles and of outer tiles, as bits.
    masks: Vec<[u32; 2]>,
    /// For each pattern and offset, the pattern in which that offset and the next are swapped.
    swapped: Vec<u32>,
}

impl Patterns {
    /// The bytes that a pattern of `length` tiles takes here.
    pub fn bytes_each(length: usize) -> usize {
        size_of::<Code>() + size_of::<[u32; 2]>() + length * size_of::<u32>()
    }

    pub fn new(kinds: &[u8]) -> Self {
        let length = kinds.len();
        let mut kinds = kinds.to_vec();
        kinds.sort_unstable();
        let (mut codes, mut masks) = (Vec::new(), Vec::new());
        loop {
            codes.push(encode(&kinds));
            let mask =
                |kind| (0..length).map(|offset| u32::from(kinds[offset] == kind) << offset).sum();
            masks.push([mask(INNER), mask(OUTER)]);
            if !advance(&mut kinds) {
                break;
            }
        }
        let swapped = find_swaps(&codes, length);
        Self { length, codes, masks, swapped }
    }

    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// The number of the pattern with these kinds.
    pub fn number(&self, kinds: &[u8]) -> usize {
        self.codes.partition_point(|&code| code < encode(kinds))
    }

    /// The kind of tile at an offset.
    pub fn kind(&self, pattern: usize, offset: usize) -> u8 {
        (self.codes[pattern] >> (4 * (self.length - 1 - offset)) & 0xf) as u8
    }

    /// How many tiles of `kind`, which is inner or outer, come before `offset`.
    pub fn before(&self, pattern: usize, kind: u8, offset: usize) -> usize {
        (self.masks[pattern][kind as usize] & ((1 << offset) - 1)).count_ones() as usize
    }

    /// The pattern after the tile at offset `from` is taken out and put back at offset `to`.
    pub fn moved(&self, pattern: usize, from: usize, to: usize) -> usize {
        swaps(from, to)
            .fold(pattern, |at, offset| self.swapped[at * (self.length - 1) + offset] as usize)
    }
}

/// The neighbour swaps that carry a tile from one offset to another, each named by its lower offset.
pub fn swaps(from: usize, to: usize) -> impl Iterator<Item = usize> {
    (0..from.abs_diff(to)).map(move |step| if from < to { from + step } else { from - 1 - step })
}

fn encode(kinds: &[u8]) -> Code {
    kinds.iter().fold(0, |code, &kind| code << 4 | Code::from(kind))
}

/// Builds `Patterns::swapped`. A swap keeps the order of the patterns that have the same two kinds at the
/// swapped offsets. So the nth pattern where the two kinds rise pairs with the nth where they fall.
fn find_swaps(codes: &[Code], length: usize) -> Vec<u32> {
    let gaps = length.saturating_sub(1);
    let mut swapped = vec![0; codes.len() * gaps];
    let mut unpaired = vec![VecDeque::new(); gaps << 8];
    for (pattern, &code) in (0..).zip(codes) {
        for offset in 0..gaps {
            let pair = (code >> (4 * (gaps - 1 - offset))) as u8;
            let reversed = pair.rotate_left(4);
            let queue = &mut unpaired[offset << 8 | usize::from(pair.min(reversed))];
            if pair < reversed {
                queue.push_back(pattern);
            } else {
                let other = queue.pop_front().unwrap_or(pattern);
                swapped[pattern as usize * gaps + offset] = other;
                swapped[other as usize * gaps + offset] = pattern;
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
