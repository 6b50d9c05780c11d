//! The tests of the library's public items.

mod commands;
mod graphs;
mod solve;
mod terms;
mod words;
