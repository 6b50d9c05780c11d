//! What Python asks about, as the library's targets.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::prelude::*;
use slidecount::config::{Config, ConfigError, Known, Source, TermStatus, ValueError};
use slidecount::{DerivedSequence, PuzzleOptions, Target};

use crate::errors::{InputError, raised};

/// The class `Wanted` of `commands.py`.
#[derive(FromPyObject)]
pub struct Wanted {
    pub name: Option<PathBuf>,
    pub keys: String,
    sequence: Option<Sequence>,
}

/// The class `Sequence` of `sequence.py`.
#[derive(FromPyObject)]
struct Sequence {
    name: String,
    quantity: String,
    offset: u32,
    depth: Option<String>,
    terms: Vec<u64>,
    #[pyo3(attribute("_keys"))]
    keys_of: Py<PyAny>,
}

/// What a sequence's function has raised, if anything. The library sees only that the function failed.
#[derive(Clone, Default)]
pub struct Failure(Arc<Mutex<Option<PyErr>>>);

impl Failure {
    /// The function's own exception if there is one, and otherwise `result`.
    pub fn or<T>(self, result: PyResult<T>) -> PyResult<T> {
        self.0.lock().take().map_or(result, Err)
    }
}

/// The targets, as the puzzle's `options` change them.
pub fn targets(
    all: impl IntoIterator<Item = Wanted>,
    options: &PuzzleOptions,
) -> PyResult<(Vec<Target>, Failure)> {
    let failure = Failure::default();
    let target = |Wanted { name, keys, sequence }| {
        let mut target = match sequence {
            Some(sequence) => sequence.derived(&failure)?.into(),
            None => Target::new(name, Config::from_json(&keys).map_err(raised)?.puzzle),
        };
        target.options = options.clone().or(target.options);
        Ok(target)
    };
    Ok((all.into_iter().map(target).collect::<PyResult<_>>()?, failure))
}

impl Wanted {
    pub fn into_sequence(self) -> PyResult<(DerivedSequence, Failure)> {
        let failure = Failure::default();
        let sequence = match (self.sequence, self.name) {
            (Some(sequence), _) => sequence.derived(&failure)?,
            (_, Some(name)) => DerivedSequence::load(&name).map_err(raised)?,
            _ => {
                return Err(InputError::new_err(
                    "a table is of a sequence over n, not of one puzzle",
                ));
            }
        };
        Ok((sequence, failure))
    }
}

impl Sequence {
    fn derived(self, failure: &Failure) -> PyResult<DerivedSequence> {
        let Self { name, quantity, offset, depth, terms, keys_of } = self;
        let (failure, invalid) =
            (failure.clone(), |error: ValueError| raised(ConfigError::from(error)));
        let puzzle = move |n: usize| {
            // The interpreter may be ending while an interrupted call is still planning.
            let keys = Python::try_attach(|python| {
                keys_of.call1(python, (n,))?.extract::<Option<String>>(python)
            });
            let keys = keys.unwrap_or(Ok(None)).map_err(|error| {
                *failure.0.lock() = Some(error);
                ConfigError::Options(format!("the function failed for n = {n}"))
            });
            keys?.map(|keys| Config::from_json(&keys)?.puzzle.build()).transpose()
        };
        let quantity = quantity.parse().map_err(invalid)?;
        let mut sequence = DerivedSequence::of_function(&name, quantity, offset as usize, puzzle);
        sequence.depth = depth.map(|text| text.parse()).transpose().map_err(invalid)?;
        let source = (!terms.is_empty())
            .then(|| Source::new(&name, TermStatus::Given, offset as usize, terms));
        let id = name.parse().ok().filter(|_| name.starts_with(['A', 'a']));
        Ok(sequence.with_terms(Known { id, sources: Vec::from_iter(source) }))
    }
}
