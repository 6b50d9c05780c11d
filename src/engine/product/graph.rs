//! A model as this engine sees it: tiles, and blanks that walk on a graph of modes.
//!
//! A puzzle with no blank has one mode, so that every move is a loop.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::mem;
use std::sync::{Arc, OnceLock};

use super::encoding::FREE_CELLS;
use super::moves::{Changes, MAX_SLOTS, Moves, RegionSlot, Vertex};
use super::pass::{FEW_SYMMETRIES, Route};
use super::region::{Region, Role};
use super::set_up::SetUps;
use crate::job::{JobError, Stop};
use crate::puzzle::{Label, Mode, Model, Move, PieceSet, Slot, Symmetry, orbit_of};

/// The most moves from one mode.
const MAX_DEGREE: usize = 1024;
/// The most ways to place several blanks. Each ball's set-up takes time for every way.
const MAX_MODES: usize = 5000;
/// On a larger board, each ball gets only the cells that its walks touch.
const MAX_SHARED_CELLS: usize = 64;

/// The modes of a model, and the moves between them.
pub struct ModeGraph {
    pub model: Model,
    pub start: Mode,
    /// All paths to a position have the same length modulo this: 2 or 1.
    pub period: u32,
    /// For each mode, the fewest moves that lead there with an even sign, and with an odd sign.
    distances: Vec<[Option<u32>; 2]>,
    /// For each mode that can be reached, the slots that have no tile.
    blanks: Vec<Vec<Role>>,
    /// Whether all paths to a mode have the same sign.
    pub modes_have_signs: bool,
    /// Whether all products of a ball have the same sign.
    is_sign_known: bool,
    /// All slots that can change, and all modes that can be reached.
    pub roles: Vec<Role>,
    pub modes: Vec<Mode>,
    /// Whether every ball has all those slots and modes.
    pub has_one_region: bool,
    /// The region of all slots on each route, once it is built.
    whole_regions: [OnceLock<Region>; 2],
    pub set_ups: SetUps,
}

impl ModeGraph {
    /// The error says why this engine cannot count the model.
    pub fn new(model: &Model) -> Result<Self, JobError> {
        let unfit =
            |what| JobError::Unfit(format!("the product engine {what}; use --engine frontier"));
        if model.classes().is_some() {
            return Err(unfit("counts positions, not their classes"));
        }
        let is_distinct = has_distinct_tiles(model);
        if !is_distinct && model.blank().is_some() {
            return Err(unfit("needs a board to have one start, and tiles that all differ"));
        }
        let moves = || model.modes().flat_map(|mode| model.moves(mode));
        if !model.forbidden().is_empty() || model.blank().is_none() && model.mode_count() > 1 {
            return Err(unfit("needs moves that no tile can block"));
        }
        if model.modes().any(|mode| model.moves(mode).len() > MAX_DEGREE) {
            return Err(unfit(&format!("takes at most {MAX_DEGREE} moves from a position")));
        }
        let (start, first_blanks) = (model.starts()[0].mode, first_blanks(model));
        let has_several = first_blanks.len() > 1;
        if has_several && model.mode_count() > MAX_MODES {
            return Err(unfit(&format!("takes at most {MAX_MODES} ways to place the blanks")));
        }
        // Two blanks can change places without changing the position, so a move's sign as a permutation says
        // nothing.
        let distances = distances(model, start, |each| has_several || each.is_odd());
        let modes_have_signs = distances.iter().all(|both| both.contains(&None));
        let alternates = if has_several { modes_have_signs } else { moves().all(Move::is_odd) };
        let period = if alternates && is_distinct && !model.is_directed() { 2 } else { 1 };
        let blanks = blanks_by_mode(model, start, first_blanks);
        let modes: Vec<_> = model.modes().filter(|mode| !blanks[mode.index()].is_empty()).collect();
        let roles: Vec<_> = match model.blank() {
            None => permuted_roles(model),
            Some(_) => Vec::from_iter(blanks.iter().flatten().copied().collect::<BTreeSet<_>>()),
        };
        let is_large = model.max_depth().is_some() || roles.len() > MAX_SHARED_CELLS;
        // A move of several tiles may pass cells where no walk within the depth stops.
        let is_all_swaps = model.blank().is_some() && moves().all(|each| each.changes.len() <= 2);
        let graph = Self {
            model: model.clone(),
            start,
            period,
            distances,
            blanks,
            modes_have_signs,
            is_sign_known: !has_several && (period == 2 || modes_have_signs),
            roles,
            modes,
            has_one_region: !is_large || !is_all_swaps || has_several,
            whole_regions: Default::default(),
            set_ups: SetUps::default(),
        };
        if graph.has_one_region && graph.roles.len() > MAX_SLOTS {
            return Err(unfit(&format!("takes at most {} slots that move", MAX_SLOTS - 1)));
        }
        Ok(graph)
    }

    fn distance(&self, mode: Mode) -> Option<u32> {
        self.distances[mode.index()].into_iter().flatten().min()
    }

    /// Whether the ball of this depth and end has any position.
    pub fn can_end_in(&self, mode: Mode, depth: u32) -> bool {
        let mut distances = self.distances[mode.index()].into_iter().flatten();
        distances.any(|moves| moves <= depth && (depth - moves).is_multiple_of(self.period))
    }

    /// One mode of each orbit that a position can have after `depth` moves.
    pub fn end_modes(&self, depth: u32) -> impl Iterator<Item = Mode> {
        let is_first = |mode| self.model.symmetries().first_of_orbit(mode) == mode;
        self.model.modes().filter(move |&mode| self.can_end_in(mode, depth) && is_first(mode))
    }

    /// The slots of a region that have no tile in a mode.
    pub fn blanks(&self, region: &Region, mode: Mode) -> Vec<RegionSlot> {
        self.blanks[mode.index()].iter().map(|&role| region.slot(role)).collect()
    }

    /// The modes of the ball of this depth and these `ends`. On a large board these are the modes of the
    /// walks that reach an end within the depth.
    pub fn modes_of_ball(&self, ends: &[Mode], depth: u32) -> Result<Vec<Mode>, JobError> {
        if self.has_one_region {
            return Ok(self.modes.clone());
        }
        let mut from_end = ends.to_vec();
        let mut queue: VecDeque<_> = ends.iter().map(|&end| (end, 0)).collect();
        let mut is_seen = vec![false; self.model.mode_count()];
        ends.iter().for_each(|end| is_seen[end.index()] = true);
        while let Some((mode, on)) = queue.pop_front().filter(|_| from_end.len() < self.roles.len())
        {
            for &Move { to, .. } in self.model.moves(mode) {
                if !mem::replace(&mut is_seen[to.index()], true)
                    && self.distance(to).is_some_and(|there| there + on < depth)
                {
                    from_end.push(to);
                    queue.push_back((to, on + 1));
                }
            }
        }
        from_end.sort_unstable();
        if from_end.len() > MAX_SLOTS {
            return Err(JobError::Unfit(format!(
                "at depth {depth} the walks to one cell touch more than the {MAX_SLOTS} cells that \
                 the product engine can follow; use --engine frontier"
            )));
        }
        Ok(from_end)
    }

    /// The modes near the start, which hold the walks to most trees of a depth. Balls that share their
    /// region share their tails.
    pub fn near_modes(&self, depth: u32) -> Vec<Mode> {
        if self.has_one_region {
            return self.modes.clone();
        }
        let mut distances: Vec<_> =
            self.modes.iter().filter_map(|&mode| self.distance(mode)).collect();
        distances.sort_unstable();
        let too_far =
            distances.get(MAX_SLOTS).copied().unwrap_or(u32::MAX).min(depth - depth / 5 + 1);
        self.modes.iter().copied().filter(|&mode| self.distance(mode) < Some(too_far)).collect()
    }

    /// The region of some modes, which include the start. Balls that have all modes share one region.
    pub fn region(&self, modes: Vec<Mode>, route: Route, stop: &Stop) -> Result<Region, JobError> {
        if modes.len() == self.modes.len() {
            return self.whole_region(route, stop);
        }
        let roles = modes.iter().flat_map(|mode| &self.blanks[mode.index()]).copied().collect();
        self.new_region((roles, modes), route, stop)
    }

    /// The region of all slots. There must be no more slots than [`MAX_SLOTS`].
    pub fn whole_region(&self, route: Route, stop: &Stop) -> Result<Region, JobError> {
        let kept = &self.whole_regions[route as usize];
        let region = match kept.get() {
            Some(region) => region.clone(),
            None => self.new_region((self.roles.clone(), self.modes.clone()), route, stop)?,
        };
        Ok(kept.get_or_init(|| region).clone())
    }

    /// The first route numbers the slots and modes in this order, and the second in reverse.
    fn new_region(
        &self,
        (mut roles, mut modes): (Vec<Role>, Vec<Mode>),
        route: Route,
        stop: &Stop,
    ) -> Result<Region, JobError> {
        if route == Route::Second {
            roles.reverse();
            modes.reverse();
        }
        let (numbers, mut vertices) = (Numbers::new(&roles), vec![None; self.model.mode_count()]);
        for (vertex, mode) in modes.iter().enumerate() {
            vertices[mode.index()] = Some(vertex as Vertex);
        }
        let moves_from = |&mode: &Mode| {
            let blanks = &self.blanks[mode.index()];
            let within =
                |each: &Move| Some((vertices[each.to.index()]?, numbers.changes(each, blanks)));
            self.model.moves(mode).iter().filter_map(within).collect()
        };
        let mut forwards = Moves::new(&modes.iter().map(moves_from).collect::<Vec<_>>(), stop)?;
        let (blanks, mut backwards) = (self.blanks[self.start.index()].len(), forwards.reversed());
        if blanks > 1 {
            [&mut forwards, &mut backwards].into_iter().for_each(Moves::order_independent_moves);
        }
        let tiles = roles.len() - blanks;
        Ok(Region {
            backwards: Arc::new(backwards),
            forwards: Arc::new(forwards),
            period: self.period,
            // A key leaves out the last free cell, and one more where the sign tells the order of the two.
            free_cells: (FREE_CELLS - usize::from(!self.is_sign_known)).min(tiles),
            roles,
            modes: modes.into(),
        })
    }
}

/// Whether the product engine can count a model, at some depth.
pub fn takes(model: &Model) -> bool {
    ModeGraph::new(model).is_ok()
}

/// Where each of `symmetries`, which keep a region, sends each of the region's slots.
pub fn images<'a>(
    region: &Region,
    symmetries: impl Iterator<Item = &'a Symmetry>,
) -> Vec<Vec<RegionSlot>> {
    let numbers = Numbers::new(&region.roles);
    let images = |symmetry: &Symmetry| {
        let moved = |slot: usize| symmetry.slot(Slot(slot as u16)).index();
        let image = |&role: &Role| match role {
            Role::Piece(first) => numbers.piece(moved(first)),
            Role::Whole(slot) | Role::Side(slot, _) => numbers.slot(moved(slot)),
            Role::Blank => numbers.of(role),
        };
        region.roles.iter().filter_map(image).collect()
    };
    symmetries.map(images).collect()
}

/// The numbers that a region gives to the model's slots.
struct Numbers {
    by_role: HashMap<Role, RegionSlot>,
    roles: HashMap<usize, Role>,
}

impl Numbers {
    fn new(roles: &[Role]) -> Self {
        let keyed = |&role: &Role| match role {
            Role::Whole(slot) | Role::Side(slot, _) => Some((slot, role)),
            Role::Piece(_) | Role::Blank => None,
        };
        let numbered = roles.iter().enumerate().map(|(slot, &role)| (role, slot as RegionSlot));
        Self { by_role: numbered.collect(), roles: roles.iter().filter_map(keyed).collect() }
    }

    fn of(&self, role: Role) -> Option<RegionSlot> {
        self.by_role.get(&role).copied()
    }

    fn slot(&self, slot: usize) -> Option<RegionSlot> {
        self.of(*self.roles.get(&slot)?)
    }

    /// The slot for the whole piece that a side belongs to.
    fn piece(&self, side: usize) -> Option<RegionSlot> {
        let Role::Side(_, first) = *self.roles.get(&side)? else { return None };
        self.of(Role::Piece(first))
    }

    fn changes(&self, step: &Move, blanks: &[Role]) -> Changes {
        let mut changes = Changes::new();
        let all = step.changes.iter().map(|(place, source)| (place.index(), source.index()));
        for (place, source) in all.filter(|&(_, source)| !blanks.contains(&Role::Whole(source))) {
            changes.extend(self.slot(source).zip(self.slot(place)));
            changes.extend(self.piece(source).zip(self.piece(place)));
        }
        changes.retain(|(source, place)| source != place);
        changes.sort_unstable();
        changes.dedup();
        changes
    }
}

/// The slots of a puzzle with no blank: the slots that move, and perhaps extra slots for whole pieces.
///
/// Symmetry saves work only once the tiles of a whole orbit of slots are fixed. The cube's 24 corner stickers
/// come too late for that, but its 8 corners do not.
fn permuted_roles(model: &Model) -> Vec<Role> {
    let role = |slot: Slot| {
        let sets = model.piece_sets().iter().filter(|set| set.first <= slot);
        match sets.max_by_key(|set| set.first).filter(|set| set.orientations > 1) {
            Some(set) => {
                let side = (slot.index() - set.first.index()) % set.orientations;
                Role::Side(slot.index(), slot.index() - side)
            }
            None => Role::Whole(slot.index()),
        }
    };
    let changes = || model.moves(Mode(0)).iter().flat_map(|each| &each.changes);
    // Insert one at a time, since `collect` would first hold a copy of each slot for every move.
    let mut moved = BTreeSet::new();
    moved.extend(changes().map(|&(slot, _)| role(slot)));
    let piece = |slot| match role(slot) {
        Role::Side(_, first) => Some(first),
        _ => None,
    };
    let pieces_of_set = |set: &PieceSet| {
        let slots = set.first.index()..set.first.index() + set.pieces * set.orientations;
        let moving = changes().filter(|(slot, source)| {
            slots.contains(&slot.index()) && piece(*slot) != piece(*source)
        });
        let images = |slot| model.symmetries().elements().iter().map(move |each| each.slot(slot));
        let moving: BTreeSet<_> = moving.map(|&(slot, _)| slot).collect();
        let images = moving.into_iter().flat_map(|slot| orbit_of(slot, images));
        images.filter_map(piece).map(Role::Piece).collect::<BTreeSet<_>>()
    };
    let is_useful = |pieces: &BTreeSet<Role>| {
        model.symmetries().order() > FEW_SYMMETRIES
            && (1..MAX_SLOTS.saturating_sub(moved.len())).contains(&pieces.len())
    };
    let sets = model.piece_sets().iter().map(pieces_of_set).filter(is_useful);
    let pieces = sets.min_by_key(BTreeSet::len).unwrap_or_default();
    pieces.into_iter().chain(moved).chain([Role::Blank]).collect()
}

fn has_distinct_tiles(model: &Model) -> bool {
    let [start] = model.starts() else { return false };
    let tiles = || start.labels.iter().filter(|&&label| Some(label) != model.blank());
    tiles().collect::<BTreeSet<&Label>>().len() == tiles().count()
}

/// The slots that have no tile at the start.
fn first_blanks(model: &Model) -> Vec<Role> {
    let Some(blank) = model.blank() else { return vec![Role::Blank] };
    let labels = model.starts()[0].labels.iter().enumerate();
    labels.filter(|&(_, &label)| label == blank).map(|(slot, _)| Role::Whole(slot)).collect()
}

fn blanks_by_mode(model: &Model, start: Mode, first: Vec<Role>) -> Vec<Vec<Role>> {
    let (mut blanks, mut waiting) = (vec![Vec::new(); model.mode_count()], vec![start]);
    blanks[start.index()] = first;
    while let Some(mode) = waiting.pop() {
        for each in model.moves(mode) {
            let moved = |&blank: &Role| {
                let change = each.changes.iter().find(|it| Role::Whole(it.1.index()) == blank);
                change.map_or(blank, |(place, _)| Role::Whole(place.index()))
            };
            if blanks[each.to.index()].is_empty() {
                blanks[each.to.index()] = blanks[mode.index()].iter().map(moved).collect();
                waiting.push(each.to);
            }
        }
    }
    blanks
}

/// For each mode, the fewest moves that lead there with an even number of odd moves, and with an odd number.
fn distances(model: &Model, from: Mode, is_odd: impl Fn(&Move) -> bool) -> Vec<[Option<u32>; 2]> {
    let mut distances = vec![[None; 2]; model.mode_count()];
    let mut queue = VecDeque::from([(from, false, 0)]);
    while let Some((mode, sign, moves)) = queue.pop_front() {
        if let unseen @ None = &mut distances[mode.index()][usize::from(sign)] {
            *unseen = Some(moves);
            let next = |each: &Move| (each.to, sign ^ is_odd(each), moves + 1);
            queue.extend(model.moves(mode).iter().map(next));
        }
    }
    distances
}
