//! The positions that a run shows for each layer, and checking their depths with the solver.
//!
//! The product engine never forms its positions, so its samples are drawn here when they are asked
//! for: the first layers by the frontier engine, and the later ones from random walks. A walk whose
//! end lies in the layer is kept with one chance in as many as there are shortest paths to it.

use std::sync::Arc;

use crate::config::{EngineChoice, RunOptions};
use crate::engine::EngineKind;
use crate::error::{Result, refuse};
use crate::job::{Control, Stop};
use crate::puzzle::{Mode, Model, Move, State};
use crate::run::{Record, run_once};
use crate::solve::{Problem, Rules, SolveError, Solver};

/// The most positions that are searched again for a sample: a few seconds' work.
const SEARCHED: u64 = 20_000_000;
/// A layer with more walks than this to each position gets no sample.
const MAX_WALKS_PER_POSITION: f64 = 1000.0;

/// Each layer's sample, from depth 0.
pub fn samples(record: &Record, solver: &mut Solver, stop: &Stop) -> Result<Vec<Vec<String>>> {
    let Some(size) = record.config.sample else {
        refuse!("this run kept no positions; count with --sample K");
    };
    let kept = |record: &Record| Vec::from_iter(record.counts.iter().map(|it| it.sample.clone()));
    if !record.engine().is_some_and(EngineKind::has_routes) || record.counts.is_empty() {
        return Ok(kept(record));
    }
    let (puzzle, terms) = (&record.config.puzzle, record.terms());
    let is_shallow = |&depth: &usize| terms[..=depth].iter().sum::<u64>() <= SEARCHED;
    let shallow = (1..terms.len()).take_while(is_shallow).count();
    let (depth, engine) = (Some(shallow as u32), Some(EngineChoice::Named(EngineKind::Frontier)));
    let options = RunOptions { depth, engine, sample: Some(size), ..RunOptions::default() };
    let mut control = Control { stop: stop.clone(), ..Control::default() };
    let mut samples = kept(&run_once(puzzle, options, &mut control)?.record);
    let rules = Arc::new(Rules::new(puzzle.clone()));
    let walks = Walks::new(rules.model(), terms.len());
    for (depth, &count) in terms.iter().enumerate().skip(samples.len()) {
        let mut sample = Vec::new();
        let is_possible = walks.count(depth) <= MAX_WALKS_PER_POSITION * count as f64;
        while is_possible && sample.len() < size.min(count as usize) {
            let state = walks.draw(depth);
            let (length, paths) =
                solver.count(&Problem::from_start(&rules, state.labels.clone()), stop, &|_| {})?;
            let text = rules.names().write(&state.labels);
            if length == depth && fastrand::u128(..paths) == 0 && !sample.contains(&text) {
                sample.push(text);
            }
        }
        samples.push(sample);
    }
    Ok(samples)
}

/// Solves each sampled position. Returns how many there are, and what is wrong with any.
pub fn check_samples(
    record: &Record,
    solver: &mut Solver,
    stop: &Stop,
) -> Result<(usize, Vec<String>)> {
    let (rules, mut problems) = (Arc::new(Rules::new(record.config.puzzle.clone())), Vec::new());
    let samples = samples(record, solver, stop)?;
    let all = (0..).zip(&samples).flat_map(|(n, sample)| sample.iter().map(move |it| (n, it)));
    for (depth, text) in all {
        let problem = rules.read(text).map(|labels| Problem::from_start(&rules, labels));
        let found = match problem.map(|problem| solver.distance(&problem, stop, &|_| {})) {
            Ok(Ok(length)) if length == depth => continue,
            Ok(Ok(length)) => format!("lies {length} moves from the start"),
            Ok(Err(SolveError::Unsolvable)) => "cannot be reached".into(),
            Ok(Err(error)) => return Err(error.into()),
            Err(error) => format!("is no position: {error}"),
        };
        problems.push(format!("{text}, which was counted in layer {depth}, {found}"));
    }
    Ok((samples.concat().len(), problems))
}

/// The walks from the start in which no move undoes the last.
struct Walks<'a> {
    model: &'a Model,
    /// For each length, mode and move from it, how many walks begin so.
    counts: Vec<Vec<Vec<f64>>>,
}

impl<'a> Walks<'a> {
    fn new(model: &'a Model, longest: usize) -> Self {
        let mut walks = Self { model, counts: Vec::new() };
        for length in 0..longest {
            let after = |step: &Move| {
                if length == 0 { 1.0 } else { walks.after(Some(step), step.to, length).sum() }
            };
            let counts =
                model.modes().map(|mode| model.moves(mode).iter().map(after).collect()).collect();
            walks.counts.push(counts);
        }
        walks
    }

    /// For each move from `mode`, how many walks of this length begin with it and may follow `last`.
    fn after(&self, last: Option<&Move>, mode: Mode, length: usize) -> impl Iterator<Item = f64> {
        let moves = self.model.moves(mode).iter().zip(&self.counts[length - 1][mode.index()]);
        let undoes = move |next| last.is_some_and(|last| last.is_undone_by(next));
        moves.map(move |(next, &count)| if undoes(next) { 0.0 } else { count })
    }

    fn count(&self, length: usize) -> f64 {
        self.after(None, self.model.starts()[0].mode, length).sum()
    }

    /// The end of a walk that is drawn evenly.
    fn draw(&self, length: usize) -> State {
        let (mut state, mut last) = (self.model.starts()[0].clone(), None);
        for left in (1..=length).rev() {
            let mut rest = fastrand::f64() * self.after(last, state.mode, left).sum::<f64>();
            let passed = self.after(last, state.mode, left).take_while(|count| {
                rest -= count;
                rest >= 0.0
            });
            last = self.model.moves(state.mode).get(passed.count());
            state = last.map_or(state.clone(), |step| step.apply(&state));
        }
        state
    }
}
