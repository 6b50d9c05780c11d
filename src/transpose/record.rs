//! The record of a transposition: its rows so far, as JSON beside its checkpoints.

use std::fmt;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{MAX_GOAL, Rules, Settings, Transposition};
use crate::config::{ANumber, ConfigError, Known, catalogue, read_text};
use crate::error::Result;
use crate::puzzle::{Metric, Tile};
use crate::store::{StepProgress, metadata};

/// The sequence whose rows each add an antidiagonal. The rows of the other sequence each add a tile.
const BY_ANTIDIAGONALS: &str = "A349244";
const LITERAL: &str = "-literal";
/// Both searches for a row take about `SECONDS` times e to the power of `GROWTH` times the root of
/// the tiles that the row newly places and of its goal. The formula is fitted to the recorded rows.
const SECONDS: f64 = 4e-4;
const GROWTH: f64 = 0.95;

/// Which rows are wanted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// The sequence whose goals these are, if they are not listed.
    pub sequence: Option<ANumber>,
    pub goals: Vec<Tile>,
    pub rules: Rules,
}

impl Variant {
    /// A sequence by its A-number, or by that and `-literal` for its other reading.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let (id, literal) = name.strip_suffix(LITERAL).map_or((&*name, false), |id| (id, true));
        let sequence = Some(id.parse().ok().filter(|_| catalogue::is_transposition(id))?);
        Some(Self { sequence, goals: Vec::new(), rules: Rules { literal, ..Rules::default() } })
    }

    pub fn goals(&self) -> Vec<Tile> {
        match self.sequence {
            Some(id) if id.to_string() == BY_ANTIDIAGONALS => {
                let goals = (1..).map(|n| n * (n + 3) / 2);
                goals.take_while(|&goal| goal <= MAX_GOAL).map(Tile).collect()
            }
            Some(_) => (1..=MAX_GOAL).map(Tile).collect(),
            None => self.goals.clone(),
        }
    }

    /// About the processor time to find and confirm so many rows.
    pub fn seconds(&self, rows: usize) -> f64 {
        let goals =
            Vec::from_iter([0.0].into_iter().chain(self.goals().iter().map(|it| f64::from(it.0))));
        let row = |pair: &[f64]| SECONDS * (GROWTH * ((pair[1] - pair[0]) * pair[1]).sqrt()).exp();
        goals.windows(2).take(rows).map(row).sum()
    }

    /// The published and the recorded terms. Only the default rules have an entry.
    pub fn known(&self) -> Known {
        catalogue::known_moves(&self.to_string())
    }
}

impl fmt::Display for Variant {
    /// A name that suits a file, such as `A349244-literal`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sequence {
            Some(id) => id.fmt(f)?,
            None => {
                let bytes = Vec::from_iter(self.goals.iter().flat_map(|it| it.0.to_le_bytes()));
                write!(f, "goals-{:016x}", xxh3_64(&bytes))?;
            }
        }
        let Rules { literal, free_blank, metric } = self.rules;
        let words =
            [(literal, LITERAL), (free_blank, "-free-blank"), (metric == Metric::Multi, "-multi")];
        words.iter().filter(|word| word.0).try_for_each(|word| f.write_str(word.1))
    }
}

/// What the searches for a variant have found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RowRecord {
    #[serde(skip)]
    pub path: PathBuf,
    pub transposition: Variant,
    pub version: String,
    pub commit: String,
    /// The tiles that each row moves.
    pub rows: Vec<Vec<Tile>>,
    /// How many rows a search backwards has found too.
    pub confirmed_rows: usize,
    /// The row in progress, unless the last search found all that it was asked for.
    pub progress: Option<StepProgress>,
    /// Time on the clock, over all starts.
    pub seconds: f64,
    /// How two searches for one row differed.
    pub disagreement: Option<String>,
}

impl RowRecord {
    /// The record of a variant in `dir`, which is empty if there is none.
    pub fn open(dir: &Path, transposition: Variant) -> Result<Self> {
        let path = dir.join(format!("{transposition}.json"));
        Ok(match metadata(&path)? {
            Some(_) => Self::parse(&read_text(&path)?, &path)?,
            None => Self { path, transposition, ..Self::default() },
        })
    }

    /// Whether `text` has the keys of such a record, be it whole or damaged.
    pub fn is_meant_in(text: &str) -> bool {
        text.contains("\"transposition\"") && text.contains("\"rules\"")
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        let invalid =
            |it: String| ConfigError::invalid(path, None, format!("not a run record: {it}"));
        let record: Self = serde_json::from_str(text).map_err(|it| invalid(it.to_string()))?;
        let Variant { sequence, rules, .. } = &record.transposition;
        let can_go_backwards = Rules { literal: false, ..*rules } == Rules::default();
        if let Some(id) = sequence.filter(|id| !catalogue::is_transposition(&id.to_string())) {
            Err(invalid(format!("{id} is no transposition")))
        } else if record.rows.len() > record.transposition.goals().len() {
            Err(invalid("it has more rows than goals".into()))
        } else if record.confirmed_rows > if can_go_backwards { record.rows.len() } else { 0 } {
            Err(invalid("it calls rows confirmed that no search backwards can have found".into()))
        } else {
            Ok(Self { path: path.to_owned(), ..record })
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string() + "\n"
    }

    /// The file that a search holds a shared lock on.
    pub(super) fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }

    pub fn is_live(&self) -> bool {
        // NFS gives an exclusive lock only on a file that is open for writing.
        let path = self.lock_path();
        let lock = File::options().write(true).open(&path).or_else(|_| File::open(&path));
        lock.is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// The moved tiles of the first `rows` rows, from n = 1.
    pub fn terms(&self, rows: usize) -> Vec<u64> {
        self.rows.iter().take(rows).flatten().map(|tile| tile.0.into()).collect()
    }

    /// Replays the rows, and compares them with the known terms and those of `against`.
    pub fn check(&self, against: &Known) -> Result<(), String> {
        self.disagreement.clone().map_or(Ok(()), Err)?;
        let mut plane = Transposition::new(self.transposition.rules, Settings::default());
        for (number, (row, goal)) in (1..).zip(self.rows.iter().zip(self.transposition.goals())) {
            plane.play(goal, row).map_err(|_| format!("row {number} does not reach its goal"))?;
        }
        let known = self.transposition.known().with(against);
        (1..).zip(self.terms(usize::MAX)).try_for_each(|(n, term)| known.check(n, term))
    }
}
