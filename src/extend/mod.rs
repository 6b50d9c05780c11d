//! From sequences and a time to submissions.
//!
//! A sequence is confirmed in *stages*: terms, complete tables or rows. A campaign prices the next
//! stages of all its sequences, does the cheapest that give a new term, and writes each sequence's
//! submission whenever a stage is done.
//!
//! | file | job |
//! |---|---|
//! | `sequence` | what a kind of sequence implements; `layers`, `family` and `rows` are the kinds |
//! | `ways`, `counted` | which runs confirm a layer count together, and what each has counted |
//! | `schedule` | which stages fit the time, and in what order |
//! | `submission`, `method` | the files that go to the OEIS, and the note on them |
//! | `folder`, `against` | what a sequence's directory keeps: those files, and the user's terms |
//! | `table` | the terms of a sequence over n from the runs at hand, with no campaign |
//! | `load`, `campaign` | reading what is asked, and doing it on all ranks |

mod against;
mod campaign;
mod counted;
mod family;
mod folder;
mod layers;
mod load;
mod method;
mod rows;
mod schedule;
mod sequence;
mod submission;
mod table;
mod ways;

pub use campaign::{Extended, extend};
pub use table::{Origin, Table, TableEntry, table};
