//! Rounds of IDA*, each with a higher limit, until one finds a solution.
//!
//! A round that finds nothing proves its limit too low. A position is as far from the goal as its inverse, but
//! the two trees differ in size, so each round takes the one whose early rounds were smaller.

use super::automaton::Wanted;
use super::equipment::Equipment;
use super::meeting::Met;
use super::round::{Outcome, Round};
use super::tree::{Batch, Tree};
use crate::job::{JobError, Stop};
use crate::puzzle::State;
use crate::solve::error::Result;
use crate::solve::options::Observer;
use crate::solve::{Event, SolveError, Stopped};

/// The two trees are compared at a limit whose round took at most this part of the last round.
const COMPARED_PART: f64 = 1.0 / 16.0;
/// A round may take this many times as long as expected, or this many seconds.
const OVERRUN: (f64, f64) = (8.0, 1e-3);
/// The two-sided search first gets a turn of this many seconds, and then of this many times as many.
const FIRST_TURN: f64 = 2e-4;
const TURN_GROWTH: f64 = 4.0;

/// Why a position is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Solve,
    /// To learn whether there is a solution. The search ends when it can no longer show that there is none.
    Check,
}

/// How a shortest solution was found.
pub enum Found {
    /// A shortest path, and the time that a whole round of its length may take.
    Path(Vec<usize>, f64),
    Met(Met),
}

/// Turns a stop into the error that has the proven bound.
pub fn with_bound(error: impl Into<SolveError>, at_least: usize) -> SolveError {
    match error.into() {
        SolveError::Stopped(_) | SolveError::Job(JobError::Stopped) => {
            SolveError::Unfinished { at_least, is_full: false }
        }
        error => error,
    }
}

/// A round with this limit, and its root. Fails if a table shows that there is no solution.
pub fn round<'a>(
    equipment: &'a Equipment,
    (state, wanted): (&State, Wanted),
    (limit, expected_seconds): (usize, f64),
    stop: &'a Stop,
) -> Result<(Round<'a>, Batch)> {
    let Equipment { graph, bounds, tables, .. } = equipment;
    let tree = Tree::new(
        &graph.model,
        equipment.words(wanted).ok_or(SolveError::FailedReplay)?,
        bounds,
        tables,
    );
    let root = tree.root(state, tables.look_up(state).ok_or(SolveError::Unsolvable)?);
    Ok((
        Round {
            tree,
            limit,
            memory: equipment.spare_memory(),
            expected_seconds,
            most_seconds: f64::INFINITY,
            stop,
        },
        root,
    ))
}

/// What is known of one problem.
pub struct Attempt<'a> {
    equipment: &'a mut Equipment,
    /// The position, and perhaps its inverse.
    roots: Vec<State>,
    /// The parity of every solution's length, if that is fixed.
    parity: Option<usize>,
    /// Whether there is known to be a solution.
    is_decided: bool,
    purpose: Purpose,
    stop: &'a Stop,
    at_least: usize,
    /// The limit and the time of each round with the present tables.
    rounds: Vec<(usize, f64)>,
    /// The fewest seconds that are worth another two-sided search, unless one has filled the memory.
    next_turn: Option<f64>,
}

impl<'a> Attempt<'a> {
    /// The search from a position that needs `at_least` so many moves. The `verdict` is what theory says of whether
    /// there is a solution.
    pub fn new(
        equipment: &'a mut Equipment,
        state: &State,
        at_least: usize,
        (verdict, purpose): (Option<bool>, Purpose),
        stop: &'a Stop,
    ) -> Result<Self> {
        if verdict == Some(false) {
            return Err(SolveError::Unsolvable);
        }
        Ok(Self {
            roots: [state.clone()].into_iter().chain(equipment.graph.inverse(state)).collect(),
            parity: equipment.graph.parity(state),
            equipment,
            is_decided: verdict.is_some(),
            purpose,
            stop,
            at_least,
            rounds: Vec::new(),
            next_turn: Some(FIRST_TURN),
        })
    }

    pub fn finish(mut self, observer: Observer) -> Result<Found> {
        self.run(observer).map_err(|error| with_bound(error, self.at_least))
    }

    fn run(&mut self, observer: Observer) -> Result<Found> {
        let (mut expected, mut growth) = (0.0, self.equipment.graph.model.degree().max(2.0));
        self.equipment.trim_meeting();
        self.raise_to_bounds()?;
        loop {
            if self.equipment.grow_tables(expected, self.stop, observer)? {
                self.raise_to_bounds()?;
                self.rounds.clear();
                expected /= growth;
            }
            self.equipment.grow_automaton(Wanted::First, expected, self.stop)?;
            observer(Event::Bounds { at_least: self.at_least, best: None });
            if let Some(met) = self.meet(expected)? {
                return Ok(Found::Met(met));
            }
            self.at_least += self.parity.map_or(0, |parity| (self.at_least + parity) % 2);
            let (root, limit) = (self.choose_root()?, self.at_least);
            let Some(Outcome { path, seconds, next_limit }) = self.search(root, limit, expected)?
            else {
                expected = most_seconds(expected);
                continue;
            };
            if let Some(path) = path {
                let path = if root == 0 { path } else { self.equipment.graph.undone(&path) };
                return Ok(Found::Path(path, expected.max(seconds)));
            }
            self.at_least = next_limit.ok_or(SolveError::Unsolvable)?;
            if let Some(&(_, before)) = self.rounds.last() {
                growth =
                    (seconds / before).max(1.0).min(self.equipment.graph.model.degree().max(8.0));
            }
            self.rounds.push((limit, seconds));
            expected = seconds * growth;
        }
    }

    fn raise_to_bounds(&mut self) -> Result<()> {
        let Equipment { bounds, tables, .. } = &*self.equipment;
        for root in &self.roots {
            let lookups = tables.look_up(root).ok_or(SolveError::Unsolvable)?;
            let of_tables = lookups.first().map_or(0, |lookup| lookup.distance.into());
            self.at_least = self.at_least.max(of_tables).max(bounds.bound(bounds.of(root)));
            self.is_decided |= tables.are_exact(&lookups);
        }
        Ok(())
    }

    /// A round, unless it takes far longer than `expected`. Larger tables are then due first.
    fn search(&mut self, root: usize, limit: usize, expected: f64) -> Result<Option<Outcome>> {
        let (round, root) = round(
            self.equipment,
            (&self.roots[root], Wanted::First),
            (limit, expected),
            self.stop,
        )?;
        let outcome = Round { most_seconds: most_seconds(expected), ..round }.first(root).ok();
        if outcome.is_none() {
            Stopped::check(self.stop)?;
        }
        self.equipment.round_seconds +=
            outcome.as_ref().map_or(most_seconds(expected), |it| it.seconds);
        Ok(outcome)
    }

    /// The root whose tree is smaller at an early limit.
    fn choose_root(&mut self) -> Result<usize> {
        let last = self.rounds.last().map_or(0.0, |&(_, seconds)| seconds);
        let early = self.rounds.iter().rfind(|&&(_, seconds)| seconds <= COMPARED_PART * last);
        let Some(&(limit, seconds)) = early.filter(|_| self.roots.len() > 1) else { return Ok(0) };
        let mut cost = |root| {
            Ok::<_, SolveError>(
                self.search(root, limit, seconds)?.map_or(f64::INFINITY, |it| it.seconds),
            )
        };
        Ok(usize::from(cost(1)? < cost(0)?))
    }

    /// Gives the two-sided search the time of the next round if there may be no solution, and several times as much
    /// if the bounds are weak.
    fn meet(&mut self, seconds: f64) -> Result<Option<Met>> {
        let Equipment { graph, meeting, .. } = &*self.equipment;
        let positions =
            meeting.kept() as f64 + seconds / meeting.seconds_per_position(meeting.kept());
        // The side from the goal is worth as much as a bound of its own depth.
        let growth = self
            .equipment
            .words(Wanted::First)
            .map_or(graph.model.degree(), |words| words.growth());
        let are_bounds_weak = positions > growth.powf(self.equipment.mean_bound());
        let seconds = if are_bounds_weak { TURN_GROWTH * seconds } else { seconds };
        let is_due = self.next_turn.is_some_and(|least| seconds >= least);
        if !is_due || (self.is_decided && !are_bounds_weak) {
            return Ok(None);
        }
        match self.equipment.meet(&self.roots[0], seconds, self.stop) {
            Err(SolveError::Unfinished { at_least, is_full }) => {
                self.at_least = self.at_least.max(at_least);
                self.next_turn = (!is_full).then_some(TURN_GROWTH * seconds);
                let error = SolveError::Unfinished { at_least: self.at_least, is_full };
                if is_full && self.purpose == Purpose::Check { Err(error) } else { Ok(None) }
            }
            met => met.map(Some),
        }
    }
}

/// The work after which a round that was `expected` to take so many seconds is given up.
fn most_seconds(expected: f64) -> f64 {
    (OVERRUN.0 * expected).max(OVERRUN.1)
}
