//! The sizes of tables that a puzzle can have, from one piece up to all of them, and what each costs.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_128;

use super::graph::Graph;
use super::patterns::{Kinds, Pattern};
use crate::engine::TablePlan;
use crate::puzzle::{Model, Symmetry, SymmetryGroup};

/// The version number changes whenever positions are numbered or stored in another way.
const FORMAT: &str = "slidecount pattern table 2 ";
/// The most patterns of one size. Further patterns keep the pieces that no view of the earlier ones keeps.
const MAX_PATTERNS: usize = 3;
/// A table that is built faster than this is not cached.
const CACHED_FROM_SECONDS: f64 = 0.1;
/// Seconds to map and check a byte of a cached table.
const SECONDS_PER_LOADED_BYTE: f64 = 1e-10;
/// No table is built faster than this.
const LEAST_SECONDS_PER_ENTRY: f64 = 2e-9;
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
pub struct Size(pub Vec<Planned>);

impl Size {
    /// The time to build the tables that the cache lacks with so many `sweeps`, and to load the others.
    pub fn seconds(&self, sweeps: Option<f64>, cache: Option<&Path>) -> f64 {
        let seconds = |table: &Planned| match table.path(cache).is_some_and(|path| path.exists()) {
            true => table.plan.set_up_seconds + table.plan.bytes(4) * SECONDS_PER_LOADED_BYTE,
            false => sweeps.map_or(table.plan.usual_seconds(), |it| table.plan.seconds(it)),
        };
        self.0.iter().map(seconds).sum()
    }

    /// The memory to build the tables, one after the other, with entries of this size. A cached table may have
    /// larger entries.
    pub fn bytes(&self, entry_bits: usize, cache: Option<&Path>) -> f64 {
        let kept = |table: &Planned| {
            let cached = table
                .path(cache)
                .and_then(|path| path.metadata().ok())
                .map_or(0, |file| file.len());
            table.plan.bytes(entry_bits).max(cached as f64) + table.plan.set_up_bytes()
        };
        let sweeps = self.0.iter().map(|table| table.plan.bytes(2)).fold(0.0, f64::max);
        sweeps + self.0.iter().map(kept).sum::<f64>()
    }
}

/// A size that is planned only when it is asked for, since planning takes as long as a small search.
pub struct Choice {
    first: Pattern,
    /// How many arrangements the first pattern has.
    pub entries: f64,
    /// Whether that pattern tells all pieces apart.
    pub is_whole: bool,
    size: OnceCell<Option<Size>>,
}

impl Choice {
    /// No plan takes less time than this, even if its tables are cached.
    pub fn least_seconds(&self) -> f64 {
        let cached = CACHED_FROM_SECONDS / 10.0 + self.entries / 2.0 * SECONDS_PER_LOADED_BYTE;
        cached.min(self.entries * LEAST_SECONDS_PER_ENTRY)
    }
}

pub struct Sizes {
    /// The model whose moves lead away from the goal.
    model: Model,
    pub symmetries: SymmetryGroup,
    kinds: Kinds,
    /// Smallest first. In a small group, the whole puzzle is smaller than many patterns, and replaces them.
    pub choices: Vec<Choice>,
}

impl Sizes {
    pub fn new(graph: &Graph) -> Self {
        let model =
            if graph.model.is_directed() { graph.model.reversed().0 } else { graph.model.clone() };
        let model = model.with_total(graph.rules.puzzle().known_total());
        let (kinds, total) = (Kinds::new(graph), model.total().map(|total| total as f64));
        let choice = |first: Pattern| {
            let is_whole = first.labels.iter().all_unique();
            let entries = total.filter(|_| is_whole).unwrap_or_else(|| first.size(&model));
            Choice { first, entries, is_whole, size: OnceCell::new() }
        };
        let mut patterns = Vec::from_iter(kinds.patterns(&model, &BTreeSet::new()));
        let whole = patterns.pop().map(choice).filter(|whole| whole.entries <= MAX_ENTRIES);
        let most = whole.as_ref().map_or(MAX_ENTRIES, |whole| whole.entries / 2.0);
        let parts = patterns.into_iter().map(choice).take_while(|it| it.entries <= most);
        let choices = parts.chain(whole).collect();
        Self { symmetries: graph.rules.puzzle().symmetries(&model), model, kinds, choices }
    }

    /// The tables of a choice, unless no layout takes its pattern.
    pub fn size<'a>(&self, choice: &'a Choice) -> Option<&'a Size> {
        choice.size.get_or_init(|| self.plan(choice)).as_ref()
    }

    fn plan(&self, Choice { first, entries, .. }: &Choice) -> Option<Size> {
        let (mut tables, mut covered) = (vec![plan(&self.model, first.clone())?], BTreeSet::new());
        while tables.len() < MAX_PATTERNS {
            let seen =
                |symmetry: &Symmetry| tables[tables.len() - 1].pattern.seen_through(symmetry);
            covered.extend(self.symmetries.elements().iter().flat_map(seen));
            if self.kinds.are_all_in(&covered) {
                break;
            }
            let patterns = self.kinds.patterns(&self.model, &covered);
            let next = patterns.take_while(|it| it.size(&self.model) <= *entries).last();
            let Some(next) = next.and_then(|it| plan(&self.model, it)) else { break };
            tables.push(next);
        }
        Some(Size(tables))
    }
}

fn plan(model: &Model, pattern: Pattern) -> Option<Planned> {
    let plan = TablePlan::new(&model.relabelled(&pattern.labels), pattern.rest)?;
    Some(Planned { key: [FORMAT.as_bytes(), &plan.key()].concat(), pattern, plan })
}
