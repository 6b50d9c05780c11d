//! Which positions a sliding puzzle has, and how many, by Wilson's theorem.
//!
//! On a 2-connected graph with one blank, every order of the tiles can be reached, or half of them
//! if the graph is bipartite. The exceptions are the cycles and one graph of seven cells, theta-0. A
//! second blank (Kornhauser, Miller and Spirakis) or two identical tiles make up for the lost half.

use itertools::Itertools;

use super::Cell;
use crate::puzzle::combinatorics::{exact_multinomial, orbit_of};

/// The 2-connected graphs that the theorem tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GraphKind {
    Cycle,
    Theta0,
    Bipartite,
    Other,
}

impl GraphKind {
    /// The kind of the graph on `cells`, if the graph is 2-connected. `neighbours` covers the whole
    /// board.
    pub fn of(cells: &[Cell], neighbours: &[Vec<Cell>]) -> Option<Self> {
        let around = |cell: Cell| neighbours[cell.index()].iter().copied();
        let reach = |first, without| {
            orbit_of(first, |cell| around(cell).filter(move |&it| Some(it) != without)).len()
        };
        let count = cells.len();
        let is_no_cut = |at: usize| reach(cells[(at + 1) % count], Some(cells[at])) == count - 1;
        if count < 3 || reach(cells[0], None) < count || !(0..count).all(is_no_cut) {
            return None;
        }
        let edges = cells.iter().map(|&cell| around(cell).count()).sum::<usize>() / 2;
        let recoloured =
            |(cell, colour): (Cell, bool)| around(cell).map(move |next| (next, !colour));
        let colours = orbit_of((cells[0], false), recoloured);
        let is_on_short_cycle = |&cell: &Cell| {
            let beyond = |next| around(next).filter(move |&it| it != cell).chain([next]);
            !around(cell).flat_map(beyond).all_unique()
        };
        Some(match (count, edges) {
            _ if edges == count => Self::Cycle,
            // Of the graphs with 7 cells and 8 edges, only theta-0 has no cycle shorter than 5.
            (7, 8) if !cells.iter().any(is_on_short_cycle) => Self::Theta0,
            _ if colours.len() == count => Self::Bipartite,
            _ => Self::Other,
        })
    }
}

/// The number of positions on `cells`, if theory gives the number and a `u128` holds it. `tiles`
/// counts the copies of each label. `neighbours` covers the whole board.
pub fn total(
    cells: &[Cell],
    neighbours: &[Vec<Cell>],
    blanks: usize,
    tiles: &[usize],
) -> Option<u128> {
    let (count, is_plain) = (cells.len(), blanks == 1 && tiles.iter().all(|&copies| copies == 1));
    let orders = exact_multinomial(tiles.iter().copied().chain([blanks]))?;
    match GraphKind::of(cells, neighbours)? {
        GraphKind::Cycle => is_plain.then_some((count * (count - 1)) as u128),
        GraphKind::Theta0 => is_plain.then_some(orders / 6),
        GraphKind::Bipartite if is_plain => Some(orders / 2),
        GraphKind::Bipartite | GraphKind::Other => Some(orders),
    }
}
