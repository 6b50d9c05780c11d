//! Distance tables: how many moves each pattern of tiles needs, wherever it and the blank are.
//!
//! With single-tile moves a table counts only the moves of its own tiles, so the tables add up.
//! A multi-tile move shifts tiles of several patterns at once, so there a table counts every move
//! and the largest is taken.
//!
//! A move changes a distance by at most 1, so a search that knows the last distance needs only
//! two bits of the next. A single tile's move always changes it, and then one bit is enough.

mod build;
mod lookup;
mod orders;
mod plan;
mod space;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use self::lookup::Lookup;
pub(super) use self::plan::{Plan, Size};
use self::space::{Cells, Space};
use super::lattice::Lattice;
use super::sealed::{self, Mapped, Opened};
use super::{Event, Stopped};
use crate::job::Stop;

/// Its number changes whenever placements are numbered or stored in another way.
const FORMAT: &str = "slidecount distance table 1";

/// A table for each pattern of a plan.
pub(super) struct Tables {
    /// By the number of tiles.
    spaces: BTreeMap<u32, Space>,
    tables: Vec<(Cells, Words)>,
}

enum Words {
    Cached(Mapped),
    Built(Vec<u64>),
}

impl Words {
    fn as_slice(&self) -> &[u64] {
        match self {
            Self::Cached(file) => bytemuck::cast_slice(file.contents()),
            Self::Built(words) => words,
        }
    }
}

impl Tables {
    /// Whether the cache seems to hold every table of the plan.
    pub fn are_cached(lattice: &Lattice, plan: &Plan, cache: Option<&Path>) -> bool {
        let has = |cache| plan.patterns.iter().all(|&cells| path(cache, lattice, cells).exists());
        cache.is_some_and(has)
    }

    /// Maps the tables that the cache holds intact, and builds and caches the others.
    pub fn load(
        lattice: &Lattice,
        plan: &Plan,
        cache: Option<&Path>,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<Self, Stopped> {
        let (mut spaces, mut tables) = (BTreeMap::new(), Vec::new());
        for &pattern in &plan.patterns {
            let tiles = pattern.count_ones();
            let space = spaces.entry(tiles).or_insert_with(|| Space::new(lattice, tiles as usize));
            let bytes =
                8 * space.block_count() * space.words_per_block() * plan::planes(lattice.metric);
            let path = cache.map(|cache| path(cache, lattice, pattern));
            match path.as_ref().map(|path| (sealed::open(path, FORMAT), path)) {
                Some((Opened::Intact(file), _)) if file.contents().len() == bytes => {
                    tables.push((pattern, Words::Cached(file)));
                    continue;
                }
                None | Some((Opened::Missing, _)) => {}
                Some((_, path)) => observer(Event::Damaged(path.clone())),
            }
            observer(Event::Building { tiles, bytes: bytes as u64 });
            let words = build::build(lattice, space, pattern, stop)?;
            let write = |path| sealed::write(path, FORMAT, bytemuck::cast_slice(&words));
            if let Some(Err(error)) = path.as_deref().map(write) {
                observer(Event::NotCached(error));
            }
            tables.push((pattern, Words::Built(words)));
        }
        Ok(Self { spaces, tables })
    }
}

fn path(cache: &Path, lattice: &Lattice, pattern: Cells) -> PathBuf {
    let axes: Vec<_> = lattice.axes.iter().map(usize::to_string).collect();
    cache.join(format!("{}-{}-{pattern:08x}.table", axes.join("x"), lattice.metric))
}
