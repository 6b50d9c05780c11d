//! The runs that confirm a layer count together.

use crate::config::{EngineChoice, RunOptions};
use crate::engine::EngineKind::{self, Bitmap, Frontier, Product, Reference};
use crate::run::request::{RENUMBERED, Request};

/// One of the runs that a sequence may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Method {
    pub engine: EngineKind,
    pub is_renumbered: bool,
}

const fn plain(engine: EngineKind) -> Method {
    Method { engine, is_renumbered: false }
}

const SHUFFLED: Method = Method { engine: Bitmap, is_renumbered: true };

pub const METHODS: [Method; 5] =
    [plain(Bitmap), SHUFFLED, plain(Frontier), plain(Product), plain(Reference)];

/// The product engine needs no other run, since it has its double check.
pub const WAYS: [&[Method]; 5] = [
    &[plain(Product)],
    &[plain(Bitmap), plain(Frontier)],
    &[plain(Frontier), plain(Reference)],
    &[plain(Bitmap), plain(Reference)],
    &[plain(Bitmap), SHUFFLED],
];

impl Method {
    /// The name of its run directory, and of its record.
    pub fn name(self) -> String {
        format!("{}{}", self.engine, if self.is_renumbered { RENUMBERED } else { "" })
    }

    /// The request for its run, where `base` is that of the sequence.
    pub fn request(self, base: &Request) -> Request {
        let options = RunOptions {
            engine: Some(EngineChoice::Named(self.engine)),
            double_check: self.engine == Product,
            renumber: self.is_renumbered,
            dir: base.options.dir.as_ref().map(|dir| dir.with_file_name(self.name())),
            ..base.options.clone()
        };
        Request { options, ..base.clone() }
    }
}

/// Whether the puzzle and the options of a sequence allow a way to confirm its terms.
pub fn is_allowed(way: &[Method], base: &Request) -> bool {
    let RunOptions { engine, first_count, .. } = &base.options;
    let named = first_count.as_ref().map(|_| Product).or(engine.and_then(EngineChoice::named));
    named.is_none_or(|named| way.iter().any(|method| method.engine == named))
        && way.iter().all(|method| method.request(base).check_renumber().is_ok())
}
