//! The files that go to the OEIS. None may take from the entry, or claim a term of someone else's.

use std::ops::Range;
use std::time::SystemTime;

use itertools::Itertools;

use super::method::{self, Repeat};
use crate::config::{ANumber, EntryCopy, Known, Source, bfile};
use crate::evidence::export::{as_html, data_line, printable};

/// The note on how the terms were found.
pub const METHOD: &str = "method.md";
/// The file that has the terms while they are too few for a b-file.
pub const TERMS_ONLY: &str = "confirmed.txt";
/// The other files whose names are the same in every submission.
pub const TEXTS: [&str; 5] = [TERMS_ONLY, "data.txt", "link.txt", "extensions.txt", "example.txt"];
/// The OEIS replaces this with the name of whoever saves the edit, and the date.
const SIGNATURE: &str = "~~~~";
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The confirmed terms of a sequence, and what they rest on.
#[derive(Default)]
pub struct Submission {
    /// The sequence's A-number, or else the name of its puzzle.
    pub name: String,
    /// What the terms are, as a sentence.
    pub subject: String,
    /// The n of the first term.
    pub offset: usize,
    pub terms: Vec<u64>,
    /// The terms by rows, if the sequence is a triangle.
    pub rows: Vec<Vec<u64>>,
    /// What others have. The project's own terms may have come from these very runs.
    pub known: Known,
    /// How each stretch of terms is confirmed.
    pub verdicts: Vec<String>,
    pub runs: Vec<Repeat>,
    /// The name and the text of each run record.
    pub records: Vec<(String, String)>,
}

impl Submission {
    /// The name and the text of each file.
    pub fn files(&self, author: Option<&str>) -> Vec<(String, String)> {
        let author = author.map(|name| printable(name).trim().to_owned());
        let terms_file =
            if self.has_all_of_entry() { self.b_file_name() } else { TERMS_ONLY.into() };
        let mut files = vec![(terms_file, bfile::write_from(self.offset, &self.terms))];
        files.extend_from_slice(&self.records);
        files.push((METHOD.into(), method::write(self, &files)));
        let data = self.data_end().map(|end| &self.terms[..end - self.offset]);
        let data = data.map(|terms| data_line::write(terms) + "\n");
        let texts = [
            None,
            data,
            self.link(author.as_deref()),
            self.extensions(author.as_deref()),
            self.example(),
        ];
        let named = TEXTS.into_iter().zip(texts);
        files.extend(named.filter_map(|(name, text)| Some((name.into(), text?))));
        files
    }

    /// Whether the files that `read` gives have exactly this submission's b-file, Data line and
    /// Extensions line, whoever signed them.
    pub fn is_claimed_by(&self, read: impl Fn(&str) -> Option<String>) -> bool {
        let files = self.files(None);
        [&self.b_file_name(), "data.txt", "extensions.txt"].into_iter().all(|name| {
            let wanted = files.iter().find(|file| file.0 == name);
            match (wanted.and_then(|file| file.1.split(SIGNATURE).next()), read(name)) {
                (Some(wanted), Some(found)) => found.starts_with(wanted),
                (wanted, found) => wanted.is_none() && found.is_none(),
            }
        })
    }

    /// What the submission has, and what that adds to the entry, in words.
    pub fn summary(&self) -> String {
        if self.terms.is_empty() {
            return "no term is confirmed yet".into();
        }
        let mut parts = vec![format!("confirmed: {}", span(self.offset..self.end()))];
        for (range, source) in self.added() {
            parts.push(match source {
                Some(source) => format!("known elsewhere ({}): {}", source.name, span(range)),
                None => format!("{}: {}", self.known.beyond(), span(range)),
            });
        }
        if let Some(entry) = self.known.entry_sources().max_by_key(|source| source.end())
            && self.end() <= entry.end()
        {
            let omitted = if self.has_all_of_entry() { "" } else { ", so no b-file is written" };
            parts.push(format!("{} goes to a({}){omitted}", entry.name, entry.end() - 1));
        } else if self.known.id.is_some()
            && self.data_end().is_none_or(|end| end == self.entry_data_end())
        {
            parts.push("only the b-file grows".into());
        }
        parts.extend(self.caution());
        printable(&parts.join("; "))
    }

    /// Who may already have the added terms, though that could not be confirmed.
    pub fn caution(&self) -> Option<String> {
        let mut copies = self.known.entry_sources().filter_map(|source| source.entry.as_ref());
        let caution = copies.find_map(|entry| entry.caution.clone());
        caution.filter(|_| self.end() > self.known.entry_end())
    }

    pub fn b_file_name(&self) -> String {
        let has_number = ANumber::of_name(&self.name).is_some();
        format!("b{}.txt", self.name.strip_prefix('A').filter(|_| has_number).unwrap_or(&self.name))
    }

    fn end(&self) -> usize {
        self.offset + self.terms.len()
    }

    /// Whether the submission has every term of the entry and of its b-file, and so can replace them.
    fn has_all_of_entry(&self) -> bool {
        self.end() >= self.known.entry_end()
    }

    /// Each source of the entry's terms that says where its Data line ends, with the n after that.
    fn data_lines(&self) -> impl Iterator<Item = (&Source, usize)> {
        self.known.entry_sources().filter_map(|it| Some((it, it.entry.as_ref()?.data_to? + 1)))
    }

    fn entry_data_end(&self) -> usize {
        self.data_lines().map(|(_, end)| end).max().unwrap_or(0)
    }

    /// The n after the last term of the new Data line, unless the entry's own line might be longer.
    fn data_end(&self) -> Option<usize> {
        let fitting = self.offset + data_line::terms_within_limit(&self.terms);
        let end = fitting.max(self.entry_data_end());
        // A newer b-file does not say how many of its terms the Data line has taken.
        let described = self.data_lines().map(|(source, _)| source.end()).max().unwrap_or(0);
        let is_safe = self.known.entry_end() <= end.max(described);
        (is_safe && end <= self.end()).then_some(end)
    }

    /// The line that links the b-file, if that adds terms which the Data line does not show.
    fn link(&self, author: Option<&str>) -> Option<String> {
        let id = self.known.id.filter(|_| self.end() > self.known.entry_end())?;
        let copies = self.known.entry_sources().filter_map(|source| source.entry.as_ref());
        let earlier = copies.filter(|it| it.b_file_to.is_some()).max_by_key(|it| it.b_file_to);
        if earlier.is_none() && self.data_end() == Some(self.end()) {
            return None;
        }
        let (first, last) = (self.offset, self.end() - 1);
        let credit = match earlier {
            Some(EntryCopy { b_file_to: Some(to), b_file_by: Some(by), .. }) => {
                format!(" (terms {first}..{to} from {})", as_html(by))
            }
            _ => String::new(),
        };
        let (author, file) = (as_html(author.unwrap_or("YOUR NAME")), id.b_file_name());
        let title = format!("Table of n, a(n) for n = {first}..{last}");
        Some(format!("{author}, <a href=\"/{id}/{file}\">{title}</a>{credit}\n"))
    }

    /// A triangle's rows in aligned columns, for the Example section.
    fn example(&self) -> Option<String> {
        let columns = 0..self.rows.iter().map(Vec::len).max()?;
        let digits = |column| {
            self.rows
                .iter()
                .filter_map(move |row| Some(row.get::<usize>(column)?.to_string().len()))
        };
        let widths = Vec::from_iter(columns.map(|column| digits(column).max().unwrap_or(0)));
        let line = |row: &Vec<u64>| {
            format!(
                "  {};\n",
                row.iter().zip(&widths).map(|(term, &width)| format!("{term:width$}")).join(", ")
            )
        };
        Some(format!("Triangle begins:\n{}  ...\n", self.rows.iter().map(line).join("")))
    }

    /// Each stretch of terms that the entry lacks, with whoever else has computed it.
    fn added(&self) -> Vec<(Range<usize>, Option<&Source>)> {
        let added = Vec::from_iter(self.known.entry_end().max(self.offset)..self.end());
        let stretches = added.chunk_by(|&a, &b| self.known.source(a) == self.known.source(b));
        stretches.map(|it| (it[0]..it[0] + it.len(), self.known.source(it[0]))).collect()
    }

    /// A line for each stretch of added terms, if there is an entry to add them to.
    fn extensions(&self, author: Option<&str>) -> Option<String> {
        self.known.id?;
        let signature = author.map_or(SIGNATURE.into(), |name| format!("_{name}_, {}", today()));
        let line = |(range, source): (_, Option<&Source>)| match source {
            Some(source) => {
                let credit = printable(&source.credit);
                format!("{}, computed by {credit}, added by {signature}\n", span(range))
            }
            None => format!("{} from {signature}\n", span(range)),
        };
        let lines: String = self.added().into_iter().map(line).collect();
        let confirmed = || format!("{} confirmed by {signature}\n", span(self.offset..self.end()));
        Some(if lines.is_empty() { confirmed() } else { lines })
    }
}

/// The terms with these n, as the OEIS writes them.
pub fn span(Range { start, end }: Range<usize>) -> String {
    if start + 1 >= end { format!("a({start})") } else { format!("a({start})-a({})", end - 1) }
}

/// The date in UTC, as the OEIS writes it: `Dec 09 2026`.
fn today() -> String {
    let stamp = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let month = stamp[5..7].parse().map_or("", |month: usize| MONTHS[month - 1]);
    format!("{month} {} {}", &stamp[8..10], &stamp[..4])
}
