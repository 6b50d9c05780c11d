//! Joining the shares of a product run.

use std::path::Path;

use super::first_count::longer;
use super::provenance::Provenance;
use super::{Record, RunError};
use crate::config::{Known, RunOptions};
use crate::engine::product;
use crate::job::JobError;
use crate::store::{Manifest, RunDirectory};

/// The run that `shares` make up, once it agrees with the catalogue and with the terms that the
/// shares, and any run in `dir`, were given. `against` replaces their `--against` terms. If `dir`
/// is given, the run is written there, as a directory like any other.
pub fn merge(
    shares: &[RunDirectory],
    against: Option<Known>,
    dir: Option<&Path>,
) -> Result<Manifest, RunError> {
    let mut manifest = product::merge(shares)?;
    let mut provenance = Provenance::of(&manifest);
    for share in shares {
        if let Some(problem) = &share.manifest().disagreement {
            let path = share.path().display();
            return Err(JobError::Disagreement(format!("{path}: {problem}")).into());
        }
        let mut other = Provenance::of(share.manifest());
        other.first_count.iter().try_for_each(|first| first.check_layers(&manifest.layers))?;
        provenance.add_terms_of(&other);
        provenance.first_count = longer(provenance.first_count, other.first_count.take());
        provenance = provenance.with_history(other);
    }
    let mut there = None;
    if let Some(dir) = dir {
        RunDirectory::admit(dir, &manifest.identity)?;
        there = RunDirectory::find(dir)?;
    }
    there.iter().for_each(|run| provenance.add_terms_of(&Provenance::of(run.manifest())));
    provenance.against = against.unwrap_or(provenance.against);
    provenance.shares = Some(shares.len());
    provenance.options = RunOptions::default();
    manifest.request = provenance.to_json();
    Record::of(&manifest).check()?;

    let Some(dir) = dir else { return Ok(manifest) };
    match there {
        None => RunDirectory::write(dir, &mut manifest)?,
        Some(there) if product::have_equal_counts(there.manifest(), &manifest) => {}
        Some(there) if is_outdone(there.manifest(), &manifest) => {
            manifest.generation = there.manifest().generation;
            RunDirectory::write(dir, &mut manifest)?;
        }
        Some(_) => {
            return Err(RunError::Refused(format!(
                "{} holds a run that the merge would replace; choose another --dir",
                dir.display()
            )));
        }
    }
    Ok(manifest)
}

/// Whether `merged` has all that the `earlier` run has, and more layers or more of them checked.
fn is_outdone(earlier: &Manifest, merged: &Manifest) -> bool {
    let [less, more] =
        [earlier, merged].map(|run| (run.layers.len(), product::double_checked(run)));
    (earlier.finished
        && earlier.disagreement.is_none()
        && merged.layers.starts_with(&earlier.layers))
        && (less.1 <= more.1 && less != more)
}
