//! Keys as bytes.
//!
//! Keys that follow each other differ in a few tiles, so each is written as its XOR with the one
//! before: a bit for each byte of that, and the bytes that are not zero. A frame is the blank's
//! cell (`u16`), the number of keys (`u32`), all the bits, then all the bytes.

use super::budget::Vectors;
use super::key::Key;
use crate::puzzle::Cell;

const HEADER_BYTES: usize = 6;
/// Zeros at the end of a frame, so that whole words can be read and written up to its last byte.
const PADDING: usize = 8;

/// Writes a frame into `buffer`, and returns it.
pub fn encode<'a, const W: usize>(
    blank: Cell,
    keys: &[Key<W>],
    buffer: &'a mut Vec<u8>,
    vectors: Vectors,
) -> &'a [u8] {
    let bytes_at = HEADER_BYTES + W * keys.len();
    buffer.resize(buffer.len().max(bytes_at + size_of_val(keys) + PADDING), 0);
    buffer[..2].copy_from_slice(&blank.0.to_le_bytes());
    buffer[2..HEADER_BYTES].copy_from_slice(&(keys.len() as u32).to_le_bytes());
    let (masks, bytes) = buffer[HEADER_BYTES..].split_at_mut(W * keys.len());
    let length = match vectors {
        // SAFETY: the processor has AVX2.
        #[cfg(target_arch = "x86_64")]
        _ if vectors.has_avx2() => unsafe { avx2::encode(keys, masks, bytes) },
        _ => encode_with(keys, masks, bytes, |words| words.map(squeeze)),
    };
    bytes[length..][..PADDING].fill(0);
    &buffer[..bytes_at + length + PADDING]
}

/// Appends the keys of a frame to `keys`, and returns their blank's cell; `None` if it is no frame.
pub fn decode<const W: usize>(
    frame: &[u8],
    keys: &mut Vec<Key<W>>,
    vectors: Vectors,
) -> Option<Cell> {
    let (&blank, rest) = frame.split_first_chunk()?;
    let (&count, rest) = rest.split_first_chunk()?;
    let (masks, bytes) = rest.split_at_checked(W * u32::from_le_bytes(count) as usize)?;
    let length = match vectors {
        // SAFETY: the processor has AVX2.
        #[cfg(target_arch = "x86_64")]
        _ if vectors.has_avx2() => unsafe { avx2::decode(masks, bytes, keys) },
        _ => decode_with(masks, bytes, keys, |parts| parts.map(spread)),
    };
    (length + PADDING == bytes.len()).then_some(Cell(u16::from_le_bytes(blank)))
}

/// Which bytes of a word are not zero, and those bytes, the lowest first. Others may follow them.
type Squeezed = (u8, u64);

fn squeeze(word: u64) -> Squeezed {
    word.to_be_bytes().into_iter().fold((0, 0), |(mask, bytes), byte| {
        let kept = u8::from(byte != 0);
        (mask << 1 | kept, bytes << (8 * kept) | u64::from(byte))
    })
}

fn spread((mask, mut bytes): Squeezed) -> u64 {
    (0..8).fold(0, |word, place| {
        let kept = u64::from(mask >> place & 1);
        let byte = (bytes & 0xff) * kept;
        bytes >>= 8 * kept;
        word | byte << (8 * place)
    })
}

#[inline(always)]
fn encode_with<const W: usize>(
    keys: &[Key<W>],
    masks: &mut [u8],
    bytes: &mut [u8],
    squeeze: impl Fn([u64; 2]) -> [Squeezed; 2],
) -> usize {
    let (mut last, mut length) = (Key::<W>::ZERO, 0);
    for (key, masks) in keys.iter().zip(masks.as_chunks_mut::<W>().0) {
        for at in (0..W).step_by(2) {
            let parts = squeeze([key.0[at] ^ last.0[at], key.0[at + 1] ^ last.0[at + 1]]);
            for (word, (mask, kept)) in parts.into_iter().enumerate() {
                masks[at + word] = mask;
                bytes[length..length + 8].copy_from_slice(&kept.to_le_bytes());
                length += mask.count_ones() as usize;
            }
        }
        last = *key;
    }
    length
}

#[inline(always)]
fn decode_with<const W: usize>(
    masks: &[u8],
    bytes: &[u8],
    keys: &mut Vec<Key<W>>,
    spread: impl Fn([Squeezed; 2]) -> [u64; 2],
) -> usize {
    let (mut key, mut length) = (Key::<W>::ZERO, 0);
    let (masks, from) = (masks.as_chunks::<W>().0, keys.len());
    keys.resize(from + masks.len(), Key::ZERO);
    for (decoded, masks) in keys[from..].iter_mut().zip(masks) {
        let mut take = |mask: u8| {
            let Some(kept) = bytes.get(length..length + 8) else { return (0, 0) };
            length += mask.count_ones() as usize;
            (mask, u64::from_le_bytes(bytemuck::pod_read_unaligned(kept)))
        };
        for at in (0..W).step_by(2) {
            let [low, high] = spread([take(masks[at]), take(masks[at + 1])]);
            key.0[at] ^= low;
            key.0[at + 1] ^= high;
        }
        *decoded = key;
    }
    length
}

/// The same, with a byte shuffle for each two words.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Key, decode_with, encode_with};

    /// For each mask, the shuffles that squeeze a word and that spread it.
    const SHUFFLES: [[u64; 256]; 2] = {
        let mut shuffles = [[0; 256]; 2];
        let mut mask = 0;
        while mask < 256 {
            let (mut squeeze, mut spread, mut place, mut kept) = ([0; 8], [0x80; 8], 0, 0);
            while place < 8 {
                if mask >> place & 1 == 1 {
                    (squeeze[kept], spread[place]) = (place as u8, kept as u8);
                    kept += 1;
                }
                place += 1;
            }
            shuffles[0][mask] = u64::from_le_bytes(squeeze);
            shuffles[1][mask] = u64::from_le_bytes(spread);
            mask += 1;
        }
        shuffles
    };

    #[inline]
    #[target_feature(enable = "avx2")]
    fn shuffle(words: [u64; 2], table: &[u64; 256], masks: [u8; 2]) -> [u64; 2] {
        let control = cast(masks.map(|mask| table[usize::from(mask)]));
        let second_word = cast([0, u64::from_le_bytes([8; 8])]);
        cast(_mm_shuffle_epi8(cast(words), _mm_or_si128(control, second_word)))
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub fn encode<const W: usize>(keys: &[Key<W>], masks: &mut [u8], bytes: &mut [u8]) -> usize {
        encode_with(keys, masks, bytes, |words| {
            let zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(cast(words), _mm_setzero_si128()));
            let masks = (!zeros as u16).to_le_bytes();
            let kept = shuffle(words, &SHUFFLES[0], masks);
            [(masks[0], kept[0]), (masks[1], kept[1])]
        })
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub fn decode<const W: usize>(masks: &[u8], bytes: &[u8], keys: &mut Vec<Key<W>>) -> usize {
        decode_with(masks, bytes, keys, |[low, high]| {
            shuffle([low.1, high.1], &SHUFFLES[1], [low.0, high.0])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_round_trip_alike_with_and_without_vectors() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [0, 1, 2, 700] {
            let mut word = |()| u64::from_le_bytes([(); 8].map(|()| rng.u8(..) * rng.u8(..2)));
            let keys: Vec<_> = (0..count).map(|_| Key([(); 4].map(&mut word))).collect();
            let frame = encode(Cell(9), &keys, &mut Vec::new(), Vectors::new(false)).to_vec();
            for vectors in [false, true].map(Vectors::new) {
                assert_eq!(encode(Cell(9), &keys, &mut vec![7; 99], vectors), frame);
                let mut decoded = Vec::new();
                assert_eq!(decode(&frame, &mut decoded, vectors), Some(Cell(9)));
                assert_eq!(decoded, keys);
                assert_eq!(decode(&frame[..frame.len() - 1], &mut decoded, vectors), None);
            }
        }
    }
}
