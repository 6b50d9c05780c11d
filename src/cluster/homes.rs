//! Opening a run directory on all ranks, whichever ranks wrote it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::{Cluster, ClusterError};
use crate::store::{
    Disk, FileName, Home, HomeRecord, Identity, Manifest, RunDirectory, Store, StoreError,
};

impl Cluster {
    /// Locks this rank's home in `dir`. Each home that an earlier job left goes to the lowest rank
    /// that can reach it.
    pub(crate) fn open_store(
        &self,
        disk: Arc<dyn Disk>,
        dir: &Path,
        identity: &Identity,
        budget: Option<u64>,
    ) -> Result<Store, ClusterError> {
        RunDirectory::admit(dir, identity)?;
        self.barrier()?;
        let own = Home::claim(&*disk, dir, self.rank())?;
        // Again under the lock, in case another process made a run here meanwhile.
        RunDirectory::admit(dir, identity)?;
        let mut taken: HashSet<_> = self.gather(own.record().mark)?.into_iter().collect();
        let reachable = Home::reachable(dir)?;
        let marks: Vec<_> = reachable.iter().map(|path| Home::mark_at(path)).collect();
        let mut adopted = Vec::new();
        for (rank, marks) in self.gather(marks)?.into_iter().enumerate() {
            for (index, mark) in marks.into_iter().enumerate() {
                if taken.insert(mark) && rank == self.rank() {
                    adopted.push(Home::lock(&*disk, &reachable[index])?);
                }
            }
        }
        Ok(Store::new(disk, own, adopted, budget))
    }

    /// The newest checkpoint that any rank has. Any copy is whole, since none is written before
    /// every rank has synced its files.
    pub(crate) fn newest_manifest(&self, store: &Store) -> Result<Option<Manifest>, ClusterError> {
        let own = store.newest_manifest()?;
        let generations = self.gather(own.as_ref().map(|manifest| manifest.generation))?;
        let newest = (0..self.ranks()).rev().max_by_key(|&rank| generations[rank]).unwrap_or(0);
        let encoded = own.map_or(Ok(Vec::new()), |manifest| manifest.encode());
        let encoded = encoded.map_err(StoreError::at(store.home().path()))?;
        Ok(Manifest::decode(&self.broadcast(newest, encoded)?))
    }

    /// Every home that some rank holds.
    pub(crate) fn homes(&self, store: &Store) -> Result<Vec<HomeRecord>, ClusterError> {
        let own: Vec<_> = store.homes().iter().map(Home::record).collect();
        Ok(self.gather(own)?.concat())
    }

    /// The files of a checkpoint that no rank has. They count as lost only if all the homes that
    /// wrote it are here; otherwise they are likely intact on a host that this job lacks.
    pub(crate) fn missing_files(
        &self,
        store: &Store,
        manifest: &Manifest,
    ) -> Result<Vec<FileName>, ClusterError> {
        let names = || manifest.files.iter().map(|file| &file.name);
        let held = self.gather(names().map(|name| store.holds(name)).collect::<Vec<_>>())?;
        let missing =
            names().enumerate().filter(|&(index, _)| !held.iter().any(|held| held[index]));
        let files: Vec<_> = missing.map(|(_, name)| name.clone()).collect();
        let present: HashSet<_> = self.homes(store)?.into_iter().map(|home| home.mark).collect();
        let absent = manifest.homes.iter().filter(|home| !present.contains(&home.mark));
        let places: Vec<_> = absent.map(|home| home.place.clone()).collect();
        if manifest.homes.len() > 1 && !files.is_empty() && !places.is_empty() {
            return Err(ClusterError::OutOfReach { places, files });
        }
        Ok(files)
    }
}
