//! The moves that a permutation puzzle has names for, and what a sequence of them does.

use std::borrow::Cow;

use super::sequence::{self, Step};
use super::syntax::SyntaxError;
use crate::puzzle::Generator;

/// The most turns of one sequence, once its brackets are written out.
pub const MAX_TURNS: usize = 1_000_000;

/// Why a text is no sequence of a puzzle's moves.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("there is no move {name:?}; {hint}")]
    Unknown { name: String, hint: String },
    #[error("{0} is a rotation, and no move")]
    Rotation(String),
    #[error("the sequence has more than {MAX_TURNS} moves, which is the limit")]
    TooLong,
}

/// A permutation that has a name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Named {
    /// The name that sequences use. An alias has another name than its generator.
    pub name: String,
    pub generator: Generator,
    /// Whether the permutation turns the whole puzzle, and so does not count as a move.
    pub is_rotation: bool,
}

/// So many turns of the permutation with this index in a [`Vocabulary`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub index: usize,
    pub turns: i32,
}

/// All the names that a puzzle's sequences may use, including rotations, aliases, and moves that
/// `--moves` leaves out. Of equal names, the first counts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Vocabulary(pub Vec<Named>);

impl Vocabulary {
    /// The names of these moves.
    pub fn of_moves(moves: &[Generator]) -> Self {
        let named = |generator: Generator| Named {
            name: generator.name.clone(),
            generator,
            is_rotation: false,
        };
        Self(moves.iter().cloned().map(named).collect())
    }

    /// The turn with a name such as `U`, `U2` or `U2'`. The longest name that fits is meant.
    pub fn find(&self, word: &str) -> Result<Turn, MoveError> {
        let fit = |(index, Named { name, .. }): (usize, &Named)| {
            let suffix = word.strip_prefix(name)?;
            // R12 is no power of R1.
            let is_digit = |letter: char| letter.is_ascii_digit();
            let runs_on = name.ends_with(is_digit) && suffix.starts_with(is_digit);
            let turns = sequence::turns(suffix).filter(|_| !runs_on && !suffix.starts_with('-'))?;
            Some((suffix.len(), Turn { index, turns }))
        };
        let found = self.0.iter().enumerate().filter_map(fit).min_by_key(|&(length, _)| length);
        found.map(|(_, turn)| turn).ok_or_else(|| self.unknown(word))
    }

    fn unknown(&self, word: &str) -> MoveError {
        let name: String = word.chars().take(60).collect();
        let kind = match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '\'') {
            "x" | "y" | "z" => Some("rotation"),
            "M" | "E" | "S" => Some("slice move"),
            "u" | "d" | "f" | "b" | "l" | "r" => Some("wide move"),
            bare => (bare.len() <= 3 && bare.ends_with('w')).then_some("wide move"),
        };
        let names = self.0.iter().map(|named| &named.name);
        let nearest = names.min_by_key(|other| strsim::damerau_levenshtein(&name, other));
        let hint = match (kind, nearest) {
            (Some(kind), _) => format!("this puzzle does not define that {kind}"),
            (_, Some(nearest)) => format!("did you mean {nearest:?}?"),
            (_, None) => "this puzzle has none".into(),
        };
        MoveError::Unknown { name, hint }
    }

    /// The permutation of a turn, named as cubers do.
    pub fn generator(&self, turn: Turn) -> Generator {
        self.0[turn.index].generator.power(turn.turns)
    }

    pub fn is_rotation(&self, turn: Turn) -> bool {
        self.0[turn.index].is_rotation
    }

    /// The turns of the sequence in `text`, with its brackets written out.
    pub fn read<'a>(&self, text: &'a str) -> Result<Vec<Turn>, MoveError> {
        // A file may give a move any name, even one with a bracket.
        let named = |word| self.0.iter().position(|named| named.name == word);
        let turn = |word: &'a str| match named(word) {
            Some(index) => Some(Turn { index, turns: 1 }),
            None if word.contains(|mark| sequence::MARKS.contains(mark)) => None,
            None => self.find(word).ok(),
        };
        match text.split_whitespace().map(turn).collect::<Option<Vec<_>>>() {
            Some(all) if all.len() > MAX_TURNS => Err(MoveError::TooLong),
            Some(all) => Ok(all),
            None => self.turns(&sequence::parse(text)?),
        }
    }

    fn turns(&self, steps: &[Step]) -> Result<Vec<Turn>, MoveError> {
        let mut all = Vec::new();
        for step in steps {
            all.extend(self.turns_of(step)?);
            if all.len() > MAX_TURNS {
                return Err(MoveError::TooLong);
            }
        }
        Ok(all)
    }

    fn turns_of(&self, step: &Step) -> Result<Vec<Turn>, MoveError> {
        Ok(match step {
            Step::Move(word) => vec![self.find(word)?],
            Step::Group(steps, turns) => {
                // `--moves` names a sequence that is one move by its own text.
                let name = Step::Group(steps.clone(), 1).to_string();
                if let Some(index) = self.0.iter().position(|named| named.name == name) {
                    return Ok(vec![Turn { index, turns: *turns }]);
                }
                let (once, times) = (self.turns(steps)?, turns.unsigned_abs() as usize);
                if once.len() * times > MAX_TURNS {
                    return Err(MoveError::TooLong);
                }
                if *turns < 0 { undone(&once) } else { once }.repeat(times)
            }
            Step::Commutator([first, second]) | Step::Conjugate([first, second]) => {
                let (first, second) = (self.turns(first)?, self.turns(second)?);
                let last =
                    if matches!(step, Step::Commutator(_)) { undone(&second) } else { Vec::new() };
                [&first[..], &second, &undone(&first), &last].concat()
            }
        })
    }

    /// The permutation of `slots` slots that the turns make together.
    pub fn product(&self, name: &str, slots: usize, turns: &[Turn]) -> Generator {
        let then = |done: Generator, &turn| done.then(&self.generator(turn));
        turns.iter().fold(Generator::identity(name, slots), then)
    }

    /// Each turn that is no rotation, with what one turn of its move does to a puzzle that is not
    /// rotated. Before the first turn, the puzzle is rotated by `held`.
    pub fn unrotated(
        &self,
        turns: &[Turn],
        mut held: Generator,
    ) -> impl Iterator<Item = (Turn, Cow<'_, Generator>)> {
        // What undoes the rotation, if there is one.
        let undo = |held: &Generator| (!held.is_identity()).then(|| held.power(-1));
        let mut back = undo(&held);
        turns.iter().filter_map(move |&turn| {
            if !self.is_rotation(turn) {
                let unit = &self.0[turn.index].generator;
                let rotated = back.as_ref().map(|back| held.then(unit).then(back));
                return Some((turn, rotated.map_or(Cow::Borrowed(unit), Cow::Owned)));
            }
            held = held.then(&self.generator(turn));
            back = undo(&held);
            None
        })
    }

    /// The generators that a list for `--moves` names. A sequence in parentheses is one of them.
    pub fn choose(&self, list: &[Step], slots: usize) -> Result<Vec<Generator>, MoveError> {
        let generator = |step: &Step| {
            let turns = self.turns_of(step)?;
            match step {
                _ if !turns.is_empty() && turns.iter().all(|&turn| self.is_rotation(turn)) => {
                    Err(MoveError::Rotation(step.to_string()))
                }
                Step::Move(_) => Ok(self.generator(turns[0])),
                Step::Group(_, 1) => Ok(self.product(&step.to_string(), slots, &turns)),
                _ => Ok(self.product(&format!("({step})"), slots, &turns)),
            }
        };
        list.iter().map(generator).collect()
    }
}

/// The inverse of a sequence of turns.
fn undone(turns: &[Turn]) -> Vec<Turn> {
    turns.iter().rev().map(|turn| Turn { turns: -turn.turns, ..*turn }).collect()
}
