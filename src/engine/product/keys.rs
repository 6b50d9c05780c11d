//! Making the products of a bucket, each as an exact 64-bit key.
//!
//! All products of a bucket have the same 16 tiles in the same 16 cells, so a nibble names a tile.
//! The key holds 14 of them. Parity tells the order of the last two, since the blank's cell is known.

use super::heads::Heads;
use super::openings::Opening;
use super::region::MAX_SPOTS;
use super::tails::{Branch, OPENING_SHIFT, Tails, nibble_shift};

/// How many cells a bucket leaves open, at most.
pub const FREE_CELLS: usize = 16;
/// How many of them a key holds.
pub const KEY_CELLS: usize = FREE_CELLS - 2;
/// How many keys are made at once.
pub const LANES: usize = 4;
/// How many keys are handed on at once. More take the fastest cache from the table.
const BATCH: usize = 512;

/// A head, and those of its tails whose products lie in a bucket.
#[derive(Clone, Copy)]
pub struct Pair {
    pub head: u32,
    pub tails: Branch,
}

/// What a thread keeps between buckets.
pub struct KeyMaker {
    /// The nibble of each tile that the bucket leaves open.
    nibbles: [u8; MAX_SPOTS],
    batch: [u64; BATCH + LANES],
}

impl Default for KeyMaker {
    fn default() -> Self {
        Self { nibbles: [0; MAX_SPOTS], batch: [0; BATCH + LANES] }
    }
}

/// A bucket, whose pairs are at or below the leaves.
#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    pub heads: &'a Heads,
    pub tails: &'a Tails,
    pub pairs: &'a [Pair],
}

impl Bucket<'_> {
    /// The bits of a key that hold no tile. They are set, so that no key is zero.
    fn filler(self) -> u64 {
        let used = (0..self.tails.free_cells.min(KEY_CELLS)).map(|index| 15 << nibble_shift(index));
        !used.sum::<u64>()
    }
}

impl KeyMaker {
    /// Gives `sink` the key of each product whose opening the head allows.
    pub fn make(&mut self, bucket: Bucket, vectors: bool, sink: &mut dyn FnMut(&[u64])) {
        let Some(first) = bucket.pairs.first() else { return };
        let (tiles, spots) = (bucket.heads.get(first.head).0, bucket.tails.free_spots(first.tails));
        for (nibble, &spot) in (0..).zip(&spots[..bucket.tails.free_cells]) {
            self.nibbles[usize::from(tiles[usize::from(spot)])] = nibble;
        }
        #[cfg(target_arch = "x86_64")]
        if vectors && avx2::is_available() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { avx2::make(self, bucket, sink) };
        }
        let _ = vectors;
        self.make_portably(bucket, sink);
    }

    fn make_portably(&mut self, bucket: Bucket, sink: &mut dyn FnMut(&[u64])) {
        let (filler, mut made) = (bucket.filler(), 0);
        for pair in bucket.pairs {
            let (tiles, allowed) = bucket.heads.get(pair.head);
            let nibbles = self.head_nibbles(tiles, bucket.tails.free_spots(pair.tails));
            for &record in &bucket.tails.records[pair.tails.range()] {
                let nibble =
                    |shift: usize| u64::from(nibbles[(record >> shift & 15) as usize]) << shift;
                self.batch[made] =
                    (0..KEY_CELLS).fold(filler, |key, index| key | nibble(nibble_shift(index)));
                let (byte, bit) = Opening((record >> OPENING_SHIFT) as u8).bit();
                made += usize::from(allowed[byte] & bit != 0);
                if made == BATCH {
                    sink(&self.batch[..std::mem::take(&mut made)]);
                }
            }
        }
        sink(&self.batch[..made]);
    }

    /// The nibbles of a head's tiles in these spots.
    #[inline]
    fn head_nibbles(&self, tiles: &[u8], spots: [u8; FREE_CELLS]) -> [u8; FREE_CELLS] {
        spots.map(|spot| self.nibbles[usize::from(tiles[usize::from(spot)])])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{cast, pod_read_unaligned};

    use super::{BATCH, Bucket, KeyMaker, LANES};

    /// How many pairs ahead to ask for records: about the latency of memory.
    const PREFETCH_PAIRS: usize = 10;

    /// For each set of lanes, the shuffle of half-words that moves them to the front.
    const PACK: [[u32; 2 * LANES]; 1 << LANES] = {
        let mut table = [[0; 2 * LANES]; 1 << LANES];
        let mut entry = 0;
        while entry < LANES << LANES {
            let (lanes, lane) = (entry / LANES, entry % LANES);
            let place = (lanes % (1 << lane)).count_ones() as usize;
            table[lanes][2 * place] = 2 * lane as u32;
            table[lanes][2 * place + 1] = 2 * lane as u32 + 1;
            entry += 1;
        }
        table
    };

    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    #[target_feature(enable = "avx2,bmi2,popcnt")]
    pub fn make(maker: &mut KeyMaker, bucket: Bucket, sink: &mut dyn FnMut(&[u64])) {
        let filler = _mm256_set1_epi64x(bucket.filler() as i64);
        let low_nibbles = _mm256_set1_epi8(15);
        let bits = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
        let tile_nibbles: __m256i = pod_read_unaligned(&maker.nibbles[..32]);
        let (records, mut made) = (bucket.tails.records.as_slice(), 0);
        for (index, pair) in bucket.pairs.iter().enumerate() {
            if let Some(later) = bucket.pairs.get(index + PREFETCH_PAIRS) {
                prefetch(records.as_ptr().wrapping_add(later.tails.detail as usize));
                prefetch(records.as_ptr().wrapping_add(later.tails.start as usize + LANES));
                let head = later.head as usize * bucket.heads.stride;
                prefetch(bucket.heads.bytes.as_ptr().wrapping_add(head + 32));
            }
            let (tiles, allowed) = bucket.heads.get(pair.head);
            let allowed = _mm256_broadcastsi128_si256(cast(*allowed));
            let spots = bucket.tails.free_spots(pair.tails);
            let low = if tiles.len() == 32 {
                let spots = _mm256_broadcastsi128_si256(cast(spots));
                look_up(tile_nibbles, look_up(pod_read_unaligned(tiles), spots))
            } else {
                _mm256_broadcastsi128_si256(cast(maker.head_nibbles(tiles, spots)))
            };
            let high = _mm256_slli_epi16::<4>(low);

            let mut rest = &records[pair.tails.start as usize..pair.tails.end as usize + LANES - 1];
            while let Some(four) = rest.first_chunk::<LANES>() {
                let four: __m256i = cast(*four);
                let even = _mm256_and_si256(four, low_nibbles);
                let odd = _mm256_and_si256(_mm256_srli_epi16::<4>(four), low_nibbles);
                let keys =
                    _mm256_or_si256(_mm256_shuffle_epi8(low, even), _mm256_shuffle_epi8(high, odd));
                // The top byte of each lane is its opening.
                let bit = _mm256_shuffle_epi8(bits, odd);
                let found = _mm256_and_si256(_mm256_shuffle_epi8(allowed, even), bit);
                let wanted = _mm256_movemask_pd(cast(_mm256_cmpeq_epi8(found, bit))) as u32;
                let wanted = _bzhi_u32(wanted, (rest.len() - (LANES - 1)).min(LANES) as u32);
                let pack = cast(PACK[wanted as usize % PACK.len()]);
                let packed = _mm256_permutevar8x32_epi32(_mm256_or_si256(keys, filler), pack);
                if made > BATCH {
                    sink(&maker.batch[..made]);
                    made = 0;
                }
                maker.batch[made..made + LANES].copy_from_slice(&cast::<_, [u64; LANES]>(packed));
                made += wanted.count_ones() as usize;
                rest = &rest[LANES..];
            }
        }
        sink(&maker.batch[..made]);
    }

    /// Looks 16 indices up in a table of 32 bytes. Both halves hold the indices, and the result.
    #[target_feature(enable = "avx2")]
    fn look_up(table: __m256i, indices: __m256i) -> __m256i {
        // Each half answers for its own 16 entries; the sum sets the top bit of other indices.
        let own =
            _mm256_xor_si256(indices, _mm256_set_m128i(_mm_set1_epi8(16), _mm_setzero_si128()));
        let halves = _mm256_shuffle_epi8(table, _mm256_add_epi8(own, _mm256_set1_epi8(0x70)));
        _mm256_or_si256(halves, _mm256_permute2x128_si256::<1>(halves, halves))
    }

    #[target_feature(enable = "avx2")]
    fn prefetch<T>(address: *const T) {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
