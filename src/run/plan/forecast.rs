//! Expected sizes of layers that nobody has counted.
//!
//! Growth alternates with the parity of the depth, so each layer is scaled from the one two
//! before. The logarithm of that ratio starts at its last known value and falls with a power of
//! the depth, at the one pace that makes all layers add up to the size of the space. The power is
//! that which best tells the last known terms from the earlier ones.

use crate::config::{MAX_DEPTH, catalogue};
use crate::engine::first_terms;
use crate::puzzle::pieces::Pieces;
use crate::puzzle::{Classes, Model, Puzzle};

/// The powers that are tried, and the one for too few terms to try any.
const POWERS: [f64; 10] = [1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 9.0, 14.0];
const USUAL_POWER: f64 = 2.0;
/// How many terms the growth is measured on.
const GROWTH_TERMS: usize = 4;

/// The size of every layer of a puzzle: exact at first, then estimated.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    exact: Vec<u64>,
    layers: Vec<f64>,
    /// About how many positions a term counts as one.
    images: f64,
}

impl Forecast {
    /// From the catalogue's terms, or else from a plain search of about `sample` positions
    /// that takes at most `bytes`.
    pub fn new(puzzle: &Puzzle, model: &Model, sample: u64, bytes: usize) -> Self {
        let exact = match catalogue::entry_for(&puzzle.clone().with_classes(None)) {
            Some(entry) if entry.is_complete() => [entry.config.known.terms(), vec![0]].concat(),
            Some(entry) => entry.config.known.terms(),
            None => first_terms(&model.of_positions(), sample, bytes),
        };
        let positions = Self::extend(model, exact);
        let Some(classes) = puzzle.classes() else { return positions };
        let images = model.symmetries().order() * if classes == Classes::Inverse { 2 } else { 1 };
        let exact = catalogue::entry_for(puzzle).map(|entry| entry.config.known.terms());
        Self { exact: exact.unwrap_or_default(), images: images as f64, ..positions }
    }

    /// For a puzzle whose model does not fit the memory, so that no run of it can start.
    pub fn unknown() -> Self {
        Self { exact: Vec::new(), layers: vec![1.0], images: 1.0 }
    }

    /// From the first terms, which end with a 0 if they are all there are.
    pub(super) fn extend(model: &Model, mut exact: Vec<u64>) -> Self {
        let is_complete = exact.pop_if(|last| *last == 0).is_some();
        let known: Vec<_> = exact.iter().map(|&term| term as f64).collect();
        let layers = if is_complete {
            known
        } else if let Some(limit) = model.max_depth() {
            grow(&known, f64::INFINITY, 1.0, limit)
        } else {
            let space = space(model);
            fill_space(&known, best_power(&known, space), space)
        };
        Self { exact, layers, images: 1.0 }
    }

    /// The term a(`depth`), if it is known exactly.
    pub fn exact(&self, depth: u32) -> Option<u64> {
        self.exact.get(depth as usize).copied()
    }

    /// The expected term a(`depth`).
    pub fn term(&self, depth: u32) -> f64 {
        let estimate =
            self.layers.get(depth as usize).map_or(0.0, |layer| (layer / self.images).max(1.0));
        self.exact(depth).map_or(estimate, |term| term as f64)
    }

    /// The expected positions of each layer from 0, to the last that the puzzle has or that can be
    /// counted.
    pub fn layers(&self) -> &[f64] {
        &self.layers
    }

    /// The depth of the last of [`Self::layers`].
    pub fn last_depth(&self) -> u32 {
        self.layers.len() as u32 - 1
    }
}

/// How many positions there are, at most.
fn space(model: &Model) -> f64 {
    /// More than any count can reach, and small enough to add up.
    const VAST: f64 = 1e200;
    let arrangements = || Pieces::new(model).arrangement_count().min(VAST);
    model.total().map_or_else(arrangements, |total| total as f64)
}

/// The power by which the first three quarters of the `known` terms best tell the last two.
fn best_power(known: &[f64], space: f64) -> f64 {
    // An even number of terms is left out, since growth alternates.
    let left_out = (known.len() / 8 * 2).max(1);
    let Some(given) = known.len().checked_sub(left_out).filter(|&it| it >= GROWTH_TERMS) else {
        return USUAL_POWER;
    };
    let last_two = |layers: &[f64]| layers.iter().skip(known.len() - 2).take(2).sum::<f64>();
    let error = |power: f64| {
        let layers = fill_space(&known[..given], power, space);
        (last_two(&layers) / last_two(known)).ln().abs()
    };
    let errors = POWERS.map(|power| (error(power), power));
    errors.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(USUAL_POWER, |it| it.1)
}

/// `known`, then the layers that make the sum of all `space`.
fn fill_space(known: &[f64], power: f64, space: f64) -> Vec<f64> {
    let (mut early, mut late) = (0.1, f64::from(MAX_DEPTH));
    while late > early * 1.001 {
        let peak = (early * late).sqrt();
        if grow(known, peak, power, MAX_DEPTH).iter().sum::<f64>() > space {
            late = peak;
        } else {
            early = peak;
        }
    }
    // Layers that neither grow nor shrink have no pace that would end them.
    let (mut layers, mut sum) = (grow(known, early, power, MAX_DEPTH), 0.0);
    let fitting = layers.iter().position(|layer| {
        sum += layer;
        sum > space
    });
    layers.truncate(fitting.unwrap_or(usize::MAX).max(known.len()));
    layers
}

/// `known`, then layers that grow ever slower until `peak` layers later, and then shrink. Layers that already
/// shrink do so twice as fast by then.
fn grow(known: &[f64], peak: f64, power: f64, last_depth: u32) -> Vec<f64> {
    let mut layers = known.to_vec();
    let growth = match *known {
        [.., a, b, c, d] => (c * d / (a * b)).ln() / 2.0,
        [.., a, b] => 2.0 * (b / a).ln().max(0.0),
        _ => return layers,
    };
    // The growth was measured between the second and the third of the last four layers.
    let measured = (known.len() as f64 - 2.5).max(0.0);
    let fall = |later: f64| (measured + later).powf(power) - measured.powf(power);
    let whole_fall = fall(peak);
    while layers.len() <= last_depth as usize {
        let since = (layers.len() - known.len()) as f64 + 1.5;
        let next =
            layers[layers.len() - 2] * (growth - growth.abs() * fall(since) / whole_fall).exp();
        if !(1.0..f64::MAX).contains(&next) {
            break;
        }
        layers.push(next);
    }
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_terms_predict_the_later_ones_within_a_factor_of_two() {
        for (name, given, until) in [
            ("A090573", 10, 16),
            ("A090577", 11, 19),
            ("A090031", 16, 32),
            ("A090378", 9, 15),
            ("A089484", 18, 53),
            ("A389728", 12, 33),
        ] {
            let entry = catalogue::find(name).unwrap();
            let terms = entry.config.known.terms();
            let forecast = Forecast::extend(&entry.puzzle.model(false), terms[..given].to_vec());
            for (n, &term) in terms.iter().enumerate().take(until + 1) {
                let ratio = forecast.layers()[n] / term as f64;
                assert!((0.5..2.0).contains(&ratio), "{name}: a({n}) is off by {ratio}");
            }
        }
    }

    #[test]
    fn growth_that_is_falling_goes_on_falling() {
        let model =
            crate::engine::tests::support::from_flags("--family reversals --size 16").model(false);
        let forecast = Forecast::extend(&model, vec![1, 120, 9479, 591_294, 23_007_073]);
        assert!((0.8..1.25).contains(&(forecast.term(5) / 616_217_191.0)), "{forecast:?}");
    }

    #[test]
    fn layers_that_shrink_or_stay_level_come_to_an_end() {
        for flags in ["--family lrx --size 9", "--board 3x3", "--board 2x2"] {
            let model = crate::engine::tests::support::from_flags(flags).model(false);
            let terms = first_terms(&model, 1 << 30, 1 << 28);
            let widest = terms.iter().position(|it| Some(it) == terms.iter().max()).unwrap();
            for given in widest.max(GROWTH_TERMS)..terms.len() {
                let depths = Forecast::extend(&model, terms[..given].to_vec()).layers().len();
                assert!((given..2 * terms.len()).contains(&depths), "{flags}, {given}: {depths}");
            }
        }
    }

    #[test]
    fn a_small_space_is_known_exactly() {
        let puzzle: Puzzle = "1x5".parse().unwrap();
        let forecast = Forecast::new(&puzzle, &puzzle.model(false), 100, 1 << 20);
        assert_eq!((forecast.layers(), forecast.exact(4)), (&[1.0; 5][..], Some(1)));
    }
}
