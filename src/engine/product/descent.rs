//! Counting one task of one ball.
//!
//! The products whose word begins with some prefix are a list of pairs, each a head and a branch
//! of the tails. Fixing the tile of one more level cuts each branch, and sends each piece to the
//! list of the tile that the head has in the piece's source. The descent ends at a bucket.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Tuning;
use super::distinct::Distinct;
use super::heads::Heads;
use super::keys::{Bucket, KEY_CELLS, KeyMaker, Pair};
use super::plan::{NO_SYMMETRY, Plan, Span, SymmetrySet};
use super::region::{Label, MAX_SPOTS, Target};
use super::sizing::Split;
use super::tails::{Node, Tails};
use crate::job::{JobError, Stop, TaskContext, Work};

/// The plan and the tables of one ball.
pub struct Counter {
    plan: Plan,
    heads: Arc<Heads>,
    tails: Tails,
    roots: Vec<Pair>,
    tuning: Tuning,
}

/// What a task found.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Tally {
    /// How many positions of the ball it stands for.
    pub positions: u64,
    /// How many keys it made.
    pub products: u64,
    pub split: u32,
}

/// What a thread keeps between the tasks of one ball.
#[derive(Default)]
pub struct Scratch {
    forks: Vec<Fork>,
    keys: KeyMaker,
    distinct: Distinct,
}

/// The pairs of one prefix, sorted by the next tile. Neighbouring tasks share most of their
/// prefixes, so a fork is kept until the descent leaves it.
#[derive(Default)]
struct Fork {
    lists: Vec<Vec<Pair>>,
    /// Which lists are in use, a bit each.
    used: [u64; MAX_SPOTS / 64],
    is_current: bool,
    /// The tile whose list the next fork was made from.
    followed: Option<Label>,
}

impl Counter {
    /// Builds the tables, on the threads of the current pool. `heads` keeps those of the last
    /// ball, since the next can often use them.
    pub fn new(
        target: &Target,
        plan: Plan,
        (split, tuning): (Split, Tuning),
        heads: &mut Option<Arc<Heads>>,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let fitting = heads.take().filter(|old| old.region == target.region && old.split == split);
        let build = || Heads::build(&target.region, split, stop).map(Arc::new);
        let heads = heads.insert(fitting.map_or_else(build, Ok)?).clone();
        let tails = Tails::build(target, &plan.order, &heads, stop)?;
        let root = |(head, junction)| Some(Pair { head, tails: tails.root(junction)? });
        let roots = heads.towards(target.end).filter_map(root).collect();
        Ok(Self { plan, heads, tails, roots, tuning })
    }

    pub fn count(
        &self,
        task: usize,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        let Scratch { forks, keys, distinct } = scratch;
        forks.resize_with(self.plan.order.len(), Fork::default);
        let tally = Tally { positions: 0, products: 0, split: self.heads.split.head };
        let mut descent =
            Descent { counter: self, keys, distinct, stop, prefix: Vec::new(), tally };
        descent.visit(&self.roots, forks, self.plan.span(task), self.plan.all_symmetries())?;
        Ok(descent.tally)
    }
}

impl Work for Counter {
    type Outcome = Tally;
    type Scratch = Scratch;

    fn perform(
        &self,
        task: usize,
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Tally, JobError> {
        self.count(task, scratch, context.stop)
    }
}

struct Descent<'a> {
    counter: &'a Counter,
    keys: &'a mut KeyMaker,
    distinct: &'a mut Distinct,
    stop: &'a Stop,
    prefix: Vec<Label>,
    tally: Tally,
}

impl Descent<'_> {
    /// Counts the positions in `span` that begin with the prefix. `keeping` leave that as it is.
    fn visit(
        &mut self,
        pairs: &[Pair],
        forks: &mut [Fork],
        span: Span,
        keeping: SymmetrySet,
    ) -> Result<(), JobError> {
        let (counter, level) = (self.counter, self.prefix.len());
        let plan = &counter.plan;
        let is_settled = keeping == NO_SYMMETRY || level >= plan.symmetric_levels;
        if is_settled
            && span.is_everything()
            && let Some(positions) = self.count_at_once(pairs)
        {
            self.tally.positions += positions * plan.weight(keeping);
            return Ok(());
        }
        self.stop.check()?;
        let (fork, deeper) = forks.split_first_mut().expect("a whole word is counted at once");
        if !fork.is_current {
            fork.fill(counter, pairs, level);
        }
        for tile in members(fork.used) {
            let Some(span) = span.after(tile) else { continue };
            self.prefix.push(tile);
            if let Some(keeping) = plan.narrow(keeping, &self.prefix) {
                if fork.followed.replace(tile) != Some(tile)
                    && let Some(next) = deeper.first_mut()
                {
                    next.is_current = false;
                }
                self.visit(&fork.lists[usize::from(tile)], deeper, span, keeping)?;
            }
            self.prefix.pop();
        }
        Ok(())
    }

    /// How many distinct products the pairs have; `None` if they should be split further.
    fn count_at_once(&mut self, pairs: &[Pair]) -> Option<u64> {
        let Counter { heads, tails, tuning, .. } = self.counter;
        let free_fixed = self.prefix.len().checked_sub(tails.trie_levels());
        match (pairs, free_fixed) {
            // One head makes no product twice.
            ([pair], None) => return Some(pair.tails.detail.into()),
            ([pair], Some(_)) => return Some(pair.tails.range().len() as u64),
            ([], _) => return Some(0),
            (_, None) => return None,
            (_, Some(fixed)) if fixed == tails.free_cells.min(KEY_CELLS) => return Some(1),
            (_, Some(_)) => {}
        }
        let most = pairs.iter().map(|pair| (pair.tails.end - pair.tails.start) as usize).sum();
        (most <= tuning.bucket_products).then(|| {
            self.distinct.count(most, tuning, |sink| {
                self.keys.make(Bucket { heads, tails, pairs }, tuning.vectors, &mut |keys| {
                    self.tally.products += keys.len() as u64;
                    sink(keys);
                });
            })
        })
    }
}

impl Fork {
    fn fill(&mut self, counter: &Counter, pairs: &[Pair], level: usize) {
        let Counter { heads, tails, .. } = counter;
        self.lists.resize(heads.region.len(), Vec::new());
        members(self.used).for_each(|tile| self.lists[usize::from(tile)].clear());
        let (lists, mut used) = (&mut self.lists[..], [0; MAX_SPOTS / 64]);
        let mut send = |head: u32, tiles: &[Label], node: Node| {
            let tile = usize::from(tiles[usize::from(node.source)]);
            used[tile / 64] |= 1 << (tile % 64);
            lists[tile].push(Pair { head, tails: node.branch });
        };
        if level < tails.trie_levels() {
            let children = tails.children(level);
            for pair in pairs {
                let tiles = heads.get(pair.head).0;
                children[pair.tails.range()].iter().for_each(|&node| send(pair.head, tiles, node));
            }
        } else {
            for pair in pairs {
                let tiles = heads.get(pair.head).0;
                tails.cut(pair.tails, level).for_each(|node| send(pair.head, tiles, node));
            }
        }
        (self.used, self.is_current, self.followed) = (used, true, None);
    }
}

/// The tiles of a set, in order.
fn members(mut set: [u64; MAX_SPOTS / 64]) -> impl Iterator<Item = Label> {
    std::iter::from_fn(move || {
        let (index, word) = set.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some((64 * index + bit) as Label)
    })
}
