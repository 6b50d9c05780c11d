//! What a user asks for, with the config, the flags and the catalogue joined.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Provenance, Record};
use crate::config::{Config, EngineChoice, Known, PuzzleOptions, RunOptions, catalogue};
use crate::engine::{self, EngineKind, GivenLayer, RouteOptions, Share};
use crate::error::{Result, RunError, refuse};
use crate::job::Sampler;
use crate::puzzle::Puzzle;
use crate::store::{Identity, Manifest, RunDirectory, metadata};

/// Where run directories go by default.
pub const RUNS_DIR: &str = "runs";
/// What follows the engine in the name of a run with `--renumber`.
pub(crate) const RENUMBERED: &str = "-renumbered";
/// What to do where `--double-check` cannot be used.
pub(crate) const SECOND_ENGINE: &str = "Without --double-check, confirm the terms with a second \
    engine: count them with two values of --engine, then run `slidecount verify`";

/// A puzzle, and how to count it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// What to count.
    pub puzzle: Puzzle,
    /// Terms to compare with, besides the catalogue's.
    pub known: Known,
    /// How to count.
    pub options: RunOptions,
    /// The file that the request was read from, which no output may replace.
    pub(crate) config_file: Option<PathBuf>,
    /// The file that the puzzle was read from, which no output may replace.
    pub(crate) puzzle_file: Option<PathBuf>,
    /// The record that `--first-count` names, once it is read.
    pub(crate) first_count: Option<Record>,
    /// How the puzzle's generators were read, to tell the user.
    pub(crate) reading: Option<String>,
}

impl Request {
    /// A request to count `puzzle`.
    pub fn new(puzzle: Puzzle, options: RunOptions) -> Self {
        let (known, config_file, puzzle_file, first_count, reading) = Default::default();
        Self { puzzle, known, options, config_file, puzzle_file, first_count, reading }
    }

    /// What the config or the A-number `target` asks for, once the flags override it. If the flags
    /// change the puzzle, the config's terms no longer apply.
    pub(crate) fn of_config(
        config: Config,
        target: Option<PathBuf>,
        puzzle_flags: PuzzleOptions,
        flags: RunOptions,
    ) -> Result<Self> {
        let described = config.puzzle.build();
        let puzzle = puzzle_flags.or(config.puzzle);
        let mut request = Self::new(puzzle.build()?, flags.or(config.run));
        request.puzzle_file = puzzle.file().map(Path::to_owned);
        request.reading = puzzle.reading();
        request.config_file = target.filter(|path| Config::is_file(path));
        let is_same = |other: Puzzle| other.canonical_form() == request.puzzle.canonical_form();
        if described.ok().is_none_or(is_same) {
            let catalogued = catalogue::known(&request.puzzle, &Known::default());
            request.known = config.known;
            request.known.sources.retain(|source| !catalogued.sources.contains(source));
        }
        Ok(request)
    }

    /// What the run in `dir` was last asked, except where `changes` differ. A time limit is not
    /// kept.
    pub(crate) fn of_run(dir: &Path, changes: RunOptions) -> Result<Self> {
        let run = RunDirectory::open(dir)?;
        let Manifest { identity, depth, .. } = run.manifest();
        let options = Provenance::of(run.manifest()).options;
        // A product run that `auto` began goes as deep as it can, and one that was named must fit.
        let engine = EngineKind::of(identity)
            .filter(|&it| !it.has_routes() || options.engine_flags().next().is_some());
        // The file may have been corrected since. If the file is gone, the run still has the terms.
        let against = match options.against {
            Some(path) if changes.against.is_none() => metadata(&path)?.map(|_| path),
            _ => None,
        };
        let saved = RunOptions {
            depth: *depth,
            engine: engine.map(EngineChoice::Named),
            no_symmetry: !identity.symmetry,
            renumber: identity.is_renumbered,
            part: Share::of(identity),
            sample: Sampler::size(identity),
            against,
            ..options
        };
        let options = RunOptions { dir: Some(dir.to_owned()), ..changes.or(saved) };
        Ok(Self::new(identity.puzzle.clone(), options))
    }

    /// Whether a config gives the user's terms, even an empty list. These replace a run's own terms.
    pub(crate) fn has_own_terms(&self) -> bool {
        self.config_file.is_some() || !self.known.sources.is_empty()
    }

    /// The engine that the options name or imply, if they do.
    pub(crate) fn required_engine(&self) -> Result<Option<EngineKind>> {
        let options = &self.options;
        let mut required = None;
        for (flag, engine) in options.engine_flags() {
            let first = *required.get_or_insert(engine);
            if first != engine {
                let advice =
                    if options.double_check { format!(". {SECOND_ENGINE}") } else { String::new() };
                refuse!(
                    "{flag} is for the {engine} engine, but this run is for the {first} engine{advice}"
                );
            }
        }
        Ok(required)
    }

    /// Fails if `--renumber` is asked for where it cannot be used.
    pub(crate) fn check_renumber(&self) -> Result<()> {
        let RunOptions { renumber, antipodes, sample, .. } = &self.options;
        if !renumber {
            return Ok(());
        }
        let problem = match self.puzzle.renumbered() {
            None => "is for permutation puzzles; confirm a board with a second --engine",
            Some(other) if other.canonical_form() == self.puzzle.canonical_form() => {
                "gives this puzzle the same moves again; confirm it with a second --engine"
            }
            _ if antipodes.is_some() || sample.is_some() => {
                "gives counts only; leave it out for --antipodes and --sample"
            }
            _ => return Ok(()),
        };
        refuse!("--renumber {problem}")
    }

    /// Fails if the puzzle's classes cannot be counted, or an option asks for positions that the run lacks.
    pub(crate) fn check_positions(&self) -> Result<()> {
        if self.puzzle.classes().is_some() {
            let checked = self.puzzle.check_classes(&self.puzzle.model(true));
            checked.map_err(|error| RunError::Refused(error.to_string()))?;
        }
        let RunOptions { antipodes, sample, no_symmetry, .. } = &self.options;
        let flags = [
            ("--antipodes", antipodes.is_some()),
            ("--sample", sample.is_some()),
            ("--no-symmetry", *no_symmetry),
        ];
        let flag = flags.into_iter().find(|it| it.1 && self.puzzle.classes().is_some());
        if let Some((flag, _)) = flag {
            refuse!("{flag} is for a run that counts positions; leave out --classes");
        }
        let with_routes = self.required_engine()?.filter(|engine| engine.has_routes());
        if let Some(engine) = with_routes.filter(|_| antipodes.is_some()) {
            refuse!("the {engine} engine never forms a position; for --antipodes, use any other");
        }
        Ok(())
    }

    /// Fails if the depth asked for is past the board's limit.
    pub(crate) fn check_depth(&self) -> Result<()> {
        let is_exceeded = |&limit: &u32| self.options.depth.is_none_or(|depth| depth > limit);
        let limit = self.puzzle.max_depth().filter(is_exceeded);
        if let Some((limit, plain)) = limit.zip(self.puzzle.geometry()) {
            refuse!("the {} has no end: give a --depth, up to the limit of {limit}", plain.board);
        }
        Ok(())
    }

    /// What the options ask of an engine that has routes.
    pub(crate) fn route_options(&self) -> RouteOptions {
        let RunOptions { split, double_check, .. } = self.options;
        let must_fit = self.options.engine_flags().any(|(_, engine)| engine.has_routes());
        let layers = self.first_count.iter().flat_map(|record| &record.counts);
        let first_count = layers
            .map(|it| GivenLayer { layer: it.by_end_cell.clone(), splits: it.splits.clone() })
            .collect();
        RouteOptions { split, double_check, first_count, must_fit, ..Default::default() }
    }

    /// Whether a run has nothing left to count for this request.
    pub(crate) fn is_answered_by(&self, manifest: &Manifest) -> bool {
        // A share has no layers to show for its work.
        let has = |depth: u32| {
            manifest.layers.len() > depth as usize
                || manifest.finished && manifest.depth == Some(depth)
        };
        let is_counted = manifest.exhausted || self.options.depth.is_some_and(has);
        is_counted && !self.has_checks_left(manifest)
    }

    fn has_checks_left(&self, manifest: &Manifest) -> bool {
        let asked = self.options.depth.map_or(usize::MAX, |depth| depth as usize + 1);
        let terms = if manifest.exhausted { asked.min(manifest.layers.len()) } else { asked };
        self.options.double_check && engine::double_checked(manifest) < terms
    }

    /// The identity of the run that `engine` would make for this request.
    pub(crate) fn identity(&self, engine: EngineKind) -> Identity {
        let mut identity = Identity::new(self.puzzle.clone(), engine);
        identity.symmetry = !self.options.no_symmetry;
        identity.is_renumbered = self.options.renumber;
        Share::set(&mut identity, self.options.part);
        Sampler::set_size(&mut identity, self.options.sample);
        identity
    }

    /// The directory of the run that `engine` would make for this request.
    pub(crate) fn dir(&self, engine: EngineKind) -> PathBuf {
        if let Some(dir) = &self.options.dir {
            return dir.clone();
        }
        let RunOptions { no_symmetry, renumber, sample, part, .. } = self.options;
        let mut name = format!("-{engine}");
        name.extend(no_symmetry.then_some("-no-symmetry"));
        name.extend(renumber.then_some(RENUMBERED));
        name.extend(sample.map(|size| format!("-sample-{size}")));
        name.extend(part.map(|part| format!("-part-{}-of-{}", part.index(), part.count())));
        let path = |puzzle: String| Path::new(RUNS_DIR).join(puzzle + &name);
        named_dir(path(catalogue::puzzle_name(&self.puzzle)), path(self.puzzle.file_name()))
    }
}

/// The directory with the catalogue's name for a puzzle, unless only the one with the puzzle's `own` name exists.
/// Work begun before the catalogue had the puzzle is there.
pub(crate) fn named_dir(catalogued: PathBuf, own: PathBuf) -> PathBuf {
    if !catalogued.exists() && own.exists() { own } else { catalogued }
}
