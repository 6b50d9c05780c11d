//! From a request to a finished run.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::choice::{earlier_run, soonest};
use super::outputs::check_output;
use super::provenance::Provenance;
use super::ranks::{fail_all_ranks, on_rank_0};
use super::{Budget, Machine, Planner, Record, Request, RunError, engines, warnings};
use crate::cluster::Cluster;
use crate::config::{Known, RunOptions, catalogue};
use crate::engine::EngineKind;
use crate::job::{Observer, Progress, Settings, Silent, Stop};
use crate::puzzle::{Layer, Puzzle};
use crate::store::{Identity, Manifest, RunDirectory, StoreError};

/// A request with its engine and its directory chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    request: Request,
    engine: EngineKind,
    /// The engine that would best confirm its terms.
    second_engine: EngineKind,
    /// The terms of `--against`, from this start or an earlier one.
    against: Known,
    known: Known,
    notes: Vec<String>,
}

impl Run {
    /// Decides how to do `request`, and refuses what cannot work. Nothing is written.
    pub fn prepare(mut request: Request, machine: &Machine) -> Result<Self, RunError> {
        request.check_depth()?;
        request.check_renumber()?;
        request.check_positions()?;
        request.read_first_count()?;
        let has_own_terms = request.has_own_terms();
        let (config_file, puzzle_file) = (request.config_file.take(), request.puzzle_file.take());
        let mut planner = Planner::quick(&request, machine);
        let mut notes = Vec::from_iter(request.reading.clone());
        let engine = match request.required_engine()? {
            Some(engine) => engine,
            None => {
                let choice = match earlier_run(&request)? {
                    Some(choice) => choice,
                    None => {
                        planner = planner.with_trials_for_choice();
                        soonest(&planner)?
                    }
                };
                notes.push(format!("chose the {} engine: {}", choice.engine, choice.reason));
                choice.engine
            }
        };
        let dir = request.dir(engine);
        if let Some(file) = &request.options.antipodes {
            let inputs = [
                ("the file of --against", request.options.against.as_deref()),
                ("the file of the puzzle", puzzle_file.as_deref()),
                ("the config file", config_file.as_deref()),
            ];
            check_output("--antipodes", file, &dir, &inputs)?;
        }
        RunDirectory::admit(&dir, &request.identity(engine))?;
        let earlier = RunDirectory::find(&dir)?;
        let earlier = earlier.as_ref().map(RunDirectory::manifest);
        let kept = earlier.map(Provenance::of).unwrap_or_default();
        request.keep_first_count(kept.first_count, earlier.map_or(&[], |run| &run.layers))?;

        // The user's terms stay with the run until others replace them, so that leaving them out
        // cannot hide a disagreement.
        let against =
            request.options.against.as_deref().map_or(Ok(kept.against), Known::from_b_file)?;
        let warnings = match earlier.filter(|manifest| request.is_answered_by(manifest)) {
            Some(done) => Vec::from_iter(warnings::unused_split(&request, done)),
            None => warnings::foreseen(&request, machine, &planner, engine)?,
        };
        notes.extend(warnings.iter().map(|text| format!("warning: {text}")));
        if !has_own_terms {
            request.known = request.known.with(&kept.known);
        }
        let known = catalogue::known(&request.puzzle, &request.known.clone().with(&against));
        let second_engine = second_engine(&planner, engine);
        Ok(Self { request, engine, second_engine, against, known, notes })
    }

    /// Goes on with the run in `dir`, with the options that it had except where `changes` differ.
    /// A time limit is not kept.
    pub fn reopen(dir: &Path, changes: RunOptions, machine: &Machine) -> Result<Self, RunError> {
        Self::prepare(Request::of_run(dir, changes)?, machine)
    }

    /// Its directory.
    pub fn dir(&self) -> PathBuf {
        self.request.dir(self.engine)
    }

    /// What to tell the user first: why this engine, and what will not fit.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn identity(&self) -> Identity {
        self.request.identity(self.engine)
    }

    pub(crate) fn options(&self) -> &RunOptions {
        &self.request.options
    }

    pub(crate) fn budget(&self, machine: &Machine) -> Result<Budget, RunError> {
        Budget::beside_model(self.request.model_bytes(), self.options(), machine, &self.dir())
    }

    /// Every term that its counts are compared with.
    pub(crate) fn known(&self) -> &Known {
        &self.known
    }

    /// The engine that would best confirm its terms, and a directory for that run.
    pub(crate) fn second_run(&self) -> (EngineKind, PathBuf) {
        let plain = Request::new(self.request.puzzle.clone(), RunOptions::default());
        let Some(dir) = &self.request.options.dir else {
            return (self.second_engine, plain.dir(self.second_engine));
        };
        let mut beside = dir.components().as_path().as_os_str().to_owned();
        beside.push(format!("-{}", self.second_engine));
        (self.second_engine, beside.into())
    }

    /// Counts the layers, or goes on counting, and compares each with the known terms before
    /// `observer` hears of it. Every rank of `cluster` calls it.
    pub fn execute(
        &self,
        machine: &Machine,
        cluster: &Cluster,
        stop: &Stop,
        observer: &mut dyn Observer,
    ) -> Result<Manifest, RunError> {
        let (options, dir) = (self.options(), self.dir());
        let budget = self.budget(machine);
        let budget = budget.map_err(|error| fail_all_ranks(cluster, error))?;
        cluster.barrier()?;
        let processors = cluster.gather(machine.processor.clone())?;
        let provenance = on_rank_0(cluster, || {
            let now = Provenance::now(&self.request, &self.against, machine, &budget)
                .with_processors(processors);
            Ok(match RunDirectory::find(&dir)?.as_ref().map(RunDirectory::manifest) {
                Some(done) if self.request.is_answered_by(done) => {
                    now.counted_by(Provenance::of(done))
                }
                Some(earlier) => now.with_history(Provenance::of(earlier)),
                None => now,
            })
        })?;
        let mut settings = Settings::new(self.identity(), &dir);
        settings.depth = options.depth;
        settings.threads = budget.threads;
        settings.memory = budget.memory_for(self.engine);
        // With no --disk, the driver divides the free space among the ranks that share it.
        settings.disk = options.disk.and(budget.disk);
        settings.checkpoint_every = options.checkpoint_every.unwrap_or(settings.checkpoint_every);
        settings.request = provenance.to_json();
        settings.stop = budget.time.map_or_else(|| stop.clone(), |limit| stop.within(limit));

        let first_count = self.request.first_count.as_ref();
        let mut checked = Checked { known: &self.known, first_count, observer };
        let manifest =
            engines::drive(self.engine, &self.request, &settings, cluster, &mut checked)?;
        // The observer has seen neither the layers past this depth nor the end of the space.
        Record::of(&manifest).check()?;
        Ok(manifest)
    }
}

/// The product engine confirms its own terms. For another, it is the quickest other one that fits.
fn second_engine(planner: &Planner, first: EngineKind) -> EngineKind {
    let takes_every_puzzle = match first {
        EngineKind::Product => return first,
        EngineKind::Frontier => EngineKind::Reference,
        EngineKind::Bitmap | EngineKind::Reference => EngineKind::Frontier,
    };
    // Trouble in another engine's directory only costs this advice.
    let fitting = planner.engines_that_fit().unwrap_or_default().into_iter();
    fitting.map(|(_, engine)| engine).find(|&engine| engine != first).unwrap_or(takes_every_puzzle)
}

/// The terms a(0), a(1), ... of `puzzle`, up to `depth` or to the end.
///
/// It takes the fastest engine and the default budgets, and works in a temporary directory. A long
/// search wants a [`Run`], which can be stopped and resumed.
///
/// ```
/// let terms = slidecount::count(&"3x3x3".parse()?, Some(5))?;
/// assert_eq!(terms, [1, 3, 9, 30, 102, 324]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn count(puzzle: &Puzzle, depth: Option<u32>) -> Result<Vec<u64>, RunError> {
    let dir = tempfile::tempdir().map_err(StoreError::at(&std::env::temp_dir()))?;
    let options = RunOptions { depth, dir: Some(dir.path().into()), ..RunOptions::default() };
    let machine = Machine::detect();
    let run = Run::prepare(Request::new(puzzle.clone(), options), &machine)?;
    Ok(run.execute(&machine, &Cluster::alone(), &Stop::new(), &mut Silent)?.terms())
}

/// Passes on only the layers that agree with the known terms and the first count.
struct Checked<'a> {
    known: &'a Known,
    first_count: Option<&'a Record>,
    observer: &'a mut dyn Observer,
}

impl Observer for Checked<'_> {
    fn layer(&mut self, depth: u32, layer: &Layer) -> Result<(), String> {
        self.known.check(depth as usize, layer.total())?;
        self.first_count.map_or(Ok(()), |first| first.check_layer(depth as usize, layer))?;
        self.observer.layer(depth, layer)
    }

    fn progress(&mut self, progress: &Progress) {
        self.observer.progress(progress);
    }

    fn note(&mut self, text: &str) {
        self.observer.note(text);
    }
}
