//! Joining the shares of a product run.

use std::path::Path;

use super::provenance::Provenance;
use super::{Record, RunError};
use crate::config::{Known, RunOptions};
use crate::engine::product;
use crate::store::{Manifest, RunDirectory};

/// The run that `shares` make up, once it agrees with the catalogue and with `against`. If `dir`
/// is given, the run is written there, as a directory like any other.
pub fn merge(
    shares: &[RunDirectory],
    against: &Known,
    dir: Option<&Path>,
) -> Result<Manifest, RunError> {
    let mut manifest = product::merge(shares)?;
    let mut provenance = Provenance::of(&manifest);
    for share in shares {
        provenance.inherit(Provenance::of(share.manifest()));
    }
    provenance.shares = Some(shares.len());
    provenance.options = RunOptions::default();
    manifest.request = provenance.to_json();
    Record::of(&manifest).checked(against)?;

    if let Some(dir) = dir {
        RunDirectory::admit(dir, &manifest.identity)?;
        match RunDirectory::find(dir)? {
            None => RunDirectory::write(dir, &mut manifest)?,
            Some(there) if there.manifest().state == manifest.state => {}
            Some(_) => {
                return Err(RunError::Refused(format!(
                    "{} holds a run that the merge would replace; choose another --dir",
                    dir.display()
                )));
            }
        }
    }
    Ok(manifest)
}
