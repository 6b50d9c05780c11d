//! Counting only one of a position and its inverse, where their patterns do not decide between them.
//!
//! A position's *score* is a hash of the kinds in its symmetric places, which no symmetry changes. So all
//! products of a bucket have one score. A product is dropped if its inverse has a lower score, and counted
//! twice if its inverse has a higher score.
//!
//! The inverse's kind in a place tells where the product has that place's piece. To find that, each head
//! lists where it holds the pieces of the scored places. Each tail lists where it takes the piece from any
//! place.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::classes::Classes;
use super::group::{Group, Place};
use super::heads::TABLE_BYTES;

/// The most places that a score reads.
pub const MAX_SCORED: usize = 2;
/// The most places in the orbits of the scored places. A tail has a byte for each such place.
pub const MAX_FOLLOWED: usize = 64;
/// Scores leave the top bit of a byte free, so that one subtraction compares eight scores.
const SCORE_MASK: u8 = u8::MAX >> 1;

#[derive(Clone, Serialize)]
pub struct Scores {
    /// The places that a score reads.
    pub places: Vec<Place>,
    /// All places of the scored places' orbits, in order.
    pub followed: Vec<Place>,
    /// For each scored place, what each kind of its orbit adds to a score.
    #[serde(skip)]
    pub terms: Box<[[u8; TABLE_BYTES]; MAX_SCORED]>,
}

impl Scores {
    /// `None` unless the classes use inverses, and have few places.
    pub fn new(group: &Group, classes: &Classes) -> Option<Self> {
        let (places, followed) = (&classes.places, group.places_of_orbits(&classes.places));
        if !classes.has_inverses() || places.len() > MAX_SCORED || followed.len() > MAX_FOLLOWED {
            return None;
        }
        let images = classes.images_of_places(group);
        let mut terms = Box::new([[0; TABLE_BYTES]; MAX_SCORED]);
        for (terms, &place) in terms.iter_mut().zip(places) {
            let orbit = group.orbit(place);
            for (term, kind) in terms[..orbit.kinds].iter_mut().zip(orbit.first_place..=Place::MAX)
            {
                let both = images.iter().map(|it| [place, kind].map(|at| it[usize::from(at)]));
                *term = xxh3_64(&both.min()?) as u8 & SCORE_MASK;
            }
        }
        Some(Self { places: places.clone(), followed, terms })
    }

    /// The score of the positions whose first levels have these letters.
    pub fn of_letters(&self, letters: impl IntoIterator<Item = u8>) -> u8 {
        let terms = self.terms.iter().zip(letters);
        terms.fold(0, |score, (terms, letter)| score ^ terms[usize::from(letter)])
    }

    /// The score of a position that has these kinds in all places.
    pub fn of(&self, group: &Group, kinds: &[Place]) -> u8 {
        let letter = |&place: &Place| kinds[usize::from(place)] - group.orbit(place).first_place;
        self.of_letters(self.places.iter().map(letter))
    }

    /// For each scored place, the index in `followed` of the place where these `kinds` have the scored
    /// place's piece.
    pub fn holders(&self, kinds: &[Place]) -> [u8; MAX_SCORED] {
        let mut holders = [0; MAX_SCORED];
        for (holder, &place) in holders.iter_mut().zip(&self.places) {
            let holds = |&at: &Place| kinds[usize::from(at)] == place;
            *holder = self.followed.iter().position(holds).unwrap_or(0) as u8;
        }
        holders
    }
}
