//! The tables in use, and their views.
//!
//! A symmetry keeps every distance. So a table also bounds the image of a position under a symmetry, in which
//! the pattern keeps other pieces. A table with a symmetry is a *view*.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use itertools::Itertools;

use super::graph::Graph;
use super::patterns::Pattern;
use super::sizes::{Planned, Size};
use crate::engine::{Coordinate, Distances, Numbering};
use crate::job::{JobError, Stop};
use crate::puzzle::{Model, Move, State, Symmetry, SymmetryGroup};
use crate::solve::Event;
use crate::solve::cache::{Words, load_or_build};
use crate::solve::options::Observer;

/// The most views. A position that no view cuts off pays for all of them.
const MAX_VIEWS: usize = 16;

/// What a view says of one position.
#[derive(Clone, Copy, Default)]
pub struct Lookup {
    pub at: Coordinate,
    pub view: u16,
    pub distance: u16,
}

struct Table {
    pattern: Pattern,
    numbering: Numbering,
    words: Words,
}

struct Image {
    table: usize,
    symmetry: Symmetry,
    /// For each move, in the order of the modes, the number of its image.
    moves: Vec<u16>,
}

/// A view, as a search uses it.
pub struct View<'a> {
    pub numbering: &'a Numbering,
    pub distances: Distances<'a>,
    /// For each move, in the order of the modes, the number of its image.
    pub moves: &'a [u16],
}

/// The tables of one size. There may be none.
#[derive(Default)]
pub struct Tables {
    tables: Vec<Table>,
    images: Vec<Image>,
    is_whole: bool,
}

/// What building tables may use, and whom it tells.
pub struct Builder<'a> {
    pub cache: Option<&'a Path>,
    pub memory: u64,
    /// The size of an entry that smaller tables have needed.
    pub entry_bits: usize,
    pub stop: &'a Stop,
    pub observer: Observer<'a>,
}

impl Builder<'_> {
    fn table(
        &self,
        planned @ Planned { pattern, plan, key }: &Planned,
        graph: &Graph,
        memory: u64,
    ) -> Result<Table, JobError> {
        let numbering = plan.numbering(&graph.model.relabelled(&pattern.labels), self.stop)?;
        let words = load_or_build(planned.path(self.cache), key, self.observer, || {
            if planned.is_slow() {
                let bytes = (8 * numbering.word_count() * self.entry_bits) as u64;
                (self.observer)(Event::Building { tiles: pattern.pieces, bytes });
            }
            numbering
                .fill(self.entry_bits, memory.saturating_sub(numbering.bytes()), self.stop)
                .map(Words::Mapped)
        })?;
        Ok(Table { pattern: pattern.clone(), numbering, words })
    }
}

impl Tables {
    pub fn load(
        size: &Size,
        graph: &Graph,
        symmetries: &SymmetryGroup,
        builder: &Builder,
    ) -> Result<Self, JobError> {
        let memory = builder.memory / size.0.len() as u64;
        let tables: Vec<_> =
            size.0.iter().map(|it| builder.table(it, graph, memory)).try_collect()?;
        let image = |(table, symmetry): (usize, &Symmetry)| Image {
            table,
            moves: images_of_moves(&graph.model, symmetry),
            symmetry: symmetry.clone(),
        };
        let images = choose_views(&tables, symmetries).into_iter().map(image).collect();
        Ok(Self { tables, images, is_whole: size.0[0].pattern.labels.iter().all_unique() })
    }

    pub fn views(&self) -> Vec<View<'_>> {
        let tables = self.images.iter().map(|image| (&self.tables[image.table], &image.moves));
        tables
            .map(|(it, moves)| View { numbering: &it.numbering, distances: it.distances(), moves })
            .collect()
    }

    /// What each view says of a position, largest distance first. `None` if a view shows that the position has no
    /// solution.
    pub fn look_up(&self, state: &State) -> Option<Vec<Lookup>> {
        let look_up = |(view, Image { table, symmetry, .. }): (u16, &Image)| {
            let (table, distances) = (&self.tables[*table], self.tables[*table].distances());
            let at =
                table.numbering.locate(&symmetry.apply(state).relabelled(&table.pattern.labels))?;
            let distance = distances.get(distances.offset(&table.numbering, at));
            (distance < distances.limit() || !distances.is_complete()).then_some(Lookup {
                at,
                view,
                distance,
            })
        };
        let mut all = (0..).zip(&self.images).map(look_up).collect::<Option<Vec<_>>>()?;
        all.sort_by_key(|lookup| !lookup.distance);
        Some(all)
    }

    /// Whether the tables give the exact distance of a position with these lookups.
    pub fn are_exact(&self, lookups: &[Lookup]) -> bool {
        self.is_whole && lookups[0].distance < self.tables[0].distances().limit()
    }

    pub fn entry_bits(&self) -> usize {
        self.tables.iter().map(|table| table.distances().entry_bits()).fold(4, usize::max)
    }

    pub fn bytes(&self) -> u64 {
        self.tables
            .iter()
            .map(|it| it.numbering.bytes() + size_of_val(it.words.as_slice()) as u64)
            .sum()
    }
}

impl Table {
    fn distances(&self) -> Distances<'_> {
        Distances::new(&self.numbering, self.words.as_slice())
    }
}

/// Tables with symmetries, each of which keeps other pieces. Each next view shares the fewest pieces with the
/// earlier ones.
fn choose_views<'a>(tables: &[Table], symmetries: &'a SymmetryGroup) -> Vec<(usize, &'a Symmetry)> {
    let all = (0..tables.len()).cartesian_product(symmetries.elements());
    let all =
        all.map(|view @ (table, symmetry)| (tables[table].pattern.seen_through(symmetry), view));
    let mut left = all.unique_by(|(kept, _)| kept.clone()).collect_vec();
    let mut chosen = Vec::<(BTreeSet<_>, _)>::new();
    while chosen.len() < MAX_VIEWS {
        let overlap = |own: &BTreeSet<_>| {
            chosen.iter().map(|(kept, _)| kept.intersection(own).count().pow(2)).sum::<usize>()
        };
        let Some(best) = left.iter().position_min_by_key(|(kept, _)| overlap(kept)) else { break };
        chosen.push(left.remove(best));
    }
    chosen.into_iter().map(|(_, view)| view).collect()
}

fn images_of_moves(model: &Model, symmetry: &Symmetry) -> Vec<u16> {
    let of_mode = |mode| {
        let plain = |step: &Move| (step.to, step.changes.iter().copied().sorted().collect_vec());
        let numbers: HashMap<_, _> =
            model.moves(symmetry.mode(mode)).iter().map(plain).zip(0..).collect();
        model.moves(mode).iter().map(move |step| {
            let changes = step
                .changes
                .iter()
                .map(|&(slot, source)| (symmetry.slot(slot), symmetry.slot(source)));
            numbers[&(symmetry.mode(step.to), changes.sorted().collect_vec())]
        })
    };
    model.modes().flat_map(of_mode).collect()
}
