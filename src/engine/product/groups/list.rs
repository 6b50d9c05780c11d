//! The pairs of a prefix, whether they are kept or must be found again.

use super::classes::Weight;
use super::pair::Pair;
use super::shortcut::Shortcut;
use super::trie::Trie;

/// The head and the nodes are prefetched this many pairs ahead.
const PAIRS_AHEAD: usize = 8;

/// The pairs of a prefix.
#[derive(Clone, Copy)]
pub struct List<'a> {
    /// The pairs of the first `level` letters, from which the prefix's pairs are found. The root's pairs are
    /// not kept.
    pub pairs: &'a [Pair],
    pub level: usize,
    pub size: Option<Size>,
    /// How many positions each position of the list stands for, once the prefix has all symmetric levels.
    pub weight: Weight,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub pairs: usize,
    pub products: usize,
}

impl Size {
    #[inline(always)]
    pub fn add(&mut self, pair: Pair) {
        self.pairs += 1;
        self.products += (pair.end - pair.start) as usize;
    }
}

impl List<'_> {
    /// Visits the pairs of the list's prefix.
    #[inline(always)]
    pub fn for_each(
        self,
        (trie, shortcut): (Trie, &Shortcut),
        prefix: &[u8],
        mut visit: impl FnMut(Pair),
    ) {
        let mut from = |level: usize, pair| match level == prefix.len() {
            true => visit(pair),
            false => trie.follow(pair, level, prefix, &mut visit),
        };
        if self.level > 0 {
            for (index, &pair) in self.pairs.iter().enumerate() {
                let later = self.pairs.get(index + PAIRS_AHEAD).zip(trie.levels.get(self.level));
                later.inspect(|&(&later, level)| trie.prefetch(later, level));
                from(self.level, pair);
            }
        } else if (1..=prefix.len()).contains(&shortcut.levels()) {
            shortcut.for_each(prefix, |pair| from(shortcut.levels(), pair));
        } else {
            (0..trie.heads.spares.len() as u32).for_each(|head| from(0, trie.root(head)));
        }
    }
}
