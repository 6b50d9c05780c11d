//! Making the keys of a list of pairs, with a tail in each lane of a vector.

use std::array;

use super::heads::{Heads, TABLE_BYTES};
use super::kernel::Kernel;
use super::key_format::{Digits, HASH, INDEX_SHIFT, KeyFormat, OVERLAY_SHIFT, Plane};
use super::lanes::{Lanes, MAX_LANES};
use super::pair::Pair;
use super::sieve::{Sieve, Sieved, Tag};
use super::tails::{Tails, WINDOW};
use crate::engine::memory::prefetch;

/// The head and the first tails are prefetched this many pairs ahead.
const PAIRS_AHEAD: usize = 6;
/// How many first tails are prefetched, and how far ahead the later tails are prefetched.
const TAILS_AHEAD: usize = 32;

/// Room for the keys of one batch, after the keys that wait to be passed on.
type Room = [u64; WINDOW + MAX_LANES];

/// What makes the keys of one bucket.
#[derive(Clone, Copy)]
pub struct KeyMaker<'a> {
    pub heads: Heads<'a>,
    pub tails: Tails<'a>,
    pub format: &'a KeyFormat,
    /// What each code counts as, if the format says so.
    pub renames: Option<&'a [u8; TABLE_BYTES]>,
    pub tag: Tag<'a>,
}

/// Takes some keys.
type Take<'a> = &'a mut dyn FnMut(&[u64]);

/// Where keys go.
pub struct Output<'a> {
    pub take: Take<'a>,
    /// The head and the tail of each wide key, with room for one more vector.
    pub factors: &'a mut [u64],
    /// How many keys have been made.
    pub count: usize,
}

/// Makes a key for each product of some pairs that passes the sieve.
pub struct MakeKeys<'a, 'b>(pub KeyMaker<'a>, pub &'a [Pair], pub &'a mut Output<'b>);

impl Kernel for MakeKeys<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<const N: usize>(self, lanes: impl Lanes<N>) {
        self.0.make(lanes, self.1, self.2);
    }

    fn has_small_tables(&self) -> bool {
        self.0.format.has_small_tables()
    }
}

impl<'a> KeyMaker<'a> {
    #[inline(always)]
    fn make<const N: usize>(self, lanes: impl Lanes<N>, pairs: &[Pair], output: &mut Output) {
        // With a fixed number of planes, all their factors stay in registers.
        match (self.format.digits, &self.format.planes[..]) {
            (Digits::Overlaid, [a, b]) => {
                let key = |_: &_, [low, high]: [[u64; N]; 2]| {
                    array::from_fn(|lane| low[lane] | high[lane] << OVERLAY_SHIFT)
                };
                self.make_narrow(lanes, ([a, b], key), pairs, output)
            }
            (Digits::Weighted { shift }, [a]) => {
                self.make_narrow(lanes, ([a], weighted(lanes, shift)), pairs, output)
            }
            (Digits::Weighted { shift }, [a, b]) => {
                self.make_narrow(lanes, ([a, b], weighted(lanes, shift)), pairs, output)
            }
            (Digits::Weighted { shift }, [a, b, c]) => {
                self.make_narrow(lanes, ([a, b, c], weighted(lanes, shift)), pairs, output)
            }
            _ => self.make_wide(lanes, pairs, output),
        }
    }

    /// Sieves each batch of each pair, and calls `make` with the batch, the sieve's result and the number of
    /// earlier keys. `make` returns how many keys it put in the room.
    #[inline(always)]
    fn in_batches<const N: usize>(
        self,
        lanes: impl Lanes<N>,
        (pairs, planes): (&[Pair], &[Plane]),
        (take, count): (Take, &mut usize),
        mut make: impl FnMut(Pair, &Sieved, usize, &mut Room) -> usize,
    ) {
        let (sieve, mut sieved) =
            (Sieve { heads: self.heads, tails: self.tails, tag: self.tag }, Sieved::EMPTY);
        let (mut keys, mut filled, mut fetched) = ([0; 2 * WINDOW + MAX_LANES], 0, u32::MAX);
        for (index, pair) in pairs.iter().enumerate() {
            if let Some(later) = pairs.get(index + PAIRS_AHEAD) {
                self.heads.prefetch(later.head);
                if std::mem::replace(&mut fetched, later.start) != later.start {
                    sieve.prefetch(*later);
                    for plane in planes {
                        let first = plane.number * self.tails.stride + later.start as usize;
                        for tail in (0..TAILS_AHEAD).step_by(8) {
                            prefetch(self.tails.records, first + tail);
                        }
                    }
                }
            }
            let mut start = pair.start;
            while start < pair.end {
                let batch = Pair { start, end: pair.end.min(start + WINDOW as u32), ..*pair };
                sieve.sieve(lanes, batch, &mut sieved);
                let room = &mut keys[filled % WINDOW..].as_chunks_mut().0[0];
                filled += make(batch, &sieved, *count + filled, room);
                if filled >= WINDOW {
                    take(&keys[..filled]);
                    *count += std::mem::take(&mut filled);
                }
                start = batch.end;
            }
        }
        take(&keys[..filled]);
        *count += filled;
    }

    /// The function `key` joins the digits of the planes.
    #[inline(always)]
    fn make_narrow<const N: usize, const PLANES: usize>(
        self,
        lanes: impl Lanes<N>,
        (planes, key): (
            [&Plane; PLANES],
            impl Fn(&[Plane; PLANES], [[u64; N]; PLANES]) -> [u64; N],
        ),
        pairs: &[Pair],
        Output { take, count, .. }: &mut Output,
    ) {
        let (planes, mut renamed) = (planes.map(Plane::clone), [0; TABLE_BYTES]);
        self.in_batches(
            lanes,
            (pairs, &planes),
            (*take, count),
            #[inline(always)]
            |batch, sieved, _, room| {
                let mut codes = self.heads.row(batch.head).1;
                if let Some(renames) = self.renames {
                    let points = planes[0].points.clone();
                    let parts = renamed.as_chunks_mut().0.as_chunks_mut().0.iter_mut();
                    let parts = parts.zip(codes.as_chunks().0.as_chunks::<N>().0);
                    for (own, codes) in parts.take(points.end.div_ceil(8 * N)) {
                        let codes = codes.map(u64::from_le_bytes);
                        *own = lanes.look_up(renames, codes, points.clone()).map(u64::to_le_bytes);
                    }
                    codes = &renamed;
                }
                let sides: [_; PLANES] = array::from_fn(|plane| {
                    self.tails.plane(planes[plane].number, batch.start).as_chunks::<N>().0
                });
                // A copy stays in registers, where the original would be read again after each store.
                let (codes, mut filled) = (&{ *codes }, 0);
                for vector in 0..batch.vectors(N) {
                    let mut digits = [[0; N]; PLANES];
                    for (plane, digits) in digits.iter_mut().enumerate() {
                        prefetch(sides[plane], vector + TAILS_AHEAD / N);
                        *digits = lanes.digits(codes, sides[plane][vector], &planes[plane]);
                    }
                    let keys = sieved.tagged(key(&planes, digits), vector);
                    let wanted = sieved.wanted::<N>(vector);
                    room[filled % WINDOW..][..N].copy_from_slice(&lanes.pack(keys, wanted));
                    filled += wanted.count_ones() as usize;
                }
                filled
            },
        );
    }

    #[inline(always)]
    fn make_wide<const N: usize>(
        self,
        lanes: impl Lanes<N>,
        pairs: &[Pair],
        Output { take, factors, count }: &mut Output,
    ) {
        let (planes, Tails { records, stride, .. }) = (&self.format.planes, self.tails);
        self.in_batches(
            lanes,
            (pairs, planes),
            (*take, count),
            #[inline(always)]
            |batch, sieved, before, room| {
                let (codes, mut filled) = (self.heads.row(batch.head).1, 0);
                for (vector, tail) in (batch.start..batch.end).step_by(N).enumerate() {
                    let (wanted, mut hashes) = (sieved.wanted::<N>(vector), [0; N]);
                    for plane in planes {
                        let first = plane.number * stride + tail as usize;
                        prefetch(records, first + TAILS_AHEAD);
                        let sides = records[first..][..N].as_chunks().0[0];
                        hashes = lanes.mix(hashes, lanes.digits(codes, sides, plane), plane);
                    }
                    let (both, first) =
                        (u64::from(batch.head) << 32 | u64::from(tail), before + filled);
                    let both = array::from_fn(|lane| both + lane as u64);
                    factors[first..][..N].copy_from_slice(&lanes.pack(both, wanted));
                    let keys = sieved.tagged(hashes.map(|hash| (hash ^ hash << 32) & HASH), vector);
                    let keys = lanes.pack(keys, wanted);
                    let keys: [_; N] =
                        array::from_fn(|lane| keys[lane] | ((first + lane) as u64) << INDEX_SHIFT);
                    room[filled % WINDOW..][..N].copy_from_slice(&keys);
                    filled += wanted.count_ones() as usize;
                }
                filled
            },
        );
    }
}

/// Joins the digits of some planes in mixed radix, above `shift` free bits.
#[inline(always)]
fn weighted<const N: usize, const PLANES: usize>(
    lanes: impl Lanes<N>,
    shift: u32,
) -> impl Fn(&[Plane; PLANES], [[u64; N]; PLANES]) -> [u64; N] {
    #[inline(always)]
    move |planes, digits| {
        let mut keys = [0; N];
        for (plane, digits) in planes.iter().zip(digits) {
            keys = lanes.append(keys, digits, plane);
        }
        keys.map(|key| key << shift)
    }
}
