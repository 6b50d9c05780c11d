//! The search for heads: breadth-first from all origins, with the positions kept sorted.
//!
//! Where all paths to a position have one parity, the search goes two moves at a time. The search then holds
//! only the positions whose depth, with its origin's lag, has the parity of the radius. A position may have a
//! row for each of several origins. A row is dropped if its path is at least as long as a way along the tree
//! followed by another row's path.

use super::batches::{Reached, Row, Source, map_batches};
use super::moves::{Moves, RegionSlot, Vertex, image};
use super::origins::Origins;
use super::path::{Path, paths_to};
use crate::job::{JobError, Stop};

/// How a search has come to a position.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub depth: u8,
    pub origin: u8,
    /// The [`back`](super::moves::RegionMove::back) of the last move.
    back: u16,
}

impl Arrival {
    /// Whether the last move, which leads to `vertex`, allows a move in this direction.
    #[inline]
    pub fn allows(self, moves: &Moves, vertex: Vertex, direction: usize) -> bool {
        self.depth == 0 || moves.arrival(vertex, self.back.into()).allows[direction]
    }
}

/// For each vertex, the positions sorted by their places.
pub type Rows<const WIDTH: usize> = Vec<Vec<Row<WIDTH, Arrival>>>;

/// The positions within `radius` moves of an origin. At the first origin, tile `i` is in `homes[i]`.
/// `most_moves` says after how many moves a path may still be in a vertex.
pub fn search<const WIDTH: usize>(
    (moves, origins): (&Moves, &Origins),
    homes: &[RegionSlot],
    radius: u32,
    most_moves: impl Fn(Vertex) -> u32,
    stop: &Stop,
) -> Result<Rows<WIDTH>, JobError> {
    // The padding follows the first tile, so that it never tells equal positions apart.
    let mut padded = [homes.first().copied().unwrap_or(0); WIDTH];
    padded[..homes.len()].copy_from_slice(homes);
    let (mut rows, period) = (vec![Vec::new(); moves.vertices().len()], origins.period);
    for (origin, cell) in (0..).zip(&origins.cells) {
        let places = padded.map(|home| image(&cell.changes, home));
        rows[usize::from(cell.vertex)]
            .push(Row { places, data: Arrival { depth: 0, origin, back: 0 } });
    }
    let mut search =
        Search { moves, origins, tiles: homes.len(), parity: radius % period, radius: 0, rows };
    // The first step brings every origin to the right parity.
    let later = (period..=radius).filter(|reach| reach % period == radius % period);
    for (length, reach) in
        [(period - 1, radius.min(period - 1))].into_iter().chain(later.map(|it| (period, it)))
    {
        let grow = |to| search.grow(to, length, reach.min(most_moves(to)), stop);
        (search.rows, search.radius) =
            (moves.vertices().map(grow).collect::<Result<_, _>>()?, reach);
    }
    Ok(search.rows)
}

struct Search<'a, const WIDTH: usize> {
    moves: &'a Moves,
    origins: &'a Origins,
    tiles: usize,
    /// The parity of the last radius.
    parity: u32,
    /// The most moves of a row so far.
    radius: u32,
    rows: Rows<WIDTH>,
}

impl<const WIDTH: usize> Search<'_, WIDTH> {
    /// The rows of `to`, with the rows that paths of `length` moves add within `most` moves.
    fn grow(
        &self,
        to: Vertex,
        length: u32,
        most: u32,
        stop: &Stop,
    ) -> Result<Vec<Row<WIDTH, Arrival>>, JobError> {
        let (Self { moves, origins, .. }, rows) =
            (self, |vertex: Vertex| &self.rows[usize::from(vertex)][..]);
        let mut paths =
            paths_to(moves, to, length, |from| most > self.radius && !rows(from).is_empty());
        paths.extend((!rows(to).is_empty()).then(|| Path::empty(to)));
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let rank = |source: &Source<WIDTH, Arrival>, index: usize| {
            let (old, path) = (source.rows[index].data, source.path);
            let depth = u32::from(old.depth) + path.moves.len() as u32;
            let is_new = |first: &(usize, usize)| {
                depth > self.radius && depth <= most && old.allows(moves, path.from, first.0)
            };
            let lag = origins.cells[usize::from(old.origin)].lag;
            let has_parity = (depth + lag) & (origins.period - 1) == self.parity;
            let back = path.moves.last().map_or(old.back, |last| last.1 as u16);
            (has_parity && path.moves.first().is_none_or(is_new))
                .then_some(u64::from(depth << 24 | u32::from(old.origin) << 16 | u32::from(back)))
        };
        let distinct = |batch: &[&Reached<WIDTH>]| {
            let mut rows: Vec<Row<WIDTH, Arrival>> = Vec::with_capacity(batch.len());
            for copies in batch.chunk_by(|a, b| a.places == b.places) {
                let first = rows.len();
                for &&Reached { places, rank } in copies {
                    let data = Arrival {
                        depth: (rank >> 24) as u8,
                        origin: (rank >> 16) as u8,
                        back: rank as u16,
                    };
                    let is_no_longer = |kept: Arrival| {
                        u32::from(kept.depth) + origins.distance(kept.origin, data.origin)
                            <= data.depth.into()
                    };
                    if !rows[first..].iter().any(|row| is_no_longer(row.data)) {
                        rows.push(Row { places, data });
                    }
                }
            }
            rows
        };
        let sources = paths.iter().map(|path| Source {
            rows: rows(path.from),
            first_row: 0,
            path_id: 0,
            path,
        });
        Ok(map_batches((sources.collect(), self.tiles), rank, distinct, stop)?.concat())
    }
}
