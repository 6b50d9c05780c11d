//! The driver and the cluster layer, under an engine that does as each test tells it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use crate::cluster::{
    Cluster, ClusterError, FaultKind, MAX_ROUND_BYTES, Transport, threads_as_ranks,
};
use crate::engine::EngineKind;
use crate::engine::reference::Reference;
use crate::job::{
    Engine, Job, JobError, Observer, Saved, Settings, Silent, Step, Task, TaskContext, Work, drive,
};
use crate::puzzle::Layer;
use crate::store::{Compression, Identity, Manifest, RunDirectory, SealedFile};
use tempfile::tempdir;

use crate::engine::tests::support::{QuickDisk, state_of, store_in};

const TASKS: usize = 40;

type Action = dyn Fn(usize, TaskContext) -> Result<(), JobError> + Send + Sync;

/// What every task does.
#[derive(Clone)]
struct Script(Arc<Action>);

fn script(
    action: impl Fn(usize, TaskContext) -> Result<(), JobError> + Send + Sync + 'static,
) -> Script {
    Script(Arc::new(action))
}

impl Work for Script {
    type Outcome = ();
    type Scratch = ();

    fn perform(&self, task: usize, (): &mut (), context: TaskContext) -> Result<(), JobError> {
        self.0(task, context)
    }
}

/// One step of [`TASKS`] tasks, whose number is then the size of layer 0.
struct Scripted {
    script: Script,
    done: Vec<usize>,
    layers: Vec<Layer>,
}

impl Engine for Scripted {
    type Tuning = Script;
    type State = Vec<usize>;
    type Work = Script;

    fn open(
        job: &Job,
        script: &Script,
        saved: Option<Saved<Vec<usize>>>,
    ) -> Result<Self, JobError> {
        if job.settings.memory == 0 {
            return Err(JobError::Unfit("no memory".into()));
        }
        let done = saved.map(|saved| saved.state).unwrap_or_default();
        Ok(Self { script: script.clone(), done, layers: Vec::new() })
    }

    fn next_step(&mut self, _: &Job) -> Result<Option<Step<Script>>, JobError> {
        let left = (0..TASKS).filter(|id| !self.done.contains(id));
        let tasks: Vec<_> = left.map(|id| Task { id, rank: None, weight: 1.0 }).collect();
        if tasks.is_empty() {
            self.layers = vec![vec![self.done.len() as u64].into()];
            return Ok(None);
        }
        Ok(Some(Step::new("the step", self.script.clone(), tasks)))
    }

    fn record(&mut self, _: &Job, task: usize, (): ()) -> Result<(), JobError> {
        self.done.push(task);
        Ok(())
    }

    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn state(&self) -> Vec<usize> {
        self.done.clone()
    }

    fn files(&self) -> Vec<SealedFile> {
        Vec::new()
    }
}

fn settings(dir: &Path) -> Settings {
    let puzzle = "2x2".parse().unwrap();
    let identity = Identity { symmetry: false, ..Identity::new(puzzle, EngineKind::Reference) };
    let mut settings = Settings::new(identity, dir);
    (settings.depth, settings.file_system) = (Some(0), Arc::new(QuickDisk));
    settings
}

fn run(settings: &Settings, script: &Script) -> Result<Manifest, JobError> {
    drive::<Scripted>(settings, script, &Cluster::alone(), &mut Silent)
}

fn on_ranks<T: Send>(
    transports: Vec<impl Transport + Send + 'static>,
    rank: impl Fn(&Cluster) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let start = |transport| scope.spawn(|| rank(&Cluster::new(transport)));
        let ranks: Vec<_> = transports.into_iter().map(start).collect();
        ranks.into_iter().map(|rank| rank.join().unwrap()).collect()
    })
}

/// How many tasks a resume still has to do.
fn tasks_left(dir: &Path) -> usize {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    let counting = script(move |_, _| {
        counter.fetch_add(1, Relaxed);
        Ok(())
    });
    assert_eq!(run(&settings(dir), &counting).unwrap().terms(), [TASKS as u64]);
    count.load(Relaxed)
}

#[test]
fn a_time_limit_interrupts_a_task_and_keeps_those_that_are_done() {
    let dir = tempdir().unwrap();
    let (mut settings, done) = (settings(dir.path()), Arc::new(AtomicUsize::new(0)));
    settings.stop = settings.stop.within(Duration::from_millis(100));
    let counter = done.clone();
    let endless = script(move |task, context| {
        if task >= 10 {
            loop {
                context.stop.check()?;
                thread::sleep(Duration::from_millis(1));
            }
        }
        counter.fetch_add(1, Relaxed);
        Ok(())
    });
    assert!(matches!(run(&settings, &endless), Err(JobError::Stopped)));
    assert_eq!(tasks_left(dir.path()), TASKS - done.load(Relaxed));
}

#[test]
fn only_a_time_slice_that_gains_nothing_is_an_error() {
    let (dir, idle) = (tempdir().unwrap(), script(|_, _| Ok(())));
    for (ranks, is_interrupted) in [(1, false), (1, true), (3, false), (3, true)] {
        let kinds = on_ranks(threads_as_ranks(ranks), |cluster| {
            let settings = settings(dir.path());
            if cluster.rank() == 0 {
                settings.stop.end_time_slice();
            }
            if is_interrupted && cluster.rank() == ranks - 1 {
                settings.stop.request();
            }
            drive::<Scripted>(&settings, &idle, cluster, &mut Silent).unwrap_err().kind()
        });
        let expected = if is_interrupted { FaultKind::Stopped } else { FaultKind::NoProgress };
        assert_eq!(kinds, vec![expected; ranks]);
    }
}

#[test]
fn checkpoints_fall_inside_a_step_and_outlast_a_panic() {
    let dir = tempdir().unwrap();
    let mut settings = settings(dir.path());
    settings.checkpoint_every = Duration::ZERO;
    let path = dir.path().to_owned();
    let saved = move || {
        let state = state_of(RunDirectory::open(&path).unwrap().manifest());
        state.as_array().map_or(0, Vec::len)
    };
    let panicking = script(move |task, _| {
        while task == 30 && saved() < 30 {
            thread::sleep(Duration::from_millis(5));
        }
        assert!(task < 30, "this panic is the test's own");
        Ok(())
    });
    let error = run(&settings, &panicking).unwrap_err();
    assert!(error.to_string().contains("task 30 panicked"), "{error}");
    assert_eq!(tasks_left(dir.path()), 10);
}

#[test]
fn files_that_keep_going_bad_end_the_run_with_advice() {
    let rotten = script(|_, context| {
        let file = context.store.create("rotten")?.seal();
        Err(context.store.open(&file)?.damage("it rots").into())
    });
    let error = run(&settings(tempdir().unwrap().path()), &rotten).unwrap_err();
    assert!(matches!(error, JobError::Unrepairable(_)));
    assert!(error.to_string().contains("rotten"), "{error}");
}

fn saved(dir: &Path) -> Manifest {
    RunDirectory::open(dir).unwrap().manifest().clone()
}

#[test]
fn a_layer_that_the_observer_rejects_is_a_disagreement_until_it_is_accepted() {
    struct Doubter;
    impl Observer for Doubter {
        fn layer(&mut self, _: u32, _: &Layer) -> Result<(), String> {
            Err("not as published".into())
        }
    }
    let (dir, idle) = (tempdir().unwrap(), script(|_, _| Ok(())));
    // The run is new at first, and finished the second time.
    for ranks in [1, 2] {
        for _ in 0..2 {
            on_ranks(threads_as_ranks(ranks), |cluster| {
                let result = drive::<Scripted>(&settings(dir.path()), &idle, cluster, &mut Doubter);
                assert_eq!(result.unwrap_err().kind(), FaultKind::Disagreement);
            });
            assert!(saved(dir.path()).disagreement.unwrap().contains("not as published"));
        }
        assert_eq!((tasks_left(dir.path()), saved(dir.path()).disagreement), (0, None));
    }
}

#[test]
fn a_run_that_contradicts_itself_is_not_cleared_by_resuming() {
    let dir = tempdir().unwrap();
    let wrong = script(|_, _| Err(JobError::Disagreement("counted twice".into())));
    for script in [wrong, script(|_, _| Ok(())), script(|_, _| Ok(()))] {
        let error = run(&settings(dir.path()), &script).unwrap_err();
        assert_eq!(error.kind(), FaultKind::Disagreement);
        assert_eq!(saved(dir.path()).disagreement.unwrap(), "counted twice");
    }
    assert!(saved(dir.path()).finished);
}

#[test]
fn a_stopped_run_keeps_its_progress_and_a_finished_one_its_new_request() {
    let dir = tempdir().unwrap();
    let stopping = script(|task, _| if task < 10 { Ok(()) } else { Err(JobError::Stopped) });
    assert!(matches!(run(&settings(dir.path()), &stopping), Err(JobError::Stopped)));
    let progress = saved(dir.path()).progress.unwrap();
    assert_eq!((progress.step.as_str(), progress.fraction), ("the step", 0.25));

    assert_eq!(tasks_left(dir.path()), 30);
    let (mut settings, before) = (settings(dir.path()), saved(dir.path()));
    settings.request = "other options".into();
    run(&settings, &stopping).unwrap();
    let after = saved(dir.path());
    assert_eq!((after.request, after.effort.starts), (settings.request, before.effort.starts));
    assert_eq!(after.progress, None);
}

#[test]
fn a_live_run_shows_layers_that_no_checkpoint_has_yet() {
    struct Watcher<'a>(&'a Path, usize);
    impl Observer for Watcher<'_> {
        fn layer(&mut self, depth: u32, _: &Layer) -> Result<(), String> {
            let run = RunDirectory::open(self.0).unwrap();
            assert_eq!(run.current().layers.len(), depth as usize);
            self.1 += usize::from(run.manifest().layers.len() < depth as usize);
            Ok(())
        }
    }
    let dir = tempdir().unwrap();
    let (mut settings, mut watcher) = (settings(dir.path()), Watcher(dir.path(), 0));
    settings.depth = Some(4);
    drive::<Reference>(&settings, &(), &Cluster::alone(), &mut watcher).unwrap();
    assert!(watcher.1 > 0);
}

#[test]
fn a_refused_run_leaves_nothing_but_an_earlier_one_stays() {
    let (root, idle) = (tempdir().unwrap(), script(|_, _| Ok(())));
    let dir = root.path().join("runs/new");
    let refuse = |ranks| {
        on_ranks(threads_as_ranks(ranks), |cluster| {
            let settings = Settings { memory: 0, depth: Some(1), ..settings(&dir) };
            let result = drive::<Scripted>(&settings, &idle, cluster, &mut Silent);
            assert_eq!(result.unwrap_err().kind(), FaultKind::BadRequest);
        })
    };
    for ranks in [1, 3] {
        refuse(ranks);
        assert_eq!(root.path().read_dir().unwrap().count(), 0);
    }
    tasks_left(&dir);
    refuse(2);
    assert!(saved(&dir).finished);
}

#[test]
fn nine_workers_do_tasks_at_once_and_each_once() {
    let (dir, barrier) = (tempdir().unwrap(), Barrier::new(9));
    let together = script(move |task, _| {
        if task < 36 {
            barrier.wait();
        }
        Ok(())
    });
    let manifest = run(&Settings { threads: 9, ..settings(dir.path()) }, &together).unwrap();
    let mut done: Vec<usize> = manifest.state.unwrap().read().unwrap();
    done.sort();
    assert_eq!(done, Vec::from_iter(0..TASKS));
}

#[test]
fn ranks_on_one_file_system_divide_its_free_space() {
    let dir = tempdir().unwrap();
    let rooms = on_ranks(threads_as_ranks(3), |cluster| {
        let Settings { identity, file_system, .. } = settings(dir.path());
        cluster.open_store(file_system, dir.path(), &identity, None).unwrap().usage().room()
    });
    let part = rooms.iter().sum::<u64>() as f64 / fs4::available_space(&dir).unwrap() as f64;
    assert!((0.6..1.0).contains(&part), "{part}");
}

#[test]
fn ranks_out_of_step_never_read_each_others_values() {
    let errors = on_ranks(threads_as_ranks(3), |cluster| match cluster.rank() {
        1 => cluster.gather(7_u64).unwrap_err(),
        _ => cluster.gather(9_u64).unwrap_err(),
    });
    assert!(errors.iter().all(|error| error.to_string().contains("out of step")), "{errors:?}");
}

#[test]
fn a_rank_that_leaves_early_gives_all_its_failure() {
    let failures = on_ranks(threads_as_ranks(3), |cluster| {
        if cluster.rank() != 1 {
            assert!(cluster.barrier().is_err() && cluster.any(true).is_err());
        }
        cluster.leave(Some(format!("of rank {}", cluster.rank()))).unwrap()
    });
    assert_eq!(failures, vec![Some((1, "of rank 1".to_owned())); 3]);
}

#[test]
fn ranks_share_the_tasks_and_do_each_once() {
    let (dir, log) = (tempdir().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let results = on_ranks(threads_as_ranks(3), |cluster| {
        let (log, rank) = (log.clone(), cluster.rank());
        let logging = script(move |task, _| {
            log.lock().unwrap().push((task, rank));
            Ok(())
        });
        drive::<Scripted>(&settings(dir.path()), &logging, cluster, &mut Silent).unwrap().terms()
    });
    assert_eq!(results, [[TASKS as u64]; 3]);
    let (mut tasks, ranks): (Vec<_>, BTreeSet<_>) = log.lock().unwrap().iter().copied().unzip();
    tasks.sort();
    assert_eq!((tasks, ranks.len()), ((0..TASKS).collect(), 3));
}

#[test]
fn an_error_on_one_rank_is_the_error_of_all() {
    let dir = tempdir().unwrap();
    let errors = on_ranks(threads_as_ranks(3), |cluster| {
        let fails = cluster.rank() == 1;
        let action = script(
            move |_, _| if fails { Err(JobError::Failed("on fire".into())) } else { Ok(()) },
        );
        drive::<Scripted>(&settings(dir.path()), &action, cluster, &mut Silent)
            .unwrap_err()
            .to_string()
    });
    assert_eq!(errors, ["rank 1: on fire"; 3]);
}

#[test]
fn a_rank_that_vanishes_ends_the_job() {
    let (dir, idle) = (tempdir().unwrap(), script(|_, _| Ok(())));
    let mut transports = threads_as_ranks(3);
    transports.pop();
    let broken = on_ranks(transports, |cluster| {
        let result = drive::<Scripted>(&settings(dir.path()), &idle, cluster, &mut Silent);
        matches!(result, Err(JobError::Cluster(ClusterError::Broken(_))))
    });
    assert_eq!(broken, [true; 2]);
}

/// A transport that notes any round of more than [`MAX_ROUND_BYTES`].
struct Metered<T>(T, Arc<AtomicBool>);

impl<T: Transport> Transport for Metered<T> {
    fn rank(&self) -> usize {
        self.0.rank()
    }

    fn ranks(&self) -> usize {
        self.0.ranks()
    }

    fn all_to_all(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, ClusterError> {
        self.1.fetch_or(outgoing.iter().map(Vec::len).sum::<usize>() > MAX_ROUND_BYTES, Relaxed);
        self.0.all_to_all(outgoing)
    }
}

#[test]
fn files_of_any_length_reach_other_ranks_in_bounded_rounds() {
    let too_long = Arc::new(AtomicBool::new(false));
    let transports = threads_as_ranks(3).into_iter().map(|inner| Metered(inner, too_long.clone()));
    on_ranks(transports.collect(), |cluster| {
        let dir = tempdir().unwrap();
        let store = store_in(dir.path(), None);
        let mut writer = store.create("cargo").unwrap();
        for _ in 0..[0, 1, 9][cluster.rank()] {
            writer.write_frame(&vec![7; MAX_ROUND_BYTES / 8], 1, Compression::None).unwrap();
        }
        let files = cluster.gather(writer.seal()).unwrap();
        let wanted: Vec<_> =
            files.iter().flat_map(|file| (0..3).map(move |rank| (file, rank))).collect();
        cluster.place_files(&store, &wanted, || Ok::<_, JobError>(())).unwrap();
        files.iter().for_each(|file| store.open(file).unwrap().verify().unwrap());
    });
    assert!(!too_long.load(Relaxed));
}
