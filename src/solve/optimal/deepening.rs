//! One round of IDA*: every sequence of moves that the bound leaves within a limit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rayon::prelude::*;

use super::super::estimator::Estimator;
use super::tree::{Node, Tree, slide};
use crate::job::Stop;
use crate::solve::Stopped;

/// Subtrees differ widely in size, so each thread needs many to stay busy.
const BRANCHES_PER_THREAD: usize = 256;
/// How many positions are expanded between looks at the clock.
const POLL_EVERY: u64 = 4096;

/// What a round found, and how many positions it looked at.
pub(super) struct Round {
    pub stops: Option<Vec<u16>>,
    pub nodes: u64,
}

/// A subtree.
#[derive(Clone)]
struct Branch<S> {
    node: Node<S>,
    tiles: Vec<u16>,
    stops: Vec<u16>,
}

/// Looks for a solution of `limit` moves, where none is shorter. It finds the same one on any
/// number of threads.
pub(super) fn search<E: Estimator>(
    tree: &Tree<E>,
    limit: usize,
    threads: usize,
    stop: &Stop,
) -> Result<Round, Stopped> {
    let mut branches =
        vec![Branch { node: tree.root(), tiles: tree.tiles.to_vec(), stops: vec![] }];
    for _ in 0..limit {
        if threads == 1 || branches.len() >= threads * BRANCHES_PER_THREAD {
            break;
        }
        branches = branches.iter().flat_map(|branch| fork(tree, branch, limit)).collect();
    }
    let (nodes, first_solved) = (AtomicU64::new(0), AtomicUsize::new(usize::MAX));
    let outcomes = branches.into_par_iter().with_max_len(1).enumerate().map(|(index, branch)| {
        let is_needless = || stop.is_requested() || first_solved.load(Relaxed) < index;
        let round = descend(tree, branch, limit, is_needless)?;
        nodes.fetch_add(round.nodes, Relaxed);
        if round.stops.is_some() {
            first_solved.fetch_min(index, Relaxed);
        }
        Ok(round.stops)
    });
    let outcomes: Vec<_> = outcomes.collect();
    let was_stopped = outcomes.iter().any(Result::is_err);
    match outcomes.into_iter().find_map(|outcome: Result<_, Stopped>| outcome.ok()?) {
        None if was_stopped => Err(Stopped),
        stops => Ok(Round { stops, nodes: nodes.into_inner() }),
    }
}

/// A branch's children, in the order in which [`descend`] takes them.
fn fork<E: Estimator>(
    tree: &Tree<E>,
    branch: &Branch<E::State>,
    limit: usize,
) -> Vec<Branch<E::State>> {
    let mut children = Vec::new();
    tree.expand(&branch.node, &branch.tiles, limit, &mut children);
    let grow = |node: Node<E::State>| {
        let mut child = Branch { node, ..branch.clone() };
        slide(&mut child.tiles, branch.node.blank, node.blank, node.stride);
        child.stops.push(node.blank);
        child
    };
    children.into_iter().rev().map(grow).collect()
}

fn descend<E: Estimator>(
    tree: &Tree<E>,
    Branch { node: top, mut tiles, mut stops }: Branch<E::State>,
    limit: usize,
    is_needless: impl Fn() -> bool,
) -> Result<Round, Stopped> {
    let (mut node, mut waiting) = (top, Vec::new());
    // For each move below the top, where the blank was and the way back there.
    let mut undoings: Vec<(u16, i16)> = Vec::new();
    let (mut nodes, mut expanded) = (0, 0u64);
    while !tree.is_goal(&node) {
        if expanded.is_multiple_of(POLL_EVERY) && is_needless() {
            return Err(Stopped);
        }
        expanded += 1;
        nodes += tree.expand(&node, &tiles, limit, &mut waiting);
        let mut blank = node.blank;
        let Some(next) = waiting.pop() else { return Ok(Round { stops: None, nodes }) };
        node = next;
        for (before, back) in undoings.drain((node.depth - top.depth - 1) as usize..).rev() {
            slide(&mut tiles, blank, before, back);
            blank = before;
        }
        slide(&mut tiles, blank, node.blank, node.stride);
        undoings.push((blank, -node.stride));
    }
    stops.extend(undoings.iter().map(|&(before, _)| before).chain([node.blank]).skip(1));
    Ok(Round { stops: Some(stops), nodes })
}
