//! The forecast for a sequence over n.

use itertools::Itertools;
use serde::Serialize;

use super::{Cost, Plan, Planner};
use crate::config::{DerivedSequence, Known, Member, RunOptions};
use crate::engine::EngineKind;
use crate::error::{Result, refuse};
use crate::job::{Machine, Stop};
use crate::puzzle::Puzzle;
use crate::run::Request;
use crate::solve;

/// What one count of one puzzle of a sequence over n would cost. The costs are `None` if no engine takes it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PuzzlePlan {
    /// The puzzle's n.
    pub n: usize,
    /// The puzzle's name.
    pub puzzle: String,
    /// Who has the puzzle's terms, in words.
    pub status: String,
    /// How many positions the layers have that the terms need.
    pub positions: f64,
    /// The quickest engine. A reversal has none, since the solver finds it.
    pub engine: Option<EngineKind>,
    /// Whether the count fits the budgets.
    pub fits: bool,
    /// The time, the memory and the disk.
    #[serde(flatten)]
    pub cost: Option<Cost>,
}

/// The plan of each puzzle up to the n of `--depth`, or else up to the first whose terms no one is known to have.
/// The last puzzle's figures are also the plan's own.
pub fn plan(
    sequence: &DerivedSequence,
    options: RunOptions,
    machine: &Machine,
    stop: &Stop,
) -> Result<Plan> {
    sequence.check_last(options.depth)?;
    let against = Known::from_file(options.against.as_deref(), sequence.offset)?;
    let (mut members, mut puzzles) = (Vec::new(), Vec::new());
    for member in
        sequence.members().take_while_inclusive(|it| it.as_ref().is_ok_and(|it| !it.is_too_large()))
    {
        stop.check()?;
        members.push(member?);
        let member = &members[members.len() - 1];
        let known = sequence.known(&members, &[]).with(&against).without_recorded();
        let last = sequence.places(&members, &[]).get(members.len() - 1).map(|place| place.end - 1);
        let source = last.and_then(|last| known.source(last));
        let is_last = options.depth.map_or(source.is_none(), |n| member.n >= n as usize);
        let request = Request::new(
            member.puzzle.clone(),
            RunOptions { depth: member.depth, dir: None, ..options.clone() },
        );
        let planner = match is_last && !sequence.quantity.is_solved() {
            true => Planner::careful(&request, machine).with_trials().imagined(),
            false => Planner::timed(&request, machine).imagined(),
        };
        let (engine, cost) = match sequence.quantity.is_solved() {
            true => (None, Some(cost_of_solving(&member.puzzle))),
            false => quickest(&request, &planner)?.unzip(),
        };
        let budget = planner.budget(engine.unwrap_or(EngineKind::Frontier))?;
        let Member { n, name, depth, .. } = member;
        puzzles.push(PuzzlePlan {
            n: *n,
            puzzle: name.clone(),
            status: source.map_or_else(|| known.beyond(), |source| source.status.to_string()),
            positions: member
                .positions()
                .filter(|&it| depth.is_none() && it < u128::MAX)
                .map_or_else(|| positions(&planner, *depth), |it| it as f64),
            engine,
            fits: cost.is_some_and(|cost| cost.excess(&budget).is_none()),
            cost,
        });
        if is_last {
            break;
        }
    }
    let Some(&PuzzlePlan { n, positions, engine, fits, cost, .. }) = puzzles.last() else {
        refuse!("{} has no puzzle", sequence.name)
    };
    Ok(Plan { puzzles, ..Plan::of_cost(engine, n as u32, fits, positions, cost) })
}

/// The quickest engine that fits, or else the quickest that takes the puzzle at all.
fn quickest(request: &Request, planner: &Planner) -> Result<Option<(EngineKind, Cost)>> {
    let mut priced = Vec::new();
    for engine in request.required_engine()?.map_or(EngineKind::FAST.to_vec(), |it| vec![it]) {
        let budget = planner.budget(engine)?;
        let cost = planner.cost(engine, &budget, request.options.depth);
        priced.extend(cost.map(|cost| (cost.excess(&budget).is_some(), engine, cost)));
    }
    let best =
        priced.into_iter().min_by(|a, b| a.0.cmp(&b.0).then(a.2.seconds.total_cmp(&b.2.seconds)));
    Ok(best.map(|(_, engine, cost)| (engine, cost)))
}

fn cost_of_solving(puzzle: &Puzzle) -> Cost {
    let (seconds, memory) = solve::expected_cost(puzzle);
    Cost { seconds, cpu_seconds: seconds, memory, disk: 0.0 }
}

fn positions(planner: &Planner, depth: Option<u32>) -> f64 {
    planner
        .forecast
        .layers()
        .iter()
        .take(depth.map_or(usize::MAX, |depth| depth as usize + 1))
        .sum::<f64>()
        .round()
}

/// About how many positions a puzzle has up to `depth`, or in all.
pub fn expected_positions(puzzle: &Puzzle, depth: Option<u32>) -> f64 {
    let request = Request::new(puzzle.clone(), RunOptions::default());
    positions(&Planner::quick(&request, &Machine::detect()), depth)
}
