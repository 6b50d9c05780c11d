//! The table of heads: short paths from the origins, each with its mask and the openings that may follow.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice;

use super::ball::Ball;
use super::batches::{Reached, Source, map_batches};
use super::moves::{FAR, RegionTile, Vertex};
use super::openings::{Openings, SET_BYTES};
use super::region::with_width;
use super::search::{Arrival, Rows, search};
use super::table::Table;
use super::tails::Junction;
use crate::engine::memory::{prefetch, reserve_within};
use crate::job::{JobError, Stop};

/// The set of openings that may follow a head, and then the number of its mask.
pub type Tag = [u8; SET_BYTES + 1];

#[derive(Clone, Copy)]
pub struct Heads<'a> {
    /// For each head, the tile in each slot and then its [`Tag`].
    bytes: &'a [u8],
    pub junctions: &'a [Junction],
}

impl<'a> Heads<'a> {
    /// Builds the heads of at most `moves` moves, on the threads of the current pool.
    pub fn build(
        ball: &Ball,
        moves: u32,
        openings: &Openings,
        stop: &Stop,
    ) -> Result<Table, JobError> {
        with_width!(ball.region, WIDTH => build::<WIDTH>(ball, moves, openings, stop))
    }

    pub fn of(table: &'a Table) -> Self {
        let [bytes, junctions, ..] = table.sections();
        Self { bytes, junctions: cast_slice(junctions) }
    }

    /// The tile in each slot, and the tag. `WIDTH` is the region's.
    #[inline(always)]
    pub fn get<const WIDTH: usize>(&self, head: u32) -> (&'a [RegionTile; WIDTH], &'a Tag) {
        let stride = WIDTH + size_of::<Tag>();
        let row = &self.bytes[head as usize * stride..(head as usize + 1) * stride];
        row.first_chunk().zip(row.last_chunk()).expect("the stride has room for both")
    }

    /// The number of a head's mask.
    #[inline(always)]
    pub fn mask<const WIDTH: usize>(&self, head: u32) -> u8 {
        self.get::<WIDTH>(head).1[SET_BYTES]
    }

    #[inline(always)]
    pub fn prefetch<const WIDTH: usize>(&self, head: u32) {
        let stride = WIDTH + size_of::<Tag>();
        prefetch(self.bytes, head as usize * stride);
        prefetch(self.bytes, head as usize * stride + stride - 1);
    }
}

fn build<const WIDTH: usize>(
    ball: &Ball,
    radius: u32,
    openings: &Openings,
    stop: &Stop,
) -> Result<Table, JobError> {
    let Ball { region, origins, pass, .. } = ball;
    let (moves, labels) = (&*region.forwards, busiest_first(ball));
    let to_end = region.backwards.distances([ball.end]);
    let most_moves = |vertex: Vertex| pass.depth.saturating_sub(to_end[usize::from(vertex)]);
    let mut rows = search::<WIDTH>((moves, origins), &labels, radius, most_moves, stop)?;
    for vertex in moves.vertices().filter(|&vertex| most_moves(vertex) < radius) {
        rows[usize::from(vertex)] = Vec::new();
    }
    let needless = needless_openings(ball, &rows, openings, stop)?;

    let numbers = |cell| {
        (0..=radius).map(|spare| origins.mask_numbers(cell, spare, pass.method.span)).collect()
    };
    let mask_numbers: Vec<Vec<_>> = (0..origins.cells.len() as u8).map(numbers).collect();
    let mut heads = [Vec::new(), Vec::new()];
    let all_rows =
        moves.vertices().zip(&rows).flat_map(|(at, rows)| rows.iter().map(move |row| (at, row)));
    for ((vertex, row), needless) in all_rows.zip(needless) {
        let [low, high] = needless.map(|half| u128::from(half.into_inner()));
        let branches = openings.branches(vertex);
        let first_moves = branches[1..].iter().take_while(|branch| branch.path.moves.len() == 1);
        let barred =
            first_moves.filter(|first| !row.data.allows(moves, vertex, first.path.moves[0].0));
        let barred = barred.fold(high << 64 | low, |set, branch| set | branch.openings);
        let for_short_tails = if u32::from(row.data.depth) < region.period { u128::MAX } else { 0 };
        for &mask in &mask_numbers[usize::from(row.data.origin)]
            [radius as usize - usize::from(row.data.depth)]
        {
            for (is_short, allowed) in
                [(false, branches[0].openings & !barred), (true, for_short_tails)]
            {
                let mut tag: Tag = allowed.to_le_bytes();
                tag[SET_BYTES] = mask;
                heads[usize::from(is_short)].extend((allowed != 0).then_some((
                    row,
                    tag,
                    Junction::new(vertex, is_short),
                )));
            }
        }
    }

    let (heads, mut bytes) = (heads.iter().flatten(), Vec::<u8>::new());
    let length = heads.clone().count() * (WIDTH + size_of::<Tag>());
    reserve_within(&mut bytes, length, length);
    // No tile has the label of a blank.
    let blank = region.slots().find(|slot| !labels.contains(slot)).unwrap_or_default();
    for (row, tag, _) in heads.clone() {
        let mut tiles = [blank; WIDTH];
        labels
            .iter()
            .zip(&row.places)
            .for_each(|(&label, &place)| tiles[usize::from(place) % WIDTH] = label);
        bytes.extend_from_slice(&tiles);
        bytes.extend_from_slice(tag);
    }
    let junctions: Vec<_> = heads.map(|&(.., junction)| junction).collect();
    let nothing = || Box::new(Vec::<u8>::new());
    Ok(Table::Built([Box::new(bytes), Box::new(junctions), nothing(), nothing()]))
}

/// The tiles, beginning with the tiles near the origins. Rows then differ early, which makes them quick to
/// sort.
fn busiest_first(ball: &Ball) -> Vec<RegionTile> {
    let (moves, mut soonest) = (&ball.region.forwards, vec![FAR; ball.region.len()]);
    for (vertex, distance) in moves.vertices().zip(ball.distances_from_origins()) {
        for &(source, _) in moves.from(vertex).iter().flat_map(|each| &each.changes) {
            soonest[usize::from(source)] = distance.min(soonest[usize::from(source)]);
        }
    }
    let mut labels = ball.first_tiles.clone();
    labels.sort_by_key(|&label| soonest[usize::from(label)]);
    labels
}

/// A head with the first moves of a tail. Shorter ways come first, then lesser heads.
#[derive(Clone, Copy)]
struct Way(u64);

impl Way {
    fn new(row_moves: u8, head: u32, origin: u8, (branch, moves): (u32, usize)) -> Self {
        let (total, head) = (u64::from(row_moves) + moves as u64, u64::from(head));
        Self(
            total << 56
                | head << 24
                | (moves as u64) << 21
                | u64::from(origin) << 16
                | u64::from(branch),
        )
    }

    fn total_moves(self) -> u32 {
        (self.0 >> 56) as u32
    }

    fn head(self) -> usize {
        (self.0 >> 24) as u32 as usize
    }

    fn opening_moves(self) -> u64 {
        self.0 >> 21 & 7
    }

    fn origin(self) -> u8 {
        (self.0 >> 16) as u8 & 31
    }

    fn branch(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// For each head, the set of openings that lead where a better way does, as two 64-bit halves. Openings that
/// the head's last move does not allow are not tried.
fn needless_openings<const WIDTH: usize>(
    ball: &Ball,
    rows: &Rows<WIDTH>,
    openings: &Openings,
    stop: &Stop,
) -> Result<Vec<[AtomicU64; 2]>, JobError> {
    let moves = &*ball.region.forwards;
    let (mut by_target, mut junctions) = (vec![Vec::new(); rows.len()], Vec::new());
    for (junction, rows) in moves.vertices().zip(rows).filter(|(_, rows)| !rows.is_empty()) {
        for (path_id, branch) in (0..).zip(openings.branches(junction)) {
            let source =
                Source { rows, first_row: junctions.len() as u32, path_id, path: &branch.path };
            by_target[usize::from(branch.path.to)].push(source);
        }
        junctions.resize(junctions.len() + rows.len(), junction);
    }
    let rank = |source: &Source<WIDTH, Arrival>, index: usize| {
        let (row, path) = (&source.rows[index], source.path);
        let is_allowed =
            path.moves.first().is_none_or(|first| row.data.allows(moves, path.from, first.0));
        let (head, branch) = (source.first_row + index as u32, (source.path_id, path.moves.len()));
        is_allowed.then_some(Way::new(row.data.depth, head, row.data.origin, branch).0)
    };
    // An equally short way is better only if its opening is equally long and its head is different.
    let beats = |better: Way, way: Way| {
        let moves = better.total_moves() + ball.origins.distance(better.origin(), way.origin());
        let is_rival = better.opening_moves() == way.opening_moves() && better.head() != way.head();
        moves < way.total_moves() + u32::from(is_rival)
    };
    let needless: Vec<[AtomicU64; 2]> = junctions.iter().map(|_| Default::default()).collect();
    let mark_losers = |batch: &[&Reached<WIDTH>]| {
        for ways in batch.chunk_by(|a, b| a.places == b.places) {
            for (index, way) in ways.iter().map(|it| Way(it.rank)).enumerate().skip(1) {
                if ways[..index].iter().any(|better| beats(Way(better.rank), way)) {
                    let set = openings.branches(junctions[way.head()])[way.branch()].openings;
                    needless[way.head()][0].fetch_or(set as u64, Relaxed);
                    needless[way.head()][1].fetch_or((set >> 64) as u64, Relaxed);
                }
            }
        }
    };
    for sources in by_target.into_iter().filter(|sources| !sources.is_empty()) {
        map_batches((sources, ball.first_tiles.len()), rank, mark_losers, stop)?;
    }
    Ok(needless)
}
