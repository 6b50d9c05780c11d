//! The frontier engine.

#[cfg(target_os = "linux")]
mod bounds;
mod counts;
mod support;
mod survival;
