//! The positions of an unbounded board: the few tiles that are away from home.
//!
//! Each such tile is written as the unit steps that lead it home, rows first, so a position of
//! depth n has at most n steps. They are listed in the row-major order of the least box around
//! the start and those tiles, each as its cell's distance from the last one (a Rice code) and its
//! direction. The blank has been in every one of these cells, so at depth 30 the box has at most
//! 16 x 16 of them, and the key takes at most 15 + 30 * 6 + 255 / 8 = 226 bits.

use std::array;

use super::{Moves, Sink, Space, lesser};
use crate::engine::frontier::key::{Key, SYMMETRIC};
use crate::job::JobError;
use crate::puzzle::{Cell, Grid, MAX_UNBOUNDED_DEPTH, Symmetry, SymmetryGroup};

const MAX_STEPS: usize = MAX_UNBOUNDED_DEPTH as usize;
const _: () = assert!(MAX_STEPS <= 30, "a deeper position may not fit its key");
/// A key opens with the box's first row, first column and width, in 5 bits each.
const HEADER_BITS: usize = 15;
/// A step is a zero for each 8 cells skipped, a one, 3 bits for the other cells, and a direction.
const STEP_BITS: usize = 6;
const DIRECTIONS: [Offset; 4] = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/// Rows and columns.
type Offset = [i8; 2];

/// A tile that is away from home: where it is, from the start, and its way home.
#[derive(Clone, Copy, Default)]
struct Stray {
    place: Offset,
    way_home: Offset,
}

/// The positions of an unbounded board.
pub struct Sparse {
    moves: Moves,
    /// Each cell's offset from the start.
    places: Vec<Offset>,
    /// Where each symmetry sends a step down and a step right.
    turns: Vec<[Offset; 2]>,
}

impl Sparse {
    pub fn new(grid: &Grid, group: &SymmetryGroup) -> Self {
        let start = grid.coord(grid.start());
        let place = |cell| array::from_fn(|axis| (grid.coord(cell).0[axis] - start.0[axis]) as i8);
        let turn = |symmetry: &Symmetry| {
            // Every unbounded board goes on downwards and to the right.
            array::from_fn(|axis| {
                let next = grid.cell(&start.shifted(axis, 1)).unwrap_or(grid.start());
                place(symmetry.image(next))
            })
        };
        Self {
            moves: Moves::new(grid, group),
            places: grid.cells().map(place).collect(),
            turns: group.elements().iter().map(turn).collect(),
        }
    }

    /// The key of the image of `strays` under one of the symmetries.
    fn image(&self, symmetry: usize, strays: &[Stray]) -> Key<4> {
        if symmetry == 0 {
            return encode(strays);
        }
        let [down, right] = self.turns[symmetry];
        let turn = |[rows, columns]: Offset| [0, 1].map(|i| rows * down[i] + columns * right[i]);
        let mut turned = [Stray::default(); MAX_STEPS];
        for (image, stray) in turned.iter_mut().zip(strays) {
            *image = Stray { place: turn(stray.place), way_home: turn(stray.way_home) };
        }
        encode(&turned[..strays.len()])
    }
}

impl Space<4> for Sparse {
    fn moves(&self) -> &Moves {
        &self.moves
    }

    fn start(&self) -> Key<4> {
        encode(&[]).with(SYMMETRIC)
    }

    fn expand(&self, blank: Cell, parents: &[Key<4>], sink: &mut Sink<4>) -> Result<(), JobError> {
        let steps = self.moves.from(blank);
        let mut broods = vec![Vec::with_capacity(parents.len()); steps.len()];
        let (mut strays, mut moved) = (Vec::new(), Vec::new());
        for parent in parents {
            decode(parent, &mut strays);
            for (step, brood) in steps.iter().zip(&mut broods) {
                if parent.marks() & step.mark == 0 {
                    moved.clone_from(&strays);
                    slide(
                        &mut moved,
                        self.places[step.path[0].index()],
                        self.places[blank.index()],
                    );
                    let images =
                        step.views.iter().map(|&(s, back)| self.image(s, &moved).with(back));
                    brood.extend(images.reduce(lesser));
                }
            }
        }
        steps.iter().zip(&broods).try_for_each(|(step, brood)| sink(step.target, brood))
    }

    fn stabiliser(&self, blank: Cell, key: Key<4>) -> u64 {
        let mut strays = Vec::new();
        decode(&key, &mut strays);
        let keeps = |&(index, symmetry): &(usize, &Symmetry)| {
            symmetry.image(blank) == blank && key.is_same_position(self.image(index, &strays))
        };
        self.moves.symmetries().iter().enumerate().filter(keeps).count() as u64
    }
}

/// Slides the tile at `from` into the blank at `to`.
fn slide(strays: &mut Vec<Stray>, from: Offset, to: Offset) {
    let found = strays.iter().position(|stray| stray.place == from);
    let old_way = found.map_or([0, 0], |index| strays.swap_remove(index).way_home);
    let way_home = [0, 1].map(|axis| old_way[axis] + from[axis] - to[axis]);
    if way_home != [0, 0] {
        strays.push(Stray { place: to, way_home });
    }
}

fn encode(strays: &[Stray]) -> Key<4> {
    let (mut top, mut left, mut right) = (0, 0, 0);
    for &Stray { place: [row, column], .. } in strays {
        (top, left, right) = (top.min(row), left.min(column), right.max(column));
    }
    let width = (right - left + 1) as usize;
    let (mut occupied, mut ways) = ([0u64; 4], [[0; 2]; 256]);
    for &Stray { place: [row, column], way_home } in strays {
        let index = (row - top) as usize * width + (column - left) as usize;
        occupied[index / 64] |= 1 << (index % 64);
        ways[index] = way_home;
    }
    let (mut key, mut offset, mut last) = (Key::ZERO, 256 - HEADER_BITS, 0);
    key.put(offset, HEADER_BITS, (-top as u64) << 10 | (-left as u64) << 5 | width as u64);
    for (word, mut bits) in occupied.into_iter().enumerate() {
        while bits != 0 {
            let index = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let [mut rows, mut columns] = ways[index];
            while rows != 0 || columns != 0 {
                let sideways = usize::from(rows == 0);
                let direction = 2 * sideways + usize::from([rows, columns][sideways] > 0);
                rows -= DIRECTIONS[direction][0];
                columns -= DIRECTIONS[direction][1];
                let gap = index - last;
                (offset, last) = (offset - gap / 8 - STEP_BITS, index);
                key.put(offset, STEP_BITS, (32 | (gap % 8) << 2 | direction) as u64);
            }
        }
    }
    key
}

fn decode(key: &Key<4>, strays: &mut Vec<Stray>) {
    /// More than the longest run of zeros between steps.
    const WINDOW: usize = 32;
    strays.clear();
    let (key, mut offset, mut index) = (key.bare(), 256 - HEADER_BITS, 0);
    let header = key.field(offset, HEADER_BITS);
    let (top, left, width) =
        (-((header >> 10) as i8), -((header >> 5 & 31) as i8), header as u32 & 31);
    loop {
        let window = WINDOW.min(offset);
        let ahead = key.field(offset - window, window);
        if ahead == 0 {
            return;
        }
        let zeros = window - 1 - ahead.ilog2() as usize;
        offset -= zeros + STEP_BITS;
        let step = key.field(offset, STEP_BITS) as usize;
        index += (8 * zeros + (step >> 2 & 7)) as u32;
        let place = [top + (index / width) as i8, left + (index % width) as i8];
        let direction = DIRECTIONS[step % 4];
        match strays.last_mut() {
            Some(last) if last.place == place => {
                last.way_home = [0, 1].map(|axis| last.way_home[axis] + direction[axis]);
            }
            _ => strays.push(Stray { place, way_home: direction }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_positions_survive_their_keys() {
        let mut rng = fastrand::Rng::with_seed(1);
        let sorted = |strays: &[Stray]| {
            let mut pairs: Vec<_> = strays.iter().map(|s| (s.place, s.way_home)).collect();
            pairs.sort();
            pairs
        };
        for _ in 0..3000 {
            let (mut strays, mut blank, mut decoded) = (Vec::new(), [0, 0], Vec::new());
            // Long straight legs make the largest boxes.
            let (mut direction, leg) = (DIRECTIONS[0], rng.usize(1..=MAX_STEPS));
            for step in 0..MAX_STEPS {
                if step % leg == 0 {
                    direction = DIRECTIONS[rng.usize(..4)];
                }
                let next = [0, 1].map(|axis| blank[axis] + direction[axis]);
                slide(&mut strays, next, blank);
                blank = next;
            }
            decode(&encode(&strays).with(0xff), &mut decoded);
            assert_eq!(sorted(&decoded), sorted(&strays));
        }
    }
}
