//! What a campaign remembers of a sequence from one start to the next.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::read_text;
use crate::error::Result;
use crate::store::replace_file;

/// The folder of a sequence's directory that holds its submission. The names of the withdrawn one
/// and of the next one start with this too.
pub const SUBMISSION_DIR: &str = "submission";
/// The file of the plan, in the sequence's directory.
pub const PLAN_FILE: &str = "plan.toml";

/// How far a campaign has got with one sequence, and how far it means to go.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedPlan {
    /// The stage that the last start aimed at.
    pub(crate) stage: usize,
    /// The stage that the last start aimed at, in words.
    pub goal: String,
    /// The last confirmed stage in words.
    pub confirmed: String,
    /// The time from the confirmed stage to the goal.
    pub seconds_left: f64,
    /// The real time of the stages so far, divided by their estimates.
    pub(crate) pace: Option<f64>,
    pub(crate) author: Option<String>,
    /// The seconds of a `--time` that a time slice cut short, and how many of them are left.
    pub(crate) unused_time: Option<[f64; 2]>,
}

impl SavedPlan {
    /// The plan in `dir`, if there is a readable one. A plan holds no count, so losing it loses no work.
    pub(crate) fn read(dir: &Path) -> Option<Self> {
        let plan: Self = toml::from_str(&read_text(&dir.join(PLAN_FILE)).ok()?).ok()?;
        let times = plan.unused_time.into_iter().flatten().chain([plan.seconds_left]);
        let is_sound = times.chain(plan.pace).all(|figure| figure.is_finite() && figure >= 0.0);
        (is_sound && plan.pace != Some(0.0)).then_some(plan)
    }

    pub(crate) fn write(&self, dir: &Path) -> Result<()> {
        Ok(replace_file(&dir.join(PLAN_FILE), &toml::to_string(self).unwrap_or_default())?)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.seconds_left == 0.0
    }
}
