//! The `method.md` of a submission: how its terms were found, and how to find them again.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::submission::{Submission, span};
use crate::evidence::export::as_markdown;

/// How to count one run again.
pub struct Repeat {
    /// The arguments of `slidecount`. They hold only numbers, and names that the program made.
    pub arguments: String,
    /// The build that counted, and what that cost.
    pub remark: String,
}

/// The note on `submission`, with the checksums of `files`. Names and credits are escaped as plain text.
pub fn write(submission: &Submission, files: &[(String, String)]) -> String {
    let Submission { name, subject, known, verdicts, runs, .. } = submission;
    let item = |text: &str| format!("- {}.\n", as_markdown(text));
    let verdicts = verdicts.iter().chain(&submission.caution()).map(|text| item(text)).join("");
    let mut sources = String::new();
    for source in known.sources.iter().filter(|source| !source.terms.is_empty()) {
        let compared = span(source.first..source.first + source.terms.len());
        let date = source.entry.as_ref().and_then(|entry| entry.as_of.as_ref());
        let date = date.map(|date| format!(", as of {date}")).unwrap_or_default();
        sources += &item(&format!("{}{date}: {compared}", source.name));
    }
    if sources.is_empty() {
        sources = item("None is at hand");
    }
    let run =
        |run: &Repeat| format!("- `slidecount {}`: {}.\n", run.arguments, as_markdown(&run.remark));
    let checksum = |(name, text): &(String, String)| {
        format!("    {:02x}  {name}\n", Sha256::digest(text).iter().format(""))
    };
    format!(
        "# {name}\n\n{}\n\n## Checks\n\nAll counts are exact.\n\n{verdicts}\nEvery term equals those \
         of these sources that have it:\n\n{sources}\n## Runs\n\nThese commands repeat the counts, in \
         this folder.\n\n{}\n## SHA-256\n\n{}",
        as_markdown(subject),
        runs.iter().map(run).collect::<String>(),
        files.iter().map(checksum).collect::<String>(),
    )
}
