//! Finding rows one after another, and keeping their record up to date.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::ThreadPool;

use super::{Event, Row, RowRecord, Settings, TransposeOptions, Transposition, Variant};
use crate::cluster::FaultKind;
use crate::config::{ConfigError, Known};
use crate::error::{Result, RunError};
use crate::job::{Control, JobError, Machine, Progress, Stop, thread_pool};
use crate::puzzle::Tile;
use crate::solve::SolveError;
use crate::store::{StepProgress, StoreError, replace_file};

const SAVE_EVERY: Duration = Duration::from_secs(1);

/// The rows of A349244, A349245 or a variant, each found when the iterator is asked for it.
pub fn transpose(
    options: &TransposeOptions,
    control: &mut Control,
) -> Result<impl Iterator<Item = Result<Vec<Tile>>>> {
    options.rules.metric.of_tiles().map_err(ConfigError::from)?;
    let dir = options.dir.as_deref().unwrap_or("runs/transpose".as_ref());
    let machine = Machine::detect();
    let goals = options.goals.iter().copied().map(Tile).collect();
    let variant = Variant { sequence: options.sequence, goals, rules: options.rules };
    let rows = variant.goals().len().min(options.rows.unwrap_or(usize::MAX));
    let budget = (machine.threads_for(options.threads), machine.memory_for(options.memory));
    let mut search = RowSearch::new(RowRecord::open(dir, variant)?, budget, false)?;
    let stop = control.stop.within(options.time_limit.unwrap_or(Duration::MAX));
    let again = format!("; run the same command again to go on from {}", dir.display());
    Ok((0..rows).map(move |_| {
        let row = search.next_row(&stop, control);
        let row = row.map_err(|it| it.advising(FaultKind::Stopped, &again));
        row.map_err(|it| it.advising(FaultKind::NoProgress, format!("; {}", JobError::NoProgress)))
    }))
}

/// A search for the rows of a variant, in one direction.
pub struct RowSearch {
    pub record: RowRecord,
    plane: Transposition,
    is_backwards: bool,
    /// How many rows `plane` has played.
    played: usize,
    saved_at: Instant,
    pool: ThreadPool,
    _lock: File,
}

impl RowSearch {
    /// A search from the first row, with so many threads and bytes of memory. A search backwards needs
    /// single moves, and a goal for the blank.
    pub fn new(
        record: RowRecord,
        (threads, memory): (usize, u64),
        is_backwards: bool,
    ) -> Result<Self> {
        let (dir, lock_path) = (record.path.parent().unwrap_or(Path::new(".")), record.lock_path());
        // NFS gives a shared lock only on a file that is open for reading.
        let open = || File::options().read(true).append(true).create(true).open(&lock_path);
        let lock = fs::create_dir_all(dir).and_then(|()| open());
        let lock = lock.map_err(StoreError::at(&lock_path))?;
        // The lock only tells `status` that the search is live, so a failure is ignored.
        let _ = lock.lock_shared();
        let settings =
            Settings { dir: Some(dir.to_owned()), ..Settings::within(memory / threads as u64) };
        let plane = match is_backwards {
            false => Transposition::new(record.transposition.rules, settings),
            true => Transposition::backwards(record.transposition.rules.literal, settings),
        };
        let (pool, saved_at) = (thread_pool(threads)?, Instant::now());
        Ok(Self { record, plane, is_backwards, played: 0, saved_at, pool, _lock: lock })
    }

    /// Plays the first `rows` rows of the record, rather than finding them again.
    pub fn skip(&mut self, rows: usize) -> Result<()> {
        let goals = self.record.transposition.goals();
        for (row, goal) in self.record.rows.iter().zip(goals).take(rows).skip(self.played) {
            self.plane.play(goal, row)?;
            self.played += 1;
        }
        Ok(())
    }

    /// Finds the next row, and compares it with what is known.
    pub fn next_row(&mut self, stop: &Stop, control: &mut Control) -> Result<Vec<Tile>> {
        let goal = self.record.transposition.goals().get(self.played).copied();
        let (goal, number) = (goal.unwrap_or(Tile(u16::MAX)), self.played + 1);
        let shared = Mutex::new((&mut self.record, &mut self.saved_at, &mut control.observer));
        let observe = |event: Event| {
            let (record, saved_at, observer) = &mut *shared.lock();
            let mut note = |text: String| observer.note(&text);
            match event {
                Event::Resumed(path) => note(format!("row {number}: using {}", path.display())),
                Event::Damaged(path) => {
                    note(format!("{} is damaged, so row {number} starts over", path.display()))
                }
                Event::Searching { length, done: fraction } => {
                    let step = format!("row {number}: trying {length} moves");
                    observer.progress(&Progress::without_rate(&step, fraction));
                    record.progress = Some(StepProgress { step, fraction, seconds_left: None });
                    if saved_at.elapsed() >= SAVE_EVERY {
                        // A failure shows when the row ends.
                        let _ = save(record, saved_at);
                    }
                }
            }
        };
        let found = match self.pool.install(|| self.plane.advance(goal, stop, &observe))? {
            Row::Found(moves) => self.add(moves),
            Row::Unfinished { at_least } => {
                let has_gained = self.plane.has_gained() || stop.is_interrupted();
                Err(RunError::UnfinishedRow { row: number, at_least, has_gained })
            }
        };
        save(&mut self.record, &mut self.saved_at)?;
        let moves = found?;
        self.record.check(&Known::default()).map_err(JobError::Disagreement)?;
        Ok(moves)
    }

    fn add(&mut self, moves: Vec<Tile>) -> Result<Vec<Tile>> {
        let record = &mut self.record;
        (record.progress, self.played) = (None, self.played + 1);
        match record.rows.get(self.played - 1) {
            None if self.is_backwards => return Err(SolveError::FailedReplay.into()),
            None => record.rows.push(moves.clone()),
            Some(earlier) if *earlier != moves => {
                let problem = format!("two searches for row {} found different moves", self.played);
                record.disagreement = Some(problem);
            }
            Some(_) if self.is_backwards => record.confirmed_rows = self.played,
            Some(_) => {}
        }
        Ok(moves)
    }
}

fn save(record: &mut RowRecord, saved_at: &mut Instant) -> Result<(), StoreError> {
    record.seconds += std::mem::replace(saved_at, Instant::now()).elapsed().as_secs_f64();
    record.version = env!("CARGO_PKG_VERSION").into();
    record.commit = env!("SLIDECOUNT_COMMIT").into();
    replace_file(&record.path, &record.to_json())
}
