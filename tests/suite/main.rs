//! The integration tests, as one program so that they link once.

mod frontier;
mod reference;
mod support;
