//! Which pieces a table tells apart.
//!
//! A *pattern* keeps some kinds of piece, and treats all other pieces as alike. A solution of a position also
//! solves its pattern, so the pattern's distance is a lower bound. Pieces are kept in an order that leaves as
//! many moves as possible without effect, since each move that does nothing makes the distances larger.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::graph::Graph;
use crate::puzzle::pieces::Pieces;
use crate::puzzle::{Label, Model, Symmetry};
use crate::solve::Direction;

/// Identical pieces.
struct Kind {
    /// The labels on their sides.
    labels: BTreeSet<Label>,
    count: u32,
    /// The distinct permutations that move one of them in the goal.
    moves: Vec<usize>,
}

/// The kinds of piece of a puzzle, without the blanks and the pieces that never move.
pub struct Kinds {
    all: Vec<Kind>,
    move_count: usize,
}

#[derive(Clone)]
pub struct Pattern {
    /// The pattern's label for each label of the puzzle.
    pub labels: Vec<Label>,
    /// The label of the pieces that are not kept, if there are any.
    pub rest: Option<Label>,
    /// The labels that are kept, and how many pieces have them.
    pub kept: BTreeSet<Label>,
    pub pieces: u32,
}

impl Pattern {
    /// How many arrangements the pattern has in a puzzle.
    pub fn size(&self, model: &Model) -> f64 {
        Pieces::new(&model.relabelled(&self.labels)).arrangement_count()
    }

    /// The labels that the pattern keeps of a position, if it is shown the position's image under a symmetry.
    pub fn seen_through(&self, symmetry: &Symmetry) -> BTreeSet<Label> {
        let labels = (0..self.labels.len() as u16).map(Label);
        labels.filter(|&label| self.kept.contains(&symmetry.label(label))).collect()
    }
}

impl Kinds {
    pub fn new(Graph { model, pieces, direction, .. }: &Graph) -> Self {
        let (goal, mut moves) = (&model.starts()[0].labels, vec![Vec::new(); model.slot_count()]);
        let permutations =
            model.changes().map(|all| all.iter().sorted().collect_vec()).unique().collect_vec();
        for (number, changes) in permutations.iter().enumerate() {
            changes.iter().for_each(|(slot, _)| moves[slot.index()].push(number));
        }
        let mut all = Vec::<Kind>::new();
        for slot in pieces.places.iter().map(|place| place.slot.index()) {
            let mut labels = BTreeSet::new();
            while labels.insert(pieces.turned(goal[slot], labels.len())) {}
            match all.iter_mut().find(|kind| kind.labels == labels) {
                _ if Some(goal[slot]) == model.blank() => {}
                Some(kind) => {
                    kind.count += 1;
                    kind.moves = kind.moves.iter().merge(&moves[slot]).dedup().copied().collect();
                }
                None => all.push(Kind { labels, count: 1, moves: moves[slot].clone() }),
            }
        }
        // A search in the other direction gets other patterns, and so can confirm a length.
        if *direction == Direction::FromGoal {
            all.reverse();
        }
        Self { all, move_count: permutations.len() }
    }

    /// Whether each kind has a label among the `covered` ones.
    pub fn are_all_in(&self, covered: &BTreeSet<Label>) -> bool {
        self.all.iter().all(|kind| !kind.labels.is_disjoint(covered))
    }

    /// Ever larger patterns, up to the whole puzzle. The kinds that are not yet `covered` come first. Each kind
    /// is first kept without its orientation.
    pub fn patterns<'a>(
        &'a self,
        model: &'a Model,
        covered: &BTreeSet<Label>,
    ) -> impl Iterator<Item = Pattern> + use<'a> {
        let (mut left, mut order) = (self.all.iter().collect_vec(), Vec::new());
        let mut has_effect = vec![false; self.move_count];
        let cost = |kind: &Kind, has_effect: &[bool]| {
            let new = kind.moves.iter().filter(|&&number| !has_effect[number]).count();
            (!kind.labels.is_disjoint(covered), kind.count, new, Reverse(kind.moves.len()))
        };
        while let Some(best) = left.iter().position_min_by_key(|kind| cost(kind, &has_effect)) {
            left[best].moves.iter().for_each(|&number| has_effect[number] = true);
            order.push(left.remove(best));
        }
        let steps = (1..=order.len()).cartesian_product([false, true]);
        steps.filter_map(move |(kinds, is_turned)| {
            let is_new = is_turned || order[kinds - 1].labels.len() > 1;
            is_new.then(|| self.pattern(model, &order[..kinds], is_turned))
        })
    }

    /// The pattern that keeps these kinds. The last one has its orientation only if it `is_turned`.
    fn pattern(&self, model: &Model, kinds: &[&Kind], is_turned: bool) -> Pattern {
        let kept = BTreeSet::from_iter(kinds.iter().flat_map(|kind| kind.labels.iter().copied()));
        let (last, is_whole) = (&kinds[kinds.len() - 1].labels, kinds.len() == self.all.len());
        let class = |label: Label| match label {
            _ if last.contains(&label) && !is_turned => last.first().copied(),
            _ if is_whole || kept.contains(&label) || Some(label) == model.blank() => Some(label),
            _ => None,
        };
        let classes =
            (0..model.label_count() as u16).map(|label| class(Label(label))).collect_vec();
        let distinct = classes.iter().unique().collect_vec();
        let number =
            |class| distinct.iter().position(|&other| *other == class).map(|at| Label(at as u16));
        let labels = classes.iter().copied().filter_map(number).collect();
        Pattern {
            labels,
            rest: number(None),
            kept,
            pieces: kinds.iter().map(|kind| kind.count).sum(),
        }
    }
}
