//! A search on disk, where the snapshot's files are the array.
//!
//! A sweep makes the whole next ball from the newest one alone, and each task writes a file. So the ball before
//! the newest is needed only to tell which positions are new. While the disk allows, that *last ball* is kept
//! anyway, since a damaged file of the newest ball can be computed again from it.

use std::mem::take;
use std::sync::Arc;

use super::Bitmap;
use crate::engine::bitmap::snapshot::{BlockFile, BlockWriter, Snapshot};
use crate::engine::bitmap::stored::StoredBlocks;
use crate::engine::bitmap::table::Count;
use crate::job::{Job, JobError};

/// The next ball's files are taken to be at most this many times as large as the newest ball's.
const GROWTH: f64 = 1.25;

impl Bitmap {
    /// Writes the ball of radius 0, which has these blocks.
    pub(super) fn write_starts(
        &mut self,
        job: &Job,
        starts: &[(Count, Vec<u64>)],
    ) -> Result<(), JobError> {
        let own = Vec::from_iter(
            starts.iter().filter(|((block, _), _)| self.owners.of(*block) == job.cluster.rank()),
        );
        let write = || {
            let mut writer = BlockWriter::new(&job.store, self.layout(), 0)?;
            own.iter().try_for_each(|(count, words)| writer.add_words(*count, words))?;
            writer.finish()
        };
        let file = (!own.is_empty()).then(write).transpose()?;
        let next_ball = job.cluster.gather(file)?.into_iter().flatten().collect();
        self.state.snapshot = Some(Snapshot { next_ball, ..self.empty_snapshot(job) });
        self.end_files(job).map(drop)
    }

    /// Reads the files that the sweep has inherited, while the ball that can make them again is still there. A stop
    /// ends the check, so that a short time slice still makes progress.
    pub(super) fn check_inherited(&mut self, job: &Job) -> Result<(), JobError> {
        let own = take(&mut self.inherited).into_iter().filter(|file| job.store.holds(&file.name));
        for file in own.take_while(|_| !job.settings.stop.is_requested()) {
            job.store.open(&file)?.verify()?;
        }
        Ok(())
    }

    /// Makes the files of the sweep that has ended the newest ball. Returns the bytes that are no longer needed.
    pub(super) fn end_files(&mut self, job: &Job) -> Result<u64, JobError> {
        let Some(Snapshot { ball, next_ball, last_ball, .. }) = self.state.snapshot.clone() else {
            return Ok(0);
        };
        let (has_both_sides, empty) = (self.layout().alternates, self.empty_snapshot(job));
        self.replace_snapshot(
            job,
            Some(Snapshot { ball: next_ball, last_ball: ball, has_both_sides, ..empty }),
        );
        let dropped = bytes(&last_ball) + self.make_room(job)?;
        if let Some(snapshot) = &self.state.snapshot {
            let (stored, _) = StoredBlocks::open(
                job,
                snapshot,
                (self.layout(), &self.owners),
                self.cache.clone(),
            )?;
            self.ball.stored = Some(Arc::new(stored));
        }
        Ok(dropped)
    }

    /// Gives up the last ball if the next would not fit beside it. Returns the bytes that this frees.
    pub(super) fn make_room(&mut self, job: &Job) -> Result<u64, JobError> {
        let is_needed = self.needs_both_sides(job);
        let Some(snapshot) = &mut self.state.snapshot else { return Ok(0) };
        let held = snapshot.ball.iter().filter(|it| job.store.holds(&it.file.name));
        let is_cramped =
            job.cluster.any(GROWTH * bytes(held) as f64 > job.store.usage().room() as f64)?;
        let expected =
            bytes(&snapshot.last_ball) as f64 + (1.0 + GROWTH) * bytes(&snapshot.ball) as f64;
        let mut dropped = Vec::new();
        if !is_needed
            && !snapshot.last_ball.is_empty()
            && (is_cramped || expected > self.kept_bytes as f64)
        {
            (dropped, snapshot.has_both_sides) = (take(&mut snapshot.last_ball), false);
            dropped.iter().for_each(|it| job.store.discard(&it.file.name));
        }
        self.has_both_sides = snapshot.has_both_sides || !self.ball.array.layout.alternates;
        Ok(bytes(&dropped))
    }
}

fn bytes<'a>(files: impl IntoIterator<Item = &'a BlockFile>) -> u64 {
    files.into_iter().map(|it| it.file.bytes).sum()
}
