//! Making the products of a bucket, each as an exact 64-bit key.
//!
//! All products of a bucket have the same 16 tiles in the same 16 cells, so a nibble names a tile. The key
//! holds 14 of the tiles, and parity tells the order of the last two. Where a ball has products of both
//! parities, a bucket leaves only 15 cells open.

use std::ops::Range;

use super::encoding::{
    Bucket, FREE_CELLS, KEYS_PER_LINE, OPENING_SHIFT, Pair, look_up, rename, with_mask,
};
use super::heads::{Heads, Tag};
use super::moves::{RegionSlot, RegionTile};
use super::openings::{Opening, SET_BYTES};
use super::sums::Products;
use super::tails::Tails;
use crate::engine::memory::prefetch_far;

/// How many pairs ahead the loop prefetches.
const PREFETCH_PAIRS: usize = 16;
/// How many of a pair's records to prefetch.
const PREFETCH_RECORDS: usize = 128;
/// How many records one step of the widest kernel takes.
const KEYS_AT_ONCE: usize = 16;
/// The most records that a kernel takes without checking the buffer. The buffer must have room for that many
/// keys.
const STRETCH: usize = 128;

/// The length of a buffer that holds the keys of `products` products without a flush.
pub fn buffer_length(products: usize) -> usize {
    products.max(STRETCH) + KEYS_AT_ONCE
}

/// Where keys go.
pub struct Output<'a> {
    /// At least [`buffer_length`] long, for any number of products.
    pub buffer: &'a mut [u64],
    /// Takes the keys of a buffer that is nearly full.
    pub flush: &'a mut dyn FnMut(&[u64]),
    /// Each key adds `weight` to the count of its mask here.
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

    /// Writes the key of each product whose opening the head allows, and returns how many keys are in the
    /// buffer at the end.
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

    fn make_portably(&self, bucket: Bucket, nibbles: &[u8; WIDTH], output: Output) -> usize {
        self.make_by(bucket, output, |Stretch { tiles, tag, slots, records }, keys| {
            let (nibbles, mut kept) = (look_up(nibbles, look_up(tiles, slots)), 0);
            for &record in &self.tails.records[records] {
                keys[kept] = with_mask(rename(record, nibbles), tag[SET_BYTES]);
                let (byte, bit) = Opening((record >> OPENING_SHIFT) as u8).bit();
                kept += usize::from(tag[byte] & bit != 0);
            }
            kept
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    fn make_with_avx2(&self, bucket: Bucket, nibbles: &[u8; WIDTH], output: Output) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx2::{look_up, pack};
        use super::encoding::LANES;

        let (low_nibbles, bits) = (cast([15u8; 32]), cast([0x8040_2010_0804_0201_u64; LANES]));
        let (all_records, nibbles) = (self.tails.records, *nibbles);
        self.make_by(bucket, output, |Stretch { tiles, tag, slots, records }, keys| {
            let allowed = _mm256_broadcastsi128_si256(cast(*tag));
            let low = _mm256_broadcastsi128_si256(cast(look_up(&nibbles, look_up(tiles, slots))));
            let (high, masks) =
                (_mm256_slli_epi16::<4>(low), cast([with_mask(0, tag[SET_BYTES]); LANES]));
            let (mut present, mut kept) = (records.len(), 0);
            let records = &all_records[records.start..][..present.next_multiple_of(2 * LANES)];
            for two in records.as_chunks::<LANES>().0.as_chunks::<2>().0 {
                let present_bits = _bzhi_u32(u32::MAX, present.min(2 * LANES) as u32);
                for (half, &records) in (0..).zip(two) {
                    let even = _mm256_and_si256(cast(records), low_nibbles);
                    let odd = _mm256_and_si256(_mm256_srli_epi16::<4>(cast(records)), low_nibbles);
                    let tiles = _mm256_or_si256(
                        _mm256_shuffle_epi8(low, even),
                        _mm256_shuffle_epi8(high, odd),
                    );
                    // The top byte of each lane is its opening.
                    let bit = _mm256_shuffle_epi8(bits, odd);
                    let found = _mm256_and_si256(_mm256_shuffle_epi8(allowed, even), bit);
                    let wanted = _mm256_movemask_pd(cast(_mm256_cmpeq_epi8(found, bit))) as u32
                        & present_bits >> (half * LANES);
                    let made = _mm256_or_si256(_mm256_slli_epi64::<8>(tiles), masks);
                    // SAFETY: no more keys were kept than records were read before these, and
                    // `keys` has room for all records and one step more.
                    let place = unsafe { keys.get_unchecked_mut(kept..kept + LANES) };
                    place.copy_from_slice(&pack(made, wanted));
                    kept += wanted.count_ones() as usize;
                }
                present = present.wrapping_sub(2 * LANES);
            }
            kept
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi2,popcnt")]
    fn make_with_avx512(&self, bucket: Bucket, nibbles: &[u8; WIDTH], output: Output) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx512::look_up;

        const LANES: usize = KEYS_AT_ONCE / 2;
        let in_lanes = |word: u64| _mm512_set1_epi64(word as i64);
        let top_byte = in_lanes(0xff << OPENING_SHIFT);
        let bits = in_lanes(0x8040_2010_0804_0201);
        // A permute reads six bits of an index. The table is repeated four times, so that only a nibble
        // counts.
        let table = |bytes: [u8; 16]| _mm512_broadcast_i32x4(cast(bytes));
        let (all_records, nibbles) = (self.tails.records, *nibbles);
        self.make_by(bucket, output, |Stretch { tiles, tag, slots, records }, keys| {
            let low = look_up(&nibbles, look_up(tiles, table(slots)));
            let (high, allowed) = (_mm512_slli_epi16::<4>(low), table(*tag));
            let (masks, mut kept) =
                (_mm512_srli_epi64::<56>(_mm512_unpackhi_epi64(allowed, allowed)), 0);
            let mut add = |even: __m512i, present: u8| {
                let odd = _mm512_srli_epi16::<4>(even);
                let tiles = _mm512_or_si512(
                    _mm512_permutexvar_epi8(even, low),
                    _mm512_permutexvar_epi8(odd, high),
                );
                let found = _mm512_and_si512(_mm512_permutexvar_epi8(even, allowed), top_byte);
                let bit = _mm512_permutexvar_epi8(odd, bits);
                let wanted = _mm512_mask_test_epi64_mask(present, found, bit);
                let made = _mm512_or_si512(_mm512_slli_epi64::<8>(tiles), masks);
                let made: [u64; LANES] = cast(_mm512_mask_compress_epi64(made, wanted, made));
                // SAFETY: no more keys were kept than records were read before these, and `keys`
                // has room for all records and one step more.
                unsafe { keys.get_unchecked_mut(kept..kept + LANES) }.copy_from_slice(&made);
                kept += wanted.count_ones() as usize;
            };
            let mut rest = &all_records[records];
            while rest.len() > KEYS_AT_ONCE {
                for half in [0, LANES] {
                    prefetch_far(rest, half + PREFETCH_RECORDS);
                    add(
                        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&rest[half..][..LANES])),
                        u8::MAX,
                    );
                }
                rest = &rest[KEYS_AT_ONCE..];
            }
            let present = _bzhi_u32(u32::MAX, rest.len() as u32);
            // Even a load of no lanes waits for its line.
            let second = if rest.len() > LANES { LANES } else { 0 };
            for (first, present) in [(0, present as u8), (second, (present >> LANES) as u8)] {
                // SAFETY: only the lanes that are present are read, and they lie in `rest`.
                add(
                    unsafe { _mm512_maskz_loadu_epi64(present, rest.as_ptr().add(first).cast()) },
                    present,
                );
            }
            kept
        })
    }

    /// Gives the `kernel` each stretch, with room for as many keys as the stretch has records and
    /// [`KEYS_AT_ONCE`] more. The kernel returns how many keys it wrote.
    #[inline(always)]
    fn make_by(
        &self,
        bucket: Bucket,
        Output { buffer, flush, products, weight }: Output,
        kernel: impl Fn(Stretch<WIDTH>, &mut [u64]) -> usize,
    ) -> usize {
        let (heads, tails, room, mut made) =
            (self.heads, self.tails, buffer.len() - KEYS_AT_ONCE, 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            if let Some(&later) = bucket.onwards.get(index + PREFETCH_PAIRS) {
                look_ahead::<WIDTH>((heads, tails), later);
            }
            let mut rest = pair.range();
            loop {
                // A stretch's length must not depend on `made`, or each stretch would wait for the one
                // before.
                let records = rest.start..rest.end.min(rest.start + STRETCH);
                if made + (records.end - records.start) > room {
                    std::hint::cold_path();
                    flush(&buffer[..std::mem::take(&mut made)]);
                }
                rest.start = records.end;
                let ((tiles, tag), slots) = (heads.get::<WIDTH>(pair.head), tails.free_slots(pair));
                let kept = kernel(Stretch { tiles, tag, slots, records }, &mut buffer[made..]);
                products[usize::from(heads.mask::<WIDTH>(pair.head))] += weight * kept as u64;
                made += kept;
                if rest.start == rest.end {
                    break;
                }
            }
        }
        made
    }
}

/// Some records of a pair, with its head's tiles and tag, and its leaf's free slots.
struct Stretch<'a, const WIDTH: usize> {
    tiles: &'a [RegionTile; WIDTH],
    tag: &'a Tag,
    slots: [RegionSlot; FREE_CELLS],
    records: Range<usize>,
}

/// Prefetches a pair's head and its first records. Most pairs are short, and take no branch here.
#[inline(always)]
fn look_ahead<const WIDTH: usize>((heads, tails): (Heads, Tails), pair: Pair) {
    // Kernels read whole vectors.
    let (start, length) = (pair.start as usize, pair.tails() as usize);
    let second = start + if length > KEYS_PER_LINE { KEYS_PER_LINE } else { 0 };
    heads.prefetch::<WIDTH>(pair.head);
    for record in [pair.node as usize, second, second + KEYS_PER_LINE - 1] {
        prefetch_far(tails.records, record);
    }
    let mut ahead = KEYS_AT_ONCE;
    while ahead < length.min(PREFETCH_RECORDS) {
        prefetch_far(tails.records, start + ahead + KEYS_PER_LINE - 1);
        prefetch_far(tails.records, start + ahead + 2 * KEYS_PER_LINE - 1);
        ahead += KEYS_AT_ONCE;
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use std::iter::repeat_with;

    use super::super::encoding::LANES;
    use super::super::table::Table;
    use super::*;
    use crate::engine::simd::{has_avx2, has_avx512};

    /// A run takes only the widest kernel, so the counts of the other tests never try every kernel.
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
                let (mut buffer, mut keys) =
                    (vec![0; buffer_length(STRETCH + 7 * free_cells)], Vec::new());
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
