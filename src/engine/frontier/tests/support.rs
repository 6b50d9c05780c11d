//! What the frontier engine's tests have in common.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::engine::EngineKind;
use crate::engine::frontier::Frontier;
use crate::puzzle::Puzzle;
use crate::store::Disk;

use crate::engine::tests::support::{QuickDisk, Trial};

pub fn trial(puzzle: Puzzle, depth: Option<u32>) -> Trial<Frontier> {
    Trial::new(EngineKind::Frontier, puzzle, depth)
}

/// A disk that calls `watch` on each data file that it has made, with its directory and its stem.
pub fn on_create(watch: impl Fn(&Path, &str) + Send + Sync + 'static) -> Arc<dyn Disk> {
    Arc::new(WatchedDisk(watch))
}

struct WatchedDisk<F>(F);

impl<F: Fn(&Path, &str) + Send + Sync> Disk for WatchedDisk<F> {
    fn create(&self, path: &Path) -> io::Result<File> {
        let (file, dir) = (QuickDisk.create(path)?, path.parent().unwrap());
        if dir.ends_with("data") {
            let name = path.file_name().unwrap().to_str().unwrap();
            self.0(dir, name.split('_').next().unwrap());
        }
        Ok(file)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        QuickDisk.sync(path)
    }
}
