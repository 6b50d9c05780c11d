//! The run record: a run's counts and how they were made, as JSON that outlives its directory.

use std::collections::BTreeSet;
use std::path::Path;

use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::to_raw_value;

use super::Provenance;
use crate::config::{ANumber, ConfigError, Known, TermStatus, catalogue, read_text};
use crate::engine::{self, EngineKind};
use crate::error::Result;
use crate::job::{JobError, Machine, Sampler};
use crate::notation::figures::plural;
use crate::puzzle::{Board, Layer, Metric, Puzzle};
use crate::store::{Effort, Identity, Manifest, RunDirectory, StepProgress, metadata};
use crate::transpose::RowRecord;

/// The version of the record's format that this release writes.
const RECORD_FORMAT: u32 = 2;

/// What a run found, and how.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this format.
    pub(crate) format: u32,
    /// The sequence, if it has an A-number.
    pub sequence: Option<ANumber>,
    /// The version of slidecount that counted.
    pub(crate) version: String,
    /// The commit that slidecount was built from.
    pub(crate) commit: String,
    /// Other builds that did some of the work.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_commits: Vec<String>,
    /// What was counted, and with what settings.
    #[serde(serialize_with = "on_one_line")]
    pub(crate) config: RecordedConfig,
    #[serde(serialize_with = "on_one_line")]
    pub(crate) machine: Machine,
    /// Other processors that did some of the work.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_processors: Vec<String>,
    /// When the run first started, in UTC.
    pub(crate) started: String,
    #[serde(serialize_with = "on_one_line")]
    pub(crate) time: Effort,
    /// The user's own terms, from a config or from `--against`.
    #[serde(default, skip_serializing_if = "has_no_source", serialize_with = "on_one_line")]
    pub(crate) known: Known,
    /// The disagreement that stopped the run, until it is resolved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) disagreement: Option<String>,
    /// Whether the layers hold every position.
    pub complete: bool,
    /// The layers from depth 0, or the moves of a transposition from the first.
    #[serde(serialize_with = "one_a_line")]
    pub(crate) counts: Vec<RecordedLayer>,
    /// The rows of a transposition, which has a file format of its own.
    #[serde(skip)]
    rows: Option<RowRecord>,
}

/// The settings of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordedConfig {
    pub puzzle: Puzzle,
    #[serde(deserialize_with = "engine_name")]
    pub engine: String,
    /// Whether the engine could use symmetry.
    pub symmetry: bool,
    /// Whether the places were shuffled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub renumbered: bool,
    /// The last depth at which another run's count stood for the product engine's first route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_count_to: Option<usize>,
    /// The depth asked for.
    pub depth: Option<u32>,
    /// The threads of each process.
    pub threads: usize,
    /// The memory budget of each process, in bytes.
    pub memory: u64,
    /// How many shares were merged, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shares: Option<usize>,
    /// How many positions of each layer were asked for, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<usize>,
}

/// One layer of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordedLayer {
    /// The depth.
    pub n: usize,
    pub count: u64,
    /// Who else had the count when the record was written.
    #[serde(rename = "standing")]
    pub status: TermStatus,
    /// Whether both routes of the product engine agreed, or the second route and a first count.
    #[serde(default)]
    pub double_checked: bool,
    /// The verdict of the export that wrote the record. The verdict is never read back, since it may
    /// rest on other runs.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<bool>,
    /// The product engine's splits on the first route, for which a first count may stand.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub splits: BTreeSet<u32>,
    /// The count for each cell that the blank ends in, in the order of the puzzle's grid.
    pub by_end_cell: Layer,
    /// Some of the layer's positions, drawn without bias.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sample: Vec<String>,
}

impl Record {
    /// The record of a checkpoint.
    pub fn of(manifest: &Manifest) -> Self {
        let provenance = Provenance::of(manifest);
        let identity = &manifest.identity;
        let own = provenance.known.with(&provenance.against).into_given();
        let known = catalogue::known(&identity.puzzle, &own);
        let (double_checked, splits) = (engine::double_checked(manifest), engine::splits(manifest));
        let samples = |n: usize| manifest.samples.as_ref()?.layers.get(n);
        let layer = |(n, layer): (usize, &Layer)| RecordedLayer {
            n,
            count: layer.total(),
            status: known.status(n),
            double_checked: n < double_checked,
            confirmed: None,
            splits: splits.get(n).cloned().unwrap_or_default(),
            by_end_cell: layer.clone(),
            sample: samples(n).into_iter().flatten().map(|it| it.1.clone()).collect(),
        };
        let mut time = manifest.effort;
        for seconds in [&mut time.wall_seconds, &mut time.cpu_seconds] {
            *seconds = (*seconds * 1e3).round() / 1e3;
        }
        Self {
            format: RECORD_FORMAT,
            sequence: known.id,
            version: provenance.version,
            commit: provenance.commit,
            other_commits: provenance.other_commits,
            config: RecordedConfig {
                puzzle: identity.puzzle.clone(),
                engine: identity.engine.clone(),
                symmetry: identity.symmetry,
                renumbered: identity.is_renumbered,
                first_count_to: engine::last_given(manifest),
                depth: manifest.depth,
                threads: provenance.threads,
                memory: provenance.memory,
                shares: provenance.shares,
                sample: Sampler::size(identity),
            },
            machine: provenance.machine,
            other_processors: provenance.other_processors,
            started: provenance.started,
            time,
            known: Known { id: None, ..own },
            disagreement: manifest.disagreement.clone(),
            complete: manifest.exhausted,
            counts: manifest.layers.iter().enumerate().map(layer).collect(),
            rows: None,
        }
    }

    /// The record of a transposition. A move counts as double-checked once a search backwards has found it.
    fn of_rows(rows: RowRecord) -> Result<Self, ConfigError> {
        let plane = Puzzle::new(Board::QuarterPlane, None, Vec::new(), Metric::Single)?;
        let mut record = Self::of(&Manifest::new(Identity::new(plane, "transposition")));
        let confirmed = rows.terms(rows.confirmed_rows).len();
        let term = |(n, count)| {
            let double_checked = n <= confirmed;
            RecordedLayer { n, count, double_checked, ..Default::default() }
        };
        record.counts = (1..).zip(rows.terms(usize::MAX)).map(term).collect();
        record.time.wall_seconds = rows.seconds;
        Ok(Self { sequence: rows.transposition.sequence, rows: Some(rows), ..record })
    }

    /// The record of a run directory, with the layers that a live run has counted since its checkpoint.
    pub(crate) fn of_directory(directory: &RunDirectory) -> Self {
        let mut record = Self::of(&directory.current());
        // The checkpoint may lack some of those layers' splits, and of their samples.
        let live_layers = record.counts.iter_mut().skip(directory.manifest().layers.len());
        live_layers.for_each(|layer| (layer.splits, layer.sample) = Default::default());
        record
    }

    /// The record of the layers in a run directory or in a file.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Ok(match metadata(path)?.is_some_and(|found| found.is_dir()) {
            true => Self::of_directory(&RunDirectory::open(path)?),
            false => Self::read(path)?,
        })
    }

    /// The record in a file.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        Self::parse(&read_text(path)?, path)
    }

    /// The record in `text`, which came from the file at `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let invalid = |problem| ConfigError::invalid(path, None, problem);
        let unreadable = |error| invalid(format!("not a run record: {error}"));
        let Version { format } = serde_json::from_str(text).map_err(unreadable)?;
        if format > RECORD_FORMAT {
            let problem = format!("its format {format} is newer than this slidecount reads");
            return Err(invalid(problem));
        }
        let record: Self = serde_json::from_str(text).map_err(unreadable)?;
        match record.impossibility() {
            Some(problem) => Err(invalid(format!("no run can have written it: {problem}"))),
            None => Ok(record),
        }
    }

    /// The record of layers or of a transposition in `text`, which came from the file at `path`.
    pub(crate) fn parse_any(text: &str, path: &Path) -> Result<Self, ConfigError> {
        if RowRecord::is_meant_in(text) {
            Self::of_rows(RowRecord::parse(text, path)?)
        } else {
            Self::parse(text, path)
        }
    }

    /// Anything in the record that no run could have written. Each case would pass for a confirmation.
    fn impossibility(&self) -> Option<String> {
        let RecordedConfig { puzzle, renumbered, first_count_to, shares, .. } = &self.config;
        let (model, engine) = (puzzle.model(false), self.engine()?);
        let cells = model.mode_count();
        let is_misplaced =
            |n: &usize| self.counts[*n].n != *n || self.counts[*n].by_end_cell.cells() > cells;
        let has_routes = first_count_to.or(*shares).is_some()
            || self.counts.iter().any(|layer| layer.double_checked || !layer.splits.is_empty());
        let has_gap =
            self.counts.windows(2).any(|it| it[1].double_checked && !it[0].double_checked);
        if let Some(n) = (0..self.counts.len()).find(is_misplaced) {
            Some(format!("layer {n} is missing, or does not fit the board"))
        } else if has_routes && !engine.has_routes() {
            Some(format!("the {engine} engine has no double check, splits, shares or first count"))
        } else if !engine.takes(&model) {
            Some(format!("the {engine} engine cannot count its puzzle"))
        } else if has_gap {
            Some("a layer is double-checked, but the one before it is not".into())
        } else if *renumbered && !engine.can_renumber() {
            Some(format!("the {engine} engine does not renumber"))
        } else if *renumbered && puzzle.renumbered().is_none() {
            Some("only a permutation puzzle can be renumbered".into())
        } else if self.complete && (self.counts.is_empty() || puzzle.max_depth().is_some()) {
            Some("it is marked complete, but its layers cannot be all".into())
        } else {
            None
        }
    }

    /// The engine that counted the layers.
    pub fn engine(&self) -> Option<EngineKind> {
        EngineKind::named(&self.config.engine)
    }

    /// The n of the first term.
    pub fn first(&self) -> usize {
        self.rows.iter().len()
    }

    /// Whether `text` has the keys of a record, be it whole or damaged.
    pub(crate) fn is_meant_in(text: &str) -> bool {
        let has = |key: &str| text.contains(&format!("\"{key}\""));
        has("by_end_cell")
            || has("format") && has("sequence") && has("commit")
            || RowRecord::is_meant_in(text)
    }

    /// The record with more terms of the user's, and each term's status as of today.
    pub(crate) fn updated(mut self, against: &Known) -> Self {
        self.known = Known { id: None, ..self.known.with(against).into_given() };
        (self.format, self.sequence) = (RECORD_FORMAT, self.sequence.or(against.id));
        let known = self.all_known();
        self.sequence = known.id;
        self.counts.iter_mut().for_each(|layer| layer.status = known.status(layer.n));
        self
    }

    /// Replaces the user's terms in the record with `given`.
    pub(crate) fn replace_terms(&mut self, given: Known) {
        self.sequence = catalogue::known(&self.config.puzzle, &given).id;
        self.known = Known { id: None, ..given.into_given() };
    }

    /// The text of the record's file.
    pub fn to_json(&self) -> String {
        let of_layers = || serde_json::to_string_pretty(self).unwrap_or_default() + "\n";
        self.rows.as_ref().map_or_else(of_layers, RowRecord::to_json)
    }

    /// The terms, from the first.
    pub fn terms(&self) -> Vec<u64> {
        self.counts.iter().map(|layer| layer.count).collect()
    }

    /// The A-number, or else the name of the puzzle or of the transposition.
    pub fn sequence_name(&self) -> String {
        match (&self.rows, self.sequence) {
            (Some(rows), _) => rows.transposition.to_string(),
            (None, Some(id)) => id.into(),
            (None, None) => catalogue::puzzle_name(&self.config.puzzle),
        }
    }

    /// The name of the sequence, if the terms are not the layers of the record's puzzle.
    pub(crate) fn own_name(&self) -> Option<String> {
        Some(self.rows.as_ref()?.transposition.to_string())
    }

    /// How far the terms go, in words.
    pub(crate) fn extent(&self) -> String {
        match (&self.rows, self.counts.last()) {
            (Some(rows), _) => format!("{} replayed", plural(rows.rows.len(), "row")),
            (_, None) => "no terms yet".into(),
            _ if self.complete => "complete".into(),
            (_, Some(last)) => format!("to depth {}", last.n),
        }
    }

    /// Whether a process is working on the record's file, and the work that the file says is unfinished.
    pub(crate) fn progress(&self) -> (bool, Option<StepProgress>) {
        self.rows.as_ref().map_or((false, None), |rows| (rows.is_live(), rows.progress.clone()))
    }

    /// What the terms are of: a transposition, or else the `puzzle` after its A-number.
    pub(crate) fn title(&self, id: Option<ANumber>, puzzle: impl std::fmt::Display) -> String {
        match &self.rows {
            Some(rows) => format!("{}: transposing the quarter plane", rows.transposition),
            None => Known { id, ..Known::default() }.titled(puzzle),
        }
    }

    /// What the catalogue, `results/` and the user know of the sequence.
    pub(crate) fn all_known(&self) -> Known {
        self.known_with(&Known { id: self.sequence, ..self.known.clone() })
    }

    /// What the catalogue and `results/` know of the sequence, and these terms of the user's.
    pub(crate) fn known_with(&self, own: &Known) -> Known {
        let of_layers = || catalogue::known(&self.config.puzzle, own);
        self.rows.as_ref().map_or_else(of_layers, |rows| rows.transposition.known().with(own))
    }

    /// Fails with the first disagreement, if there is one.
    pub(crate) fn check(&self) -> Result<(), JobError> {
        let first = self.disagreements(&self.all_known()).into_iter().next();
        first.map_or(Ok(()), |(_, problem)| Err(JobError::Disagreement(problem)))
    }

    /// Each way in which the record contradicts `known`, the known total or itself, with the n at fault.
    pub(crate) fn disagreements(&self, known: &Known) -> Vec<(Option<usize>, String)> {
        if let Some(rows) = &self.rows {
            return Vec::from_iter(rows.check(known).err().map(|problem| (None, problem)));
        }
        let mut found = Vec::new();
        for &RecordedLayer { n, count, ref by_end_cell, .. } in &self.counts {
            let sum: u128 = by_end_cell.ends().map(|(_, count)| u128::from(count)).sum();
            let problem = || format!("a({n}) is {count}, but its end cells add up to {sum}");
            found.extend((sum != count.into()).then(|| (Some(n), problem())));
            found.extend(known.check(n, count).err().map(|problem| (Some(n), problem)));
        }
        if self.complete {
            found.extend(known.check_end(self.counts.len()).err().map(|problem| (None, problem)));
        }
        let sum: u128 = self.terms().into_iter().map(u128::from).sum();
        if let Some(total) = self.config.puzzle.known_total()
            && (sum > total || self.complete && sum < total)
        {
            let source = self.config.puzzle.source_of_total();
            found.push((None, format!("the layers add up to {sum}, but {source} = {total}")));
        }
        if let Some(kept) = &self.disagreement
            && !found.iter().any(|(_, problem)| kept.contains(problem))
        {
            found.push((None, kept.clone()));
        }
        found
    }
}

/// Takes only the exact name of an engine, since two spellings would pass for two engines.
fn engine_name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    EngineKind::deserialize(input).map(|engine| engine.to_string())
}

fn has_no_source(known: &Known) -> bool {
    known.sources.is_empty()
}

fn on_one_line<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    to_raw_value(value).map_err(S::Error::custom)?.serialize(serializer)
}

fn one_a_line<S: Serializer>(layers: &[RecordedLayer], serializer: S) -> Result<S::Ok, S::Error> {
    let lines: Result<Vec<_>, _> = layers.iter().map(to_raw_value).collect();
    lines.map_err(S::Error::custom)?.serialize(serializer)
}
