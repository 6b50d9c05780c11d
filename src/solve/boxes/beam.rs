//! A beam search, which finds short solutions and proves nothing.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::heuristic::Heuristic;
use super::tree::{Tree, slide};
use crate::job::Stop;
use crate::solve::Stopped;

/// About the bytes that each position kept by the beam takes, on a board of `cells` and to `depth`.
pub(super) fn bytes_per_width(cells: usize, depth: usize) -> usize {
    1024 + 4 * cells + 32 * depth
}

/// Looks for a solution of at most `limit` moves, keeping the `width` most promising positions
/// at each depth.
pub(super) fn search<H: Heuristic>(
    tree: &Tree<H>,
    limit: usize,
    width: usize,
    stop: &Stop,
) -> Result<Option<Vec<u16>>, Stopped> {
    let cells = tree.tiles.len();
    let (mut beam, mut tiles) = (vec![tree.root()], tree.tiles.to_vec());
    // For each depth, each position's parent and blank.
    let mut history: Vec<Vec<(u32, u16)>> = Vec::new();
    // Two positions with one hash cost the beam a candidate, and nothing more.
    let mut seen = HashSet::new();
    let (mut children, mut ranking) = (Vec::new(), Vec::new());
    while !beam.is_empty() {
        if let Some(mut index) = beam.iter().position(|node| tree.is_goal(node)) {
            let mut path = vec![0; history.len()];
            for (cell, links) in path.iter_mut().zip(&history).rev() {
                (index, *cell) = (links[index].0 as usize, links[index].1);
            }
            return Ok(Some(path));
        }
        children.clear();
        for (parent, (node, tiles)) in (0u32..).zip(beam.iter().zip(tiles.chunks(cells))) {
            if parent.is_multiple_of(4096) {
                Stopped::check(stop)?;
            }
            let first = children.len();
            tree.expand(node, tiles, limit, &mut children);
            let guess = |child: usize| tree.heuristic.guess(&children[child].estimate);
            ranking.extend((first..children.len()).map(|c| (guess(c), c as u32, parent)));
        }
        ranking.sort_by_key(|&(guess, ..)| guess);
        let (mut next, mut next_tiles, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for (_, child, parent) in ranking.drain(..) {
            if next.len() == width {
                break;
            }
            let (node, start) = (children[child as usize], next_tiles.len());
            next_tiles.extend_from_slice(&tiles[parent as usize * cells..][..cells]);
            slide(&mut next_tiles[start..], beam[parent as usize].blank, node.blank, node.stride);
            if seen.insert(xxh3_64(bytemuck::cast_slice(&next_tiles[start..]))) {
                next.push(node);
                links.push((parent, node.blank));
            } else {
                next_tiles.truncate(start);
            }
        }
        (beam, tiles) = (next, next_tiles);
        history.push(links);
    }
    Ok(None)
}
