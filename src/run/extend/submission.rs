//! The files that go to the OEIS, and the note on how their terms were found.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::config::{ANumber, Known, TermStatus, bfile};
use crate::run::export::{data_line, printable};
use crate::run::outputs::replace_file;
use crate::store::StoreError;

/// The folder of a sequence's directory that holds them.
pub const SUBMISSION_DIR: &str = "submission";
const TEXTS: [&str; 3] = ["data.txt", "extensions.txt", "method.md"];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The confirmed terms of a sequence, and what they rest on.
#[derive(Default)]
pub struct Submission {
    /// Its A-number, or else the name of its puzzle.
    pub name: String,
    /// What the terms are, as a sentence.
    pub subject: String,
    /// The n of the first term.
    pub offset: usize,
    pub terms: Vec<u64>,
    pub known: Known,
    /// How each stretch of terms is confirmed.
    pub verdicts: Vec<String>,
    /// For each run, the command that repeats it, and its build and cost.
    pub runs: Vec<String>,
    /// The name and the text of each run record.
    pub records: Vec<(String, String)>,
}

impl Submission {
    /// Writes the folder in `dir`, unless there are no terms.
    pub fn write(&self, dir: &Path, author: Option<&str>) -> Result<(), StoreError> {
        if self.terms.is_empty() {
            return Ok(());
        }
        let b_file = (self.b_file_name(), bfile::write_from(self.offset, &self.terms));
        let checked = [&[b_file], &self.records[..]].concat();
        let data = data_line::write(&self.terms[..data_line::terms_within_limit(&self.terms)]);
        // The OEIS replaces four tildes with the name of whoever saves the edit, and the date.
        let signature = author
            .map_or("~~~~".into(), |name| format!("_{}_, {}", printable(name).trim(), today()));
        let texts = [data + "\n", self.extensions(&signature), self.method(&checked)];
        let mut files = checked.into_iter().chain(TEXTS.map(String::from).into_iter().zip(texts));
        files.try_for_each(|(name, text)| replace_file(&dir.join(SUBMISSION_DIR).join(name), &text))
    }

    /// Deletes what [`Submission::write`] wrote in `dir`, and leaves anyone else's files.
    pub fn withdraw(&self, dir: &Path) -> Result<(), StoreError> {
        let (folder, b_file) = (dir.join(SUBMISSION_DIR), self.b_file_name());
        let records = self.records.iter().map(|(name, _)| name.as_str());
        for path in TEXTS.into_iter().chain([&*b_file]).chain(records).map(|name| folder.join(name))
        {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(StoreError::at(&path)(error));
                }
                _ => {}
            }
        }
        let _ = fs::remove_dir(folder);
        Ok(())
    }

    /// What is new in it, in words.
    pub fn summary(&self) -> String {
        match (self.known.first_new().max(self.offset), self.end()) {
            _ if self.terms.is_empty() => "no term is confirmed yet".into(),
            (first, end) if first < end => format!("new and confirmed: {}", span(first, end)),
            (_, end) => format!("no new term; confirmed: {}", span(self.offset, end)),
        }
    }

    fn end(&self) -> usize {
        self.offset + self.terms.len()
    }

    fn b_file_name(&self) -> String {
        let has_number = ANumber::of_name(&self.name).is_some();
        format!("b{}.txt", self.name.strip_prefix('A').filter(|_| has_number).unwrap_or(&self.name))
    }

    /// A line for the terms that others have computed but the entry lacks, and one for the new.
    fn extensions(&self, signature: &str) -> String {
        let first_new = self.known.first_new().clamp(self.offset, self.end());
        let is_added = |&n: &usize| self.known.status(n) == TermStatus::Elsewhere;
        let mut lines = String::new();
        if let Some(first) = (self.offset..first_new).find(is_added) {
            let credit = printable(self.known.source(first).map_or("", |source| &source.credit));
            lines += &format!(
                "{}, computed by {credit}, added by {signature}\n",
                span(first, first_new)
            );
        }
        if first_new < self.end() {
            lines += &format!("{} from {signature}\n", span(first_new, self.end()));
        } else if lines.is_empty() {
            lines = format!("{} confirmed by {signature}\n", span(self.offset, self.end()));
        }
        lines
    }

    fn method(&self, files: &[(String, String)]) -> String {
        let list = |items: &[String]| {
            items.iter().map(|item| format!("- {}.\n", printable(item))).collect::<String>()
        };
        let checksum = |(name, text): &(String, String)| {
            let digits: String =
                Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
            format!("    {digits}  {name}\n")
        };
        // The project's own terms may have come from these very runs.
        let sources = self.known.sources.iter().filter(|it| it.status != TermStatus::Recorded);
        let sources = sources.map(|source| {
            let end = source.first + source.terms.len();
            format!("{}: {}", source.name, span(source.first, end))
        });
        format!(
            "# {}\n\n{}\n\n## Checks\n\nAll counts are exact.\n\n{}\nEvery term equals those of these \
             sources that have it:\n\n{}\n## Runs\n\nThese commands repeat the counts, in this folder.\n\n{}\n\
             ## SHA-256\n\n{}",
            self.name,
            printable(&self.subject),
            list(&self.verdicts),
            Some(list(&sources.collect::<Vec<_>>()))
                .filter(|it| !it.is_empty())
                .unwrap_or("- None is known.\n".into()),
            list(&self.runs),
            files.iter().map(checksum).collect::<String>(),
        )
    }
}

/// The terms from `first` up to but without `end`, as the OEIS writes them.
fn span(first: usize, end: usize) -> String {
    if first + 1 >= end { format!("a({first})") } else { format!("a({first})-a({})", end - 1) }
}

/// The date in UTC, as the OEIS writes it: `Dec 09 2026`.
fn today() -> String {
    let stamp = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let month = stamp[5..7].parse().map_or("", |month: usize| MONTHS[month - 1]);
    format!("{month} {} {}", &stamp[8..10], &stamp[..4])
}
