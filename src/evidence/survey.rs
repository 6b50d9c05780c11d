//! Finding the runs that a user points at: by path, by folder, or by puzzle.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Evidence;
use super::campaign::{PLAN_FILE, SUBMISSION_DIR, SavedPlan};
use crate::config::{ANumber, Config, ConfigError, DerivedSequence, catalogue, read_text};
use crate::engine::SHARED_DIR;
use crate::error::{Result, RunError, refuse};
use crate::job::Control;
use crate::run::{RUNS_DIR, Record, Target, is_puzzle_file};
use crate::store::{RunDirectory, StoreError, has_extension, metadata};

/// Deep enough for `runs/A151943/2x5-single/bitmap`, and no walk of a whole disk.
const MOST_LEVELS: u32 = 3;

/// Whether `path` is the folder where shares keep their tables, which a shell's `*` finds too.
pub fn is_shared_tables(path: &Path) -> bool {
    path.ends_with(SHARED_DIR)
}

/// What [`Evidence::gather`] finds, where a run that cannot be read does not hide the others.
#[derive(Default)]
pub struct Survey {
    pub runs: Vec<Evidence>,
    /// The directories that `extend` works in, with their plans.
    pub plans: Vec<(PathBuf, SavedPlan)>,
    pub errors: Vec<RunError>,
    /// The `.json` files in folders that are no run records.
    passed_over: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    /// How many runs and errors were met, repeats included.
    met: usize,
}

impl Survey {
    /// The readable runs at `paths`, and the last error, which ends the command. Other errors are noted.
    pub fn noted(paths: &[PathBuf], control: &mut Control) -> (Self, Option<RunError>) {
        let mut survey = Self::of(paths);
        for path in survey.passed_over.iter().map(|path| path.display()) {
            control.note(format_args!("passing over {path}, which is not a run record"));
        }
        let last = survey.errors.pop();
        control.note_each(survey.errors.iter().map(|error| format!("slidecount: {error}")));
        (survey, last)
    }

    pub fn of(paths: &[PathBuf]) -> Self {
        let mut survey = Self::default();
        for path in paths.iter().filter(|path| !is_shared_tables(path)) {
            let met = survey.met;
            let is_config = has_extension(path, "toml") || is_puzzle_file(path);
            if !is_config && (Config::is_file(path) || path.is_dir()) {
                survey.visit(path, 0);
            } else if let Err(error) = survey.visit_runs_of(path) {
                survey.fail(error);
            }
            if survey.met == met {
                survey.errors.push(StoreError::NoRun { path: path.clone() }.into());
            }
        }
        if let (0, [path, ..]) = (survey.met + survey.errors.len(), paths) {
            survey.errors.push(StoreError::NoRun { path: path.clone() }.into());
        }
        survey
    }

    /// Takes the runs in `runs/` of the puzzle or the sequence that `name` stands for.
    fn visit_runs_of(&mut self, name: &Path) -> Result<()> {
        let id = name.to_string_lossy().parse::<ANumber>().ok();
        let derived = DerivedSequence::find(name)?;
        let own_dir = Path::new(RUNS_DIR).join(derived.as_ref().map_or("", |it| &it.name));
        let form = match id {
            _ if derived.is_some() => None,
            Some(id) if catalogue::is_transposition(&id.to_string()) => None,
            _ => Some(Target::from(name).puzzle()?.canonical_form()),
        };
        let (mut all, met) = (Self::default(), self.met);
        if metadata(RUNS_DIR.as_ref())?.is_some() {
            all.visit(RUNS_DIR.as_ref(), 0);
        }
        all.runs.retain(|Evidence { path, record, .. }| match &form {
            _ if record.own_name().is_some() => id.map(String::from) == record.own_name(),
            Some(form) => record.config.puzzle.canonical_form() == *form,
            None => derived.is_some() && path.starts_with(&own_dir),
        });
        let paths = Vec::from_iter(all.runs.iter().map(|run| &run.path));
        paths.iter().for_each(|path| self.visit(path, 0));
        all.plans.retain(|(dir, _)| paths.iter().any(|path| path.starts_with(dir)));
        self.plans.append(&mut all.plans);
        // Any run that cannot be read may be of this puzzle.
        self.met += all.errors.len();
        self.errors.append(&mut all.errors);
        if self.met == met {
            refuse!("{RUNS_DIR}/ holds no run of {}; name a run directory", name.display());
        }
        Ok(())
    }

    fn fail(&mut self, error: RunError) {
        self.met += 1;
        self.errors.push(error);
    }

    fn visit(&mut self, path: &Path, level: u32) {
        self.try_visit(path, level).unwrap_or_else(|error| self.fail(error));
    }

    fn try_visit(&mut self, path: &Path, level: u32) -> Result<()> {
        let is_json = has_extension(path, "json");
        let run = match metadata(path)? {
            Some(found) if found.is_dir() => match RunDirectory::open_if_any(path)? {
                None => return self.visit_folder(path, level),
                Some(directory) => Evidence::of_directory(directory),
            },
            Some(found) if found.is_file() && is_json || level == 0 => match read_text(path) {
                Ok(text) if level == 0 || Record::is_meant_in(&text) => {
                    Evidence::of_record(path, Record::parse_any(&text, path)?)
                }
                Err(error) if level == 0 => return Err(error.into()),
                Ok(_) | Err(ConfigError::TooLarge { .. }) => {
                    self.passed_over.push(path.to_owned());
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            },
            None if level == 0 => Evidence::open(path)?,
            _ => return Ok(()),
        };
        self.met += 1;
        // A pipe has no canonical path.
        if self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())) {
            self.runs.push(run);
        }
        Ok(())
    }

    fn visit_folder(&mut self, folder: &Path, level: u32) -> Result<()> {
        if level == MOST_LEVELS {
            return Ok(());
        }
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(StoreError::at(folder))?;
        let mut names = Vec::from_iter(entries.into_iter().map(|entry| entry.file_name()));
        // macOS keeps a file's attributes in a twin whose name starts so.
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"._"));
        names.sort();
        if names.iter().any(|name| name == PLAN_FILE) {
            self.plans.extend(SavedPlan::read(folder).map(|plan| (folder.to_owned(), plan)));
            // The submission's records repeat the runs beside the submission.
            names.retain(|name| !name.to_string_lossy().starts_with(SUBMISSION_DIR));
        }
        names.iter().for_each(|name| self.visit(&folder.join(name), level + 1));
        Ok(())
    }
}
