//! From sequences and a time to submissions.
//!
//! A sequence is confirmed in *stages*: terms, complete tables or rows. A campaign prices the next
//! stages of all its sequences, does the cheapest that give a new term, and writes each sequence's
//! submission whenever a stage is done.
//!
//! `layers`, `family`, `reversals` and `rows` are the kinds of sequence, and each implements the trait in `sequence`.

mod against;
mod campaign;
mod counted;
mod family;
mod folder;
mod layers;
mod load;
mod members;
mod method;
mod reversal;
mod reversals;
mod rows;
mod schedule;
mod sequence;
mod submission;
mod table;
#[cfg(test)]
mod tests;
mod ways;

pub use campaign::{Extended, extend};
pub use table::{Origin, Table, TableEntry, table};
