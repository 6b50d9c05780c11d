//! `slidecount status`.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use itertools::Itertools;

use super::layout::columns;
use super::{Console, Exit, Failure, Result};
use crate::config::TermStatus;
use crate::error::HOW_TO_RESOLVE;
use crate::notation::figures::{self, bytes, plural, seconds, shell_word};
use crate::run::verify::TermReport;
use crate::run::{Evidence, RUNS_DIR};
use crate::{Control, Overview, SavedPlan, State, Status};

/// Show how far a run has got, even while it is running
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  slidecount status\n  slidecount status runs/A090573-frontier")]
pub struct Args {
    /// Run directories, run records, folders of them, or puzzles whose runs are in runs/ (default: runs)
    #[arg(value_name = "RUN|PUZZLE", value_hint = ValueHint::AnyPath)]
    runs: Vec<PathBuf>,
    /// Print one JSON object, for scripts and monitors
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self, control: &mut Control, console: &Console) -> Result<()> {
        if self.runs.is_empty() {
            if let Ok(false) = Path::new(RUNS_DIR).try_exists() {
                console.note(format_args!("there is no {RUNS_DIR}/ here; name a run directory"));
                return if self.json { Err(Failure::quiet(Exit::BadRequest)) } else { Ok(()) };
            }
            self.runs.push(RUNS_DIR.into());
        }
        let result = crate::status(&self.runs, control);
        if self.json {
            return console.line(serde_json::json!(result.map_err(|it| it.error)?.summary()));
        }
        console.print_found(result, |Overview { runs, plans }| {
            let headings = ["campaign", "confirmed to", "planned to", "time left"];
            let plans = (!plans.is_empty()).then(|| columns("<", &headings, plans.iter().map(row)));
            runs.iter().map(describe).chain(plans).join("\n")
        })
    }
}

fn row((dir, plan): &(PathBuf, SavedPlan)) -> Vec<String> {
    let left = if plan.is_done() { "done".into() } else { seconds(plan.seconds_left.ceil()) };
    vec![dir.display().to_string(), plan.confirmed.clone(), plan.goal.clone(), left]
}

fn describe((run, status, verdicts): &(Evidence, Status, Vec<TermReport>)) -> String {
    let Evidence { path, record, directory } = run;
    let (config, effort, agrees) = (&record.config, &record.time, status.disagreement.is_none());
    let identity = match directory {
        Some(directory) => directory.manifest().identity.to_string(),
        None => format!("{}, {} engine", config.puzzle, config.engine),
    };
    let goal = config.depth.map_or("to the end".into(), |depth| format!("to depth {depth}"));
    let kind = if directory.is_some() { "directory" } else { "record" };
    let title = record.title(record.sequence, format_args!("{identity}, {goal}"));
    let mut rows =
        vec![(kind, path.display().to_string()), ("run", title), ("state", state(run, status))];
    let disagreements = record.disagreements(&record.all_known());
    rows.extend(disagreements.into_iter().map(|(_, problem)| ("DISAGREES", problem)));
    rows.extend((!agrees).then(|| ("", HOW_TO_RESOLVE.to_owned())));
    rows.push(("terms", terms(run, agrees)));
    let verdict = |term: &TermReport| {
        let is_plain = term.is_confirmed() && term.confirmations.is_empty();
        (agrees && (term.is_disputed || !is_plain)).then(|| term.verdict())
    };
    let verdicts = verdicts.iter().take(record.counts.len()).map(verdict);
    rows.extend(figures::stretches(record.first(), verdicts).into_iter().map(|it| ("", it)));
    let [wall, cpu] = [effort.wall_seconds, effort.cpu_seconds].map(seconds);
    let starts = plural(effort.starts as usize, "start");
    let time = format!("{wall}, with {cpu} of processor time, in {starts}");
    rows.push(("time", if effort.starts > 0 { time } else { wall }));
    rows.extend(directory.as_ref().map(|directory| ("disk", bytes(directory.disk_used() as f64))));
    columns("<", &[], rows.into_iter().map(|(label, text)| vec![label.to_owned(), text]))
}

fn state(run: &Evidence, status: &Status) -> String {
    let progress = status.step.as_ref().map_or(String::new(), |step| {
        let parts = step.split_once(": ").map(|(layer, action)| (layer, format!(" ({action})")));
        let (layer, action) = parts.unwrap_or((step, String::new()));
        let left = status.seconds_left.map(|left| format!(", {} left", seconds(left.ceil())));
        format!(": {layer}, {:.0}%{}{action}", status.fraction * 100.0, left.unwrap_or_default())
    });
    match status.state {
        State::Running => format!("running{progress}"),
        _ if status.disagreement.is_some() => "stopped by a disagreement".into(),
        _ if run.record.complete => "finished: every position is counted".into(),
        State::Done => "finished".into(),
        _ if run.directory.is_none() => format!("stopped{progress}"),
        _ => format!("stopped{progress}; go on with `slidecount resume {}`", shell_word(&run.path)),
    }
}

fn terms(run: &Evidence, agrees: bool) -> String {
    let Some(last) = run.record.counts.last() else {
        return run.share().map_or("none yet", |_| "none until the shares are merged").into();
    };
    let known = run.record.all_known();
    let is_new = |&n: &usize| agrees && known.status(n) == TermStatus::New;
    let first_new = (run.record.first()..=last.n).find(is_new);
    let new = first_new.map(|n| format!("; {}: {}", known.beyond(), figures::terms(n, last.n)));
    format!("to a({}) = {}{}", last.n, last.count, new.unwrap_or_default())
}
