//! Forecasts a count, confirms terms for a submission, and solves a position.
//!
//!     cargo run --release --example tour

use slidecount::job::Observer;
use slidecount::{Control, ExtendOptions, PlanOptions, Problem, Puzzle, RunOptions};

/// Shows what the command would print on standard error.
struct Notes;

impl Observer for Notes {
    fn note(&mut self, text: &str) {
        eprintln!("  {text}");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let control = &mut Control { observer: Box::new(Notes), ..Control::default() };
    let runs = tempfile::tempdir()?;
    let options =
        RunOptions { depth: Some(17), dir: Some(runs.path().into()), ..RunOptions::default() };

    let plan = slidecount::plan("A090573", options.clone(), PlanOptions::default(), control)?;
    let seconds = plan.cpu_seconds.unwrap_or(f64::INFINITY);
    println!("a({}) takes about {seconds:.1} s", plan.depth);

    let signed = ExtendOptions { author: Some("A. N. Other".into()), ..ExtendOptions::default() };
    for submission in slidecount::extend(["A090573"], options, signed, control)? {
        println!("{:?}\n{}", submission.terms, submission.summary);
    }

    let pancakes = Puzzle::family("pancake".parse()?, Some(7))?;
    let problem = Problem::new(&pancakes, "3 7 1 5 2 6 4")?;
    println!("{}", slidecount::solve(&problem, Default::default(), &control.stop)?);
    Ok(())
}
