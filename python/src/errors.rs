//! The library's errors as Python's exceptions.

use pyo3::{PyErr, import_exception};
use slidecount::RunError;
use slidecount::cluster::FaultKind;
use slidecount::solve::SolveError;

import_exception!(slidecount.errors, Error);
import_exception!(slidecount.errors, InputError);
import_exception!(slidecount.errors, DisagreementError);
import_exception!(slidecount.errors, NoDiskError);
import_exception!(slidecount.errors, StoppedError);
import_exception!(slidecount.errors, UnsolvableError);

/// The exception for an error, with the message that the command prints.
pub fn raised(error: impl Into<RunError>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error.kind() {
        _ if matches!(error, RunError::Solve(SolveError::Unsolvable)) => {
            UnsolvableError::new_err(message)
        }
        FaultKind::BadRequest => InputError::new_err(message),
        FaultKind::Disagreement => DisagreementError::new_err(message),
        FaultKind::NoDisk => NoDiskError::new_err(message),
        FaultKind::Stopped | FaultKind::NoProgress => StoppedError::new_err(message),
        _ => Error::new_err(message),
    }
}
