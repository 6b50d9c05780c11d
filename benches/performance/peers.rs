//! Other people's programs, on the work that slidecount does.

use std::path::{PathBuf, absolute};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::Options;
use crate::measure::{best, number, once};
use crate::workload::{Workload, find};

/// How a peer does a workload.
#[derive(Deserialize)]
#[serde(tag = "program", rename_all = "lowercase", deny_unknown_fields)]
pub enum Peer {
    /// Counts the puzzle of a `file` in a folder of `--files`, to a `depth` that fits its memory.
    Twsearch { file: PathBuf, flags: String, depth: Option<usize> },
    /// Solves the positions of the workload's own file.
    #[serde(rename = "twsearch-solve")]
    TwsearchSolve { flags: String },
    /// Solves positions of the 15 puzzle.
    Slidy,
}

/// A peer's speed.
pub struct PeerTime {
    /// The program, and its depth if that is less than slidecount's.
    pub name: String,
    /// Positions counted or solved in a CPU second.
    pub rate: f64,
}

impl Peer {
    /// Times the peer, if the options name its program. Its terms or lengths must be the `expected` ones.
    pub fn measure(
        &self,
        options: &Options,
        workload: &Workload,
        input: &str,
        expected: &[u64],
    ) -> Result<Option<PeerTime>> {
        match (self, &options.twsearch, &options.slidy) {
            (Self::Twsearch { file, flags, depth }, Some(program), _) => {
                let Some(file) = find(file, options) else { return Ok(None) };
                let mut command = Command::new(absolute(program)?);
                command.args(["-t", "1", "-g"]).args(flags.split_whitespace()).arg(file);
                twsearch(command, *depth, expected).map(Some)
            }
            (Self::TwsearchSolve { flags }, Some(program), _) => {
                let (mut command, cache) = (Command::new(absolute(program)?), tempfile::tempdir()?);
                command
                    .args(["-t", "1", "-s", "--cachedir"])
                    .arg(cache.path())
                    .args(flags.split_whitespace());
                let writes = if workload.cached { "always" } else { "never" };
                command.args(["--writeprunetables", writes]).args(&workload.file);
                if workload.cached {
                    once(&mut command, input, |_| false)?;
                }
                twsearch_solve(command, input, expected).map(Some)
            }
            (Self::Slidy, _, Some(program)) => {
                slidy(Command::new(absolute(program)?), input, expected).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// twsearch has no limit on its depth, and prints `Dist 3 cnt 24 tot 37 ...` for each layer. With
/// symmetry, `cnt` counts classes, and a further `scnt` counts positions.
fn twsearch(mut command: Command, depth: Option<usize>, ours: &[u64]) -> Result<PeerTime> {
    let last = depth.unwrap_or(ours.len() - 1);
    let is_layer = |line: &str| line.starts_with("Dist ");
    let is_last = |line: &str| line.starts_with(&format!("Dist {last} cnt "));
    let run = best(|| once(&mut command, "", is_last))?;
    let layers = run
        .lines
        .iter()
        .filter(|line| is_layer(line))
        .map(|line| number(line, if line.contains("scnt") { 7 } else { 3 }));
    let layers = layers.collect::<Result<Vec<_>>>()?;
    ensure!(layers == ours[..=last], "twsearch counts {layers:?}, and slidecount {ours:?}");
    Ok(PeerTime {
        name: depth.map_or("twsearch".into(), |depth| format!("twsearch to depth {depth}")),
        rate: layers.iter().sum::<u64>() as f64 / run.cpu_seconds,
    })
}

/// twsearch prints each solution on a line that begins with a space.
fn twsearch_solve(mut command: Command, scrambles: &str, ours: &[u64]) -> Result<PeerTime> {
    let run = best(|| once(&mut command, scrambles, |_| false))?;
    let solutions = run.lines.iter().filter(|line| line.starts_with(' '));
    let lengths = solutions.map(|line| line.split_whitespace().count() as u64);
    ensure!(lengths.eq(ours.iter().copied()), "twsearch finds other lengths");
    Ok(PeerTime { name: "twsearch".into(), rate: ours.len() as f64 / run.cpu_seconds })
}

/// slidy prints each solution as directions, each with a count unless that is 1.
fn slidy(mut command: Command, positions: &str, ours: &[u64]) -> Result<PeerTime> {
    let cache = tempfile::tempdir()?;
    command.arg("solve").env("XDG_CACHE_HOME", cache.path());
    // The first run builds the tables.
    once(&mut command, positions.lines().next().unwrap_or(""), |_| false)?;
    let run = best(|| once(&mut command, positions, |_| false))?;
    let length = |line: &String| -> u64 {
        line.trim()
            .split(['U', 'D', 'L', 'R'])
            .skip(1)
            .map(|count| count.parse().unwrap_or(1))
            .sum()
    };
    ensure!(run.lines.iter().map(length).eq(ours.iter().copied()), "slidy finds other lengths");
    Ok(PeerTime { name: "slidy-cli".into(), rate: ours.len() as f64 / run.cpu_seconds })
}
