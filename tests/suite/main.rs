//! The integration tests, as one program so that they link once.

mod bitmap;
mod frontier;
mod product;
mod reference;
mod support;
