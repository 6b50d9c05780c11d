//! Dividing pairs by the letters of their products.

use super::heads::{Heads, TABLE_BYTES};
use super::levels::Level;
use super::pair::Pair;
use super::tails::{NO_NODE, Tails};
use crate::engine::memory::prefetch;

#[derive(Clone, Copy)]
pub struct Trie<'a> {
    pub heads: Heads<'a>,
    pub tails: Tails<'a>,
    pub levels: &'a [Level],
}

impl Trie<'_> {
    /// Whether there is no product.
    pub fn is_empty(&self) -> bool {
        self.heads.spares.is_empty() || self.tails.len() == 0
    }

    /// A head with all tails.
    pub fn root(&self, head: u32) -> Pair {
        let node = if self.tails.nodes.is_empty() { NO_NODE } else { 0 };
        Pair { head, start: 0, end: self.tails.len() as u32, node }
    }

    /// Visits the parts of a pair that have one letter at a level.
    #[inline(always)]
    pub fn divide(&self, pair: Pair, level: &Level, visit: impl FnMut(u8, Pair)) {
        self.divide_with(self.heads.row(pair.head).1, pair, level, visit);
    }

    /// Divides a pair as if its head had these `codes`.
    #[inline(always)]
    pub fn divide_with(
        &self,
        codes: &[u8; TABLE_BYTES],
        pair: Pair,
        level: &Level,
        mut visit: impl FnMut(u8, Pair),
    ) {
        let mut start = pair.start;
        if pair.node != NO_NODE {
            for node in &self.tails.nodes[pair.node as usize..] {
                let letter = level.letter(codes[usize::from(node.source as u8)]);
                visit(letter, Pair { start, end: node.end, node: node.next, ..pair });
                start = node.end;
                if start == pair.end {
                    break;
                }
            }
            return;
        }
        let letter = |tail| level.letter(codes[usize::from(self.tails.source(tail, level.column))]);
        let mut own = letter(start);
        for end in start + 1..pair.end {
            let next = letter(end);
            if next != own {
                visit(own, Pair { start, end, ..pair });
                (start, own) = (end, next);
            }
        }
        visit(own, Pair { start, ..pair });
    }

    /// Visits the parts of a pair at some level that go on as `prefix` does.
    pub fn follow(&self, pair: Pair, level: usize, prefix: &[u8], visit: &mut impl FnMut(Pair)) {
        let Some(&wanted) = prefix.get(level) else { return visit(pair) };
        self.divide(pair, &self.levels[level], |letter, part| {
            if letter == wanted {
                self.follow(part, level + 1, prefix, visit);
            }
        });
    }

    /// Prefetches what dividing a pair at a level will read.
    #[inline(always)]
    pub fn prefetch(&self, pair: Pair, level: &Level) {
        self.heads.prefetch(pair.head);
        match pair.node {
            NO_NODE => self.tails.prefetch(pair.start, level.column),
            node => prefetch(self.tails.nodes, node as usize),
        }
    }
}
