//! The tree of moves, a batch of nodes at a time.
//!
//! A look-up in a large table waits for memory. So the children of many nodes pass through the views together:
//! their entries are all prefetched, and only then read. Each child tries first the view that gave its parent
//! the largest distance, which is the likeliest to cut the child off. Equal positions in a batch become one node.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use super::bounds::{Bounds, Sums};
use super::tables::{Lookup, Tables, View};
use crate::engine::words::{Word, Words};
use crate::puzzle::{Label, Mode, Model, State};

/// About how many children pass through the views together.
const CHILDREN: usize = 256;
/// How many children ahead a step is prefetched.
const AHEAD: usize = 8;
/// Seconds for each child that is tried, each look-up, each node that is kept, and each of that node's slots.
const SECONDS: [f64; 4] = [6e-9, 18e-9, 60e-9, 0.5e-9];

/// What a search keeps of a position, besides its labels and its lookups.
#[derive(Clone, Copy)]
pub struct Node {
    /// The node's parent in the batch before.
    pub parent: u32,
    /// The automaton's word that ends with the last move.
    pub word: Word,
    sums: Sums,
    /// How many paths lead to the node.
    pub paths: u128,
}

/// Nodes of one depth, in the order of their paths.
#[derive(Default)]
pub struct Batch {
    pub nodes: Vec<Node>,
    /// For each node, its labels, the label of the wall, and its mode.
    rows: Vec<u16>,
    /// For each node, a lookup for each view, largest distance first.
    lookups: Vec<Lookup>,
    /// The numbers of the nodes, by their rows.
    numbers: HashTable<u32>,
    /// How many of the nodes have been expanded, and how many moves of the next node have been tried.
    expanded: usize,
    tried: usize,
}

impl Batch {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.rows.clear();
        self.lookups.clear();
        self.numbers.clear();
        (self.expanded, self.tried) = (0, 0);
    }

    pub fn is_expanded(&self) -> bool {
        self.expanded == self.nodes.len()
    }
}

/// A node that has passed the bounds so far.
#[derive(Clone, Copy)]
struct Child {
    parent: u32,
    word: Word,
    sums: Sums,
    /// The move's number among the moves of all modes.
    step: u32,
}

/// A thread's buffers, and the account of its work.
pub struct Worker {
    children: Vec<Child>,
    lookups: Vec<Lookup>,
    /// The children that no view has cut off yet, each with the offset of its next entry.
    alive: Vec<(u32, usize)>,
    /// The work so far, as the time that it usually takes.
    pub seconds: f64,
    /// The least bound that was too large, less the moves that were left.
    pub least_excess: usize,
}

impl Default for Worker {
    fn default() -> Self {
        let (children, lookups, alive) = Default::default();
        Self { children, lookups, alive, seconds: 0.0, least_excess: usize::MAX }
    }
}

pub struct Tree<'a> {
    model: &'a Model,
    pub words: &'a Words,
    bounds: &'a Bounds,
    views: Vec<View<'a>>,
    /// For each mode, how many moves the earlier modes have.
    first_steps: Vec<u32>,
    goals: Vec<Vec<u16>>,
    width: usize,
    /// Whether equal positions become one node. A search that lists all paths must keep them apart.
    pub merges: bool,
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a Model, words: &'a Words, bounds: &'a Bounds, tables: &'a Tables) -> Self {
        let counts = model.modes().map(|mode| model.moves(mode).len() as u32);
        let first_steps = counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)));
        Self {
            model,
            words,
            bounds,
            views: tables.views(),
            first_steps: first_steps.collect(),
            goals: model.starts().iter().map(|goal| row(model, goal)).collect(),
            width: model.slot_count() + 2,
            merges: true,
        }
    }

    /// The memory that a node takes.
    pub fn node_bytes(&self) -> usize {
        // A list that grows by doubling may be half empty.
        2 * (size_of::<Node>() + 2 * self.width + self.views.len() * size_of::<Lookup>() + 8)
    }

    /// The batch that has only this position.
    pub fn root(&self, state: &State, lookups: Vec<Lookup>) -> Batch {
        let node =
            Node { parent: 0, word: state.mode.0.into(), sums: self.bounds.of(state), paths: 1 };
        Batch { nodes: vec![node], rows: row(self.model, state), lookups, ..Batch::default() }
    }

    /// The batch that has only one node of `batch`.
    pub fn branch(&self, batch: &Batch, node: usize) -> Batch {
        Batch {
            nodes: vec![batch.nodes[node]],
            rows: self.row(batch, node).to_vec(),
            lookups: batch.lookups[node * self.views.len()..][..self.views.len()].to_vec(),
            ..Batch::default()
        }
    }

    pub fn is_goal(&self, batch: &Batch, node: usize) -> bool {
        self.goals.iter().any(|goal| goal == self.row(batch, node))
    }

    #[inline]
    fn row<'b>(&self, batch: &'b Batch, node: usize) -> &'b [u16] {
        &batch.rows[node * self.width..][..self.width]
    }

    /// Tries the next moves of the `parents`. Adds to `batch` at most `most` children that may be `left` moves from
    /// a goal.
    pub fn expand(
        &self,
        parents: &mut Batch,
        most: usize,
        left: usize,
        batch: &mut Batch,
        worker: &mut Worker,
    ) {
        let tried = self.list_children(parents, most, left, worker);
        let looked_up = self.look_up(parents, left, worker);
        let views = self.views.len();
        for &(number, _) in &worker.alive {
            let number = number as usize;
            self.keep(
                parents,
                worker.children[number],
                &worker.lookups[number * views..][..views],
                left,
                batch,
            );
        }
        let counts = [tried, looked_up, worker.alive.len(), worker.alive.len() * self.width];
        worker.seconds +=
            counts.iter().zip(SECONDS).map(|(&count, each)| count as f64 * each).sum::<f64>();
    }

    /// Lists the children that the automaton and the sums allow. Returns how many were tried.
    fn list_children(
        &self,
        parents: &mut Batch,
        most: usize,
        left: usize,
        worker: &mut Worker,
    ) -> usize {
        let (mut tried, most) = (0, most.min(CHILDREN));
        let (allowed, mut least) =
            (self.bounds.most.map(|most| most as usize * left), [u32::MAX; 2]);
        worker.children.clear();
        while worker.children.len() < most && !parents.is_expanded() && tried < 64 * CHILDREN {
            let (parent, row) =
                (&parents.nodes[parents.expanded], self.row(parents, parents.expanded));
            let mode = Mode(row[self.width - 1]);
            let (moves, first) = (self.model.moves(mode), self.first_steps[mode.index()]);
            let words = self.words.after(parent.word);
            let mut words = words.start + parents.tried as Word..words.end;
            tried += words.len();
            while worker.children.len() < most
                && let Some(word) = words.next()
            {
                let number = self.words.last_move(word);
                let sums = self.bounds.after(parent.sums, row, number, &moves[number]);
                match [0, 1].into_iter().find(|&at| sums[at] as usize > allowed[at]) {
                    Some(at) => least[at] = least[at].min(sums[at]),
                    None => worker.children.push(Child {
                        parent: parents.expanded as u32,
                        word,
                        sums,
                        step: first + number as u32,
                    }),
                }
            }
            tried -= words.len();
            (parents.expanded, parents.tried) = match words.len() {
                0 => (parents.expanded + 1, 0),
                rest => (parents.expanded, self.words.after(parent.word).len() - rest),
            };
        }
        for (sum, most) in least.into_iter().zip(self.bounds.most).filter(|it| it.0 < u32::MAX) {
            worker.least_excess = worker.least_excess.min(sum.div_ceil(most) as usize - left);
        }
        tried
    }

    /// Passes the children through the views. Returns how many entries were read.
    fn look_up(&self, parents: &Batch, left: usize, worker: &mut Worker) -> usize {
        let (Worker { children, lookups, alive, .. }, views) = (&mut *worker, self.views.len());
        alive.clear();
        alive.extend((0..children.len() as u32).map(|number| (number, 0)));
        lookups.resize(lookups.len().max(children.len() * views), Lookup::default());
        let (mut read, mut least) = (0, usize::MAX);
        for turn in 0..views {
            let before = |child: &Child| parents.lookups[child.parent as usize * views + turn];
            let number_in =
                |view: &View, child: &Child| usize::from(view.moves[child.step as usize]);
            let mut kept = 0;
            for at in 0..alive.len() {
                if let Some(&(ahead, _)) = alive.get(at + AHEAD) {
                    let (child, before) =
                        (&children[ahead as usize], before(&children[ahead as usize]));
                    let view = &self.views[usize::from(before.view)];
                    view.numbering.prefetch(before.at, number_in(view, child));
                }
                let number = alive[at].0 as usize;
                let before = before(&children[number]);
                let view @ View { numbering, distances, .. } =
                    &self.views[usize::from(before.view)];
                if let Some(at) = numbering.step(before.at, number_in(view, &children[number])) {
                    alive[kept] = (number as u32, distances.offset(numbering, at));
                    distances.prefetch(alive[kept].1);
                    lookups[number * views + turn] = Lookup { at, ..before };
                    kept += 1;
                }
            }
            alive.truncate(kept);
            read += alive.len();
            let mut kept = 0;
            for at in 0..alive.len() {
                let (number, offset) = alive[at];
                let lookup = &mut lookups[number as usize * views + turn];
                lookup.distance = self.views[usize::from(lookup.view)].distances.get(offset);
                // The excess wraps round, and so is never the least, where the child is kept.
                least = least.min(usize::from(lookup.distance).wrapping_sub(left + 1));
                alive[kept] = (number, offset);
                kept += usize::from(usize::from(lookup.distance) <= left);
            }
            alive.truncate(kept);
        }
        if least <= usize::from(u16::MAX) {
            worker.least_excess = worker.least_excess.min(least + 1);
        }
        read
    }

    /// Adds a child to `batch`, unless it is illegal. If the batch has the position, that node gets the paths.
    fn keep(
        &self,
        parents: &Batch,
        child: Child,
        lookups: &[Lookup],
        left: usize,
        batch: &mut Batch,
    ) {
        let Batch { nodes, rows, numbers, .. } = batch;
        let (before, start) = (self.row(parents, child.parent as usize), rows.len());
        let step =
            &self.model.moves(Mode(before[self.width - 1]))[self.words.last_move(child.word)];
        rows.extend_from_slice(before);
        let (earlier, row) = rows.split_at_mut(start);
        step.changes.iter().for_each(|&(slot, source)| row[slot.index()] = before[source.index()]);
        row[self.width - 1] = step.to.0;
        if self.model.forbidden().iter().any(|&(slot, label)| Label(row[slot.index()]) == label) {
            return rows.truncate(start);
        }
        let paths = parents.nodes[child.parent as usize].paths;
        if self.merges {
            let row_of = |&number: &u32| &earlier[number as usize * self.width..][..self.width];
            let hash = |row: &[u16]| xxh3_64(bytemuck::cast_slice(row));
            match numbers.entry(hash(row), |it| row_of(it) == row, |it| hash(row_of(it))) {
                Entry::Vacant(entry) => drop(entry.insert(nodes.len() as u32)),
                Entry::Occupied(entry) => {
                    let node = &mut nodes[*entry.get() as usize];
                    node.paths = node.paths.saturating_add(paths);
                    return rows.truncate(start);
                }
            }
        }
        nodes.push(Node { parent: child.parent, word: child.word, sums: child.sums, paths });
        // Only a view whose distance is all the moves that are left, or one less, can cut a child off. A counting
        // sort puts those two ranks first.
        let rank = |lookup: &Lookup| (left - usize::from(lookup.distance)).min(2);
        let count = |wanted| lookups.iter().filter(|it| rank(it) == wanted).count();
        let (mut firsts, first) = ([0, count(0), lookups.len() - count(2)], batch.lookups.len());
        batch.lookups.extend_from_slice(lookups);
        for lookup in lookups {
            batch.lookups[first + firsts[rank(lookup)]] = *lookup;
            firsts[rank(lookup)] += 1;
        }
    }
}

fn row(model: &Model, state: &State) -> Vec<u16> {
    state
        .labels
        .iter()
        .map(|label| label.0)
        .chain([model.label_count() as u16, state.mode.0])
        .collect()
}
