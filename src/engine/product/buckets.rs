//! Sorting pairs by the tiles of many levels at once, along the trie's shortcuts.
//!
//! Where the trie hardly forks, going down level by level would handle each pair many times over.
//! Here each head meets each shortcut of its branch once: one shuffle gives the tiles of up to 16
//! levels, and those that are equal get the same list. At the leaves, such a list is a bucket.
//!
//! Most lists are short, so no loop has a branch that depends on the tiles. Equal tiles meet as equal
//! keys do in a [`Pool`](super::pool::Pool): the last piece to write an entry of a table wins it.

use super::encoding::{Bucket, KEYS_PER_LINE, Pair, look_up};
use super::heads::Heads;
use super::moves::Label;
use super::tails::{SHORTCUT_LEVELS, Tails};
use crate::engine::memory::prefetch;

/// Each round hashes with the next powers.
const MIXERS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93];
/// How many pairs ahead to ask for memory.
const PREFETCH_PAIRS: usize = 6;
/// How many cache lines of a pair's shortcuts to ask for.
const PREFETCH_LINES: usize = 6;
const LINE_BYTES: usize = KEYS_PER_LINE * size_of::<u64>();
/// What each piece takes in all buffers, at most.
pub const PIECE_BYTES: usize = 88;

/// Pairs in lists, by their tiles. A worker keeps it for its buffers.
#[derive(Default)]
pub struct Buckets {
    /// For each piece: the head and the shortcut, its tiles, and the piece that stands for its list.
    pieces: Vec<Pair>,
    tiles: Vec<[u64; 2]>,
    winners: Vec<u32>,
    /// For each piece that stands for a list, that list.
    lists: Vec<List>,
    table: Vec<u32>,
    /// Indices of pieces: those that wait for another round, and at the end those that stand for lists.
    chosen: Vec<u32>,
    /// The lists of several pairs, and from the end backwards the pairs that are alone.
    sorted: Vec<Pair>,
    /// How many pieces, lists of several pairs, and pairs that are alone there are.
    counts: [usize; 3],
}

#[derive(Clone, Copy, Default)]
struct List {
    pairs: u32,
    /// Where its pairs end, once they are sorted.
    end: u32,
    products: u64,
}

impl Buckets {
    /// Sorts `pairs`, whose branches have `most` shortcuts in all. It drops those that have no
    /// opening that their head allows.
    pub fn fill<const WIDTH: usize>(
        &mut self,
        (heads, tails): (Heads, Tails),
        pairs: &[Pair],
        most: usize,
        vectors: bool,
    ) {
        if self.chosen.len() <= most {
            self.pieces.resize(most, Pair::default());
            self.tiles.resize(most, [0; 2]);
            self.winners.resize(most, 0);
            self.lists.resize(most, List::default());
            self.table.resize(entries(most), 0);
            self.chosen.resize(most + 1, 0);
            self.sorted.resize(most, Pair::default());
        }
        let count = self.list_pieces::<WIDTH>((heads, tails), pairs);
        self.find_tiles::<WIDTH>((heads, tails), count, vectors);
        self.find_winners(count);
        self.place_lists(count);
        for (piece, &winner) in self.pieces[..count].iter().zip(&self.winners) {
            let end = &mut self.lists[winner as usize].end;
            self.sorted[*end as usize] = *piece;
            *end += 1;
        }
    }

    pub fn bytes(&self) -> usize {
        self.pieces.len() * PIECE_BYTES
    }

    /// Makes pairs of nodes, where the shortcuts end above the leaves. Lone pairs may be left out.
    pub fn find_nodes(&mut self, tails: Tails, with_lone_pairs: bool) {
        let [pieces, _, alone] = self.counts;
        for pair in &mut self.sorted[..pieces - if with_lone_pairs { 0 } else { alone }] {
            *pair = tails.node(pair.start, pair.head);
            prefetch(tails.shortcuts, pair.start as usize);
        }
    }

    /// The pairs that have a list to themselves.
    pub fn lone_pairs(&self) -> &[Pair] {
        let [pieces, _, alone] = self.counts;
        &self.sorted[pieces - alone..pieces]
    }

    /// Each list of several pairs, and then if `with_lone_pairs` the others, with its tiles from the
    /// last level backwards.
    pub fn iter(
        &self,
        with_lone_pairs: bool,
    ) -> impl Iterator<Item = ([Label; SHORTCUT_LEVELS], Bucket<'_>)> {
        let [pieces, several, alone] = self.counts;
        let lone = &self.chosen[pieces + 1 - if with_lone_pairs { alone } else { 0 }..=pieces];
        self.chosen[..several].iter().chain(lone).map(move |&winner| {
            let List { pairs, end, products } = self.lists[winner as usize];
            let onwards = &self.sorted[(end - pairs) as usize..pieces];
            let bucket =
                Bucket { pairs: &onwards[..pairs as usize], onwards, products: products as usize };
            (bytemuck::cast(self.tiles[winner as usize]), bucket)
        })
    }

    /// Lists each head with each shortcut that it needs, as a pair's node, and returns how many those are.
    fn list_pieces<const WIDTH: usize>(
        &mut self,
        (heads, tails): (Heads, Tails),
        pairs: &[Pair],
    ) -> usize {
        let (pieces, mut count) = (&mut self.pieces[..], 0);
        for (done, pair) in pairs.iter().enumerate() {
            if let Some(later) = pairs.get(done + PREFETCH_PAIRS) {
                let bytes: &[u8] = bytemuck::cast_slice(&tails.shortcuts[later.range()]);
                for line in 0..PREFETCH_LINES {
                    prefetch(bytes, (line * LINE_BYTES).min(bytes.len() - 1));
                }
                heads.prefetch::<WIDTH>(later.head);
            }
            let allowed = u128::from_ne_bytes(*heads.get::<WIDTH>(pair.head).1);
            for (node, to) in (pair.start..).zip(&tails.shortcuts[pair.range()]) {
                pieces[count] = Pair { head: pair.head, node, start: to.start, end: to.end };
                count += usize::from(u128::from_ne_bytes(to.openings) & allowed != 0);
            }
        }
        count
    }

    /// Finds the tiles of each piece, and makes it the pair of its leaf.
    fn find_tiles<const WIDTH: usize>(
        &mut self,
        tables: (Heads, Tails),
        count: usize,
        vectors: bool,
    ) {
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.find_tiles_with_avx2::<WIDTH>(tables, count) };
        }
        let _ = vectors;
        self.find_tiles_by::<WIDTH>(tables, count, look_up);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn find_tiles_with_avx2<const WIDTH: usize>(&mut self, tables: (Heads, Tails), count: usize) {
        self.find_tiles_by::<WIDTH>(tables, count, |tiles, slots| {
            super::avx2::look_up(tiles, slots)
        });
    }

    #[inline(always)]
    fn find_tiles_by<const WIDTH: usize>(
        &mut self,
        (heads, tails): (Heads, Tails),
        count: usize,
        look_up: impl Fn(&[u8; WIDTH], [u8; 16]) -> [u8; 16],
    ) {
        for (piece, tiles) in self.pieces[..count].iter_mut().zip(&mut self.tiles) {
            let to = &tails.shortcuts[piece.node as usize];
            *tiles = bytemuck::cast(look_up(heads.get::<WIDTH>(piece.head).0, to.sources));
            *piece = to.leaf(piece.head);
        }
    }

    fn find_winners(&mut self, count: usize) {
        let (tiles, winners, mut mixers) =
            (&self.tiles[..count], &mut self.winners[..count], MIXERS);
        let mut waiting = &mut self.chosen[..count];
        (0..).zip(&mut *waiting).for_each(|(index, piece)| *piece = index);
        while !waiting.is_empty() {
            let table = &mut self.table[..entries(waiting.len())];
            let shift = u64::BITS - table.len().ilog2();
            for &piece in &*waiting {
                let [low, high] = tiles[piece as usize];
                let entry =
                    low.wrapping_mul(mixers[0]).wrapping_add(high.wrapping_mul(mixers[1])) >> shift;
                (table[entry as usize], winners[piece as usize]) = (piece, entry as u32);
            }
            waiting.iter().for_each(|&piece| {
                winners[piece as usize] = table[winners[piece as usize] as usize]
            });
            let mut kept = 0;
            for index in 0..waiting.len() {
                let piece = waiting[index];
                let [own, other] = [piece, winners[piece as usize]]
                    .map(|it| bytemuck::cast::<_, u128>(tiles[it as usize]));
                waiting[kept] = piece;
                kept += usize::from(own != other);
            }
            waiting = &mut waiting[..kept];
            mixers = [0, 1].map(|half| mixers[half].wrapping_mul(MIXERS[half]));
        }
    }

    /// Counts the lists, and gives each its place.
    fn place_lists(&mut self, count: usize) {
        let lists = &mut self.lists[..count];
        lists.fill(List::default());
        for (piece, &winner) in self.pieces[..count].iter().zip(&self.winners) {
            let list = &mut lists[winner as usize];
            (list.pairs, list.products) =
                (list.pairs + 1, list.products + u64::from(piece.tails()));
        }
        let (mut several, mut alone, mut used) = (0, 0, 0);
        for (piece, list) in (0..).zip(lists) {
            (self.chosen[several], self.chosen[count - alone]) = (piece, piece);
            let is_alone = list.pairs == 1;
            list.end = std::hint::select_unpredictable(is_alone, (count - alone - 1) as u32, used);
            used += list.pairs - u32::from(is_alone);
            (several, alone) =
                (several + usize::from(list.pairs > 1), alone + usize::from(is_alone));
        }
        self.counts = [count, several, alone];
    }
}

fn entries(pieces: usize) -> usize {
    (2 * pieces).next_power_of_two().max(2)
}
