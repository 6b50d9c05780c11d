//! A run's terms, in the forms that the OEIS and other programs take.
//!
//! An export holds only facts: the OEIS wants its prose from a person.

mod csv;
pub mod data_line;
mod drawing;
mod format;
mod svg;
mod text;

use std::path::PathBuf;

use clap::{Args, ValueHint};
pub use format::Format;
pub use svg::plot;
pub use text::{as_html, as_markdown, printable};

use super::Survey;
use super::samples::samples;
use super::verify::{SequenceReport, TermReport, cross_check};
use crate::config::Known;
use crate::error::{Partial, RunError, refuse};
use crate::job::Control;
use crate::notation::figures;
use crate::notation::units::parse_size;
use crate::run::Record;
use crate::solve::{self, Notation, Solution, Solver};

/// What to export.
#[derive(Debug, Clone, Default, Args)]
pub struct ExportOptions {
    /// What to print
    #[arg(long, default_value = "bfile", ignore_case = true)]
    pub format: Format,
    /// Also compare each term with this b-file, whose terms then count as given
    #[arg(long, value_name = "BFILE", value_hint = ValueHint::FilePath)]
    pub against: Option<PathBuf>,
    /// The most memory to solve with, such as 8GiB (default: three quarters of what is available)
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    pub memory: Option<u64>,
}

/// The terms of the deepest of some runs of one sequence, which the others may confirm. After a
/// disagreement only a run record is written, since that carries the disagreement along.
pub fn export(
    paths: &[PathBuf],
    options: &ExportOptions,
    control: &mut Control,
) -> Result<String, Partial<String>> {
    let ((Survey { runs, .. }, unread), format) = (Survey::noted(paths, control), options.format);
    unread.map_or(Ok(()), Err)?;
    let deepest = runs.iter().rev().max_by_key(|run| run.record.counts.len());
    let Some(run) = deepest else { refuse!("there is no run to export") };
    let against = Known::from_file(options.against.as_deref(), run.record.first())?;
    let reports = cross_check(&runs, &|_| against.clone());
    let [SequenceReport { terms: verdicts, disagreements, .. }] = &reports[..] else {
        refuse!("these runs are of several puzzles or sequences; name one");
    };
    let (path, mut record) = (run.path.display(), run.record.clone().updated(&against));
    if let Some(disagreement) = disagreements.first() {
        let found =
            if format == Format::Json { format.write(&record, verdicts) } else { String::new() };
        return Err(Partial { found, error: RunError::disagreement(disagreement).with_remedy() });
    } else if let Some(part) = run.share() {
        refuse!("{path} holds only share {part}; export what `slidecount merge --dir` writes");
    } else if record.counts.is_empty() {
        refuse!("{path} has no terms yet");
    } else if record.engine().is_none() && matches!(format, Format::Svg | Format::Positions) {
        refuse!("a transposition has no layers");
    } else if run.directory.as_ref().is_some_and(|run| !run.manifest().finished) {
        control.note(format_args!("{path} is unfinished; these are its terms so far"));
    }
    match format {
        Format::Bfile | Format::Data => note_doubts(&record, verdicts, format, control),
        Format::Positions => {
            let options = solve::Options { memory: options.memory, ..Default::default() };
            let samples = samples(&record, &mut Solver::new(options), &control.stop)?;
            for (n, sample) in samples.into_iter().enumerate() {
                if sample.is_empty() {
                    let remedy = "the other engines draw one from every layer";
                    control.note(format_args!("layer {n} has no sample; {remedy}"));
                }
                record.counts[n].sample = sample;
            }
        }
        // These formats show each term's verdict themselves.
        Format::Json | Format::Csv | Format::Svg => {}
    }
    Ok(format.write(&record, verdicts))
}

/// An SVG of a position, and of the board after each move of its solution.
pub fn draw(solution: &Solution) -> String {
    let frames = Vec::from_iter(solution.frames(Notation::Tiles));
    drawing::svg_text(|text| drawing::draw(text, &frames))
}

/// Notes the doubts that a format of bare terms cannot show.
fn note_doubts(record: &Record, verdicts: &[TermReport], format: Format, control: &mut Control) {
    let (first, terms) = (record.first(), record.terms());
    let doubts = verdicts.iter().map(|term| (!term.is_confirmed()).then(|| term.to_string()));
    let doubts = figures::stretches(first, doubts);
    control.note_each(doubts.iter().map(|it| format!("note: this includes {it}")));
    let fitting = data_line::terms_within_limit(&terms);
    if format == Format::Data && fitting < terms.len() {
        let (length, limit) = (data_line::write(&terms).len(), data_line::LIMIT);
        let fitting = figures::terms(first, first + fitting - 1);
        control.note(format!("the Data line has {length} characters, past the OEIS's {limit}: {fitting} fit, and the rest belong in a b-file"));
    }
}
