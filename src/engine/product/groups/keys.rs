//! Making the keys of a list of pairs, with a tail in each lane of a vector.

use std::array;

use super::heads::{Heads, TABLE_BYTES};
use super::key_format::{HASH, INDEX_SHIFT, KeyFormat, Plane};
use super::openings::SET_BYTES;
use super::tails::{OPENING_SHIFT, SPARE_SHIFT, Tails};
use crate::engine::memory::prefetch;

/// The most lanes of a vector.
pub const MAX_LANES: usize = 8;
/// The most tails of a pair that are taken at once. Keys are handed on when there are as many.
const BATCH: usize = 256;
/// For the pair that comes so much later, the head and the first tails are fetched.
const PAIRS_AHEAD: usize = 6;
/// How many tails those are, and how far ahead the others are fetched.
const TAILS_AHEAD: usize = 32;

/// Room for the keys of one batch, after those that wait.
type Room = [u64; BATCH + MAX_LANES];

/// A head, and a range of the tails whose products with it have some prefix.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pair {
    pub head: u32,
    pub start: u32,
    pub end: u32,
    /// The first node that divides the range at the next level.
    pub node: u32,
}

/// What makes the keys of one bucket.
#[derive(Clone, Copy)]
pub struct KeyMaker<'a> {
    pub heads: Heads<'a>,
    pub tails: Tails<'a>,
    pub format: &'a KeyFormat,
    /// What each code counts as, if the format says so.
    pub renames: Option<&'a [u8; TABLE_BYTES]>,
}

/// Takes some keys.
type Take<'a> = &'a mut dyn FnMut(&[u64]);

/// Where keys go.
pub struct Output<'a> {
    pub take: Take<'a>,
    /// The head and the tail of each wide key, with room for a vector more.
    pub factors: &'a mut [u64],
    /// How many keys have been made.
    pub count: usize,
}

/// The steps that need a processor's own instructions. [`KeyMaker::make_plainly`] says what each does.
pub struct Steps<LookUp, Append, Mix, Allow, Pack> {
    pub look_up: LookUp,
    pub append: Append,
    pub mix: Mix,
    pub allow: Allow,
    pub pack: Pack,
}

/// The digits that a head's codes give to the sides in a plane of a record.
#[inline(always)]
pub fn look_up(codes: &[u8; TABLE_BYTES], sides: u64, plane: &Plane) -> u64 {
    u64::from_le_bytes(sides.to_le_bytes().map(|side| codes[usize::from(side)])) & plane.mask
}

impl Pair {
    /// The pair's tails in a plane, in whole vectors.
    #[inline(always)]
    fn vectors<const LANES: usize>(self, plane: &[u64]) -> &[[u64; LANES]] {
        &plane[self.start as usize..].as_chunks().0
            [..((self.end - self.start) as usize).div_ceil(LANES)]
    }
}

impl<'a> KeyMaker<'a> {
    /// Makes a key for each product that its opening allows.
    pub fn make(self, pairs: &[Pair], output: &mut Output, vectors: bool) {
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx512() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { super::avx512::make_keys(self, pairs, output) };
        } else if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { super::avx2::make_keys(self, pairs, output) };
        }
        let _ = vectors;
        self.make_plainly(pairs, output);
    }

    pub fn make_plainly(self, pairs: &[Pair], output: &mut Output) {
        let steps = Steps {
            look_up: |codes: &[u8; TABLE_BYTES], [sides]: [u64; 1], plane: &Plane| {
                [look_up(codes, sides, plane)]
            },
            // A narrow key with those digits after it.
            append: |[key]: [u64; 1], [digits]: [u64; 1], plane: &Plane| {
                let weighted = |(byte, digit): (usize, u8)| {
                    let half = if byte < 4 { 1 } else { plane.half_weight.into() };
                    u64::from(digit)
                        * u64::from(plane.digit_weights[byte])
                        * u64::from(plane.pair_weights[byte / 2])
                        * half
                };
                [(key << plane.bits)
                    + digits.to_le_bytes().into_iter().enumerate().map(weighted).sum::<u64>()]
            },
            // A hash with those digits mixed in.
            mix: |[hash]: [u64; 1], [digits]: [u64; 1], plane: &Plane| {
                let [low, high] = plane.mixers.map(u64::from);
                [hash.wrapping_add((digits & !HASH) * low).wrapping_add((digits >> 32) * high)]
            },
            // A bit for each lane whose last plane has an opening of the set.
            allow: |set: &[u8; SET_BYTES], [last]: [u64; 1]| {
                let opening = (last >> OPENING_SHIFT) as u8;
                u32::from(set[usize::from(opening / 8)] >> (opening % 8) & 1)
            },
            // The lanes that have a bit, moved to the front.
            pack: |words: [u64; 1], _: u32| words,
        };
        steps.make(self, pairs, output);
    }

    /// Calls `make` for each batch of each pair, with the number of keys before it. That returns how
    /// many it has put in the room.
    #[inline(always)]
    fn in_batches(
        self,
        (pairs, planes): (&[Pair], &[Plane]),
        (take, count): (Take, &mut usize),
        mut make: impl FnMut(Pair, usize, &mut Room) -> usize,
    ) {
        let (mut keys, mut filled, mut fetched) = ([0; 2 * BATCH + MAX_LANES], 0, u32::MAX);
        for (index, pair) in pairs.iter().enumerate() {
            if let Some(later) = pairs.get(index + PAIRS_AHEAD) {
                self.heads.prefetch(later.head);
                if std::mem::replace(&mut fetched, later.start) != later.start {
                    for first in planes
                        .iter()
                        .map(|plane| plane.number * self.tails.stride + later.start as usize)
                    {
                        (0..TAILS_AHEAD)
                            .step_by(8)
                            .for_each(|tail| prefetch(self.tails.records, first + tail));
                    }
                }
            }
            let mut start = pair.start;
            while start < pair.end {
                let end = pair.end.min(start + BATCH as u32);
                let room = &mut keys[filled % BATCH..].as_chunks_mut().0[0];
                filled += make(Pair { start, end, ..*pair }, *count + filled, room);
                if filled >= BATCH {
                    take(&keys[..filled]);
                    *count += std::mem::take(&mut filled);
                }
                start = end;
            }
        }
        take(&keys[..filled]);
        *count += filled;
    }

    /// One plane of all tails.
    #[inline(always)]
    fn plane(self, number: usize) -> &'a [u64] {
        &self.tails.records[number * self.tails.stride..][..self.tails.stride]
    }

    /// The keys with their spares, from the last plane of their tails.
    #[inline(always)]
    fn with_spares<const LANES: usize>(
        self,
        keys: [u64; LANES],
        pair: Pair,
        last: [u64; LANES],
    ) -> [u64; LANES] {
        let most = self.format.most_spare;
        if most == 0 {
            return keys;
        }
        let own = u64::from(self.heads.spares[pair.head as usize]);
        array::from_fn(|lane| keys[lane] | (own + (last[lane] >> SPARE_SHIFT)).min(most))
    }
}

impl<LookUp, Append, Mix, Allow, Pack> Steps<LookUp, Append, Mix, Allow, Pack> {
    /// Makes the keys, with so many tails in a vector.
    #[inline(always)]
    pub fn make<const LANES: usize>(&self, maker: KeyMaker, pairs: &[Pair], output: &mut Output)
    where
        LookUp: Fn(&[u8; TABLE_BYTES], [u64; LANES], &Plane) -> [u64; LANES],
        Append: Fn([u64; LANES], [u64; LANES], &Plane) -> [u64; LANES],
        Mix: Fn([u64; LANES], [u64; LANES], &Plane) -> [u64; LANES],
        Allow: Fn(&[u8; SET_BYTES], [u64; LANES]) -> u32,
        Pack: Fn([u64; LANES], u32) -> [u64; LANES],
    {
        // With a fixed number of planes, all their factors stay in registers.
        match (maker.format.narrow_shift, &maker.format.planes[..]) {
            (Some(shift), [a]) => {
                self.make_narrow(maker, ([a].map(Plane::clone), shift), pairs, output)
            }
            (Some(shift), [a, b]) => {
                self.make_narrow(maker, ([a, b].map(Plane::clone), shift), pairs, output)
            }
            (Some(shift), [a, b, c]) => {
                self.make_narrow(maker, ([a, b, c].map(Plane::clone), shift), pairs, output)
            }
            _ => self.make_wide(maker, pairs, output),
        }
    }

    #[inline(always)]
    fn make_narrow<const LANES: usize, const PLANES: usize>(
        &self,
        maker: KeyMaker,
        (planes, shift): ([Plane; PLANES], u32),
        pairs: &[Pair],
        Output { take, count, .. }: &mut Output,
    ) where
        LookUp: Fn(&[u8; TABLE_BYTES], [u64; LANES], &Plane) -> [u64; LANES],
        Append: Fn([u64; LANES], [u64; LANES], &Plane) -> [u64; LANES],
        Allow: Fn(&[u8; SET_BYTES], [u64; LANES]) -> u32,
        Pack: Fn([u64; LANES], u32) -> [u64; LANES],
    {
        let (mut renamed, whole) =
            ([0; TABLE_BYTES], Plane { mask: u64::MAX, ..planes[0].clone() });
        let last_plane = maker.plane(maker.tails.records.len() / maker.tails.stride - 1);
        let records: [_; PLANES] = array::from_fn(|plane| maker.plane(planes[plane].number));
        maker.in_batches(
            (pairs, &planes),
            (*take, count),
            #[inline(always)]
            |pair, _, room| {
                let (set, mut codes) = maker.heads.row(pair.head);
                if let Some(renames) = maker.renames {
                    for (own, codes) in renamed
                        .chunks_exact_mut(8 * LANES)
                        .zip(codes.chunks_exact(8 * LANES))
                        .take(whole.points.end.div_ceil(8 * LANES))
                    {
                        let codes =
                            array::from_fn(|lane| u64::from_le_bytes(codes.as_chunks().0[lane]));
                        own.copy_from_slice(
                            (self.look_up)(renames, codes, &whole)
                                .map(u64::to_le_bytes)
                                .as_flattened(),
                        );
                    }
                    codes = &renamed;
                }
                let sides: [_; PLANES] =
                    array::from_fn(|plane| pair.vectors::<LANES>(records[plane]));
                let (mut left, mut filled) = (pair.end - pair.start, 0);
                // Copies stay in registers, where the originals would be read again after each store.
                let (codes, set) = (&{ *codes }, &{ *set });
                for (index, &last) in pair.vectors::<LANES>(last_plane).iter().enumerate() {
                    let mut keys = [0; LANES];
                    for (plane, sides) in planes.iter().zip(sides) {
                        prefetch(sides, index + TAILS_AHEAD / LANES);
                        keys =
                            (self.append)(keys, (self.look_up)(codes, sides[index], plane), plane);
                    }
                    let keys = maker.with_spares(keys.map(|key| key << shift), pair, last);
                    let allowed = (self.allow)(set, last) & ((1 << left.min(LANES as u32)) - 1);
                    room[filled % BATCH..][..LANES].copy_from_slice(&(self.pack)(keys, allowed));
                    (left, filled) =
                        (left.wrapping_sub(LANES as u32), filled + allowed.count_ones() as usize);
                }
                filled
            },
        );
    }

    #[inline(always)]
    fn make_wide<const LANES: usize>(
        &self,
        maker: KeyMaker,
        pairs: &[Pair],
        Output { take, factors, count }: &mut Output,
    ) where
        LookUp: Fn(&[u8; TABLE_BYTES], [u64; LANES], &Plane) -> [u64; LANES],
        Mix: Fn([u64; LANES], [u64; LANES], &Plane) -> [u64; LANES],
        Allow: Fn(&[u8; SET_BYTES], [u64; LANES]) -> u32,
        Pack: Fn([u64; LANES], u32) -> [u64; LANES],
    {
        let (planes, Tails { records, stride, .. }) = (&maker.format.planes, maker.tails);
        let last_plane = maker.plane(records.len() / stride - 1);
        maker.in_batches(
            (pairs, planes),
            (*take, count),
            #[inline(always)]
            |pair, before, room| {
                let ((set, codes), mut filled) = (maker.heads.row(pair.head), 0);
                for (tail, &last) in
                    (pair.start..).step_by(LANES).zip(pair.vectors::<LANES>(last_plane))
                {
                    let allowed =
                        (self.allow)(set, last) & ((1 << (pair.end - tail).min(LANES as u32)) - 1);
                    let (mut hashes, first) = ([0; LANES], before + filled);
                    for plane in planes {
                        let first = plane.number * stride + tail as usize;
                        prefetch(records, first + TAILS_AHEAD);
                        let sides = records[first..][..LANES].as_chunks().0[0];
                        hashes = (self.mix)(hashes, (self.look_up)(codes, sides, plane), plane);
                    }
                    let both = array::from_fn(|lane| {
                        (u64::from(pair.head) << 32 | u64::from(tail)) + lane as u64
                    });
                    factors[first..][..LANES].copy_from_slice(&(self.pack)(both, allowed));
                    let keys = maker.with_spares(
                        hashes.map(|hash| (hash ^ hash << 32) & HASH),
                        pair,
                        last,
                    );
                    let keys = (self.pack)(keys, allowed);
                    let keys: [_; LANES] =
                        array::from_fn(|lane| keys[lane] | ((first + lane) as u64) << INDEX_SHIFT);
                    room[filled % BATCH..][..LANES].copy_from_slice(&keys);
                    filled += allowed.count_ones() as usize;
                }
                filled
            },
        );
    }
}
