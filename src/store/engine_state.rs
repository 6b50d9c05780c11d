//! An engine's state within a manifest.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// What an engine keeps in a checkpoint. The state stays JSON text, since a tree of values would take
/// many times the memory of the engine's own long lists.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct EngineState(Arc<Box<RawValue>>);

impl EngineState {
    pub fn new(state: &impl Serialize) -> serde_json::Result<Self> {
        Ok(Self(Arc::new(to_raw_value(state)?)))
    }

    pub fn read<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.0.get())
    }
}

impl PartialEq for EngineState {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}
