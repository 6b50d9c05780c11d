//! The moves that transpose the quarter plane. A stage is a row.

use std::path::Path;

use super::folder::Folder;
use super::method::Repeat;
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use crate::config::{Known, RunOptions, read_text};
use crate::error::{Result, RunError};
use crate::evidence::verify::{Confirmation, TermReport};
use crate::job::Machine;
use crate::notation::figures::{self, seconds};
use crate::run::Budget;
use crate::transpose::{RowRecord, RowSearch, Variant};

/// The name of the record in a submission.
const RECORD: &str = "rows.json";

pub struct Rows {
    record: RowRecord,
    against: Known,
    budget: Budget,
}

impl Rows {
    pub fn new(
        variant: Variant,
        options: &RunOptions,
        dir: &Path,
        machine: &Machine,
    ) -> Result<Self> {
        let mut record = RowRecord::open(&dir.join("transpose"), variant)?;
        let path = Folder::of(dir).file(RECORD);
        // The last submission may have rows that the directory has lost.
        if let Ok(submitted) = read_text(&path).and_then(|text| RowRecord::parse(&text, &path))
            && submitted.transposition == record.transposition
            && submitted.confirmed_rows > record.confirmed_rows
            && submitted.rows.starts_with(&record.rows)
            && record.disagreement.is_none()
        {
            record = RowRecord { path: record.path, ..submitted };
        }
        let against = Known::from_file(options.against.as_deref(), 1)?;
        Ok(Self { record, against, budget: Budget::new(options, machine, dir)? })
    }

    /// What others have.
    fn known(&self) -> Known {
        self.record.transposition.known().with(&self.against).without_recorded()
    }

    /// Finds the row after the first `done`.
    fn find(&mut self, done: usize, is_backwards: bool, leader: &mut Leader) -> Result<()> {
        let Budget { threads, memory, .. } = self.budget;
        let mut search = RowSearch::new(self.record.clone(), (threads, memory), is_backwards)?;
        search.skip(done)?;
        let found = search.next_row(&leader.stop, leader.control);
        self.record = search.record;
        found.map(drop)
    }
}

impl Sequence for Rows {
    fn refresh(&mut self) -> Result<()> {
        self.record.check(&self.against).map_err(RunError::disagreement)
    }

    fn confirmed(&self) -> usize {
        self.record.confirmed_rows
    }

    /// Where rows end is known only once they are found.
    fn first_new(&self) -> Option<usize> {
        let first_new = self.known().first_new();
        let is_known = |&rows: &usize| self.record.terms(rows).len() < first_new;
        Some((1..=self.confirmed()).take_while(is_known).count() + 1)
    }

    fn last(&self) -> usize {
        self.record.transposition.goals().len()
    }

    fn describe(&self, stage: usize) -> String {
        format!("row {stage}")
    }

    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let (seconds, spent) = (self.record.transposition.seconds(stage), self.record.seconds);
        vec![StageCost { seconds, cpu_seconds: seconds, spent, ..StageCost::default() }]
    }

    fn advance(&mut self, stage: usize, _: usize, leader: &mut Leader) -> Result<()> {
        for done in self.confirmed()..stage {
            if self.record.rows.len() == done {
                self.find(done, false, leader)?;
            }
            self.find(done, true, leader)?;
        }
        Ok(())
    }

    fn submission(&self) -> Submission {
        let (mut record, rows) = (self.record.clone(), self.confirmed());
        record.rows.truncate(rows);
        record.progress = None;
        let name = record.transposition.to_string();
        let (terms, known) = (record.terms(rows), self.known());
        let verdict =
            |n, term| TermReport::new(n, term, &known, vec![Confirmation::Backwards], false);
        let verdicts = (1..).zip(&terms).map(|(n, &term)| Some(verdict(n, term).to_string()));
        let (version, commit, time) = (&record.version, &record.commit, seconds(record.seconds));
        let remark = format!("slidecount {version} ({commit}), {time}");
        Submission {
            subject: format!(
                "The tiles moved in the first {rows} rows that transpose the quarter plane."
            ),
            offset: 1,
            verdicts: figures::stretches(1, verdicts),
            terms,
            known,
            runs: vec![Repeat { arguments: format!("extend {name} --depth {rows}"), remark }],
            records: vec![(RECORD.into(), record.to_json())],
            name,
            rows: Vec::new(),
        }
    }
}
