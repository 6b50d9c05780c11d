//! A permutation group as a chain of stabilisers, by the Schreier-Sims algorithm.
//!
//! Each piece has a level: the subgroup that fixes the earlier pieces, with a permutation for each
//! slot that the piece can go to. Those pieces are left out, so a level's own piece has slot 0.
//!
//! Random products fill the levels quickly, and whatever they hold is in the group. Only
//! [`Chain::complete`] proves that nothing is missing, which takes longer.

use std::ops::ControlFlow::{self, Break, Continue};

use fastrand::Rng;

pub(super) type Permutation = Vec<u16>;
/// Says whether to go on with a chain that has grown.
pub type Watch<'a> = &'a dyn Fn(&Chain) -> bool;

/// How many random generators each level begins with. Two too often make a small subgroup, and each
/// further one slows the proof.
const SAMPLES: usize = 3;

pub struct Chain {
    levels: Vec<Level>,
    bytes: u64,
    random: Rng,
}

struct Level {
    /// How many slots the level's piece has.
    sides: usize,
    /// Each generator, with the number of slots of `orbit` whose Schreier generators the next level holds.
    generators: Vec<(Permutation, usize)>,
    /// Where slot 0 can go, in the order of discovery.
    orbit: Vec<usize>,
    /// For each slot of `orbit`, a permutation that takes that slot back to 0.
    ways_back: Vec<Option<Permutation>>,
}

/// The order of the group that `generators` make of pieces with so many `sides`, unless that is
/// 2^128 or more.
pub fn group_order(sides: &[usize], generators: Vec<Permutation>) -> Option<u128> {
    Chain::whole(sides, generators)?.order()
}

/// For each piece, whether the earlier ones tell where it goes, in a group that is known to have this
/// `order`. The other pieces are a base.
pub fn implied_pieces(
    sides: &[usize],
    generators: Vec<Permutation>,
    order: u128,
) -> Option<Vec<bool>> {
    let mut chain = Chain::new(sides, generators, &|_| true).continue_value()?;
    // A chain that has the order is whole, with no further proof.
    let _ = chain.complete(&|chain| chain.order() != Some(order));
    (chain.order() == Some(order))
        .then(|| chain.levels.iter().map(|level| level.orbit.len() == 1).collect())
}

impl Chain {
    /// All of the group that `generators` make, unless its order is 2^128 or more.
    pub(super) fn whole(sides: &[usize], generators: Vec<Permutation>) -> Option<Self> {
        // The order only grows, so a huge group ends the work early.
        let fits = |chain: &Self| chain.order().is_some();
        let mut chain = Self::new(sides, generators, &fits).continue_value()?;
        chain.complete(&fits).continue_value()?;
        Some(chain)
    }

    /// A subgroup of the group that `generators` make, most likely all of it. The generators must
    /// move whole pieces.
    pub fn new(
        sides: &[usize],
        generators: Vec<Permutation>,
        watch: Watch,
    ) -> ControlFlow<(), Self> {
        let identity = Permutation::from_iter(0..sides.iter().sum::<usize>() as u16);
        let level = |slots: &mut usize, &sides: &usize| {
            let mut ways_back = vec![None; *slots];
            ways_back[0] = Some(identity[..*slots].to_vec());
            *slots -= sides;
            Some(Level { sides, generators: Vec::new(), orbit: vec![0], ways_back })
        };
        let levels = sides.iter().scan(identity.len(), level).collect();
        let mut chain = Self { levels, bytes: 0, random: Rng::with_seed(0) };
        // A few random members make most of a group, where all its generators might be needed.
        let mut products = vec![identity.clone(); SAMPLES];
        let mut pool = [&generators[..], &products].concat();
        for step in 0..200 + 12 * pool.len() {
            let first = step % pool.len();
            let second = (first + chain.random.usize(1..pool.len())) % pool.len();
            pool[first] = compose(&pool[first], &pool[second]);
            let product = &mut products[chain.random.usize(..SAMPLES)];
            *product = compose(product, &pool[first]);
        }
        for depth in 0..sides.len() {
            products.into_iter().for_each(|product| chain.extend(depth, product));
            chain.ask(watch)?;
            products = chain.samples(depth);
        }
        generators.into_iter().try_for_each(|each| chain.add(0, each, watch))?;
        Continue(chain)
    }

    /// Makes each level hold the Schreier generators of the one before, and so the whole group.
    pub fn complete(&mut self, watch: Watch) -> ControlFlow<()> {
        let unchecked = |(depth, level): (usize, &Level)| {
            let number = level.generators.iter().position(|it| it.1 < level.orbit.len())?;
            Some((depth, number))
        };
        while let Some((depth, number)) = self.levels.iter().enumerate().rev().find_map(unchecked) {
            let level = &self.levels[depth];
            let (generator, checked) = &level.generators[number];
            if let Some(rest) = level.reduce(&compose(&level.way_to(*checked), generator)) {
                self.add(depth + 1, rest, watch)?;
            }
            self.levels[depth].generators[number].1 += 1;
            self.ask(watch)?;
        }
        Continue(())
    }

    /// Whether the chain holds a permutation that takes each slot of `goal` to one with an equal
    /// label in `labels`. Each choice of a slot takes one of `tries`, and `None` is their end.
    pub fn joins<T: Copy + Eq>(&self, goal: &[T], labels: &[T], tries: &mut usize) -> Option<bool> {
        Self::joins_from(&self.levels, goal, labels, tries)
    }

    fn joins_from<T: Copy + Eq>(
        levels: &[Level],
        goal: &[T],
        labels: &[T],
        tries: &mut usize,
    ) -> Option<bool> {
        let [level, later @ ..] = levels else { return Some(true) };
        for (&label, back) in labels.iter().zip(&level.ways_back) {
            let Some(back) = back.as_ref().filter(|_| label == goal[0]) else { continue };
            *tries = tries.checked_sub(1)?;
            let mut moved = labels.to_vec();
            back.iter().zip(labels).for_each(|(&slot, &label)| moved[usize::from(slot)] = label);
            if Self::joins_from(later, &goal[level.sides..], &moved[level.sides..], tries)? {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Any permutation that the chain holds, each as likely as another.
    pub(super) fn random_member(&self, random: &mut Rng) -> Permutation {
        let mut member = Permutation::from_iter(0..self.levels[0].ways_back.len() as u16);
        for level in self.levels.iter().filter(|level| level.orbit.len() > 1) {
            let back = &level.ways_back[level.orbit[random.usize(..level.orbit.len())]];
            let back = back.as_deref().unwrap_or_default();
            let fixed = member.len() - level.ways_back.len();
            for slot in member.iter_mut().filter(|slot| usize::from(**slot) >= fixed) {
                *slot = fixed as u16 + back[usize::from(*slot) - fixed];
            }
        }
        member
    }

    /// The memory that the permutations take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn order(&self) -> Option<u128> {
        let mut sizes = self.levels.iter().map(|level| level.orbit.len() as u128);
        sizes.try_fold(1, u128::checked_mul)
    }

    fn ask(&self, watch: Watch) -> ControlFlow<()> {
        if watch(self) { Continue(()) } else { Break(()) }
    }

    /// Makes the levels from `depth` on hold a permutation.
    fn add(&mut self, depth: usize, permutation: Permutation, watch: Watch) -> ControlFlow<()> {
        let mut levels = self.levels[depth..].iter();
        if levels.try_fold(permutation.clone(), |rest, level| level.reduce(&rest)).is_some() {
            return Continue(());
        }
        self.extend(depth, permutation.clone());
        self.ask(watch)?;
        let mut rests = [self.samples(depth), self.samples(depth)].concat();
        rests.extend(self.levels[depth].reduce(&permutation));
        rests.into_iter().try_for_each(|rest| self.add(depth + 1, rest, watch))
    }

    fn extend(&mut self, depth: usize, generator: Permutation) {
        let bytes = size_of_val(&generator[..]);
        self.bytes += ((1 + self.levels[depth].extend(generator)) * bytes) as u64;
    }

    /// Random members of the next level's group, one for each generator of this level.
    fn samples(&mut self, depth: usize) -> Vec<Permutation> {
        let level = &self.levels[depth];
        let mut pool = Vec::from_iter(level.generators.iter().map(|it| it.0.clone()));
        for step in 0..3 * pool.len() {
            let (first, second) = (step % pool.len(), (step + 1) % pool.len());
            let way = level.way_to(self.random.usize(..level.orbit.len()));
            pool[first] = compose(&compose(&way, &pool[first]), &pool[second]);
        }
        pool.iter().filter_map(|product| level.reduce(product)).collect()
    }
}

impl Level {
    /// Adds a generator, and returns how many slots the orbit gains.
    fn extend(&mut self, generator: Permutation) -> usize {
        self.generators.push((generator, 0));
        let (before, mut next) = (self.orbit.len(), 0);
        while let Some(&slot) = self.orbit.get(next) {
            for (generator, _) in &self.generators {
                let image = usize::from(generator[slot]);
                if self.ways_back[image].is_none() {
                    self.ways_back[image] = Some(inverse(&compose(&self.way_to(next), generator)));
                    self.orbit.push(image);
                }
            }
            next += 1;
        }
        self.orbit.len() - before
    }

    /// A permutation that takes slot 0 to the slot with this number in the orbit.
    fn way_to(&self, number: usize) -> Permutation {
        inverse(self.ways_back[self.orbit[number]].as_deref().unwrap_or_default())
    }

    /// What a permutation does to the later pieces once this level's piece is back home, if possible.
    fn reduce(&self, permutation: &[u16]) -> Option<Permutation> {
        let back = self.ways_back[usize::from(permutation[0])].as_deref()?;
        let later = permutation[self.sides..].iter();
        Some(later.map(|&slot| back[usize::from(slot)].wrapping_sub(self.sides as u16)).collect())
    }
}

pub fn compose(first: &[u16], second: &[u16]) -> Permutation {
    first.iter().map(|&slot| second[usize::from(slot)]).collect()
}

pub fn inverse(permutation: &[u16]) -> Permutation {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(slot, &image)| inverse[usize::from(image)] = slot);
    inverse
}
