//! The tables of docs/performance.md.

use std::fs;
use std::time::SystemTime;

use anyhow::{Context, Result};
use itertools::Itertools;
use sysinfo::System;

use crate::row::Row;

/// The page's figures stand between two such lines.
const MARK: &str = "<!-- figures -->\n";
const HEADER: &str = "| work | positions | engine | CPU time | memory | forecast | all cores | peer | times as fast |\n\
                      |---|--:|---|--:|--:|--:|--:|---|--:|";

/// The machine, and a table for each group of workloads.
pub fn figures(rows: &[Row]) -> Result<String> {
    let groups = rows.chunk_by(|a, b| a.workload.group == b.workload.group);
    let table = |rows: &[Row]| {
        format!(
            "### {}\n\n{HEADER}\n{}\n",
            rows[0].workload.group,
            rows.iter().map(line).join("\n")
        )
    };
    let ranks = rows.iter().filter_map(|row| {
        let times = [row.threads_seconds, row.ranks_seconds?].map(seconds);
        Some(format!("| {} | {} |\n", row.workload.name, times.join(" | ")))
    });
    let ranks = Some(ranks.collect::<String>()).filter(|lines| !lines.is_empty()).map(|lines| {
        format!("### Ranks\n\n| work | a thread for each core | a rank for each core |\n|---|--:|--:|\n{lines}")
    });
    Ok([machine()?].into_iter().chain(groups.map(table)).chain(ranks).join("\n"))
}

pub fn replace_figures(path: &str, figures: &str) -> Result<()> {
    let page = fs::read_to_string(path)?;
    let (before, _, after) =
        page.split(MARK).collect_tuple().context("the page needs two marks")?;
    Ok(fs::write(path, format!("{before}{MARK}\n{figures}\n{MARK}{after}"))?)
}

fn machine() -> Result<String> {
    let system = System::new_all()?;
    let date = humantime::format_rfc3339(SystemTime::now()).to_string();
    let (cores, processor) = (system.cpus().len(), system.cpus()[0].brand());
    Ok(format!("Measured on {}, on {cores} cores of this processor: {processor}.\n", &date[..10]))
}

fn line(row: &Row) -> String {
    let (forecast, peer) = (row.forecast.as_ref(), row.peer.as_ref());
    let cells = [
        row.workload.name.clone(),
        if row.positions < 10_000 {
            row.positions.to_string()
        } else {
            format!("{:.1e}", row.positions)
        },
        forecast.map_or(String::new(), |forecast| forecast.engine.clone()),
        seconds(row.one_thread.cpu_seconds),
        format!("{} MiB", row.one_thread.peak_bytes >> 20),
        forecast.map_or(String::new(), |forecast| seconds(forecast.cpu_seconds)),
        seconds(row.threads_seconds),
        peer.map_or(String::new(), |peer| peer.name.clone()),
        peer.map_or(String::new(), |peer| ratio(row.rate() / peer.rate)),
    ];
    format!("| {} |", cells.join(" | "))
}

fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.1 => format!("{:.0} ms", 1e3 * seconds),
        ..1.0 => format!("{seconds:.2} s"),
        _ => format!("{seconds:.1} s"),
    }
}

fn ratio(ratio: f64) -> String {
    format!("{ratio:.*}", usize::from(ratio < 10.0))
}
