//! Checking runs against the known terms, against each other and against their files.

mod files;
mod sequences;
mod witnesses;

pub use files::{FileCheck, check_files};
pub use sequences::{Confirmation, SequenceReport, TermReport, cross_check};
