//! Joining the shares of a product run.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::directories::directories_at;
use crate::config::{Known, RunOptions};
use crate::engine;
use crate::error::{Result, RunError, refuse};
use crate::job::Control;
use crate::run::{Outcome, Provenance, Record, longer};
use crate::store::{Manifest, RunDirectory};

/// How to merge.
#[derive(Debug, Clone, Default, Args)]
pub struct MergeOptions {
    /// Also write the whole run here, for `verify`, `export` and `status`
    #[arg(long, value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Compare each term with this b-file, in place of any that the shares were given
    #[arg(long, value_name = "BFILE", value_hint = ValueHint::FilePath)]
    pub against: Option<PathBuf>,
}

/// Adds the shares of a run. A puzzle's name stands for its shares in `runs/`.
pub fn merge(shares: &[PathBuf], options: &MergeOptions, control: &mut Control) -> Result<Outcome> {
    let against = options.against.as_deref().map(Known::from_b_file).transpose()?;
    let shares = directories_at(shares, |run| run.share().is_some())?;
    let manifest = whole_run(&shares, against, options.dir.as_deref())?;
    let delete =
        |it: &RunDirectory| engine::delete_shared_tables(it.path(), &it.manifest().identity).err();
    if let Some(error) = shares.iter().find_map(delete) {
        control.note(format_args!("warning: the shares' tables are still there: {error}"));
    }
    control.note("the shares cover every task exactly once");
    let outcome = Outcome::new(&manifest, None, options.dir.as_deref());
    let advice = "resume each share with --double-check, and merge them again";
    control.note_each(outcome.summary(&manifest, &outcome.record.all_known(), advice));
    Ok(outcome)
}

/// The run that `shares` make up, once it agrees with the catalogue and with the terms that the
/// shares, and any run in `dir`, were given. `against` replaces their `--against` terms. If `dir`
/// is given, the run is written there, as a directory like any other.
fn whole_run(
    shares: &[RunDirectory],
    against: Option<Known>,
    dir: Option<&Path>,
) -> Result<Manifest> {
    let mut manifest = engine::merge(shares)?;
    let mut provenance = Provenance::of(&manifest);
    for share in shares {
        if let Some(problem) = &share.manifest().disagreement {
            return Err(RunError::disagreement(format!("{}: {problem}", share.path().display())));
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
        Some(there) if engine::have_equal_counts(there.manifest(), &manifest) => {}
        Some(there) if is_outdone(there.manifest(), &manifest) => {
            manifest.generation = there.manifest().generation;
            RunDirectory::write(dir, &mut manifest)?;
        }
        Some(_) => {
            let dir = dir.display();
            refuse!("{dir} holds a run that the merge would replace; choose another --dir")
        }
    }
    Ok(manifest)
}

/// Whether `merged` has all that the `earlier` run has, and more layers or more of them checked.
fn is_outdone(earlier: &Manifest, merged: &Manifest) -> bool {
    let [less, more] = [earlier, merged].map(|run| (run.layers.len(), engine::double_checked(run)));
    let is_sound = earlier.finished && earlier.disagreement.is_none();
    is_sound && merged.layers.starts_with(&earlier.layers) && less.1 <= more.1 && less != more
}
