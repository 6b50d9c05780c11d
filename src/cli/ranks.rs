//! Beginning and ending a command as one of several ranks.

use std::env;
use std::time::Duration;

use super::{Console, Exit, Failure, Result, VERSION};
use crate::cluster::{Cluster, Launch, Pointers};
use crate::error::refuse;
use crate::notation::units::parse_duration;

/// Says how long a rank may be silent before the job ends.
const PATIENCE: &str = "SLIDECOUNT_PATIENCE";
/// Longer outlasts more of a network's outages, and wastes more of an allocation on a dead job.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);

/// The ranks that a launcher started, or else this process alone. A command that is not
/// `collective` is rank 0's work: it starts no MPI, and the other ranks end here.
pub fn join(collective: bool) -> Result<Cluster> {
    let mut cluster = match Launch::detect() {
        Some(launch) if collective => {
            let given = env::var(PATIENCE).ok().map(|text| parse_duration(&text)).transpose();
            let given = given.map_err(|it| Failure::bad_request(format!("{PATIENCE}: {it}")))?;
            let patience = given.unwrap_or(DEFAULT_PATIENCE);
            let cluster = Cluster::join(launch, patience).map_err(Failure::bad_request)?;
            if let Some(doubt) = launch.doubt().filter(|_| cluster.ranks() == 1) {
                Console::new(true).note(format_args!("warning: {doubt}"));
            }
            cluster
        }
        Some(launch) if launch.rank > 0 => return Err(Failure::quiet(Exit::Done)),
        _ => Cluster::alone(),
    };
    cluster.pointers = Pointers::detect();
    Ok(cluster)
}

/// Refuses ranks of different builds, which might read each other's keys differently.
pub fn check_builds(cluster: &Cluster) -> Result<()> {
    let builds = cluster.gather(VERSION.to_owned())?;
    let Some(rank) = builds.iter().position(|build| *build != builds[0]) else { return Ok(()) };
    let (first, other) = (&builds[0], &builds[rank]);
    refuse!(
        "rank 0 runs slidecount {first}, but rank {rank} runs {other}; install one build on all hosts"
    )
}

/// Warns if the launcher keeps the threads off some processors.
pub fn warn_of_binding(console: &Console) {
    if let Some((bound, offered)) = Launch::detect().and_then(Launch::narrow_binding) {
        console.note(format_args!(
            "warning: mpirun bound this host's ranks to {bound} of its {offered} processors; \
             give it --bind-to none to use all"
        ));
    }
}

/// The outcome of the whole job, on every rank, so that a launcher has one exit code to pass on.
pub fn agree(cluster: &Cluster, own: Result<()>) -> Result<()> {
    match cluster.leave(own.err().map(|failure| (failure.exit, failure.message)))? {
        None => Ok(()),
        Some((0, (exit, message))) => Err(Failure::new(exit, message)),
        Some((rank, (exit, message))) => Err(Failure::new(exit, format!("rank {rank}: {message}"))),
    }
}
