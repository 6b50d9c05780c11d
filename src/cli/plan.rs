//! `slidecount plan`.

use serde_json::json;

use super::layout::columns;
use super::{Console, Result};
use crate::notation::figures::{bytes, plural, seconds};
use crate::{
    Control, EngineKind, Machine, Plan, PlanOptions, PlanTable, PuzzlePlan, RunOptions,
    StandardErrors, Target,
};

const EXAMPLES: &str = "\
Examples:
  slidecount plan A090573
  slidecount plan A090573 --depth 24 --threads 16 --memory 64GiB --time-limit 7days
  slidecount plan A090573 --depth 26 --sample --json
  slidecount plan runs/A090573-product
  slidecount plan A186783

It takes what `run` takes, and writes nothing. The budgets may be those of another machine. Each
row is the cost of a run from the start.";

/// Forecast the terms, time, memory and disk of a run, for each depth and engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten, next_help_heading = "Plan")]
    options: PlanOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        if control.cluster.rank() > 0 {
            return Ok(Machine::of_rank(&control.cluster).map(drop)?);
        }
        let is_json = self.options.json;
        let plan = crate::plan(self.target, self.run, self.options, control)?;
        if !plan.puzzles.is_empty() && !is_json {
            let legend = "! beyond the budgets\nEach row is one count. A table that no one else has takes a second count.";
            return console.line(format_args!("{}\n{legend}", puzzles(&plan.puzzles)));
        }
        let Some(table @ PlanTable { title, verdicts, .. }) = &plan.table else {
            return console.line(json!(plan));
        };
        let legend = "~ estimated  ! beyond the budgets";
        let (costs, verdicts) = (costs(table), verdicts.join("\n"));
        console.line(format_args!("{title}\n\n{costs}\n{legend}\n{verdicts}"))?;
        console.print(plan.errors.map(|errors| sampled(&plan, errors)).unwrap_or_default())
    }
}

fn costs(PlanTable { terms, engines, .. }: &PlanTable) -> String {
    let times = Vec::from_iter(engines.iter().map(|(engine, _)| format!("  {engine} time")));
    let headings =
        ["n", "a(n)"].into_iter().chain(times.iter().flat_map(|time| [time, "memory", "disk"]));
    let row = |(n, (expected, exact)): (usize, &(f64, Option<u64>))| {
        let term = exact.map_or_else(|| format!("~{expected:.2e}"), |term| term.to_string());
        let cells = engines.iter().flat_map(|(_, costs)| match costs.get(n) {
            Some((cost, fits)) => {
                let time = format!("{}{}", if *fits { "" } else { "! " }, seconds(cost.seconds));
                [time, bytes(cost.memory), bytes(cost.disk)]
            }
            None => ["!", "-", "-"].map(String::from),
        });
        [n.to_string(), term].into_iter().chain(cells).collect()
    };
    columns(">", &Vec::from_iter(headings), terms.iter().enumerate().map(row))
}

fn puzzles(all: &[PuzzlePlan]) -> String {
    let row = |PuzzlePlan { n, puzzle, status, positions, engine, fits, cost }: &PuzzlePlan| {
        let method = engine.map_or(if cost.is_some() { "solver" } else { "-" }, EngineKind::name);
        let figures = cost.map_or(["!", "-", "-"].map(String::from), |cost| {
            let time = format!("{}{}", if *fits { "" } else { "! " }, seconds(cost.seconds));
            [time, bytes(cost.memory), bytes(cost.disk)]
        });
        let first = [n.to_string(), puzzle.clone(), format!("{positions:.2e}"), method.into()];
        first.into_iter().chain(figures).chain([status.clone()]).collect()
    };
    let headings = ["n", "puzzle", "positions", "engine", "time", "memory", "disk", "terms"];
    columns("><><>>><", &headings, all.iter().map(row))
}

fn sampled(plan: &Plan, errors: StandardErrors) -> String {
    let row = |name: &str, value: Option<f64>, error: f64, show: fn(f64) -> String| {
        vec![format!("  {name}"), show(value.unwrap_or(0.0)), format!("+/- {}", show(error))]
    };
    let rows = [
        row("positions", Some(plan.positions), errors.positions_error, |n| format!("{n:.3e}")),
        row("processor time", plan.cpu_seconds, errors.cpu_seconds_error, seconds),
        row("peak memory", plan.memory_bytes, errors.memory_bytes_error, bytes),
    ];
    let (tasks, depth) = (plural(errors.sampled_tasks, "real task"), plan.depth);
    format!("\nfrom {tasks} of depth {depth}, with standard errors:\n{}", columns("<><", &[], rows))
}
