//! Sets of pieces and their moves, as a file declares them one by one.

use super::derived::{self, Derived, Meaning};
use super::{MAX_WORDS, Problem, PuzzleFile, check_length, past_limit};
use crate::notation::{Named, Vocabulary, did_you_mean, excerpt};
use crate::puzzle::{Generator, GroupError, MAX_MOVES, MAX_PIECES, MAX_SLOTS, Metric, Set};

pub const MAX_ORIENTATIONS: usize = 126;

/// What a file has declared so far.
#[derive(Default)]
pub struct Draft {
    pub sets: Vec<Set>,
    moves: Vec<Generator>,
    derived: Vec<Derived>,
    aliases: usize,
    words: usize,
}

impl Draft {
    pub fn slot_count(&self) -> usize {
        self.sets.iter().map(Set::slot_count).sum()
    }

    pub fn has_moves(&self) -> bool {
        !self.moves.is_empty()
    }

    /// The index of the set with this name.
    pub fn set(&self, name: &str) -> Result<usize, String> {
        let hint = || did_you_mean(name, self.sets.iter().map(|set| &set.name));
        let found = self.sets.iter().position(|set| set.name == name);
        found.ok_or_else(|| format!("there is no set {:?}; {}", excerpt(name), hint()))
    }

    /// Adds a set of distinct pieces, which count from `first`.
    pub fn add_set(&mut self, name: &str, sizes: [usize; 2], first: usize) -> Result<(), String> {
        let [pieces, orientations] = sizes;
        check_length(name)?;
        if self.sets.iter().any(|set| set.name == name) {
            return Err(format!("the set {name} is declared twice"));
        } else if !(1..=MAX_ORIENTATIONS).contains(&orientations) {
            return Err(format!("the set {name} must have 1 to {MAX_ORIENTATIONS} orientations"));
        } else if !(1..=MAX_PIECES).contains(&pieces)
            || self.slot_count() + pieces * orientations > MAX_SLOTS
        {
            return Err(GroupError::Size.to_string());
        }
        self.sets.push(Set::numbered(name, pieces, orientations, first));
        Ok(())
    }

    /// Makes `generator` bring a piece to each place of a set: from a source, with a twist.
    pub fn permute(&self, generator: &mut Generator, set: usize, arrivals: &[(usize, usize)]) {
        let first: usize = self.sets[..set].iter().map(Set::slot_count).sum();
        let sides = self.sets[set].orientations;
        for (place, (source, twist)) in arrivals.iter().enumerate() {
            for side in 0..sides {
                generator.sources[first + place * sides + side] =
                    (first + source * sides + (side + twist) % sides) as u16;
            }
        }
    }

    pub fn add_move(&mut self, generator: Generator) -> Result<(), String> {
        self.check_new(&generator.name)?;
        self.moves.push(generator);
        Ok(())
    }

    /// Adds a name for other moves, which may be defined further down.
    pub fn add_derived(&mut self, derived: Derived) -> Result<(), String> {
        match &derived.meaning {
            Meaning::Alias(_) if self.aliases == MAX_MOVES => {
                return Err(past_limit(MAX_MOVES, "aliases"));
            }
            Meaning::Alias(_) => self.aliases += 1,
            Meaning::Words(words) => {
                self.check_new(&derived.name)?;
                self.words += words.len();
            }
            Meaning::Sequence(_) => self.check_new(&derived.name)?,
        }
        self.derived.push(derived);
        if self.words > MAX_WORDS { Err(derived::too_many_turns()) } else { Ok(()) }
    }

    fn check_new(&self, name: &str) -> Result<(), String> {
        check_length(name)?;
        let sequences = self.derived.iter().filter(|it| !it.is_alias()).map(|it| &it.name);
        if self.moves.iter().map(|it| &it.name).chain(sequences).any(|other| other == name) {
            Err(format!("the move {name} is defined twice"))
        } else if name.is_empty() {
            Err("a move needs a name".into())
        } else if self.moves.len() + self.derived.len() - self.aliases == MAX_MOVES {
            Err(GroupError::TooManyMoves.to_string())
        } else {
            Ok(())
        }
    }

    /// The puzzle. Aliases and rotations do not count as its moves.
    pub fn finish(self) -> Result<PuzzleFile, Problem> {
        let (slots, given) = (self.slot_count(), self.moves.len());
        let named = |generator: Generator| Named {
            name: generator.name.clone(),
            is_rotation: is_rotation(&generator.name),
            generator,
        };
        let later = self.derived.iter().map(|it| Generator::identity(&it.name, slots));
        let mut vocabulary = Vocabulary(self.moves.into_iter().chain(later).map(named).collect());
        derived::work_out(&self.derived, &mut vocabulary, slots)?;
        let is_alias = |index: usize| index >= given && self.derived[index - given].is_alias();
        let counted =
            vocabulary.0.iter().enumerate().filter(|(at, it)| !it.is_rotation && !is_alias(*at));
        let moves = counted.map(|(_, named)| named.generator.clone()).collect();
        Ok(PuzzleFile { sets: self.sets, vocabulary, moves, metric: Metric::Half })
    }
}

/// The first of `sources` that comes twice.
pub fn repeated(sources: &[usize]) -> Option<usize> {
    (0..sources.len()).find(|&at| sources[..at].contains(&sources[at])).map(|at| sources[at])
}

/// Whether a name is one such as `x`, `y2`, `z'` or `FRBv`.
fn is_rotation(name: &str) -> bool {
    let is_axis = |axis: &str| {
        !axis.is_empty() && axis.chars().all(|it| it.is_ascii_uppercase() || it == '_')
    };
    matches!(name.strip_suffix(['2', '\'']).unwrap_or(name), "x" | "y" | "z")
        || name.strip_suffix('v').is_some_and(is_axis)
}
