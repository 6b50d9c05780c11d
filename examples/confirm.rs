//! Counts a puzzle that has no published terms with two engines, and lets each confirm the other.
//!
//!     cargo run --release --example confirm

use slidecount::cluster::Cluster;
use slidecount::config::{EngineChoice, Known};
use slidecount::job::{Observer, Stop};
use slidecount::puzzle::Layer;
use slidecount::run::{Evidence, verify};
use slidecount::{EngineKind, Machine, Metric, Puzzle, Request, Run, RunOptions};

/// Shows each layer as soon as it is known.
struct Printer(EngineKind);

impl Observer for Printer {
    fn layer(&mut self, depth: u32, layer: &Layer) -> Result<(), String> {
        eprintln!("{}: a({depth}) = {}", self.0, layer.total());
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (blank, fixed) = ([0, 1, 1].into(), vec![[1, 1, 2].into()]);
    let puzzle = Puzzle::new("2x3x4".parse()?, Some(blank), fixed, Metric::Single)?;
    let (machine, runs) = (Machine::detect(), tempfile::tempdir()?);

    for engine in [EngineKind::Frontier, EngineKind::Product] {
        let options = RunOptions {
            depth: Some(14),
            engine: Some(EngineChoice::Named(engine)),
            dir: Some(runs.path().join(engine.name())),
            ..RunOptions::default()
        };
        let run = Run::prepare(Request::new(puzzle.clone(), options), &machine)?;
        run.execute(&machine, &Cluster::alone(), &Stop::new(), &mut Printer(engine))?;
    }

    let evidence = Evidence::gather(&[runs.path().to_owned()])?;
    for report in verify::cross_check(&evidence, &|_| Known::default()) {
        for (n, term) in report.terms.iter().enumerate() {
            println!("a({n}) = {}: {term}", term.count);
        }
    }
    Ok(())
}
