//! How the products of a bucket are written as keys.
//!
//! A key has a *digit* for each place of the base that the bucket leaves open. A *narrow* key holds all
//! digits in one word. A *wide* key is a hash of the digits, and an index into a list of heads and tails. If
//! two hashes agree, the digits are made again from that list. Both kinds of key end with its
//! [tag](super::sieve::Tag).

use std::ops::Range;

use super::super::pass::MAX_SPAN;
use super::group::Group;
use super::heads::TABLE_BYTES;
use super::levels::{Level, Levels, Part};
use super::tails::PLANE_BYTES;

/// The bits of a wide key that hold its hash, and where its index begins.
pub const HASH: u64 = u64::MAX << 32;
pub const INDEX_SHIFT: u32 = MAX_SPAN.ilog2();
/// Vectors multiply a digit by no more than this.
const MAX_RADIX: u64 = i8::MAX as u64;
/// Narrow keys come from at most this many planes.
const MAX_NARROW_PLANES: usize = 3;
/// Hashes leave out this many low bits of a narrow key, so digits avoid those bits if possible.
const UNHASHED_BITS: u32 = 8;
/// The greatest radix of overlaid digits. The second plane's digits go in the upper half of the next byte.
const MAX_OVERLAID_RADIX: u64 = 16;
pub const OVERLAY_SHIFT: u32 = 12;
/// The powers of this odd number mix the planes of a wide key.
const MIXER: u64 = 0xa24b_aed4_963e_e407;

/// The keys of the buckets at one level.
pub struct KeyFormat {
    /// The planes that have a digit. There is always at least one plane.
    pub planes: Vec<Plane>,
    pub digits: Digits,
    /// Whether digits count only the codes that the bucket leaves, by [`renames`].
    pub is_renamed: bool,
}

/// How a key holds its digits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digits {
    /// The digits of two planes share a key's bytes, which is quickest. The lowest byte has none.
    Overlaid,
    /// In mixed radix, above `shift` free bits.
    Weighted { shift: u32 },
    /// By a hash: the key is wide.
    Hashed,
}

#[derive(Clone, Default)]
pub struct Plane {
    pub number: usize,
    /// The sides that the plane's columns can take from.
    pub points: Range<usize>,
    /// For each column, the bits of a code that make its digit.
    pub mask: u64,
    /// The weights of each digit within its pair, of each pair within its half, and of the upper half.
    pub digit_weights: [u8; PLANE_BYTES],
    pub pair_weights: [u16; PLANE_BYTES / 2],
    pub half_weight: u32,
    /// How many bits all the plane's digits take.
    pub bits: u32,
    /// What each half is multiplied by in a hash.
    pub mixers: [u32; 2],
}

impl KeyFormat {
    /// The format for buckets that fix `fixed` levels, and whose keys have `tags` different tags.
    pub fn new(group: &Group, levels: &Levels, fixed: usize, tags: usize) -> Self {
        let with = |is_renamed| Self::with(group, levels, (fixed, tags), is_renamed);
        let has_twists_left = levels.levels[fixed..].iter().any(|level| level.part != Part::Both);
        let may_rename = matches!(&group.orbits[..], [orbit] if orbit.kinds * orbit.stride() == group.width() && orbit.stride() == orbit.sides);
        let formats = [Some(with(false)), (may_rename && !has_twists_left).then(|| with(true))];
        formats.into_iter().flatten().find(|it| !it.is_wide()).unwrap_or_else(|| with(false))
    }

    fn with(
        group: &Group,
        levels: &Levels,
        (fixed, tags): (usize, usize),
        is_renamed: bool,
    ) -> Self {
        let gone =
            levels.levels[..fixed].iter().filter(|it| is_renamed && it.part != Part::Twist).count();
        let has_level = |column, part| {
            levels.levels[..fixed].iter().any(|it| (it.column, it.part) == (column, part))
        };
        // The radix of a column's digit, and its mask.
        let digit = |number: usize| {
            let column = levels.columns.get(number).filter(|it| it.is_in_base)?;
            let orbit = group.orbit(column.place);
            let (radix, mask) =
                match has_level(number, Part::Kind) && orbit.stride().is_power_of_two() {
                    true => (orbit.sides, (orbit.stride() - 1) as u8),
                    false => ((orbit.kinds - gone) * orbit.stride(), u8::MAX),
                };
            let is_open =
                radix > 1 && !has_level(number, Part::Twist) && !has_level(number, Part::Both);
            is_open.then(|| (radix as u64, mask, orbit.points.clone()))
        };
        let (mut planes, mut most_radix) = (Vec::new(), 0);
        for number in 0..levels.columns.len().div_ceil(PLANE_BYTES) {
            let digits: [_; PLANE_BYTES] =
                std::array::from_fn(|byte| digit(number * PLANE_BYTES + byte));
            let points = digits.iter().flatten().map(|it| it.2.clone());
            let Some(points) = points.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
                continue;
            };
            let radices = digits.each_ref().map(|it| it.as_ref().map_or(1, |it| it.0));
            most_radix = radices.into_iter().fold(most_radix, u64::max);
            let [a, b, c, d, e, f, g, h] = radices.map(|radix| radix.min(MAX_RADIX));
            let mixer = MIXER.wrapping_pow(number as u32 + 1);
            planes.push(Plane {
                number,
                points,
                mask: u64::from_le_bytes(digits.map(|it| it.map_or(0, |it| it.1))),
                digit_weights: [1, a, 1, c, 1, e, 1, g].map(|weight| weight as u8),
                pair_weights: [1, a * b, 1, e * f].map(|weight| weight as u16),
                half_weight: (a * b * c * d) as u32,
                bits: (a * b * c * d * e * f * g * h).next_power_of_two().ilog2(),
                mixers: [mixer as u32, (mixer >> 32) as u32].map(|half| half | 1 | 1 << 31),
            });
        }
        // A key with no digit is 0, which one empty plane gives.
        planes.resize_with(planes.len().max(1), Plane::default);
        let can_overlay = most_radix <= MAX_OVERLAID_RADIX
            && matches!(&planes[..], [low, high] if low.mask as u8 == 0 && high.mask >> 56 == 0);
        let can_weight = most_radix <= MAX_RADIX && planes.len() <= MAX_NARROW_PLANES;
        let digits = match u64::BITS.checked_sub(planes.iter().map(|plane| plane.bits).sum()) {
            _ if can_overlay => Digits::Overlaid,
            Some(left) if can_weight && left >= tags.next_power_of_two().ilog2() => {
                Digits::Weighted { shift: left.min(UNHASHED_BITS) }
            }
            _ => Digits::Hashed,
        };
        Self { planes, digits, is_renamed }
    }

    pub fn is_wide(&self) -> bool {
        self.digits == Digits::Hashed
    }

    /// Whether all digits come from a head's first 64 codes.
    pub fn has_small_tables(&self) -> bool {
        self.planes.iter().all(|plane| plane.points.end <= 64)
    }

    /// How many words a product takes beside its key.
    pub fn further_words(&self) -> usize {
        usize::from(self.is_wide())
    }
}

/// For a puzzle with one orbit of distinct pieces: each code's number among the codes whose piece is not in
/// the `prefix`.
pub fn renames(group: &Group, levels: &[Level], prefix: &[u8]) -> [u8; TABLE_BYTES] {
    let (sides, mut is_left) = (group.orbits[0].sides, [true; TABLE_BYTES]);
    for (level, &letter) in levels.iter().zip(prefix) {
        is_left[usize::from(letter) / if level.part == Part::Kind { 1 } else { sides }] = false;
    }
    let mut renames = [0; TABLE_BYTES];
    let left = renames[..group.width()].chunks_mut(sides).zip(is_left).filter(|it| it.1);
    left.flat_map(|it| it.0).zip(0..=u8::MAX).for_each(|(rename, number)| *rename = number);
    renames
}
