//! Sorting pairs by the tiles of many levels at once, along the trie's shortcuts.
//!
//! Where the trie hardly forks, going down level by level would handle each pair many times over. Here each
//! head meets each shortcut of its branch once, which makes a *piece*. One shuffle gives a piece's tiles at
//! up to 16 levels, and pieces with equal tiles go into one list. At the leaves, such a list is a bucket.

use super::encoding::{Bucket, KEYS_PER_LINE, Pair, look_up};
use super::heads::Heads;
use super::moves::RegionTile;
use super::tails::{SHORTCUT_LEVELS, Tails};
use crate::engine::memory::prefetch;

/// Odd factors that hash the two halves of a list's tiles.
const MIXERS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93];
/// How many pairs ahead the loop prefetches.
const PREFETCH_PAIRS: usize = 6;
/// How many cache lines of a pair's shortcuts to prefetch.
const PREFETCH_LINES: usize = 6;
/// How many shortcuts ahead the loop prefetches within a long pair.
const PREFETCH_SHORTCUTS: usize = 24;
const LINE_BYTES: usize = KEYS_PER_LINE * size_of::<u64>();
/// What each piece takes in all buffers, at most.
pub const PIECE_BYTES: usize = 104;

/// Pairs in lists, by their tiles. A worker keeps one, to reuse the buffers.
#[derive(Default)]
pub struct Buckets {
    /// For each piece: the pair of its leaf, its tiles, and the number of its list.
    pieces: Vec<Pair>,
    tiles: Vec<[u64; 2]>,
    numbers: Vec<u32>,
    lists: Vec<List>,
    /// A hash table of the lists. An entry is one more than the number of a list, or 0.
    table: Vec<u32>,
    /// The numbers of the lists with several pairs. The numbers of the other lists fill the end, backwards.
    chosen: Vec<u32>,
    /// The lists with several pairs. The pairs that are alone fill the end, backwards.
    sorted: Vec<Pair>,
    /// How many pieces, lists of several pairs, and pairs that are alone there are.
    counts: [usize; 3],
}

#[derive(Clone, Copy, Default)]
struct List {
    tiles: [u64; 2],
    pairs: u32,
    /// Where the list's pairs end in `sorted`, once they are sorted.
    end: u32,
    products: u64,
}

impl Buckets {
    /// Sorts `pairs`, whose branches have `most` shortcuts in all. A piece is dropped if its head allows none
    /// of its openings.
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
            self.numbers.resize(most, 0);
            self.lists.clear();
            self.lists.reserve_exact(most);
            self.table.resize(entries(most), 0);
            self.chosen.resize(most + 1, 0);
            self.sorted.resize(most, Pair::default());
        }
        let count = self.list_pieces::<WIDTH>((heads, tails), pairs, vectors);
        self.find_lists(count);
        self.place_lists(count);
        for (piece, &number) in self.pieces[..count].iter().zip(&self.numbers) {
            let end = &mut self.lists[number as usize].end;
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

    /// Each list with several pairs, and then the other lists if `with_lone_pairs`. A list comes with its
    /// tiles, from the last level backwards.
    pub fn iter(
        &self,
        with_lone_pairs: bool,
    ) -> impl Iterator<Item = ([RegionTile; SHORTCUT_LEVELS], Bucket<'_>)> {
        let [pieces, several, alone] = self.counts;
        let lone = &self.chosen[pieces + 1 - if with_lone_pairs { alone } else { 0 }..=pieces];
        self.chosen[..several].iter().chain(lone).map(move |&number| {
            let List { tiles, pairs, end, products } = self.lists[number as usize];
            let onwards = &self.sorted[(end - pairs) as usize..pieces];
            let bucket =
                Bucket { pairs: &onwards[..pairs as usize], onwards, products: products as usize };
            (bytemuck::cast(tiles), bucket)
        })
    }

    /// Lists the pieces and their tiles: each head with each shortcut that it needs. Returns the number of
    /// pieces.
    fn list_pieces<const WIDTH: usize>(
        &mut self,
        tables: (Heads, Tails),
        pairs: &[Pair],
        vectors: bool,
    ) -> usize {
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.list_pieces_with_avx2::<WIDTH>(tables, pairs) };
        }
        let _ = vectors;
        self.list_pieces_by::<WIDTH>(tables, pairs, look_up)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn list_pieces_with_avx2<const WIDTH: usize>(
        &mut self,
        tables: (Heads, Tails),
        pairs: &[Pair],
    ) -> usize {
        self.list_pieces_by::<WIDTH>(tables, pairs, |tiles, slots| {
            super::avx2::look_up(tiles, slots)
        })
    }

    #[inline(always)]
    fn list_pieces_by<const WIDTH: usize>(
        &mut self,
        (heads, tails): (Heads, Tails),
        pairs: &[Pair],
        look_up: impl Fn(&[u8; WIDTH], [u8; 16]) -> [u8; 16],
    ) -> usize {
        let (pieces, mut count) = (&mut self.pieces[..], 0);
        let tiles = &mut self.tiles[..pieces.len()];
        for (done, pair) in pairs.iter().enumerate() {
            if let Some(later) = pairs.get(done + PREFETCH_PAIRS) {
                let bytes: &[u8] = bytemuck::cast_slice(&tails.shortcuts[later.range()]);
                for line in 0..PREFETCH_LINES {
                    prefetch(bytes, (line * LINE_BYTES).min(bytes.len() - 1));
                }
                heads.prefetch::<WIDTH>(later.head);
            }
            let (&head, &tag) = heads.get::<WIDTH>(pair.head);
            let shortcuts = &tails.shortcuts[pair.range()];
            for (index, to) in shortcuts.iter().enumerate() {
                prefetch(shortcuts, (index + PREFETCH_SHORTCUTS).min(shortcuts.len() - 1));
                (pieces[count], tiles[count]) =
                    (to.leaf(pair.head), bytemuck::cast(look_up(&head, to.sources)));
                count +=
                    usize::from(u128::from_ne_bytes(to.openings) & u128::from_ne_bytes(tag) != 0);
            }
        }
        count
    }

    /// Finds the list of each piece, and counts the lists' pairs and products.
    fn find_lists(&mut self, count: usize) {
        let (table, lists) = (&mut self.table[..entries(count)], &mut self.lists);
        let shift = u64::BITS - table.len().ilog2();
        table.fill(0);
        lists.clear();
        let pieces = self.pieces[..count].iter().zip(&self.tiles).zip(&mut self.numbers);
        for ((piece, &tiles), number) in pieces {
            let mixed =
                tiles[0].wrapping_mul(MIXERS[0]).wrapping_add(tiles[1].wrapping_mul(MIXERS[1]));
            let mut entry = (mixed >> shift) as usize;
            *number = loop {
                let number = table[entry].wrapping_sub(1);
                match lists.get_mut(number as usize) {
                    Some(list) if list.tiles == tiles => {
                        list.pairs += 1;
                        list.products += u64::from(piece.tails());
                        break number;
                    }
                    Some(_) => entry = (entry + 1) & (table.len() - 1),
                    None => {
                        let products = piece.tails().into();
                        lists.push(List { tiles, pairs: 1, end: 0, products });
                        table[entry] = lists.len() as u32;
                        break table[entry] - 1;
                    }
                }
            };
        }
    }

    /// Gives each list its place in `sorted`.
    fn place_lists(&mut self, count: usize) {
        let (mut several, mut alone, mut used) = (0, 0, 0);
        for (number, list) in (0..).zip(&mut self.lists) {
            (self.chosen[several], self.chosen[count - alone]) = (number, number);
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
