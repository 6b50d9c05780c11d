//! The table of heads: positions at the split, each with the openings that may follow it.

use super::ball::Ball;
use super::openings::{Opening, Openings, Path};
use super::region::{Label, Region, Spot, Target, with_width};
use super::sizing::Split;
use crate::engine::memory::{prefetch, reserve};
use crate::job::{JobError, Stop};

/// A set of openings, laid out by [`Opening::bit`].
pub type OpeningSet = [u8; 16];

pub struct Heads {
    pub region: Region,
    pub split: Split,
    pub openings: Openings,
    /// For each head, the tile in each spot and then its [`OpeningSet`].
    bytes: Vec<u8>,
    stride: usize,
    junctions: Vec<Spot>,
    /// Some heads are *early*: short of the split. They are there for the shallow positions, which
    /// no path through the split reaches.
    depths: Vec<u8>,
}

impl Heads {
    pub fn build(region: &Region, split: Split, stop: &Stop) -> Result<Self, JobError> {
        with_width!(region, WIDTH => Self::search::<WIDTH>(region, split, stop))
    }

    fn search<const WIDTH: usize>(
        region: &Region,
        split: Split,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let others = region.spots().filter(|&spot| spot != region.start);
        let labels: Vec<Label> = [region.start].into_iter().chain(others).collect();
        let mut ball = Ball::<WIDTH>::new(region, &labels, stop);
        for _ in 0..split.head {
            ball.grow(|_| true, |_, _| Path::default())?;
        }
        let stride = WIDTH + size_of::<OpeningSet>();
        let (rows, mut bytes) = (|| ball.rows.iter().flatten(), Vec::new());
        reserve(&mut bytes, rows().count() * stride);
        bytes.resize(rows().count() * stride, 0);
        let mut heads = Self {
            region: region.clone(),
            split,
            openings: Openings::new(region, split.lookahead),
            bytes,
            stride,
            junctions: rows().map(|row| row.blank()).collect(),
            depths: rows().map(|row| row.depth).collect(),
        };
        for (head, row) in (0..).zip(ball.rows.iter_mut().flatten()) {
            row.head = head;
            for (&label, &place) in labels.iter().zip(&row.places) {
                heads.bytes[head as usize * stride + usize::from(place)] = label;
            }
            heads.allow(head, Opening::SHORT);
            if row.depth <= 1 && row.depth < ball.radius {
                Opening::all().for_each(|opening| heads.allow(head, opening));
            }
        }
        for moves in 0..=heads.openings.moves {
            if let Some(index) = moves.checked_sub(1) {
                ball.grow(|_| true, |path, directions| path.with(index, directions.there))?;
            }
            for row in ball.rows.iter().flatten().filter(|row| row.depth == ball.radius) {
                let junction = heads.junctions[row.head as usize];
                heads.allow(row.head, heads.openings.of(junction, row.path, moves));
            }
        }
        Ok(heads)
    }

    fn allow(&mut self, head: u32, opening: Opening) {
        let (byte, bit) = opening.bit();
        self.bytes[(head as usize + 1) * self.stride - size_of::<OpeningSet>() + byte] |= bit;
    }

    /// The heads that a ball needs, with their junctions. Long tails reach the shallow positions
    /// from the earliest heads. Otherwise each is at most one move, a short tail, from an early head.
    pub fn towards(&self, target: &Target) -> impl Iterator<Item = (u32, Spot)> {
        let (split, end) = (self.split.head, target.end);
        let has_long_tails = target.depth >= 2 * split;
        let is_needed =
            move |&(head, junction): &(u32, Spot)| match u32::from(self.depths[head as usize]) {
                depth if depth == split => true,
                depth if has_long_tails => depth <= 1,
                _ => junction == end || self.region.neighbours(end).contains(&junction),
            };
        (0..).zip(self.junctions.iter().copied()).filter(is_needed)
    }

    /// The tile that a head has in a spot.
    #[inline]
    pub fn tile(&self, head: u32, spot: Spot) -> Label {
        self.bytes[head as usize * self.stride + usize::from(spot)]
    }

    /// The tile in each spot, and the openings that may follow. `WIDTH` is the region's.
    #[inline(always)]
    pub fn get<const WIDTH: usize>(&self, head: u32) -> (&[Label; WIDTH], &OpeningSet) {
        let stride = WIDTH + size_of::<OpeningSet>();
        let row = &self.bytes[head as usize * stride..(head as usize + 1) * stride];
        row.first_chunk().zip(row.last_chunk()).expect("the stride has room for both")
    }

    #[inline(always)]
    pub fn prefetch<const WIDTH: usize>(&self, head: u32) {
        let stride = WIDTH + size_of::<OpeningSet>();
        prefetch(&self.bytes, head as usize * stride);
        prefetch(&self.bytes, head as usize * stride + stride - 1);
    }
}
