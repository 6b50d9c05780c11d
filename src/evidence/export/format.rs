//! The formats of an export. A new format is a variant here, with a file beside this one if it needs one.

use clap::ValueEnum;

use super::{csv, data_line, svg};
use crate::config::bfile;
use crate::evidence::report::Term;
use crate::evidence::verify::TermReport;
use crate::run::Record;
use crate::solve::reading::PositionsFile;

/// The forms of an export. The comments are the command's help.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A line `n a(n)` for each term
    #[default]
    #[value(alias = "b-file")]
    Bfile,
    /// The Data line of an OEIS entry
    Data,
    /// The run record: version, commit, config, machine, time and counts
    Json,
    /// A row for each term, with who knew it before and what confirms it
    Csv,
    /// A plot of the layers, with each term marked by who had it and whether it is confirmed
    Svg,
    /// The positions that `run --sample` kept, for `solve --file`
    Positions,
}

impl Format {
    /// The text of a file of `record` in this format. `verdicts` has a verdict for each term.
    pub(crate) fn write(self, record: &Record, verdicts: &[TermReport]) -> String {
        match self {
            Self::Bfile => bfile::write_from(record.first(), &record.terms()),
            Self::Data => data_line::write(&record.terms()) + "\n",
            Self::Json => {
                let mut record = record.clone();
                for (layer, verdict) in record.counts.iter_mut().zip(verdicts) {
                    layer.confirmed = Some(verdict.is_confirmed());
                }
                record.to_json()
            }
            Self::Csv => csv::write(record, verdicts),
            Self::Svg => svg::plot(
                &record.sequence_name(),
                &record.config.puzzle.to_string(),
                &Term::list(0, verdicts),
            ),
            Self::Positions => {
                let all =
                    record.counts.iter().flat_map(|it| it.sample.iter().map(|text| (text, it.n)));
                let lines: String = all.map(|(text, n)| format!("{text} # depth {n}\n")).collect();
                PositionsFile::header_of(&record.config.puzzle) + &lines
            }
        }
    }
}
