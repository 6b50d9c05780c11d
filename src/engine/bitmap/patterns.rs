//! The ways to deal the kinds of tile over the slots.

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
        let mut swapped = Vec::with_capacity(codes.len() * slots);
        for (pattern, &code) in codes.iter().enumerate() {
            swapped.extend((0..slots.saturating_sub(1)).map(|slot| {
                let shift = 4 * (slots - 2 - slot);
                match (code >> shift ^ code >> (shift + 4)) & 0xf {
                    0 => pattern as u32,
                    differ => find(&codes, code ^ (differ * 0x11) << shift) as u32,
                }
            }));
        }
        Self { slots, codes, masks, swapped }
    }

    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// The number of the pattern with these kinds.
    pub fn number(&self, kinds: &[u8]) -> usize {
        find(&self.codes, encode(kinds))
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

fn find(codes: &[Code], code: Code) -> usize {
    codes.partition_point(|&other| other < code)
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
