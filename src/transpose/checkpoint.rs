//! What the search for a row has proven so far, and the file that keeps it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::row::Rules;
use crate::puzzle::Tile;
use crate::store::{MappedFile, StoreError, if_found};

/// The format's number changes whenever pieces are cut or stored in another way.
const FORMAT: &str = "slidecount row checkpoint 2";
/// The most work that a crash may lose, beside the pieces under way.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// A report from the search for a row.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The search goes on from this checkpoint.
    Resumed(PathBuf),
    /// This checkpoint is damaged, so its row starts over.
    Damaged(PathBuf),
    /// Every shorter length is ruled out.
    Searching {
        /// The length being tried.
        length: usize,
        /// Roughly how much of this length is searched, from 0 to 1.
        done: f64,
    },
}

/// Everything that decides a row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RowKey {
    pub rules: Rules,
    pub goal: Tile,
    pub earlier_moves: Vec<Tile>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_backwards: bool,
}

/// What a checkpoint's file holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Progress {
    #[serde(rename = "question")]
    key: RowKey,
    /// No shorter row exists.
    length: usize,
    /// The size at which this length's pieces were cut.
    piece_nodes: usize,
    /// The address of each finished piece that lies in no other, and its fraction of the whole.
    finished: Vec<(Vec<u32>, f64)>,
    /// The first row in the finished pieces.
    best: Option<Vec<Tile>>,
}

#[derive(Debug, Clone)]
pub(super) struct Checkpoint {
    path: Option<PathBuf>,
    progress: Progress,
    saved_at: Instant,
    pub has_file: bool,
    /// Whether a piece or a length has been finished since the checkpoint was opened.
    pub has_gained: bool,
}

impl Checkpoint {
    pub fn save(&self) -> Result<(), StoreError> {
        let Some(path) = &self.path else { return Ok(()) };
        MappedFile::write(path, FORMAT, &[&json(&self.progress)])
    }
}

/// A row's checkpoint, as the threads of its search update it.
pub(super) struct Tracker<'a> {
    checkpoint: Mutex<Checkpoint>,
    observer: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Tracker<'a> {
    /// Goes on from the checkpoint that `dir` holds for this row, or else starts a new one.
    pub fn open(
        dir: Option<&Path>,
        key: RowKey,
        observer: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Self, StoreError> {
        let name = format!("goal-{}-{:016x}.ledger", key.goal, xxh3_64(&json(&key)));
        let path = dir.map(|dir| dir.join(&name));
        let mut progress =
            Progress { key, length: 0, piece_nodes: 0, finished: vec![], best: None };
        let mut has_file = false;
        if let Some(path) = &path
            && let Some(contents) = read(path, &name)?
        {
            has_file = true;
            match serde_json::from_slice::<Progress>(&contents) {
                Ok(saved) if saved.key == progress.key => {
                    progress = saved;
                    observer(Event::Resumed(path.clone()));
                }
                _ => observer(Event::Damaged(path.clone())),
            }
        }
        let checkpoint =
            Checkpoint { path, progress, saved_at: Instant::now(), has_file, has_gained: false };
        Ok(Self { checkpoint: Mutex::new(checkpoint), observer })
    }

    /// The length below which there is proven to be no row.
    pub fn length(&self) -> usize {
        self.checkpoint.lock().progress.length
    }

    /// Turns to `length`, and returns the size of its pieces: as before if any is finished.
    pub fn begin(&self, length: usize, piece_nodes: usize) -> usize {
        let Checkpoint { progress, has_gained, .. } = &mut *self.checkpoint.lock();
        *has_gained |= progress.length != length;
        if progress.length != length || progress.finished.is_empty() {
            (progress.length, progress.piece_nodes) = (length, piece_nodes);
            progress.finished.clear();
        }
        self.report(progress);
        progress.piece_nodes
    }

    pub fn is_finished(&self, address: &[u32]) -> bool {
        self.checkpoint.lock().progress.finished.iter().any(|(finished, _)| finished == address)
    }

    /// Notes that a piece is searched, and the first row in it.
    pub fn finish_piece(
        &self,
        address: &[u32],
        fraction: f64,
        row: Option<Vec<Tile>>,
    ) -> Result<(), StoreError> {
        let checkpoint = &mut *self.checkpoint.lock();
        let progress = &mut checkpoint.progress;
        progress.finished.retain(|(finished, _)| !finished.starts_with(address));
        progress.finished.push((address.to_vec(), fraction));
        progress.best = progress.best.take().into_iter().chain(row).min();
        self.report(progress);
        checkpoint.has_gained = true;
        if checkpoint.saved_at.elapsed() >= SAVE_EVERY {
            checkpoint.save()?;
            (checkpoint.saved_at, checkpoint.has_file) = (Instant::now(), true);
        }
        Ok(())
    }

    pub fn best(&self) -> Option<Vec<Tile>> {
        self.checkpoint.lock().progress.best.clone()
    }

    pub fn into_checkpoint(self) -> Checkpoint {
        self.checkpoint.into_inner()
    }

    fn report(&self, progress: &Progress) {
        let done = progress.finished.iter().fold(0.0, |done, (_, fraction)| done + fraction);
        (self.observer)(Event::Searching { length: progress.length, done });
    }
}

/// The JSON in a checkpoint's file, which is empty if the file is damaged. `None` if there is none.
fn read(path: &Path, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
    if let Some(file) = MappedFile::open(path, FORMAT)? {
        return Ok(Some(file.section(0).to_vec()));
    }
    let Some(bytes) = if_found(path, fs::read(path))? else { return Ok(None) };
    // Format 1 has the same JSON, after a line of 64 bytes with its checksum.
    let (header, contents) = bytes.split_at(bytes.len().min(64));
    let checksum = xxh3_64_with_seed(contents, xxh3_64(name.as_bytes()));
    let is_intact =
        header.starts_with(format!("slidecount row ledger 1 {checksum:016x}").as_bytes());
    Ok(Some(if is_intact { contents.to_vec() } else { Vec::new() }))
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("numbers and lists can always be written")
}
