//! Who has the terms of a puzzle. Every command asks here.
//!
//! A puzzle's terms may stand in an entry of its own, in a row of a triangle, in someone's table of
//! its family, and in `results/`. The puzzle is recognised in each, however it is numbered.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::catalogue::{self, Entry, ResultFile};
use super::{Family, Known, Source, family_tables};
use crate::puzzle::{Outline, Puzzle};

/// How many answers are remembered, since a command asks about one puzzle many times.
const REMEMBERED: usize = 64;

#[derive(Clone)]
struct Answer {
    entry: Option<&'static Entry>,
    known: Known,
    families: Vec<(Family, usize)>,
}

/// The entry for this puzzle, however it is turned, mirrored or numbered.
pub fn entry_for(puzzle: &Puzzle) -> Option<&'static Entry> {
    answer(puzzle).entry
}

/// Each family that has this puzzle in some numbering, with the size.
pub(super) fn families(puzzle: &Puzzle) -> Vec<(Family, usize)> {
    answer(puzzle).families
}

/// All known terms of this puzzle: from the catalogue, from `results/`, and the user's `own`.
pub(crate) fn known(puzzle: &Puzzle, own: &Known) -> Known {
    let Answer { entry, mut known, .. } = answer(puzzle);
    // Whatever goes by a catalogued A-number must have its terms.
    let named =
        own.id.and_then(|id| catalogue::entries().iter().find(|it| it.name == id.to_string()));
    if let Some(named) = named.filter(|_| entry.is_none_or(|it| it.config.known.id.is_none())) {
        known = named.config.known.clone().with(&known);
    }
    let id = own.id.filter(|&id| catalogue::may_count_layers(id));
    known.with(&Known { id, ..own.clone().into_given() })
}

fn answer(puzzle: &Puzzle) -> Answer {
    static ANSWERS: LazyLock<Mutex<HashMap<Puzzle, Answer>>> = LazyLock::new(Mutex::default);
    let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(answer) = answers().get(puzzle) {
        return answer.clone();
    }
    let (answer, mut answers) = (look_up(puzzle), answers());
    if answers.len() >= REMEMBERED {
        answers.clear();
    }
    answers.insert(puzzle.clone(), answer.clone());
    answer
}

fn look_up(puzzle: &Puzzle) -> Answer {
    static RECORDED: LazyLock<Vec<(Puzzle, Source)>> = LazyLock::new(|| {
        let source =
            |file: ResultFile| Some((catalogue::puzzle_named(&file.name)?, file.into_source()));
        catalogue::results().into_iter().filter_map(source).collect()
    });
    let (form, outline) = (puzzle.canonical_form(), Outline::of(puzzle));
    let is_congruent = |other: &Puzzle| other.canonical_form() == form;
    let is_equivalent =
        |other: &Puzzle| is_congruent(other) || outline.as_ref().is_some_and(|it| it.fits(other));
    let entries = || catalogue::entries().iter();
    let entry = (entries().find(|entry| is_congruent(&entry.puzzle)))
        .or_else(|| entries().find(|entry| is_equivalent(&entry.puzzle)));
    let mut known = entry.map(|entry| entry.config.known.clone()).unwrap_or_default();
    let order = outline.as_ref().and_then(Outline::group_order);
    let sizes = Family::all().filter_map(|it| Some((it, it.size_for(puzzle, order)?)));
    let is_member =
        |&(family, size): &_| Puzzle::family(family, Some(size)).is_ok_and(|it| is_equivalent(&it));
    let families = Vec::from_iter(sizes.filter(is_member));
    for &(family, size) in &families {
        let rows = catalogue::derived().iter().flat_map(|it| it.row(family, size));
        let sources = rows.chain(family_tables::sources(family, size)).collect();
        known = known.with(&Known { id: None, sources });
    }
    let recorded = RECORDED.iter().filter(|(other, _)| is_equivalent(other));
    known.sources.extend(recorded.map(|(_, source)| source.clone()));
    Answer { entry, known, families }
}
