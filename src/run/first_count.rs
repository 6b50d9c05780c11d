//! The record of `--first-count`: reading it, keeping it, and comparing layers with it.

use super::{Record, Request};
use crate::error::{Result, RunError, refuse};
use crate::job::JobError;
use crate::puzzle::Layer;

impl Request {
    /// Reads the record, which asks for a double check.
    pub(crate) fn read_first_count(&mut self) -> Result<()> {
        let unread = self.options.first_count.as_ref().filter(|_| self.first_count.is_none());
        let Some(path) = unread else { return Ok(()) };
        let (record, path) = (Record::open(path)?, path.display());
        if record.config.puzzle != self.puzzle {
            refuse!("--first-count {path} is of {}, not of {}", record.config.puzzle, self.puzzle);
        } else if record.counts.is_empty() {
            refuse!("--first-count {path} has no terms; if it is a share, merge the shares first");
        } else if record.config.first_count_to.is_some() {
            refuse!(
                "--first-count {path} has only the route that would be counted again; give the first count that it had"
            );
        } else if let Some((_, problem)) = record.disagreements(&record.all_known()).first() {
            return Err(RunError::disagreement(format_args!("{path}: {problem}")));
        }
        (self.first_count, self.options.double_check) = (Some(record), true);
        Ok(())
    }

    /// Goes on with the longer of the request's record and the record that an earlier run has `kept`.
    /// The request's record must agree with that run's `layers`, and corrects a kept one that differs.
    pub(crate) fn keep_first_count(
        &mut self,
        kept: Option<Record>,
        layers: &[Layer],
    ) -> Result<()> {
        let own = self.first_count.as_ref();
        own.map_or(Ok(()), |own| own.check_layers(layers))?;
        let kept = kept.filter(|kept| !own.is_some_and(|own| own.corrects(kept, layers)));
        self.first_count = longer(self.first_count.take(), kept);
        self.options.double_check |= self.first_count.is_some();
        Ok(())
    }
}

/// The first count that has more terms.
pub(crate) fn longer(one: Option<Record>, other: Option<Record>) -> Option<Record> {
    one.into_iter().chain(other).max_by_key(|record| record.counts.len())
}

impl Record {
    /// Whether this first count takes the place of the `kept` one, in a run that has these `layers`.
    /// A share has no layers, so nothing speaks for the kept first count.
    pub(crate) fn corrects(&self, kept: &Self, layers: &[Layer]) -> bool {
        let own = self.counts.iter().map(|layer| &layer.by_end_cell);
        let is_wrong = kept.check_layers(own).and(kept.check_layers(layers)).is_err();
        self.check_layers(layers).is_ok() && (is_wrong || layers.is_empty())
    }

    /// Fails if this first count has another layer at `depth`.
    pub(crate) fn check_layer(&self, depth: usize, layer: &Layer) -> Result<(), String> {
        match self.counts.get(depth).filter(|first| first.by_end_cell != *layer) {
            None => Ok(()),
            Some(first) => Err(format!(
                "the double check of depth {depth} failed: the end cells of a({depth}) = {} are not \
                 those of --first-count, which has {}",
                layer.total(),
                first.count
            )),
        }
    }

    /// Fails if this first count differs from any of these layers, which start at depth 0.
    pub(crate) fn check_layers<'a>(
        &self,
        layers: impl IntoIterator<Item = &'a Layer>,
    ) -> Result<(), JobError> {
        let check = |(depth, layer)| self.check_layer(depth, layer);
        layers.into_iter().enumerate().try_for_each(check).map_err(JobError::Disagreement)
    }
}
