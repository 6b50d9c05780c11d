//! Numbering permutations and subsets, and finding orbits and distances.

use std::collections::{BTreeSet, VecDeque};
use std::iter;

/// The most items whose orders a `u128` can number.
pub const MAX_RANKED_ITEMS: usize = 34;

/// The place of `items`, which must be distinct, among all their orders in dictionary order.
///
/// # Panics
/// If there are more than [`MAX_RANKED_ITEMS`] items.
pub fn rank_permutation<T: Ord>(items: &[T]) -> u128 {
    assert!(items.len() <= MAX_RANKED_ITEMS, "{} items have too many orders", items.len());
    let digits = lehmer_digits(items).enumerate();
    digits.fold(0, |rank, (index, digit)| rank * (items.len() - index) as u128 + digit as u128)
}

/// The order of `0..length` that has this rank, if there are that many.
pub fn unrank_permutation(length: usize, mut rank: u128) -> Option<Vec<usize>> {
    let mut items = vec![0; length];
    for (radix, index) in (1..).zip((0..length).rev()) {
        let digit = (rank % radix) as usize;
        rank /= radix;
        items[index] = digit;
        items[index + 1..].iter_mut().for_each(|later| *later += usize::from(*later >= digit));
    }
    (rank == 0).then_some(items)
}

/// Every order of `0..length`, the identity first.
pub fn permutations(length: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..).map_while(move |rank| unrank_permutation(length, rank))
}

/// For each item, how many later ones are smaller.
pub(super) fn lehmer_digits<T: Ord>(items: &[T]) -> impl Iterator<Item = usize> {
    (0..items.len()).map(|at| items[at + 1..].iter().filter(|&later| *later < items[at]).count())
}

/// Whether an odd number of swaps sorts `items`, which must be distinct.
pub fn is_odd<T: Ord>(items: &[T]) -> bool {
    lehmer_digits(items).sum::<usize>() % 2 == 1
}

/// Every subset of `0..length` with `size` members, in the order of their largest, then of their
/// next largest, and so on.
pub fn subsets(length: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    iter::successors((size <= length).then(|| (0..size).collect()), move |last: &Vec<usize>| {
        let has_room = |&at: &usize| last[at] + 1 < last.get(at + 1).copied().unwrap_or(length);
        let raised = (0..size).find(has_room)?;
        let rest = last[raised + 1..].iter().copied();
        Some((0..raised).chain([last[raised] + 1]).chain(rest).collect())
    })
}

/// How many orders there are of items of several kinds, given how many each kind has.
pub fn multinomial(counts: impl IntoIterator<Item = usize>) -> f64 {
    let factors = counts.into_iter().flat_map(|count| 1..=count).zip(1..);
    factors.fold(1.0, |orders, (within, all)| orders * f64::from(all) / within as f64)
}

/// The exact [`multinomial`], if it fits.
pub fn exact_multinomial(counts: impl IntoIterator<Item = usize>) -> Option<u128> {
    let mut factors = counts.into_iter().flat_map(|count| 1..=count as u128).zip(1..);
    factors.try_fold(1, |orders: u128, (within, all)| Some(orders.checked_mul(all)? / within))
}

/// The fewest steps from one of the `sources` to each vertex of a graph, if there is a path.
pub fn distances(neighbours: &[Vec<usize>], sources: &[usize]) -> Vec<Option<u32>> {
    let mut distances = vec![None; neighbours.len()];
    let mut queue: VecDeque<_> = sources.iter().map(|&source| (source, 0)).collect();
    while let Some((vertex, distance)) = queue.pop_front() {
        if distances[vertex].is_none() {
            distances[vertex] = Some(distance);
            queue.extend(neighbours[vertex].iter().map(|&next| (next, distance + 1)));
        }
    }
    distances
}

/// Every item that `images` leads to from `first`, in order.
pub fn orbit_of<T: Ord + Copy, I: IntoIterator<Item = T>>(
    first: T,
    images: impl Fn(T) -> I,
) -> Vec<T> {
    let (mut orbit, mut waiting) = (BTreeSet::from([first]), vec![first]);
    while let Some(item) = waiting.pop() {
        waiting.extend(images(item).into_iter().filter(|&image| orbit.insert(image)));
    }
    orbit.into_iter().collect()
}
