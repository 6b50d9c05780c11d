//! Opening a run directory on all ranks, whichever ranks wrote it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::pointer::{Pointer, host};
use super::{Cluster, ClusterError, Pointers, Result};
use crate::store::{
    Disk, FileName, Identity, Manifest, RankDir, RankDirRecord, RunDirectory, Store, StoreError,
    rank_dirs,
};

impl Cluster {
    /// Locks this rank's directory in `dir`. Each rank directory that an earlier start left goes to
    /// the lowest rank that can reach it.
    pub(crate) fn open_store(
        &self,
        disk: Arc<dyn Disk>,
        dir: &Path,
        identity: &Identity,
        budget: Option<u64>,
    ) -> Result<Store> {
        RunDirectory::admit_on(&*disk, dir, identity)?;
        self.barrier()?;
        let own = RankDir::of_rank(&*disk, dir, self.rank())?;
        // Again under the lock, in case another process made a run here meanwhile.
        RunDirectory::admit_on(&*disk, dir, identity)?;
        let device = (host(), own.device()?);
        let ranks = self.gather((own.record().id, device.clone()))?;

        let reachable = rank_dirs(&*disk, dir)?;
        let mut ids = Vec::new();
        for path in &reachable {
            // On SMB, a locked file cannot be opened and read again.
            let id = match path == own.path() {
                true => Some(own.record().id),
                false => RankDir::id_at(&*disk, path)?,
            };
            ids.push(id.unwrap_or_else(|| path.display().to_string()));
        }
        // Device numbers mean nothing between hosts, but there the ranks see each other's ids.
        let on_this_disk = ranks.iter().filter(|rank| ids.contains(&rank.0) || rank.1 == device);
        let on_this_disk = on_this_disk.count();

        let mut taken: HashSet<_> = ranks.into_iter().map(|(id, _)| id).collect();
        let mut dirs = vec![own];
        for (rank, ids) in self.gather(ids)?.into_iter().enumerate() {
            for (index, id) in ids.into_iter().enumerate() {
                if taken.insert(id) && rank == self.rank() {
                    dirs.push(RankDir::lock(&*disk, &reachable[index])?);
                }
            }
        }
        let mut store = Store::new(disk, dir, dirs);
        store.limit_disk(budget, on_this_disk)?;
        Ok(store)
    }

    /// The newest checkpoint that any rank has. Any copy is whole, since none is written before
    /// every rank has synced its files.
    pub(crate) fn newest_manifest(&self, store: &Store) -> Result<Option<Manifest>> {
        let own = store.newest_manifest()?;
        let generations = self.gather(own.as_ref().map(|manifest| manifest.generation))?;
        let newest = (0..self.ranks()).rev().max_by_key(|&rank| generations[rank]).unwrap_or(0);
        let encoded = own.map_or(Ok(Vec::new()), |manifest| manifest.encode());
        let encoded = encoded.map_err(StoreError::at(store.dir()))?;
        Ok(Manifest::decode(&self.broadcast(newest, encoded)?))
    }

    /// Fails if the run in `dir` has got past `manifest` on hosts that this job lacks. Returns
    /// anything that the user should know.
    pub(crate) fn check_pointer(
        &self,
        disk: &dyn Disk,
        dir: &Path,
        manifest: &Manifest,
    ) -> Result<Option<String>> {
        let Some((pointers, found)) = self.pointer(dir, manifest)? else { return Ok(None) };
        pointers.check(disk, &manifest.identity, &found)
    }

    /// Records that this job's hosts have `manifest`. Returns a warning if that fails.
    pub(crate) fn write_pointer(&self, dir: &Path, manifest: &Manifest) -> Result<Option<String>> {
        let Some((pointers, pointer)) = self.pointer(dir, manifest)? else { return Ok(None) };
        let warn = |it| format!("warning: {it}; a start on other hosts will not learn of this run");
        Ok(pointers.write(&manifest.identity, &pointer).err().map(warn))
    }

    /// What a pointer to this job would say, on the rank that keeps the pointers.
    fn pointer(&self, dir: &Path, manifest: &Manifest) -> Result<Option<(&Pointers, Pointer)>> {
        let pointer = Pointer::new(self.gather(host())?, dir, manifest.generation);
        Ok(self.pointers.as_ref().filter(|_| self.rank() == 0).zip(Some(pointer)))
    }

    /// Every rank directory that some rank has locked.
    pub(crate) fn rank_dirs(&self, store: &Store) -> Result<Vec<RankDirRecord>> {
        let own: Vec<_> = store.dirs.iter().map(RankDir::record).collect();
        Ok(self.gather(own)?.concat())
    }

    /// The files of a checkpoint that no rank has. The files count as lost only if every rank
    /// directory is here. Otherwise they are likely intact on a host that this job lacks.
    pub(crate) fn missing_files(
        &self,
        store: &Store,
        manifest: &Manifest,
    ) -> Result<Vec<FileName>> {
        let names = || manifest.files.iter().map(|file| &file.name);
        let held = self.gather(names().map(|name| store.holds(name)).collect::<Vec<_>>())?;
        let missing = names().enumerate().filter(|&(at, _)| !held.iter().any(|held| held[at]));
        let files: Vec<_> = missing.map(|(_, name)| name.clone()).collect();
        let present: HashSet<_> = self.rank_dirs(store)?.into_iter().map(|dir| dir.id).collect();
        let absent = manifest.rank_dirs.iter().filter(|dir| !present.contains(&dir.id));
        let locations: Vec<_> = absent.map(|dir| dir.location.clone()).collect();
        if manifest.rank_dirs.len() > 1 && !files.is_empty() && !locations.is_empty() {
            return Err(ClusterError::OutOfReach { locations, files });
        }
        Ok(files)
    }
}
