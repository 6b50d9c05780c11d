//! What the search for a row has settled so far, and the file that keeps it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Event, Rules};
use crate::puzzle::Tile;
use crate::solve::SolveError;
use crate::solve::sealed::{self, Opened};

/// Its number changes whenever pieces are cut in another way.
const FORMAT: &str = "slidecount row ledger 1";
/// The most work that a crash may lose, beside the pieces in hand. Quicker rows leave no file.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// Everything that decides a row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Question {
    pub rules: Rules,
    pub goal: Tile,
    pub earlier_moves: Vec<Tile>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    question: Question,
    /// No shorter row exists.
    length: usize,
    /// The size at which this length's pieces were cut.
    piece_nodes: usize,
    /// The address and share of each finished piece that is not part of another.
    finished: Vec<(Vec<u32>, f64)>,
    /// The first row in those pieces.
    best: Option<Vec<Tile>>,
}

pub(super) struct Ledger<'a> {
    path: Option<PathBuf>,
    /// The record, and when it was last saved.
    state: Mutex<(Record, Instant)>,
    observer: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Ledger<'a> {
    /// The ledger that `dir` holds for this question, or else a new one.
    pub fn open(
        dir: Option<&Path>,
        question: Question,
        observer: &'a (dyn Fn(Event) + Sync),
    ) -> Self {
        let name = format!("goal-{}-{:016x}.ledger", question.goal, xxh3_64(&json(&question)));
        let path = dir.map(|dir| dir.join(name));
        let saved = path.as_ref().and_then(|path| {
            let record = match sealed::open(path, FORMAT) {
                Opened::Missing => return None,
                Opened::Damaged => None,
                Opened::Intact(file) => serde_json::from_slice::<Record>(file.contents()).ok(),
            };
            let record = record.filter(|record| record.question == question);
            observer(match record {
                Some(_) => Event::Resumed(path.clone()),
                None => Event::Damaged(path.clone()),
            });
            record
        });
        let fresh = Record { question, length: 0, piece_nodes: 0, finished: vec![], best: None };
        Self { path, state: Mutex::new((saved.unwrap_or(fresh), Instant::now())), observer }
    }

    /// The length below which there is proven to be no row.
    pub fn length(&self) -> usize {
        self.state().0.length
    }

    /// Turns to `length`, and returns the size of its pieces: as before if it was begun.
    pub fn begin(&self, length: usize, piece_nodes: usize) -> usize {
        let record = &mut self.state().0;
        if record.length != length || record.finished.is_empty() {
            (record.length, record.piece_nodes) = (length, piece_nodes);
            record.finished.clear();
        }
        self.report(record);
        record.piece_nodes
    }

    pub fn is_finished(&self, address: &[u32]) -> bool {
        self.state().0.finished.iter().any(|(finished, _)| finished == address)
    }

    /// Notes that a piece is searched, and the first row in it.
    pub fn finish_piece(
        &self,
        address: &[u32],
        share: f64,
        row: Option<Vec<Tile>>,
    ) -> Result<(), SolveError> {
        let mut state = self.state();
        let (record, saved) = &mut *state;
        record.finished.retain(|(finished, _)| !finished.starts_with(address));
        record.finished.push((address.to_vec(), share));
        record.best = record.best.take().into_iter().chain(row).min();
        self.report(record);
        let is_due = saved.elapsed() >= SAVE_EVERY;
        drop(state);
        if is_due { self.save() } else { Ok(()) }
    }

    pub fn best(&self) -> Option<Vec<Tile>> {
        self.state().0.best.clone()
    }

    /// Brings the file up to date, if there is one already.
    pub fn update(&self) -> Result<(), SolveError> {
        if self.path.as_ref().is_some_and(|path| path.exists()) { self.save() } else { Ok(()) }
    }

    pub fn save(&self) -> Result<(), SolveError> {
        let mut state = self.state();
        if let Some(path) = &self.path {
            sealed::write(path, FORMAT, &json(&state.0))?;
        }
        state.1 = Instant::now();
        Ok(())
    }

    fn report(&self, record: &Record) {
        let done = record.finished.iter().fold(0.0, |done, (_, share)| done + share);
        (self.observer)(Event::Searching { length: record.length, done });
    }

    fn state(&self) -> MutexGuard<'_, (Record, Instant)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("numbers and lists can always be written")
}
