//! Which positions of a puzzle can be solved, as far as theory says. No total is needed.
//!
//! The moves of a permutation puzzle make a group. So do the tours of a lone blank, though on most
//! boards Wilson's theorem answers sooner.

use itertools::Itertools;

use super::group::Group;
use crate::job::Stop;
use crate::puzzle::pieces::Pieces;
use crate::puzzle::{
    Cell, GraphKind, Label, Mode, Model, Move, Puzzle, State, compose, inverse, is_odd, orbit_of,
};

/// What decides the positions of one puzzle.
pub enum Theory {
    /// The tiles of the cells that can change take every order, or every order of the right parity.
    AnyOrder { is_free: Vec<bool> },
    /// A group decides, once the blank is where the first goal has it.
    Group {
        group: Group,
        /// For each mode that moves reach, the permutation of some moves that lead there.
        ways: Vec<Option<Vec<u16>>>,
    },
    /// Only a search can tell.
    Unknown,
}

impl Theory {
    pub fn of(puzzle: &Puzzle, model: &Model) -> Self {
        let goal = &model.starts()[0].labels;
        let blanks = goal.iter().filter(|&&label| Some(label) == model.blank()).count();
        if model.max_depth().is_some() {
            // An unbounded board is 2-connected, unless fixed cells cut it.
            return match puzzle.geometry().is_some_and(|plain| plain.fixed.is_empty()) {
                true => Self::AnyOrder { is_free: vec![true; goal.len()] },
                false => Self::Unknown,
            };
        }
        match (blanks > 0).then(|| Self::of_graph(model)).flatten() {
            Some(theory) => theory,
            None if blanks > 1 => Self::Unknown,
            None => Self::of_tours(model),
        }
    }

    /// What Wilson's theorem says of a sliding puzzle, if at most parity stands in the way.
    fn of_graph(model: &Model) -> Option<Self> {
        let goal = &model.starts()[0].labels;
        let mut neighbours = vec![Vec::new(); goal.len()];
        for changes in model.changes() {
            if let [(blank, tile), _] = *changes
                && !neighbours[blank.index()].contains(&Cell(tile.0))
            {
                neighbours[blank.index()].push(Cell(tile.0));
            }
        }
        let cells = Vec::from_iter(Pieces::new(model).places.iter().map(|it| Cell(it.slot.0)));
        let labels = Vec::from_iter(cells.iter().map(|cell| goal[cell.index()]));
        let has_twins = !labels.iter().all_unique();
        let is_any_order = match GraphKind::of(&cells, &neighbours)? {
            GraphKind::Cycle | GraphKind::Theta0 => false,
            GraphKind::Bipartite => has_twins || model.has_distinct_labels(),
            GraphKind::Other => true,
        };
        let is_free = neighbours.iter().map(|around| !around.is_empty()).collect();
        (is_any_order && labels.contains(&Label::BLANK)).then_some(Self::AnyOrder { is_free })
    }

    /// The group of the sequences of moves that end in the mode that they began in.
    fn of_tours(model: &Model) -> Self {
        let goal = &model.starts()[0];
        let mut ways = vec![None; model.mode_count()];
        let identity = Vec::from_iter(0..model.slot_count() as u16);
        ways[goal.mode.index()] = Some(identity.clone());
        let (mut waiting, mut tours) = (vec![(goal.mode, identity)], Vec::new());
        while let Some((mode, way)) = waiting.pop() {
            // A multi-tile move is several single ones.
            let is_single = |step: &&Move| model.blank().is_none() || step.changes.len() == 2;
            for step in model.moves(mode).iter().filter(is_single) {
                let mut longer = way.clone();
                step.changes.iter().for_each(|(to, from)| longer[to.index()] = way[from.index()]);
                match &ways[step.to.index()] {
                    Some(known) if step.to.0 < mode.0 || *known == longer => {}
                    Some(known) => tours.push(compose(&inverse(known), &longer)),
                    None => {
                        ways[step.to.index()] = Some(longer.clone());
                        waiting.push((step.to, longer));
                    }
                }
            }
        }
        let places = model.piece_sets().iter().flat_map(|set| set.places()).collect();
        Self::Group { group: Group::new(places, &tours, &goal.labels), ways }
    }

    /// Whether some moves lead from a state to the goal, if that is known within `memory` bytes
    /// and before `stop`.
    pub fn decide(&self, model: &Model, state: &State, memory: u64, stop: &Stop) -> Option<bool> {
        if model.blank().is_some() && model.has_distinct_labels() && !has_parity(model, state) {
            return Some(false);
        }
        match self {
            Self::AnyOrder { is_free } => {
                let mut slots = is_free.iter().zip(&state.labels).zip(&model.starts()[0].labels);
                Some(slots.all(|((&is_free, own), goal)| is_free || own == goal))
            }
            Self::Group { group, ways } => {
                let at_home = |state: &State| {
                    let back = inverse(ways[state.mode.index()].as_ref()?);
                    Some(Vec::from_iter(back.iter().map(|&slot| state.labels[usize::from(slot)])))
                };
                let Some(labels) = at_home(state) else { return Some(false) };
                let goals = Vec::from_iter(model.starts().iter().filter_map(at_home));
                // Illegal positions may block every way that the group has.
                let is_sure = |is_joined: &bool| !is_joined || model.forbidden().is_empty();
                group.joins(&goals, &labels, memory, stop).filter(is_sure)
            }
            Self::Unknown => None,
        }
    }
}

/// Whether the blank can get to its cell in `state` by moves with the parity of the tiles there.
fn has_parity(model: &Model, state: &State) -> bool {
    let goal = &model.starts()[0];
    let next = |(mode, parity): (Mode, bool)| {
        model.moves(mode).iter().map(move |it| (it.to, parity ^ it.is_odd()))
    };
    let parity = is_odd(&state.labels) != is_odd(&goal.labels);
    orbit_of((goal.mode, false), next).contains(&(state.mode, parity))
}
