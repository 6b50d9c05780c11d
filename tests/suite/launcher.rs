//! What a launcher's environment does to a process.

use std::ffi::OsString;
use std::process::{Command, Output};
use std::{env, fs};

use crate::command::{Printed, Sandbox};

const PROGRAM: &str = env!("CARGO_BIN_EXE_slidecount");

/// Counts a tiny puzzle, and says whether that made any files.
fn count(program: impl Into<OsString>, environment: &str) -> (Output, bool) {
    let dir = tempfile::tempdir().unwrap();
    let mut command = Command::new(program.into());
    command.args(["run", "--board", "2x2", "--depth", "2"]).current_dir(&dir);
    command.envs(environment.split(' ').filter_map(|pair| pair.split_once('=')));
    (command.output().unwrap(), dir.path().join("runs").exists())
}

/// A build with MPI needs the path of one without, in `SLIDECOUNT_WITHOUT_MPI`.
fn default_build() -> OsString {
    let own = (!cfg!(feature = "mpi")).then(|| PROGRAM.into());
    own.or_else(|| env::var_os("SLIDECOUNT_WITHOUT_MPI")).expect("SLIDECOUNT_WITHOUT_MPI is set")
}

#[test]
#[cfg_attr(feature = "mpi", ignore = "needs SLIDECOUNT_WITHOUT_MPI")]
fn the_default_build_refuses_several_ranks() {
    let program = default_build();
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
#[cfg_attr(feature = "mpi", ignore = "needs SLIDECOUNT_WITHOUT_MPI")]
fn the_default_build_never_ignores_a_rank_that_has_no_size() {
    let program = default_build();
    for variable in ["PMIX_RANK", "PALS_RANKID", "PMI_ID"] {
        let (first, _) = count(&program, &format!("{variable}=0"));
        let first = Printed::expecting(0, first).notes("warning").notes(variable);
        assert_eq!(first.out, "0 1\n1 2\n2 2\n");
        let (second, wrote) = count(&program, &format!("{variable}=1"));
        Printed::expecting(2, second).notes(variable).notes("--features mpi");
        assert!(!wrote);
    }
}

/// A shell with the title of Slurm's daemon stands for it.
#[test]
#[cfg(target_os = "linux")]
fn a_batch_script_ignores_the_step_that_submitted_it() {
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new();
    sandbox.write("job", r#"SLURM_TASK_PID=$$ "$PROGRAM" run --board 2x2 --depth 2"#);
    let mut daemon = Command::new("sh");
    daemon.arg0("slurmstepd: [7.batch]").args(["-c", "sh job; exit $?"]).env("PROGRAM", PROGRAM);
    daemon.envs([("SLURM_STEP_NUM_TASKS", "8"), ("SLURM_NTASKS", "8"), ("SLURM_PROCID", "0")]);
    let output = daemon.current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(Printed::expecting(0, output).out, "0 1\n1 2\n2 2\n");
}

/// Runs a job script with what the shell of `srun --pty -n 8` leaves, and stand-ins for Slurm's commands.
#[cfg(target_os = "linux")]
fn submit_from_a_shell(sandbox: &Sandbox, script: &str, arguments: &str) -> Printed {
    let commands = r#"
        sbatch() { cat > merge; echo 8; }
        squeue() { [[ $* != *%m ]] || echo 400M; }
        srun() { echo "tasks ${SLURM_NTASKS:-free}, memory ${SLURM_MEM_PER_NODE:-free}"; }
        . "$0" "$@""#;
    let environment = "SLURM_STEP_NUM_TASKS=8 SLURM_NTASKS=8 SLURM_PROCID=0 SLURM_MEM_PER_NODE=900 \
        SLURM_JOB_ID=7 SLURM_JOB_PARTITION=all SLURM_TASKS_PER_NODE=2(x3),1 SLURM_CPUS_ON_NODE=1 \
        SLURM_MEM_PER_CPU=400 SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_MAX=1 \
        SLURM_ARRAY_TASK_COUNT=2";
    let mut bash = Command::new("bash");
    bash.args(["-c", commands]).arg(format!("{}/scripts/{script}", env!("CARGO_MANIFEST_DIR")));
    bash.args(arguments.split(' ')).current_dir(sandbox.path("")).env("SLIDECOUNT", PROGRAM);
    bash.envs(environment.split(' ').filter_map(|pair| pair.split_once('=')));
    Printed::expecting(0, bash.output().unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn the_job_scripts_ignore_the_shell_that_submitted_them() {
    let sandbox = Sandbox::new();
    submit_from_a_shell(&sandbox, "slurm-array.sbatch", "it A090573 --depth 5");
    let manifest = sandbox.read("it/share-1-of-2/manifest.json");
    assert!(manifest.contains(&format!("\"memory\":{},", 300 << 20)), "{manifest}");
    submit_from_a_shell(&sandbox, "slurm-mpi.sbatch", "A090573 --depth 5");
    assert_eq!(sandbox.read("slidecount-7.txt"), "tasks free, memory free\n");
}

#[test]
fn single_tasks_run_alone() {
    for environment in [
        "SLURM_ARRAY_TASK_COUNT=4 SLURM_ARRAY_TASK_ID=3 SLURM_NTASKS=1 SLURM_PROCID=0",
        "SLURM_NTASKS=8 SLURM_PROCID=0",
        "SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",
        "SLURM_NTASKS=1 SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=0 PMIX_RANK=0",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=2 SLIDECOUNT_ALONE=1",
    ] {
        let (output, _) = count(PROGRAM, environment);
        assert!(output.status.success(), "{environment}: {output:?}");
        assert_eq!(output.stdout, b"0 1\n1 2\n2 2\n");
    }
}

#[test]
fn commands_of_one_process_ignore_the_other_tasks() {
    let sandbox = Sandbox::new();
    for (arguments, rank) in [("--help", "0"), ("run --help", "0"), ("list", "0"), ("list", "3")] {
        let mut command = sandbox.command(arguments);
        command.env("SLURM_STEP_NUM_TASKS", "4").env("SLURM_PROCID", rank);
        let printed = Printed::expecting(0, command.output().unwrap());
        assert_eq!(printed.out.is_empty(), rank != "0", "{arguments}");
    }
}

/// `/dev/shm` stands for a node's own disk.
#[test]
#[cfg(target_os = "linux")]
fn a_run_on_another_nodes_disk_is_not_begun_again() {
    let (sandbox, node) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    let dir = node.path().join("run");
    let run = |code, restarts| {
        let mut command = sandbox.command("run --board 2x3 --depth 5 --dir");
        command.arg(&dir).env("SLURM_SUBMIT_DIR", sandbox.path(""));
        Printed::expecting(code, command.env("SLURM_RESTART_COUNT", restarts).output().unwrap())
    };
    run(0, "0");
    let pointer = sandbox.path(".slidecount").read_dir().unwrap().next().unwrap().unwrap().path();
    let here = fs::read_to_string(&pointer).unwrap();
    fs::write(&pointer, here.replace(r#""hosts":["#, r#""hosts":["node7","#)).unwrap();
    run(0, "0");

    fs::remove_dir_all(&dir).unwrap();
    run(1, "0").notes("node7").notes(dir.to_str().unwrap()).notes(pointer.to_str().unwrap());
    let mut resume = sandbox.command("resume");
    resume.arg(&dir).env("SLURM_SUBMIT_DIR", sandbox.path(""));
    Printed::expecting(1, resume.output().unwrap()).notes("node7");
    assert!(!dir.exists());

    // On the same host it was wiped between two starts of a job, or else deleted on purpose.
    fs::write(&pointer, here).unwrap();
    run(1, "1").notes("cannot find it");
    run(0, "0").notes("has been deleted");
}
