//! The runs that confirm a layer count together.

use itertools::Itertools;

use crate::config::{EngineChoice, RunOptions};
use crate::engine::EngineKind;
use crate::run::{RENUMBERED, Request};

/// One of the runs that a sequence may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Method {
    pub engine: EngineKind,
    pub is_renumbered: bool,
}

impl Method {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let all = EngineKind::ALL.into_iter().cartesian_product([false, true]);
        let all = all.map(|(engine, is_renumbered)| Self { engine, is_renumbered });
        all.filter(|method| !method.is_renumbered || method.engine.can_renumber())
    }

    /// The name of the method's run directory, and of its record.
    pub fn name(self) -> String {
        format!("{}{}", self.engine, if self.is_renumbered { RENUMBERED } else { "" })
    }

    /// The request for the method's run, where `base` is the sequence's request.
    pub fn request(self, base: &Request) -> Request {
        let options = RunOptions {
            engine: Some(EngineChoice::Named(self.engine)),
            double_check: self.engine.has_routes(),
            renumber: self.is_renumbered,
            dir: base.options.dir.as_ref().map(|dir| dir.with_file_name(self.name())),
            ..base.options.clone()
        };
        Request { options, ..base.clone() }
    }
}

/// The ways to confirm a sequence that its puzzle and its options allow: an engine with two routes, two other
/// engines, or one engine in two orders.
pub fn ways(base: &Request) -> Vec<Vec<Method>> {
    let (alone, others): (Vec<_>, Vec<_>) = Method::all().partition(|it| it.engine.has_routes());
    let is_pair = |two: &Vec<Method>| {
        two[0].engine == two[1].engine || two.iter().all(|it| !it.is_renumbered)
    };
    let pairs = others.into_iter().combinations(2).filter(is_pair);
    let pairs = pairs.sorted_by_key(|two| two[1].is_renumbered);
    let named = base.options.engine.and_then(EngineChoice::named);
    let is_wanted = |Method { engine, .. }: &Method| match base.options.first_count {
        Some(_) => engine.has_routes(),
        None => named.is_none_or(|named| named == *engine),
    };
    let is_possible = |method: &Method| method.request(base).check_renumber().is_ok();
    let is_allowed = |way: &Vec<Method>| way.iter().any(is_wanted) && way.iter().all(is_possible);
    alone.into_iter().map(|method| vec![method]).chain(pairs).filter(is_allowed).collect()
}
