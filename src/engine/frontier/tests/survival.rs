//! Stops, faults, damage and budgets.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::cluster::FaultKind;
use crate::engine::frontier::{Frontier, Tuning};
use crate::puzzle::Metric;
use crate::store::{Manifest, RunDirectory};
use tempfile::tempdir;

use super::support::{on_create, trial};
use crate::engine::tests::support::state_of;
use crate::engine::tests::support::{Fault, FaultyDisk, Notes, Trial, copy_of, puzzle};

/// A run of a few layers whose last two have several sectors.
fn small_trial(metric: Metric, depth: u32) -> Trial<Frontier> {
    let mut trial = trial(puzzle("2x2x3", "0,0,0", &[], metric), Some(depth));
    trial.tuning = Tuning { shard_keys: 4, sector_keys: [6, 6], ..Tuning::default() };
    trial
}

#[test]
fn a_finished_run_goes_deeper() {
    small_trial(Metric::Single, 7).check_going_deeper();
    small_trial(Metric::Multi, 6).check_going_deeper();
}

#[test]
fn it_survives_a_stop_at_every_write() {
    small_trial(Metric::Multi, 3).check_stop_at_every_write();
}

#[test]
fn it_survives_a_power_cut_at_every_write() {
    small_trial(Metric::Single, 4).check_power_cut_at_every_write();
}

#[test]
fn it_survives_a_full_disk_at_every_write() {
    small_trial(Metric::Single, 4).check_full_disk_at_every_write();
}

#[test]
fn it_survives_damage_to_any_file() {
    small_trial(Metric::Single, 4).check_damage();
}

#[test]
fn ranks_agree_and_their_number_may_change() {
    small_trial(Metric::Single, 6).check_ranks();
    small_trial(Metric::Multi, 4).check_ranks();
}

#[test]
fn a_disk_budget_stops_it_at_a_checkpoint() {
    let (trial, root) = (small_trial(Metric::Single, 7), tempdir().unwrap());
    let mut settings = trial.settings(root.path());
    settings.depth = Some(6);
    for budget in (1..).map(|step| 2000 * step) {
        settings.disk = Some(budget);
        let Err(error) = trial.run(&settings, &mut Notes::default()) else {
            assert!(budget > 2000);
            break;
        };
        assert_eq!(error.kind(), FaultKind::NoDisk, "{error}");
        assert!(RunDirectory::open(&settings.dir).unwrap().disk_used() <= budget);
        let copy = copy_of(root.path());
        trial
            .assert_right(trial.run(&trial.settings(copy.path()), &mut Notes::default()), "deeper");
    }
}

#[test]
fn a_layer_that_is_half_counted_is_merged_again_to_go_deeper() {
    let trial = small_trial(Metric::Single, 6);
    for cue in (0..).step_by(5) {
        let root = tempdir().unwrap();
        let mut settings = trial.settings(root.path());
        let disk = Arc::new(FaultyDisk::new(Fault::Signal(settings.stop.clone()), cue));
        (settings.depth, settings.file_system) = (Some(4), disk);
        let finished = trial.run_chopped(&settings).is_ok();
        trial
            .assert_right(trial.run(&trial.settings(root.path()), &mut Notes::default()), "deeper");
        if finished {
            break;
        }
    }
}

#[test]
fn ranks_on_their_own_disks_share_the_data_and_name_a_missing_host() {
    let mut trial = trial("3x3x3".parse().unwrap(), Some(10));
    trial.tuning.sector_keys = [50, 50];
    let hosts = [(); 3].map(|()| tempdir().unwrap());
    let mut settings = hosts.each_ref().map(|host| trial.settings(host.path()));
    settings.iter_mut().for_each(|settings| settings.depth = Some(8));
    let stored: u64 =
        trial.run_ranks(&settings).remove(0).unwrap().files.iter().map(|f| f.bytes).sum();
    let held = settings.each_ref().map(|s| RunDirectory::open(&s.dir).unwrap().disk_used());
    assert_eq!(held.iter().sum::<u64>(), stored);
    assert!(held.iter().all(|&bytes| bytes > stored / 4), "{held:?}");

    let two = [0, 1].map(|host| trial.settings(hosts[host].path()));
    let absent = settings[2].dir.join("rank-2");
    for result in trial.run_ranks(&two) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(absent.to_str().unwrap()), "{message}");
    }
    fs::rename(absent, two[0].dir.join("rank-7")).unwrap();
    for result in trial.run_ranks(&two) {
        trial.assert_right(result, "with the third host's directory moved to the first");
    }
}

#[test]
fn an_external_sort_survives_a_stop_and_a_full_disk_at_every_write() {
    let mut trial = small_trial(Metric::Single, 4);
    trial.tuning = Tuning { max_shards: 1, buffer_bytes: 0, frame_keys: 2, ..Tuning::default() };
    trial.check_stop_at_every_write();
    trial.check_full_disk_at_every_write();
}

#[test]
fn it_ends_in_short_time_slices() {
    small_trial(Metric::Single, 7).check_time_slices();
    small_trial(Metric::Multi, 5).check_time_slices();
}

/// A slice ends once the ranks have begun so many files, whether they make them or receive them.
#[test]
fn ranks_end_in_time_slices_that_are_shorter_than_their_exchange() {
    const FILES_PER_SLICE: usize = 30;
    let (mut trial, root) = (trial("3x3x3".parse().unwrap(), Some(8)), tempdir().unwrap());
    trial.tuning.sector_keys = [1, 1000];
    let (mut last_step, mut slices_of_sending) = (None, 0);
    loop {
        let mut settings = trial.settings(root.path());
        let (stop, files) = (settings.stop.clone(), AtomicUsize::new(0));
        settings.file_system = on_create(move |_, _| {
            if files.fetch_add(1, Relaxed) == FILES_PER_SLICE {
                stop.end_time_slice();
            }
        });
        let result = trial.run_ranks(&vec![settings.clone(); 3]).remove(0);
        let Err(error) = result else { break trial.assert_right(result, "in time slices") };
        assert_eq!(error.kind(), FaultKind::Stopped, "{error}");
        let state = state_of(RunDirectory::open(&settings.dir).unwrap().manifest());
        let step = Some(state["next"].clone());
        slices_of_sending += usize::from(step == last_step);
        last_step = step;
    }
    assert!(slices_of_sending > 0, "no slice did nothing but send files");
}

#[test]
fn a_damaged_layer_is_made_again_from_the_one_before() {
    let trial = small_trial(Metric::Single, 8);
    let cases: [(usize, &[u32], u32); 4] =
        [(1, &[5], 5), (2, &[5], 5), (1, &[4], 6), (1, &[4, 5], 0)];
    for ((ranks, damaged, first_made), is_cut) in
        cases.into_iter().flat_map(|c| [(c, false), (c, true)])
    {
        let root = tempdir().unwrap();
        let mut settings = trial.settings(root.path());
        settings.depth = Some(6);
        let files = trial.run_ranks(&vec![settings.clone(); ranks]).remove(0).unwrap().files;
        for depth in damaged {
            let mut names = files.iter().map(|file| file.name.to_string());
            let name = names.find(|name| name.starts_with(&format!("layer-{depth}_"))).unwrap();
            let path = settings.dir.join(format!("data/{name}.sealed"));
            let mut bytes = fs::read(&path).unwrap();
            bytes[20] ^= 1;
            fs::write(path, &bytes[..bytes.len() - usize::from(is_cut)]).unwrap();
        }
        let made = Arc::new(Mutex::new(BTreeSet::new()));
        let depths = made.clone();
        settings.depth = trial.depth;
        settings.file_system = on_create(move |_, stem| {
            let depth = stem.strip_prefix("layer-").map(|depth| depth.parse::<u32>().unwrap());
            depths.lock().unwrap().extend(depth);
        });
        let when = format!("after damage to layers {damaged:?} on {ranks} ranks");
        trial.assert_right(trial.run_ranks(&vec![settings; ranks]).remove(0), &when);
        assert_eq!(made.lock().unwrap().first(), Some(&first_made), "{when}");
    }
}

#[test]
fn the_backup_layer_is_given_up_before_a_disk_budget_stops_the_run() {
    let mut trial = trial("2x4".parse().unwrap(), Some(12));
    trial.tuning.sector_keys = [30, 30];
    let has_backup = |manifest: &Manifest| {
        state_of(manifest)["backup"].as_array().is_some_and(|backup| !backup.is_empty())
    };
    for ranks in [1, 2] {
        for budget in (1..).map(|step| 700 * step) {
            let root = tempdir().unwrap();
            let mut settings = trial.settings(root.path());
            settings.disk = Some(budget);
            match trial.run_ranks(&vec![settings.clone(); ranks]).remove(0) {
                Ok(manifest) => {
                    assert!(!has_backup(&manifest), "{budget} bytes were never short");
                    trial.assert_right(Ok(manifest), "in the least disk");
                    break;
                }
                Err(error) => assert_eq!(error.kind(), FaultKind::NoDisk, "{error}"),
            }
            assert!(!has_backup(RunDirectory::open(&settings.dir).unwrap().manifest()));
        }
    }
}
