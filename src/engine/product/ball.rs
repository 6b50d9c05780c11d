//! The balls that make up one pass, on either route.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::forest::Tree;
use super::graph::{ModeGraph, images};
use super::moves::{RegionSlot, RegionTile, Vertex, image};
use super::order::order_of_tails;
use super::origins::{Mask, Origin, Origins};
use super::outline::{Outline, Size};
use super::pass::{Pass, Route};
use super::region::{Region, Role};
use super::subgroup::{MAX_IMAGES, Subgroup};
use super::walks::Walks;
use crate::job::{JobError, Stop};
use crate::puzzle::Mode;

/// In a ball with fewer walks than this, the second route uses no symmetry, which directly checks the
/// weights.
const PLAIN_WALKS: f64 = (1 << 18) as f64;

/// The positions within a pass's depth whose blank is in one tree.
///
/// The paths are walked backwards, from the tree to the start, so that the long tails all end in one cell. A
/// tree of one cell may be in both routes' forests, so one route walks forwards to such a tree.
#[derive(Debug, Clone)]
pub struct Ball {
    pub pass: Pass,
    pub route: Route,
    /// The root of the ball's tree.
    pub root: Mode,
    pub region: Region,
    /// Where the ball's paths begin, and where they end.
    pub origins: Origins,
    pub end: Vertex,
    /// The fewest moves to each vertex from an origin of any ball that has the same tails.
    pub head_distances: Arc<[u32]>,
    /// The order of the levels of the shared tails, in whole orbits; `None` if the ball has its own tails.
    pub shared_order: Option<Arc<[Vec<RegionSlot>]>>,
    /// The slots that have a tile at the first origin, and at the end.
    pub first_tiles: Vec<RegionSlot>,
    pub last_tiles: Vec<RegionSlot>,
    /// The sizes that the ball counts, the deepest first.
    pub sizes: Vec<Size>,
    /// Where each symmetry that keeps the tree sends each slot. The identity comes first.
    pub symmetries: Vec<Vec<RegionSlot>>,
    /// What each tile becomes in each key of the same coset. The identity comes first. There are other
    /// renamings only if the origins are a subgroup.
    pub renamings: Vec<Vec<RegionTile>>,
    /// What each slot counts as when images are compared. All slots of the tree's core count as one.
    pub slot_classes: Vec<RegionSlot>,
    /// How many trees have a ball of this size, by symmetry.
    pub copies: usize,
    /// [`Ball::walks`], once it is known.
    walks: OnceLock<f64>,
}

impl Ball {
    /// The balls of the trees that share one region. A tree has two balls if paths of both parities end in
    /// its root.
    pub fn all_of(
        graph: &ModeGraph,
        trees: &[Tree],
        region: Region,
        (pass, route): (Pass, Route),
        stop: &Stop,
    ) -> Result<Vec<Self>, JobError> {
        let forwards_route = if pass.method.tree_cells > 1 { Route::Second } else { Route::First };
        let (forwards, backwards): (Vec<_>, Vec<_>) =
            trees.iter().partition(|tree| route == forwards_route && tree.modes.len() == 1);
        let mut balls = Vec::new();
        for (trees, is_forwards) in [(backwards, false), (forwards, true)] {
            if !trees.is_empty() {
                balls.extend(Self::one_way(
                    graph,
                    &trees,
                    (region.clone(), is_forwards),
                    (pass, route),
                    stop,
                )?);
            }
        }
        Ok(balls)
    }

    /// The balls of trees whose paths are all walked forwards, or all backwards.
    fn one_way(
        graph: &ModeGraph,
        trees: &[&Tree],
        (region, is_forwards): (Region, bool),
        (pass, route): (Pass, Route),
        stop: &Stop,
    ) -> Result<Vec<Self>, JobError> {
        let (group, shares_tails) =
            (graph.model.symmetries(), pass.method.tree_cells > 1 && !is_forwards);
        let region = if is_forwards { region } else { region.reversed() };
        let tiles = |mode| {
            let blanks = graph.blanks(&region, mode);
            Vec::from_iter(region.slots().filter(|slot| !blanks.contains(slot)))
        };
        let vertices =
            |modes: &[Mode]| Vec::from_iter(modes.iter().map(|&mode| region.vertex(mode)));
        let distances = |vertices: Vec<_>| Arc::<[u32]>::from(region.forwards.distances(vertices));
        let shared = shares_tails.then(|| {
            let symmetries = match trees {
                [tree] => symmetries(graph, &region, tree),
                _ => images(&region, group.elements().iter()),
            };
            let order = order_of_tails(
                &region,
                (region.vertex(graph.start), &tiles(graph.start)),
                &symmetries,
                pass.depth,
            );
            (
                distances(trees.iter().flat_map(|tree| vertices(&tree.modes)).collect()),
                Arc::from(order),
            )
        });
        let subgroup = Subgroup::of(&graph.model, pass.method.tree_cells).filter(|_| !is_forwards);
        // Each coset has keys of both parities, so one ball has all the keys.
        let (mut balls, lags) = (Vec::new(), if subgroup.is_some() { 1 } else { graph.period });
        for (tree, lag) in trees.iter().flat_map(|tree| (0..lags).map(move |lag| (tree, lag))) {
            stop.check()?;
            let root = tree.modes[0];
            let (first, last) = if is_forwards {
                (&[graph.start][..], root)
            } else {
                (&tree.modes[..], graph.start)
            };
            let (moves, period) = (&region.forwards, graph.period);
            let origins = match &subgroup {
                Some(subgroup) => Origins::of_subgroup(moves, &subgroup.is_free, period),
                None => Origins::new(moves, &vertices(first), &tree.parents, (lag, period)),
            };
            let sizes = sizes(graph, tree, &origins, pass);
            if sizes.is_empty() {
                continue;
            }
            let (head_distances, shared_order) = shared.clone().unzip();
            let mut ball = Self {
                pass,
                route,
                root,
                region: region.clone(),
                renamings: renamings(&region, &origins),
                origins,
                end: region.vertex(last),
                head_distances: head_distances.unwrap_or_else(|| distances(vertices(first))),
                shared_order,
                first_tiles: tiles(first[0]),
                last_tiles: tiles(last),
                sizes,
                symmetries: symmetries(graph, &region, tree),
                slot_classes: slot_classes(&region, tree),
                copies: group.order() / tree.symmetries(&graph.model).count(),
                walks: OnceLock::new(),
            };
            if route == Route::Second && ball.symmetries.len() > 1 && ball.walks() < PLAIN_WALKS {
                ball.symmetries.truncate(1);
            }
            balls.push(ball);
        }
        Ok(balls)
    }

    /// The walks that end where the ball's paths do.
    pub fn walks_to_end(&self) -> Walks<'_> {
        Walks::to(&self.region.forwards, Some(self.end), self.pass.depth)
    }

    /// For each origin, how many of the longest walks `to_end` leave the tree there.
    pub fn walks_by_origin(&self, to_end: &Walks) -> Vec<f64> {
        let of_origin = |origin: &Origin| {
            let moves = self.pass.depth.checked_sub(origin.lag);
            moves.map_or(0.0, |moves| to_end.allowed_from(origin.vertex, &origin.exits, moves))
        };
        let walks: Vec<_> = self.origins.cells.iter().map(of_origin).collect();
        let _ = self.walks.set(walks.iter().sum());
        walks
    }

    /// The sum of [`Ball::walks_by_origin`]. The ball's work is proportional to this sum.
    pub fn walks(&self) -> f64 {
        let count = || self.walks_by_origin(&self.walks_to_end()).iter().sum();
        self.walks.get().copied().unwrap_or_else(count)
    }

    /// The fewest moves from any origin to each vertex.
    pub fn distances_from_origins(&self) -> Vec<u32> {
        self.region.forwards.distances(self.origins.cells.iter().map(|origin| origin.vertex))
    }

    /// The most keys that are counted as one.
    pub fn images(&self) -> usize {
        self.symmetries.len() * self.renamings.len()
    }

    pub fn outline(&self) -> Outline<'_> {
        let (walks, &Self { root, copies, .. }) =
            (self.walks() / self.renamings.len() as f64, self);
        let classes = walks / self.symmetries.len() as f64;
        Outline { root, sizes: &self.sizes, copies, walks, classes }
    }
}

fn sizes(graph: &ModeGraph, tree: &Tree, origins: &Origins, pass: Pass) -> Vec<Size> {
    let mut sizes = BTreeMap::<_, Mask>::new();
    for (bit, cell, below) in origins.bits(pass.method.span) {
        // The members of a subgroup all have the one mode.
        let mode = tree.modes[usize::from(cell) % tree.modes.len()];
        let end = graph.model.symmetries().first_of_orbit(mode);
        if graph.can_end_in(end, pass.depth - below) {
            *sizes.entry((below, end)).or_default() |= bit;
        }
    }
    let size = |((below, end), bits): (_, Mask)| {
        let cells = u64::from(bits.count_ones()).min(tree.modes.len() as u64);
        Size { depth: pass.depth - below, end, cells, bits }
    };
    sizes.into_iter().map(size).collect()
}

/// What each origin that has the root's vertex and parity does to the tiles.
fn renamings(region: &Region, Origins { cells, .. }: &Origins) -> Vec<Vec<RegionTile>> {
    let alike = cells.iter().filter(|it| (it.vertex, it.lag) == (cells[0].vertex, cells[0].lag));
    alike.map(|it| region.slots().map(|tile| image(&it.changes, tile)).collect()).collect()
}

fn slot_classes(region: &Region, tree: &Tree) -> Vec<RegionSlot> {
    let core: Vec<_> =
        tree.core.iter().map(|slot| region.slot(Role::Whole(slot.index()))).collect();
    region.slots().map(|slot| if core.contains(&slot) { core[0] } else { slot }).collect()
}

/// The symmetries that keep a tree, or as large a subgroup of them as a ball can use.
fn symmetries(graph: &ModeGraph, region: &Region, tree: &Tree) -> Vec<Vec<RegionSlot>> {
    let mut symmetries = images(region, tree.symmetries(&graph.model));
    // The symmetries that also keep one more slot are a subgroup.
    for slot in region.slots() {
        if symmetries.len() > MAX_IMAGES {
            symmetries.retain(|images| images[usize::from(slot)] == slot);
        }
    }
    if symmetries.len() > MAX_IMAGES {
        symmetries.truncate(1);
    }
    symmetries
}
