//! Counting one position for many, by the pieces in a few *symmetric places*.
//!
//! The symmetries that keep those places map the positions with given kinds there, one to one, onto the
//! positions with the image of these kinds. So only the least image is counted, times the number of images.
//!
//! The kinds in those places do not tell the kinds that the inverse has there. But their *pattern* does tell
//! the pattern of the inverse: which symmetric places hold the piece of which symmetric place. So with
//! inverses the pattern must be the least, and then the kinds must be the least among the images with that
//! pattern.

use std::cmp::Ordering;

use super::group::{Group, Place, Position, inverse};

/// In a pattern, `OUTSIDE` is a piece from elsewhere, and `UNKNOWN` is a place that a prefix has not reached.
const OUTSIDE: u8 = u8::MAX - 1;
const UNKNOWN: u8 = u8::MAX;
/// The most symmetric places.
pub const MAX_PLACES: usize = 32;

#[derive(Clone)]
pub struct Classes {
    /// The symmetric places, in the order of the levels.
    pub places: Vec<Place>,
    /// The symmetries that keep the symmetric places, the identity first.
    symmetries: Vec<Symmetry>,
    /// If inverses are used: for each kind of piece, the level of its own place, or [`OUTSIDE`].
    levels: Option<Vec<u8>>,
    /// What a pattern's weight is multiplied by. Anything but 1 is a fault that a test has planted.
    #[cfg(test)]
    pub inverse_factor: u64,
}

/// What a position with some kinds in the symmetric places stands for.
#[derive(Clone, Copy)]
pub struct Weight {
    /// How many positions the position stands for, itself included.
    pub images: u64,
    /// Whether the inverse has the pattern of one of the position's images. Inverses are then not among the
    /// `images`.
    pub lacks_inverses: bool,
}

impl Weight {
    pub const ONE: Self = Self { images: 1, lacks_inverses: false };

    /// The fraction of such positions that is counted.
    pub fn share(self) -> f64 {
        1.0 / self.images as f64
    }
}

#[derive(Clone)]
struct Symmetry {
    /// The symmetry's number in the group.
    number: usize,
    /// The image of each kind, and of each letter of a pattern.
    kinds: [u8; 256],
    levels: [u8; 256],
    /// The level from which each level of an image takes its piece.
    sources: Vec<u8>,
}

impl Symmetry {
    /// How the image of `word` compares with `other`, where letters have `images`. The comparison ends as
    /// equal at the first [`UNKNOWN`].
    #[inline]
    fn compare(&self, images: &[u8; 256], word: &[u8; MAX_PLACES], other: &[u8]) -> Ordering {
        for (&source, &own) in self.sources.iter().zip(other) {
            match images[usize::from(word[usize::from(source) % MAX_PLACES])] {
                UNKNOWN => break,
                image if image != own => return image.cmp(&own),
                _ => {}
            }
        }
        Ordering::Equal
    }
}

impl Classes {
    /// The classes of at most [`MAX_PLACES`] places. Inverses need distinct pieces and undirected moves.
    pub fn new(group: &Group, places: Vec<Place>, has_inverses: bool) -> Self {
        let mut levels = vec![OUTSIDE; group.places().len()];
        (0..).zip(&places).for_each(|(level, &place)| levels[usize::from(place)] = level);
        let padded =
            |images: &[u8]| std::array::from_fn(|at| images.get(at).copied().unwrap_or(at as u8));
        let keeping = |(number, own): (usize, &super::group::Symmetry)| {
            let image = |&place: &Place| {
                group.place_of[usize::from(own.points[usize::from(group.point(place))])]
            };
            let images = places
                .iter()
                .map(image)
                .map(|image| Some(levels[usize::from(image)]).filter(|&it| it != OUTSIDE));
            let images: Vec<_> = images.collect::<Option<_>>()?;
            let kinds = padded(&group.on_places(&own.labels));
            Some(Symmetry { number, kinds, levels: padded(&images), sources: inverse(&images) })
        };
        let most = if places.is_empty() { 1 } else { usize::MAX };
        let symmetries =
            group.symmetries.iter().enumerate().filter_map(keeping).take(most).collect();
        Self {
            levels: Some(levels).filter(|_| has_inverses && !places.is_empty()),
            places,
            symmetries,
            #[cfg(test)]
            inverse_factor: 1,
        }
    }

    /// The most images that a position has.
    pub fn order(&self) -> usize {
        self.symmetries.len() * (1 + usize::from(self.levels.is_some()))
    }

    pub fn has_inverses(&self) -> bool {
        self.levels.is_some()
    }

    /// For each symmetry that keeps the symmetric places, the image of every place.
    pub fn images_of_places(&self, group: &Group) -> Vec<Vec<Place>> {
        let images = |own: &Symmetry| group.on_places(&group.symmetries[own.number].points);
        self.symmetries.iter().map(images).collect()
    }

    /// The weight of a position with these `kinds` in the symmetric places; `None` if an image is counted
    /// instead. If `kinds` has only the first few kinds, only a result of `None` is meaningful.
    pub fn weight(&self, kinds: &[Place]) -> Option<Weight> {
        let is_whole = kinds.len() == self.places.len();
        let mut word = [UNKNOWN; MAX_PLACES];
        word[..kinds.len()].copy_from_slice(kinds);
        let keeps_kinds =
            |symmetry: &Symmetry| is_kept(symmetry.compare(&symmetry.kinds, &word, kinds));
        let Some(levels) = &self.levels else {
            let keeping: u64 = self.symmetries.iter().map(keeps_kinds).sum::<Option<_>>()?;
            return Some(Weight { images: self.order() as u64 / keeping, lacks_inverses: false });
        };
        let mut pattern = [UNKNOWN; MAX_PLACES];
        let mut inverted = [if is_whole { OUTSIDE } else { UNKNOWN }; MAX_PLACES];
        for (level, &kind) in kinds.iter().enumerate() {
            pattern[level] = levels[usize::from(kind)];
            if let Some(own) = inverted.get_mut(usize::from(pattern[level])) {
                *own = level as u8;
            }
        }
        let (mut keeping, mut keeping_inverted, mut keeping_all) = (0, 0, 0);
        for symmetry in &self.symmetries {
            let keeps =
                |word| is_kept(symmetry.compare(&symmetry.levels, word, &pattern[..kinds.len()]));
            keeping_inverted += keeps(&inverted)?;
            if keeps(&pattern)? == 1 {
                keeping += 1;
                keeping_all += if is_whole { keeps_kinds(symmetry)? } else { 1 };
            }
        }
        let patterns = self.order() as u64 / (keeping + keeping_inverted);
        #[cfg(test)]
        let patterns = patterns * if keeping_inverted > 0 { self.inverse_factor } else { 1 };
        let images = patterns * (keeping / keeping_all);
        Some(Weight { images, lacks_inverses: keeping_inverted > 0 })
    }

    /// Finds the image that is counted. `both` has a position's kinds in all places, and its inverse's kinds
    /// if inverses are used. Returns the index in `both`, the symmetry to apply, and the image's kinds.
    fn least(&self, both: &[Vec<Place>]) -> (usize, &Symmetry, Vec<Place>) {
        let count = self.symmetries.len();
        let image = |number: usize| (number / count, &self.symmetries[number % count]);
        let kinds = |number: usize| {
            let (side, symmetry) = image(number);
            let places = symmetry.sources.iter().map(|&level| self.places[usize::from(level)]);
            places.map(move |place| symmetry.kinds[usize::from(both[side][usize::from(place)])])
        };
        let level = |kind: Place| self.levels.as_ref().map(|levels| levels[usize::from(kind)]);
        let compare = |&a: &usize, &b: &usize| {
            let by_pattern =
                self.levels.as_ref().map(|_| kinds(a).map(level).cmp(kinds(b).map(level)));
            let by_side =
                by_pattern.unwrap_or(Ordering::Equal).then((a >= count).cmp(&(b >= count)));
            by_side.then_with(|| kinds(a).cmp(kinds(b)))
        };
        let least = (0..self.order()).min_by(compare).unwrap_or(0);
        (image(least).0, image(least).1, kinds(least).collect())
    }

    /// How many positions are counted as one with a position that has these kinds in all places. With
    /// inverses, the second list is the kinds of the position's inverse.
    pub fn weight_of_any(&self, both: &[Vec<Place>]) -> Weight {
        self.weight(&self.least(both).2).unwrap_or(Weight::ONE)
    }

    /// The image that is counted for a position, and that image's weight.
    pub fn counted_image(&self, group: &Group, position: Position) -> (Position, u64) {
        let inverted = self.levels.as_ref().map(|_| inverse(&position));
        let both: Vec<_> = [position].into_iter().chain(inverted).collect();
        let kinds: Vec<_> = both.iter().map(|it| group.on_places(it)).collect();
        let (side, symmetry, kinds) = self.least(&kinds);
        let weight = self.weight(&kinds).unwrap_or(Weight::ONE);
        (group.symmetries[symmetry.number].apply(&both[side]), weight.images)
    }
}

/// 1 if an image equals the word and 0 if the image is greater. `None` if the image is less.
#[inline]
fn is_kept(image: Ordering) -> Option<u64> {
    image.is_ge().then_some(image.is_eq().into())
}
