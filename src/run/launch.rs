//! From a request to a finished run.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::outputs::check_output;
use super::plan::{Planner, earlier_run, soonest};
use super::ranks::{fail_all_ranks, on_rank_0};
use super::{Budget, Provenance, Record, Request, warnings};
use crate::cluster::Cluster;
use crate::config::{Known, RunOptions, TermStatus, catalogue};
use crate::engine::EngineKind;
use crate::error::Result;
use crate::job::{Machine, Observer, Progress, Settings, Stop};
use crate::notation::figures::shell_word;
use crate::puzzle::Layer;
use crate::store::{Manifest, RunDirectory};

/// A request with its engine and its directory chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub(super) request: Request,
    pub(super) engine: EngineKind,
    /// The engine that would best confirm the run's terms.
    second_engine: EngineKind,
    /// The terms of `--against`, from this start or an earlier one.
    against: Known,
    /// Every term that the counts are compared with.
    pub(super) known: Known,
    notes: Vec<String>,
    /// Whether to note each term that no source has.
    pub(crate) notes_new_terms: bool,
}

impl Run {
    /// Decides how to do `request`, and refuses what cannot work. Nothing is written.
    pub fn prepare(mut request: Request, machine: &Machine) -> Result<Self> {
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
        Ok(Self { request, engine, second_engine, against, known, notes, notes_new_terms: true })
    }

    /// Goes on with the run in `dir`, with its earlier options except where `changes` differ.
    /// A time limit is not kept.
    pub fn reopen(dir: &Path, changes: RunOptions, machine: &Machine) -> Result<Self> {
        Self::prepare(Request::of_run(dir, changes)?, machine)
    }

    /// The run directory.
    pub fn dir(&self) -> PathBuf {
        self.request.dir(self.engine)
    }

    /// What to tell the user first: why this engine, and what will not fit.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn budget(&self, machine: &Machine) -> Result<Budget> {
        let request = &self.request;
        Budget::beside_model(request.model_bytes(), &request.options, machine, &self.dir())
    }

    /// The commands that would best confirm the terms.
    pub(super) fn how_to_confirm(&self) -> String {
        let (Request { puzzle, options, .. }, engine) = (&self.request, self.second_engine);
        let second = match &options.dir {
            Some(dir) => format!("{}-{engine}", dir.components().as_path().display()).into(),
            None => Request::new(puzzle.clone(), RunOptions::default()).dir(engine),
        };
        let (first, second) = (shell_word(&self.dir()), shell_word(&second));
        let depth = options.depth.map(|depth| format!(" --depth {depth}")).unwrap_or_default();
        match self.engine.has_routes() {
            true => format!("`slidecount resume {first} --double-check`"),
            false => format!(
                "`slidecount run {first} --engine {engine}{depth} --dir {second}`, then `slidecount verify {first} {second}`"
            ),
        }
    }

    /// Counts the layers, or goes on counting. Each layer is compared with the known terms before
    /// `observer` hears of it. Every rank of `cluster` calls this function.
    pub fn execute(
        &self,
        machine: &Machine,
        cluster: &Cluster,
        stop: &Stop,
        observer: &mut dyn Observer,
    ) -> Result<Manifest> {
        let (options, dir) = (&self.request.options, self.dir());
        let budget = self.budget(machine).map_err(|error| fail_all_ranks(cluster, error))?;
        cluster.barrier()?;
        let processors = cluster.gather(machine.processor.clone())?;
        let provenance = on_rank_0(cluster, || {
            let now = Provenance::now(&self.request, &self.against, machine, &budget);
            let now = now.with_processors(processors);
            let Some(run) = RunDirectory::find(&dir)? else { return Ok(now) };
            let earlier = Provenance::of(run.manifest());
            let is_done = self.request.is_answered_by(run.manifest());
            Ok(if is_done { now.counted_by(earlier) } else { now.with_history(earlier) })
        })?;
        let mut settings = Settings::new(self.request.identity(self.engine), &dir);
        settings.depth = options.depth;
        settings.threads = budget.threads;
        settings.memory = budget.memory_for(self.engine);
        // With no --disk, the driver divides the free space among the ranks that share it.
        settings.disk = options.disk.and(budget.disk);
        settings.checkpoint_every = options.checkpoint_every.unwrap_or(settings.checkpoint_every);
        settings.request = provenance.to_json();
        settings.stop = budget.time.map_or_else(|| stop.clone(), |limit| stop.within(limit));

        let options = self.request.route_options();
        let mut checked = Checked { run: self, observer };
        let manifest = self.engine.drive(&settings, &options, cluster, &mut checked)?;
        // The observer has seen neither the layers past this depth nor the end of the space.
        Record::of(&manifest).check()?;
        Ok(manifest)
    }
}

/// The quickest other engine that fits, or else one that takes every puzzle.
fn second_engine(planner: &Planner, first: EngineKind) -> EngineKind {
    let plain =
        if first == EngineKind::Frontier { EngineKind::Reference } else { EngineKind::Frontier };
    // An engine with routes confirms itself. Trouble in another's directory only costs this advice.
    let fitting = (!first.has_routes()).then(|| planner.engines_that_fit().ok()).flatten();
    fitting.into_iter().flatten().map(|it| it.1).find(|&engine| engine != first).unwrap_or(plain)
}

/// Passes on only the layers that agree with the known terms and the first count.
struct Checked<'a> {
    run: &'a Run,
    observer: &'a mut dyn Observer,
}

impl Observer for Checked<'_> {
    fn layer(&mut self, depth: u32, layer: &Layer) -> Result<(), String> {
        let (Run { known, request, notes_new_terms, .. }, n) = (self.run, depth as usize);
        known.check(n, layer.total())?;
        request.first_count.iter().try_for_each(|first| first.check_layer(n, layer))?;
        self.observer.layer(depth, layer)?;
        if *notes_new_terms && !known.sources.is_empty() && known.status(n) == TermStatus::New {
            self.note(&format!("a({n}) is {}", known.beyond()));
        }
        Ok(())
    }

    fn progress(&mut self, progress: &Progress) {
        self.observer.progress(progress);
    }

    fn note(&mut self, text: &str) {
        self.observer.note(text);
    }
}
