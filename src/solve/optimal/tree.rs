//! The tree of moves that both searches walk.

use super::super::estimator::Estimator;
use super::super::lattice::Lattice;

/// A position, but for its tiles, and the move that led to it.
#[derive(Clone, Copy)]
pub(super) struct Node<S> {
    pub state: S,
    pub depth: u32,
    pub blank: u16,
    /// The direction of the last move, as the step from cell to cell.
    pub stride: i16,
    /// The last tile that it shifted.
    tile: u16,
    bars: u8,
}

pub(super) struct Tree<'a, E> {
    pub lattice: &'a Lattice,
    pub estimator: E,
    /// The tile in each cell at the root.
    pub tiles: &'a [u16],
}

impl<E: Estimator> Tree<'_, E> {
    pub fn root(&self) -> Node<E::State> {
        let blank = self.tiles.iter().take_while(|&&tile| tile != 0).count() as u16;
        let state = self.estimator.start(self.tiles);
        Node { state, depth: 0, blank, stride: 0, tile: 0, bars: 0 }
    }

    /// Appends the children that may lie on a solution of at most `limit` moves, and returns how
    /// many children were looked at.
    #[inline]
    pub fn expand(
        &self,
        node: &Node<E::State>,
        tiles: &[u16],
        limit: usize,
        nodes: &mut Vec<Node<E::State>>,
    ) -> u64 {
        let (first, blank) = (nodes.len(), usize::from(node.blank));
        for ray in self.lattice.rays(blank).iter().filter(|ray| ray.direction & node.bars == 0) {
            for (from, to) in ray.steps(blank) {
                let last = nodes.len();
                if from == blank {
                    nodes.push(*node);
                } else {
                    nodes.push(nodes[last - 1]);
                }
                let child = &mut nodes[last];
                (child.depth, child.blank, child.tile) = (node.depth + 1, to as u16, tiles[to]);
                (child.stride, child.bars) = (ray.stride, ray.bars);
                self.estimator.slide(&mut child.state, child.tile.into(), to, from);
                self.estimator.request(&mut child.state, child.tile.into(), to);
            }
        }
        let (end, mut kept) = (nodes.len(), first);
        for index in first..end {
            let child = &mut nodes[index];
            self.estimator.settle(&mut child.state, child.tile.into());
            if child.depth as usize + self.estimator.bound(&child.state) <= limit {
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
    pub fn is_goal(&self, node: &Node<E::State>) -> bool {
        node.blank == 0 && self.estimator.bound(&node.state) == 0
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
