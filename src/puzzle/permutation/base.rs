//! Numbering the members of a permutation group without gaps.
//!
//! A *base* is a few slots whose images tell any two members apart. The members that fix its first
//! slots are a chain of subgroups, and each member is a product of one *way* for each slot of the
//! base: a fixed member of that slot's subgroup that gives the slot its image. The ways' numbers are
//! the digits of the member's *rank*. So each subgroup of the chain has the first ranks, and each of
//! its cosets is a range of ranks.
//!
//! Stored arrays depend on the ranks, so the base and the ways depend on the group alone.

use fastrand::Rng;

use super::chain::{Chain, Permutation, compose, inverse};
use crate::puzzle::combinatorics::orbit_of;

/// So many random members of a group have its orbits, but for a chance of one in a billion.
const SAMPLES: usize = 48;

/// The ranks of one group.
pub struct Base {
    levels: Vec<Level>,
    slot_count: usize,
}

/// One slot of the base.
struct Level {
    /// The images that the slot can have while the earlier ones stay: itself, and the others in order.
    orbit: Vec<u16>,
    /// For each slot of `orbit`, its index there.
    digits: Vec<u16>,
    /// For each slot of `orbit`, the way there, and the inverse of that way.
    ways: Vec<Permutation>,
    ways_back: Vec<Permutation>,
}

impl Base {
    /// The base of the group that `generators` make of pieces with so many `sides`, unless that has
    /// 2^64 members or more. Where it can, the chain has a subgroup of just under `wanted` members.
    pub fn new(sides: &[usize], generators: Vec<Permutation>, wanted: u64) -> Option<Self> {
        let chain = Chain::whole(sides, generators)?;
        let (mut left, mut random) = (u64::try_from(chain.order()?).ok()?, Rng::with_seed(0));
        let mut base = Self { levels: Vec::new(), slot_count: sides.iter().sum() };
        while left > 1 {
            let sample = |_| base.fixing_base(chain.random_member(&mut random));
            let samples = (0..SAMPLES).map(sample).collect::<Option<Vec<_>>>()?;
            let orbit = choose_orbit(&samples, left, wanted)?;
            left = Some(left / orbit.len() as u64).filter(|it| it * orbit.len() as u64 == left)?;
            base.levels.push(Level::new(orbit, &samples));
        }
        base.choose_least_ways();
        Some(base)
    }

    /// A member times the ways back that make it fix the base so far.
    fn fixing_base(&self, member: Permutation) -> Option<Permutation> {
        self.levels.iter().try_fold(member, |member, level| {
            let digit = level.digits[usize::from(member[level.slot()])];
            Some(compose(&member, level.ways_back.get(usize::from(digit))?))
        })
    }

    /// Replaces each way by the one that gives the later slots of the base their least images.
    fn choose_least_ways(&mut self) {
        for depth in (0..self.levels.len()).rev() {
            let (earlier, later) = self.levels.split_at_mut(depth + 1);
            let Level { ways, ways_back, .. } = &mut earlier[depth];
            for (way, back) in ways.iter_mut().zip(ways_back).skip(1) {
                for level in &*later {
                    let options = level.orbit.iter().zip(&level.ways);
                    if let Some((_, first)) = options.min_by_key(|it| way[usize::from(*it.0)]) {
                        *way = compose(first, way);
                    }
                }
                *back = inverse(way);
            }
        }
    }

    /// The order of each subgroup of the chain, from 1 up to that of the whole group.
    pub fn orders(&self) -> Vec<u64> {
        let mut orders = vec![1];
        for level in self.levels.iter().rev() {
            orders.push(orders[orders.len() - 1] * level.orbit.len() as u64);
        }
        orders
    }

    /// The member of this rank, as the image of each slot. The identity has rank 0.
    pub fn member(&self, rank: u64) -> Permutation {
        self.images_of((0..self.slot_count as u16).collect(), rank)
    }

    /// The images of the base under the member of this rank.
    pub fn images(&self, rank: u64) -> Vec<u16> {
        self.images_of(self.levels.iter().map(|level| level.orbit[0]).collect(), rank)
    }

    fn images_of(&self, mut slots: Vec<u16>, mut rank: u64) -> Vec<u16> {
        for level in self.levels.iter().rev() {
            if rank == 0 {
                break;
            }
            let radix = level.orbit.len() as u64;
            let way = &level.ways[(rank % radix) as usize];
            slots.iter_mut().for_each(|slot| *slot = way[usize::from(*slot)]);
            rank /= radix;
        }
        slots
    }

    /// The rank of a permutation, if that is a member.
    pub fn rank(&self, member: Permutation) -> Option<u64> {
        let is_member = self.fixing_base(member.clone())?.is_sorted();
        is_member.then(|| self.rank_after(&self.images(0), &member))
    }

    /// The rank of the member that has these `images` of the base, followed by the member `next`.
    pub fn rank_after(&self, images: &[u16], next: &[u16]) -> u64 {
        let mut slots = [0; u64::BITS as usize];
        let slots = &mut slots[..images.len()];
        slots.iter_mut().zip(images).for_each(|(slot, &image)| *slot = next[usize::from(image)]);
        let mut rank = 0;
        for (depth, level) in self.levels.iter().enumerate() {
            let digit = usize::from(level.digits[usize::from(slots[depth])]);
            let back = &level.ways_back[digit];
            slots[depth + 1..].iter_mut().for_each(|slot| *slot = back[usize::from(*slot)]);
            rank = rank * level.orbit.len() as u64 + digit as u64;
        }
        rank
    }

    /// The memory that the ways take.
    pub fn bytes(&self) -> usize {
        let ways: usize = self.levels.iter().map(|level| 2 * level.orbit.len() + 1).sum();
        ways * (size_of::<Permutation>() + self.slot_count * size_of::<u16>())
    }
}

/// The orbit of the next slot of the base, in a group of `order` members that `samples` make.
/// Short orbits give the chain many steps, so the shortest is taken unless another ends near `wanted`.
fn choose_orbit(samples: &[Permutation], order: u64, wanted: u64) -> Option<Vec<u16>> {
    let (mut orbits, mut is_seen) = (Vec::new(), vec![false; samples[0].len()]);
    for first in 0..is_seen.len() {
        if !is_seen[first] {
            let orbit = orbit_of(first, |slot| samples.iter().map(move |it| usize::from(it[slot])));
            orbit.iter().for_each(|&slot| is_seen[slot] = true);
            orbits.extend(Some(orbit).filter(|orbit| orbit.len() > 1));
        }
    }
    orbits.sort_by_key(Vec::len);
    let is_near = |orbit: &&Vec<usize>| {
        order > wanted && (wanted / 2 + 1..=wanted).contains(&(order / orbit.len() as u64))
    };
    let orbit = orbits.iter().find(is_near).or(orbits.first())?;
    Some(orbit.iter().map(|&slot| slot as u16).collect())
}

impl Level {
    /// The level of the first slot of `orbit`, which is an orbit of `samples`.
    fn new(orbit: Vec<u16>, samples: &[Permutation]) -> Self {
        let mut digits = vec![u16::MAX; samples[0].len()];
        (0..).zip(&orbit).for_each(|(digit, &slot)| digits[usize::from(slot)] = digit);
        let mut ways = vec![Permutation::new(); orbit.len()];
        ways[0] = (0..digits.len() as u16).collect();
        let mut waiting = vec![0];
        while let Some(from) = waiting.pop() {
            for sample in samples {
                let to = usize::from(digits[usize::from(sample[usize::from(orbit[from])])]);
                if ways[to].is_empty() {
                    ways[to] = compose(&ways[from], sample);
                    waiting.push(to);
                }
            }
        }
        Self { orbit, digits, ways_back: ways.iter().map(|way| inverse(way)).collect(), ways }
    }

    fn slot(&self) -> usize {
        self.orbit[0].into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The Mathieu group on 11 points.
    fn generators() -> Vec<Permutation> {
        vec![vec![1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0], vec![0, 1, 6, 9, 5, 3, 10, 2, 8, 4, 7]]
    }

    #[test]
    fn each_member_has_its_own_rank_and_products_keep_to_the_ranks() {
        let base = Base::new(&[1; 11], generators(), 64).unwrap();
        assert_eq!(base.orders(), [1, 8, 72, 720, 7920]);
        let members: Vec<_> = (0..7920).map(|rank| base.member(rank)).collect();
        assert_eq!(BTreeSet::from_iter(&members).len(), members.len());
        for (rank, member) in (0..).zip(&members) {
            for next in generators() {
                let product = base.rank_after(&base.images(rank), &next);
                assert_eq!(members[product as usize], compose(member, &next));
            }
        }
    }

    #[test]
    fn other_generators_of_the_group_give_the_same_ranks() {
        let [first, second] = <[_; 2]>::try_from(generators()).unwrap();
        let others = vec![compose(&first, &second), inverse(&second), first];
        let [own, other] = [generators(), others].map(|it| Base::new(&[1; 11], it, 64).unwrap());
        assert!((0..7920).all(|rank| own.member(rank) == other.member(rank)));
    }
}
