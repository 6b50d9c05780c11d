//! The bounds, the tables and the automaton of one puzzle, which grow as its searches prove hard.
//!
//! Each is built once the searches, with their next round, will have cost about as much as the building. So
//! neither the searches nor the building can take many times what the best choice would have taken.

use std::cell::OnceCell;

use super::automaton::{self, Wanted, automaton};
use super::bounds::Bounds;
use super::graph::Graph;
use super::meeting::{Meeting, Met, Turn};
use super::sizes::{Choice, Size, Sizes};
use super::tables::{Builder, Tables};
use crate::engine::words::Words;
use crate::job::{JobError, Stop};
use crate::puzzle::State;
use crate::solve::limits::Limits;
use crate::solve::options::Observer;
use crate::solve::{SolveError, TablePolicy};

/// Searches that take less time than this get no tables, since planning them takes as long.
pub const TABLES_FROM_SECONDS: f64 = 1.5e-3;
/// The first tables take at most this long. They show how large the distances are.
const FIRST_SECONDS: f64 = 0.02;
/// The time for building that `--tables small` and `--tables large` allow.
const ASKED_SECONDS: [f64; 2] = [1.0, 60.0];
/// New tables must have this many times the entries of the old ones.
const LEAST_GROWTH: f64 = 3.0;
/// Larger tables are preferred if they cost at most this many times as much.
const LITTLE_MORE: f64 = 1.3;
/// The automaton has a word for every this many seconds of search.
const SECONDS_PER_WORD: f64 = 4e-6;
/// A larger automaton would leave the cache, and skip little more. Words of two moves are worth more.
const MAX_WORDS: usize = 1 << 17;
const MAX_WORDS_OF_TWO_MOVES: usize = 1 << 22;
/// The part of the memory that is kept for the batches and for building the automaton.
const SEARCH_PART: u64 = 16;

/// What is kept of one puzzle.
#[expect(clippy::large_enum_variant, reason = "a solver has only one")]
pub enum Stage {
    /// Only the two-sided search, which takes next to no time to set up. It has the time that the bounds and the
    /// first tables would take, and that is enough for small puzzles and short solutions.
    Early(Graph, Meeting),
    Equipped(Equipment),
}

impl Stage {
    pub fn parts(&self) -> (&Graph, &Meeting) {
        let (Self::Early(graph, meeting) | Self::Equipped(Equipment { graph, meeting, .. })) = self;
        (graph, meeting)
    }
}

/// The tables that were loaded last.
#[derive(Clone, Copy)]
struct Loaded {
    /// The entries of the first table.
    entries: f64,
    /// The mean of the samples' bounds.
    mean: f64,
}

pub struct Equipment {
    pub graph: Graph,
    pub bounds: Bounds,
    pub tables: Tables,
    limits: Limits,
    samples: Vec<State>,
    sizes: OnceCell<Sizes>,
    loaded: Option<Loaded>,
    /// The size of an entry that the tables have needed.
    entry_bits: usize,
    /// For the first solution and for all, the automaton and the most words that it was allowed.
    automata: [Option<(Words, usize)>; 2],
    pub meeting: Meeting,
    /// The time that the rounds have taken.
    pub round_seconds: f64,
}

impl Equipment {
    pub fn new(graph: Graph, meeting: Meeting, limits: Limits) -> Self {
        let samples = graph.samples();
        let (tables, sizes, automata) = Default::default();
        let bounds = Bounds::new(&graph, &samples);
        Self {
            graph,
            bounds,
            tables,
            limits,
            samples,
            sizes,
            loaded: None,
            entry_bits: 4,
            automata,
            meeting,
            round_seconds: 0.0,
        }
    }

    /// The mean bound of a position far from the goal.
    pub fn mean_bound(&self) -> f64 {
        self.loaded.map_or(0.0, |it| it.mean).max(self.bounds.mean())
    }

    /// The memory that the tables and the two-sided search leave.
    pub fn spare_memory(&self) -> u64 {
        self.limits.memory().saturating_sub(self.tables.bytes() + self.meeting.bytes())
    }

    fn table_memory(&self) -> u64 {
        self.limits.memory() - self.limits.memory() / SEARCH_PART
    }

    fn meeting_memory(&self) -> u64 {
        self.table_memory().saturating_sub(self.tables.bytes())
    }

    /// Frees what an earlier position's two-sided search has kept, if that would crowd the next position's searches.
    pub fn trim_meeting(&mut self) {
        self.meeting.trim(self.meeting_memory());
    }

    /// A two-sided search that takes about so many `seconds` at most.
    pub fn meet(&mut self, state: &State, seconds: f64, stop: &Stop) -> Result<Met, SolveError> {
        let memory = self.meeting_memory();
        self.meeting.find(&self.graph, state, Turn { seconds, memory, stop })
    }

    /// The automaton, after [`Self::grow_automaton`].
    pub fn words(&self, wanted: Wanted) -> Option<&Words> {
        self.automata[wanted as usize].as_ref().map(|(words, _)| words)
    }

    /// Builds the automaton that suits a next round of so many seconds.
    pub fn grow_automaton(
        &mut self,
        wanted: Wanted,
        next_round: f64,
        stop: &Stop,
    ) -> Result<(), JobError> {
        let model = &self.graph.model;
        let two_moves = model.mode_count() as f64 * (model.degree() + 1.0).powi(2);
        let largest = MAX_WORDS.max(MAX_WORDS_OF_TWO_MOVES.min(two_moves as usize));
        let largest = largest.min(automaton::room(model, self.spare_memory()));
        let most = (((self.round_seconds + next_round) / SECONDS_PER_WORD) as usize)
            .clamp(64.min(largest), largest);
        let own = &mut self.automata[wanted as usize];
        if own
            .as_ref()
            .is_none_or(|&(_, before)| most > 4 * before || most == largest && most > before)
        {
            *own = Some((automaton(model, wanted, most, stop)?, most));
        }
        Ok(())
    }

    /// Gets the tables that suit a next round of so many seconds. Returns whether they are new.
    pub fn grow_tables(
        &mut self,
        next_round: f64,
        stop: &Stop,
        observer: Observer,
    ) -> Result<bool, JobError> {
        let seconds = match self.limits.policy {
            TablePolicy::None => 0.0,
            TablePolicy::Auto => self.round_seconds + self.meeting.seconds + next_round,
            TablePolicy::Small => ASKED_SECONDS[0],
            TablePolicy::Large => ASKED_SECONDS[1],
        };
        if seconds < TABLES_FROM_SECONDS || self.samples.is_empty() {
            return Ok(false);
        }
        // Tables that the time limit would cut short are of no use.
        let threads = rayon::current_num_threads() as f64;
        let seconds = stop
            .time_left()
            .map_or(seconds, |left| seconds.min(threads * left.as_secs_f64() / 2.0));
        let has_first =
            self.loaded.is_none() && self.load(seconds.min(FIRST_SECONDS), stop, observer)?;
        Ok(self.load(seconds, stop, observer)? || has_first)
    }

    /// Loads the largest tables that fit and take at most the `allowed` seconds. Returns whether there are any.
    fn load(&mut self, allowed: f64, stop: &Stop, observer: Observer) -> Result<bool, JobError> {
        let sizes = self.sizes.get_or_init(|| Sizes::new(&self.graph));
        let largest = |allowed| {
            sizes.choices.iter().rev().find_map(|it| Some((it, self.price(sizes, it, allowed)?)))
        };
        // An orientation may fill the spare bits of each word, and so cost next to nothing.
        let best = largest(allowed).and_then(|(_, (_, seconds))| largest(seconds * LITTLE_MORE));
        let Some((choice, (size, _))) = best else { return Ok(false) };
        // The old tables and the two-sided search make room. After a stop, the next search begins with the smallest again.
        (self.tables, self.loaded) = Default::default();
        self.meeting.forget();
        self.bounds.keep_beside(0.0);
        let (cache, memory) = (self.limits.cache.as_deref(), self.table_memory());
        let builder = Builder { cache, memory, entry_bits: self.entry_bits, stop, observer };
        let tables = Tables::load(size, &self.graph, &sizes.symmetries, &builder)?;
        let bound = |state| Some(f64::from(tables.look_up(state)?[0].distance));
        let bounds = Vec::from_iter(self.samples.iter().filter_map(bound));
        let mean = bounds.iter().sum::<f64>() / bounds.len().max(1) as f64;
        (self.loaded, self.entry_bits) =
            (Some(Loaded { entries: choice.entries, mean }), tables.entry_bits());
        self.bounds.keep_beside(mean);
        if choice.is_whole || self.bounds.is_helped_by(mean) {
            self.tables = tables;
        }
        Ok(true)
    }

    /// The tables of a choice and their seconds, if they are much better than the present ones, fit the memory, and
    /// take at most the `allowed` seconds.
    fn price<'a>(
        &self,
        sizes: &Sizes,
        choice: &'a Choice,
        allowed: f64,
    ) -> Option<(&'a Size, f64)> {
        // Distances grow about as the logarithm of the entries.
        let mean = self.loaded.map(|it| it.mean * choice.entries.ln() / it.entries.ln());
        let growth = choice.entries / self.loaded.map_or(1.0, |it| it.entries);
        let is_better = match choice.is_whole {
            true => growth > 1.0,
            false => {
                growth > LEAST_GROWTH && mean.is_none_or(|mean| self.bounds.is_helped_by(mean))
            }
        };
        (is_better && choice.least_seconds() <= allowed).then_some(())?;
        let (size, cache) = (sizes.size(choice)?, self.limits.cache.as_deref());
        // The sweeps before about half of the mean distance find most blocks empty.
        let seconds = size.seconds(mean.map(|mean| 2.0 + mean / 2.0), cache);
        let fits = size.bytes(self.entry_bits, cache) <= self.table_memory() as f64;
        (fits && seconds <= allowed).then_some((size, seconds))
    }
}
