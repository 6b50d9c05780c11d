//! Two breadth-first searches, one from each end, that grow until they meet.
//!
//! IDA* needs bounds, and cannot tell that a position has no solution. This search serves where the bounds are
//! weak, and where theory does not say whether there is a solution. The ball around the goals is kept for the
//! next position, and grows once the positions' own searches have cost as much as its next layer will.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::ball::Ball;
use super::graph::Graph;
use super::keys::{Keys, Step};
use crate::engine::rows::ENTRY_BYTES;
use crate::job::Stop;
use crate::puzzle::State;
use crate::solve::SolveError;
use crate::solve::error::Result;

/// Seconds for each move, while the balls have at most so many positions, and beyond that.
const SECONDS_PER_MOVE: (f64, usize, f64) = (1e-8, 1 << 18, 4e-8);
/// A search checks for a stop after every this many moves.
const STOP_EVERY: usize = 1 << 12;

/// Which of the two searches. Each is also the index of the moves that it makes.
const OWN: usize = 0;
const GOALS: usize = 1;

/// The searches from both ends in one graph.
pub struct Meeting {
    keys: Keys,
    /// The steps from each mode, forwards and backwards.
    steps: [Vec<Vec<Step>>; 2],
    /// For each backward step, the number of the move that it undoes.
    undone: Vec<Vec<usize>>,
    /// The ball around the goals, unless its growth was cut short.
    goals: Option<Ball>,
    /// How many positions the other searches have moved from since that ball last grew.
    rival_work: usize,
}

/// Where the two searches of one position have met.
pub struct Met {
    /// The ball around the position, which ends just before the middle.
    own: Ball,
    /// The number of one middle position in the goals' ball, and its depth in each search.
    middle: usize,
    depths: [usize; 2],
}

impl Met {
    /// The length of a shortest solution.
    pub fn length(&self) -> usize {
        self.depths[OWN] + self.depths[GOALS]
    }
}

/// What one search may take.
pub struct Turn<'a> {
    /// The positions that it may add.
    pub positions: usize,
    pub memory: u64,
    pub stop: &'a Stop,
    /// Gains the time that the search's work usually takes.
    pub seconds: &'a mut f64,
}

/// The time of a move among so many positions.
pub fn seconds_per_move(positions: usize) -> f64 {
    if positions <= SECONDS_PER_MOVE.1 { SECONDS_PER_MOVE.0 } else { SECONDS_PER_MOVE.2 }
}

impl Meeting {
    pub fn new(Graph { model, pieces, .. }: &Graph) -> Self {
        let (keys, (reversed, undone)) = (Keys::new(model, pieces), model.reversed());
        let steps = [model, &reversed].map(|model| keys.steps(model, pieces));
        Self { keys, steps, undone, goals: None, rival_work: 0 }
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
        let key = |state: &State| self.keys.of(state, &graph.pieces);
        let room = (turn.memory as usize / self.position_bytes()).min(u32::MAX as usize - 1);
        let most = self.kept().saturating_add(turn.positions);
        let (root, mut own) = (key(state), Ball::new([key(state)]));
        let goals =
            self.goals.get_or_insert_with(|| Ball::new(graph.model.starts().iter().map(key)));
        if let Some(middle) = goals.positions.find(&root) {
            return Ok(Met { own, middle, depths: [0, goals.depth_of(middle)] });
        }
        let moves = [OWN, GOALS].map(|side| (&self.keys, &self.steps[side][..]));
        // No solution is as short as the two radii together. Only the moves between the balls are tried, since a
        // layer that ends the search need not be kept.
        loop {
            let (depths, kept) =
                ([own.radius() + 1, goals.radius()], own.positions.len() + goals.positions.len());
            let unfinished = |at_least, is_full| SolveError::Unfinished { at_least, is_full };
            if own.last_layer().is_empty() || goals.last_layer().is_empty() {
                return Err(SolveError::Unsolvable);
            }
            let seconds_each = graph.model.degree() * seconds_per_move(kept);
            *turn.seconds += own.last_layer().len() as f64 * seconds_each;
            self.rival_work += own.last_layer().len();
            let mut tried = 0;
            let found = own.for_each_next(
                moves[OWN],
                #[inline(always)]
                |child| {
                    tried += 1;
                    match goals.positions.find(child) {
                        None if tried % STOP_EVERY != 0 || !turn.stop.is_requested() => {
                            Continue(())
                        }
                        found => Break(found),
                    }
                },
            );
            if let Break(middle) = found {
                let middle = middle.ok_or(unfinished(depths[OWN] + depths[GOALS], false))?;
                return Ok(Met { own, middle, depths });
            }
            let at_least = depths[OWN] + depths[GOALS] + 1;
            let is_due = goals.last_layer().len() <= self.rival_work + own.expected_layer() / 2;
            let fits = |ball: &Ball, limit| kept + ball.expected_layer() <= limit;
            let side = if is_due && fits(goals, room.min(most)) { GOALS } else { OWN };
            let ball = if side == GOALS { &mut *goals } else { &mut own };
            if !fits(ball, room.min(most)) {
                return Err(unfinished(at_least, !fits(ball, room)));
            }
            *turn.seconds += ball.last_layer().len() as f64 * seconds_each;
            let own_room = room - (kept - ball.positions.len());
            let goes_on =
                |size| size <= own_room && (size % STOP_EVERY != 0 || !turn.stop.is_requested());
            if ball.grow(moves[side], goes_on).is_none() {
                self.goals.take_if(|_| side == GOALS);
                return Err(unfinished(at_least, !turn.stop.is_requested()));
            } else if side == GOALS {
                self.rival_work = 0;
            }
        }
    }

    /// The shortest solutions of the position that was last searched.
    pub fn paths<'a>(&'a self, met: &'a Met) -> Option<Paths<'a>> {
        Some(Paths { meeting: self, met, balls: [&met.own, self.goals.as_ref()?] })
    }
}

/// Receives the numbers of a path's moves.
type Visit<'a, B> = &'a mut dyn FnMut(&mut Vec<usize>) -> ControlFlow<B>;

/// All shortest solutions of one position. Each passes through one *middle* position.
pub struct Paths<'a> {
    meeting: &'a Meeting,
    met: &'a Met,
    balls: [&'a Ball; 2],
}

impl Paths<'_> {
    pub fn first(&self) -> Option<Vec<usize>> {
        self.through(self.met.middle, &mut |path| Break(path.clone())).break_value()
    }

    pub fn for_each<B>(&self, visit: Visit<B>) -> ControlFlow<B> {
        self.middles().into_iter().try_for_each(|middle| self.through(middle, visit))
    }

    /// How many there are, or the largest number if there are more.
    pub fn count(&self) -> u128 {
        let mut known = self.balls.map(|ball| vec![0; ball.positions.len()]);
        let through = |middle| {
            let [before, after] = [OWN, GOALS].map(|side| {
                self.count_from(
                    side,
                    self.key(GOALS, middle),
                    self.met.depths[side],
                    &mut known[side],
                )
            });
            before.saturating_mul(after)
        };
        self.middles().into_iter().map(through).fold(0, u128::saturating_add)
    }

    fn middles(&self) -> Vec<usize> {
        let Meeting { keys, steps, .. } = self.meeting;
        if self.met.depths[OWN] == 0 {
            return vec![self.met.middle];
        }
        let mut is_middle = vec![false; self.balls[GOALS].positions.len()];
        let _ = self.balls[OWN].for_each_next::<()>((keys, &steps[OWN]), |child| {
            self.balls[GOALS].positions.find(child).into_iter().for_each(|it| is_middle[it] = true);
            Continue(())
        });
        is_middle.into_iter().positions(|it| it).collect()
    }

    fn key(&self, side: usize, number: usize) -> &[u64] {
        self.balls[side].positions.get(number, self.meeting.keys.width)
    }

    fn through<B>(&self, middle: usize, visit: Visit<B>) -> ControlFlow<B> {
        let (key, depths) = (self.key(GOALS, middle), self.met.depths);
        self.walk(OWN, key, depths[OWN], &mut Vec::new(), &mut |back| {
            let mut path = back.iter().rev().copied().collect();
            self.walk(GOALS, key, depths[GOALS], &mut path, visit)
        })
    }

    /// The moves that join a position at `depth` to the layer before, each with the position there.
    fn nearer(&self, side: usize, key: &[u64], depth: usize) -> Vec<(usize, usize)> {
        let Meeting { keys, steps, undone, .. } = self.meeting;
        let (ball, mode, mut next) = (self.balls[side], keys.mode(key), key.to_vec());
        let follow = |(at, step)| {
            keys.apply(step, key, &mut next);
            let found =
                ball.positions.find(&next).filter(|it| ball.layer(depth - 1).contains(it))?;
            Some((if side == OWN { undone[mode][at] } else { at }, found))
        };
        steps[1 - side][mode].iter().enumerate().filter_map(follow).collect()
    }

    /// Follows each shortest path from a position at `depth` to the centre of a ball, adding its moves to `path`.
    fn walk<B>(
        &self,
        side: usize,
        key: &[u64],
        depth: usize,
        path: &mut Vec<usize>,
        visit: Visit<B>,
    ) -> ControlFlow<B> {
        if depth == 0 {
            return visit(path);
        }
        for (number, next) in self.nearer(side, key, depth) {
            path.push(number);
            self.walk(side, self.key(side, next), depth - 1, path, visit)?;
            path.pop();
        }
        Continue(())
    }

    /// How many paths [`Self::walk`] would follow. `known` keeps the counts so far, and is 0 elsewhere.
    fn count_from(&self, side: usize, key: &[u64], depth: usize, known: &mut [u128]) -> u128 {
        if depth == 0 {
            return 1;
        }
        let count = |(_, next): (usize, usize)| {
            if known[next] == 0 {
                known[next] = self.count_from(side, self.key(side, next), depth - 1, known);
            }
            known[next]
        };
        self.nearer(side, key, depth).into_iter().map(count).fold(0, u128::saturating_add)
    }
}
