//! Adding the shares of a run, with proof that each task was counted exactly once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::counts::{BallCounts, Counts, PassCounts};
use super::graph::ModeGraph;
use super::pass::Route;
use super::share::Share;
use crate::puzzle::Layer;
use crate::store::{EngineState, Identity, Manifest, RunDirectory};

/// Why some directories do not add up to a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// No directory was given.
    #[error("there is nothing to merge")]
    Nothing,
    /// A directory holds no share of a product run.
    #[error("{} is foreign: it holds no share of a product run, but {found}", path.display())]
    NoShare {
        /// The directory.
        path: PathBuf,
        /// The run that it holds.
        found: String,
    },
    /// A share belongs to another run than the others.
    #[error("{} is foreign: it holds {found}, but {} holds {wanted}", path.display(), other.display())]
    Foreign {
        /// The share's directory.
        path: PathBuf,
        /// The run that the share belongs to.
        found: String,
        /// A directory of the run that is being merged.
        other: PathBuf,
        /// The run that is being merged.
        wanted: String,
    },
    /// Two directories hold the same share.
    #[error("share {part} is repeated: it is in {} and in {}", first.display(), second.display())]
    Repeated {
        /// The share.
        part: Share,
        /// One directory.
        first: PathBuf,
        /// The other directory.
        second: PathBuf,
    },
    /// No directory holds these shares.
    #[error("{}", describe_missing(.0))]
    Missing(Vec<Share>),
    /// A share has tasks left.
    #[error("share {part} in {} is unfinished; run `slidecount resume` on it", path.display())]
    Unfinished {
        /// The share.
        part: Share,
        /// The share's directory.
        path: PathBuf,
    },
    /// A share holds other tasks than it should.
    #[error("share {part} in {} has other tasks at depth {depth} than it should; were all shares made by the same release, and with the same --first-count?", path.display())]
    OtherTasks {
        /// The share.
        part: Share,
        /// The share's directory.
        path: PathBuf,
        /// The first depth with other tasks.
        depth: u32,
    },
    /// The sums are impossible.
    #[error("{0}")]
    Disagreement(String),
}

impl MergeError {
    /// Whether the shares are the right ones, and their contents are wrong.
    pub fn is_disagreement(&self) -> bool {
        matches!(self, Self::OtherTasks { .. } | Self::Disagreement(_))
    }
}

fn describe_missing(parts: &[Share]) -> String {
    const MOST_NAMED: usize = 20;
    let named: Vec<_> = parts.iter().take(MOST_NAMED).map(Share::to_string).collect();
    match parts.len() {
        1 => format!("share {} is missing", named[0]),
        2..=MOST_NAMED => format!("shares {} are missing", named.join(", ")),
        count => format!("{count} shares are missing, the first of them {}", named.join(", ")),
    }
}

struct ShareRun<'a> {
    run: &'a RunDirectory,
    part: Share,
    counts: Counts,
}

impl<'a> ShareRun<'a> {
    fn read(run: &'a RunDirectory) -> Result<Self, MergeError> {
        let identity = &run.manifest().identity;
        let counts = Counts::of(run.manifest()).ok_or_else(|| MergeError::NoShare {
            path: run.path().to_owned(),
            found: identity.to_string(),
        })?;
        Ok(Self { run, part: Share::of(identity).unwrap_or(Share::WHOLE), counts })
    }

    /// What all shares of one run have in common.
    fn whole_run(&self) -> (Identity, Option<u32>, u32) {
        let Manifest { identity, depth, .. } = self.run.manifest();
        let mut whole = identity.clone();
        Share::set(&mut whole, None);
        (whole, *depth, self.part.count())
    }

    fn describe(&self) -> String {
        let Manifest { identity, depth, .. } = self.run.manifest();
        format!("{identity}, to depth {}", depth.unwrap_or(0))
    }

    fn other_tasks(&self, depth: u32) -> MergeError {
        MergeError::OtherTasks { part: self.part, path: self.path(), depth }
    }

    fn path(&self) -> PathBuf {
        self.run.path().to_owned()
    }
}

/// The manifest of the whole run that these shares make up.
pub fn merge(runs: &[RunDirectory]) -> Result<Manifest, MergeError> {
    let shares = one_of_each(runs.iter().map(ShareRun::read).collect::<Result<_, _>>()?)?;
    let (identity, depth, _) = shares[0].whole_run();
    let counts = add_shares(&shares, depth.unwrap_or(0))?;

    let layers = ModeGraph::new(&identity.puzzle.model(identity.symmetry))
        .and_then(|graph| counts.layers(&graph));
    let mut manifest = Manifest::new(identity);
    manifest.layers = layers.map_err(|error| MergeError::Disagreement(error.to_string()))?;
    manifest.exhausted = manifest.layers.pop_if(|layer| Layer::is_empty(layer)).is_some();
    manifest.check_total().map_err(MergeError::Disagreement)?;
    (manifest.depth, manifest.finished) = (depth, true);
    manifest.request = shares[0].run.manifest().request.clone();
    manifest.state = EngineState::new(&counts).ok();
    for effort in shares.iter().map(|share| share.run.manifest().effort) {
        manifest.effort.wall_seconds += effort.wall_seconds;
        manifest.effort.cpu_seconds += effort.cpu_seconds;
        manifest.effort.bytes_sent += effort.bytes_sent;
        manifest.effort.starts += effort.starts;
    }
    Ok(manifest)
}

/// The shares in order. Fails unless they belong to one run, and all are present and finished.
fn one_of_each(shares: Vec<ShareRun>) -> Result<Vec<ShareRun>, MergeError> {
    // The majority says which run is meant, so that the error names the share that differs.
    let mut runs: Vec<(&ShareRun, usize)> = Vec::new();
    for share in &shares {
        match runs.iter_mut().find(|(other, _)| other.whole_run() == share.whole_run()) {
            Some((_, count)) => *count += 1,
            None => runs.push((share, 1)),
        }
    }
    let (usual, _) = runs.iter().rev().max_by_key(|(_, count)| count).ok_or(MergeError::Nothing)?;
    if let Some(odd) = shares.iter().find(|share| share.whole_run() != usual.whole_run()) {
        let (found, wanted) = (odd.describe(), usual.describe());
        return Err(MergeError::Foreign { path: odd.path(), found, other: usual.path(), wanted });
    }
    let count = usual.part.count();
    let mut by_part = BTreeMap::<Share, ShareRun>::new();
    for share in shares {
        let (part, second) = (share.part, share.path());
        if let Some(first) = by_part.insert(part, share) {
            return Err(MergeError::Repeated { part, first: first.path(), second });
        }
    }
    let parts = (0..count).filter_map(|index| Share::new(index, count));
    let missing: Vec<_> = parts.filter(|part| !by_part.contains_key(part)).collect();
    if !missing.is_empty() {
        return Err(MergeError::Missing(missing));
    }
    match by_part.values().find(|share| !share.run.manifest().finished) {
        Some(share) => Err(MergeError::Unfinished { part: share.part, path: share.path() }),
        None => Ok(by_part.into_values().collect()),
    }
}

/// The sums of the passes up to `last` that all shares have done. So a term is double-checked only
/// if every share has done its part of both routes.
fn add_shares(shares: &[ShareRun], last: u32) -> Result<Counts, MergeError> {
    let Counts { max_tasks, tree_cells, .. } = shares[0].counts;
    let mut sum = Counts { max_tasks, tree_cells, ..Counts::default() };
    for (route, depth) in [Route::First, Route::Second]
        .into_iter()
        .flat_map(|it| (0..=last).map(move |depth| (it, depth)))
    {
        let entries = || shares.iter().map(|share| share.counts.on(route).get(depth as usize));
        // Where one share had a first count, the other shares' first routes are incomplete, and are not used.
        if let Some(given) = entries().flatten().find(|entry| entry.given.is_some()) {
            let unchecked =
                shares.iter().find(|it| it.counts.depths_done(Route::Second) <= depth as usize);
            *sum.at(route, depth) = unchecked
                .map_or_else(|| Ok(given.clone()), |share| Err(share.other_tasks(depth)))?;
        } else if let Some(entries) = entries().map(|it| it.filter(|it| it.is_done)).collect() {
            *sum.at(route, depth) = add_pass(shares, entries, depth)?;
        }
    }
    match sum.depths_done(Route::First) as u32 {
        done if done > last => Ok(sum),
        depth => {
            let is_unlike = |share: &&ShareRun| share.counts.tree_cells != tree_cells;
            Err(shares.iter().find(is_unlike).unwrap_or(&shares[0]).other_tasks(depth))
        }
    }
}

/// The sum of one pass, if all shares had the same task lists and each did exactly its own tasks.
fn add_pass(
    shares: &[ShareRun],
    entries: Vec<&PassCounts>,
    depth: u32,
) -> Result<PassCounts, MergeError> {
    let mut sum = entries[0].clone();
    for (index, (share, entry)) in shares.iter().zip(entries).enumerate() {
        let is_right = |(ball, first): (&BallCounts, &BallCounts)| {
            ball.has_tasks_of(first)
                && ball.adds_up()
                && ball.counts.keys().copied().eq(ball.tasks_of(share.part))
        };
        if (entry.method, entry.balls.len()) != (sum.method, sum.balls.len())
            || !entry.balls.iter().zip(&sum.balls).all(is_right)
        {
            return Err(share.other_tasks(depth));
        }
        if index > 0 {
            sum.splits.extend(&entry.splits);
            sum.products += entry.products;
            for (total, ball) in sum.balls.iter_mut().zip(&entry.balls) {
                total.add(ball.counts.clone(), &ball.positions());
            }
        }
    }
    Ok(sum)
}
