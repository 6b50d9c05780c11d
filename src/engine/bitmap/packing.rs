//! Blocks as they go to a disk or another rank.
//!
//! Most words of most blocks are all empty or all full, and leaving such words out is ten times as fast as
//! zstd. A packed block is its *background* word, followed by a group for each 64 words. A group is a mask of
//! the words that differ from the background, and then those words. All words are little-endian.

use super::block::Block;
use super::layout::Layout;

/// The words that one mask covers.
const GROUP: usize = 64;

/// A thread's buffer for blocks on their way from their packed form.
#[derive(Default)]
pub struct Staging(Vec<u64>);

impl Staging {
    /// The `length` words of a packed block; `None` if `packed` is malformed.
    pub fn unpack(&mut self, length: usize, packed: &[u8]) -> Option<&[u64]> {
        self.0.resize(length, 0);
        unpack(packed, &mut self.0).map(|()| &self.0[..])
    }
}

/// The most bytes that a block of `words` words takes when packed.
pub fn max_bytes(words: usize) -> usize {
    8 * (1 + words.div_ceil(64) + words)
}

/// Appends the packed form of a block that has `count` positions.
pub fn pack(layout: &Layout, words: &[u64], count: u32, packed: &mut Vec<u8>) {
    let background = if count > layout.capacity() / 2 { layout.full_word() } else { 0 };
    packed.extend(u64::to_le_bytes(background));
    #[cfg(target_arch = "x86_64")]
    if super::kernel::uses_avx2() {
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { avx2::pack(words, background, packed) };
    }
    words.chunks(GROUP).for_each(|group| pack_group(group, background, packed));
}

#[inline(always)]
fn pack_group(group: &[u64], background: u64, packed: &mut Vec<u8>) {
    let mask = group.iter().rev().fold(0, |mask, &word| mask << 1 | u64::from(word != background));
    packed.extend(mask.to_le_bytes());
    set_bits(mask).for_each(|at| packed.extend(group[at].to_le_bytes()));
}

/// Fills `words` from their packed form; `None` if `packed` is malformed.
pub fn unpack(packed: &[u8], words: &mut [u64]) -> Option<()> {
    unpack_over::<false>(packed, words)
}

/// Adds the positions of a packed block to `words`; `None` if `packed` is malformed.
pub fn add_packed(packed: &[u8], words: &mut [u64]) -> Option<()> {
    unpack_over::<true>(packed, words)
}

/// The positions that `words` have already stay if `KEEPS`.
fn unpack_over<const KEEPS: bool>(packed: &[u8], words: &mut [u64]) -> Option<()> {
    let (packed, []) = packed.as_chunks() else { return None };
    let (&background, mut rest) = packed.split_first()?;
    let background = u64::from_le_bytes(background);
    #[cfg(target_arch = "x86_64")]
    if super::kernel::uses_avx2() {
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { avx2::unpack::<KEEPS>(rest, background, words) };
    }
    words
        .chunks_mut(GROUP)
        .try_for_each(|group| unpack_group::<KEEPS>(&mut rest, background, group))?;
    rest.is_empty().then_some(())
}

#[inline(always)]
fn unpack_group<const KEEPS: bool>(
    rest: &mut &[[u8; 8]],
    background: u64,
    group: &mut [u64],
) -> Option<()> {
    let mask = u64::from_le_bytes(*rest.split_off_first()?);
    let mut kept = rest.split_off(..mask.count_ones() as usize)?.iter();
    for (at, word) in group.iter_mut().enumerate() {
        let new = if mask >> at & 1 == 1 { u64::from_le_bytes(*kept.next()?) } else { background };
        *word = if KEEPS { *word | new } else { new };
    }
    kept.next().is_none().then_some(())
}

/// Four words at a time. A table gives the order of the lanes for each four bits of the mask.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::array::from_fn;

    use bytemuck::{cast, cast_slice, pod_read_unaligned};

    use super::{GROUP, pack_group, set_bits, unpack_group};
    use crate::engine::memory::prefetch;

    /// How many words ahead a packed block is prefetched.
    const AHEAD: usize = 4 * GROUP;

    /// For each mask of four words, the order that gives each lane the word that `source` names.
    fn orders(source: impl Fn(u64, usize) -> usize) -> [__m256i; 16] {
        from_fn(|mask| {
            cast::<[u32; 8], _>(from_fn(|half| {
                (2 * source(mask as u64, half / 2) + half % 2) as u32
            }))
        })
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn pack(words: &[u64], background: u64, packed: &mut Vec<u8>) {
        let orders = orders(|mask, lane| set_bits(mask).nth(lane).unwrap_or(0));
        let ((groups, rest), backgrounds) =
            (words.as_chunks::<GROUP>(), _mm256_set1_epi64x(background as i64));
        let mut kept = [0_u64; 2 * GROUP + 8];
        for group in groups {
            let (mut mask, mut count) = (0, 0);
            for (at, &words) in group.as_chunks::<4>().0.iter().enumerate() {
                let equal = _mm256_castsi256_pd(_mm256_cmpeq_epi64(cast(words), backgrounds));
                let bits = !_mm256_movemask_pd(equal) as usize & 15;
                let moved: [u64; 4] = cast(_mm256_permutevar8x32_epi32(cast(words), orders[bits]));
                kept[1 + count % GROUP..][..4].copy_from_slice(&moved);
                (mask, count) =
                    (mask | (bits as u64) << (4 * at), count + bits.count_ones() as usize);
            }
            kept[0] = mask;
            packed.extend_from_slice(cast_slice(&kept[..=count]));
        }
        if !rest.is_empty() {
            pack_group(rest, background, packed);
        }
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn unpack<const KEEPS: bool>(
        mut rest: &[[u8; 8]],
        background: u64,
        words: &mut [u64],
    ) -> Option<()> {
        let orders = orders(|mask, lane| (mask % (1 << lane)).count_ones() as usize);
        let is_kept: [__m256i; 16] =
            from_fn(|mask| cast::<[i64; 4], _>(from_fn(|lane| -(mask as i64 >> lane & 1))));
        let backgrounds = _mm256_set1_epi64x(background as i64);
        for group in words.chunks_mut(GROUP) {
            // The packed block comes from memory, and the processor's own prefetching stops at each page.
            (0..GROUP / 8).for_each(|line| prefetch(rest, AHEAD + 8 * line));
            // Whole vectors are read, so the last groups go word by word.
            let (Some([mask, kept @ ..]), Some(group)) =
                (rest.first_chunk::<{ GROUP + 5 }>(), group.as_mut_array::<GROUP>())
            else {
                unpack_group::<KEEPS>(&mut rest, background, group)?;
                continue;
            };
            let (mut mask, mut count) = (u64::from_le_bytes(*mask), 0);
            let mut put = |at: usize, new: __m256i| {
                let words = &mut group.as_chunks_mut::<4>().0[at];
                *words = cast(if KEEPS { _mm256_or_si256(cast(*words), new) } else { new });
            };
            let load = |first: usize| pod_read_unaligned(kept[first % GROUP..][..4].as_flattened());
            match mask {
                0 if KEEPS && background == 0 => {}
                0 => (0..GROUP / 4).for_each(|at| put(at, backgrounds)),
                u64::MAX => {
                    (0..GROUP / 4).for_each(|at| put(at, load(4 * at)));
                    count = GROUP;
                }
                _ => {
                    for at in 0..GROUP / 4 {
                        let bits = mask as usize % 16;
                        let spread = _mm256_permutevar8x32_epi32(load(count), orders[bits]);
                        put(at, _mm256_blendv_epi8(backgrounds, spread, is_kept[bits]));
                        (mask, count) = (mask >> 4, count + bits.count_ones() as usize);
                    }
                }
            }
            rest = &rest[1 + count..];
        }
        rest.is_empty().then_some(())
    }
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
            super::super::layout::Shape { by_rank: false, outer: 6, inner_orbits: 0 },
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
                let mut plain = Vec::new();
                let own = u64::from_le_bytes(packed[..8].try_into().unwrap());
                words.chunks(GROUP).for_each(|group| pack_group(group, own, &mut plain));
                assert_eq!(packed[8..], plain);
                assert!(packed.len() <= max_bytes(720) * (usize::from(percent) + 8).min(100) / 100);
                assert_eq!(unpack(&packed, &mut back).map(|()| &back), Some(&words));
                back.fill(5);
                add_packed(&packed, &mut back).unwrap();
                assert!(back.iter().zip(&words).all(|(both, word)| *both == word | 5));
                assert_eq!(unpack(&packed[..packed.len() - 8], &mut back), None);
            }
        }
    }
}
