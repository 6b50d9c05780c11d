//! The native module of the Python package. Options come in as JSON objects of config keys, and results go out
//! as the JSON that the command prints.

mod errors;
mod target;
mod worker;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Command, FromArgMatches};
use parking_lot::Mutex;
use pyo3::prelude::*;
use slidecount::config::{Config, Positions};
use slidecount::solve::{Event, Notation, Options, Solver};
use slidecount::{ExtendOptions, RunError, RunReport, Term, VerifyOptions, VerifyReport};

use errors::{InputError, raised};
use target::{Wanted, targets};
use worker::work;

/// The last solver and its flags, so that the next call finds the tables loaded.
static SOLVER: Mutex<Option<(Vec<String>, Solver)>> = Mutex::new(None);

fn config(keys: &str) -> PyResult<Config> {
    Config::from_json(keys).map_err(raised)
}

/// The options that some flags of the command give.
fn from_flags<T: Args + FromArgMatches>(flags: &[String]) -> PyResult<T> {
    let command =
        T::augment_args(Command::new("slidecount").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags).and_then(|it| T::from_arg_matches(&it)).map_err(|error| {
        let text = error.to_string();
        InputError::new_err(
            text.lines().next().unwrap_or("").trim_start_matches("error: ").to_owned(),
        )
    })
}

#[derive(Args)]
struct SolveFlags {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    notation: Notation,
    #[arg(long)]
    goal: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[pymodule]
mod _native {
    use super::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and returns its exit code.
    #[pyfunction]
    fn command(python: Python, words: Vec<OsString>) -> u8 {
        python.detach(|| slidecount::cli::run_command(&words))
    }

    /// Waits for any interrupted call to finish its checkpoint.
    #[pyfunction]
    fn finish(python: Python) -> PyResult<()> {
        worker::finish(python)
    }

    /// The puzzle of some keys, in words.
    #[pyfunction]
    fn describe(keys: &str) -> PyResult<String> {
        Ok(config(keys)?.puzzle.build().map_err(raised)?.to_string())
    }

    #[pyfunction]
    fn count(
        wanted: Wanted,
        keys: &str,
        scratch: PathBuf,
        listener: &Bound<PyAny>,
    ) -> PyResult<String> {
        let Config { puzzle, run, extend, .. } = config(keys)?;
        if extend != ExtendOptions::default() {
            return Err(InputError::new_err(
                "time and author are for extend; a count takes a time_limit",
            ));
        }
        let (mut targets, failure) = targets([wanted], &puzzle)?;
        failure.or(work(listener, move |control| {
            slidecount::run_in_scratch(targets.remove(0), run, &scratch, control)
                .map(RunReport::from)
        }))
    }

    #[pyfunction]
    fn plan(wanted: Wanted, keys: &str, listener: &Bound<PyAny>) -> PyResult<String> {
        let Config { puzzle, run, mut plan, .. } = config(keys)?;
        let (mut targets, failure) = targets([wanted], &puzzle)?;
        plan.json = true;
        failure.or(work(listener, move |control| {
            slidecount::plan(targets.remove(0), run, plan, control)
        }))
    }

    #[pyfunction]
    fn extend(wanted: Vec<Wanted>, keys: &str, listener: &Bound<PyAny>) -> PyResult<String> {
        let Config { puzzle, run, extend, .. } = config(keys)?;
        let (targets, failure) = targets(wanted, &puzzle)?;
        failure.or(work(listener, move |control| {
            slidecount::extend(targets, run, extend, control).map_err(|partial| partial.error)
        }))
    }

    #[pyfunction]
    fn table(wanted: Wanted, runs: Vec<PathBuf>, listener: &Bound<PyAny>) -> PyResult<String> {
        let (sequence, failure) = wanted.into_sequence()?;
        failure.or(work(listener, move |control| slidecount::table(&[sequence], &runs, control)))
    }

    #[pyfunction]
    fn verify(runs: Vec<PathBuf>, flags: Vec<String>, listener: &Bound<PyAny>) -> PyResult<String> {
        let options: VerifyOptions = from_flags(&flags)?;
        work(listener, move |control| match slidecount::verify(&runs, &options, control) {
            Ok(all) => Ok(Vec::from_iter(all.iter().map(VerifyReport::from))),
            Err(partial) => {
                let problems = partial.found.iter().flat_map(|it| &it.report.disagreements);
                Err(RunError::Advised(
                    partial.error.into(),
                    problems.map(|it| format!("\n{it}")).collect(),
                ))
            }
        })
    }

    #[pyfunction]
    fn solve(
        wanted: Wanted,
        position: String,
        flags: Vec<String>,
        listener: &Bound<PyAny>,
    ) -> PyResult<String> {
        let SolveFlags { notation, goal, options } = from_flags(&flags)?;
        let (name, puzzle) = (wanted.name, config(&wanted.keys)?.puzzle);
        work(listener, move |control| {
            let problem = Positions { goal, puzzle, ..Positions::default() }
                .one(name.as_deref(), &position)?;
            if notation == Notation::Udlr && !problem.has_letters() {
                return Err(RunError::Refused(
                    "the notation udlr needs one blank, and a box of two axes".into(),
                ));
            }
            let kept = SOLVER.lock().take().filter(|(own, _)| *own == flags);
            let mut solver =
                kept.map_or_else(|| Solver::new(options.clone()), |(_, solver)| solver);
            let (stop, observer) = (&control.stop, Mutex::new(&mut control.observer));
            let report = |event: Event| observer.lock().note(&event.to_string());
            let solution = options.pool()?.install(|| solver.solve(&problem, stop, &report));
            *SOLVER.lock() = Some((flags, solver));
            Ok(solution?.report(notation))
        })
    }

    /// An SVG of some terms, which are the JSON of a count's `verdicts`.
    #[pyfunction]
    fn plot(name: &str, puzzle: &str, terms: &str) -> PyResult<String> {
        let terms: Vec<Term> =
            serde_json::from_str(terms).map_err(|it| InputError::new_err(it.to_string()))?;
        Ok(slidecount::plot(name, puzzle, &terms))
    }
}
