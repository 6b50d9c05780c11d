//! Which tile is in which cell.

use std::fmt;

use itertools::Itertools;

use super::shape::MAX_SHAPE_CELLS;
use super::{Cell, PuzzleError, Tile};
use crate::puzzle::Label;

/// The tile in each cell: every label from 0, the blank, upwards exactly once.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    tiles: Vec<Tile>,
    blank: Cell,
}

impl Position {
    /// The position with these tiles in the cells, in order.
    pub fn new(tiles: Vec<Tile>) -> Result<Self, PuzzleError> {
        let cells = tiles.len();
        if !(1..=MAX_SHAPE_CELLS).contains(&cells) {
            return Err(PuzzleError::PositionLength(cells));
        }
        let mut copies = vec![0; cells];
        for tile in tiles.iter().filter(|tile| tile.index() < cells) {
            copies[tile.index()] += 1;
        }
        let label = |index: usize| Tile(index as u16);
        if let Some(missing) = copies.iter().position(|&n| n == 0).map(label) {
            return Err(match copies.iter().position(|&n| n > 1).map(label) {
                Some(repeated) => PuzzleError::RepeatedTile { repeated, missing },
                None => {
                    let tile = tiles.iter().copied().max().unwrap_or(missing);
                    PuzzleError::ForeignTile { tile, cells, missing }
                }
            });
        }
        let blank = Cell::at(tiles.iter().take_while(|&&tile| tile != Tile::BLANK).count());
        Ok(Self { tiles, blank })
    }

    /// Tiles 1, 2, ... in order in all of `cells` cells but `blank`, which must be one of them.
    pub fn ordered(cells: usize, blank: Cell) -> Self {
        let mut tiles: Vec<_> = (1..cells as u16).map(Tile).collect();
        tiles.insert(blank.index(), Tile::BLANK);
        Self { tiles, blank }
    }

    /// The tile in each cell.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The tiles as the labels of a model.
    pub(crate) fn labels(&self) -> Vec<Label> {
        self.tiles.iter().map(|tile| Label(tile.0)).collect()
    }

    /// Where the blank is.
    pub fn blank(&self) -> Cell {
        self.blank
    }

    /// Slides the tile in `cell` into the blank and returns it. The caller must make sure
    /// that the two cells are neighbours.
    pub fn slide(&mut self, cell: Cell) -> Tile {
        let tile = self.tiles[cell.index()];
        self.tiles.swap(self.blank.index(), cell.index());
        self.blank = cell;
        tile
    }
}

impl fmt::Display for Position {
    /// The labels in the order of the cells, parted by spaces.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tiles.iter().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_or_foreign_tile_is_named() {
        let error =
            |labels: [u16; 3]| Position::new(labels.map(Tile).to_vec()).unwrap_err().to_string();
        assert_eq!(error([1, 1, 0]), "tile 1 appears twice, and tile 2 is missing");
        assert!(error([1, 7, 0]).starts_with("there is no tile 7"));
    }

    #[test]
    fn sliding_moves_the_blank() {
        let mut position = Position::ordered(4, Cell(3));
        assert_eq!(position.slide(Cell(1)), Tile(2));
        assert_eq!((position.to_string().as_str(), position.blank()), ("1 0 3 2", Cell(1)));
    }
}
