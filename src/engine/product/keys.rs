//! Making the products of a bucket, each as an exact 64-bit key.
//!
//! All products of a bucket have the same 16 tiles in the same 16 cells, so a nibble names a tile.
//! The key holds 14 of them, and parity tells the order of the last two. Where a ball has products
//! of both parities, a bucket leaves only 15 cells open.

use super::encoding::{Bucket, KEYS_PER_LINE, OPENING_SHIFT, look_up, rename, with_mask};
use super::heads::Heads;
use super::openings::{Opening, SET_BYTES};
use super::sums::Products;
use super::tails::Tails;
use crate::engine::memory::prefetch_far;

/// How many pairs ahead to ask for memory.
const PREFETCH_PAIRS: usize = 12;
/// How many of a pair's records to ask for ahead of time.
const PREFETCH_RECORDS: usize = 128;
/// How many of those are asked for without a branch, even if the pair has fewer.
const FIRST_RECORDS: usize = 4 * KEYS_PER_LINE;
/// How many records one step of the widest kernel takes.
#[cfg(target_arch = "x86_64")]
const KEYS_AT_ONCE: usize = 16;
/// The most records that a kernel takes without a look at the buffer, which needs that room to spare.
pub const STRETCH: usize = 128;

/// Where keys go.
pub struct Output<'a> {
    pub buffer: &'a mut [u64],
    /// Takes the keys of a buffer that is nearly full.
    pub flush: &'a mut dyn FnMut(&[u64]),
    /// Each key counts here, so many times.
    pub products: &'a mut Products,
    pub weight: u64,
}

/// Makes keys from two tables.
pub struct KeyMaker<'a, const WIDTH: usize> {
    heads: Heads<'a>,
    tails: Tails<'a>,
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    vectors: bool,
}

impl<'a, const WIDTH: usize> KeyMaker<'a, WIDTH> {
    pub fn new(heads: Heads<'a>, tails: Tails<'a>, vectors: bool) -> Self {
        Self { heads, tails, vectors }
    }

    /// Writes the key of each product whose opening the head allows, and returns how many are in
    /// the buffer at the end.
    pub fn make(&self, bucket: Bucket, output: Output) -> usize {
        let Some(first) = bucket.pairs.first() else { return 0 };
        let tiles = look_up(self.heads.get::<WIDTH>(first.head).0, self.tails.free_slots(first));
        let mut nibbles = [0; WIDTH];
        for (nibble, &tile) in (0..).zip(&tiles[..self.tails.free_cells]) {
            nibbles[usize::from(tile) % WIDTH] = nibble;
        }
        #[cfg(target_arch = "x86_64")]
        if self.vectors && crate::engine::simd::has_avx512() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.make_with_avx512(bucket, &nibbles, output) };
        }
        #[cfg(target_arch = "x86_64")]
        if self.vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.make_with_avx2(bucket, &nibbles, output) };
        }
        self.make_portably(bucket, &nibbles, output)
    }

    fn make_portably(
        &self,
        bucket: Bucket,
        nibbles: &[u8; WIDTH],
        Output { buffer, flush, products, weight }: Output,
    ) -> usize {
        let mut made = 0;
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = self.heads.get::<WIDTH>(pair.head);
            let mask = allowed[SET_BYTES];
            let nibbles = look_up(nibbles, look_up(tiles, self.tails.free_slots(pair)));
            for &record in &self.tails.records[pair.range()] {
                made = make_room(buffer, made, 1, flush);
                buffer[made] = with_mask(rename(record, nibbles), mask);
                let (byte, bit) = Opening((record >> OPENING_SHIFT) as u8).bit();
                let is_wanted = allowed[byte] & bit != 0;
                made += usize::from(is_wanted);
                products[usize::from(mask)] += weight * u64::from(is_wanted);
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
        Output { buffer, flush, products, weight }: Output,
    ) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx2::{look_up, pack};
        use super::encoding::LANES;

        let (low_nibbles, bits) = (cast([15u8; 32]), cast([0x8040_2010_0804_0201_u64; LANES]));
        let (heads, tails, nibbles, mut made) = (self.heads, self.tails, *nibbles, 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = heads.get::<WIDTH>(pair.head);
            let (mask, mut count) = (allowed[SET_BYTES], 0);
            let allowed = _mm256_broadcastsi128_si256(cast(*allowed));
            let low = look_up(&nibbles, look_up(tiles, tails.free_slots(pair)));
            let low = _mm256_broadcastsi128_si256(cast(low));
            let high = _mm256_slli_epi16::<4>(low);
            let masks = cast([with_mask(0, mask); LANES]);
            let keys_of = |records: [u64; LANES]| {
                let even = _mm256_and_si256(cast(records), low_nibbles);
                let odd = _mm256_and_si256(_mm256_srli_epi16::<4>(cast(records)), low_nibbles);
                let tiles =
                    _mm256_or_si256(_mm256_shuffle_epi8(low, even), _mm256_shuffle_epi8(high, odd));
                // The top byte of each lane is its opening.
                let bit = _mm256_shuffle_epi8(bits, odd);
                let found = _mm256_and_si256(_mm256_shuffle_epi8(allowed, even), bit);
                let wanted = _mm256_movemask_pd(cast(_mm256_cmpeq_epi8(found, bit))) as u32;
                (_mm256_or_si256(_mm256_slli_epi64::<8>(tiles), masks), wanted)
            };
            let mut rest = pair.range();
            while !rest.is_empty() {
                let mut present = rest.len().min(STRETCH);
                let records = &tails.records[rest.start..][..present.next_multiple_of(2 * LANES)];
                rest.start += present;
                made = make_room(buffer, made, records.len(), flush);
                let (room, mut kept) = (&mut buffer[made..][..records.len()], 0);
                for two in records.as_chunks::<LANES>().0.as_chunks::<2>().0 {
                    let present_bits = _bzhi_u32(u32::MAX, present as u32);
                    for (half, &records) in (0..).zip(two) {
                        let (keys, wanted) = keys_of(records);
                        let wanted = wanted & present_bits >> (half * LANES);
                        // SAFETY: no more keys were kept than records were read before these.
                        let place = unsafe { room.get_unchecked_mut(kept..kept + LANES) };
                        place.copy_from_slice(&pack(keys, wanted));
                        kept += wanted.count_ones() as usize;
                    }
                    present = present.wrapping_sub(2 * LANES);
                }
                (made, count) = (made + kept, count + kept as u64);
            }
            products[usize::from(mask)] += weight * count;
        }
        made
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi2,popcnt")]
    fn make_with_avx512(
        &self,
        bucket: Bucket,
        nibbles: &[u8; WIDTH],
        Output { buffer, flush, products, weight }: Output,
    ) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx512::look_up;

        let in_lanes = |word: u64| _mm512_set1_epi64(word as i64);
        let top_byte = in_lanes(0xff << OPENING_SHIFT);
        let bits = in_lanes(0x8040_2010_0804_0201);
        // A permute reads six bits of an index. With a table four times over, only a nibble counts.
        let table = |bytes: [u8; 16]| _mm512_broadcast_i32x4(cast(bytes));
        let (heads, tails, nibbles, mut made) = (self.heads, self.tails, *nibbles, 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            self.look_ahead(bucket, index);
            let (tiles, allowed) = heads.get::<WIDTH>(pair.head);
            let (mask, mut rest) = (allowed[SET_BYTES], &tails.records[pair.range()]);
            while !rest.is_empty() {
                let (stretch, later) = rest.split_at(rest.len().min(STRETCH));
                let wanted_room = stretch.len().next_multiple_of(KEYS_AT_ONCE);
                // A flush would spill the vectors, so they are set up after it.
                made = make_room(buffer, made, wanted_room, flush);
                let low = look_up(&nibbles, look_up(tiles, table(tails.free_slots(pair))));
                let (high, allowed) = (_mm512_slli_epi16::<4>(low), table(*allowed));
                let (masks, room) =
                    (in_lanes(with_mask(0, mask)), &mut buffer[made..][..wanted_room]);
                let mut kept = 0;
                for first in (0..stretch.len()).step_by(KEYS_AT_ONCE) {
                    let present = _bzhi_u32(u32::MAX, (stretch.len() - first) as u32);
                    for half in [0, 8] {
                        let present = (present >> half) as u8;
                        // Even a load of no lanes waits for its line.
                        let start = stretch
                            .as_ptr()
                            .wrapping_add(first + if present == 0 { 0 } else { half });
                        prefetch_far(rest, (first + half + PREFETCH_RECORDS).min(rest.len()));
                        // SAFETY: only the lanes that are present are read, and they lie in `stretch`.
                        let even = unsafe { _mm512_maskz_loadu_epi64(present, start.cast()) };
                        let odd = _mm512_srli_epi16::<4>(even);
                        let keys = _mm512_or_si512(
                            _mm512_permutexvar_epi8(even, low),
                            _mm512_permutexvar_epi8(odd, high),
                        );
                        let found =
                            _mm512_and_si512(_mm512_permutexvar_epi8(even, allowed), top_byte);
                        let bit = _mm512_permutexvar_epi8(odd, bits);
                        let wanted = _mm512_mask_test_epi64_mask(present, found, bit);
                        let keys = _mm512_or_si512(_mm512_slli_epi64::<8>(keys), masks);
                        let keys: [u64; 8] = cast(_mm512_mask_compress_epi64(keys, wanted, keys));
                        // SAFETY: no more keys were kept than records were read before these.
                        unsafe { room.get_unchecked_mut(kept..kept + 8) }.copy_from_slice(&keys);
                        kept += wanted.count_ones() as usize;
                    }
                }
                products[usize::from(mask)] += weight * kept as u64;
                (made, rest) = (made + kept, later);
            }
        }
        made
    }

    #[inline(always)]
    fn look_ahead(&self, bucket: Bucket, index: usize) {
        let Some(later) = bucket.onwards.get(index + PREFETCH_PAIRS) else { return };
        // Kernels read whole vectors.
        let (records, start) = (self.tails.records, later.start as usize);
        let end = start + later.range().len().next_multiple_of(KEYS_PER_LINE) - 1;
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

/// Flushes the buffer unless it has the room that is `wanted`, and returns how many of its `made` keys are left.
#[inline(always)]
fn make_room(buffer: &[u64], made: usize, wanted: usize, flush: &mut dyn FnMut(&[u64])) -> usize {
    if made + wanted <= buffer.len() {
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
            let nothing = || Box::new(vec![0u32; 60]);
            Table::Built([
                Box::new(bytemuck::pod_collect_to_vec::<_, u32>(&first)),
                nothing(),
                nothing(),
                Box::new(last),
            ])
        };
        let head = |index| rng.u8(..) % if index % 48 < 32 { 32 } else { 255 };
        let heads = table(Vec::new(), (0..48 * 20).map(head).collect());
        // Two words of free slots, and then records with any opening.
        let mut records: Vec<_> =
            repeat_with(|| rng.u64(..1 << 63)).take(400 + 2 * LANES).collect();
        records[..2].iter_mut().for_each(|slots| *slots &= 0x1f1f_1f1f_1f1f_1f1f);
        let tails = table(records, vec![0; 16]);
        let (heads, tails) = (Heads::of(&heads), Tails::of(&tails, (0, 16)));
        let nibbles: [u8; 32] = std::array::from_fn(|_| rng.u8(..16));
        for free_cells in 1..=16 {
            let pair = |length| {
                let start = rng.u32(2..200);
                Pair { head: rng.u32(..20), node: 0, start, end: start + length }
            };
            let pairs: Vec<_> = (1..200).map(pair).collect();
            let bucket = Bucket { pairs: &pairs, onwards: &pairs, products: 0 };
            let maker = KeyMaker::<32>::new(heads, tails, true);
            let keys_of = |kernel: &dyn Fn(Output) -> usize| {
                let (mut buffer, mut keys) = (vec![0; STRETCH + 7 * free_cells], Vec::new());
                let (mut products, flush) =
                    ([0; _], &mut |full: &[u64]| keys.extend_from_slice(full));
                let left = kernel(Output {
                    buffer: &mut buffer,
                    flush,
                    products: &mut products,
                    weight: 3,
                });
                ([&keys, &buffer[..left]].concat(), products)
            };
            let expected = keys_of(&|output| maker.make_portably(bucket, &nibbles, output));
            assert!((5_000..15_000).contains(&expected.0.len()));
            if has_avx2() {
                // SAFETY: the processor has the features.
                let keys =
                    keys_of(&|output| unsafe { maker.make_with_avx2(bucket, &nibbles, output) });
                assert_eq!(keys, expected);
            }
            if has_avx512() {
                // SAFETY: the processor has the features.
                let keys =
                    keys_of(&|output| unsafe { maker.make_with_avx512(bucket, &nibbles, output) });
                assert_eq!(keys, expected);
            }
        }
    }
}
