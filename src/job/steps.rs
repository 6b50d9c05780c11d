//! Taking an engine through its steps, and through the stops and errors on the way.

use std::collections::HashSet;

use super::checkpoint::Checkpointer;
use super::coordinator::run_step;
use super::error::agree;
use super::{Engine, Job, JobError, Result, Saved, Stop};
use crate::cluster::FaultKind;
use crate::store::{EngineState, FileName, Manifest, SealedFile};

/// How many files written by this very process may go bad before the machine is blamed.
const MAX_FRESH_DAMAGE: usize = 3;

/// Runs the engine, and opens it again from the last checkpoint whenever that can repair an error.
pub(super) fn run_with_repairs<E: Engine>(
    checkpointer: &mut Checkpointer,
    tuning: &E::Tuning,
) -> Result<()> {
    let Job { settings, cluster, store, .. } = checkpointer.job;
    let mut inherited = file_names(&checkpointer.manifest);
    let known_layers = checkpointer.manifest.layers.len();
    let (mut fresh_damage, mut opened_with, mut has_kept_work) = (0, None, false);
    let result = loop {
        let (error, freed_disk) = match agree(cluster, open_engine::<E>(checkpointer, tuning)) {
            Ok(mut engine) => {
                let opened_with = opened_with.get_or_insert_with(|| kept_work(&engine));
                let result = agree(cluster, run_steps(checkpointer, &mut engine));
                let Err(error) = result else { break Ok(()) };
                let saved = checkpoint_after(error, checkpointer, &mut engine)?;
                has_kept_work = kept_work(&engine) != *opened_with;
                saved
            }
            Err(error) => (error, false),
        };
        match error.kind() {
            FaultKind::Damaged(name) => {
                fresh_damage += usize::from(!inherited.remove(&name));
                if fresh_damage > MAX_FRESH_DAMAGE {
                    return Err(JobError::Unrepairable(error.to_string()));
                }
                let note = format!("{error}; redoing the work that depended on it");
                checkpointer.observer.note(&note);
                checkpointer.manifest.files.retain(|file| file.name != name);
            }
            FaultKind::NoDisk if freed_disk => {}
            FaultKind::Stopped => {
                let has_gained = has_kept_work || checkpointer.manifest.layers.len() > known_layers;
                let is_futile = !cluster.any(has_gained || settings.stop.is_interrupted())?
                    && cluster.any(settings.stop.is_out_of_time())?;
                break Err(if is_futile { JobError::NoProgress } else { error });
            }
            // Nothing is deleted after an error that leaves the state of the disk in doubt.
            FaultKind::Failed => return Err(error),
            _ => break Err(error),
        }
    };
    // The files of tasks that no checkpoint recorded. If this fails, the next start deletes them.
    let _ = store.locate(&checkpointer.manifest.files).and_then(|()| store.delete_unnamed());
    result
}

fn file_names(manifest: &Manifest) -> HashSet<FileName> {
    manifest.files.iter().map(|file| file.name.clone()).collect()
}

/// What a checkpoint would keep of the engine.
fn kept_work(engine: &impl Engine) -> (Option<EngineState>, Vec<SealedFile>) {
    (EngineState::new(&engine.state()).ok(), engine.files())
}

/// Opens the engine on the last checkpoint, with the checkpoint's files that are left.
fn open_engine<E: Engine>(checkpointer: &mut Checkpointer, tuning: &E::Tuning) -> Result<E> {
    let Checkpointer { job, manifest, observer, .. } = checkpointer;
    job.store.locate(&manifest.files)?;
    let missing = job.cluster.missing_files(&job.store, manifest)?;
    // Only now is it certain that the run needs no directory that this job lacks.
    manifest.rank_dirs = job.cluster.rank_dirs(&job.store)?;
    if let Some(first) = missing.first() {
        let others = match missing.len() - 1 {
            0 => String::new(),
            count => format!(", and so are {count} more"),
        };
        observer.note(&format!(
            "the file {first} is missing or cut{others}; redoing the work that depended on it"
        ));
    }
    job.store.delete_unnamed()?;
    let intact = &file_names(manifest) - &missing.into_iter().collect();
    let state = manifest.state.as_ref().map(EngineState::read).transpose();
    let state = state.map_err(|error| {
        let dir = job.settings.dir.display();
        JobError::Failed(format!("the engine's state in {dir} cannot be read: {error}"))
    })?;
    let engine = E::open(job, tuning, state.map(|state| Saved { state, intact }))?;
    let needed: HashSet<_> = engine.files().into_iter().map(|file| file.name).collect();
    file_names(manifest).difference(&needed).for_each(|name| job.store.discard(name));
    Ok(engine)
}

fn run_steps<E: Engine>(checkpointer: &mut Checkpointer, engine: &mut E) -> Result<()> {
    let job = checkpointer.job;
    // At once, so that the directory records the new depth and settings.
    let mut checkpoint_now = checkpointer.manifest.state.is_some();
    loop {
        checkpointer.add_layers(engine.layers())?;
        if job.cluster.any(checkpoint_now || checkpointer.is_due())? {
            checkpointer.checkpoint(engine)?;
        }
        let step = agree(job.cluster, engine.next_step(job))?;
        checkpointer.add_layers(engine.layers())?;
        job.store.delete_discarded()?;
        let Some(step) = step else {
            (checkpointer.manifest.finished, checkpointer.manifest.progress) = (true, None);
            return checkpointer.checkpoint(engine).map(drop);
        };
        run_step(checkpointer, engine, &step, &job.settings.stop)?;
        checkpointer.manifest.progress.take_if(|progress| progress.fraction > 1.0 - 1e-9);
        checkpoint_now = step.checkpoint_after;
    }
}

/// Saves what can be saved after `error`. Returns the error, and whether the checkpoint freed any
/// disk. If no checkpoint is taken, the job ends here with no file deleted.
fn checkpoint_after<E: Engine>(
    error: JobError,
    checkpointer: &mut Checkpointer,
    engine: &mut E,
) -> Result<(JobError, bool)> {
    let Job { cluster, store, .. } = checkpointer.job;
    match error.kind() {
        FaultKind::Failed => return Err(error),
        FaultKind::Disagreement => {
            // The driver commits the state. An engine that has failed a check of its own is not kept.
            if checkpointer.has_rejected_layer {
                let _ = checkpointer.copy_state(engine);
            }
            return Err(error);
        }
        FaultKind::Stopped => {
            // The checkpoint tells how far the count had got, not the saving.
            let progress = checkpointer.manifest.progress.clone();
            let saved = agree(cluster, run_save_steps(checkpointer, engine));
            checkpointer.manifest.progress = progress;
            if let Some(later) = saved.err().filter(|later| later.kind() != FaultKind::Stopped) {
                return checkpoint_after(later, checkpointer, engine);
            }
        }
        _ => {}
    }
    store.keep_all();
    Ok((error, agree(cluster, checkpointer.checkpoint(engine))?))
}

/// Lets a stopped engine save what it has only in memory, however long that takes.
fn run_save_steps<E: Engine>(checkpointer: &mut Checkpointer, engine: &mut E) -> Result<()> {
    let job = checkpointer.job;
    while let Some(step) = agree(job.cluster, engine.save_step(job))? {
        run_step(checkpointer, engine, &step, &Stop::new())?;
    }
    checkpointer.add_layers(engine.layers())
}
