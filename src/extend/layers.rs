//! The layer counts of one puzzle. A stage is a term.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use super::counted::{Counted, Records};
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use super::ways::{Method, ways};
use crate::config::{Known, MAX_DEPTH, catalogue};
use crate::engine::EngineKind::{self, Frontier, Product};
use crate::error::{Result, RunError};
use crate::evidence::Evidence;
use crate::evidence::verify::{TermReport, cross_check};
use crate::job::Machine;
use crate::notation::figures;
use crate::puzzle::Puzzle;
use crate::run::plan::{Cost, Planner};
use crate::run::{Budget, Request};

pub struct Layers {
    request: Request,
    planner: Planner,
    /// The last depth by the first forecast. A saved plan names stages by number, so this never changes.
    expected_last: usize,
    /// The runs that could confirm the terms together.
    ways: Vec<Vec<Method>>,
    /// Each engine's cost and budget for a stage, unless the engine could never count that far.
    costs: RefCell<HashMap<(EngineKind, usize), Option<Priced>>>,
    against: Known,
    /// What others have.
    known: Known,
    /// How many positions there are, if theory says.
    total: Option<u128>,
    records: Records,
    /// For each method, the run or the record that has got farthest.
    runs: Vec<Counted>,
    /// From a(0), up to the first term that is not confirmed.
    terms: Vec<TermReport>,
}

type Priced = (Cost, Budget);

impl Layers {
    pub fn new(
        mut request: Request,
        dir: &Path,
        records: Records,
        machine: &Machine,
    ) -> Result<Self> {
        if request.first_count.is_some() {
            request.required_engine()?;
        }
        request.options.dir = Some(dir.join(Product.name()));
        request.options.double_check = true;
        let against = Known::from_file(request.options.against.as_deref(), 0)?;
        let planner = Planner::timed(&request, machine);
        planner.budget(Product)?;
        Ok(Self {
            ways: ways(&request),
            expected_last: planner.forecast.last_depth() as usize,
            planner,
            known: Known::default(),
            total: request.puzzle.known_total(),
            records,
            against,
            request,
            costs: RefCell::default(),
            runs: Vec::new(),
            terms: Vec::new(),
        })
    }

    pub fn is_of(&self, puzzle: &Puzzle) -> bool {
        self.request.puzzle == *puzzle
    }

    /// Whether every layer is counted and confirmed.
    pub fn is_complete(&self) -> bool {
        let mut records = self.runs.iter().map(|counted| &counted.run.record);
        records.any(|record| record.complete && record.counts.len() == self.terms.len())
    }

    /// Whether the layers are confirmed to `depth`, or to the end if there is no depth.
    pub fn reaches(&self, depth: Option<u32>) -> bool {
        self.is_complete() || depth.is_some_and(|depth| self.terms.len() > depth as usize)
    }

    /// The stage that reaches `depth`, or the end if there is no depth.
    pub fn stage_for(&self, depth: Option<u32>) -> usize {
        depth.map_or(usize::MAX, |depth| self.stage_of(depth)).min(self.last())
    }

    /// The confirmed terms.
    pub fn terms(&self) -> Vec<u64> {
        self.terms.iter().map(|term| term.count).collect()
    }

    /// The last stage has no depth, and goes on until no position is left.
    fn depth(&self, stage: usize, engine: EngineKind) -> Option<u32> {
        let has_end = self.request.puzzle.max_depth().is_none() && !engine.has_routes();
        (stage < self.last() || !has_end).then_some(stage.saturating_sub(1) as u32)
    }

    fn cost(&self, engine: EngineKind, stage: usize) -> Option<Priced> {
        *self.costs.borrow_mut().entry((engine, stage)).or_insert_with(|| {
            let budget = self.planner.budget(engine).ok()?.without_time_limit();
            let cost = self.planner.cost(engine, &budget, self.depth(stage, engine)).ok()?;
            cost.excess(&Budget { disk: None, ..budget }).is_none().then_some((cost, budget))
        })
    }

    /// Adds the runs' records, and how to count each again.
    pub fn add_evidence(&self, submission: &mut Submission) {
        for counted in &self.runs {
            counted.add_to(submission, &self.records, &self.terms, self.is_complete());
        }
    }
}

impl Sequence for Layers {
    fn refresh(&mut self) -> Result<()> {
        let (request, mut all) = (&self.request, Vec::new());
        self.runs.clear();
        for method in Method::all() {
            let run = Counted::of_run(method, request, &self.against)?;
            let record = Counted::of_record(method, request, &self.against, &self.records)
                .filter(|record| run.as_ref().is_none_or(|run| run.reach() < record.reach()));
            all.extend(run.iter().chain(&record).map(|counted| counted.run.clone()));
            self.runs.extend(record.or(run));
        }
        let given = request.known.clone().with(&self.against);
        let kept = |run: &Evidence| Known { id: run.record.sequence, ..run.record.known.clone() };
        let given = all.iter().fold(given.into_given(), |given, run| given.with(&kept(run)));
        self.known = catalogue::known(&request.puzzle, &given).without_recorded();
        let Some(report) = cross_check(&all, &|_| given.clone()).pop() else { return Ok(()) };
        if let Some(problem) = report.disagreements.first() {
            return Err(RunError::disagreement(problem));
        }
        let of_others = |(n, term): (usize, TermReport)| {
            TermReport::new(n, term.count, &self.known, term.confirmations, false)
        };
        let terms = report.terms.into_iter().enumerate().map(of_others);
        self.terms = terms.take_while(TermReport::is_confirmed).collect();
        if !self.is_complete() && self.planner.learn(self.terms()) {
            self.costs.take();
        }
        Ok(())
    }

    fn confirmed(&self) -> usize {
        if self.is_complete() { self.last() } else { self.terms.len() }
    }

    fn first_new(&self) -> Option<usize> {
        let of_others = self.known.source(self.known.first_new().saturating_sub(1));
        let is_all_known = of_others.is_some_and(|it| it.status.is_independent())
            && self.known.adds_up_to(self.total);
        (!is_all_known).then(|| self.known.first_new() + 1)
    }

    /// On a bounded puzzle, one more stage than there are layers finds that the next is empty.
    fn last(&self) -> usize {
        let expected = (self.expected_last + 2).max(self.terms.len() + 1);
        let limit = self.request.puzzle.max_depth();
        limit.map_or(expected.min(MAX_DEPTH as usize), |depth| depth as usize + 1)
    }

    fn stage_of(&self, depth: u32) -> usize {
        depth as usize + 1
    }

    fn describe(&self, stage: usize) -> String {
        let depth = self.depth(stage, Frontier);
        depth.map_or("the last layer".into(), |depth| format!("a({depth})"))
    }

    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let cost = |way: usize| {
            let mut sum = StageCost { way, ..StageCost::default() };
            for method in &self.ways[way] {
                let (cost, budget) = self.cost(method.engine, stage)?;
                // Work that only a record is left of must be done again to go deeper.
                let run =
                    self.runs.iter().find(|it| it.method == *method && it.run.directory.is_some());
                let disk = budget.disk.map(|disk| disk as f64);
                sum = sum.plus(StageCost {
                    way,
                    seconds: cost.seconds,
                    cpu_seconds: cost.cpu_seconds,
                    spent: run.map_or(0.0, |counted| counted.run.record.time.cpu_seconds),
                    lacking_disk: disk.filter(|&it| cost.disk > it).map(|it| [cost.disk, it]),
                });
            }
            Some(sum)
        };
        (0..self.ways.len()).filter_map(cost).collect()
    }

    fn stages_at_once(&self, way: usize) -> usize {
        self.planner.depths_at_once(self.ways[way][0].engine) as usize
    }

    fn advance(&mut self, stage: usize, way: usize, leader: &mut Leader) -> Result<()> {
        self.planner.release();
        self.ways[way].iter().try_for_each(|&method| {
            let mut request = method.request(&self.request);
            request.options.depth = self.depth(stage, method.engine);
            leader.count(request)
        })
    }

    fn submission(&self) -> Submission {
        let puzzle = &self.request.puzzle;
        let mut submission = Submission {
            name: self.known.id.map_or_else(|| catalogue::puzzle_name(puzzle), String::from),
            subject: format!("The positions exactly n moves from the start of: {puzzle}."),
            terms: self.terms(),
            known: self.known.clone(),
            verdicts: figures::stretches(0, self.terms.iter().map(|term| Some(term.to_string()))),
            ..Submission::default()
        };
        self.add_evidence(&mut submission);
        submission
    }
}
