//! Moves that are defined by other moves, in any order.

use std::mem;

use super::{MAX_WORDS, Problem, past_limit};
use crate::notation::{MoveError, Turn, Vocabulary};

/// A name for other moves.
pub struct Derived {
    pub line: Option<usize>,
    pub name: String,
    pub meaning: Meaning,
}

pub enum Meaning {
    /// Another name for one move, which is no further move.
    Alias(String),
    /// Names of moves, which may hold any character.
    Words(Vec<String>),
    /// Moves as cubers write them.
    Sequence(String),
}

impl Derived {
    pub fn is_alias(&self) -> bool {
        matches!(self.meaning, Meaning::Alias(_))
    }

    fn turns(&self, vocabulary: &Vocabulary) -> Result<Vec<Turn>, MoveError> {
        match &self.meaning {
            Meaning::Alias(word) => Ok(vec![vocabulary.find(word)?]),
            Meaning::Words(words) => words.iter().map(|word| vocabulary.find(word)).collect(),
            Meaning::Sequence(text) => vocabulary.read(text),
        }
    }

    fn problem(&self, problem: impl ToString) -> Problem {
        Problem::new(self.line, format!("in the move {}, {}", self.name, problem.to_string()))
    }
}

pub fn too_many_turns() -> String {
    past_limit(MAX_WORDS, "moves in sequences")
}

/// Works out the permutations of `all` derived moves, which are the last names of `vocabulary`.
pub fn work_out(all: &[Derived], vocabulary: &mut Vocabulary, slots: usize) -> Result<(), Problem> {
    let first = vocabulary.0.len() - all.len();
    let (mut bodies, mut total) = (Vec::new(), 0);
    for (index, derived) in (first..).zip(all) {
        // A move named R2 may be defined as R2, the square of R. No word has a space.
        let name = mem::replace(&mut vocabulary.0[index].name, " ".into());
        let turns = derived.turns(vocabulary);
        vocabulary.0[index].name = name;
        let turns = turns.or_else(|_| derived.turns(vocabulary));
        let turns = turns.map_err(|error| derived.problem(error))?;
        total += if derived.is_alias() { 0 } else { turns.len() };
        if total > MAX_WORDS {
            return Err(Problem::new(derived.line, too_many_turns()));
        }
        bodies.push(turns);
    }
    let needs = |own: usize| bodies[own].iter().filter_map(|turn| turn.index.checked_sub(first));
    for own in in_order(all.len(), needs).map_err(|own| circle(&all[own]))? {
        let (turns, name) = (&bodies[own], &all[own].name);
        if all[own].is_alias() {
            vocabulary.0[first + own].is_rotation = vocabulary.is_rotation(turns[0]);
            vocabulary.0[first + own].generator = vocabulary.generator(turns[0]);
        } else {
            vocabulary.0[first + own].generator = vocabulary.product(name, slots, turns);
        }
    }
    Ok(())
}

fn circle(derived: &Derived) -> Problem {
    Problem::new(derived.line, format!("the move {} is defined in terms of itself", derived.name))
}

/// A topological order of the numbers below `count`. The error is a number that needs itself.
fn in_order<I: Iterator<Item = usize>>(
    count: usize,
    needs: impl Fn(usize) -> I,
) -> Result<Vec<usize>, usize> {
    let (mut order, mut is_done) = (Vec::new(), vec![false; count]);
    let mut is_begun = is_done.clone();
    for root in 0..count {
        let mut path = Vec::from_iter((!is_done[root]).then(|| (root, needs(root))));
        while let Some((own, rest)) = path.last_mut() {
            is_begun[*own] = true;
            match rest.find(|&next| !is_done[next]) {
                Some(next) if is_begun[next] => return Err(next),
                Some(next) => path.push((next, needs(next))),
                None => {
                    is_done[*own] = true;
                    order.push(*own);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
