//! The positions of any puzzle: a name for each cell or place, cycles, or a scramble.

use std::borrow::Cow;

use itertools::Itertools;
use winnow::Parser;

use super::error::Result;
use super::{NotationError, tiles};
use crate::notation::cycles::{self, Cycles};
use crate::notation::grid::{Cells, content, is_serial};
use crate::puzzle::{BLANK, Generator, Kind, Label, NameError, Tile};
use crate::solve::Rules;

impl Rules {
    /// The label in each slot of a position as people write it.
    pub fn read(&self, text: &str) -> Result<Vec<Label>> {
        // A start may give a piece any name, even one with a bracket.
        let plain = || Vec::from_iter(text.split_whitespace().map(String::from));
        let is_named = text.split_whitespace().next().is_some_and(|first| self.names().has(first));
        let labels = match is_named.then(|| self.labels_of(&plain()).ok()).flatten() {
            Some(labels) => labels,
            None if self.model().blank().is_some() => self.read_cells(text)?,
            None => self.read_pieces(text)?,
        };
        let goal = &self.model().starts()[0].labels;
        let mut copies = vec![[0; 2]; self.model().label_count()];
        for (side, all) in [&labels, goal].into_iter().enumerate() {
            all.iter().for_each(|label| copies[label.index()][side] += 1);
        }
        let is_in_excess = |label: &Label| copies[label.index()][0] > copies[label.index()][1];
        let Some(label) = labels.iter().copied().find(is_in_excess) else { return Ok(labels) };
        let (name, [own, goal]) = (self.names().of(label), copies[label.index()]);
        Err(NotationError::Names(format!(
            "the position has {own} of {name}, but the goal has {goal}"
        )))
    }

    /// Whether a word names a tile, a piece or a move, or is several moves with no space between.
    pub(super) fn has_name(&self, word: &str) -> bool {
        let is_move = |name: &str| self.vocabulary.find(name).is_ok();
        let letters = Vec::from_iter(word.matches(char::is_alphabetic));
        self.names().has(word)
            || is_move(word.trim_matches(':'))
            || !letters.is_empty() && letters.into_iter().all(is_move)
    }

    fn labels_of(&self, names: &[String]) -> Result<Vec<Label>> {
        self.names().read(names, self.model()).map_err(|error| match &error {
            NameError::Unknown(word) => {
                NotationError::Word { word: word.clone(), problem: error.to_string() }
            }
            NameError::Length { .. } => NotationError::Names(error.to_string()),
        })
    }

    /// The words of a position, or its characters if only their number matches the places.
    fn names_in(&self, text: &str) -> Result<Vec<String>> {
        let words = Vec::from_iter(Cells::parse(text)?.words());
        let count = self.names().place_count();
        let is_spelled = words.len() != count
            && words.concat().chars().count() == count
            && (words.iter().all(|word| word.len() > 1) || text.contains(['/', '\n']));
        let plain = |word: &&str| {
            let number = word.trim_end_matches(".0").parse::<u64>();
            number.map_or(word.to_string(), |number| number.to_string())
        };
        match is_spelled {
            _ if words.is_empty() => Err(NotationError::Empty),
            true => Ok(words.concat().chars().map(String::from).collect()),
            false => Ok(words.iter().map(plain).collect()),
        }
    }

    /// A position of a sliding puzzle, which may be written as that of a box is.
    fn read_cells(&self, text: &str) -> Result<Vec<Label>> {
        let names = self.names_in(text)?;
        self.labels_of(&names).or_else(|error| {
            let blanked = |name: &String| {
                let is_blank = tiles::is_blank(name) && !self.names().has(name);
                if is_blank { BLANK.to_owned() } else { name.clone() }
            };
            let numbered = tiles::read_flat(text, self.model().slot_count());
            let numbered = numbered.map(|all| all.iter().map(Tile::to_string).collect());
            let spellings: [Option<Vec<_>>; 2] =
                [Some(names.iter().map(blanked).collect()), numbered.ok()];
            spellings.iter().flatten().find_map(|names| self.labels_of(names).ok()).ok_or(error)
        })
    }

    /// A position of a permutation puzzle.
    fn read_pieces(&self, text: &str) -> Result<Vec<Label>> {
        // Most positions are plain scrambles, which need not be tried as lists first.
        let first =
            text.split_whitespace().next().filter(|word| word.starts_with(char::is_alphabetic));
        let is_piece = |word: &str| {
            word.char_indices().any(|(at, it)| self.names().has(&word[..at + it.len_utf8()]))
        };
        if first.is_some_and(|word| !is_piece(word))
            && let Ok(labels) = self.scramble(text)
        {
            return Ok(labels);
        }
        let names = self.names_in(text);
        let listed = names.clone().and_then(|names| self.labels_of(&names));
        let bare = text.lines().map(content).join("\n");
        let bare = bare.trim().trim_matches('"');
        let Ok(cycles) = cycles::cycles.parse(bare) else {
            let has_cycle = |(at, _)| cycles::cycles.parse_peek(&bare[at..]).is_ok();
            if listed.is_ok() && bare.match_indices('(').any(has_cycle) {
                let problem = "this may be cycles or a list: write cycles with nothing around or between them, and a list in square brackets";
                return Err(NotationError::Names(problem.into()));
            }
            let is_list = names.is_ok_and(|names| {
                (self.names().has(&names[0]) || names.iter().all(|it| it.parse::<u64>().is_ok()))
                    && names.iter().all(|it| self.vocabulary.find(it).is_err())
            });
            let is_scramble = listed.is_err() && !is_list && !bare.is_empty();
            return if is_scramble { self.scramble(text) } else { listed };
        };
        let cycled = self.after_cycles(&cycles);
        let [tuple] = &cycles[..] else { return cycled };
        // A list may number the pieces from 0 where the puzzle does so from 1.
        let is_whole = tuple.len() == self.names().place_count() && self.names().has("1");
        match (cycled, listed) {
            (Ok(_), listed) if bare.contains(',') && (listed.is_ok() || is_whole) => {
                let points = tuple.iter().join(" ");
                Err(NotationError::Names(format!(
                    "{bare} has two readings: write [{points}] for the piece in each place, or ({points}) for one cycle"
                )))
            }
            (Err(_), Ok(listed)) if tuple.len() > 1 => Ok(listed),
            (cycled, _) => cycled,
        }
    }

    /// The start after a permutation in cycles, which is read as a generator is.
    fn after_cycles(&self, cycles: &Cycles) -> Result<Vec<Label>> {
        let wrong = |problem: &str| Err(NotationError::Names(problem.into()));
        let start = &self.model().starts()[0].labels;
        let Kind::Permutation(puzzle) = self.puzzle().kind() else {
            return wrong("cycles are for permutation puzzles");
        };
        if !matches!(puzzle.sets(), [set] if set.orientations == 1) {
            return wrong(
                "cycles need one set of pieces with no orientation; list the pieces, or give a scramble",
            );
        } else if cycles.iter().all(|cycle| cycle.len() == 1) {
            return wrong(
                "these cycles would move nothing; part their numbers with spaces or commas",
            );
        }
        let first = if cycles.concat().contains(&0) { 0 } else { self.cycle_style.first };
        let exponent = if self.cycle_style.is_gap { -1 } else { 1 };
        let sources = cycles::sources(cycles, first, start.len()).map_err(|point| {
            let range = format!("from {first} to {}", first + start.len() - 1);
            NotationError::Names(format!(
                "{point} is repeated, or is no place: the cycles count {range}"
            ))
        })?;
        Ok(moved(start, &Generator { name: String::new(), sources }.power(exponent)).collect())
    }

    /// The position that some moves make of the start, as the puzzle is held after any rotations.
    pub(super) fn scramble(&self, text: &str) -> Result<Vec<Label>> {
        let vocabulary = &self.vocabulary;
        let is_number = |word: &str| is_serial(word) && word.ends_with(['.', ':']);
        let moves =
            text.trim_start_matches(' ').split_once(' ').filter(|(first, _)| is_number(first));
        let turns = vocabulary.read(moves.map_or(text, |(_, moves)| moves))?;
        let mut labels = self.model().starts()[0].labels.clone();
        let rotations =
            Vec::from_iter(turns.iter().copied().filter(|&turn| vocabulary.is_rotation(turn)));
        let held = vocabulary.product("", labels.len(), &rotations).power(-1);
        let mut before = labels.clone();
        for (number, (turn, unit)) in (1..).zip(vocabulary.unrotated(&turns, held)) {
            std::mem::swap(&mut labels, &mut before);
            let generator = if turn.turns == 1 { unit } else { Cow::Owned(unit.power(turn.turns)) };
            labels.clear();
            labels.extend(moved(&before, &generator));
            if !self.is_legal(&labels) {
                let word = vocabulary.generator(turn).name;
                let problem = format!("move {number}, {word:?}, leads to an illegal position");
                return Err(NotationError::Word { word, problem });
            }
        }
        Ok(labels)
    }
}

fn moved(labels: &[Label], generator: &Generator) -> impl Iterator<Item = Label> {
    generator.sources.iter().map(|&source| labels[usize::from(source)])
}
