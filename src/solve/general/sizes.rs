//! The sizes of tables that a puzzle can have, from one piece up to all of them, and what each costs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::graph::Graph;
use super::patterns::{Kinds, Pattern};
use crate::engine::TablePlan;
use crate::puzzle::{Model, Symmetry, SymmetryGroup};

/// The version number changes whenever positions are numbered or stored in another way.
const FORMAT: &str = "slidecount pattern table 1 ";
/// The most patterns of one size. Further patterns keep the pieces that no view of the earlier ones keeps.
const MAX_PATTERNS: usize = 3;
/// A table that is built faster than this is not cached.
const CACHED_FROM_SECONDS: f64 = 0.1;
/// Seconds to map and check a byte of a cached table.
const SECONDS_PER_LOADED_BYTE: f64 = 1e-10;
/// No machine holds a table with more entries.
const MAX_ENTRIES: f64 = 1e13;

/// A table that is planned.
pub struct Planned {
    pub pattern: Pattern,
    pub plan: TablePlan,
    /// What the table's file must say of itself.
    pub key: Vec<u8>,
}

impl Planned {
    /// Whether the table is worth a file, and a note while it is built.
    pub fn is_slow(&self) -> bool {
        self.plan.usual_seconds() >= CACHED_FROM_SECONDS
    }

    /// The table's file in a cache, if the table is worth one.
    pub fn path(&self, cache: Option<&Path>) -> Option<PathBuf> {
        let cache = cache.filter(|_| self.is_slow())?;
        Some(cache.join(format!(
            "{}-pieces-{:032x}.table",
            self.pattern.pieces,
            xxh3_128(&self.key)
        )))
    }
}

/// The tables of one size.
pub struct Size {
    pub tables: Vec<Planned>,
    /// How many arrangements the first pattern has.
    pub entries: f64,
    /// Whether the one table tells all pieces apart.
    pub is_whole: bool,
}

impl Size {
    /// The time to build the tables that the cache lacks with so many `sweeps`, and to load the others.
    pub fn seconds(&self, sweeps: f64, cache: Option<&Path>) -> f64 {
        let seconds = |table: &Planned| match table.path(cache).is_some_and(|path| path.exists()) {
            true => loading_seconds(table),
            false => table.plan.seconds(sweeps),
        };
        self.tables.iter().map(seconds).sum()
    }

    /// The time that the tables take even if they are cached.
    pub fn least_seconds(&self) -> f64 {
        self.tables.iter().map(loading_seconds).sum()
    }

    /// The memory to build the tables, one after the other, with entries of this size.
    pub fn bytes(&self, entry_bits: usize) -> f64 {
        let plans = || self.tables.iter().map(|table| &table.plan);
        let sweeps = plans().map(|plan| plan.bytes(2)).fold(0.0, f64::max);
        sweeps + plans().map(|plan| plan.bytes(entry_bits) + plan.set_up_bytes()).sum::<f64>()
    }
}

fn loading_seconds(Planned { plan, .. }: &Planned) -> f64 {
    plan.set_up_seconds + plan.bytes(4) * SECONDS_PER_LOADED_BYTE
}

/// Plans the sizes as they are asked for.
pub struct Sizes {
    /// The model whose moves lead away from the goal.
    model: Model,
    pub symmetries: SymmetryGroup,
    kinds: Kinds,
    /// The first pattern of each size that is not yet planned, largest first.
    waiting: Vec<Pattern>,
    pub planned: Vec<Size>,
    /// The size that has all pieces. A small group makes it smaller than many patterns.
    pub whole: Option<Size>,
}

impl Sizes {
    pub fn new(graph: &Graph) -> Self {
        let model =
            if graph.model.is_directed() { graph.model.reversed().0 } else { graph.model.clone() };
        let (kinds, puzzle) = (Kinds::new(graph), graph.rules.puzzle().clone().with_classes(None));
        let mut waiting = Vec::from_iter(kinds.patterns(&model, &BTreeSet::new()));
        let whole = waiting.pop().and_then(|pattern| {
            let entries = model.total().map_or_else(|| pattern.size(&model), |total| total as f64);
            (entries <= MAX_ENTRIES).then_some(())?;
            Some(Size { tables: vec![plan(&model, pattern)?], entries, is_whole: true })
        });
        waiting.reverse();
        let symmetries = puzzle.model(true).symmetries().clone();
        Self { model, symmetries, kinds, waiting, planned: Vec::new(), whole }
    }

    /// Plans every size that might be had in so many seconds.
    pub fn plan_up_to(&mut self, seconds: f64) {
        while self.planned.last().is_none_or(|last| last.least_seconds() <= seconds) {
            let Some(first) = self.waiting.pop() else { return };
            let entries = first.size(&self.model);
            let whole = self.whole.as_ref().map_or(MAX_ENTRIES, |whole| whole.entries / 2.0);
            match (entries <= whole).then(|| self.size(first, entries)).flatten() {
                Some(size) => self.planned.push(size),
                None => self.waiting.clear(),
            }
        }
    }

    fn size(&self, first: Pattern, entries: f64) -> Option<Size> {
        let (mut tables, mut covered) = (vec![plan(&self.model, first)?], BTreeSet::new());
        while tables.len() < MAX_PATTERNS {
            let seen =
                |symmetry: &Symmetry| tables[tables.len() - 1].pattern.seen_through(symmetry);
            covered.extend(self.symmetries.elements().iter().flat_map(seen));
            let patterns = self.kinds.patterns(&self.model, &covered);
            let next = patterns.take_while(|it| {
                !self.kinds.are_all_in(&covered) && it.size(&self.model) <= entries
            });
            let Some(next) = next.last().and_then(|it| plan(&self.model, it)) else { break };
            tables.push(next);
        }
        Some(Size { tables, entries, is_whole: false })
    }
}

fn plan(model: &Model, pattern: Pattern) -> Option<Planned> {
    let plan = TablePlan::new(&model.relabelled(&pattern.labels), pattern.rest)?;
    Some(Planned { key: [FORMAT.as_bytes(), &plan.key()].concat(), pattern, plan })
}
