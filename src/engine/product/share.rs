//! One of several independent runs that divide the tasks of a count.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::store::Identity;

/// The option of an [`Identity`] that names its share.
const KEY: &str = "part";

/// One of several shares of a product run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32)", into = "(u32, u32)")]
pub struct Share {
    index: u32,
    count: u32,
}

impl Share {
    /// The most shares of one run.
    pub const MAX_COUNT: u32 = 10_000;
    /// The only share of a run that is not divided.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Share `index` of `count`, if `index < count <= MAX_COUNT`.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT).then_some(Self { index, count })
    }

    /// The share that a run is, if it is one.
    pub fn of(identity: &Identity) -> Option<Self> {
        Self::deserialize(identity.options.get(KEY)?).ok()
    }

    /// Makes `identity` the identity of `share`, or of the whole run.
    pub fn set(identity: &mut Identity, share: Option<Self>) {
        identity.options.remove(KEY);
        identity.options.extend(share.map(|share| (KEY.into(), json!(share))));
    }

    /// Which share this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many shares there are.
    pub fn count(self) -> u32 {
        self.count
    }
}

impl TryFrom<(u32, u32)> for Share {
    type Error = String;

    fn try_from((index, count): (u32, u32)) -> Result<Self, String> {
        Self::new(index, count).ok_or_else(|| format!("there is no part {index}/{count}"))
    }
}

impl From<Share> for (u32, u32) {
    fn from(share: Share) -> Self {
        (share.index, share.count)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
