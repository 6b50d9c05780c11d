//! The free moves: a forest in the graph of modes, with the moves that walks use most.
//!
//! Sliding the blank along a tree to its root gives a position's *key*, which no move along that tree
//! changes. So the more moves the forest has, the fewer keys there are. Kruskal's rule adds whole orbits of
//! edges, so that the symmetries keep the forest.
//!
//! Such a forest falls into several trees, since a mirror turns any path across it into a cycle. So trees are
//! then joined by parts of orbits. The symmetries keep a joined tree's cells, but not all its edges. The
//! slots that sliding along those edges can disturb are the tree's *core*. If a key has a tile in a slot
//! outside the core, the image's key has that tile in the image of that slot. So symmetry still works, as
//! long as it never tells two slots of the core apart.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use super::graph::ModeGraph;
use super::pass::{Pass, Route};
use super::walks::EdgeWalks;
use crate::job::JobError;
use crate::puzzle::{Mode, Model, Slot, Symmetry};

/// On the second route, the edges of the first route's forest count for this fraction of their use.
const SECOND_USE: f64 = 0.75;
/// With more symmetries than this, a core would lose more from symmetry than joining trees saves.
const FEW_SYMMETRIES: usize = 2;

/// Two modes with one move between them, the lesser first.
type Edge = (Mode, Mode);

/// The modes that share their keys.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    /// The root first, and each mode after its parent.
    pub modes: Vec<Mode>,
    /// The index of each mode's parent. The root is its own parent.
    pub parents: Vec<usize>,
    pub core: BTreeSet<Slot>,
}

impl Tree {
    fn new(root: Mode, neighbours: &BTreeMap<Mode, Vec<Mode>>) -> Self {
        let (mut tree, mut index) =
            (Self { modes: vec![root], parents: vec![0], core: BTreeSet::new() }, 0);
        while let Some(mode) = tree.modes.get(index) {
            let parent = tree.modes[tree.parents[index]];
            tree.modes
                .extend(neighbours.get(mode).into_iter().flatten().filter(|&&next| next != parent));
            tree.parents.resize(tree.modes.len(), index);
            index += 1;
        }
        tree
    }

    /// The symmetries that keep the tree's modes.
    pub fn symmetries<'a>(&self, model: &'a Model) -> impl Iterator<Item = &'a Symmetry> {
        model
            .symmetries()
            .elements()
            .iter()
            .filter(|each| self.modes.contains(&each.mode(self.modes[0])))
    }

    /// Finds the core. Take each mode whose path to the root does not map onto its image's path. The core is
    /// the slots of those paths.
    fn with_core(mut self, model: &Model) -> Self {
        let symmetries: Vec<_> = self.symmetries(model).collect();
        let parents: BTreeMap<_, _> = self
            .modes
            .iter()
            .zip(&self.parents)
            .map(|(&mode, &at)| (mode, self.modes[at]))
            .collect();
        let is_uneven = |&mode: &Mode| {
            symmetries.iter().any(|it| parents[&it.mode(mode)] != it.mode(parents[&mode]))
        };
        let (mut waiting, mut seen) =
            (Vec::from_iter(self.modes.iter().copied().filter(is_uneven)), BTreeSet::new());
        while let Some(mode) = waiting.pop() {
            if seen.insert(mode) {
                waiting.extend(symmetries.iter().map(|it| it.mode(mode)).chain([parents[&mode]]));
            }
        }
        let steps = seen
            .iter()
            .filter(|&mode| *mode != parents[mode])
            .flat_map(|mode| model.moves(*mode).iter().find(|it| it.to == parents[mode]));
        let slots = steps.flat_map(|step| &step.changes).map(|&(slot, _)| slot);
        self.core = slots.flat_map(|slot| symmetries.iter().map(move |it| it.slot(slot))).collect();
        self
    }
}

/// One tree of each orbit of a pass's forest. On a large board the trees shrink until the walks to each tree
/// fit a region.
fn trees(graph: &ModeGraph, pass: Pass, route: Route) -> Result<Vec<Tree>, JobError> {
    let cells = pass.method.tree_cells;
    let orbits = if cells > 1 { orbits_by_use(graph, pass.depth) } else { Vec::new() };
    let first = shrink_to_fit(graph, pass, cells, |cells| kruskal(graph, &orbits, cells))?;
    if route == Route::First {
        return Ok(first.trees);
    }
    let edges = |cells| other_forest(graph, &orbits, cells, &first.edges);
    Ok(shrink_to_fit(graph, pass, first.cells, edges)?.trees)
}

/// A forest, and the most cells that each tree may have.
struct Forest {
    cells: usize,
    edges: BTreeSet<Edge>,
    /// One tree of each orbit.
    trees: Vec<Tree>,
}

/// Halves `cells` until the walks to each tree of the forest with those `edges` fit a region.
fn shrink_to_fit(
    graph: &ModeGraph,
    pass: Pass,
    mut cells: usize,
    edges: impl Fn(usize) -> BTreeSet<Edge>,
) -> Result<Forest, JobError> {
    loop {
        let edges = edges(cells);
        let trees = representatives(graph, pass, &edges);
        let fits = |tree: &Tree| graph.modes_of_ball(&tree.modes, pass.depth).map(drop);
        match trees.iter().try_for_each(fits) {
            Err(_) if cells > 1 => cells /= 2,
            result => return result.map(|()| Forest { cells, edges, trees }),
        }
    }
}

/// The modes of a region, and the trees whose balls have that region.
type RegionTrees = (Vec<Mode>, Vec<Tree>);

/// The trees of a pass, in groups that have one region.
pub fn trees_by_region(
    graph: &ModeGraph,
    pass: Pass,
    route: Route,
) -> Result<Vec<RegionTrees>, JobError> {
    let mut groups = vec![(graph.near_modes(pass.depth), Vec::new())];
    for tree in trees(graph, pass, route)? {
        let modes = graph.modes_of_ball(&tree.modes, pass.depth)?;
        let is_near = modes.iter().all(|mode| groups[0].0.binary_search(mode).is_ok());
        match is_near && (pass.method.tree_cells > 1 || graph.has_one_region) {
            true => groups[0].1.push(tree),
            false => groups.push((modes, vec![tree])),
        }
    }
    groups.retain(|(_, trees)| !trees.is_empty());
    Ok(groups)
}

/// An orbit of edges, and how many walks take one of them.
#[derive(Clone)]
struct Orbit {
    edges: Vec<Edge>,
    uses: f64,
    /// Whether a symmetry reverses an edge. A tree with that edge has no root that the symmetries keep.
    is_turned: bool,
}

/// The orbits that walks of up to `depth` moves use and that a forest can have, the most used first.
fn orbits_by_use(graph: &ModeGraph, depth: u32) -> Vec<Orbit> {
    if graph.model.is_directed() {
        return Vec::new();
    }
    let mut walks = EdgeWalks::new(&graph.model, graph.start);
    let mut uses = vec![0.0; walks.edges.len()];
    for _ in 0..depth {
        walks.lengthen();
        uses.iter_mut().zip(&walks.by_edge).for_each(|(uses, walks)| *uses += walks);
    }
    let (edges, symmetries) = (&walks.edges, graph.model.symmetries().elements());
    let index = |edge: Edge| edges.partition_point(|&other| other < edge);
    let (mut orbits, mut is_seen) = (Vec::new(), vec![false; edges.len()]);
    for (first, &(from, to)) in edges.iter().enumerate() {
        if from >= to || is_seen[first] || first != index((from, to)) {
            continue;
        }
        let images = || symmetries.iter().map(|each| (each.mode(from), each.mode(to)));
        let orbit: BTreeSet<_> = images().map(|(a, b)| (a.min(b), a.max(b))).collect();
        orbit.iter().for_each(|&edge| is_seen[index(edge)] = true);
        let is_turned = images().any(|image| image == (to, from));
        let is_double = edges.get(first + 1) == Some(&(from, to));
        let uses = uses[first] + uses[index((to, from))];
        if uses > 0.0 && !is_double {
            orbits.push(Orbit { edges: Vec::from_iter(orbit), uses, is_turned });
        }
    }
    orbits.sort_by(|a, b| b.uses.total_cmp(&a.uses));
    orbits
}

/// Takes each orbit in turn that closes no cycle, and leaves no tree with more than `cells` modes. Then
/// takes, from the other orbits, the edges that still join two trees.
fn kruskal(graph: &ModeGraph, orbits: &[Orbit], cells: usize) -> BTreeSet<Edge> {
    let mut trees = UnionFind::<usize>::new(graph.model.mode_count());
    let (mut sizes, mut forest) = (vec![1; graph.model.mode_count()], BTreeSet::new());
    // With odd cycles, a symmetry could take a cell of a joined tree to a cell of the other parity.
    let may_join = (graph.period == 1 || graph.modes_have_signs)
        && graph.model.symmetries().order() <= FEW_SYMMETRIES;
    for must_be_whole in [true, false].into_iter().take(1 + usize::from(may_join)) {
        for Orbit { edges, is_turned, .. } in orbits {
            let ends = |&(from, to): &Edge| [from, to].map(|mode| trees.find(mode.index()));
            let (has_cycle, largest) = joined(&Vec::from_iter(edges.iter().map(ends)), &sizes);
            if largest > cells || must_be_whole && (has_cycle || *is_turned) {
                continue;
            }
            for &(from, to) in edges {
                let size = sizes[trees.find(from.index())] + sizes[trees.find(to.index())];
                if trees.union(from.index(), to.index()) {
                    sizes[trees.find(from.index())] = size;
                    forest.insert((from, to));
                }
            }
        }
    }
    forest
}

/// Whether edges between these trees close a cycle, and the size of the largest tree that they make.
fn joined(ends: &[[usize; 2]], sizes: &[usize]) -> (bool, usize) {
    let touched = Vec::from_iter(ends.iter().flatten().copied().collect::<BTreeSet<_>>());
    let number = |tree: usize| touched.partition_point(|&other| other < tree);
    let (mut joined, mut sums) = (UnionFind::<usize>::new(touched.len()), vec![0; touched.len()]);
    let cycles = ends.iter().filter(|&&[a, b]| !joined.union(number(a), number(b))).count();
    touched.iter().for_each(|&tree| sums[joined.find(number(tree))] += sizes[tree]);
    (cycles > 0, sums.into_iter().max().unwrap_or(0))
}

/// A forest that is nearly as good as `first`, and shares no tree with `first` except single cells.
fn other_forest(
    graph: &ModeGraph,
    orbits: &[Orbit],
    cells: usize,
    first: &BTreeSet<Edge>,
) -> BTreeSet<Edge> {
    let is_taken = |orbit: &Orbit| orbit.edges.iter().any(|edge| first.contains(edge));
    let mut others = orbits.to_vec();
    others.iter_mut().filter(|orbit| is_taken(orbit)).for_each(|orbit| orbit.uses *= SECOND_USE);
    others.sort_by(|a, b| b.uses.total_cmp(&a.uses));
    loop {
        let second = kruskal(graph, &others, cells);
        let mut trees = UnionFind::<usize>::new(graph.model.mode_count());
        second.iter().for_each(|&(from, to)| _ = trees.union(from.index(), to.index()));
        let ends = first.symmetric_difference(&second).flat_map(|&(from, to)| [from, to]);
        let mut differing: BTreeSet<_> = ends.map(|mode| trees.find(mode.index())).collect();
        // Each tree that both forests have loses its least used orbit.
        let mut is_last_of_shared_tree = |orbit: &Orbit| {
            let taken = orbit.edges.iter().filter(|edge| second.contains(edge));
            taken.filter(|edge| differing.insert(trees.find(edge.0.index()))).count() > 0
        };
        let before = others.len();
        others.reverse();
        others.retain(|orbit| !is_last_of_shared_tree(orbit));
        others.reverse();
        if others.len() == before {
            return second;
        }
    }
}

/// Of each orbit of trees in which a walk of the pass can end, the tree with the least mode.
fn representatives(graph: &ModeGraph, pass: Pass, edges: &BTreeSet<Edge>) -> Vec<Tree> {
    let mut neighbours = BTreeMap::<Mode, Vec<Mode>>::new();
    for (from, to) in edges.iter().flat_map(|&(from, to)| [(from, to), (to, from)]) {
        neighbours.entry(from).or_default().push(to);
    }
    let (group, mut trees) = (graph.model.symmetries(), Vec::new());
    let mut is_seen = vec![false; graph.model.mode_count()];
    let can_end_in = |mode| (pass.first_depth()..=pass.depth).any(|it| graph.can_end_in(mode, it));
    for &first in &graph.modes {
        if is_seen[first.index()] || !can_end_in(first) {
            continue;
        }
        let Tree { modes, .. } = Tree::new(first, &neighbours);
        for symmetry in group.elements() {
            modes.iter().for_each(|&mode| is_seen[symmetry.mode(mode).index()] = true);
        }
        let rooted = modes.iter().map(|&root| Tree::new(root, &neighbours).with_core(&graph.model));
        trees.extend(rooted.min_by_key(|tree| tree.core.len()));
    }
    trees
}
