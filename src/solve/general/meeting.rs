//! Two breadth-first searches, one from each end, that grow until they meet.
//!
//! IDA* needs bounds, and cannot tell that a position has no solution. This search serves where the bounds are
//! weak, and where theory does not say whether there is a solution. The ball around the goals is kept for the
//! next position, and grows once the positions' own searches have cost as much as its next layer will.

use std::ops::ControlFlow::{Break, Continue};

use super::ball::Ball;
use super::graph::Graph;
use super::keys::{Keys, Step};
use crate::engine::rows::ENTRY_BYTES;
use crate::job::Stop;
use crate::puzzle::State;
use crate::solve::SolveError;
use crate::solve::error::Result;

/// Seconds for each move, and for each word and each changed field of its key.
const SECONDS_PER_MOVE: (f64, f64) = (6e-9, 1e-9);
/// Seconds for each move while the balls have more than so many positions, and so have left the cache.
const SECONDS_PER_MISS: (f64, usize) = (3e-8, 1 << 18);
/// A search checks for a stop after every this many moves.
pub const STOP_EVERY: usize = 1 << 12;

/// Which of the two searches. Each is also the index of the moves that it makes.
pub const OWN: usize = 0;
pub const GOALS: usize = 1;

/// The searches from both ends in one graph.
pub struct Meeting {
    pub keys: Keys,
    /// The steps from each mode, forwards and backwards.
    pub steps: [Vec<Vec<Step>>; 2],
    /// For each backward step, the number of the move that it undoes.
    pub undone: Vec<Vec<usize>>,
    /// The ball around the goals, unless its growth was cut short.
    pub goals: Option<Ball>,
    /// How many positions the other searches have moved from since that ball last grew.
    rival_work: usize,
    /// The moves from a position, and the time for each of them in cache.
    degree: f64,
    seconds_per_move: f64,
    /// The work so far, as the time that it usually takes.
    pub seconds: f64,
}

/// Where the two searches of one position have met.
pub struct Met {
    /// The ball around the position, which ends just before the middle.
    pub own: Ball,
    /// The number of one middle position in the goals' ball, and its depth in each search.
    pub middle: usize,
    pub depths: [usize; 2],
}

impl Met {
    /// The moves of a shortest solution.
    pub fn length(&self) -> usize {
        self.depths[OWN] + self.depths[GOALS]
    }
}

/// What one search may take.
pub struct Turn<'a> {
    pub seconds: f64,
    pub memory: u64,
    pub stop: &'a Stop,
}

impl Meeting {
    pub fn new(Graph { model, pieces, .. }: &Graph) -> Self {
        let (keys, (reversed, undone)) = (Keys::new(model, pieces), model.reversed());
        let steps = [model, &reversed].map(|model| keys.steps(model, pieces));
        let (degree, changes) =
            (model.degree(), steps[OWN].iter().flatten().map(Step::change_count));
        let fields = changes.sum::<usize>() as f64 / (degree * model.mode_count() as f64).max(1.0);
        let seconds_per_move =
            SECONDS_PER_MOVE.0 + SECONDS_PER_MOVE.1 * (keys.width as f64 + fields);
        Self {
            keys,
            steps,
            undone,
            goals: None,
            rival_work: 0,
            degree,
            seconds_per_move,
            seconds: 0.0,
        }
    }

    /// Frees the ball around the goals.
    pub fn forget(&mut self) {
        self.goals = None;
    }

    /// Frees the ball around the goals if it takes over half of so much memory.
    pub fn trim(&mut self, memory: u64) {
        if self.bytes() > memory / 2 {
            self.forget();
        }
    }

    /// The time to make all moves of a position, among so many others.
    pub fn seconds_per_position(&self, others: usize) -> f64 {
        let miss = if others > SECONDS_PER_MISS.1 { SECONDS_PER_MISS.0 } else { 0.0 };
        self.degree * (self.seconds_per_move + miss)
    }

    /// How many positions are kept for the next search.
    pub fn kept(&self) -> usize {
        self.goals.as_ref().map_or(0, |ball| ball.positions.len())
    }

    pub fn bytes(&self) -> u64 {
        (self.kept() * self.position_bytes()) as u64
    }

    /// What a position takes, with its paths if they are counted.
    fn position_bytes(&self) -> usize {
        8 * self.keys.width + ENTRY_BYTES + size_of::<u128>()
    }

    /// Searches from a position that has the right pieces in each orbit.
    pub fn find(&mut self, graph: &Graph, state: &State, turn: Turn) -> Result<Met> {
        self.trim(turn.memory);
        let key = |state: &State| self.keys.of(state, &graph.pieces);
        let goals =
            self.goals.take().unwrap_or_else(|| Ball::new(graph.model.starts().iter().map(key)));
        let root = key(state);
        let home = goals.positions.find(&root).map(|middle| (middle, [0, goals.depth_of(middle)]));
        let mut balls = [Ball::new([root]), goals];
        let found = home.map_or_else(|| self.join(&mut balls, &turn), Ok);
        let [own, goals] = balls;
        // A search that has filled the memory drops out, and leaves all of it to the rounds.
        let is_full = matches!(found, Err(SolveError::Unfinished { is_full: true, .. }));
        self.goals = (goals.is_whole() && !is_full).then_some(goals);
        found.map(|(middle, depths)| Met { own, middle, depths })
    }

    /// Grows two disjoint balls until a move joins them. Returns a middle position and its depths.
    fn join(&mut self, balls: &mut [Ball; 2], turn: &Turn) -> Result<(usize, [usize; 2])> {
        let room = (turn.memory as usize / self.position_bytes()).min(u32::MAX as usize - 1);
        let end = self.seconds + turn.seconds;
        let unfinished = |at_least, is_full| SolveError::Unfinished { at_least, is_full };
        let goes_on = |count: usize| !count.is_multiple_of(STOP_EVERY) || !turn.stop.is_requested();
        loop {
            let [own, goals] = &*balls;
            let (depths, kept) =
                ([own.radius() + 1, goals.radius()], own.positions.len() + goals.positions.len());
            let (length, each) = (depths[OWN] + depths[GOALS], self.seconds_per_position(kept));
            let layers = [own, goals].map(|ball| ball.last_layer().len());
            if layers.contains(&0) {
                return Err(SolveError::Unsolvable);
            }
            // The last layer of a search is only looked up, and never kept.
            (self.seconds, self.rival_work) =
                (self.seconds + layers[OWN] as f64 * each, self.rival_work + layers[OWN]);
            let mut tried = 0;
            let found = own.for_each_next(
                (&self.keys, &self.steps[OWN]),
                #[inline(always)]
                |child| {
                    tried += 1;
                    match goals.positions.find(child) {
                        None if goes_on(tried) => Continue(()),
                        found => Break(found),
                    }
                },
            );
            if let Break(middle) = found {
                return middle.map(|it| (it, depths)).ok_or(unfinished(length, false));
            }
            let next = [own, goals].map(Ball::expected_layer);
            // A step grows one ball, and then looks up the moves from the position's ball.
            let work = [layers[OWN] + next[OWN], layers[GOALS] + layers[OWN]];
            // The goals' ball gets ahead only within half of the room, which leaves the rest to any position.
            let is_due = layers[GOALS] <= self.rival_work + next[OWN] / 2
                && 2 * (goals.positions.len() + next[GOALS]) <= room;
            let fits = |side: usize| kept + next[side] <= room;
            let is_in_time = |side: usize| self.seconds + work[side] as f64 * each <= end;
            let sides =
                if is_due || layers[GOALS] < layers[OWN] { &[GOALS, OWN][..] } else { &[OWN] };
            let Some(&side) = sides.iter().find(|&&side| fits(side) && is_in_time(side)) else {
                return Err(unfinished(length + 1, !fits(OWN)));
            };
            self.seconds += layers[side] as f64 * each;
            let own_room = room - (kept - balls[side].positions.len());
            if !balls[side]
                .grow((&self.keys, &self.steps[side]), |size| size <= own_room && goes_on(size))
            {
                return Err(unfinished(length + 1, !turn.stop.is_requested()));
            } else if side == GOALS {
                self.rival_work = 0;
            }
        }
    }
}
