//! Blocks as they go to a disk or another rank.
//!
//! Most words of most blocks are all empty or all full, and leaving such words out is ten times as fast as
//! zstd. A packed block is its *background* word, followed by a group for each 64 words. A group is a mask of
//! the words that differ from the background, and then those words. All words are little-endian.

use super::block::Block;
use super::kernel::vectorised;
use super::layout::Layout;

/// The most bytes that a block of `words` words takes when packed.
pub fn max_bytes(words: usize) -> usize {
    8 * (1 + words.div_ceil(64) + words)
}

/// Appends the packed form of a block that has `count` positions.
pub fn pack(layout: &Layout, words: &[u64], count: u32, packed: &mut Vec<u8>) {
    let background = if count > layout.capacity() / 2 { layout.full_word() } else { 0 };
    packed.extend(u64::to_le_bytes(background));
    vectorised(
        #[inline(always)]
        || {
            let mut kept = [0; 65];
            for group in words.chunks(64) {
                let mut mask = 0;
                for (at, &word) in group.iter().enumerate() {
                    mask |= u64::from(word != background) << at;
                }
                let kept = &mut kept[..=mask.count_ones() as usize];
                kept[0] = mask.to_le();
                for (word, at) in kept[1..].iter_mut().zip(set_bits(mask)) {
                    *word = group[at].to_le();
                }
                packed.extend_from_slice(bytemuck::cast_slice(kept));
            }
        },
    );
}

/// Fills `words` from their packed form; `None` if `packed` is malformed.
pub fn unpack(packed: &[u8], words: &mut [u64]) -> Option<()> {
    let (packed, []) = packed.as_chunks() else { return None };
    let (&background, mut rest) = packed.split_first()?;
    vectorised(
        #[inline(always)]
        || {
            for group in words.chunks_mut(64) {
                let mask = u64::from_le_bytes(*rest.split_off_first()?);
                let kept = rest.split_off(..mask.count_ones() as usize)?;
                group.fill(u64::from_le_bytes(background));
                for (&word, at) in kept.iter().zip(set_bits(mask)) {
                    *group.get_mut(at)? = u64::from_le_bytes(word);
                }
            }
            rest.is_empty().then_some(())
        },
    )
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// Appends a block's *record* to `list`. A record is the block's number, a length, and the bytes that `write`
/// adds.
pub fn add_record<E>(
    list: &mut Vec<u8>,
    block: Block,
    write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>,
) -> Result<(), E> {
    list.extend(block.to_le_bytes());
    list.extend([0; 4]);
    let start = list.len();
    write(list)?;
    let length = (list.len() - start) as u32;
    list[start - 4..start].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// The records of `list`; `None` if `list` is malformed.
pub fn records(mut list: &[u8]) -> Option<Vec<(Block, &[u8])>> {
    let mut records = Vec::new();
    while !list.is_empty() {
        let mut field = || Some(u32::from_le_bytes(list.split_off(..4)?.try_into().ok()?));
        let (block, length) = (field()?, field()?);
        records.push((block, list.split_off(..length as usize)?));
    }
    Some(records)
}

#[cfg(test)]
mod tests {
    use super::super::kernel::count;
    use super::*;
    use crate::puzzle::Puzzle;

    #[test]
    fn blocks_of_any_density_round_trip_and_cut_ones_are_refused() {
        let layout = Layout::new(
            &"3x4".parse::<Puzzle>().unwrap().model(false),
            super::super::layout::Shape { by_rank: false, outer: 6 },
            &super::super::allowance::Allowance::ample(),
        )
        .unwrap();
        let mut rng = fastrand::Rng::with_seed(2);
        for background in [0, (1 << 60) - 1] {
            for percent in [0, 3, 50, 100] {
                let word =
                    |_| if rng.u8(..100) < percent { rng.u64(..1 << 60) } else { background };
                let words: Vec<_> = (0..720).map(word).collect();
                let (mut packed, mut back) = (Vec::new(), vec![7; 720]);
                pack(&layout, &words, count(&words), &mut packed);
                assert!(packed.len() <= max_bytes(720) * (usize::from(percent) + 8).min(100) / 100);
                assert_eq!(unpack(&packed, &mut back).map(|()| &back), Some(&words));
                assert_eq!(unpack(&packed[..packed.len() - 8], &mut back), None);
            }
        }
    }
}
