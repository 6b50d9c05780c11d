//! Whether a permutation group leads from a goal to a position, with no search among positions.

use std::cell::Cell;
use std::ops::Range;

use itertools::Itertools;

use crate::job::Stop;
use crate::puzzle::{Chain, Label, compose, inverse, orbit_names, orbit_of};

/// How often to choose among identical pieces before giving up, which takes under a second.
const TRIES: usize = 200_000;

/// The permutations of the slots that moves can make.
pub struct Group {
    /// The slots in the order of the chain's levels.
    slots: Vec<u16>,
    /// In that order: the sides of each piece, the orbit of each slot, and the generators.
    sides: Vec<usize>,
    orbits: Vec<usize>,
    generators: Vec<Vec<u16>>,
    /// Built for the first position that needs it.
    chain: Cell<Option<Chain>>,
}

impl Group {
    /// The group that `generators` make of the pieces in `places`, which hold `goal`.
    pub fn new(mut places: Vec<Range<usize>>, generators: &[Vec<u16>], goal: &[Label]) -> Self {
        let images = |slot: usize| generators.iter().map(move |it| usize::from(it[slot]));
        let orbits = orbit_names(goal.len(), |slot| orbit_of(slot, images));
        // Distinct pieces come first, since they leave no choice. An orbit stays together, so that
        // a wrong choice among identical pieces shows soon.
        places.sort_by_cached_key(|place| {
            let copies = goal.iter().filter(|&&label| label == goal[place.start]).count();
            (copies > 1, place.clone().map(|slot| orbits[slot]).min(), copies)
        });
        let slots = Vec::from_iter(places.iter().cloned().flatten().map(|slot| slot as u16));
        let numbers = inverse(&slots);
        let renumbered = |generator: &Vec<u16>| compose(&compose(&slots, generator), &numbers);
        Self {
            sides: places.iter().map(Range::len).collect(),
            orbits: slots.iter().map(|&slot| orbits[usize::from(slot)]).collect(),
            generators: generators.iter().map(renumbered).collect(),
            slots,
            chain: Cell::new(None),
        }
    }

    /// Whether the group takes one of `goals` to `labels`. `None` if `memory` or `stop` ends the
    /// work, or identical pieces leave too many choices.
    pub fn joins(
        &self,
        goals: &[Vec<Label>],
        labels: &[Label],
        memory: u64,
        stop: &Stop,
    ) -> Option<bool> {
        let ordered = |all: &[Label]| -> Vec<_> {
            self.slots.iter().map(|&slot| all[usize::from(slot)]).collect()
        };
        let by_orbit = |all: &[Label]| {
            self.orbits.iter().zip(all.iter().copied()).sorted_unstable().collect_vec()
        };
        let labels = ordered(labels);
        let goals = goals.iter().map(|goal| ordered(goal));
        let goals = Vec::from_iter(goals.filter(|goal| by_orbit(goal) == by_orbit(&labels)));
        if goals.is_empty() {
            return Some(false);
        }
        let search = |chain: &Chain| {
            let mut tries = TRIES;
            let mut verdicts = goals.iter().map(|goal| chain.joins(goal, &labels, &mut tries));
            verdicts.find(|&verdict| verdict != Some(false)).unwrap_or(Some(false))
        };
        let watch = |chain: &Chain| chain.bytes() <= memory && !stop.is_requested();
        let build = || Chain::new(&self.sides, self.generators.clone(), &watch).continue_value();
        let mut chain = self.chain.take().or_else(build)?;
        let mut verdict = search(&chain);
        // Only a complete chain can rule a position out.
        if verdict == Some(false) {
            chain.complete(&watch).continue_value()?;
            verdict = search(&chain);
        }
        self.chain.set(Some(chain));
        verdict
    }
}
