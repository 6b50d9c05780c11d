//! The positions within some number of moves of one end of a search, layer by layer.

use std::borrow::Borrow;
use std::ops::{ControlFlow, Range};

use super::keys::{Keys, Step};
use crate::engine::rows::Rows;

pub struct Ball {
    pub positions: Rows<u64>,
    /// Where each layer begins, and where the last one ends.
    layers: Vec<usize>,
}

impl Ball {
    pub fn new(centres: impl IntoIterator<Item = Vec<u64>>) -> Self {
        let mut positions = Rows::default();
        for key in centres {
            positions.insert(&key);
        }
        Self { layers: vec![0, positions.len()], positions }
    }

    /// The depth of the last layer.
    pub fn radius(&self) -> usize {
        self.layers.len() - 2
    }

    /// The numbers of the positions at a depth.
    pub fn layer(&self, depth: usize) -> Range<usize> {
        self.layers[depth]..self.layers[depth + 1]
    }

    pub fn last_layer(&self) -> Range<usize> {
        self.layer(self.radius())
    }

    pub fn depth_of(&self, number: usize) -> usize {
        self.layers.partition_point(|&start| start <= number) - 1
    }

    /// The size of the next layer, if it is as much larger as the last one was.
    pub fn expected_layer(&self) -> usize {
        let (last, before) = (self.last_layer(), self.layer(self.radius().saturating_sub(1)));
        last.len() * last.len() / before.len().max(1)
    }

    /// Adds a layer, unless `goes_on` refuses some number of positions. Returns whether the layer is complete.
    pub fn grow(&mut self, moves: (&Keys, &[Vec<Step>]), goes_on: impl Fn(usize) -> bool) -> bool {
        let (layer, expected) = (self.last_layer(), self.expected_layer());
        self.positions.reserve(expected, moves.0.width);
        let flow = for_each_child(
            &mut self.positions,
            layer,
            moves,
            #[inline(always)]
            |positions, child| {
                positions.insert(child);
                if goes_on(positions.len()) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        );
        self.layers.extend(flow.is_continue().then_some(self.positions.len()));
        flow.is_continue()
    }

    /// Whether the positions are those of the layers, with none of a layer that was cut short.
    pub fn is_whole(&self) -> bool {
        self.last_layer().end == self.positions.len()
    }

    /// Hands `visit` what each move makes of each position of the last layer.
    pub fn for_each_next<B>(
        &self,
        moves: (&Keys, &[Vec<Step>]),
        mut visit: impl FnMut(&[u64]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for_each_child(
            &self.positions,
            self.last_layer(),
            moves,
            #[inline(always)]
            |_, child| visit(child),
        )
    }
}

/// Hands `visit` the legal children of the `parents`. Short keys get code of their own, to stay in registers.
fn for_each_child<R: Borrow<Rows<u64>>, B>(
    positions: R,
    parents: Range<usize>,
    moves: (&Keys, &[Vec<Step>]),
    visit: impl FnMut(&mut R, &[u64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    match moves.0.width {
        1 => with_buffer([0; 1], positions, parents, moves, visit),
        2 => with_buffer([0; 2], positions, parents, moves, visit),
        width => with_buffer(vec![0; width], positions, parents, moves, visit),
    }
}

#[inline(always)]
fn with_buffer<R: Borrow<Rows<u64>>, B>(
    mut parent: impl AsMut<[u64]> + Clone,
    mut positions: R,
    parents: Range<usize>,
    (keys, steps): (&Keys, &[Vec<Step>]),
    mut visit: impl FnMut(&mut R, &[u64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut child = parent.clone();
    let (parent, child) = (parent.as_mut(), child.as_mut());
    for number in parents {
        parent.copy_from_slice(positions.borrow().get(number, parent.len()));
        for step in &steps[keys.mode(parent)] {
            if keys.apply(step, parent, child) {
                visit(&mut positions, child)?;
            }
        }
    }
    ControlFlow::Continue(())
}
