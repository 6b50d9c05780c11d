//! Whether the moves that someone gives solve a position.

use std::collections::HashMap;

use derive_more::Display;

use super::replay::{Replay, Step};
use super::solution::FROM_THE_GOAL;
use super::{Direction, NotationError, Problem, Rules};
use crate::notation::{MAX_TURNS, MoveError, slides};
use crate::puzzle::{Generator, Kind, Label};

/// Where some moves end, worst first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Verdict {
    /// The move with this number, from 1, and this name cannot be made.
    #[display("not solved: move {_0}, {_1}, is not possible")]
    Stuck(usize, String),
    /// The moves end in another position.
    #[display("not solved: the moves end in another position")]
    Elsewhere,
    /// The moves reach the goal, and this is their number.
    #[display("solved in {_0} moves")]
    Solved(usize),
}

/// A move by its name, with its number in a permutation puzzle that has it.
type Named = (Option<usize>, String);

impl Problem {
    /// The verdict on the likeliest reading of the moves in `text` that solves, or else on the reading
    /// that gets farthest.
    pub fn judge(&self, text: &str) -> Result<Verdict, NotationError> {
        let (rules, own) = (&*self.rules, std::slice::from_ref(&self.labels));
        let (readings, is_from_goal): (Vec<Vec<Named>>, _) = match rules.puzzle().kind() {
            Kind::Permutation(puzzle) => {
                let is_from_goal =
                    self.direction == Direction::FromGoal || text.contains(FROM_THE_GOAL);
                (vec![numbers(rules, puzzle.moves(), text)?], is_from_goal)
            }
            Kind::Sliding(_) => {
                let named =
                    |names: Vec<String>| names.into_iter().map(|name| (None, name)).collect();
                (slides::readings(text)?.into_iter().map(named).collect(), false)
            }
        };
        let (firsts, ends) =
            if is_from_goal { (&rules.goals[..], own) } else { (own, &rules.goals[..]) };
        let play = |first: &Vec<Label>, moves: &[Named]| {
            let mut replay = Replay::new(rules, first);
            for (at, (number, name)) in moves.iter().enumerate() {
                let step =
                    number.map(|it| Step::Turn(it as u32)).or_else(|| replay.slide_named(name));
                if step.and_then(|step| replay.play(step)).is_none() {
                    return Verdict::Stuck(at + 1, name.clone());
                }
            }
            let is_solved = ends.contains(&replay.labels);
            if is_solved { Verdict::Solved(moves.len()) } else { Verdict::Elsewhere }
        };
        let verdicts = readings.iter().flat_map(|moves| firsts.iter().map(|it| play(it, moves)));
        let verdicts = Vec::from_iter(verdicts);
        let best =
            verdicts.iter().find(|it| matches!(it, Verdict::Solved(_))).or(verdicts.iter().max());
        Ok(best.cloned().unwrap_or(Verdict::Elsewhere))
    }
}

/// For each move of the sequence in `text`, its number among the puzzle's `moves` if it is one, and
/// its name. The sequence may open with its length.
fn numbers(rules: &Rules, moves: &[Generator], text: &str) -> Result<Vec<Named>, NotationError> {
    let (vocabulary, text) = (&rules.vocabulary, text.trim());
    let (first, rest) = text.split_once([' ', ',']).unwrap_or((text, ""));
    let length = first.parse::<usize>().ok().filter(|_| vocabulary.find(first).is_err());
    let turns = vocabulary.read(if length.is_some() { rest } else { text })?;
    let numbers: HashMap<_, _> = moves.iter().map(|each| &each.sources).zip(0..).collect();
    let mut all = Vec::new();
    let held = Generator::identity("", rules.model().slot_count());
    for (turn, unit) in vocabulary.unrotated(&turns, held) {
        let number = |turns| numbers.get(&unit.power(turns).sources).copied();
        // A power that is no move itself, such as a half turn among quarter turns, is several.
        let (number, times) = match (number(turn.turns), number(turn.turns.signum())) {
            (None, Some(once)) => (Some(once), turn.turns.unsigned_abs() as usize),
            (whole, _) => (whole, 1),
        };
        if all.len() + times > MAX_TURNS {
            return Err(MoveError::TooLong.into());
        }
        all.extend(vec![(number, vocabulary.generator(turn).name); times]);
    }
    if let Some(length) = length.filter(|&length| length != all.len()) {
        let problem = format!("it opens with the length {length}, but has {} moves", all.len());
        return Err(NotationError::Names(problem));
    }
    Ok(all)
}
