//! The integration tests, as one program so that they link once.

mod bitmap;
mod catalogue;
mod command;
mod config;
mod driver;
mod formats;
mod frontier;
mod launcher;
#[cfg(feature = "mpi")]
mod mpi;
mod product;
mod reference;
mod solve;
mod store;
mod support;
