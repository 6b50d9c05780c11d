//! Making the products of a bucket, each as an exact 64-bit key.
//!
//! All products of a bucket have the same 16 tiles in the same 16 cells, so a nibble names a tile.
//! The key holds 14 of them, and parity tells the order of the last two. Where a ball has products
//! of both parities, a bucket leaves only 15 cells open.

use super::encoding::{Bucket, KEY_CELLS, KEYS_PER_LINE, OPENING_SHIFT, look_up, nibble_shift};
use super::heads::Heads;
use super::openings::Opening;
use super::tails::Tails;
use crate::engine::memory::prefetch_far;

/// How many pairs ahead to ask for memory.
const PREFETCH_PAIRS: usize = 8;
/// How many of a pair's records to ask for ahead of time.
const PREFETCH_RECORDS: usize = 128;
/// How many of those are asked for without a branch, even if the pair has fewer.
const FIRST_RECORDS: usize = 4 * KEYS_PER_LINE;
/// The most keys that a kernel writes at once. A buffer needs so much room to spare.
pub const KEYS_AT_ONCE: usize = 16;

/// Takes the keys of a full buffer.
type Flush<'a> = &'a mut dyn FnMut(&[u64]);

/// Makes keys from two tables.
pub struct KeyMaker<'a, const WIDTH: usize> {
    heads: Heads<'a>,
    tails: Tails<'a>,
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    vectors: bool,
    /// The bits of a key that hold tiles.
    key_bits: u64,
}

/// The bits of a key that hold tiles, where a bucket leaves `free_cells` open.
pub fn key_bits(free_cells: usize) -> u64 {
    (0..free_cells.min(KEY_CELLS)).map(|index| 15 << nibble_shift(index)).sum()
}

impl<'a, const WIDTH: usize> KeyMaker<'a, WIDTH> {
    pub fn new(heads: Heads<'a>, tails: Tails<'a>, key_bits: u64, vectors: bool) -> Self {
        Self { heads, tails, vectors, key_bits }
    }

    /// Writes the key of each product whose opening the head allows, and returns how many are in
    /// the buffer at the end. `flush` gets its keys whenever it is nearly full.
    pub fn make(&self, bucket: Bucket, buffer: &mut [u64], flush: Flush) -> usize {
        let Some(first) = bucket.pairs.first() else { return 0 };
        let tiles = look_up(self.heads.get::<WIDTH>(first.head).0, self.tails.free_slots(first));
        let mut nibbles = [0; WIDTH];
        for (nibble, &tile) in (0..).zip(&tiles[..self.tails.free_cells]) {
            nibbles[usize::from(tile) % WIDTH] = nibble;
        }
        #[cfg(target_arch = "x86_64")]
        if self.vectors && crate::engine::simd::has_avx512() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.make_with_avx512(bucket, &nibbles, buffer, flush) };
        }
        #[cfg(target_arch = "x86_64")]
        if self.vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.make_with_avx2(bucket, &nibbles, buffer, flush) };
        }
        self.make_portably(bucket, &nibbles, buffer, flush)
    }

    fn make_portably(
        &self,
        bucket: Bucket,
        nibbles: &[u8; WIDTH],
        buffer: &mut [u64],
        flush: Flush,
    ) -> usize {
        let mut made = 0;
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = self.heads.get::<WIDTH>(pair.head);
            let nibbles = look_up(nibbles, look_up(tiles, self.tails.free_slots(pair)));
            for &record in &self.tails.records[pair.range()] {
                made = make_room(buffer, made, flush);
                let nibble =
                    |shift: usize| u64::from(nibbles[(record >> shift & 15) as usize]) << shift;
                let key = (0..KEY_CELLS).fold(0, |key, index| key | nibble(nibble_shift(index)));
                buffer[made] = key & self.key_bits;
                let (byte, bit) = Opening((record >> OPENING_SHIFT) as u8).bit();
                made += usize::from(allowed[byte] & bit != 0);
            }
        }
        made
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    fn make_with_avx2(
        &self,
        bucket: Bucket,
        nibbles: &[u8; WIDTH],
        buffer: &mut [u64],
        flush: Flush,
    ) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx2::{look_up, pack};
        use super::encoding::LANES;

        let key_bits = cast([self.key_bits; LANES]);
        let (low_nibbles, bits) = (cast([15u8; 32]), cast([0x8040_2010_0804_0201_u64; LANES]));
        let (heads, tails, nibbles, mut made) = (self.heads, self.tails, *nibbles, 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = heads.get::<WIDTH>(pair.head);
            let allowed = _mm256_broadcastsi128_si256(cast(*allowed));
            let low = look_up(&nibbles, look_up(tiles, tails.free_slots(pair)));
            let low = _mm256_broadcastsi128_si256(cast(low));
            let high = _mm256_slli_epi16::<4>(low);
            let mut emit = |records: [u64; LANES], present: u32| {
                let even = _mm256_and_si256(cast(records), low_nibbles);
                let odd = _mm256_and_si256(_mm256_srli_epi16::<4>(cast(records)), low_nibbles);
                let keys =
                    _mm256_or_si256(_mm256_shuffle_epi8(low, even), _mm256_shuffle_epi8(high, odd));
                let keys = _mm256_and_si256(keys, key_bits);
                // The top byte of each lane is its opening.
                let bit = _mm256_shuffle_epi8(bits, odd);
                let found = _mm256_and_si256(_mm256_shuffle_epi8(allowed, even), bit);
                let wanted = _mm256_movemask_pd(cast(_mm256_cmpeq_epi8(found, bit))) as u32;
                let wanted = _bzhi_u32(wanted, present);
                made = make_room(buffer, made, flush);
                buffer[made..made + LANES].copy_from_slice(&pack(keys, wanted));
                made += wanted.count_ones() as usize;
            };
            // Rounded up to whole vectors, so that only the last can have lanes to spare.
            let count = pair.range().len();
            let records = &tails.records[pair.start as usize..][..count.next_multiple_of(LANES)];
            if let Some((last, whole)) = records.as_chunks().0.split_last() {
                whole.iter().for_each(|&four| emit(four, LANES as u32));
                emit(*last, (count - whole.len() * LANES) as u32);
            }
        }
        made
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi2,popcnt")]
    fn make_with_avx512(
        &self,
        bucket: Bucket,
        nibbles: &[u8; WIDTH],
        buffer: &mut [u64],
        flush: Flush,
    ) -> usize {
        use std::arch::x86_64::*;

        use super::avx2::look_up;

        let in_lanes = |word: u64| _mm512_set1_epi64(word as i64);
        let (key_bits, top_byte) = (in_lanes(self.key_bits), in_lanes(0xff << OPENING_SHIFT));
        let bits = in_lanes(0x8040_2010_0804_0201);
        // A permute reads six bits of an index. With a table four times over, only a nibble counts.
        let table = |bytes: [u8; 16]| _mm512_broadcast_i32x4(bytemuck::cast(bytes));
        let (heads, tails, nibbles, mut made) = (self.heads, self.tails, *nibbles, 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = heads.get::<WIDTH>(pair.head);
            let low = table(look_up(&nibbles, look_up(tiles, tails.free_slots(pair))));
            let (high, allowed) = (_mm512_slli_epi16::<4>(low), table(*allowed));
            // Makes the keys of the first records. Most pairs have no more, and so need no loop.
            let mut emit = |records: &[u64]| {
                made = make_room(buffer, made, flush);
                let present = _bzhi_u32(u32::MAX, records.len().min(KEYS_AT_ONCE) as u32);
                for first in [0, 8] {
                    let (start, present) = (records.as_ptr().wrapping_add(first), present >> first);
                    // SAFETY: only the lanes that are present are read, and they lie in `records`.
                    let even = unsafe { _mm512_maskz_loadu_epi64(present as u8, start.cast()) };
                    let odd = _mm512_srli_epi16::<4>(even);
                    let keys = _mm512_or_si512(
                        _mm512_permutexvar_epi8(even, low),
                        _mm512_permutexvar_epi8(odd, high),
                    );
                    let found = _mm512_and_si512(_mm512_permutexvar_epi8(even, allowed), top_byte);
                    let bit = _mm512_permutexvar_epi8(odd, bits);
                    let wanted = _mm512_mask_test_epi64_mask(present as u8, found, bit);
                    let keys =
                        _mm512_maskz_compress_epi64(wanted, _mm512_and_si512(keys, key_bits));
                    // SAFETY: any 64 bytes are eight words.
                    let keys: [u64; 8] = unsafe { std::mem::transmute(keys) };
                    buffer[made..made + 8].copy_from_slice(&keys);
                    made += wanted.count_ones() as usize;
                }
            };
            let mut rest = &tails.records[pair.range()];
            while let Some((whole, later)) = rest.split_first_chunk::<KEYS_AT_ONCE>() {
                let ahead = later.len().min(PREFETCH_RECORDS);
                prefetch_far(rest, ahead);
                prefetch_far(rest, ahead + KEYS_PER_LINE);
                emit(whole);
                rest = later;
            }
            emit(rest);
        }
        made
    }

    #[inline(always)]
    fn look_ahead(&self, bucket: Bucket, index: usize) {
        let Some(later) = bucket.onwards.get(index + PREFETCH_PAIRS) else { return };
        let (records, start, end) = (self.tails.records, later.start as usize, later.end as usize);
        self.heads.prefetch::<WIDTH>(later.head);
        prefetch_far(records, later.node as usize);
        for ahead in (KEYS_PER_LINE - 2..FIRST_RECORDS).step_by(KEYS_PER_LINE) {
            prefetch_far(records, end.min(start + ahead));
        }
        let mut record = start + FIRST_RECORDS + KEYS_PER_LINE - 2;
        while record < end.min(start + PREFETCH_RECORDS) {
            prefetch_far(records, record);
            record += KEYS_PER_LINE;
        }
    }
}

/// Flushes the buffer if it is nearly full, and returns how many of its `made` keys are left.
#[inline(always)]
fn make_room(buffer: &[u64], made: usize, flush: Flush) -> usize {
    if made + KEYS_AT_ONCE <= buffer.len() {
        return made;
    }
    flush(&buffer[..made]);
    0
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use std::iter::repeat_with;

    use super::super::encoding::{LANES, Pair};
    use super::super::table::Table;
    use super::*;
    use crate::engine::simd::{has_avx2, has_avx512};

    /// A run takes only the widest kernel, so the counts of the other tests never try them all.
    #[test]
    fn every_kernel_makes_the_same_keys() {
        let mut rng = fastrand::Rng::with_seed(1);
        let table = |last: Vec<u64>, first: Vec<u8>| {
            Table::Built([Box::new(first), Box::new(vec![[0u32; 6]]), Box::new(last)])
        };
        let head = |index| rng.u8(..) % if index % 48 < 32 { 32 } else { 255 };
        let heads = table(Vec::new(), (0..48 * 20).map(head).collect());
        // Two words of free slots, and then records with any opening.
        let mut records: Vec<_> = repeat_with(|| rng.u64(..1 << 63)).take(400 + LANES).collect();
        records[..2].iter_mut().for_each(|slots| *slots &= 0x1f1f_1f1f_1f1f_1f1f);
        let tails = table(records, vec![0; 12]);
        let (heads, tails) = (Heads::of(&heads), Tails::of(&tails, (0, 16)));
        let nibbles: [u8; 32] = std::array::from_fn(|_| rng.u8(..16));
        for free_cells in 1..=16 {
            let pair = |length| {
                let start = rng.u32(2..200);
                Pair { head: rng.u32(..20), node: 0, start, end: start + length }
            };
            let pairs: Vec<_> = (1..200).map(pair).collect();
            let bucket = Bucket { pairs: &pairs, onwards: &pairs, products: 0 };
            let maker = KeyMaker::<32>::new(heads, tails, key_bits(free_cells), true);
            let keys_of = |kernel: &dyn Fn(&mut [u64], Flush) -> usize| {
                let (mut buffer, mut keys) = (vec![0; KEYS_AT_ONCE + 7 * free_cells], Vec::new());
                let left = kernel(&mut buffer, &mut |full| keys.extend_from_slice(full));
                [&keys, &buffer[..left]].concat()
            };
            let expected = keys_of(&|to, flush| maker.make_portably(bucket, &nibbles, to, flush));
            assert!((5_000..15_000).contains(&expected.len()));
            if has_avx2() {
                // SAFETY: the processor has the features.
                let keys = keys_of(&|to, flush| unsafe {
                    maker.make_with_avx2(bucket, &nibbles, to, flush)
                });
                assert_eq!(keys, expected);
            }
            if has_avx512() {
                // SAFETY: the processor has the features.
                let keys = keys_of(&|to, flush| unsafe {
                    maker.make_with_avx512(bucket, &nibbles, to, flush)
                });
                assert_eq!(keys, expected);
            }
        }
    }
}
