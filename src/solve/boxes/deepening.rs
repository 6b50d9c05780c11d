//! One round of IDA*: every sequence of moves that the bound leaves within a limit.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::tree::{Node, Tree, slide};
use crate::engine::simd::vectorised;
use crate::job::Stop;
use crate::solve::boxes::heuristic::Heuristic;
use crate::solve::branches::{BRANCHES_PER_THREAD, first_solution};
use crate::solve::{SolveError, Stopped};

/// How many positions are expanded between checks for a stop.
const POLL_EVERY: u64 = 4096;

/// What a round found, and how many positions it looked at.
pub(super) struct Round {
    pub path: Option<Vec<u16>>,
    pub nodes: u64,
}

/// A subtree: its root, the tiles there, and the path to it.
#[derive(Clone)]
struct Branch<S> {
    node: Node<S>,
    tiles: Vec<u16>,
    path: Vec<u16>,
}

/// Looks for a solution of `limit` moves from `root`, where none is shorter. The result is the same
/// on any number of threads.
pub(super) fn search<H: Heuristic>(
    tree: &Tree<H>,
    root: Node<H::Estimate>,
    limit: usize,
    threads: usize,
    stop: &Stop,
) -> Result<Round, Stopped> {
    let mut branches = vec![Branch { node: root, tiles: tree.tiles.to_vec(), path: vec![] }];
    for _ in 0..limit {
        if threads == 1 || branches.len() >= threads * BRANCHES_PER_THREAD {
            break;
        }
        branches = branches.iter().flat_map(|branch| fork(tree, branch, limit)).collect();
    }
    let nodes = AtomicU64::new(0);
    let path = first_solution(branches, stop, |branch, should_stop| {
        let round = descend(tree, branch, limit, should_stop)?;
        nodes.fetch_add(round.nodes, Relaxed);
        Ok(round.path)
    })?;
    Ok(Round { path, nodes: nodes.into_inner() })
}

/// A branch's children, in the order in which [`descend`] takes them.
fn fork<H: Heuristic>(
    tree: &Tree<H>,
    branch: &Branch<H::Estimate>,
    limit: usize,
) -> Vec<Branch<H::Estimate>> {
    let mut children = Vec::new();
    tree.expand(&branch.node, &branch.tiles, limit, &mut children);
    let grow = |node: Node<H::Estimate>| {
        let mut child = Branch { node, ..branch.clone() };
        slide(&mut child.tiles, branch.node.blank, node.blank, node.stride);
        child.path.push(node.blank);
        child
    };
    children.into_iter().rev().map(grow).collect()
}

/// Looks for the first solution in a branch. Tables need to count bits, so this is built a second
/// time for processors that have an instruction for that.
fn descend<H: Heuristic>(
    tree: &Tree<H>,
    branch: Branch<H::Estimate>,
    limit: usize,
    should_stop: impl Fn() -> bool,
) -> Result<Round, Stopped> {
    vectorised(
        true,
        #[inline(always)]
        || descend_inline(tree, branch, limit, should_stop),
    )
}

#[inline(always)]
fn descend_inline<H: Heuristic>(
    tree: &Tree<H>,
    Branch { node: top, mut tiles, mut path }: Branch<H::Estimate>,
    limit: usize,
    should_stop: impl Fn() -> bool,
) -> Result<Round, Stopped> {
    let (mut node, mut waiting) = (top, Vec::new());
    // For each move below the top, where the blank was and the way back there.
    let mut undo_stack: Vec<(u16, i16)> = Vec::new();
    let (mut nodes, mut expanded) = (0, 0u64);
    while !tree.is_goal(&node) {
        if expanded.is_multiple_of(POLL_EVERY) && should_stop() {
            return Err(Stopped);
        }
        expanded += 1;
        nodes += tree.expand(&node, &tiles, limit, &mut waiting);
        let mut blank = node.blank;
        let Some(next) = waiting.pop() else { return Ok(Round { path: None, nodes }) };
        node = next;
        for (before, back) in undo_stack.drain((node.depth - top.depth - 1) as usize..).rev() {
            slide(&mut tiles, blank, before, back);
            blank = before;
        }
        slide(&mut tiles, blank, node.blank, node.stride);
        undo_stack.push((blank, -node.stride));
    }
    path.extend(undo_stack.iter().map(|&(before, _)| before).chain([node.blank]).skip(1));
    Ok(Round { path: Some(path), nodes })
}

/// Hands `visit` every solution of `limit` moves, where none is shorter.
pub(super) fn all<H: Heuristic, T>(
    tree: &Tree<H>,
    limit: usize,
    stop: &Stop,
    visit: &mut dyn FnMut(&[u16]) -> ControlFlow<T>,
) -> Result<ControlFlow<T>, SolveError> {
    let mut branches = vec![Branch { node: tree.root(), tiles: tree.tiles.to_vec(), path: vec![] }];
    while let Some(mut branch) = branches.pop() {
        let Some(path) = descend(tree, branch.clone(), limit, || stop.is_requested())?.path else {
            continue;
        };
        // The branches before this solution's have been searched, and those after it have not.
        for &cell in &path[branch.path.len()..] {
            let mut children = fork(tree, &branch, limit);
            let later = children
                .split_off(children.iter().take_while(|it| it.node.blank != cell).count() + 1);
            branches.extend(later.into_iter().rev());
            branch = children.pop().ok_or(SolveError::FailedReplay)?;
        }
        if let flow @ ControlFlow::Break(_) = visit(&path) {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}
