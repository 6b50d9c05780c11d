//! Which trials a planner makes, so that they stay a small part of the run.

use std::time::Duration;

use indexmap::IndexSet;

use super::Planner;
use super::trial::{Pace, TRIAL_BYTES, Trial};
use crate::engine::{EngineKind, Estimate, Workload};
use crate::job::process_seconds;
use crate::run::Request;

/// An engine that is expected to take this many times as long as another cannot win.
const OUT_OF_THE_RUNNING: f64 = 10.0;
/// A longer run is worth trials for its forecast alone.
const LONG_RUN_SECONDS: f64 = 60.0;
/// Each trial is expected to take this many times as long as the trial before.
const GROWTH: f64 = 3.0;
/// A trial is stopped after this many times the time allowed for all trials of its engine.
const PATIENCE: f64 = 4.0;

/// The time for one engine's trials: a share of the run's, within some seconds.
#[derive(Clone, Copy)]
struct Effort {
    share: f64,
    least: f64,
    most: f64,
}

impl Effort {
    /// To choose an engine, and for a forecast that is shown.
    const CHOICE: Self = Self { share: 0.02, least: 0.0, most: 0.5 };
    const PLAN: Self = Self { share: 0.1, least: 0.6, most: 1.0 };
    /// Shorter trials than this tell nothing.
    const SHORTEST: f64 = 0.03;
}

impl Planner {
    /// Tries the engines that might be the quickest, unless one is sure to be and the run is short.
    pub fn with_trials_for_choice(mut self) -> Self {
        let times = self.expected_times();
        let rivals: Vec<_> =
            times.iter().filter(|it| it.0 < OUT_OF_THE_RUNNING * times[0].0).collect();
        if rivals.len() > 1 || times.first().is_some_and(|it| it.0 > LONG_RUN_SECONDS) {
            rivals.into_iter().for_each(|&(_, engine)| self.try_engine(engine, Effort::CHOICE));
        }
        self
    }

    /// Tries the engine that the request names, or else all. An engine that cannot win gets the least effort.
    pub fn with_trials(mut self) -> Self {
        let mut engines: IndexSet<_> = self.expected_times().iter().map(|it| it.1).collect();
        engines.extend(EngineKind::FAST);
        engines.extend(self.request.required_engine().ok().flatten());
        for engine in engines {
            let times = self.expected_times();
            let own = times.iter().find(|it| it.1 == engine);
            let loses_to = |best: f64| own.is_none_or(|own| own.0 > OUT_OF_THE_RUNNING * best);
            let is_beaten = times.first().is_some_and(|first| loses_to(first.0));
            if self.is_allowed(engine) {
                self.try_engine(engine, if is_beaten { Effort::CHOICE } else { Effort::PLAN });
            }
        }
        self
    }

    fn is_allowed(&self, engine: EngineKind) -> bool {
        self.request.required_engine().is_ok_and(|required| required.is_none_or(|it| it == engine))
    }

    /// The engines that may do the request, with their seconds, soonest first.
    fn expected_times(&self) -> Vec<(f64, EngineKind)> {
        let mut times = self.engines_that_fit().unwrap_or_default();
        times.retain(|it| self.is_allowed(it.1));
        times
    }

    /// Makes ever deeper trials of an engine while the effort lasts, and learns from each.
    fn try_engine(&mut self, engine: EngineKind, effort: Effort) {
        // A trial builds the model once more.
        if !self.budget(engine).is_ok_and(|it| it.memory >= TRIAL_BYTES + 2 * self.model_bytes) {
            return;
        }
        let (request, began) = (self.request.for_trials(), process_seconds());
        let (mut trials, mut part) = (Vec::<(u32, f64)>::new(), GROWTH.powi(-3));
        while part < 1.5 {
            let run = self.expected_times().first().map_or(f64::INFINITY, |it| it.0);
            let allowed = (effort.share * run).clamp(effort.least, effort.most);
            let (pace, left) = (self.pace(engine), allowed - (process_seconds() - began));
            let most = (allowed * part).min(left - pace.fixed_seconds) / pace.factor;
            part *= GROWTH;
            if allowed < Effort::SHORTEST || most <= 0.0 {
                return;
            }
            let first = trials.last().map_or(1, |it| it.0 + 1);
            let Some(depth) = self.deepest_trial(&request, engine, first, most) else { continue };
            let limit = Duration::from_secs_f64(PATIENCE * allowed);
            let Some(trial) = Trial::run(&request, engine, depth, limit) else { return };
            trials.push((depth, trial.seconds));
            self.learn(trial.terms);
            let estimate = |depth| self.estimated_trial(&request, engine, depth);
            let both =
                |&(depth, real): &(u32, f64)| Some([self.seconds_of(&estimate(depth)?), real]);
            let pace = Pace::of(&Vec::from_iter(trials.iter().filter_map(both)));
            let of_trial = estimate(depth).filter(|_| engine.has_steady_compression());
            let pace = of_trial.map_or(pace, |it| pace.with_disk(&it, trial.bytes_written));
            self.paces.insert(engine, pace);
        }
    }

    /// The deepest trial from `first` on whose estimate is at most `most` seconds.
    fn deepest_trial(
        &self,
        trial: &Request,
        engine: EngineKind,
        first: u32,
        most: f64,
    ) -> Option<u32> {
        let limits = [self.request.options.depth, self.request.puzzle.max_depth()];
        let last = limits.into_iter().flatten().fold(self.forecast.last_depth() + 1, u32::min);
        let seconds = |depth| Some(self.seconds_of(&self.estimated_trial(trial, engine, depth)?));
        let fits = |depth| depth <= last && seconds(depth).is_some_and(|seconds| seconds <= most);
        // Deep estimates take long, so the steps grow from below, and then shrink.
        let (mut depth, mut step) = (Some(first).filter(|&it| fits(it))?, 1);
        while fits(depth + step) {
            (depth, step) = (depth + step, 2 * step);
        }
        while step > 1 {
            step /= 2;
            depth += if fits(depth + step) { step } else { 0 };
        }
        Some(depth)
    }

    /// The engine's own estimate of a trial, if the trial fits.
    fn estimated_trial(&self, trial: &Request, engine: EngineKind, depth: u32) -> Option<Estimate> {
        let layers = self.layers(Some(depth));
        let workload = Workload { ranks: 1, ..self.workload(&layers, 1, TRIAL_BYTES) };
        let estimate = engine.estimate(&workload, &trial.route_options(), &self.graph).ok()?;
        let fits = estimate.memory.max(estimate.disk) <= TRIAL_BYTES as f64;
        fits.then_some(estimate)
    }

    fn seconds_of(&self, estimate: &Estimate) -> f64 {
        (estimate.cpu_seconds + estimate.serial_seconds) / self.speed
    }
}
