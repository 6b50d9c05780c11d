//! The sweeps that fill a table.

use memmap2::MmapMut;
use rayon::prelude::*;

use super::Numbering;
use super::entries::{largest, record};
use crate::engine::bitmap::array::{Array, map_memory};
use crate::engine::bitmap::ball::Ball;
use crate::engine::bitmap::block::Block;
use crate::engine::bitmap::kernel::vectorised;
use crate::engine::bitmap::sweep::{Buffers, Sweep};
use crate::job::{JobError, Stop};

/// The words that a task takes at least. A smaller table is not worth a second thread.
const TASK_WORDS: usize = 1 << 14;
/// Entries are wide enough if their last layer has less than this part of the positions.
const SMALL_PART: u64 = 16;

impl Numbering {
    /// The words of a table, filled on the threads of the current pool. Entries have `entry_bits`, or more
    /// if the distances need that and the sweeps stay within `memory` bytes.
    pub fn fill(&self, entry_bits: usize, memory: u64, stop: &Stop) -> Result<MmapMut, JobError> {
        let mut table = map_memory((8 * self.word_count() * entry_bits) as u64)?;
        let mut ball =
            Ball::empty(Array::new(self.layout.clone(), &Vec::from_iter(self.layout.blocks()))?);
        ball.add_starts();
        let (mut size, mut last_layer) = (0, 0);
        while (ball.depth as u64) < largest(entry_bits) {
            record_ball(&ball, bytemuck::cast_slice_mut(&mut table), entry_bits);
            last_layer = sweep(&mut ball, stop)?;
            size += last_layer;
            if last_layer == 0 {
                break;
            }
        }
        let wider = 2 * entry_bits;
        let may_widen = wider <= 16 && (8 * self.word_count() * (wider + 2)) as u64 <= memory;
        let capacity = self.layout.blocks().len() as u64 * u64::from(self.layout.capacity());
        let is_cut_early =
            last_layer > size / SMALL_PART || last_layer > 0 && size < capacity / SMALL_PART;
        if is_cut_early && may_widen {
            drop((table, ball));
            return self.fill(wider, memory, stop);
        }
        Ok(table)
    }
}

/// Makes the next ball, and returns how many positions it gains.
fn sweep(ball: &mut Ball, stop: &Stop) -> Result<u64, JobError> {
    let due = ball.table.due(&ball.array.layout, ball.depth);
    let (remote, found) = Default::default();
    let sweep = Sweep { ball: ball.clone(), remote, deadline: None, found, most_listed: 0 };
    let tasks = due.par_chunks(TASK_WORDS.div_ceil(ball.array.layout.block_words()));
    let counts = tasks.map_init(Buffers::default, |buffers, blocks| {
        stop.check()?;
        Ok(sweep.compute_in_memory(blocks, buffers, None)?.counts)
    });
    let counts = counts.collect::<Result<Vec<_>, JobError>>()?.concat();
    drop(sweep);
    let gain =
        counts.iter().map(|&(block, count)| u64::from(count - ball.table.count(block))).sum();
    ball.grow(counts);
    Ok(gain)
}

/// Gives the ball's radius to its new positions.
fn record_ball(Ball { array, table, depth, .. }: &Ball, entries: &mut [u64], entry_bits: usize) {
    let layout = &array.layout;
    let full = vec![layout.full_word(); layout.block_words()];
    let blocks = entries.par_chunks_mut(full.len() * entry_bits).enumerate();
    blocks.with_min_len(TASK_WORDS.div_ceil(full.len())).for_each(|(block, entries)| {
        let block = block as Block;
        if table.has_changed(block) && layout.is_on_side(block, *depth) {
            let stored = table.is_stored(block).then(|| array.resident(*depth, block));
            let words = stored.as_ref().map_or(&full[..], |it| it.words());
            vectorised(
                #[inline(always)]
                || match entry_bits {
                    4 => record::<4>(entries, words, *depth),
                    8 => record::<8>(entries, words, *depth),
                    _ => record::<16>(entries, words, *depth),
                },
            );
        }
    });
}
