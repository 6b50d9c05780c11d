//! Walks of the blank in which each move allows the next.
//!
//! Walks are cheap to count and to draw. There are at least as many walks as positions, and walks are
//! distributed much like products. Only sums and products of floats are used, which every machine rounds
//! alike.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::graph::ModeGraph;
use super::moves::{Moves, RegionMove, Vertex};
use super::pass::Route;
use crate::engine::reference;
use crate::job::{JobError, Stop};
use crate::puzzle::{Mode, Model};

/// Counts stop growing here, far beyond any run, so that they stay finite.
const MAX_COUNT: f64 = 1e30;
/// Whole numbers below this add up exactly, in any order.
const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// How many walks of each length lead to an end, from each vertex and in each first direction.
pub struct Walks<'a> {
    moves: &'a Moves,
    /// `None` lets the walks end anywhere.
    end: Option<Vertex>,
    degree: usize,
    /// The counts for each length, from length 1.
    counts: Vec<Vec<f64>>,
}

impl<'a> Walks<'a> {
    pub fn to(moves: &'a Moves, end: Option<Vertex>, longest: u32) -> Self {
        let mut walks = Self { moves, end, degree: moves.degree(), counts: Vec::new() };
        for _ in 0..longest {
            walks.counts.push(walks.longer());
        }
        walks
    }

    /// The counts of walks that are one move longer than the longest so far.
    fn longer(&self) -> Vec<f64> {
        let length = self.counts.len() as u32;
        let totals: Vec<_> =
            self.moves.vertices().map(|vertex| self.from(vertex, length)).collect();
        let mut counts = vec![0.0; totals.len() * self.degree];
        for (vertex, counts) in self.moves.vertices().zip(counts.chunks_mut(self.degree.max(1))) {
            for (first, count) in self.moves.from(vertex).iter().zip(counts) {
                let (to, total) = (usize::from(first.to), totals[usize::from(first.to)]);
                *count = match (self.counts.last(), first.only_barred) {
                    (None, _) => total,
                    (Some(last), Some(barred)) if total < MAX_EXACT => {
                        total - last[to * self.degree + usize::from(barred)]
                    }
                    (Some(last), None) if total < MAX_EXACT => {
                        sum_of_allowed(&last[to * self.degree..], first.walks_on())
                    }
                    _ => self.after(first.walks_on(), first.to, length).sum::<f64>().min(MAX_COUNT),
                };
            }
        }
        counts
    }

    /// For each direction from `vertex`, how many walks of `moves` moves begin in that direction, or 0 if
    /// `allows` bars it.
    fn after(&self, allows: &[bool], vertex: Vertex, moves: u32) -> impl Iterator<Item = f64> {
        let counts = &self.counts[moves as usize - 1][usize::from(vertex) * self.degree..];
        counts.iter().zip(allows).map(|(&count, &allows)| f64::from(allows) * count)
    }

    /// How many walks of this length begin in `vertex`.
    pub fn from(&self, vertex: Vertex, length: u32) -> f64 {
        match length.checked_sub(1) {
            None => f64::from(self.end.is_none_or(|end| end == vertex)),
            Some(index) => self.counts[index as usize][usize::from(vertex) * self.degree..]
                [..self.degree]
                .iter()
                .sum(),
        }
    }

    /// How many walks of this length from `vertex` take a first direction that is allowed.
    pub fn allowed_from(&self, vertex: Vertex, allows: &[bool], length: u32) -> f64 {
        if length == 0 { self.from(vertex, 0) } else { self.after(allows, vertex, length).sum() }
    }

    /// How many walks have this length.
    pub fn total(&self, length: u32) -> f64 {
        self.moves.vertices().map(|vertex| self.from(vertex, length)).sum()
    }

    /// One of the walks that [`Walks::allowed_from`] counts, drawn uniformly by `seed`. At least one such
    /// walk must exist.
    pub fn draw(
        &self,
        mut vertex: Vertex,
        first: &[bool],
        moves: u32,
        seed: u64,
    ) -> Vec<&'a RegionMove> {
        let mut walk: Vec<&RegionMove> = Vec::new();
        for length in (1..=moves).rev() {
            let ways =
                || self.after(walk.last().map_or(first, |last| last.walks_on()), vertex, length);
            let next = &self.moves.from(vertex)[choose(ways, length.into(), seed)];
            vertex = next.to;
            walk.push(next);
        }
        walk
    }
}

/// An index, drawn in proportion to its weight by a hash of `draw` and `seed`. Some weight must be positive.
pub fn choose<I: Iterator<Item = f64>>(weights: impl Fn() -> I, draw: u64, seed: u64) -> usize {
    // A hash, since a generator's stream may change with the version of its crate.
    let bits = xxh3_64_with_seed(&draw.to_le_bytes(), seed) >> 32;
    let mut rest = weights().sum::<f64>() * (bits as f64 / (1u64 << 32) as f64);
    let passed = weights().take_while(|weight| {
        rest -= weight;
        rest >= 0.0
    });
    passed.count()
}

/// The sum of the `counts` that are allowed, as several partial sums that need not wait for each other.
fn sum_of_allowed(counts: &[f64], allows: &[bool]) -> f64 {
    let term = |(&count, &allows): (&f64, &bool)| if allows { count } else { 0.0 };
    let (counts, last_counts) = counts[..allows.len()].as_chunks::<4>();
    let (allows, last_allows) = allows.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (counts, allows) in counts.iter().zip(allows) {
        sums = std::array::from_fn(|lane| sums[lane] + term((&counts[lane], &allows[lane])));
    }
    sums.into_iter().chain(last_counts.iter().zip(last_allows).map(term)).sum()
}

/// How many walks there are from the start in the whole model, of each length up to `longest`.
pub fn walks_by_length(graph: &ModeGraph, longest: u32, stop: &Stop) -> Result<Vec<f64>, JobError> {
    if !graph.has_one_region {
        let mut walks = EdgeWalks::new(&graph.model, graph.start);
        return totals(|| walks.lengthen(), longest, stop);
    }
    let region = graph.whole_region(Route::First, stop)?;
    let mut walks = Walks::to(&region.backwards, Some(region.vertex(graph.start)), 0);
    let next = || {
        walks.counts = vec![walks.longer()];
        walks.total(1)
    };
    totals(next, longest, stop)
}

/// 1, and then what `next` gives for each length, until every count has stopped growing.
fn totals(mut next: impl FnMut() -> f64, longest: u32, stop: &Stop) -> Result<Vec<f64>, JobError> {
    let mut totals = vec![1.0];
    for _ in 0..longest {
        totals.push(match totals[..] {
            [.., before, _, last] if last >= MAX_COUNT && last == before => last,
            _ => next(),
        });
        stop.check()?;
    }
    Ok(totals)
}

/// The walks from the start that never go straight back, by their last move. Counting these walks needs no
/// region.
pub struct EdgeWalks {
    /// The two modes of each move, in order.
    pub edges: Vec<(Mode, Mode)>,
    /// For each edge, the index of the reverse edge.
    backs: Vec<usize>,
    pub by_edge: Vec<f64>,
    by_mode: Vec<f64>,
}

impl EdgeWalks {
    /// The walk of no move. Every move of the model must have an inverse.
    pub fn new(model: &Model, start: Mode) -> Self {
        let from = |from| model.moves(from).iter().map(move |each| (from, each.to));
        let mut edges: Vec<_> = model.modes().flat_map(from).collect();
        edges.sort_unstable();
        let back = |&(from, to): &(_, _)| edges.partition_point(|&edge| edge < (to, from));
        let (backs, mut by_mode) =
            (edges.iter().map(back).collect(), vec![0.0; model.mode_count()]);
        by_mode[start.index()] = 1.0;
        Self { by_edge: vec![0.0; edges.len()], edges, backs, by_mode }
    }

    /// Makes the walks one move longer, and returns how many there are.
    pub fn lengthen(&mut self) -> f64 {
        let longer = |(&(from, _), &back): (&(Mode, _), &usize)| {
            f64::min(self.by_mode[from.index()] - self.by_edge[back], MAX_COUNT)
        };
        self.by_edge = self.edges.iter().zip(&self.backs).map(longer).collect();
        self.by_mode.fill(0.0);
        for ((_, to), walks) in self.edges.iter().zip(&self.by_edge) {
            self.by_mode[to.index()] += walks;
        }
        self.by_mode.iter().sum()
    }
}

/// How many positions a layer has for each walk of that length.
pub struct Density {
    /// The densities from a small search. Past its end, the last rate of decline is assumed. The real density
    /// falls faster.
    measured: Vec<f64>,
}

impl Density {
    /// The search ends at the first layer of this many positions, which takes a few milliseconds.
    const POSITIONS: u64 = 1500;
    /// With many or long moves the search ends sooner, before a layer takes more steps or bytes than these.
    const STEPS: f64 = 5e7;
    const BYTES: usize = 2 << 20;

    pub fn measure(graph: &ModeGraph, walks: &[f64]) -> Self {
        let (mut measured, model) = (Vec::new(), &graph.model);
        let widest = model.changes().map(<[_]>::len).max().unwrap_or(0) as f64;
        let most = Self::POSITIONS.min((Self::STEPS / (model.degree() * widest * widest)) as u64);
        for (walks, layer) in walks.iter().zip(reference::search_within(model, Self::BYTES)) {
            measured.push((layer.total() as f64 / walks.max(1.0)).max(f64::MIN_POSITIVE));
            if !(1..most).contains(&layer.total()) {
                measured.truncate(measured.len() - usize::from(layer.is_empty()));
                break;
            }
        }
        Self { measured }
    }

    pub fn at(&self, depth: u32) -> f64 {
        match (self.measured.get(depth as usize), &self.measured[..]) {
            (Some(&density), _) => density,
            (None, &[.., before, _, last]) => {
                let beyond = f64::from(depth) + 1.0 - self.measured.len() as f64;
                last * (last / before).min(1.0).powf(beyond / 2.0)
            }
            _ => 1.0,
        }
    }
}
