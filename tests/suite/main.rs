//! The tests of the command and of the public library, as one program so that they link once.

mod command;
#[allow(dead_code)]
#[path = "../../src/engine/tests/support/files.rs"]
mod files;
mod formats;
mod kills;
mod launcher;
mod library;
#[cfg(feature = "mpi")]
mod mpi;
mod platforms;
