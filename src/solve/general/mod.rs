//! Shortest solutions in any puzzle, and which positions have one.

mod group;
mod search;
#[cfg(test)]
mod tests;
mod theory;

pub use search::Meeting;
pub use theory::Theory;
