//! One start of a run: opening its directory, and leaving a true account of how the start ended.

use super::allocator::suit_allocator_to;
use super::checkpoint::Checkpointer;
use super::error::agree;
use super::steps::run_with_repairs;
use super::{
    Engine, Job, JobError, Observer, Result, Sampler, Settings, release_freed_memory, thread_pool,
};
use crate::cluster::{Cluster, FaultKind};
use crate::puzzle::Model;
use crate::store::{Manifest, Samples};

/// Runs or resumes the job that `settings` describe, and returns its last checkpoint.
///
/// Every rank of `cluster` calls this, and gets the same result. After any error, the same call
/// goes on from the last checkpoint. A new run that is refused leaves no directory.
pub fn drive<E: Engine>(
    settings: &Settings,
    tuning: &E::Tuning,
    cluster: &Cluster,
    observer: &mut dyn Observer,
) -> Result<Manifest> {
    suit_allocator_to(settings.memory);
    let model = agree(cluster, build_model(settings))?;
    release_freed_memory();
    settings.stop.begin_work(cluster)?;
    let job = agree(cluster, open_job(settings, model, cluster))?;
    let saved = agree(cluster, cluster.newest_manifest(&job.store))?;
    let is_new = saved.is_none();
    let manifest = saved.unwrap_or_else(|| Manifest::new(settings.identity.clone()));
    let checked = cluster.check_pointer(&*settings.file_system, &settings.dir, &manifest);
    let checked = agree(cluster, checked);
    let is_elsewhere = checked.is_err();

    let mut checkpointer = Checkpointer::new(&job, observer, manifest);
    let result = checked.and_then(|note| {
        note.into_iter().for_each(|text| checkpointer.observer.note(&text));
        agree(cluster, resume::<E>(&mut checkpointer, tuning, is_new))
    });
    let Err(error) = result else {
        return checkpointer.lasting_disagreement().map_or(Ok(checkpointer.manifest), Err);
    };
    let is_refused = error.kind() == FaultKind::BadRequest && checkpointer.manifest.state.is_none();
    if error.kind() == FaultKind::Disagreement {
        if let Err(failure) = agree(cluster, checkpointer.save_disagreement(&error)) {
            checkpointer.observer.note(&format!("the disagreement could not be saved: {failure}"));
        }
    } else if is_new && (is_elsewhere || is_refused) {
        job.store.delete_run(|| drop(cluster.barrier()));
    }
    Err(error)
}

fn build_model(Settings { identity, depth, .. }: &Settings) -> Result<Model> {
    let renumbered = identity.is_renumbered.then(|| identity.puzzle.renumbered()).flatten();
    let model = renumbered.as_ref().unwrap_or(&identity.puzzle).model(identity.symmetry);
    if let Some(most) = model.max_depth().filter(|&most| depth.is_none_or(|depth| depth > most)) {
        let message = format!("the puzzle has no end: give a --depth of at most {most}");
        return Err(JobError::Unfit(message));
    }
    identity.puzzle.check_classes(&model).map_err(|error| JobError::Unfit(error.to_string()))?;
    Ok(model)
}

fn open_job<'a>(settings: &'a Settings, model: Model, cluster: &'a Cluster) -> Result<Job<'a>> {
    let Settings { identity, dir, threads, disk, file_system, .. } = settings;
    let pool = thread_pool(*threads)?;
    let mut store = cluster.open_store(file_system.clone(), dir, identity, *disk)?;
    store.threads = *threads;
    Ok(Job { settings, model, store, cluster, pool, sampler: Sampler::new(identity) })
}

/// Shows the observer the known layers, and counts the rest.
fn resume<E: Engine>(
    checkpointer: &mut Checkpointer,
    tuning: &E::Tuning,
    is_new: bool,
) -> Result<()> {
    let Job { settings, store, cluster, sampler, model, .. } = checkpointer.job;
    let saved = checkpointer.manifest.clone();
    if sampler.is_on() {
        let seed = cluster.gather(fastrand::u64(..))?[0];
        sampler.merge(saved.samples.clone().unwrap_or(Samples { seed, layers: Vec::new() }));
        model.starts().iter().for_each(|start| sampler.offer(0, &start.labels));
    }
    if !is_new {
        agree(cluster, store.join_run(&saved))?;
    }
    if let Some(text) = checkpointer.lasting_disagreement() {
        checkpointer.observer.note(&format!("warning: {text}"));
    }
    checkpointer.manifest.request = settings.request.clone();
    agree(cluster, checkpointer.add_layers(&[]))?;
    // A run can be cut off after its last layer is known and before its last step.
    let is_cut_off = !saved.finished && saved.depth == settings.depth;
    let has_checks_left = E::has_checks_left(tuning, &saved, settings.depth);
    if is_cut_off || has_checks_left || !checkpointer.has_all_layers() {
        (checkpointer.manifest.depth, checkpointer.manifest.finished) = (settings.depth, false);
        if is_new {
            checkpointer.commit()?;
        }
        run_with_repairs::<E>(checkpointer, tuning)?;
    } else {
        if cluster.any(checkpointer.manifest != saved)? {
            checkpointer.write_manifest()?;
        }
        // A kill may have come between the last manifest and the deletion of the files before it.
        let _ = store.locate(&saved.files).and_then(|()| store.delete_unnamed());
    }
    Ok(())
}
