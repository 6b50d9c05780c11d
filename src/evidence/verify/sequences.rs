//! The verdict on each term of each sequence that some runs counted.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;

use super::end_cells::EndCells;
use crate::config::{ANumber, Known, TermStatus};
use crate::engine::EngineKind;
use crate::evidence::Evidence;
use crate::puzzle::Puzzle;
use crate::run::Record;

/// The verdict on the runs of one puzzle, however each turned or mirrored it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SequenceReport {
    /// The puzzle, as the first run has it.
    pub puzzle: Puzzle,
    /// The sequence's A-number, if there is one.
    pub id: Option<ANumber>,
    /// Which of the runs given are of this sequence.
    pub runs: Vec<usize>,
    /// The n of the first term.
    pub first: usize,
    /// The terms, as far as any run counted.
    pub terms: Vec<TermReport>,
    /// Everything that disagrees.
    pub disagreements: Vec<String>,
}

/// The verdict on one term.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TermReport {
    /// The term, from the first run that has it.
    pub count: u64,
    /// Who had the term before.
    pub status: TermStatus,
    /// The independent counts that agree with the term.
    pub confirmations: Vec<Confirmation>,
    /// Whether anything disagrees with the term. A disputed term has no confirmation.
    pub is_disputed: bool,
    /// The term's status in words, which say what is known of a term that no source has.
    pub(crate) standing: String,
    /// Whether the term was compared with someone else's value. A published value may not be at hand.
    is_compared: bool,
}

/// A second count of a term, made in another way.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirmation {
    /// These engines agree, cell by cell.
    Engines(BTreeSet<String>),
    /// Both routes of a product run agree, cell by cell.
    DoubleCheck,
    /// Runs with the places in two orders agree.
    Renumbering,
    /// The runs that start in this run's end cells agree, by path reversal.
    Reversal,
    /// A search from the goal backwards finds the same row of a transposition.
    Backwards,
}

impl SequenceReport {
    /// The terms that can be submitted: from a(0) up to the first that is not confirmed.
    pub fn confirmed_terms(&self) -> Vec<u64> {
        self.terms.iter().take_while(|term| term.is_confirmed()).map(|term| term.count).collect()
    }
}

impl TermReport {
    /// The verdict on a(`n`) = `count`.
    pub(crate) fn new(
        n: usize,
        count: u64,
        known: &Known,
        confirmations: Vec<Confirmation>,
        is_disputed: bool,
    ) -> Self {
        Self {
            count,
            status: known.status(n),
            confirmations: if is_disputed { Vec::new() } else { confirmations },
            is_disputed,
            standing: known.status_in_words(n),
            is_compared: known.source_of_value(n).is_some_and(|it| it.status.is_independent()),
        }
    }

    /// Whether an independent count agrees with the term, and nothing disagrees. Someone else's term
    /// is such a count. A term in `results/` or in a user's file may have come from these very runs.
    pub fn is_confirmed(&self) -> bool {
        !self.is_disputed && (self.is_compared || !self.confirmations.is_empty())
    }

    /// The verdict without the status, such as `confirmed by double check`.
    pub fn verdict(&self) -> String {
        match self.confirmations[..] {
            _ if self.is_disputed => "DISPUTED".into(),
            [] if self.is_confirmed() => "confirmed by its source".into(),
            [] => "unconfirmed".into(),
            _ => format!("confirmed by {}", self.confirmations.iter().join(" and ")),
        }
    }
}

/// Checks each run against the known terms and total, and all of them against each other.
/// `against` gives more known terms for the sequence of a record, such as those of a newer b-file.
pub fn cross_check(runs: &[Evidence], against: &dyn Fn(&Record) -> Known) -> Vec<SequenceReport> {
    let end_cells = EndCells::new(runs);
    let mut sequences = IndexMap::<_, Vec<_>>::new();
    (0..runs.len()).for_each(|run| sequences.entry(end_cells.sequence(run)).or_default().push(run));
    sequences.into_values().map(|members| report(runs, members, &end_cells, against)).collect()
}

fn report(
    runs: &[Evidence],
    members: Vec<usize>,
    end_cells: &EndCells,
    against: &dyn Fn(&Record) -> Known,
) -> SequenceReport {
    let mut known = Known::default();
    for record in members.iter().map(|&run| &runs[run].record) {
        known = known.with(&record.all_known()).with(&record.known_with(&against(record)));
    }
    let (mut disputed, mut disagreements) = (BTreeSet::new(), Vec::new());
    for &run in &members {
        for (n, problem) in runs[run].record.disagreements(&known) {
            // A wrong total or end could be any term's fault.
            disputed.extend(n.map_or(0..runs[run].record.counts.len(), |n| n..n + 1));
            disagreements.push(format!("{}: {problem}", runs[run].path.display()));
        }
        for conflict in end_cells.conflicts(run) {
            if disputed.insert(conflict.n) {
                disagreements.push(conflict.description);
            }
        }
    }
    let leading @ Record { config, .. } = &runs[members[0]].record;
    let (puzzle, first) = (config.puzzle.clone(), leading.first());
    let second_route =
        leading.engine().map_or(Confirmation::Backwards, |_| Confirmation::DoubleCheck);
    let has_other_order =
        puzzle.renumbered().is_some_and(|it| it.canonical_form() != puzzle.canonical_form());
    let term = |n: usize| {
        let having: Vec<_> =
            members.iter().copied().filter(|&run| n < runs[run].record.counts.len()).collect();
        let records: Vec<_> = having.iter().map(|&run| &runs[run].record).collect();
        let count = records.first()?.counts[n].count;
        let by_reversal = having.iter().any(|&run| end_cells.confirm_by_reversal(run, n));
        let by_both_routes = records.iter().any(|record| record.counts[n].double_checked);
        let renumberable =
            records.iter().filter(|it| it.engine().is_some_and(EngineKind::can_renumber));
        let in_both_orders = !renumberable.map(|record| record.config.renumbered).all_equal();
        let all = [
            engines(&records),
            by_both_routes.then(|| second_route.clone()),
            (in_both_orders && has_other_order).then_some(Confirmation::Renumbering),
            by_reversal.then_some(Confirmation::Reversal),
        ];
        let confirmations = all.into_iter().flatten().collect();
        Some(TermReport::new(first + n, count, &known, confirmations, disputed.contains(&n)))
    };
    let terms = (0..).map_while(term).collect();
    SequenceReport { puzzle, id: known.id, runs: members, first, terms, disagreements }
}

fn engines(records: &[&Record]) -> Option<Confirmation> {
    let engines: BTreeSet<_> = records.iter().map(|record| record.config.engine.clone()).collect();
    (engines.len() > 1).then_some(Confirmation::Engines(engines))
}

impl fmt::Display for Confirmation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engines(engines) => write!(f, "another engine ({})", engines.iter().join(", ")),
            Self::DoubleCheck => f.write_str("double check"),
            Self::Renumbering => f.write_str("renumbering"),
            Self::Reversal => f.write_str("reversal"),
            Self::Backwards => f.write_str("a search backwards"),
        }
    }
}

impl fmt::Display for TermReport {
    /// The status and the verdict in words.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_disputed, self.is_compared) {
            (true, _) => f.write_str(&self.verdict()),
            (_, true) => f.write_str(&self.standing),
            _ => write!(f, "{} and {}", self.standing, self.verdict()),
        }
    }
}
