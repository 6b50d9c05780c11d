//! Loading tables from the cache, and building those that it lacks.

use std::collections::BTreeMap;
use std::path::Path;

use super::build::build;
use super::partition::{Partition, bits_per_entry};
use super::placements::{Cells, Placements};
use crate::job::Stop;
use crate::solve::boxes::moves::Moves;
use crate::solve::cache::{Words, load_or_build};
use crate::solve::{Event, Stopped};

/// The version number changes whenever placements are numbered or stored in another way.
const FORMAT: &str = "slidecount distance table 2";

/// A table for each pattern of a partition.
pub(in crate::solve) struct Tables {
    /// The numbering of placements, by the number of tiles.
    pub(super) placements: BTreeMap<u32, Placements>,
    pub(super) tables: Vec<(Cells, Words)>,
}

impl Tables {
    /// Whether the cache seems to hold every table of the partition.
    pub fn are_cached(moves: &Moves, partition: &Partition, cache: Option<&Path>) -> bool {
        let mut names = partition.patterns.iter().map(|&pattern| file_name(moves, pattern));
        cache.is_some_and(|cache| names.all(|name| cache.join(name).exists()))
    }

    /// Maps the tables that the cache holds intact, and builds and caches the others.
    pub fn load(
        moves: &Moves,
        partition: &Partition,
        cache: Option<&Path>,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<Self, Stopped> {
        let (mut by_size, mut tables) = (BTreeMap::new(), Vec::new());
        for &pattern in &partition.patterns {
            let (tiles, name) = (pattern.count_ones(), file_name(moves, pattern));
            let placements =
                by_size.entry(tiles).or_insert_with(|| Placements::new(moves, tiles as usize));
            let (path, key) = (cache.map(|cache| cache.join(&name)), format!("{FORMAT} {name}"));
            let words = load_or_build(path, key.as_bytes(), observer, || {
                let words = placements.block_count() * placements.words_per_block();
                let bytes = (8 * words * bits_per_entry(moves.metric)) as u64;
                observer(Event::Building { tiles, bytes });
                build(moves, placements, pattern, stop).map(Words::Built)
            });
            tables.push((pattern, words?));
        }
        Ok(Self { placements: by_size, tables })
    }
}

fn file_name(moves: &Moves, pattern: Cells) -> String {
    let blank = match moves.blank_home {
        0 => String::new(),
        home => format!("-blank-{home}"),
    };
    format!("{}-{}{blank}-{pattern:08x}.table", moves.shape, moves.metric)
}
