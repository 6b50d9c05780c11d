//! Adding a block to a union, where a move may reorder its runs, words and bits in any way.
//!
//! The source is read in order, since it comes from memory. The writes are scattered over the union, which is
//! in cache. With AVX2, 32 bits are placed at once. A shuffle brings each bit's byte into its own lane, a
//! mask tests the bit, and the lanes' signs are the result.

use std::sync::Arc;

/// What a move does inside a block.
pub struct RunOrder {
    pub run_words: usize,
    pub full_word: u64,
    /// The move of each run of the source.
    pub runs: Vec<RunMove>,
    pub shuffles: Arc<[RunShuffle]>,
}

/// Where a run goes, and the index of the run's shuffle in `RunOrder::shuffles`.
#[derive(Clone, Copy)]
pub struct RunMove {
    pub target: u32,
    pub shuffle: u32,
}

/// Where each word of a run goes, and each bit of a word. `words` is `None` if no word moves.
pub struct RunShuffle {
    pub words: Option<Arc<[u32]>>,
    pub bits: Bits,
}

/// How the bits of a run's words are reordered.
pub enum Bits {
    Kept,
    All(Arc<BitOrder>),
    /// For each word of the source, an index into the orders.
    ByWord(Box<[u8]>, Arc<[BitOrder]>),
}

/// For each bit of a word, the source byte, and the bit's mask in that byte.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct BitOrder {
    bytes: [u8; 64],
    masks: [u8; 64],
}

impl BitOrder {
    /// The order that sends bit i to `targets[i]`. Any higher bits stay in place.
    pub fn new(targets: &[u32]) -> Self {
        let mut sources: [u8; 64] = std::array::from_fn(|bit| bit as u8);
        (0..).zip(targets).for_each(|(bit, &target)| sources[target as usize] = bit);
        Self { bytes: sources.map(|bit| bit / 8), masks: sources.map(|bit| 1 << (bit % 8)) }
    }

    /// Where each bit goes.
    pub fn targets(&self) -> [u8; 64] {
        let mut targets = [0; 64];
        for (target, (byte, mask)) in (0..).zip(self.bytes.into_iter().zip(self.masks)) {
            targets[usize::from(8 * byte) + mask.trailing_zeros() as usize] = target;
        }
        targets
    }

    fn apply(&self, word: u64) -> u64 {
        let bytes = word.to_le_bytes();
        let bit =
            |at: usize| u64::from(bytes[usize::from(self.bytes[at] % 8)] & self.masks[at] != 0);
        (0..64).fold(0, |word, at| word | bit(at) << at)
    }
}

impl RunOrder {
    /// Adds the reordered positions of `source` to `union`.
    pub fn scatter(&self, source: &[u64], union: &mut [u64], vectors: bool) {
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.scatter_with_vectors(source, union) };
        }
        let _ = vectors;
        self.scatter_by(source, union, BitOrder::apply);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn scatter_with_vectors(&self, source: &[u64], union: &mut [u64]) {
        use std::arch::x86_64::*;

        self.scatter_by(source, union, |order, word| {
            let [bytes, masks]: [[__m256i; 2]; 2] = bytemuck::cast([order.bytes, order.masks]);
            let word = _mm256_set1_epi64x(word as i64);
            let half = |at: usize| {
                let bits = _mm256_and_si256(_mm256_shuffle_epi8(word, bytes[at]), masks[at]);
                u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, masks[at])) as u32)
            };
            half(0) | half(1) << 32
        });
    }

    #[inline(always)]
    fn scatter_by(&self, source: &[u64], union: &mut [u64], apply: impl Fn(&BitOrder, u64) -> u64) {
        for (words, run) in source.chunks_exact(self.run_words).zip(&self.runs) {
            let (any, all) =
                words.iter().fold((0, u64::MAX), |(any, all), word| (any | word, all & word));
            if any == 0 {
                continue;
            }
            let target = &mut union[run.target as usize * self.run_words..][..self.run_words];
            let shuffle = &self.shuffles[run.shuffle as usize];
            let places = shuffle.words.as_deref();
            match &shuffle.bits {
                _ if all == self.full_word => target.fill(all),
                Bits::Kept => add(words.iter().copied(), target, places),
                Bits::All(order) => {
                    let order = **order;
                    add(words.iter().map(|&word| apply(&order, word)), target, places)
                }
                Bits::ByWord(numbers, orders) => {
                    let words = words.iter().zip(numbers);
                    add(words.map(|(&it, &at)| apply(&orders[usize::from(at)], it)), target, places)
                }
            }
        }
    }
}

#[inline(always)]
fn add(words: impl Iterator<Item = u64>, target: &mut [u64], places: Option<&[u32]>) {
    match places {
        None => target.iter_mut().zip(words).for_each(|(old, word)| *old |= word),
        Some(places) => {
            places.iter().zip(words).for_each(|(&at, word)| target[at as usize] |= word)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_go_to_their_targets_with_and_without_vectors() {
        let mut rng = fastrand::Rng::with_seed(1);
        for bits in [2, 35, 60, 64] {
            let mut targets: Vec<u32> = (0..bits).collect();
            rng.shuffle(&mut targets);
            let shuffle = RunShuffle {
                words: Some([1, 0].into()),
                bits: Bits::All(BitOrder::new(&targets).into()),
            };
            let (full_word, runs) =
                (u64::MAX >> (64 - bits), vec![RunMove { target: 0, shuffle: 0 }]);
            let order = RunOrder { run_words: 2, full_word, runs, shuffles: [shuffle].into() };
            let word = rng.u64(..) & full_word;
            let moved =
                (0..bits).fold(0, |sum, bit| sum | (word >> bit & 1) << targets[bit as usize]);
            for vectors in [false, true] {
                let mut union = [1, 0];
                order.scatter(&[word, 0], &mut union, vectors);
                assert_eq!(union, [1, moved]);
            }
        }
    }
}
