//! Drawing some positions of each layer, without bias, while an engine counts them.
//!
//! Every position gets a random key, and a layer's sample is the positions with the least keys. An
//! engine offers positions in groups, and only a position that gets in is named. A group's keys depend
//! on its seed alone, so a task that is done twice changes nothing, and samples merge across ranks.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::puzzle::{Label, Names};
use crate::store::{Identity, Samples};

/// The option of an identity that says how many positions of each layer a run keeps.
const OPTION: &str = "sample";

/// The samples of one rank.
#[derive(Default)]
pub struct Sampler {
    size: usize,
    names: Option<Names>,
    pub(super) samples: Mutex<Samples>,
    seed: AtomicU64,
    /// The depth of the last full sample in the low half, and its largest key in the high half,
    /// rounded up. Most groups need no more than this to be turned down.
    bound: AtomicU64,
}

impl Sampler {
    /// How many positions of each layer a run keeps, if any.
    pub fn size(identity: &Identity) -> Option<usize> {
        identity.options.get(OPTION)?.as_u64().map(|size| size as usize)
    }

    pub fn set_size(identity: &mut Identity, size: Option<usize>) {
        identity.options.extend(size.map(|size| (OPTION.to_owned(), size.into())));
    }

    pub(super) fn new(identity: &Identity) -> Self {
        let size = Self::size(identity).unwrap_or(0);
        let names = (size > 0).then(|| Names::new(&identity.puzzle));
        Self { size, names, bound: AtomicU64::new(u64::MAX), ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.size > 0
    }

    /// Which of a group of `count` positions of a layer get into its sample, each with its key.
    /// `seed` tells the group from the layer's others.
    pub fn draw(&self, depth: usize, seed: &[u8], count: u64) -> Vec<(u64, u64)> {
        let bound = Some(self.bound.load(Relaxed)).filter(|&bound| bound as u32 == depth as u32);
        let bound = bound.map_or(1.0, |bound| f64::from(f32::from_bits((bound >> 32) as u32)));
        let seed = xxh3_64_with_seed(seed, self.seed.load(Relaxed) ^ depth as u64);
        let mut random = fastrand::Rng::with_seed(seed);
        // The keys come in order, each the least of those left, and go to a shuffle of the group.
        let (mut drawn, mut key, mut swapped) = (Vec::new(), 0.0, HashMap::new());
        for at in 0..count.min(self.size as u64) {
            key += (1.0 - key) * -((-random.f64()).ln_1p() / (count - at) as f64).exp_m1();
            if key > bound {
                break;
            }
            let (other, own) = (random.u64(at..count), swapped.get(&at).copied().unwrap_or(at));
            drawn.push((swapped.insert(other, own).unwrap_or(other), f64::to_bits(key)));
        }
        drawn
    }

    /// Takes a position that [`Self::draw`] gave this key.
    pub fn add(&self, depth: usize, key: u64, labels: &[Label]) {
        if let Some(names) = &self.names {
            self.insert(depth, (key, names.write(labels)));
        }
    }

    /// Offers one position.
    pub fn offer(&self, depth: usize, labels: &[Label]) {
        let seed: Vec<_> = labels.iter().flat_map(|label| label.0.to_le_bytes()).collect();
        self.draw(depth, &seed, 1).into_iter().for_each(|(_, key)| self.add(depth, key, labels));
    }

    fn insert(&self, depth: usize, entry: (u64, String)) {
        let layers = &mut self.samples.lock().layers;
        layers.resize(layers.len().max(depth + 1), Vec::new());
        let sample = &mut layers[depth];
        let at = sample.partition_point(|other| *other < entry);
        if at < self.size && sample.iter().all(|other| other.1 != entry.1) {
            sample.insert(at, entry);
            sample.truncate(self.size);
        }
        if let Some(&(key, _)) = sample.get(self.size - 1) {
            let bound = (f64::from_bits(key) as f32).next_up().to_bits();
            self.bound.store(u64::from(bound) << 32 | depth as u64, Relaxed);
        }
    }

    /// Takes in the samples of a checkpoint or of a rank, and their seed.
    pub(super) fn merge(&self, other: Samples) {
        self.seed.store(other.seed, Relaxed);
        self.samples.lock().seed = other.seed;
        for (depth, sample) in other.layers.into_iter().enumerate() {
            sample.into_iter().for_each(|entry| self.insert(depth, entry));
        }
    }
}
