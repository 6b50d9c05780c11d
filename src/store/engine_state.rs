//! An engine's state within a manifest.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// What an engine keeps in a checkpoint. It stays JSON text, since a tree of values would take
/// many times the memory of the engine's own long lists.
#[derive(Debug, Clone)]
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

impl Serialize for EngineState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EngineState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(|text| Self(Arc::new(text)))
    }
}
