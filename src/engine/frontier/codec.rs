//! Keys as bytes.
//!
//! Consecutive keys differ in only a few tiles, so each key is written as its XOR with the previous key. The
//! XOR is stored as a mask with a bit for each byte, and the bytes that are not zero. A frame is the mode
//! (`u16`), the number of keys (`u32`), all the masks, then all the bytes.

use super::key::Key;
use super::vectors::Vectors;
use crate::puzzle::Mode;

const HEADER_BYTES: usize = 6;

/// Writes a frame into `buffer`, and returns the frame's bytes.
pub fn encode<'a, const W: usize>(
    mode: Mode,
    keys: &[Key<W>],
    buffer: &'a mut Vec<u8>,
    vectors: Vectors,
) -> &'a [u8] {
    let bytes_at = HEADER_BYTES + W * keys.len();
    buffer.resize(buffer.len().max(bytes_at + size_of_val(keys)), 0);
    buffer[..2].copy_from_slice(&mode.0.to_le_bytes());
    buffer[2..HEADER_BYTES].copy_from_slice(&(keys.len() as u32).to_le_bytes());
    let (masks, bytes) = buffer[HEADER_BYTES..].split_at_mut(W * keys.len());
    let masks = masks.as_chunks_mut().0;
    let length = match vectors.has_avx2() {
        // SAFETY: the processor has AVX2.
        #[cfg(target_arch = "x86_64")]
        true => unsafe { avx2::pack(keys, masks, bytes) },
        _ => pack(keys, masks, bytes),
    };
    &buffer[..bytes_at + length]
}

/// Appends the keys of a frame to `keys`, and returns their mode; `None` if `frame` is malformed.
pub fn decode<const W: usize>(
    frame: &[u8],
    keys: &mut Vec<Key<W>>,
    vectors: Vectors,
) -> Option<Mode> {
    let (&mode, rest) = frame.split_first_chunk()?;
    let (&count, rest) = rest.split_first_chunk()?;
    let (masks, bytes) = rest.split_at_checked(W * u32::from_le_bytes(count) as usize)?;
    let (masks, from) = (masks.as_chunks::<W>().0, keys.len());
    let used = match vectors.has_avx2() {
        // SAFETY: the processor has AVX2.
        #[cfg(target_arch = "x86_64")]
        true => unsafe { avx2::unpack(masks, bytes, keys) },
        _ => 0,
    };
    let mut key = keys[from..].last().copied().unwrap_or(Key::ZERO);
    let mut bytes = bytes[used..].iter();
    for masks in &masks[keys.len() - from..] {
        for (word, mut mask) in key.0.iter_mut().zip(*masks) {
            while mask != 0 {
                *word ^= u64::from(*bytes.next()?) << (8 * mask.trailing_zeros());
                mask &= mask - 1;
            }
        }
        keys.push(key);
    }
    bytes.next().is_none().then_some(Mode(u16::from_le_bytes(mode)))
}

/// Fills in the masks and the bytes, and returns how many bytes there are.
fn pack<const W: usize>(keys: &[Key<W>], masks: &mut [[u8; W]], bytes: &mut [u8]) -> usize {
    let (mut last, mut length) = (Key::<W>::ZERO, 0);
    for (key, masks) in keys.iter().zip(masks) {
        for (word, mask) in masks.iter_mut().enumerate() {
            *mask = 0;
            for (place, byte) in (key.0[word] ^ last.0[word]).to_le_bytes().into_iter().enumerate()
            {
                bytes[length] = byte;
                length += usize::from(byte != 0);
                *mask |= u8::from(byte != 0) << place;
            }
        }
        last = *key;
    }
    length
}

/// The AVX2 versions of the portable functions, with one byte shuffle for each word.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::Key;

    /// For each mask, the shuffle that packs a word and the one that unpacks it.
    static SHUFFLES: [[u64; 256]; 2] = {
        let mut shuffles = [[0; 256]; 2];
        let mut mask = 0;
        while mask < 256 {
            let (mut pack, mut unpack, mut place, mut kept) = ([0; 8], [0x80; 8], 0, 0);
            while place < 8 {
                if mask >> place & 1 == 1 {
                    (pack[kept], unpack[place]) = (place as u8, kept as u8);
                    kept += 1;
                }
                place += 1;
            }
            shuffles[0][mask] = u64::from_le_bytes(pack);
            shuffles[1][mask] = u64::from_le_bytes(unpack);
            mask += 1;
        }
        shuffles
    };

    #[inline]
    #[target_feature(enable = "avx2")]
    fn shuffle(word: __m128i, table: usize, mask: u8) -> __m128i {
        _mm_shuffle_epi8(word, _mm_cvtsi64_si128(SHUFFLES[table][usize::from(mask)] as i64))
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub fn pack<const W: usize>(keys: &[Key<W>], masks: &mut [[u8; W]], bytes: &mut [u8]) -> usize {
        assert!(bytes.len() >= size_of_val(keys));
        let (mut last, mut length) = ([_mm_setzero_si128(); W], 0);
        for (key, masks) in keys.iter().zip(masks) {
            for (pair, &words) in key.0.as_chunks::<2>().0.iter().enumerate() {
                let change = _mm_xor_si128(cast(words), last[pair]);
                last[pair] = cast(words);
                let zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(change, _mm_setzero_si128()));
                let changed = (!zeros as u16).to_le_bytes();
                masks[2 * pair..][..2].copy_from_slice(&changed);
                for (word, mask) in [change, _mm_srli_si128::<8>(change)].into_iter().zip(changed) {
                    // SAFETY: `bytes` has 8 bytes for each word, and no earlier word took more.
                    unsafe {
                        _mm_storel_epi64(
                            bytes.as_mut_ptr().add(length).cast(),
                            shuffle(word, 0, mask),
                        );
                    }
                    length += mask.count_ones() as usize;
                }
            }
        }
        length
    }

    /// Appends keys while a whole key's worth of bytes is left. Returns the number of bytes used.
    #[target_feature(enable = "avx2,popcnt")]
    pub fn unpack<const W: usize>(
        masks: &[[u8; W]],
        bytes: &[u8],
        keys: &mut Vec<Key<W>>,
    ) -> usize {
        let Some(limit) = bytes.len().checked_sub(size_of::<Key<W>>()) else { return 0 };
        keys.reserve(masks.len());
        let (mut pairs, mut used, mut count) = ([_mm_setzero_si128(); W], 0, 0);
        for (masks, place) in masks.iter().zip(keys.spare_capacity_mut()) {
            if used > limit {
                break;
            }
            let mut next = |mask: u8| {
                // SAFETY: 8 bytes were left for each word of this key, and no word takes more.
                let kept = unsafe { _mm_loadl_epi64(bytes.as_ptr().add(used).cast()) };
                used += mask.count_ones() as usize;
                shuffle(kept, 1, mask)
            };
            let mut key = Key::ZERO;
            for (pair, words) in key.0.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let change = _mm_unpacklo_epi64(next(masks[2 * pair]), next(masks[2 * pair + 1]));
                pairs[pair] = _mm_xor_si128(pairs[pair], change);
                *words = cast(pairs[pair]);
            }
            place.write(key);
            count += 1;
        }
        // SAFETY: `count` keys were written past the end.
        unsafe { keys.set_len(keys.len() + count) };
        used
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
            let frame = encode(Mode(9), &keys, &mut Vec::new(), Vectors::new(false)).to_vec();
            for vectors in [false, true].map(Vectors::new) {
                assert_eq!(encode(Mode(9), &keys, &mut vec![7; 99], vectors), frame);
                let mut decoded = Vec::new();
                assert_eq!(decode(&frame, &mut decoded, vectors), Some(Mode(9)));
                assert_eq!(decoded, keys);
                assert_eq!(decode(&frame[..frame.len() - 1], &mut decoded, vectors), None);
            }
        }
    }
}
