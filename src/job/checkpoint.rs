//! Keeping the manifest: the layers as they become known, disagreements, and checkpoints.

use std::io;
use std::time::{Duration, Instant};

use super::clock::process_seconds;
use super::error::agree;
use super::{Engine, Job, JobError, Observer, Progress, Result};
use crate::puzzle::Layer;
use crate::store::{Effort, EngineState, Heartbeat, Manifest, StepProgress, StoreError};

const HEARTBEAT_EVERY: Duration = Duration::from_secs(1);

/// The manifest of a running job, and the only way to write the manifest.
pub(super) struct Checkpointer<'a> {
    pub job: &'a Job<'a>,
    pub observer: &'a mut dyn Observer,
    pub manifest: Manifest,
    /// How many layers the observer has accepted.
    accepted: usize,
    /// Whether the observer has rejected the next layer.
    pub has_rejected_layer: bool,
    has_written_pointer: bool,
    earlier_effort: Effort,
    began: Instant,
    cpu_at_start: f64,
    last_checkpoint: Instant,
    last_heartbeat: Instant,
}

impl<'a> Checkpointer<'a> {
    pub fn new(job: &'a Job<'a>, observer: &'a mut dyn Observer, manifest: Manifest) -> Self {
        let now = Instant::now();
        Self {
            job,
            observer,
            earlier_effort: manifest.effort,
            manifest,
            accepted: 0,
            has_rejected_layer: false,
            has_written_pointer: false,
            began: now,
            cpu_at_start: process_seconds(),
            last_checkpoint: now,
            last_heartbeat: now,
        }
    }

    pub fn report(&mut self, progress: &Progress) {
        self.observer.progress(progress);
        // Until a task ends there is no rate, and the last estimate stands.
        let earlier = self.manifest.progress.as_ref().and_then(|earlier| earlier.seconds_left);
        self.manifest.progress = Some(StepProgress {
            step: progress.step.to_owned(),
            // JSON cannot hold a NaN.
            fraction: Some(progress.layer_fraction).filter(|f| f.is_finite()).unwrap_or(0.0),
            seconds_left: progress.layer_left.map(|left| left.as_secs_f64()).or(earlier),
        });
        if self.last_heartbeat.elapsed() >= HEARTBEAT_EVERY {
            self.write_heartbeat();
        }
    }

    fn write_heartbeat(&mut self) {
        self.last_heartbeat = Instant::now();
        let layers = self.manifest.layers[..self.accepted].to_vec();
        let progress = self.manifest.progress.clone();
        self.job.store.write_heartbeat(&Heartbeat { layers, progress });
    }

    /// Whether the layers that were asked for are all known.
    pub fn has_all_layers(&self) -> bool {
        let depth = self.job.settings.depth;
        self.manifest.exhausted
            || depth.is_some_and(|depth| self.manifest.layers.len() > depth as usize)
    }

    /// Takes in an engine's layers, checks the known ones, and shows the observer the rest.
    pub fn add_layers(&mut self, layers: &[Layer]) -> Result<()> {
        for (depth, layer) in layers.iter().enumerate() {
            match self.manifest.layers.get(depth) {
                Some(known) if known == layer => {}
                Some(known) => {
                    let (first, second) = (known.total(), layer.total());
                    return Err(JobError::Disagreement(format!(
                        "layer {depth} was counted twice and differs: {first} positions, then {second}"
                    )));
                }
                None if layer.is_empty() => {
                    self.manifest.exhausted = true;
                    break;
                }
                None => self.manifest.layers.push(layer.clone()),
            }
        }
        let wanted = self.job.settings.depth.map_or(usize::MAX, |depth| depth as usize + 1);
        let unseen = self.accepted..self.manifest.layers.len().min(wanted);
        for depth in unseen.clone() {
            let verdict = self.observer.layer(depth as u32, &self.manifest.layers[depth]);
            self.has_rejected_layer = verdict.is_err();
            verdict.map_err(JobError::Disagreement)?;
            self.accepted += 1;
            if self.manifest.rejected_layer == Some(depth as u32) {
                (self.manifest.disagreement, self.manifest.rejected_layer) = (None, None);
            }
        }
        self.manifest.check_total().map_err(JobError::Disagreement)?;
        if !unseen.is_empty() {
            self.write_heartbeat();
        }
        Ok(())
    }

    /// The disagreement of an earlier start that no later one can resolve.
    pub fn lasting_disagreement(&self) -> Option<JobError> {
        let text = self.manifest.disagreement.as_ref()?;
        self.manifest.rejected_layer.is_none().then(|| JobError::Contradicted(text.clone()))
    }

    /// Saves the disagreement that ends the job, unless one that is harder to resolve is there.
    pub fn save_disagreement(&mut self, error: &JobError) -> Result<()> {
        let rejected = self.has_rejected_layer.then_some(self.accepted as u32);
        let rejected = self.job.cluster.gather(rejected)?.into_iter().flatten().max();
        let difficulty = |rejected: Option<u32>| rejected.unwrap_or(u32::MAX);
        if self.lasting_disagreement().is_none()
            && self.manifest.rejected_layer.is_none_or(|old| old <= difficulty(rejected))
        {
            self.manifest.disagreement = Some(error.to_string());
            self.manifest.rejected_layer = rejected;
        }
        self.job.store.keep_all();
        self.commit().map(drop)
    }

    pub fn is_due(&self) -> bool {
        self.last_checkpoint.elapsed() >= self.job.settings.checkpoint_every
    }

    /// Takes a checkpoint of the engine as it stands. Returns whether that freed any disk.
    pub fn checkpoint(&mut self, engine: &impl Engine) -> Result<bool> {
        self.copy_state(engine)?;
        self.commit()
    }

    /// Puts the engine's state and files in the manifest, for the next commit.
    pub fn copy_state(&mut self, engine: &impl Engine) -> Result<()> {
        let state = EngineState::new(&engine.state()).map_err(|it| self.unwritable(it.into()))?;
        (self.manifest.state, self.manifest.files) = (Some(state), engine.files());
        Ok(())
    }

    /// Like [`Checkpointer::write_manifest`], with this start's effort added.
    pub fn commit(&mut self) -> Result<bool> {
        let (store, cluster) = (&self.job.store, self.job.cluster);
        let mut effort = self.earlier_effort;
        effort.starts += 1;
        effort.wall_seconds += self.began.elapsed().as_secs_f64();
        let own =
            (process_seconds() - self.cpu_at_start, store.usage().written(), cluster.bytes_sent());
        for (cpu, written, sent) in cluster.gather(own)? {
            effort.cpu_seconds += cpu;
            effort.bytes_written += written;
            effort.bytes_sent += sent;
        }
        self.manifest.effort = effort;
        let sampler = &self.job.sampler;
        if sampler.is_on() {
            let own = sampler.samples.lock().clone();
            cluster.gather(own)?.into_iter().for_each(|samples| sampler.merge(samples));
            self.manifest.samples = Some(sampler.samples.lock().clone());
        }
        self.write_manifest()
    }

    /// Makes the manifest and the files that it names durable. Returns whether that freed any disk.
    pub fn write_manifest(&mut self) -> Result<bool> {
        let (store, cluster) = (&self.job.store, self.job.cluster);
        self.manifest.generation += 1;
        // After an error the ranks' engines may differ, so rank 0's is the one that counts.
        let encoded = self.manifest.encode().map_err(|error| self.unwritable(error))?;
        let encoded = cluster.broadcast(0, encoded)?;
        self.manifest = Manifest::decode(&encoded)
            .ok_or_else(|| self.unwritable(io::ErrorKind::InvalidData.into()))?;
        agree(cluster, store.sync(&self.manifest.files))?;
        agree(cluster, store.write_manifest(&encoded))?;
        if !self.has_written_pointer && self.manifest.state.is_some() {
            let warning = cluster.write_pointer(&self.job.settings.dir, &self.manifest)?;
            warning.inspect(|text| self.observer.note(text));
            self.has_written_pointer = true;
        }
        let freed = store.delete_superseded(&self.manifest.files)?;
        self.last_checkpoint = Instant::now();
        Ok(cluster.any(freed > 0)?)
    }

    fn unwritable(&self, error: io::Error) -> StoreError {
        StoreError::at(self.job.store.dir())(error)
    }
}
