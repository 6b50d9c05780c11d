//! What a launcher's environment does to a process, and how ranks leave a job.

use std::ffi::OsString;
use std::process::{Command, Output};
use std::{env, thread};

use slidecount::cluster::{Cluster, threads_as_ranks};

const PROGRAM: &str = env!("CARGO_BIN_EXE_slidecount");

/// Counts a tiny puzzle, and says whether that made any files.
fn count(program: impl Into<OsString>, environment: &str) -> (Output, bool) {
    let dir = tempfile::tempdir().unwrap();
    let mut command = Command::new(program.into());
    command.args(["run", "--board", "2x2", "--depth", "2"]).current_dir(&dir);
    command.envs(environment.split(' ').filter_map(|pair| pair.split_once('=')));
    (command.output().unwrap(), dir.path().join("runs").exists())
}

/// In a build with MPI it needs the path of one without, in `SLIDECOUNT_WITHOUT_MPI`.
#[test]
fn the_default_build_refuses_several_ranks() {
    let own = (!cfg!(feature = "mpi")).then(|| PROGRAM.into());
    let Some(program) = own.or_else(|| env::var_os("SLIDECOUNT_WITHOUT_MPI")) else {
        return eprintln!("skipped: SLIDECOUNT_WITHOUT_MPI is not set");
    };
    for environment in [
        "OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0",
        "PMI_SIZE=2 PMI_RANK=1",
        "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1",
    ] {
        let (output, wrote) = count(&program, environment);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{environment}: {message}");
        assert!(message.contains("2 ranks") && message.contains("--features mpi"), "{message}");
        assert!(output.stdout.is_empty() && !wrote);
    }
}

#[test]
fn single_tasks_run_alone() {
    for environment in [
        "SLURM_ARRAY_TASK_COUNT=4 SLURM_ARRAY_TASK_ID=3 SLURM_NTASKS=1 SLURM_PROCID=0",
        "SLURM_NTASKS=8 SLURM_PROCID=0",
        "SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=2 SLIDECOUNT_ALONE=1",
    ] {
        let (output, _) = count(PROGRAM, environment);
        assert!(output.status.success(), "{environment}: {output:?}");
        assert_eq!(output.stdout, b"0 1\n1 2\n2 2\n");
    }
}

#[test]
fn a_rank_that_leaves_early_gives_all_its_failure() {
    let life = |cluster: Cluster| {
        if cluster.rank() != 1 {
            assert!(cluster.barrier().is_err() && cluster.any(true).is_err());
        }
        cluster.leave(Some(format!("of rank {}", cluster.rank()))).unwrap()
    };
    let start = |transport| thread::spawn(move || life(Cluster::new(transport)));
    let ranks: Vec<_> = threads_as_ranks(3).into_iter().map(start).collect();
    for rank in ranks {
        assert_eq!(rank.join().unwrap(), Some((1, "of rank 1".into())));
    }
}
