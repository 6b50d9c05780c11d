//! Counting one task of one ball.
//!
//! The products whose word begins with some prefix are a list of pairs, each a head and a branch
//! of the tails. Fixing the tile of one more level cuts each branch, and sends each piece to the
//! list of the tile that the head has in the piece's source. The descent ends at a bucket.

use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Tuning;
use super::buckets::Buckets;
use super::distinct::{Distinct, Sink};
use super::heads::Heads;
use super::keys::{Bucket, KEY_CELLS, KeyMaker};
use super::plan::{NO_SYMMETRY, Plan, Span, SymmetrySet};
use super::region::{Label, MAX_SPOTS, Target};
use super::sizing::Split;
use super::tails::{LEAF_LEVELS, Pair, Tails, blocks};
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
    buckets: Buckets,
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
        let root = |(head, junction)| tails.root(head, junction);
        let roots = heads.towards(target).filter_map(root).collect();
        Ok(Self { plan, heads, tails, roots, tuning })
    }

    pub fn count(
        &self,
        task: usize,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        let Scratch { forks, buckets, distinct } = scratch;
        forks.resize_with(self.plan.order.len(), Fork::default);
        let keys = KeyMaker::new(&self.heads, &self.tails, self.tuning.vectors);
        let prefix = Vec::new();
        let mut descent =
            Descent { counter: self, buckets, keys, distinct, stop, prefix, products: 0 };
        let positions =
            descent.visit(&self.roots, forks, self.plan.span(task), self.plan.all_symmetries())?;
        Ok(Tally { positions, products: descent.products, split: self.heads.split.head })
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
    buckets: &'a mut Buckets,
    keys: KeyMaker<'a>,
    distinct: &'a mut Distinct,
    stop: &'a Stop,
    prefix: Vec<Label>,
    products: u64,
}

impl Descent<'_> {
    /// How many positions in `span` begin with the prefix, with those that it stands for by
    /// symmetry. `keeping` leave the prefix as it is.
    fn visit(
        &mut self,
        pairs: &[Pair],
        forks: &mut [Fork],
        span: Span,
        keeping: SymmetrySet,
    ) -> Result<u64, JobError> {
        let (plan, level) = (&self.counter.plan, self.prefix.len());
        if span.is_everything() && (keeping == NO_SYMMETRY || level >= plan.symmetric_levels) {
            return Ok(self.count(pairs, forks, level)? * plan.weight(keeping));
        }
        let (fork, deeper) = forks.split_first_mut().expect("spans end before the word does");
        if !fork.is_current {
            fork.fill(self.counter, pairs, level);
            fork.is_current = true;
        }
        let mut positions = 0;
        for tile in members(fork.used) {
            let Some(span) = span.after(tile) else { continue };
            self.prefix.push(tile);
            if let Some(keeping) = plan.narrow(keeping, &self.prefix) {
                if fork.followed.replace(tile) != Some(tile)
                    && let Some(next) = deeper.first_mut()
                {
                    next.is_current = false;
                }
                positions += self.visit(&fork.lists[usize::from(tile)], deeper, span, keeping)?;
            }
            self.prefix.pop();
        }
        Ok(positions)
    }

    /// How many distinct products the pairs have, with `level` levels fixed.
    fn count(&mut self, pairs: &[Pair], forks: &mut [Fork], level: usize) -> Result<u64, JobError> {
        let Counter { heads, tails, tuning, .. } = self.counter;
        self.stop.check()?;
        let below = pairs.iter().map(|pair| pair.tails().len()).sum();
        match (pairs, tails.trie_levels().saturating_sub(level)) {
            ([pair], _) => Ok(tails.count(*pair, level) as u64),
            (_, 0) => {
                self.count_bucket(Bucket { pairs, onwards: pairs, products: below }, forks, level)
            }
            (_, levels @ ..=LEAF_LEVELS) if below <= tuning.sorted_pairs => {
                let mut buckets = mem::take(self.buckets);
                buckets.fill((heads, tails), pairs, below, tuning.vectors);
                let count =
                    |bucket| self.count_bucket(bucket, &mut forks[levels..], level + levels);
                let positions = buckets.iter().map(count).sum();
                *self.buckets = buckets;
                positions
            }
            _ => self.count_by_next_tile(pairs, forks, level),
        }
    }

    fn count_bucket(
        &mut self,
        bucket: Bucket,
        forks: &mut [Fork],
        level: usize,
    ) -> Result<u64, JobError> {
        let Counter { tails, tuning, .. } = self.counter;
        if bucket.pairs.len() <= 1 {
            // One head makes no product twice.
            Ok(bucket.products as u64)
        } else if level == tails.trie_levels() + tails.free_cells.min(KEY_CELLS) {
            Ok(1)
        } else if bucket.products > tuning.bucket_products {
            self.count_by_next_tile(bucket.pairs, forks, level)
        } else {
            self.stop.check()?;
            let feed = |sink: &mut dyn Sink| self.keys.make(bucket, sink);
            let count = self.distinct.count(bucket.products, tuning, feed);
            self.products += count.keys as u64;
            Ok(count.distinct as u64)
        }
    }

    fn count_by_next_tile(
        &mut self,
        pairs: &[Pair],
        forks: &mut [Fork],
        level: usize,
    ) -> Result<u64, JobError> {
        let (fork, deeper) = forks.split_first_mut().expect("a whole word is counted at once");
        fork.fill(self.counter, pairs, level);
        let count = |tile| self.count(&fork.lists[usize::from(tile)], deeper, level + 1);
        members(fork.used).map(count).sum()
    }
}

impl Fork {
    fn fill(&mut self, counter: &Counter, pairs: &[Pair], level: usize) {
        let Counter { heads, tails, .. } = counter;
        self.lists.resize(heads.region.len(), Vec::new());
        members(self.used).for_each(|tile| self.lists[usize::from(tile)].clear());
        let (lists, mut used) = (&mut self.lists[..], [0; MAX_SPOTS / 64]);
        for block in blocks(pairs) {
            tails.cut(block[0], level, |source, piece| {
                for &Pair { head, .. } in block {
                    let tile = usize::from(heads.tile(head, source));
                    if lists[tile].is_empty() {
                        used[tile / 64] |= 1 << (tile % 64);
                    }
                    lists[tile].push(Pair { head, ..piece });
                }
            });
        }
        (self.used, self.is_current, self.followed) = (used, false, None);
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
