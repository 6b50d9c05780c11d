//! Comparing runs by the cell that the blank ends in.
//!
//! Let N(s, c, n) be the positions n moves from a start with the blank in s whose blank is in c.
//! N depends only on the [`CanonicalForm`] of s and c, so every run and cell with that form must
//! give the same number. And a path walked backwards leads to the inverse position, so
//! N(s, c, n) = N(c, s, n), which ties a run to the runs that start in its end cells.
//!
//! For each form and n, two counts are kept: the first, and the first that differs from it. A count
//! that differs from any other differs from one of these two, so the time is linear in the runs.

use std::collections::HashMap;
use std::rc::Rc;

use crate::evidence::Evidence;
use crate::puzzle::{CanonicalForm, Cell, Grid, Metric, Mode, Puzzle};

/// One end cell of one run.
#[derive(Clone, Copy)]
struct End {
    run: usize,
    cell: Mode,
}

/// What two counts must have in common to be equal.
#[derive(PartialEq, Eq, Hash)]
enum Form {
    Whole(Box<CanonicalForm>),
    /// The number of a puzzle's form, and a mode of it.
    End(usize, Mode),
    /// A transposition, by name. A transposition has no end cells.
    Rows(String),
}

/// The canonical forms of a puzzle, as numbers that are equal where the forms are.
struct Forms {
    /// The form of the start alone, which all runs of one sequence have in common.
    sequence: usize,
    grid: Option<Grid>,
    /// A route to each cell that the blank can reach.
    routes: Vec<Route>,
}

/// The way of the blank from its start to one cell.
struct Route {
    end: Mode,
    /// The fewest moves, where each move changes the colour of the cell on a chessboard.
    steps: Option<usize>,
    forwards: usize,
    backwards: Option<usize>,
}

/// Two runs that give different numbers for the same thing.
pub struct Conflict {
    pub n: usize,
    pub description: String,
}

/// The end cells of all runs, by canonical form.
pub struct EndCells<'a> {
    runs: &'a [Evidence],
    /// The forms of each run.
    forms: Vec<Rc<Forms>>,
    /// For each form and n, the first end with a count and the first with another. The last n
    /// stands for all later ones, which only complete runs have.
    samples: Vec<Vec<[Option<End>; 2]>>,
}

impl<'a> EndCells<'a> {
    pub fn new(runs: &'a [Evidence]) -> Self {
        let (mut numbers, mut by_puzzle) = (HashMap::new(), HashMap::new());
        let forms = runs.iter().map(|run| {
            let (puzzle, name) = (&run.record.config.puzzle, run.record.own_name());
            let entry = by_puzzle.entry((puzzle, name.clone()));
            entry.or_insert_with(|| Rc::new(Forms::new(puzzle, name, &mut numbers))).clone()
        });
        let mut cells = Self { runs, forms: forms.collect(), samples: Vec::new() };
        let mut by_form = vec![Vec::new(); numbers.len()];
        for (run, forms) in cells.forms.iter().enumerate() {
            for route in &forms.routes {
                by_form[route.forwards].push(End { run, cell: route.end });
            }
        }
        cells.samples = by_form.iter().map(|ends| cells.sample(ends)).collect();
        cells
    }

    fn sample(&self, ends: &[End]) -> Vec<[Option<End>; 2]> {
        let layers = ends.iter().map(|end| self.runs[end.run].record.counts.len()).max();
        let at = |n| {
            let mut counted = ends.iter().copied().filter(|&end| self.count(end, n).is_some());
            let first = counted.next();
            let count = first.and_then(|first| self.count(first, n));
            [first, counted.find(|&end| self.count(end, n) != count)]
        };
        (0..=layers.unwrap_or(0)).map(at).collect()
    }

    fn samples(&self, form: usize, n: usize) -> impl Iterator<Item = End> {
        let by_depth = &self.samples[form];
        by_depth[n.min(by_depth.len() - 1)].into_iter().flatten()
    }

    fn reversed(&self, route: &Route, n: usize) -> impl Iterator<Item = End> {
        route.backwards.into_iter().flat_map(move |form| self.samples(form, n))
    }

    /// A number that the runs of one sequence have in common.
    pub fn sequence(&self, run: usize) -> usize {
        self.forms[run].sequence
    }

    /// N for an end cell, if its run has got that far.
    fn count(&self, end: End, n: usize) -> Option<u64> {
        let record = &self.runs[end.run].record;
        let count = record.counts.get(n).map(|layer| layer.by_end_cell.ending_at(end.cell));
        count.or(record.complete.then_some(0))
    }

    /// The first conflict of each of a run's layers, with any run.
    pub fn conflicts(&self, run: usize) -> Vec<Conflict> {
        let conflict = |n: usize, route: &Route| {
            let own = End { run, cell: route.end };
            let forwards = self.samples(route.forwards, n).map(|end| (end, ""));
            let backwards = self.reversed(route, n).map(|end| (end, "by path reversal, "));
            let differs = |&(end, _): &(End, &str)| self.count(end, n) != self.count(own, n);
            let (other, how) = forwards.chain(backwards).find(differs)?;
            let [first, second] = [own, other].map(|end| self.describe(end, n));
            let description = format!("{how}these should be equal at n = {n}: {first}; {second}");
            Some(Conflict { n, description })
        };
        let (routes, layers) = (&self.forms[run].routes, self.runs[run].record.counts.len());
        (0..layers).filter_map(|n| routes.iter().find_map(|route| conflict(n, route))).collect()
    }

    fn describe(&self, end: End, n: usize) -> String {
        let place = match &self.forms[end.run].grid {
            Some(grid) => format!("with the blank in {}", grid.coord(Cell(end.cell.0))),
            None => format!("in mode {}", end.cell.0),
        };
        let (path, count) = (self.runs[end.run].path.display(), self.count(end, n).unwrap_or(0));
        format!("{path} has {count} positions {place}")
    }

    /// Whether every end cell of layer n of a run is matched by a run of another sequence. The
    /// run's own sequence does not count: a path from corner to corner only equals itself.
    pub fn confirm_by_reversal(&self, run: usize, n: usize) -> bool {
        let record = &self.runs[run].record;
        let has_time = |steps: usize| steps <= n && (n - steps).is_multiple_of(2);
        let can_end_there = |route: &&Route| route.steps.is_none_or(has_time);
        let own = |route: &Route| self.count(End { run, cell: route.end }, n);
        let is_foreign = |end: &End| self.sequence(end.run) != self.sequence(run);
        let is_matched = |route: &Route| {
            self.reversed(route, n).filter(is_foreign).any(|end| self.count(end, n) == own(route))
        };
        let routes = || self.forms[run].routes.iter().filter(can_end_there);
        let matched: u128 = routes().filter_map(own).map(u128::from).sum();
        routes().all(is_matched) && matched == record.counts[n].count.into()
    }
}

impl Forms {
    fn new(puzzle: &Puzzle, rows: Option<String>, numbers: &mut HashMap<Form, usize>) -> Self {
        let mut number = |form| {
            let next = numbers.len();
            *numbers.entry(form).or_insert(next)
        };
        if let Some(name) = rows {
            return Self { sequence: number(Form::Rows(name)), grid: None, routes: Vec::new() };
        }
        let Some(grid) = puzzle.grid().filter(|_| puzzle.classes().is_none()) else {
            // Nothing is known of the puzzle's congruences, so the puzzle is compared only with itself.
            let sequence = number(Form::Whole(Box::new(puzzle.canonical_form())));
            let route = |end| {
                let forwards = number(Form::End(sequence, end));
                Route { end, steps: None, forwards, backwards: None }
            };
            let routes = puzzle.model(false).modes().map(route).collect();
            return Self { sequence, grid: None, routes };
        };
        let (plain, start) = (&grid.geometry, &grid.geometry.blank);
        let form = |from, to| Box::new(CanonicalForm::Plain(plain.form_between(from, to)));
        let mut number = |from, to| number(Form::Whole(form(from, to)));
        let sequence = number(start, start);
        let route = |(end, steps): (Cell, Option<u32>)| {
            let steps = Some(steps? as usize).filter(|_| plain.metric == Metric::Single);
            let forwards = number(start, grid.coord(end));
            let backwards = Some(number(grid.coord(end), start));
            Some(Route { end: end.into(), steps, forwards, backwards })
        };
        let routes = grid.cells().zip(grid.distances(grid.start())).filter_map(route).collect();
        Self { sequence, grid: Some(grid), routes }
    }
}
