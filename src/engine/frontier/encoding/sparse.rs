//! The positions of a plane: the few tiles that are away from home.
//!
//! Each such tile is written as the one-cell *shifts* that lead it home, rows first, so a position of depth n
//! has at most n shifts. Take the least box around the start and the displaced tiles. The shifts are listed
//! in the box's row-major order. A shift is written as its cell's distance from the previous shift's cell (a
//! Rice code), and its direction.
//!
//! The blank has visited the cell of every displaced tile, so at depth 30 the box has at most 16 x 16 cells.
//! The key then takes at most 15 + 30 * 6 + 255 / 8 = 226 bits.

use std::array;

use super::interface::{ChildSink, Encoding, OldMarks};
use super::moves::ClassMoves;
use crate::engine::frontier::key::{Key, SYMMETRIC};
use crate::job::JobError;
use crate::puzzle::{Grid, Label, MAX_PLANAR_DEPTH, Mode, Model, State, Symmetry};

const MAX_SHIFTS: usize = MAX_PLANAR_DEPTH as usize;
const _: () = assert!(MAX_SHIFTS <= 30, "a deeper position may not fit its key");
/// A key opens with the box's first row, first column and width, in 5 bits each.
const HEADER_BITS: usize = 15;
/// A shift is a zero for each 8 cells skipped, a one, 3 bits for the other cells, and a direction.
const SHIFT_BITS: usize = 6;
const DIRECTIONS: [Offset; 4] = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/// Rows and columns.
type Offset = [i8; 2];

/// A tile that is away from home: its offset from the start's cell, and its offset to its home.
#[derive(Clone, Copy, Default)]
struct DisplacedTile {
    place: Offset,
    way_home: Offset,
}

/// The positions of a plane.
pub struct Sparse {
    moves: ClassMoves,
    /// Each cell's offset from the start.
    places: Vec<Offset>,
    /// Where each symmetry sends a shift down and a shift right.
    axis_images: Vec<[Offset; 2]>,
}

impl Sparse {
    pub fn new(model: &Model, grid: &Grid) -> Self {
        let start = grid.coord(grid.start());
        let place = |cell| array::from_fn(|axis| (grid.coord(cell).0[axis] - start.0[axis]) as i8);
        let map = |symmetry: &Symmetry| {
            // Every unbounded board goes on downwards and to the right.
            array::from_fn(|axis| {
                let next = grid.cell(&start.shifted(axis, 1)).unwrap_or(grid.start());
                place(symmetry.image(next))
            })
        };
        Self {
            moves: ClassMoves::new(model, grid),
            places: grid.cells().map(place).collect(),
            axis_images: model.symmetries().elements().iter().map(map).collect(),
        }
    }

    /// The key of the image of `tiles` under one of the symmetries.
    fn image(&self, symmetry: usize, tiles: &[DisplacedTile]) -> Key<4> {
        if symmetry == 0 {
            return encode(tiles);
        }
        let [down, right] = self.axis_images[symmetry];
        let map = |[rows, columns]: Offset| [0, 1].map(|i| rows * down[i] + columns * right[i]);
        let mut mapped = [DisplacedTile::default(); MAX_SHIFTS];
        for (image, tile) in mapped.iter_mut().zip(tiles) {
            *image = DisplacedTile { place: map(tile.place), way_home: map(tile.way_home) };
        }
        encode(&mapped[..tiles.len()])
    }
}

impl Encoding<4> for Sparse {
    fn old_marks(&self) -> OldMarks {
        self.moves.old_marks()
    }

    fn starts(&self, model: &Model) -> Vec<(Mode, Key<4>)> {
        vec![(model.starts()[0].mode, encode(&[]).with(SYMMETRIC))]
    }

    fn expand(
        &self,
        mode: Mode,
        parents: &[Key<4>],
        sink: &mut ChildSink<4>,
    ) -> Result<(), JobError> {
        let moves = self.moves.from(mode);
        let mut by_move = vec![Vec::with_capacity(parents.len()); moves.len()];
        let (mut tiles, mut moved) = (Vec::new(), Vec::new());
        for parent in parents {
            decode(parent, &mut tiles);
            for (each, children) in moves.iter().zip(&mut by_move) {
                if parent.marks() & each.mark == 0 {
                    moved.clone_from(&tiles);
                    slide(
                        &mut moved,
                        self.places[each.slide.to.index()],
                        self.places[mode.index()],
                    );
                    let images =
                        each.images.iter().map(|&(s, back)| self.image(s, &moved).with(back));
                    children.extend(images.reduce(Key::lesser));
                }
            }
        }
        moves.iter().zip(&by_move).try_for_each(|(each, children)| sink(each.target, children))
    }

    fn state(&self, mode: Mode, key: Key<4>, model: &Model) -> State {
        let (start, mut tiles) = (&model.starts()[0].labels, Vec::new());
        let cell = |place: Offset| self.places.iter().take_while(|&&other| other != place).count();
        let mut labels = start.clone();
        decode(&key, &mut tiles);
        for DisplacedTile { place, way_home } in tiles {
            labels[cell(place)] = start[cell([0, 1].map(|axis| place[axis] + way_home[axis]))];
        }
        labels[mode.index()] = Label::BLANK;
        State { mode, labels }
    }

    fn stabiliser_order(&self, mode: Mode, key: Key<4>) -> u64 {
        let mut tiles = Vec::new();
        decode(&key, &mut tiles);
        let keeps = |&(index, symmetry): &(usize, &Symmetry)| {
            symmetry.mode(mode) == mode && key.is_same_position(self.image(index, &tiles))
        };
        self.moves.symmetries().iter().enumerate().filter(keeps).count() as u64
    }
}

/// Slides the tile at `from` into the blank at `to`.
fn slide(tiles: &mut Vec<DisplacedTile>, from: Offset, to: Offset) {
    let found = tiles.iter().position(|tile| tile.place == from);
    let old_way = found.map_or([0, 0], |index| tiles.swap_remove(index).way_home);
    let way_home = [0, 1].map(|axis| old_way[axis] + from[axis] - to[axis]);
    if way_home != [0, 0] {
        tiles.push(DisplacedTile { place: to, way_home });
    }
}

fn encode(tiles: &[DisplacedTile]) -> Key<4> {
    let (mut top, mut left, mut right) = (0, 0, 0);
    for &DisplacedTile { place: [row, column], .. } in tiles {
        (top, left, right) = (top.min(row), left.min(column), right.max(column));
    }
    let width = (right - left + 1) as usize;
    let (mut occupied, mut ways) = ([0u64; 4], [[0; 2]; 256]);
    for &DisplacedTile { place: [row, column], way_home } in tiles {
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
                (offset, last) = (offset - gap / 8 - SHIFT_BITS, index);
                key.put(offset, SHIFT_BITS, (32 | (gap % 8) << 2 | direction) as u64);
            }
        }
    }
    key
}

fn decode(key: &Key<4>, tiles: &mut Vec<DisplacedTile>) {
    /// More than the longest string of zeros between shifts.
    const WINDOW: usize = 32;
    tiles.clear();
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
        offset -= zeros + SHIFT_BITS;
        let shift = key.field(offset, SHIFT_BITS) as usize;
        index += (8 * zeros + (shift >> 2 & 7)) as u32;
        let place = [top + (index / width) as i8, left + (index % width) as i8];
        let direction = DIRECTIONS[shift % 4];
        match tiles.last_mut() {
            Some(last) if last.place == place => {
                last.way_home = [0, 1].map(|axis| last.way_home[axis] + direction[axis]);
            }
            _ => tiles.push(DisplacedTile { place, way_home: direction }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_positions_survive_their_keys() {
        let mut rng = fastrand::Rng::with_seed(1);
        let sorted = |tiles: &[DisplacedTile]| {
            let mut pairs: Vec<_> = tiles.iter().map(|s| (s.place, s.way_home)).collect();
            pairs.sort();
            pairs
        };
        for _ in 0..3000 {
            let (mut tiles, mut blank, mut decoded) = (Vec::new(), [0, 0], Vec::new());
            // Long straight legs make the largest boxes.
            let (mut direction, leg) = (DIRECTIONS[0], rng.usize(1..=MAX_SHIFTS));
            for shift in 0..MAX_SHIFTS {
                if shift % leg == 0 {
                    direction = DIRECTIONS[rng.usize(..4)];
                }
                let next = [0, 1].map(|axis| blank[axis] + direction[axis]);
                slide(&mut tiles, next, blank);
                blank = next;
            }
            decode(&encode(&tiles).with(0xff), &mut decoded);
            assert_eq!(sorted(&decoded), sorted(&tiles));
        }
    }
}
