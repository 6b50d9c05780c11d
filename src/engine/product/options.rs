//! What a caller can choose about a product run.

use std::collections::BTreeSet;
use std::time::Duration;

use super::pass::MAX_TREE_CELLS;
use super::tuning::Tuning;
#[cfg(test)]
use super::{counter::Counter, plan::Balls, plan::Plan};
use crate::puzzle::Layer;

/// A layer as another run has counted it.
#[derive(Clone)]
pub struct GivenLayer {
    pub layer: Layer,
    /// The splits that the layer was counted with, which the second route avoids.
    pub splits: BTreeSet<u32>,
}

#[cfg(test)]
type Tamper =
    std::sync::Arc<dyn Fn(&super::ball::Ball, &mut super::descent::Counter) + Send + Sync>;

/// The choices that may change at each resume.
#[derive(Clone)]
pub struct Options {
    /// The moves of a head at the last depth, if the user chose them.
    pub split: Option<u32>,
    /// Whether to count every depth on the second route as well.
    pub double_check: bool,
    /// Another run's layers, from depth 0. At those depths, only the second route is counted.
    pub first_count: Vec<GivenLayer>,
    /// Whether to refuse at once a last depth that is missing or cannot fit. Otherwise the run
    /// counts for as long as the depths fit.
    pub must_fit: bool,
    /// The most cells of a tree of free moves. With `None`, each pass counts one depth with the empty forest
    /// and no base. A share that has begun keeps its own value.
    pub tree_cells: Option<usize>,
    pub tuning: Tuning,
    /// A table that takes this long to build is written to a file for resumes. A table that other ranks or
    /// shares can use is worth a file much sooner.
    pub worth_a_file: Duration,
    /// Gets each ball's counter before it is used, so that a test can plant a fault.
    #[cfg(test)]
    pub tamper: Tamper,
    /// Gets the size of the largest tables of a run.
    #[cfg(test)]
    pub most_table_bytes: std::sync::Arc<std::sync::atomic::AtomicUsize>,
    /// Gets each ball before its tables are built, so that a test can plant a fault.
    #[cfg(test)]
    pub tamper_with_ball: fn(&mut super::ball::Ball),
    /// Gets the levels of each pass by a base, so that a test can plant a fault.
    #[cfg(test)]
    pub tamper_with_levels: fn(&mut super::groups::Levels),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            split: None,
            double_check: false,
            first_count: Vec::new(),
            must_fit: true,
            tree_cells: Some(MAX_TREE_CELLS),
            tuning: Tuning::default(),
            worth_a_file: Duration::from_secs(2),
            #[cfg(test)]
            tamper: std::sync::Arc::new(|_, _| {}),
            #[cfg(test)]
            tamper_with_ball: |_| {},
            #[cfg(test)]
            most_table_bytes: Default::default(),
            #[cfg(test)]
            tamper_with_levels: |_| {},
        }
    }
}

#[cfg(test)]
impl Options {
    pub(super) fn tamper_with_plan(&self, plan: &mut Plan) {
        match &mut plan.balls {
            Balls::Trees(plan) => plan.balls.iter_mut().for_each(self.tamper_with_ball),
            Balls::Group(plan) => (self.tamper_with_levels)(&mut plan.levels),
        }
    }

    pub(super) fn tamper_with_counter(
        &self,
        (plan, ball): (&Plan, usize),
        mut counter: Counter,
    ) -> Counter {
        self.most_table_bytes
            .fetch_max(counter.table_bytes(), std::sync::atomic::Ordering::Relaxed);
        if let (Balls::Trees(plan), Counter::Tree(counter)) = (&plan.balls, &mut counter) {
            (self.tamper)(&plan.balls[ball], counter);
        }
        counter
    }
}
