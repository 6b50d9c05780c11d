//! Telling whether a launcher started this process.

use std::{env, fmt, fs};

use super::Rank;

/// The variables in which MPI launchers give a process's rank, and the number of ranks if they do.
/// These variables count before Slurm's, since such a launcher may run inside a Slurm step.
const VARIABLES: [(&str, Option<&str>); 7] = [
    ("OMPI_COMM_WORLD_RANK", Some("OMPI_COMM_WORLD_SIZE")),
    ("MV2_COMM_WORLD_RANK", Some("MV2_COMM_WORLD_SIZE")),
    ("PMI_RANK", Some("PMI_SIZE")),
    ("PMI_ID", None),
    ("PMIX_RANK", None),
    ("PALS_RANKID", None),
    ("ALPS_APP_PE", None),
];

/// Only `srun` sets this variable: a batch script or a task of a job array is one process, whatever
/// `SLURM_NTASKS` says.
const STEP_SIZE: &str = "SLURM_STEP_NUM_TASKS";

/// Set to anything but 0, this variable makes a process ignore its launcher.
const ALONE: &str = "SLIDECOUNT_ALONE";

/// What a launcher says of this process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Launch {
    pub rank: Rank,
    /// How many ranks were started, unless only MPI can tell.
    pub ranks: Option<usize>,
    /// The variable that gave the number of ranks, or else the rank.
    pub variable: &'static str,
}

impl fmt::Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rank, variable, .. } = self;
        match self.ranks {
            Some(ranks) => write!(f, "a launcher started {ranks} ranks ({variable})"),
            None => write!(f, "a launcher started this process as rank {rank} ({variable})"),
        }
    }
}

/// Why the ranks that a launcher started cannot work together.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LaunchError {
    #[cfg(not(feature = "mpi"))]
    #[error(
        "{0}, but this slidecount was built without MPI. Build it with `--features mpi`, or start \
         one process; if each has a run of its own, set {ALONE}=1"
    )]
    NoMpi(Launch),
    #[cfg(feature = "mpi")]
    #[error(
        "{launch}, but MPI sees {seen}. Use the mpirun of the MPI that slidecount was built with, \
         or `srun --mpi=pmix`"
    )]
    OtherLauncher { launch: Launch, seen: usize },
    #[cfg(feature = "mpi")]
    #[error("cannot start MPI: {0}")]
    Unusable(String),
}

impl Launch {
    /// What the environment says; `None` if no launcher started this process.
    pub fn detect() -> Option<Self> {
        Self::read(|name| env::var(name).ok(), is_in_srun_shell() || is_in_batch_script())
    }

    /// With `is_lone_task`, Slurm started no other process like this one, whatever its variables say.
    fn read(value: impl Fn(&str) -> Option<String>, is_lone_task: bool) -> Option<Self> {
        if value(ALONE).is_some_and(|value| !matches!(value.as_str(), "" | "0")) {
            return None;
        }
        let number = |name: &str| value(name)?.parse::<usize>().ok();
        let rank = number("SLURM_PROCID").unwrap_or(0);
        let step =
            number(STEP_SIZE).map(|ranks| Self { rank, ranks: Some(ranks), variable: STEP_SIZE });
        // `srun` sets some of MPI's variables too, and they then say no more than its own.
        let is_from_srun = |variable| match variable {
            "PMI_RANK" => value("PMI_JOBID").is_some() && value("MPI_LOCALRANKID").is_none(),
            "PMIX_RANK" => value("PMIX_NAMESPACE").is_none_or(|name| name.starts_with("slurm.")),
            "PALS_RANKID" | "ALPS_APP_PE" => true,
            _ => false,
        };
        let own = VARIABLES.into_iter().filter(|it| step.is_none() || !is_from_srun(it.0));
        let sized = own.clone().find_map(|(rank, size)| {
            let (variable, ranks) = (size?, Some(number(size?)?));
            Some(Self { rank: number(rank).unwrap_or(0), ranks, variable })
        });
        let mut sizeless = own.filter_map(|(variable, _)| {
            Some(Self { rank: number(variable)?, ranks: None, variable })
        });
        // A step with more tasks than its job is that of the shell that submitted the job.
        let is_inherited = |step: &Self| {
            step.rank == 0 && number("SLURM_NTASKS").is_some_and(|tasks| Some(tasks) < step.ranks)
        };
        sized.or(sizeless.next()).or(step.filter(|step| !is_lone_task && !is_inherited(step)))
    }

    /// What to tell a process that works alone, if the launcher may have started others.
    pub fn doubt(self) -> Option<String> {
        let remedy = match cfg!(feature = "mpi") {
            true => "use the launcher of the MPI that slidecount was built with",
            false => "build slidecount with `--features mpi`",
        };
        self.ranks.is_none().then(|| {
            format!(
                "{self} and gave no number of ranks, so this process works alone. To join any \
                 others, {remedy}; if there are none, set {ALONE}=1"
            )
        })
    }

    /// How many processors this host's ranks have and how many Open MPI's launcher has, if the
    /// launcher bound the ranks to fewer.
    pub fn narrow_binding(self) -> Option<(u32, u32)> {
        let ranks_here: u32 = env::var("OMPI_COMM_WORLD_LOCAL_SIZE").ok()?.parse().ok()?;
        let bound = ranks_here.saturating_mul(processors(std::process::id())?);
        let offered = processors(std::os::unix::process::parent_id())?;
        (bound < offered).then_some((bound, offered))
    }
}

/// Whether this process was typed into the shell of `srun --pty`, whose other tasks do not run it.
/// The tasks of a further `srun` from that shell inherit its variables, but not its terminal.
fn is_in_srun_shell() -> bool {
    env::var_os("SLURM_PTY_PORT").is_some()
        && env::var("SLURM_TASK_PID") != Ok(std::process::id().to_string())
        && fs::File::open("/dev/tty").is_ok()
}

/// Whether Slurm started this process, or an ancestor, as a batch script. Such a script inherits
/// the step of the shell that submitted it, so only the title of Slurm's daemon tells.
fn is_in_batch_script() -> bool {
    let title = || {
        let daemon = status(env::var("SLURM_TASK_PID").ok()?.parse().ok()?, "PPid:")?;
        fs::read_to_string(format!("/proc/{daemon}/cmdline")).ok()
    };
    title().is_some_and(|title| title.starts_with("slurmstepd") && title.contains(".batch"))
}

/// How many processors a process may run on.
fn processors(process: u32) -> Option<u32> {
    let mask = status(process, "Cpus_allowed:")?;
    Some(mask.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum())
}

/// The value of a field of what Linux says of a process.
fn status(process: u32, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(field))?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_launcher_makes_ranks() {
        for (environment, expected) in [
            ("", None),
            ("OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_RANK=2", Some((2, 3))),
            ("PMI_SIZE=8 PMI_RANK=5 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1", Some((5, 8))),
            ("SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3", Some((3, 4))),
            ("SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0", Some((0, 1))),
            ("SLURM_NTASKS=8 SLURM_PROCID=0", None),
            ("SLURM_ARRAY_TASK_COUNT=4 SLURM_ARRAY_TASK_ID=3 SLURM_PROCID=0", None),
            ("PMI_SIZE=4 PMI_RANK=1 SLIDECOUNT_ALONE=1", None),
            ("PMI_SIZE=4 PMI_RANK=1 SLIDECOUNT_ALONE=0", Some((1, 4))),
            ("PMI_SIZE=many", None),
        ] {
            let expected = expected.map(|(rank, ranks)| (rank, Some(ranks)));
            assert_eq!(read(environment, false), expected, "{environment}");
        }
    }

    #[test]
    fn a_rank_counts_without_a_size() {
        for variable in ["PMIX_RANK", "PALS_RANKID", "PMI_ID", "PMI_RANK", "ALPS_APP_PE"] {
            assert_eq!(read(&format!("{variable}=2"), false), Some((2, None)), "{variable}");
        }
        let step = "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=1";
        for (environment, expected) in [
            ("PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.7.0", (1, Some(4))),
            ("PALS_RANKID=1", (1, Some(4))),
            ("PMIX_RANK=9 PMIX_NAMESPACE=prterun-node1-77@1", (9, None)),
            ("PMI_ID=9", (9, None)),
            ("PMIX_RANK=9 PMIX_NAMESPACE=77 PMI_RANK=9 PMI_SIZE=16", (9, Some(16))),
        ] {
            assert_eq!(read(&format!("{step} {environment}"), false), Some(expected));
        }
    }

    #[test]
    fn a_shell_or_a_batch_script_ignores_all_that_srun_left() {
        let step = "SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=0";
        for (environment, expected) in [
            ("", None),
            ("PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0", None),
            ("PMI_RANK=0 PMI_SIZE=8 PMI_JOBID=7.0", None),
            ("PMI_RANK=0 PMI_SIZE=8 PMI_JOBID=7.0 MPI_LOCALRANKID=0", Some((0, Some(8)))),
            ("OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_RANK=2", Some((2, Some(3)))),
        ] {
            assert_eq!(read(&format!("{step} {environment}"), true), expected, "{environment}");
            assert_eq!(read(&format!("{step} {environment} SLURM_NTASKS=1"), false), expected);
        }
    }

    fn read(environment: &str, is_lone_task: bool) -> Option<(Rank, Option<usize>)> {
        let value = |name: &str| {
            let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
        };
        Launch::read(value, is_lone_task).map(|launch| (launch.rank, launch.ranks))
    }
}
