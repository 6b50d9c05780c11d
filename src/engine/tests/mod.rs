//! The tests of all engines together, and of the driver and the run directory under them.

mod driver;
mod kinds;
mod run_dirs;
pub mod support;
