//! The bounds on bytes read and on open files, as the kernel counts them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use crate::engine::frontier::Tuning;
use tempfile::tempdir;

use super::support::{on_create, trial};
use crate::engine::tests::support::Notes;
use crate::engine::tests::support::state_of;

fn bytes_read_by_this_thread() -> u64 {
    let counters = fs::read_to_string("/proc/thread-self/io").unwrap();
    counters.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
}

/// Each descriptor of this process that leads into `dir`, with its file.
fn open_files_in(dir: &Path) -> HashSet<(PathBuf, PathBuf)> {
    let (dir, descriptors) = (dir.canonicalize().unwrap(), fs::read_dir("/proc/self/fd").unwrap());
    (descriptors.flatten())
        .filter_map(|entry| Some((entry.path(), fs::read_link(entry.path()).ok()?)))
        .filter(|(_, file)| file.starts_with(&dir))
        .collect()
}

#[test]
fn shards_far_larger_than_memory_are_read_a_few_times() {
    const MERGE_KEYS: u64 = 400;
    let mut trial = trial("3x3x3".parse().unwrap(), Some(10));
    trial.identity.symmetry = false;
    trial.tuning = Tuning {
        shard_keys: 100,
        sector_keys: [100, 100],
        max_shards: 4,
        max_sectors: 3,
        frame_keys: 16,
        ..Tuning::default()
    };
    let stored = trial.run(&trial.settings(tempdir().unwrap().path()), &mut Notes::default());
    let stored = stored.unwrap().effort.bytes_written;

    trial.tuning.buffer_bytes = 32 * MERGE_KEYS;
    let (root, by_thread) = (tempdir().unwrap(), Arc::new(Mutex::new(HashMap::new())));
    let (mut settings, counts) = (trial.settings(root.path()), by_thread.clone());
    let coordinator = thread::current().id();
    settings.file_system = on_create(move |_, _| {
        if thread::current().id() != coordinator {
            counts.lock().unwrap().insert(thread::current().id(), bytes_read_by_this_thread());
        }
    });
    let manifest = trial.run(&settings, &mut Notes::default()).unwrap();
    let largest_shard = manifest.layers[10].ends().map(|(_, keys)| keys).max().unwrap();
    assert!(largest_shard > 20 * MERGE_KEYS, "{largest_shard}");
    let sectors = state_of(&manifest)["parents"].as_array().unwrap().len();
    assert!(sectors <= 4, "{sectors} sectors");
    let (read, written) =
        (by_thread.lock().unwrap().values().sum::<u64>(), manifest.effort.bytes_written);
    println!("{stored} bytes stored, {written} written, {read} read");
    assert!(stored < read && read < 3 * stored, "{read} bytes read, of {stored} stored");
    trial.assert_right(Ok(manifest), "with oversized shards");
}

#[test]
fn open_files_are_bounded_on_many_ranks_and_threads() {
    const OPEN_FILES: usize = 6;
    let (mut trial, root) = (trial("3x3x3".parse().unwrap(), Some(8)), tempdir().unwrap());
    (trial.threads, trial.identity.symmetry) = (8, false);
    trial.tuning = Tuning { sector_keys: [40, 40], open_files: OPEN_FILES, ..Tuning::default() };
    let (mut settings, most) = (trial.settings(root.path()), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    settings.file_system = on_create(move |dir, stem| {
        if stem.ends_with("-8") || stem == "overflow" {
            // A listing is no snapshot, but what is in two of them was open at one moment.
            let open = open_files_in(dir).intersection(&open_files_in(dir)).count();
            seen.fetch_max(open, Relaxed);
        }
    });
    for result in trial.run_ranks(&vec![settings; 12]) {
        trial.assert_right(result, "on 12 ranks");
    }
    assert!((2..=OPEN_FILES).contains(&most.load(Relaxed)), "{most:?} files were open");
}
