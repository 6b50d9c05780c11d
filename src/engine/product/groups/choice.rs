//! Choosing the symmetric places.
//!
//! More places can have more symmetries, and fewer positions are their own images there. But each place cuts
//! the tails into shorter ranges. The candidates are orbits of subgroups, which then grow by their
//! neighbours. Each candidate's cost is estimated on a fixed sample of walks. Tasks depend on the choice, so
//! any change here changes the tasks' fingerprint.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::classes::{Classes, MAX_PLACES};
use super::group::{Group, Place, Position, inverse};
use super::scores::{MAX_SCORED, Scores};
use super::shortcut::{is_worth, list_counts};

/// Three costs of a pair, measured in keys: using the pair in a bucket, finding it by a shortcut, and finding
/// it otherwise. Without a shortcut, many pairs are found before symmetry rules them out.
const KEYS_PER_PAIR: f64 = 6.0;
const KEYS_PER_LOOK_UP: f64 = 2.0;
const KEYS_PER_PART: f64 = 4.0;
/// What scores add to each product, and to each pair in a bucket.
const KEYS_PER_SCORE: f64 = 0.08;
const KEYS_PER_SCORED_PAIR: f64 = 3.0;
/// The cost of a product that scores drop, as (fixed part, part for each place). The product's tail has a
/// byte for each place.
const KEYS_PER_DROPPED: (f64, f64) = (0.2, 0.0125);
/// What building a tail costs.
const KEYS_PER_TAIL: f64 = 30.0;
/// The choice assumes that a bucket has at most this many products, whatever the memory.
const BUCKET_PRODUCTS: f64 = 4e6;
/// A list that is too large for a bucket is cut into parts this many times smaller than necessary.
const OVERSHOOT: f64 = 2.0;
/// What a prefix costs.
const KEYS_PER_PREFIX: f64 = 100.0;
/// A smaller ball is costed as if it had this many products and tails. Such a ball is quick in any case.
const LEAST_SIZES: [f64; 2] = [3e6, 2e4];
/// A candidate stops growing after this many steps that gain nothing.
const PATIENCE: usize = 2;
/// Among orbits that are alike, the choice tries this number divided by their symmetries, and at least three.
const SEEDS: usize = 32;

/// How a count may tell a position from its inverse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inverses {
    Unused,
    ByPatterns,
    ByPatternsAndScores,
}

/// One way to use symmetry.
pub struct Choice {
    pub classes: Classes,
    pub scores: Option<Scores>,
    pub spread: Spread,
}

/// Some positions of a ball and some of its tails, by the kinds in their places.
pub struct Sample<'a> {
    group: &'a Group,
    inverses: Inverses,
    /// For each position its kinds, and with inverses also the kinds of its inverse.
    positions: Vec<Vec<Vec<Place>>>,
    tails: Vec<Vec<Place>>,
    /// For each place, how many of the tails have each kind there.
    counts: Vec<Vec<u32>>,
    /// Each answer of [`Sample::agreement`] so far.
    agreements: RefCell<HashMap<[Place; 2], f64>>,
}

/// How a ball spreads over the symmetric places.
#[derive(Clone, Default)]
pub struct Spread {
    /// The fraction of all products that is made.
    pub share: f64,
    /// With scores, how many keys they save for each product that is made.
    saved_by_scores: Option<f64>,
    /// For each sampled tail, the chance that another tail has the same kinds in the symmetric places.
    chances: Vec<f64>,
    /// How many lists of kinds there can be, if a shortcut could pass them all.
    all_lists: Option<f64>,
}

impl Spread {
    /// The number of different lists of kinds among `items` items, divided by `items`. Further levels cut up
    /// the lists whose chance is greater than `most`.
    fn lists(&self, items: f64, most: f64) -> f64 {
        let cut = if most < 1.0 { most / OVERSHOOT } else { 1.0 };
        let lists = |&chance: &f64| 1.0 / (1.0 + items * if chance > most { cut } else { chance });
        let mean = self.chances.iter().map(lists).sum::<f64>() / self.chances.len() as f64;
        mean.min(self.all_lists.map_or(1.0, |all| (all + 1.0 / cut) / items))
    }

    /// The work for each product, measured in keys, if a bucket has at most `most` products.
    pub fn cost(&self, [products, tails]: [f64; 2], most: f64) -> f64 {
        let pairs = self.lists(tails, 1.0);
        let all_lists = self.all_lists.filter(|&all| is_worth(all, pairs * tails));
        let to_find = all_lists
            .map_or(KEYS_PER_PART * pairs, |all| KEYS_PER_LOOK_UP * self.share * all / tails);
        let in_buckets = self.lists(tails, (most / products).min(1.0));
        let further = 2.0 * KEYS_PER_PART * (in_buckets - pairs).max(0.0);
        let scores =
            self.saved_by_scores.map_or(0.0, |saved| KEYS_PER_SCORED_PAIR * in_buckets - saved);
        let prefixes = KEYS_PER_PREFIX * self.lists(products, 1.0);
        to_find + self.share * (1.0 + KEYS_PER_PAIR * in_buckets + further + scores + prefixes)
    }
}

impl<'a> Sample<'a> {
    pub fn new(group: &'a Group, [positions, tails]: [&[Position]; 2], inverses: Inverses) -> Self {
        let both = |own: Vec<Place>| {
            let inverted = (inverses != Inverses::Unused).then(|| inverse(&own));
            [own].into_iter().chain(inverted).collect()
        };
        let positions = positions.iter().map(|it| both(group.on_places(it))).collect();
        let tails: Vec<_> = tails.iter().map(|it| group.on_places(it)).collect();
        let mut counts = vec![vec![0; group.places().len()]; group.places().len()];
        for kinds in &tails {
            counts.iter_mut().zip(kinds).for_each(|(counts, &kind)| counts[usize::from(kind)] += 1);
        }
        Self { group, inverses, positions, tails, counts, agreements: RefCell::default() }
    }

    /// How many of the tails have another kind in a place than the most common kind.
    pub fn changes(&self, place: Place) -> u32 {
        self.tails.len() as u32 - self.counts[usize::from(place)].iter().max().unwrap_or(&0)
    }

    /// The chance that two tails have the same kinds in both places. If the two places are the same, the
    /// chance is never 0.
    fn agreement(&self, places: [Place; 2]) -> f64 {
        let count = || {
            let mut kinds: Vec<_> = self
                .tails
                .iter()
                .map(|it| u16::from_le_bytes(places.map(|at| it[usize::from(at)])))
                .collect();
            kinds.sort_unstable();
            let pairs = |count: usize| (count * (count - 1)) as f64;
            (kinds.chunk_by(u16::eq).map(|alike| pairs(alike.len())).sum::<f64>()
                + f64::from(places[0] == places[1]))
                / pairs(kinds.len())
        };
        *self.agreements.borrow_mut().entry(places).or_insert_with(count)
    }

    /// No symmetry at all.
    pub fn plain(&self) -> Choice {
        let classes = self.classes(Vec::new());
        Choice { spread: self.spread(&classes, 1.0), classes, scores: None }
    }

    /// The best choice for a ball of about `products` products. Of the two numbers of `tails`, the second is
    /// for tails of one move less.
    pub fn choose(&self, products: f64, tails: [f64; 2]) -> Choice {
        let (products, tails) =
            (products.max(LEAST_SIZES[0]), tails.map(|it| it.max(LEAST_SIZES[1])));
        let seeds = self.seeds();
        let mut best =
            self.without_scores(&seeds, |spread| spread.cost([products, tails[0]], f64::MAX));
        if self.inverses != Inverses::ByPatternsAndScores {
            return best;
        }
        // Scores use few places. So scores work with shorter tails, but leave more lists to be cut.
        let cost = |spread: &Spread| {
            let [longer, shorter] = tails.map(|tails| {
                spread.cost([products, tails], BUCKET_PRODUCTS) + KEYS_PER_TAIL * tails / products
            });
            longer.min(shorter)
        };
        let grow =
            |classes: &Classes| self.grown(classes).filter(|it| it.places.len() <= MAX_SCORED);
        for seed in seeds.into_iter().filter(|seed| seed.places.len() <= MAX_SCORED) {
            for classes in std::iter::successors(Some(seed), grow) {
                if self.may_beat(&classes, cost(&best.spread), cost)
                    && let Some(choice) = self.with_scores(classes)
                    && cost(&choice.spread) < cost(&best.spread)
                {
                    best = choice;
                }
            }
        }
        best
    }

    fn without_scores(&self, seeds: &[Classes], cost: impl Fn(&Spread) -> f64 + Copy) -> Choice {
        let mut best = self.plain();
        let mut least = cost(&best.spread);
        for seed in seeds {
            let (mut next, mut own_least, mut idle) = (Some(seed.clone()), f64::MAX, 0);
            // Further places only cut the tails shorter, so classes that cannot win do not grow.
            while let Some(classes) =
                next.take_if(|it| idle <= PATIENCE && self.may_beat(it, least, cost))
            {
                let shares = self.positions.iter().map(|both| classes.weight_of_any(both).share());
                let spread =
                    self.spread(&classes, shares.sum::<f64>() / self.positions.len() as f64);
                let own = cost(&spread);
                (own_least, idle) = if own < own_least { (own, 0) } else { (own_least, idle + 1) };
                next = self.grown(&classes);
                if own < least {
                    (least, best) = (own, Choice { classes, scores: None, spread });
                }
            }
        }
        best
    }

    /// Whether some classes would cost less than `least` if every position had all its images.
    fn may_beat(&self, classes: &Classes, least: f64, cost: impl Fn(&Spread) -> f64) -> bool {
        cost(&self.spread(classes, 1.0 / classes.order() as f64)) < least
    }

    fn with_scores(&self, classes: Classes) -> Option<Choice> {
        let (scores, mut all, mut dropped) = (Scores::new(self.group, &classes)?, 0.0, 0.0);
        for both in &self.positions {
            let weight = classes.weight_of_any(both);
            all += weight.share();
            if weight.lacks_inverses
                && scores.of(self.group, &both[0]) != scores.of(self.group, &both[1])
            {
                dropped += weight.share() / 2.0;
            }
        }
        let each = KEYS_PER_DROPPED.0 + KEYS_PER_DROPPED.1 * self.group.places().len() as f64;
        let spread = Spread {
            saved_by_scores: Some(dropped / all * (1.0 - each) - KEYS_PER_SCORE),
            ..self.spread(&classes, all / self.positions.len() as f64)
        };
        Some(Choice { classes, scores: Some(scores), spread })
    }

    fn classes(&self, places: Vec<Place>) -> Classes {
        Classes::new(self.group, places, self.inverses != Inverses::Unused)
    }

    /// The spread over some classes that leave this `share` of the products.
    fn spread(&self, classes: &Classes, share: f64) -> Spread {
        let places = &classes.places;
        // Pieces that move together agree more often than if they were independent.
        let together = |(level, &place): (usize, &Place)| {
            let alone = |place| self.agreement([place; 2]);
            let gains = places[..level]
                .iter()
                .map(|&other| self.agreement([other, place]) / alone(other) / alone(place));
            gains.fold(1.0, f64::max)
        };
        let together: f64 = places.iter().enumerate().map(together).product();
        // Most lists are rare. Rare lists gain less than the common lists, which dominate the measured
        // chances.
        let together = together.sqrt();
        let chance = |kinds: &Vec<Place>| {
            let count = |&place: &Place| {
                self.counts[usize::from(place)][usize::from(kinds[usize::from(place)])]
            };
            places
                .iter()
                .map(|place| f64::from(count(place)) / self.tails.len() as f64)
                .product::<f64>()
                * together
        };
        Spread {
            share,
            saved_by_scores: None,
            chances: self.tails.iter().map(chance).collect(),
            all_lists: [1.0].into_iter().chain(list_counts(self.group, places)).nth(places.len()),
        }
    }

    /// A few orbits of each size and number of symmetries, beginning with the most symmetries.
    fn seeds(&self) -> Vec<Classes> {
        let images: Vec<_> =
            self.group.symmetries.iter().map(|it| self.group.on_places(&it.points)).collect();
        let least_image = |place: Place| images.iter().all(|it| it[usize::from(place)] >= place);
        let mut orbits = BTreeSet::new();
        for first in self.group.places().filter(|&place| least_image(place)) {
            orbits.insert(orbit(first, images.iter()));
            for (index, one) in images.iter().enumerate() {
                orbits.extend(
                    images[..=index].iter().map(|other| orbit(first, [one, other].into_iter())),
                );
            }
        }
        let symmetries = |places: &[Place]| {
            let is_kept =
                |it: &&Vec<Place>| places.iter().all(|&at| places.contains(&it[usize::from(at)]));
            images.iter().filter(is_kept).count()
        };
        let ranked = |places: Vec<Place>| {
            ((Reverse(symmetries(&places)), places.len()), self.changes(places[0]), places)
        };
        let mut ranked: Vec<_> =
            orbits.into_iter().filter(|it| it.len() <= MAX_PLACES).map(ranked).collect();
        ranked.sort();
        let alike = ranked.chunk_by(|a, b| a.0 == b.0);
        let few = alike.flat_map(|alike| {
            let count = (SEEDS / alike[0].0.0.0).max(3).min(alike.len());
            (0..count).map(move |index| &alike[(2 * index + 1) * alike.len() / (2 * count)])
        });
        few.map(|it| self.classes(it.2.clone())).collect()
    }

    /// Adds one more orbit of places. The orbit is the one that exchanges most pieces with the present
    /// places, for its size.
    fn grown(&self, classes: &Classes) -> Option<Classes> {
        let (group, places) = (self.group, &classes.places);
        let images = classes.images_of_places(group);
        let exchanges = |orbit: &Vec<Place>| {
            let pairs = orbit.iter().flat_map(|&new| {
                places.iter().map(move |&old| (usize::from(new), usize::from(old)))
            });
            pairs.map(|(new, old)| self.counts[new][old] + self.counts[old][new]).sum::<u32>()
                / orbit.len() as u32
        };
        let orbits =
            group.places().filter(|it| !places.contains(it)).map(|it| orbit(it, images.iter()));
        let orbits = orbits.filter(|orbit| places.len() + orbit.len() <= MAX_PLACES);
        let orbit = orbits.min_by_key(|orbit| (Reverse(exchanges(orbit)), orbit.len()))?;
        Some(self.classes([&places[..], &orbit].concat()))
    }
}

/// The places that some permutations reach from `first`, in order.
fn orbit<'a>(first: Place, generators: impl Iterator<Item = &'a Vec<Place>> + Clone) -> Vec<Place> {
    let (mut orbit, mut is_seen, mut next) = (vec![first], [false; 256], 0);
    is_seen[usize::from(first)] = true;
    while let Some(&place) = orbit.get(next) {
        let images = generators.clone().map(|images| images[usize::from(place)]);
        orbit.extend(
            images.filter(|&image| !std::mem::replace(&mut is_seen[usize::from(image)], true)),
        );
        next += 1;
    }
    orbit.sort_unstable();
    orbit
}
