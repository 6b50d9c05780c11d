//! Named permutations of the slots, and the moves that a metric makes of them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{GroupError, MAX_MOVES};
use crate::puzzle::Metric;

/// A permutation p, which takes state s to `s'[i] = s[p[i]]`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Generator {
    pub name: String,
    pub sources: Vec<u16>,
}

impl Generator {
    /// The permutation of so many slots that changes none.
    pub fn identity(name: impl Into<String>, slots: usize) -> Self {
        Self { name: name.into(), sources: (0..slots as u16).collect() }
    }

    /// Whether the permutation changes no slot.
    pub fn is_identity(&self) -> bool {
        self.sources.iter().copied().eq(0..self.sources.len() as u16)
    }

    /// This permutation followed by `next`. The product keeps this permutation's name.
    pub fn then(&self, next: &Self) -> Self {
        let sources = next.sources.iter().map(|&source| self.sources[usize::from(source)]);
        Self { name: self.name.clone(), sources: sources.collect() }
    }

    /// So many turns, or as many backwards, named as cubers do: `U2`, `U'` or `U2'`.
    pub fn power(&self, turns: i32) -> Self {
        let mut power = Self::identity(&self.name, self.sources.len());
        let (mut is_done, mut cycle) = (vec![false; self.sources.len()], Vec::new());
        for mut slot in self.sources.iter().map(|&slot| usize::from(slot)) {
            while !std::mem::replace(&mut is_done[slot], true) {
                cycle.push(slot);
                slot = usize::from(self.sources[slot]);
            }
            let (before, after) =
                cycle.split_at(turns.rem_euclid(cycle.len().max(1) as i32) as usize);
            for (&slot, &source) in cycle.iter().zip(after.iter().chain(before)) {
                power.sources[slot] = source as u16;
            }
            cycle.clear();
        }
        if turns.unsigned_abs() != 1 {
            let mark =
                if self.name.ends_with(|last: char| last.is_ascii_digit()) { "^" } else { "" };
            power.name += &format!("{mark}{}", turns.unsigned_abs());
        }
        if turns < 0 {
            power.name += "'";
        }
        power
    }

    /// The distinct moves that `generators` give in a metric. With `is_directed`, a quarter turn
    /// has no inverse.
    pub fn moves(
        generators: &[Self],
        metric: Metric,
        is_directed: bool,
    ) -> Result<Vec<Self>, GroupError> {
        let (mut moves, mut seen) = (Vec::new(), HashSet::new());
        let mut add = |each: Self| {
            let is_new = !each.is_identity() && seen.insert(each.sources.clone());
            moves.extend(is_new.then_some(each));
            if moves.len() > MAX_MOVES { Err(GroupError::TooManyMoves) } else { Ok(()) }
        };
        generators.iter().cloned().try_for_each(&mut add)?;
        let has_powers = match metric {
            Metric::Half => true,
            Metric::Quarter | Metric::Single | Metric::Multi => false,
        };
        let mut powers = HashSet::new();
        for generator in generators {
            if powers.contains(&generator.sources) {
                // A power of an earlier generator has no new powers.
            } else if has_powers {
                for turns in 1.. {
                    let [forwards, backwards] = [turns, -turns].map(|turns| generator.power(turns));
                    if forwards.is_identity() {
                        break;
                    }
                    powers.insert(forwards.sources.clone());
                    add(forwards).and_then(|()| add(backwards))?;
                }
            } else if !is_directed {
                add(generator.power(-1))?;
            }
        }
        Ok(moves)
    }
}
