//! The tree of moves that both searches walk.

use crate::solve::boxes::heuristic::Heuristic;
use crate::solve::boxes::moves::{Moves, Ray};

/// What a search keeps of a position beside its tiles, and the move that led to it.
#[derive(Clone, Copy)]
pub(super) struct Node<S> {
    pub estimate: S,
    pub depth: u32,
    pub blank: u16,
    /// The direction of the last move, as the step from cell to cell.
    pub stride: i16,
    /// The last tile that it shifted.
    tile: u16,
    /// The directions that the next move may not take.
    forbidden: u8,
}

pub(super) struct Tree<'a, H> {
    pub moves: &'a Moves,
    pub heuristic: H,
    /// The tile in each cell at the root.
    pub tiles: &'a [u16],
}

impl<H: Heuristic> Tree<'_, H> {
    pub fn root(&self) -> Node<H::Estimate> {
        let blank_tile = self.moves.blank_home as u16;
        let blank = self.tiles.iter().take_while(|&&tile| tile != blank_tile).count() as u16;
        let estimate = self.heuristic.start(self.tiles);
        Node { estimate, depth: 0, blank, stride: 0, tile: 0, forbidden: 0 }
    }

    /// Appends the children that may lie on a solution of at most `limit` moves, and returns how
    /// many children were looked at.
    #[inline(always)]
    pub fn expand(
        &self,
        node: &Node<H::Estimate>,
        tiles: &[u16],
        limit: usize,
        nodes: &mut Vec<Node<H::Estimate>>,
    ) -> u64 {
        let (first, blank) = (nodes.len(), usize::from(node.blank));
        for ray in self.moves.rays(blank).iter().filter(|ray| ray.direction & node.forbidden == 0) {
            let ray = if H::IS_SINGLE_TILE { Ray { reach: 1, ..*ray } } else { *ray };
            for (from, to) in ray.steps(blank) {
                let last = nodes.len();
                if from == blank {
                    nodes.push(*node);
                } else {
                    nodes.push(nodes[last - 1]);
                }
                let child = &mut nodes[last];
                (child.depth, child.blank, child.tile) = (node.depth + 1, to as u16, tiles[to]);
                (child.stride, child.forbidden) = (ray.stride, ray.forbidden);
                self.heuristic.slide(&mut child.estimate, child.tile.into(), to, from);
                self.heuristic.prefetch(&mut child.estimate, child.tile.into(), to);
            }
        }
        let (end, mut kept) = (nodes.len(), first);
        for index in first..end {
            let child = &mut nodes[index];
            self.heuristic.look_up(&mut child.estimate, child.tile.into());
            if child.depth as usize + self.heuristic.bound(&child.estimate) <= limit {
                if kept != index {
                    nodes[kept] = nodes[index];
                }
                kept += 1;
            }
        }
        nodes.truncate(kept);
        (end - first) as u64
    }

    #[inline]
    pub fn is_goal(&self, node: &Node<H::Estimate>) -> bool {
        usize::from(node.blank) == self.moves.blank_home
            && self.heuristic.bound(&node.estimate) == 0
    }
}

/// Takes the blank from `from` to `to`, `stride` cells at a step.
#[inline]
pub(super) fn slide(tiles: &mut [u16], mut from: u16, to: u16, stride: i16) {
    while from != to {
        let next = from.wrapping_add_signed(stride);
        tiles.swap(from.into(), next.into());
        from = next;
    }
}
