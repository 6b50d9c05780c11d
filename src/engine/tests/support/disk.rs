//! File systems for tests: a quick one, and one that fails on cue and forgets what was not synced.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::job::Stop;
use crate::store::{Disk, RankDir, RealDisk, Store};

/// The real file system, without the wait for syncs.
pub struct QuickDisk;

impl Disk for QuickDisk {
    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}

/// A store in `dir` that no run has opened.
pub fn store_in(dir: &Path, budget: Option<u64>) -> Store {
    let dirs = vec![RankDir::lock(&QuickDisk, dir).unwrap()];
    let mut store = Store::new(Arc::new(QuickDisk), dir, dirs);
    store.limit_disk(budget, 1).unwrap();
    fs::create_dir_all(dir.join("data")).unwrap();
    store
}

/// What happens to a [`FaultyDisk`] at its cue.
#[derive(Clone)]
pub enum Fault {
    /// Every call fails from then on.
    PowerCut,
    /// Whatever needs space fails from then on.
    Full,
    /// The disk works on, but the run is asked to stop.
    Signal(Stop),
}

/// A file system that meets a fault at one of its calls, and knows what had been synced by then.
pub struct FaultyDisk {
    fault: Fault,
    cue: usize,
    journal: Mutex<Journal>,
}

#[derive(Default)]
struct Journal {
    calls: usize,
    /// Which file each path names now.
    inodes: HashMap<PathBuf, usize>,
    /// Each file's bytes when it was last synced.
    contents: Vec<Vec<u8>>,
    /// Each directory's entries when it was last synced.
    listings: HashMap<PathBuf, Listing>,
}

/// Paths with their files; a directory has none.
type Listing = Vec<(PathBuf, Option<usize>)>;

impl Journal {
    fn inode(&mut self, path: &Path) -> usize {
        *self.inodes.entry(path.to_owned()).or_insert_with(|| {
            self.contents.push(Vec::new());
            self.contents.len() - 1
        })
    }

    fn list(&mut self, dir: &Path) -> io::Result<Listing> {
        let entry = |entry: io::Result<fs::DirEntry>| {
            let path = entry?.path();
            let inode = (!path.is_dir()).then(|| self.inode(&path));
            Ok((path, inode))
        };
        fs::read_dir(dir)?.map(entry).collect()
    }

    fn restore(&mut self, dir: &Path, to: &Path, names_survive: bool) {
        let listing = match names_survive {
            true => self.list(dir).unwrap(),
            false => self.listings.get(dir).cloned().unwrap_or_default(),
        };
        for (path, inode) in listing {
            let copy = to.join(path.file_name().unwrap());
            if let Some(inode) = inode {
                fs::write(copy, &self.contents[inode]).unwrap();
            } else {
                fs::create_dir(&copy).unwrap();
                self.restore(&path, &copy, names_survive);
            }
        }
    }
}

impl FaultyDisk {
    /// A disk that meets `fault` at call number `cue`, counted from 0.
    pub fn new(fault: Fault, cue: usize) -> Self {
        Self { fault, cue, journal: Mutex::default() }
    }

    /// Whether the cue has come.
    pub fn has_struck(&self) -> bool {
        self.journal.lock().unwrap().calls > self.cue
    }

    /// Copies into `to` what a power cut leaves of `root`: only synced bytes, under the names that
    /// were synced or, if `names_survive`, under the latest names.
    pub fn restore(&self, root: &Path, to: &Path, names_survive: bool) {
        self.journal.lock().unwrap().restore(root, to, names_survive);
    }

    fn begin(&self, needs_space: bool) -> io::Result<MutexGuard<'_, Journal>> {
        let mut journal = self.journal.lock().unwrap();
        journal.calls += 1;
        match &self.fault {
            _ if journal.calls <= self.cue => {}
            Fault::PowerCut => return Err(io::Error::other("the power is off")),
            Fault::Full if needs_space => return Err(io::ErrorKind::StorageFull.into()),
            Fault::Full => {}
            Fault::Signal(stop) => stop.request(),
        }
        Ok(journal)
    }
}

impl Disk for FaultyDisk {
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        let _journal = self.begin(true)?;
        RealDisk.create_dir(path)
    }

    fn create(&self, path: &Path) -> io::Result<File> {
        let mut journal = self.begin(true)?;
        let inode = journal.inode(path);
        journal.contents[inode].clear();
        RealDisk.create(path)
    }

    fn write(&self, file: &File, bytes: &[u8]) -> io::Result<()> {
        match self.begin(true) {
            Ok(_journal) => RealDisk.write(file, bytes),
            Err(error) => RealDisk.write(file, &bytes[..bytes.len() / 2]).and(Err(error)),
        }
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        let mut journal = self.begin(false)?;
        if path.is_dir() {
            let listing = journal.list(path)?;
            journal.listings.insert(path.to_owned(), listing);
        } else {
            let inode = journal.inode(path);
            journal.contents[inode] = fs::read(path)?;
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut journal = self.begin(false)?;
        RealDisk.rename(from, to)?;
        let inode = journal.inode(from);
        journal.inodes.remove(from);
        journal.inodes.insert(to.to_owned(), inode);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.begin(false)?.inodes.remove(path);
        RealDisk.remove(path)
    }
}
