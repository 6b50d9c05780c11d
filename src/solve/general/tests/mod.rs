//! The solver and the theory, held to plain searches.

mod search;
mod theory;
