//! The paths through the two balls of a two-sided search.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{self, Break, Continue};

use super::ball::Ball;
use super::meeting::{GOALS, Meeting, Met, OWN, STOP_EVERY};
use crate::job::Stop;
use crate::solve::Stopped;

/// Receives the numbers of a path's moves.
type Visit<'a, B> = &'a mut dyn FnMut(&[usize]) -> ControlFlow<B>;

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
        self.through(self.met.middle, &mut |path| Break(path.to_vec())).break_value()
    }

    pub fn for_each<B>(&self, visit: Visit<B>, stop: &Stop) -> Result<ControlFlow<B>, Stopped> {
        Ok(self.middles(stop)?.into_iter().try_for_each(|middle| self.through(middle, visit)))
    }

    /// How many there are, or the largest number if there are more.
    pub fn count(&self, stop: &Stop) -> Result<u128, Stopped> {
        let own = self.balls[OWN];
        // A ball's positions are numbered by depth. So each count is whole before it is passed on.
        let mut before = Vec::<u128>::with_capacity(own.positions.len());
        let paths_to = |key: &[u64], depth, before: &[u128]| match depth {
            0 => 1,
            _ => self
                .nearer(OWN, key, depth)
                .iter()
                .fold(0_u128, |sum, &(_, at)| sum.saturating_add(before[at])),
        };
        for number in 0..own.positions.len() {
            Stopped::check(stop)?;
            before.push(paths_to(self.key(OWN, number), own.depth_of(number), &before));
        }
        let with_paths = |at| (at, paths_to(self.key(GOALS, at), self.met.depths[OWN], &before));
        let (mut waiting, mut count) =
            (BTreeMap::from_iter(self.middles(stop)?.into_iter().map(with_paths)), 0_u128);
        while let Some((number, paths)) = waiting.pop_last() {
            Stopped::check(stop)?;
            let depth = self.balls[GOALS].depth_of(number);
            if depth == 0 {
                count = count.saturating_add(paths);
                continue;
            }
            for (_, next) in self.nearer(GOALS, self.key(GOALS, number), depth) {
                let sum = waiting.entry(next).or_default();
                *sum = sum.saturating_add(paths);
            }
        }
        Ok(count)
    }

    fn middles(&self, stop: &Stop) -> Result<BTreeSet<usize>, Stopped> {
        let (Meeting { keys, steps, .. }, mut all) =
            (self.meeting, BTreeSet::from([self.met.middle]));
        if self.met.depths[OWN] > 0 {
            let mut tried = 0_usize;
            let flow = self.balls[OWN].for_each_next((keys, &steps[OWN]), |child| {
                all.extend(self.balls[GOALS].positions.find(child));
                tried += 1;
                let is_stopped = tried.is_multiple_of(STOP_EVERY) && stop.is_requested();
                if is_stopped { Break(Stopped) } else { Continue(()) }
            });
            flow.break_value().map_or(Ok(()), Err)?;
        }
        Ok(all)
    }

    fn key(&self, side: usize, number: usize) -> &[u64] {
        self.balls[side].positions.get(number, self.meeting.keys.width)
    }

    /// Visits the paths through one middle position. Each is found from there, first backwards and then forwards.
    fn through<B>(&self, middle: usize, visit: Visit<B>) -> ControlFlow<B> {
        let [before, after] = self.met.depths;
        // For each step so far, the choices that are left, of which the last is taken. A path may be too long for
        // the call stack.
        let mut choices = Vec::<Vec<(usize, usize)>>::new();
        let taken = |own: &Vec<(usize, usize)>| own[own.len() - 1];
        loop {
            while choices.len() < before + after {
                let (side, depth) = match choices.len() {
                    steps if steps < before => (OWN, before - steps),
                    steps => (GOALS, before + after - steps),
                };
                let key = match choices.last().filter(|_| choices.len() != before) {
                    Some(last) => self.key(side, taken(last).1),
                    None => self.key(GOALS, middle),
                };
                choices.push(self.nearer(side, key, depth).into_iter().rev().collect());
            }
            let mut path = Vec::from_iter(choices.iter().map(|own| taken(own).0));
            path[..before].reverse();
            visit(&path)?;
            while choices.pop_if(|own| own.len() == 1).is_some() {}
            let Some(last) = choices.last_mut() else { return Continue(()) };
            last.pop();
        }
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
}
