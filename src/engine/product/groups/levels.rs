//! The order in which a position is read, and the base that tells positions apart.
//!
//! The first levels are the kinds of piece in the symmetric places. Their twists follow, and then the other
//! places of the base, beginning with the places that change least. A place that the earlier places imply is
//! left out.

use std::ops::Range;

use serde::Serialize;

use super::super::pass::{Pass, Route};
use super::choice::{Choice, Inverses, Sample, Spread};
use super::classes::Classes;
use super::group::{Group, Place, Point};
use super::scores::Scores;
use super::walks::Walks;
use crate::puzzle::implied_pieces;

/// In a ball with fewer walks than this, the second route uses no symmetry and no base, which directly checks
/// both.
const PLAIN_WALKS: f64 = (1 << 18) as f64;
/// The sample has one position for this many walks, as far as `SAMPLES` allows.
const WALKS_PER_SAMPLE: f64 = 1e5;
const SAMPLES: Range<f64> = 16.0..256.0;
/// The most tails that the choice assumes, whatever the split.
const MOST_TAILS: f64 = (1 << 24) as f64;

/// How the balls of a pass are read.
#[derive(Clone, Serialize)]
pub struct Levels {
    /// The places whose images a tail keeps: the symmetric places, and then the rest of the base.
    pub columns: Vec<Column>,
    pub(super) levels: Vec<Level>,
    /// The scores, if products are tested against their inverses.
    pub scores: Option<Scores>,
    #[serde(skip)]
    pub classes: Classes,
    #[serde(skip)]
    pub(super) spread: Spread,
}

#[derive(Clone, Serialize)]
pub struct Column {
    pub(super) place: Place,
    /// Whether the earlier columns leave the place's piece or twist open, so that keys must hold it.
    pub is_in_base: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Level {
    pub column: usize,
    pub part: Part,
    /// The side that is read.
    pub point: Point,
    /// How many letters there are.
    pub letters: usize,
    /// 2^16 divided by the divisor that turns a code into a letter.
    reciprocal: u32,
}

/// What a level reads of the piece in its place.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Part {
    Kind,
    /// The twist, where an earlier level has read the kind.
    Twist,
    Both,
}

impl Level {
    fn new(group: &Group, (column, place): (usize, Place), part: Part) -> Self {
        let orbit = group.orbit(place);
        let divisor = if part == Part::Kind { orbit.stride() } else { 1 };
        let letters = orbit.kinds * orbit.stride() / divisor;
        Self {
            column,
            part,
            point: group.point(place),
            letters,
            reciprocal: (1u32 << 16).div_ceil(divisor as u32),
        }
    }

    /// The letter of a position that has a label of this code on the level's point.
    #[inline(always)]
    pub fn letter(&self, code: u8) -> u8 {
        ((u32::from(code) * self.reciprocal) >> 16) as u8
    }
}

impl Levels {
    /// Only the first route uses inverses.
    pub(super) fn new(walks: &Walks, pass: Pass, route: Route) -> Self {
        let depth = pass.depth;
        let (group, products) = (&walks.group, walks.count(depth));
        let is_plain = route == Route::Second && products < PLAIN_WALKS;
        let inverses = match (route == Route::First && group.may_use_inverses, pass.method.span) {
            (false, _) => Inverses::Unused,
            (true, 1) => Inverses::ByPatternsAndScores,
            // Keys need their tags for the other depths.
            (true, _) => Inverses::ByPatterns,
        };
        let seeds = 0..(products / WALKS_PER_SAMPLE).clamp(SAMPLES.start, SAMPLES.end) as u64;
        let tail = (0..depth - depth / 3)
            .rev()
            .find(|&it| walks.count(it + 1) <= MOST_TAILS)
            .map_or(0, |it| it + 1);
        let positions: Vec<_> = seeds.clone().map(|seed| walks.draw(depth, seed)).collect();
        // A tail is a permutation, so it tells identical pieces apart.
        let tails: Vec<_> =
            seeds.map(|seed| walks.draw_from(group.identity(), tail, seed)).collect();
        let sample = Sample::new(group, [&positions, &tails], inverses);
        let tails = [tail, tail.saturating_sub(1)].map(|length| walks.count(length));
        let Choice { classes, scores, spread } =
            if is_plain { sample.plain() } else { sample.choose(products, tails) };

        let mut others: Vec<_> = group.places().filter(|it| !classes.places.contains(it)).collect();
        others.sort_by_key(|&place| sample.changes(place));
        let places = [&classes.places[..], &others].concat();
        let implied = if is_plain { None } else { implied_places(group, &places) };
        let column = |(index, &place): (usize, _)| Column {
            place,
            is_in_base: implied.as_ref().is_none_or(|it| !it[index]),
        };
        let is_kept = |column: &Column| column.is_in_base || classes.places.contains(&column.place);
        let columns: Vec<_> = places.iter().enumerate().map(column).filter(is_kept).collect();

        let numbered = || columns.iter().map(|column| column.place).enumerate();
        let symmetric = || numbered().take(classes.places.len());
        let has_twist = |&(column, place): &(usize, Place)| {
            columns[column].is_in_base && group.orbit(place).sides > 1
        };
        let levels = (symmetric().map(|it| Level::new(group, it, Part::Kind)))
            .chain(symmetric().filter(has_twist).map(|it| Level::new(group, it, Part::Twist)))
            .chain(
                numbered().skip(classes.places.len()).map(|it| Level::new(group, it, Part::Both)),
            );
        Self { levels: levels.collect(), columns, scores, classes, spread }
    }

    /// The letters of a position, whose labels have these `codes`.
    pub(super) fn letters(&self, position: &[u8], codes: &[u8]) -> Vec<u8> {
        let letter =
            |level: &Level| level.letter(codes[usize::from(position[usize::from(level.point)])]);
        self.levels.iter().map(letter).collect()
    }
}

/// For each of `places`, whether the earlier places determine its piece. This needs the positions to be the
/// members of a group of known order. Otherwise only an orbit's last place counts as implied, and only if its
/// piece has one side.
fn implied_places(group: &Group, places: &[Place]) -> Option<Vec<bool>> {
    let Some(order) = group.total.filter(|_| group.is_distinct && !places.is_empty()) else {
        let is_last = |index: usize| {
            let orbit = group.orbit(places[index]);
            orbit.sides == 1
                && places[index + 1..].iter().all(|&it| group.orbit(it).points != orbit.points)
        };
        return Some((0..places.len()).map(is_last).collect());
    };
    let sides: Vec<_> = places.iter().map(|&place| group.orbit(place).sides).collect();
    let points = |(&place, &sides): (&Place, &usize)| {
        (0..sides as Point).map(move |side| group.point(place) + side)
    };
    let points: Vec<_> = places.iter().zip(&sides).flat_map(points).collect();
    let numbers = super::group::inverse(&points);
    let generator = |step| {
        let sources = group.sources(step);
        points
            .iter()
            .map(|&point| numbers[usize::from(sources[usize::from(point)])].into())
            .collect()
    };
    implied_pieces(&sides, (0..group.moves.len()).map(generator).collect(), order)
}
