//! `slidecount plan`.

use std::path::PathBuf;

use serde_json::json;

use super::layout::{columns, headings, sequence_prefix};
use super::request::RequestArgs;
use super::{Console, Failure, stop_on_signals, summary};
use crate::cluster::Cluster;
use crate::config::{PlanOptions, catalogue};
use crate::engine::EngineKind;
use crate::run::figures::{bytes, plural, seconds};
use crate::run::{Budget, FAST_ENGINES, Machine, Planner, Price, Request, choose, engine_for};
use crate::store::RunDirectory;

const EXAMPLES: &str = "\
Examples:
  slidecount plan A090573
  slidecount plan A090573 --depth 24 --threads 16 --memory 64GiB --time-limit 7days
  slidecount plan A090573 --depth 26 --sample --json
  slidecount plan runs/A090573-product

It takes what `run` takes, and writes nothing. The budgets may be those of another machine. Each
row is the cost of a run from the start.";

/// Forecast the terms, time, memory and disk of a run, for each depth and engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: RequestArgs,
    #[command(flatten, next_help_heading = "Plan")]
    options: PlanOptions,
}

/// An engine that can do the puzzle.
struct Candidate {
    engine: EngineKind,
    budget: Budget,
    /// The deepest layer within the budget.
    reach: Option<u32>,
}

impl Args {
    pub fn run(self, cluster: &Cluster, console: Console) -> Result<(), Failure> {
        let machine = Machine::of_rank(cluster)?;
        if cluster.rank() > 0 {
            return Ok(());
        }
        let (request, config) = self.request.load()?;
        let options = self.options.or(config.plan);
        let (required, depth) = (request.required_engine()?, request.options.depth);
        request.check_renumber()?;
        request.check_positions()?;
        if depth.is_some() {
            request.check_depth()?;
        }
        let planner = Planner::careful(&request, &machine).with_trials().imagined();
        let price = || {
            let sample = options.sample.map(|time| (machine.threads, time));
            Ok::<_, Failure>(Price::new(&request, &planner, sample, &stop_on_signals()?)?)
        };
        if options.json {
            return console.line(json!(price()?));
        }
        let (mut candidates, mut verdicts) = (Vec::new(), String::new());
        for engine in required.map_or(FAST_ENGINES.to_vec(), |engine| vec![engine]) {
            let budget = planner.budget(engine)?;
            match planner.cost(engine, &budget, Some(1)) {
                Ok(_) => {
                    let candidate =
                        Candidate { engine, budget, reach: planner.deepest_layer(engine, &budget) };
                    verdicts += &format!("{engine}: {}\n", candidate.verdict(&planner));
                    candidates.push(candidate);
                }
                Err(unfit) if required.is_some() => {
                    return Err(planner.refusal(engine, &budget, &unfit).into());
                }
                Err(unfit) => verdicts += &format!("{engine}: {unfit}\n"),
            }
        }
        if required.is_none() && request.check_depth().is_ok() {
            let choice = choose(&request, &planner)?;
            verdicts += &format!("auto takes {}: {}\n", choice.engine, choice.reason);
        }

        if let Some((dir, left)) = seconds_left(&request, &planner) {
            verdicts += &format!("{}: {left}\n", dir.display());
        }

        let beyond_reach = candidates.iter().filter_map(|c| c.reach).max().map_or(1, |n| n + 1);
        let last = depth.unwrap_or(beyond_reach).min(planner.forecast().last_depth());
        let id = catalogue::known(&request.puzzle, &request.known).id;
        let name = sequence_prefix(id);
        let budget = planner.budget(required.unwrap_or(EngineKind::Frontier))?;
        let budget = summary::budget(&budget, &request.options, &machine);
        console.print(format_args!(
            "{name}{}\nwith {budget}\n\n{}\n~ estimated  ! beyond the budgets\n{verdicts}",
            request.puzzle,
            costs(&planner, &candidates, last)
        ))?;
        options.sample.map_or(Ok(()), |_| console.print(sampled(&price()?)))
    }
}

/// The directory of the run that the request would go on with, and what is left of it.
fn seconds_left(request: &Request, planner: &Planner) -> Option<(PathBuf, String)> {
    let dir = request.dir(engine_for(request, planner).ok()?);
    let run = RunDirectory::open(&dir).ok()?.current();
    let has = run.layers.len().checked_sub(1).map_or("no term".into(), |n| format!("a({n})"));
    let left = match planner.seconds_left(&run, request.options.depth)? {
        0.0 => "nothing is left".to_owned(),
        left => format!("about {} is left", seconds(left)),
    };
    Some((dir, format!("it has got to {has}, and {left}")))
}

fn sampled(price: &Price) -> String {
    let row = |name: &str, value: Option<f64>, error: Option<f64>, show: fn(f64) -> String| {
        let [value, error] = [value, error].map(|number| show(number.unwrap_or(0.0)));
        vec![format!("  {name}"), value, format!("+/- {error}")]
    };
    let rows = [
        row("positions", Some(price.positions), price.positions_error, |n| format!("{n:.3e}")),
        row("processor time", price.cpu_seconds, price.cpu_seconds_error, seconds),
        row("peak memory", price.memory_bytes, price.memory_bytes_error, bytes),
    ];
    let (tasks, depth) = (plural(price.sampled_tasks.unwrap_or(0), "real task"), price.depth);
    format!("\nfrom {tasks} of depth {depth}, with standard errors:\n{}", columns("<><", &rows))
}

fn costs(planner: &Planner, candidates: &[Candidate], last: u32) -> String {
    let mut heading = headings(&["n", "a(n)"]);
    for Candidate { engine, .. } in candidates {
        heading.extend(headings(&[&format!("  {engine} time"), "memory", "disk"]));
    }
    let forecast = planner.forecast();
    let priced: Vec<_> =
        candidates.iter().map(|candidate| candidate.cells(planner, last)).collect();
    let row = |depth: u32| {
        let estimated = || format!("~{:.2e}", forecast.term(depth));
        let term = forecast.exact(depth).map_or_else(estimated, |term| term.to_string());
        let refused = ["!", "-", "-"].map(String::from);
        let cells = priced.iter().flat_map(|cells| cells.get(depth as usize).unwrap_or(&refused));
        [depth.to_string(), term].into_iter().chain(cells.cloned()).collect()
    };
    columns(">", &[heading].into_iter().chain((0..=last).map(row)).collect::<Vec<_>>())
}

impl Candidate {
    /// Time, memory and disk for each depth, up to `last` or to the first that the engine refuses.
    fn cells(&self, planner: &Planner, last: u32) -> Vec<[String; 3]> {
        let cells = |depth| {
            let cost = planner.cost(self.engine, &self.budget, Some(depth)).ok()?;
            let mark = if cost.excess(&self.budget).is_some() { "! " } else { "" };
            Some([format!("{mark}{}", seconds(cost.seconds)), bytes(cost.memory), bytes(cost.disk)])
        };
        (0..=last).map_while(cells).collect()
    }

    /// How deep the engine gets, and what stops it there.
    fn verdict(&self, planner: &Planner) -> String {
        let next = self.reach.map_or(0, |reach| reach + 1);
        let reached = match self.reach {
            Some(reach) => format!("the budgets reach depth {reach}"),
            None => "the budgets reach no layer".to_owned(),
        };
        if next > planner.forecast().last_depth() {
            return format!("{reached}, the last");
        }
        match planner.cost(self.engine, &self.budget, Some(next)) {
            Ok(cost) => {
                format!(
                    "{reached}; depth {next} needs {}",
                    cost.excess(&self.budget).unwrap_or_default()
                )
            }
            Err(unfit) => format!("{reached}; {unfit}"),
        }
    }
}
