//! The paths through the two balls of a two-sided search.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::ball::Ball;
use super::meeting::{GOALS, Meeting, Met, OWN};

/// Receives the numbers of a path's moves.
type Visit<'a, B> = &'a mut dyn FnMut(&mut Vec<usize>) -> ControlFlow<B>;

/// All shortest solutions of one position. Each passes through one *middle* position.
pub struct Paths<'a> {
    meeting: &'a Meeting,
    met: &'a Met,
    balls: [&'a Ball; 2],
}

impl<'a> Paths<'a> {
    /// The solutions of the position that was last searched.
    pub fn new(meeting: &'a Meeting, met: &'a Met) -> Option<Self> {
        Some(Self { meeting, met, balls: [&met.own, meeting.goals.as_ref()?] })
    }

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
