//! The positions within a block, and what each reordering of its open places does to the positions.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashMapExt};

use super::arrangements::{Arrangements, Reordering};
use super::division::{Division, Parity, piece_count};
use crate::engine::bitmap::scatter::{BitOrder, Bits, RunMove, RunOrder, RunShuffle};
use crate::puzzle::pieces::Kind;
use crate::puzzle::{Label, is_odd, multinomial, subsets};

/// The orders made so far. `None` is an order that changes nothing.
type Shared<K, T> = Mutex<HashMap<K, Option<Arc<T>>>>;

/// The numbering of the positions inside a block, which all blocks share.
pub struct Interior {
    inner: Arrangements,
    outer: Arrangements,
    /// The two inner labels that share their bits. The second is written as the first.
    pair: Option<[Label; 2]>,
    /// Entry [k][n] is n choose k + 1, which numbers the runs.
    binomials: Vec<Vec<usize>>,
    /// The open places of the orbits that have only inner pieces.
    last_places: Range<usize>,
    /// Tables share the orders, so that the orders stay in cache.
    bit_orders: Shared<Reordering, BitOrder>,
    word_orders: Shared<(Reordering, bool), [u32]>,
}

impl Interior {
    pub fn new(division: &Division) -> Self {
        let mut inner = division.inner.clone();
        let pair = (division.parity != Parity::None).then(|| {
            let second = inner.remove(1);
            inner[0].count = 2;
            [inner[0].labels[0], second.labels[0]]
        });
        let choose = |n: usize, k: usize| {
            n.checked_sub(k).map_or(0, |rest| multinomial([k, rest]).round() as usize)
        };
        let row = |k| (0..division.open_in_inner_orbit()).map(|n| choose(n, k)).collect();
        let count =
            |orbits: &[Vec<Kind>]| orbits.iter().map(|kinds| piece_count(kinds)).sum::<usize>();
        let first = piece_count(&division.inner) + count(&division.outer);
        Self {
            last_places: first..first + count(&division.inner_orbits),
            binomials: (1..=piece_count(&inner)).map(row).collect(),
            inner: Arrangements::new(&[&[inner], &division.inner_orbits[..]].concat()),
            outer: Arrangements::new(&division.outer),
            pair,
            bit_orders: Mutex::default(),
            word_orders: Mutex::default(),
        }
    }

    /// How many orders of words, and of bits, the tables have so far.
    pub fn order_counts(&self) -> [usize; 2] {
        let words = self.word_orders.lock().unwrap_or_else(PoisonError::into_inner).len();
        [words, self.bit_orders.lock().unwrap_or_else(PoisonError::into_inner).len()]
    }

    /// The number of the run whose inner pieces are in these open places.
    fn run(&self, places: &[usize]) -> usize {
        places.iter().zip(&self.binomials).map(|(&place, row)| row[place]).sum()
    }

    /// The block's parity, the word and the bit of the position with these labels in its open places.
    pub fn locate(&self, open: &[Label], division: &Division) -> (bool, usize, usize) {
        let mixed = &open[..division.open_in_inner_orbit()];
        let is_inner =
            |&at: &usize| division.inner.iter().any(|kind| kind.labels.contains(&mixed[at]));
        let places: Vec<_> =
            (0..mixed.len()).filter(is_inner).chain(self.last_places.clone()).collect();
        let mut inner: Vec<_> = places.iter().map(|&at| open[at]).collect();
        let outer: Vec<_> =
            (0..open.len()).filter(|at| !places.contains(at)).map(|at| open[at]).collect();
        let first_label = |label| {
            let kind = division.outer[0].iter().find(|kind| kind.labels.contains(label));
            kind.map_or(*label, |kind| kind.labels[0])
        };
        let in_block = division.parity == Parity::InBlock
            && is_odd(&Vec::from_iter(mixed.iter().map(first_label)));
        let in_word = usize::from(division.parity == Parity::InWord && is_odd(&inner));
        if let Some([first, second]) = self.pair {
            inner.iter_mut().filter(|label| **label == second).for_each(|label| *label = first);
        }
        let word = self.run(&places) * division.run_words() as usize + in_word * self.outer.len();
        (in_block, word + self.outer.number(&outer), self.inner.number(&inner))
    }

    /// The labels of the open places at an address: the inverse of [`Self::locate`].
    pub fn labels(
        &self,
        (parity, word, bit): (bool, usize, usize),
        division: &Division,
    ) -> Option<Vec<Label>> {
        let (mut run, mut places) = (word / division.run_words() as usize, Vec::new());
        for row in self.binomials.iter().rev() {
            let place = row.partition_point(|&ways| ways <= run) - 1;
            run -= row[place];
            places.insert(0, place);
        }
        places.extend(self.last_places.clone());
        let mut open = self.outer.row(word % self.outer.len()).to_vec();
        places
            .iter()
            .zip(self.inner.row(bit))
            .for_each(|(&place, &label)| open.insert(place, label));
        let Some([first, second]) = self.pair else { return Some(open) };
        let with_second = |&place: &usize| [&open[..place], &[second], &open[place + 1..]].concat();
        let mut candidates = places.iter().filter(|&&place| open[place] == first).map(with_second);
        candidates.find(|open| self.locate(open, division) == (parity, word, bit))
    }

    /// The table of a reordering of the open places.
    pub fn table(&self, reordering: &[(u8, u8)], division: &Division) -> RunOrder {
        let (mut runs, mut shuffles, mut numbers) =
            (Vec::with_capacity(division.runs() as usize), Vec::new(), HashMap::new());
        // How the outer pieces, and the inner ones, are reordered among themselves.
        let (mut among, mut last) = ([Reordering::new(), Reordering::new()], None);
        let (mut ranks, mut targets, mut shuffle) = (Vec::new(), Vec::new(), 0);
        for places in subsets(division.open_in_inner_orbit(), self.binomials.len()) {
            let mut seen = [0, 0];
            ranks.clear();
            ranks.extend((0..reordering.len()).map(|place| {
                let is_inner = usize::from(
                    places.get(seen[1]) == Some(&place) || self.last_places.contains(&place),
                );
                seen[is_inner] += 1;
                (is_inner, (seen[is_inner] - 1) as u8)
            }));
            targets.clear();
            among.iter_mut().for_each(Vec::clear);
            for (place, &(from, twist)) in reordering.iter().enumerate() {
                let (is_inner, rank) = ranks[usize::from(from)];
                if is_inner == 1 {
                    targets.push(place);
                }
                if [&self.outer, &self.inner][is_inner].len() > 1 {
                    among[is_inner].push((rank, twist));
                }
            }
            if last.as_ref() != Some(&among) {
                shuffle = *numbers.entry(last.insert(among.clone()).clone()).or_insert_with(|| {
                    shuffles.push(self.shuffle(&among, division));
                    shuffles.len() as u32 - 1
                });
            }
            runs.push(RunMove { target: self.run(&targets) as u32, shuffle });
        }
        let shuffles = shuffles.into();
        let full_word = u64::MAX >> (64 - division.word_bits);
        RunOrder { run_words: division.run_words() as usize, full_word, runs, shuffles }
    }

    fn shuffle(&self, [outer, inner]: &[Reordering; 2], division: &Division) -> RunShuffle {
        let changed = |images: Vec<u32>| Some(images).filter(|images| !images.is_sorted());
        let flips = division.parity == Parity::InWord && is_odd(inner);
        let words = || {
            let images = self.outer.images(outer, &division.pieces);
            let halves = 0..1 + u32::from(division.parity == Parity::InWord);
            let firsts = halves.map(|half| (half ^ u32::from(flips)) * images.len() as u32);
            changed(
                firsts.flat_map(|first| images.iter().map(move |image| first + image)).collect(),
            )
            .map(Arc::from)
        };
        let bits = || {
            changed(self.inner.images(inner, &division.pieces))
                .map(|images| Arc::new(BitOrder::new(&images)))
        };
        let mut word_orders = self.word_orders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bit_orders = self.bit_orders.lock().unwrap_or_else(PoisonError::into_inner);
        RunShuffle {
            words: word_orders.entry((outer.clone(), flips)).or_insert_with(words).clone(),
            bits: bit_orders
                .entry(inner.clone())
                .or_insert_with(bits)
                .clone()
                .map_or(Bits::Kept, Bits::All),
        }
    }
}
