//! What one method has counted of a puzzle: its run, or the record of it in the last submission.

use itertools::Itertools;

use super::folder::Folder;
use super::method::Repeat;
use super::submission::Submission;
use super::ways::Method;
use crate::config::{Known, catalogue};
use crate::error::Result;
use crate::evidence::Evidence;
use crate::evidence::export::Format;
use crate::evidence::verify::TermReport;
use crate::notation::figures::seconds;
use crate::run::{Provenance, Record, Request};
use crate::store::RunDirectory;

/// The name of the record of `--first-count` in a submission.
const FIRST_COUNT: &str = "first-count";

/// Where a submission has the records of one puzzle.
pub struct Records {
    pub folder: Folder,
    /// What the names of the records' files start with.
    pub prefix: String,
}

impl Records {
    fn name(&self, run: &str) -> String {
        format!("{}{run}.json", self.prefix)
    }
}

pub struct Counted {
    pub method: Method,
    pub run: Evidence,
    /// The record that stands for the run's first route, at some depths.
    first_count: Option<Record>,
}

impl Counted {
    /// The run of `method` for `request`, if the run has begun. The user's present terms and first
    /// count replace the ones that the run keeps, as they will at the run's next start.
    pub fn of_run(method: Method, request: &Request, against: &Known) -> Result<Option<Self>> {
        let request = method.request(request);
        let dir = request.dir(method.engine);
        let Some(directory) = RunDirectory::find(&dir)? else { return Ok(None) };
        RunDirectory::admit(&dir, &request.identity(method.engine))?;
        let (mut run, manifest) = (Evidence::open(&dir)?, directory.manifest());
        let kept = Provenance::of(manifest);
        let own = if request.has_own_terms() { &request.known } else { &kept.known };
        let against = if request.options.against.is_some() { against } else { &kept.against };
        let first_counts = request.first_count.as_ref().zip(kept.first_count.as_ref());
        if (own, against) != (&kept.known, &kept.against)
            || first_counts.is_some_and(|(given, kept)| given.corrects(kept, &manifest.layers))
        {
            run.record.replace_terms(own.clone().with(against));
            // The run judges a rejected layer anew once it is asked for that layer again.
            if let Some(rejected) = manifest.rejected_layer {
                run.record.counts.truncate(rejected as usize);
                (run.record.disagreement, run.record.complete) = (None, false);
            }
        }
        let first_count = kept.first_count.filter(|_| run.record.config.first_count_to.is_some());
        Ok(Some(Self { method, run, first_count }))
    }

    /// The record of `method` in the last submission, if the record is whole and of this puzzle.
    pub fn of_record(
        method: Method,
        request: &Request,
        against: &Known,
        records: &Records,
    ) -> Option<Self> {
        let open = |name: &str| {
            let run = Evidence::open(&records.folder.file(&records.name(name))).ok()?;
            (run.record.config.puzzle.canonical_form() == request.puzzle.canonical_form())
                .then_some(run)
        };
        let mut run =
            open(&method.name()).filter(|run| run.record.engine() == Some(method.engine))?;
        let first_count = match run.record.config.first_count_to {
            Some(_) => Some(open(FIRST_COUNT)?.record),
            None => None,
        };
        if request.has_own_terms() || request.options.against.is_some() {
            run.record.replace_terms(request.known.clone().with(against));
        }
        Some(Self { method, run, first_count })
    }

    /// How far the count has got, to compare with another count by the same method.
    pub fn reach(&self) -> (usize, usize, bool) {
        let Record { counts, complete, .. } = &self.run.record;
        (counts.iter().filter(|layer| layer.double_checked).count(), counts.len(), *complete)
    }

    /// Adds the records as far as the confirmed `terms` go, and how to count each again.
    pub fn add_to(
        &self,
        submission: &mut Submission,
        records: &Records,
        terms: &[TermReport],
        is_complete: bool,
    ) {
        let mut add = |name: &str, flags: &str, record: Record| {
            let (name, record) = (records.name(name), record.updated(&Known::default()));
            if let Some(repeat) = repeat(&record, &name, flags) {
                submission.runs.push(repeat);
                submission.records.push((name, Format::Json.write(&record, terms)));
            }
        };
        let flags = match &self.first_count {
            Some(first) => {
                add(FIRST_COUNT, "", first.clone());
                format!(" --first-count {}", records.name(FIRST_COUNT))
            }
            None if self.method.engine.has_routes() => " --double-check".into(),
            None if self.method.is_renumbered => " --renumber".into(),
            None => String::new(),
        };
        let mut record = self.run.record.clone();
        record.counts.truncate(terms.len());
        record.complete &= is_complete;
        add(&self.method.name(), &flags, record);
    }
}

/// How to count the layers of the record in the file `name` again, if the record has any.
fn repeat(record: &Record, name: &str, flags: &str) -> Option<Repeat> {
    let entry = catalogue::entries().iter().find(|entry| entry.puzzle == record.config.puzzle);
    let (puzzle, engine) = (entry.map_or(name, |entry| &entry.name), record.engine()?);
    let last = record.counts.len().checked_sub(1)?;
    let depth = match record.complete {
        true if !engine.has_routes() => String::new(),
        is_complete => format!(" --depth {}", last + usize::from(is_complete)),
    };
    let remark = format!(
        "slidecount {} ({}), {} of processor time on {}",
        record.version,
        listed(&record.other_commits, &record.commit, ", "),
        seconds(record.time.cpu_seconds),
        listed(&record.other_processors, &record.machine.processor, " and "),
    );
    Some(Repeat { arguments: format!("run {puzzle} --engine {engine}{depth}{flags}"), remark })
}

/// A record's `others` and then its `last`, in one line.
fn listed(others: &[String], last: &str, separator: &str) -> String {
    others.iter().map(String::as_str).chain([last]).map(str::trim).join(separator)
}
