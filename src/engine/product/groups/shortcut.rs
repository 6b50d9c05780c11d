//! Finding the pairs of a prefix in one step.
//!
//! Where the pieces of the first levels all differ, a head and a prefix tell the places that a tail must take
//! those levels from. The tails may have most such lists of places, as they have most orders of a cube's
//! corners. Looking up each counted prefix is then quicker than dividing all pairs.

use std::ops::Range;

use super::group::{Group, Place};
use super::heads::TABLE_BYTES;
use super::lanes::{ONES, TOPS};
use super::levels::Levels;
use super::pair::Pair;
use super::trie::Trie;
use crate::engine::simd::vectorised;

/// The most levels, and the most places of their orbits, since a list of places is a word of signed bytes.
const MAX_LEVELS: usize = 8;
const MAX_ORBIT: usize = i8::MAX as usize;
/// The limits on the lists of places: in all, and for each list that the tails have.
const MAX_LISTS: f64 = (1 << 17) as f64;
const MOST_LISTS_PER_FOUND: f64 = 16.0;
/// The bytes of a list in the table, and while the table is made.
const BYTES_PER_LIST: f64 = 12.0;
const BYTES_PER_FOUND: f64 = 72.0;
/// This many lists are looked up at once.
const BATCH: usize = 64;

/// A way past the first levels.
#[derive(Default)]
pub struct Shortcut {
    steps: Vec<Step>,
    /// Neighbouring heads that have the pieces of the passed levels' orbits in the same places.
    runs: Vec<Range<u32>>,
    /// For each of those pieces and each run, the piece's place within its orbit.
    places: Vec<Vec<u8>>,
    /// By the rank of a list of places, the start, end and node of the tails that take the levels from there.
    tails: Vec<[u32; 3]>,
}

/// One of the passed levels.
struct Step {
    /// The first of the pieces of the level's orbit in [`Shortcut::places`].
    first_piece: usize,
    /// How many places the earlier levels leave to this level.
    radix: u32,
    /// A 1 in the byte of each later level of its orbit.
    later: u64,
}

/// For each of the first levels that could be passed, how many places the earlier levels leave to that level.
fn radices<'a>(group: &'a Group, places: &'a [Place]) -> impl Iterator<Item = usize> + 'a {
    (0..places.len().min(MAX_LEVELS)).map_while(|level| {
        let orbit = group.orbit(places[level]);
        let taken = places[..level].iter().filter(|&&it| group.orbit(it).points == orbit.points);
        (orbit.kinds * orbit.sides == orbit.points.len() && orbit.kinds <= MAX_ORBIT)
            .then(|| orbit.kinds - taken.count())
    })
}

/// For each of the first levels that could be passed, how many lists of places the levels up to that one
/// have.
pub fn list_counts<'a>(group: &'a Group, places: &'a [Place]) -> impl Iterator<Item = f64> + 'a {
    let lists = radices(group, places)
        .scan(1.0, |lists, radix| Some(*lists * radix as f64).inspect(|it| *lists = *it));
    lists.take_while(|&lists| lists <= MAX_LISTS)
}

/// Whether a shortcut to a level is worth having, if the tails have `found` of its `lists`.
pub fn is_worth(lists: f64, found: f64) -> bool {
    lists <= MOST_LISTS_PER_FOUND * found
}

impl Shortcut {
    /// The most bytes that a shortcut takes, for these numbers of heads and tails.
    pub fn most_bytes(group: &Group, levels: &Levels, [heads, tails]: [f64; 2]) -> f64 {
        let bytes = |lists: f64| {
            lists.min(MOST_LISTS_PER_FOUND * tails) * BYTES_PER_LIST
                + lists.min(tails) * BYTES_PER_FOUND
                + heads * (size_of::<Range<u32>>() + group.places().len()) as f64
        };
        list_counts(group, &levels.classes.places).last().map_or(0.0, bytes)
    }

    /// A shortcut past as many levels as are worth passing, which may be none.
    pub fn new(group: &Group, levels: &Levels, trie: Trie) -> Self {
        let (places, mut unmoved) = (&levels.classes.places, [0; TABLE_BYTES]);
        unmoved.iter_mut().zip(group.codes()).for_each(|(own, code)| *own = code);
        let (mut found, mut count) = (vec![(0, trie.root(0))], 0);
        for (level, lists) in trie.levels.iter().zip(list_counts(group, places)) {
            let mut longer = Vec::new();
            for &(list, pair) in &found {
                trie.divide_with(&unmoved, pair, level, |place, part| {
                    longer.push((list | u64::from(place) << (8 * count), part))
                });
            }
            // Past the first sort key, a list's tails may lie in several ranges.
            let is_sorted = longer.is_sorted_by(|a, b| a.0.swap_bytes() < b.0.swap_bytes());
            if !is_sorted || !is_worth(lists, longer.len() as f64) {
                break;
            }
            (found, count) = (longer, count + 1);
        }
        let mut shortcut = Self::default();
        shortcut.add_heads(group, &places[..count], trie);
        shortcut.tails =
            vec![[0; 3]; shortcut.steps.iter().map(|step| step.radix as usize).product()];
        for (list, pair) in found {
            let [rank] = shortcut.ranks([list]);
            shortcut.tails[rank as usize] = [pair.start, pair.end, pair.node];
        }
        shortcut
    }

    fn add_heads(&mut self, group: &Group, places: &[Place], trie: Trie) {
        let (mut orbits, mut row) = (Vec::new(), Vec::new());
        let first_place = |level: usize| group.orbit(places[level]).first_place;
        for (level, radix) in radices(group, places).enumerate() {
            let first_alike = (0..level).find(|&other| first_place(other) == first_place(level));
            let first_piece = first_alike.map_or(row.len(), |other| self.steps[other].first_piece);
            if first_alike.is_none() {
                orbits.push((first_piece, first_place(level), &trie.levels[level]));
                row.resize(first_piece + radix, 0);
            }
            let later =
                (level + 1..places.len()).filter(|&other| first_place(other) == first_place(level));
            self.steps.push(Step {
                first_piece,
                radix: radix as u32,
                later: later.map(|other| 1 << (8 * other)).sum(),
            });
        }
        self.places = vec![Vec::new(); row.len()];
        for head in (0..trie.heads.spares.len() as u32).take_while(|_| !places.is_empty()) {
            let codes = trie.heads.row(head).1;
            for &(first_piece, first_place, level) in &orbits {
                for place in 0..level.letters as u8 {
                    let kind = level.letter(codes[usize::from(group.point(first_place + place))]);
                    row[first_piece + usize::from(kind)] = place;
                }
            }
            let is_alike =
                self.places.iter().zip(&row).all(|(places, own)| places.last() == Some(own));
            match self.runs.last_mut().filter(|_| is_alike) {
                Some(run) => run.end += 1,
                None => {
                    self.runs.push(head..head + 1);
                    self.places.iter_mut().zip(&row).for_each(|(places, &own)| places.push(own));
                }
            }
        }
    }

    /// The rank of each list of places. A list has the first level's place in its lowest byte.
    #[inline(always)]
    fn ranks<const N: usize>(&self, mut lists: [u64; N]) -> [u64; N] {
        let mut ranks = [0; N];
        for (level, step) in self.steps.iter().enumerate().filter(|it| it.1.radix > 1) {
            for (rank, list) in ranks.iter_mut().zip(&mut lists) {
                let place = *list >> (8 * level) & 0xff;
                *rank = (*rank & u64::from(u32::MAX)) * u64::from(step.radix) + place;
                // The later levels count only the places that are left.
                let half = (place | place << 8) * 0x1_0001;
                let is_past = ((*list | TOPS) - (half | half << 32) - ONES) >> 7;
                *list -= is_past & step.later;
            }
        }
        ranks
    }

    /// How many levels the shortcut passes.
    pub fn levels(&self) -> usize {
        self.steps.len()
    }

    pub fn bytes(&self) -> usize {
        self.runs.len() * (size_of::<Range<u32>>() + self.places.len())
            + size_of_val(&self.tails[..])
    }

    /// Visits the pairs whose products begin as `prefix` does on the passed levels. The pieces of `prefix`
    /// must all differ there.
    #[inline(always)]
    pub fn for_each(&self, prefix: &[u8], mut visit: impl FnMut(Pair)) {
        for (batch, runs) in self.runs.chunks(BATCH).enumerate() {
            // The look-ups' waits for memory overlap only if no loop over a run lies between them.
            let found = self.look_up(prefix, batch * BATCH);
            for (run, [start, end, node]) in
                runs.iter().zip(found).filter(|(_, tails)| tails[0] < tails[1])
            {
                run.clone().for_each(|head| visit(Pair { head, start, end, node }));
            }
        }
    }

    /// The tails for a batch of the runs, from the `first`.
    fn look_up(&self, prefix: &[u8], first: usize) -> [[u32; 3]; BATCH] {
        vectorised(
            true,
            #[inline(always)]
            || {
                let mut lists = [0; BATCH];
                for (level, (step, &kind)) in self.steps.iter().zip(prefix).enumerate() {
                    let places = &self.places[step.first_piece + usize::from(kind)][first..];
                    lists
                        .iter_mut()
                        .zip(places)
                        .for_each(|(list, &place)| *list |= u64::from(place) << (8 * level));
                }
                self.ranks(lists)
                    .map(|rank| self.tails.get(rank as usize).copied().unwrap_or_default())
            },
        )
    }
}
