//! Timing one program.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A short run is repeated, since fresh memory makes a first run slow.
const MOST_ROUNDS: usize = 3;
const ENOUGH_SECONDS: f64 = 15.0;

/// What one run of a program took and printed.
pub struct Measurement {
    pub cpu_seconds: f64,
    pub seconds: f64,
    pub peak_bytes: u64,
    pub lines: Vec<String>,
}

/// Runs a program in an empty directory. A program that does not end by itself is ended once it has printed a
/// line that `is_last`.
pub fn once(
    command: &mut Command,
    input: &str,
    is_last: impl Fn(&str) -> bool,
) -> Result<Measurement> {
    let dir = tempfile::tempdir()?;
    let [input_file, log] = ["input", "log"].map(|name| dir.path().join(name));
    fs::write(&input_file, input)?;
    command.current_dir(&dir).stdin(File::open(input_file)?).stderr(File::create(&log)?);
    let began = Instant::now();
    let mut child =
        command.stdout(Stdio::piped()).spawn().with_context(|| format!("{command:?}"))?;
    let (mut lines, mut is_ended) = (Vec::new(), false);
    for line in BufReader::new(child.stdout.take().context("no output")?).lines() {
        lines.push(line?);
        is_ended = lines.last().is_some_and(|line| is_last(line));
        if is_ended {
            child.kill()?;
            break;
        }
    }
    let ended = child.wait4()?;
    ensure!(is_ended || ended.status.success(), "{command:?}: {}", fs::read_to_string(log)?);
    Ok(Measurement {
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        seconds: began.elapsed().as_secs_f64(),
        peak_bytes: ended.rusage.maxrss,
        lines,
    })
}

/// The quickest of a few runs.
pub fn best(mut run: impl FnMut() -> Result<Measurement>) -> Result<Measurement> {
    let (began, mut best) = (Instant::now(), run()?);
    for _ in (1..MOST_ROUNDS).take_while(|_| began.elapsed().as_secs_f64() < ENOUGH_SECONDS) {
        best = std::cmp::min_by(best, run()?, |a, b| a.seconds.total_cmp(&b.seconds));
    }
    Ok(best)
}

/// The word of a line at `index`, as a number.
pub fn number(line: &str, index: usize) -> Result<u64> {
    let word = line.split_whitespace().nth(index);
    word.and_then(|word| word.parse().ok()).with_context(|| format!("no number in {line:?}"))
}
