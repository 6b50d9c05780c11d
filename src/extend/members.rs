//! The puzzles of a sequence over n that a campaign has looked at, and who has their terms.

use std::path::{Path, PathBuf};

use super::submission::Submission;
use crate::config::{DerivedSequence, Known, Member, read_text};
use crate::error::{Result, RunError, refuse};
use crate::store::replace_file;

/// The file in a sequence's directory that names its quantity, and then each confirmed puzzle.
const DEFINITION: &str = "definition.txt";

/// How many puzzles are listed past those that are confirmed or known, where theory puts no end to them.
const LOOKAHEAD: usize = 4;

/// Stage 1 is the first puzzle.
pub struct Members {
    pub sequence: DerivedSequence,
    against: Known,
    dir: PathBuf,
    pub list: Vec<Member>,
    has_ended: bool,
    /// The known terms of the listed puzzles.
    pub known: Known,
    /// How many puzzles the terms of others cover.
    known_puzzles: usize,
}

impl Members {
    pub fn new(sequence: DerivedSequence, against: Known, dir: &Path) -> Result<Self> {
        let (list, known) = Default::default();
        let mut members = Self {
            sequence,
            against,
            dir: dir.to_owned(),
            list,
            has_ended: false,
            known,
            known_puzzles: 0,
        };
        members.refresh(&[])?;
        Ok(members)
    }

    /// Lists enough puzzles for what may come after the confirmed `rows`, and compares those with the known terms.
    pub fn refresh(&mut self, rows: &[Vec<u64>]) -> Result<()> {
        loop {
            self.known = self.sequence.known(&self.list, rows).with(&self.against);
            let places = self.sequence.places(&self.list, rows);
            self.known_puzzles =
                places.iter().take_while(|it| it.end <= self.known.first_new()).count();
            if !self.list_more(rows.len().max(self.known_puzzles) + LOOKAHEAD)? {
                break;
            }
        }
        self.keep_definition(rows.len())?;
        let mut terms = (self.sequence.offset..).zip(rows.concat());
        terms.try_for_each(|(n, term)| self.known.check(n, term)).map_err(RunError::disagreement)
    }

    /// Ends the sequence with so many puzzles.
    pub fn end_at(&mut self, puzzles: usize) {
        self.list.truncate(puzzles);
        self.has_ended = true;
    }

    /// Refuses a directory that holds the terms of another sequence, and notes which sequence has the first
    /// `confirmed` terms there. Two sequences may have one name, and a file may be edited.
    fn keep_definition(&self, confirmed: usize) -> Result<()> {
        let DerivedSequence { name, offset, .. } = &self.sequence;
        let puzzles = self.list.iter().map(|member| member.puzzle.file_name());
        let lines = Vec::from_iter(
            [format!("{} from n = {offset}", self.sequence.subject())].into_iter().chain(puzzles),
        );
        let path = self.dir.join(DEFINITION);
        let kept = read_text(&path).unwrap_or_default();
        if let Some((old, new)) = kept.lines().zip(&lines).find(|(old, new)| old != new) {
            refuse!(
                "{} holds another sequence called {name}, with {old} in place of {new}; give this one another name or --dir",
                self.dir.display()
            );
        } else if confirmed > 0 && kept.lines().count() <= confirmed {
            replace_file(&path, &(lines[..=confirmed].join("\n") + "\n"))?;
        }
        Ok(())
    }

    /// Lists at least `wanted` puzzles if there are so many. Returns whether any is new.
    fn list_more(&mut self, wanted: usize) -> Result<bool> {
        let before = self.list.len();
        // Puzzles that grow to a known size are listed to their end, since others may have a late one.
        let is_sized = |last: &Member| last.depth.is_none() && last.positions().is_some();
        while !self.has_ended
            && (self.list.len() < wanted || self.list.last().is_some_and(is_sized))
        {
            let next =
                self.sequence.member(self.list.len())?.filter(|member| !member.is_too_large());
            self.has_ended = next.is_none();
            self.list.extend(next);
        }
        Ok(self.list.len() > before)
    }

    pub fn first_new(&self) -> Option<usize> {
        Some(self.known_puzzles + 1).filter(|&stage| stage <= self.list.len())
    }

    pub fn stage_of(&self, n: u32) -> usize {
        (n as usize + 1).saturating_sub(self.sequence.offset)
    }

    pub fn describe(&self, stage: usize) -> String {
        match self.list.get(stage.wrapping_sub(1)) {
            None if stage == 0 => "nothing".into(),
            Some(Member { name, depth: None, .. }) if !self.sequence.quantity.is_solved() => {
                format!("all of {name}")
            }
            _ => format!("a({})", self.sequence.offset + stage - 1),
        }
    }

    /// The submission of the confirmed `rows`, without its evidence.
    pub fn submission(&self, rows: Vec<Vec<u64>>, verdict: &str) -> Submission {
        Submission {
            name: self.sequence.name.clone(),
            subject: format!("The {} of the puzzles below, in order.", self.sequence.subject()),
            offset: self.sequence.offset,
            terms: rows.concat(),
            rows: if self.sequence.has_rows() { rows } else { Vec::new() },
            known: self.known.clone().without_recorded(),
            verdicts: vec![verdict.into()],
            ..Submission::default()
        }
    }
}
