//! Counting one task of one ball.
//!
//! The products whose letters begin with some prefix are a list of pairs. The descent divides a list by the
//! next letter, drops the prefixes that are not a least image, and ends at a bucket. A list that does not fit
//! a worker's memory is not made. Such a list's pairs are found again from the last list that was made.

use std::sync::Arc;

use super::super::bounds::Span;
use super::super::table::Table;
use super::super::tally::Tally;
use super::super::tuning::Tuning;
use super::ball::Tasks;
use super::bucket::Buckets;
use super::classes::{MAX_PLACES, Weight};
use super::distinct::ByTag;
use super::heads::Heads;
use super::key_format::{KeyFormat, renames};
use super::keys::KeyMaker;
use super::levels::Levels;
use super::list::{List, Size};
use super::pair::Pair;
use super::shortcut::Shortcut;
use super::sieve::Tag;
use super::tails::Tails;
use super::trie::Trie;
use super::walks::Walks;
use crate::job::{JobError, Stop};

/// This many pairs of a list that is not kept are gathered before their keys are made.
const BATCH: usize = 256;
/// Pairs with this many tails are worth sorting, so that pairs with the same tails find the tails in the
/// cache.
const SORTED_PAIRS: usize = 64;
/// Narrow keys are worth pairs that are this many times shorter.
const NARROW_GAIN: usize = 16;
/// With scores a pair costs more and few products get keys, so pairs must be this many times longer.
const SCORED_LOSS: usize = 8;

/// The tasks and the tables of one ball.
pub struct Counter {
    pub tasks: Tasks,
    walks: Arc<Walks>,
    levels: Levels,
    /// The format of keys for each number of fixed levels.
    formats: Vec<KeyFormat>,
    /// How many depths the ball counts.
    depths: usize,
    heads: Arc<Table>,
    tails: Arc<Table>,
    shortcut: Shortcut,
    /// The moves of a head, as the manifest records them.
    split: u32,
    tuning: Tuning,
}

/// What a worker keeps between the tasks of one ball.
#[derive(Default)]
pub struct Scratch {
    pairs: Vec<Pair>,
    /// The most pairs that have been used at once.
    most_pairs: usize,
    /// Allocated by the first task, like `pairs`.
    buckets: Option<Buckets>,
}

impl Scratch {
    /// About how many bytes the buffers have used.
    pub fn bytes(&self) -> usize {
        self.most_pairs * size_of::<Pair>() + self.buckets.as_ref().map_or(0, Buckets::bytes)
    }
}

impl Counter {
    /// The counter of a ball that counts `depths` depths.
    pub(super) fn new(
        (walks, levels, depths): (&Arc<Walks>, &Levels, usize),
        tasks: Tasks,
        (split, tuning): (u32, Tuning),
        [heads, tails]: [Arc<Table>; 2],
    ) -> Self {
        let tags = if levels.scores.is_some() { 2 } else { depths };
        let format = |fixed| KeyFormat::new(&walks.group, levels, fixed, tags);
        let trie = Trie {
            heads: Heads::of(&heads, &walks.group),
            tails: Tails::of(&tails, levels),
            levels: &levels.levels,
        };
        Self {
            formats: (0..=levels.levels.len()).map(format).collect(),
            shortcut: if trie.is_empty() {
                Shortcut::default()
            } else {
                Shortcut::new(&walks.group, levels, trie)
            },
            walks: walks.clone(),
            levels: levels.clone(),
            tasks,
            depths,
            heads,
            tails,
            split,
            tuning,
        }
    }

    /// The memory that all workers share.
    pub fn table_bytes(&self) -> usize {
        self.heads.bytes() + self.tails.bytes() + self.shortcut.bytes()
    }

    pub fn count(
        &self,
        task: usize,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        let Scratch { pairs, most_pairs, buckets } = scratch;
        let buckets = buckets.get_or_insert_with(|| {
            // Zeroed by the system, so that only the pages in use take memory.
            *pairs = bytemuck::zeroed_vec(self.tuning.kept_pairs);
            Buckets::new(self.tuning)
        });
        let (heads, tails) =
            (Heads::of(&self.heads, &self.walks.group), Tails::of(&self.tails, &self.levels));
        let mut descent = Descent {
            counter: self,
            trie: Trie { heads, tails, levels: &self.levels.levels },
            buckets,
            stop,
            prefix: Vec::new(),
            least_room: pairs.len(),
            found: ByTag::default(),
            products: 0,
        };
        if !descent.trie.is_empty() {
            let size =
                Size { pairs: heads.spares.len(), products: heads.spares.len() * tails.len() };
            let list = List { pairs: &[], level: 0, size: Some(size), weight: Weight::ONE };
            descent.descend(list, self.tasks.bounds.span(task), pairs)?;
        }
        *most_pairs = (pairs.len() - descent.least_room).max(*most_pairs);
        let positions = (0..self.depths).map(|spare| descent.found[spare..].iter().sum()).collect();
        Ok(Tally { positions, products: descent.products, split: self.split })
    }
}

struct Descent<'a> {
    counter: &'a Counter,
    trie: Trie<'a>,
    buckets: &'a mut Buckets,
    stop: &'a Stop,
    prefix: Vec<u8>,
    least_room: usize,
    found: ByTag,
    products: u64,
}

/// One letter's part of a list that is being divided.
struct Part<'a> {
    letter: u8,
    size: Size,
    weight: Weight,
    span: Span<'a>,
}

impl Descent<'_> {
    /// Counts the positions of the prefix that lie in `span`. Their lists may take `room`.
    fn descend(&mut self, list: List, span: Span, room: &mut [Pair]) -> Result<(), JobError> {
        self.least_room = self.least_room.min(room.len());
        if list.size.is_none()
            && span.only_tile().is_none()
            && self.prefix.len() >= self.counter.shortcut.levels()
        {
            return self.gather(list, span, room);
        }
        if let Some(size) = list.size.filter(|&size| span.is_everything() && self.is_bucket(size)) {
            self.count_bucket(list, size);
            return Ok(());
        }
        self.stop.check()?;
        let (trie, level) = (self.trie, self.prefix.len());
        let is_passed = level < self.counter.shortcut.levels();
        if is_passed || span.only_tile().is_some() {
            let letters =
                span.only_tile().map_or(0..=(trie.levels[level].letters - 1) as u8, |it| it..=it);
            for letter in letters {
                if let Some(Part { weight, span, .. }) =
                    self.part(letter, Size::default(), list, span)
                {
                    self.descend_by(letter, List { size: None, weight, ..list }, span, room)?;
                }
            }
            return Ok(());
        }
        let own = &trie.levels[level];
        let mut sizes = vec![Size::default(); own.letters];
        self.for_each(list, |pair| {
            trie.divide(pair, own, |letter, part| sizes[usize::from(letter)].add(part))
        });
        let sizes = (0..=u8::MAX).zip(sizes).filter(|(_, size)| size.pairs > 0);
        let parts: Vec<_> =
            sizes.filter_map(|(letter, size)| self.part(letter, size, list, span)).collect();
        let mut parts = &parts[..];
        while let [first, later @ ..] = parts {
            // Half of the room stays for the levels below, unless one list alone needs more.
            let sums = parts
                .iter()
                .scan(0, |sum, part| Some(*sum + part.size.pairs).inspect(|it| *sum = *it));
            let count = sums.take_while(|&sum| sum <= room.len() / 2).count().max(1);
            if first.size.pairs < room.len() {
                self.descend_by_all(&parts[..count], list, room)?;
                parts = &parts[count..];
            } else {
                self.descend_by(
                    first.letter,
                    List { size: Some(first.size), weight: first.weight, ..list },
                    first.span,
                    room,
                )?;
                parts = later;
            }
        }
        Ok(())
    }

    /// Finds the size of a list, keeps its pairs if they fit, and counts the list.
    fn gather(&mut self, list: List, span: Span, room: &mut [Pair]) -> Result<(), JobError> {
        let mut size = Size::default();
        self.for_each(list, |pair| {
            room.get_mut(size.pairs).into_iter().for_each(|place| *place = pair);
            size.add(pair);
        });
        let list = List { size: Some(size), ..list };
        match room.split_at_mut_checked(size.pairs) {
            Some(([], _)) => Ok(()),
            Some((pairs, room)) => {
                if size.products >= SORTED_PAIRS * size.pairs {
                    pairs.sort_unstable_by_key(|pair| pair.start);
                }
                self.descend(List { pairs, level: self.prefix.len(), ..list }, span, room)
            }
            None => self.descend(list, span, room),
        }
    }

    #[inline(always)]
    fn for_each(&self, list: List, visit: impl FnMut(Pair)) {
        list.for_each((self.trie, &self.counter.shortcut), &self.prefix, visit);
    }

    /// The part of a list with this next letter, unless the task does not count that part.
    fn part<'a>(&self, letter: u8, size: Size, list: List, span: Span<'a>) -> Option<Part<'a>> {
        let (span, classes) = (span.after(letter)?, &self.counter.levels.classes);
        let mut weight = list.weight;
        if self.prefix.len() < classes.places.len() {
            let (group, mut kinds) = (&self.counter.walks.group, [0; MAX_PLACES]);
            for ((kind, &place), letter) in
                kinds.iter_mut().zip(&classes.places).zip(self.prefix.iter().chain([&letter]))
            {
                *kind = group.orbit(place).first_place + letter;
            }
            let (own, earlier) = (kinds[self.prefix.len()], &kinds[..self.prefix.len()]);
            if earlier.len() < self.counter.shortcut.levels() && earlier.contains(&own) {
                return None;
            }
            weight = classes.weight(&kinds[..=self.prefix.len()])?;
        }
        Some(Part { letter, size, weight, span })
    }

    /// Makes the lists of some parts, which must fit `room` with a pair to spare, and counts each list.
    fn descend_by_all(
        &mut self,
        parts: &[Part],
        list: List,
        room: &mut [Pair],
    ) -> Result<(), JobError> {
        let (trie, level) = (self.trie, self.prefix.len());
        let (own, all) = (&trie.levels[level], parts.iter().map(|part| part.size.pairs).sum());
        // The other letters all write to the spare pair, which saves a branch.
        let (mut ends, mut used) = (vec![(all, 0); own.letters], 0);
        for part in parts {
            ends[usize::from(part.letter)] = (used, 1);
            used += part.size.pairs;
        }
        self.for_each(list, |pair| {
            trie.divide(pair, own, |letter, part| {
                let (end, step) = &mut ends[usize::from(letter)];
                room[*end] = part;
                *end += *step;
            });
        });
        let (lists, room) = room.split_at_mut(all);
        for &Part { letter, size, weight, span } in parts {
            let end = ends[usize::from(letter)].0;
            let list = List {
                pairs: &lists[end - size.pairs..end],
                level: level + 1,
                size: Some(size),
                weight,
            };
            self.descend_by(letter, list, span, room)?;
        }
        Ok(())
    }

    fn descend_by(
        &mut self,
        letter: u8,
        list: List,
        span: Span,
        room: &mut [Pair],
    ) -> Result<(), JobError> {
        self.prefix.push(letter);
        self.descend(list, span, room)?;
        self.prefix.pop();
        Ok(())
    }

    /// Whether to count the list of the prefix without dividing it. Dividing by another level pays only while
    /// the pairs are long.
    fn is_bucket(&self, Size { pairs, products }: Size) -> bool {
        let (Counter { levels, formats, tuning, .. }, level) = (self.counter, self.prefix.len());
        let words = products.saturating_mul(1 + formats[level].further_words());
        let gains =
            formats[level].is_wide() && formats.iter().skip(level).take(4).any(|it| !it.is_wide());
        let longest = tuning.short_pairs * if levels.scores.is_some() { SCORED_LOSS } else { 1 };
        let is_short = products <= longest * pairs / if gains { NARROW_GAIN } else { 1 };
        level == levels.levels.len()
            || level >= levels.classes.places.len()
                && words <= tuning.bucket_products
                && (words <= tuning.cached_products || is_short)
    }

    fn count_bucket(&mut self, list: List, size: Size) {
        let (trie, prefix, shortcut) = (self.trie, &self.prefix[..], &self.counter.shortcut);
        let pairs = |take: &mut dyn FnMut(&[Pair])| {
            if list.level == prefix.len() && list.level > 0 {
                return take(list.pairs);
            }
            let mut batch = Vec::with_capacity(BATCH);
            list.for_each((trie, shortcut), prefix, |pair| {
                batch.push(pair);
                if batch.len() == BATCH {
                    take(&batch);
                    batch.clear();
                }
            });
            take(&batch);
        };
        let format = &self.counter.formats[prefix.len()];
        let renames =
            format.is_renamed.then(|| renames(&self.counter.walks.group, trie.levels, prefix));
        let tag = match &self.counter.levels.scores {
            Some(scores) if list.weight.lacks_inverses => {
                Tag::HigherInverse(scores, scores.of_letters(prefix.iter().copied()))
            }
            _ if self.counter.depths > 1 => Tag::Spare(self.counter.depths as u8 - 1),
            _ => Tag::None,
        };
        let (heads, tails) = (trie.heads, trie.tails);
        let maker = KeyMaker { heads, tails, format, renames: renames.as_ref(), tag };
        let (mut found, made) = self.buckets.count(maker, &pairs, size.products);
        if let Tag::HigherInverse(..) = tag {
            found[0] += 2 * std::mem::take(&mut found[1]);
        }
        self.found.iter_mut().zip(found).for_each(|(all, own)| *all += own * list.weight.images);
        self.products += made;
    }
}
