//! Which pieces are inner, and which are outer.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::engine::bitmap::allowance::vast;
use crate::engine::bitmap::block::{BLOCKS, GOOD_WORDS, MAX_ENTRIES, MAX_WORDS};
use crate::job::JobError;
use crate::puzzle::pieces::{Kind, Pieces, arrangement_count};
use crate::puzzle::{Label, Model, multinomial};

/// A pair of word counts. While a run is shorter than the first, a block may grow past [`GOOD_WORDS`], up to
/// the second.
const SHORT_RUNS: (f64, f64) = (8.0, 5e5);
/// Each way to reorder the words of a run takes a table, so runs should not be longer than this.
const LONG_RUN: f64 = 720.0;

/// Where the order of the two inner pieces that share their bits is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parity {
    /// No two pieces share their bits.
    None,
    /// A block has the parity of the order of the open pieces of the inner orbit. If the moves keep or always
    /// flip the parity, this choice saves half of the blocks, or half of each side.
    InBlock,
    /// A word has the parity of the order of the inner pieces, since outer pieces are identical.
    InWord,
}

pub struct Division {
    pub pieces: Pieces,
    /// The orbits. Only the first may have both inner and other pieces, and those with only inner pieces come last.
    pub orbits: Vec<usize>,
    /// The inner kinds of the first orbit, and of each of the last ones.
    pub inner: Vec<Kind>,
    pub inner_orbits: Vec<Vec<Kind>>,
    /// The outer kinds of each of `orbits`.
    pub outer: Vec<Vec<Kind>>,
    pub outer_kinds: usize,
    pub parity: Parity,
    pub word_bits: usize,
}

pub fn piece_count(kinds: &[Kind]) -> usize {
    kinds.iter().map(|kind| kind.count).sum()
}

impl Division {
    /// The division with `outer_kinds` kinds of outer piece, or with all kinds if there are fewer.
    pub fn new(model: &Model, outer_kinds: usize) -> Self {
        Self::without(model, outer_kinds, None)
    }

    /// A division in which the pieces with the label `closed` are never open.
    pub fn without(model: &Model, outer_kinds: usize, closed: Option<Label>) -> Self {
        Self::with(model, outer_kinds, closed, usize::MAX)
    }

    /// A division in which at most `inner_orbits` further orbits are inner.
    pub fn with(
        model: &Model,
        outer_kinds: usize,
        closed: Option<Label>,
        inner_orbits: usize,
    ) -> Self {
        let pieces = Pieces::new(model);
        // Blocks must know where the blanks are, and the pieces that can be illegal.
        let is_special = |label: &Label| {
            [model.blank(), closed].contains(&Some(*label))
                || model.forbidden().iter().any(|(_, other)| other == label)
        };
        let may_open = |kind: &&Kind| !kind.labels.iter().any(is_special);
        let mut kinds: Vec<Vec<_>> = pieces
            .orbits
            .iter()
            .map(|orbit| orbit.kinds.iter().filter(may_open).cloned().collect())
            .collect();
        kinds.iter_mut().for_each(|kinds| kinds.sort_by_key(|kind| Reverse(kind.count)));
        let stretches = |(orbit, all): (usize, &Vec<Kind>)| {
            let ends = move |first: usize| {
                (first + 1..=all.len().min(first + 5)).map(move |end| first..end)
            };
            let bits =
                |range: std::ops::Range<usize>| (word_bits(&all[range.clone()]), orbit, range);
            (0..all.len()).flat_map(ends).map(bits).collect::<Vec<_>>()
        };
        let all = kinds.iter().enumerate().flat_map(stretches).filter(|(bits, ..)| *bits <= 64.0);
        let (mut bits, first, range) =
            all.max_by_key(|(bits, ..)| *bits as usize).unwrap_or((1.0, 0, 0..0));
        let inner: Vec<_> =
            kinds.get_mut(first).map(|kinds| kinds.drain(range).collect()).unwrap_or_default();
        // Small orbits fill the bits that the first one leaves, the largest first.
        let size = |orbit: usize| arrangement_count(&pieces.orbits[orbit].kinds);
        let is_free = |&orbit: &usize| {
            orbit != first
                && kinds[orbit].len() == pieces.orbits[orbit].kinds.len()
                && size(orbit) > 1.0
        };
        let mut whole = Vec::new();
        for orbit in
            (0..kinds.len()).filter(is_free).sorted_by(|&a, &b| size(b).total_cmp(&size(a)))
        {
            if whole.len() < inner_orbits && bits * size(orbit) <= 64.0 {
                bits *= size(orbit);
                whole.push(orbit);
            }
        }
        let mut orbits: Vec<_> = (0..kinds.len()).filter(|orbit| !whole.contains(orbit)).collect();
        orbits.sort_by_key(|&orbit| orbit != first);
        orbits.extend(&whole);
        let inner_orbits = whole.iter().map(|&orbit| std::mem::take(&mut kinds[orbit])).collect();
        let mut left = outer_kinds;
        let take = |&orbit: &usize| {
            // Kinds with many identical pieces come first. Single pieces next to the inner pieces follow.
            let mut own = kinds[orbit].clone();
            own.reverse();
            own.sort_by_key(|kind| Reverse(kind.count));
            own.truncate(left);
            left -= own.len();
            own
        };
        let outer: Vec<_> = orbits.iter().map(take).collect();
        let parity = match outer.first().is_some_and(|own| piece_count(own) == own.len()) {
            _ if !shares_bits(&inner) => Parity::None,
            true => Parity::InBlock,
            false => Parity::InWord,
        };
        Self {
            pieces,
            orbits,
            inner,
            inner_orbits,
            outer,
            outer_kinds: outer_kinds - left,
            parity,
            word_bits: bits as usize,
        }
    }

    /// How many outer kinds suit `memory`.
    pub fn choose_outer(model: &Model, memory: f64) -> usize {
        let mut best = Self::new(model, 0);
        let good_words = GOOD_WORDS[usize::from(2.0 * best.side_bytes(model) > memory)];
        loop {
            let next = Self::new(model, best.outer_kinds + 1);
            let is_better = match next.block_words() {
                words
                    if !(0.0..=MAX_WORDS).contains(&words)
                        || next.outer_kinds == best.outer_kinds =>
                {
                    false
                }
                _ if best.blocks(model) > BLOCKS[0] => true,
                words if best.run_words() < SHORT_RUNS.0 => words <= SHORT_RUNS.1,
                words => words <= good_words && next.run_words() <= LONG_RUN,
            };
            if !is_better {
                return best.outer_kinds;
            }
            best = next;
        }
    }

    /// Refuses a puzzle whose array no machine could hold, with the size that it would need.
    pub fn checked(self, model: &Model) -> Result<Self, JobError> {
        let entries = self.blocks(model) * (model.degree() + self.pieces.places.len() as f64);
        if self.blocks(model) <= BLOCKS[1]
            && self.block_words() <= MAX_WORDS
            && entries <= MAX_ENTRIES
        {
            return Ok(self);
        }
        Err(JobError::Unfit(format!(
            "the bitmap engine cannot divide an array of {} into blocks; \
             use --engine frontier or --engine product, with a --depth",
            vast(2.0 * self.side_bytes(model))
        )))
    }

    /// The inner kinds of each of the orbits.
    pub fn inner_by_orbit(&self) -> impl Iterator<Item = &[Kind]> {
        let between = self.orbits.len().saturating_sub(1 + self.inner_orbits.len());
        let last = self.inner_orbits.iter().map(Vec::as_slice);
        [&self.inner[..]].into_iter().chain(std::iter::repeat_n(&[][..], between)).chain(last)
    }

    /// How many open places the first orbit has.
    pub fn open_in_inner_orbit(&self) -> usize {
        piece_count(&self.inner) + self.outer.first().map_or(0, |kinds| piece_count(kinds))
    }

    pub fn runs(&self) -> f64 {
        let inner = piece_count(&self.inner);
        multinomial([inner, self.open_in_inner_orbit() - inner]).round()
    }

    pub fn run_words(&self) -> f64 {
        let parities = if self.parity == Parity::InWord { 2.0 } else { 1.0 };
        self.outer.iter().map(|kinds| arrangement_count(kinds)).product::<f64>() * parities
    }

    pub fn block_words(&self) -> f64 {
        self.runs() * self.run_words()
    }

    /// Whether moves keep the parity, so that only half of the blocks exist.
    pub fn is_halved(&self, model: &Model) -> bool {
        let is_half =
            |total: u128| (2.0 * total as f64 / self.pieces.arrangement_count() - 1.0).abs() < 1e-9;
        self.parity == Parity::InBlock && model.total().is_some_and(is_half)
    }

    /// The most bytes that all blocks take.
    pub fn side_bytes(&self, model: &Model) -> f64 {
        let bits = self.word_bits * (1 + usize::from(self.is_halved(model)));
        self.pieces.arrangement_count() / bits as f64 * 8.0
    }

    /// An upper bound on the number of blocks.
    pub fn blocks(&self, model: &Model) -> f64 {
        self.side_bytes(model) / 8.0 / self.block_words()
    }
}

/// Five distinct pieces have 120 orders, which fit a word if two of them count as alike.
fn shares_bits(kinds: &[Kind]) -> bool {
    kinds.len() == 5 && kinds.iter().all(|kind| kind.count == 1 && kind.labels.len() == 1)
}

fn word_bits(kinds: &[Kind]) -> f64 {
    arrangement_count(kinds) / if shares_bits(kinds) { 2.0 } else { 1.0 }
}
