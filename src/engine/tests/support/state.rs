//! Reading and tampering with an engine's state.

use serde_json::Value;

use crate::store::{EngineState, Manifest};

/// The engine's state in a manifest; `null` if there is none yet.
pub fn state_of(manifest: &Manifest) -> Value {
    manifest.state.as_ref().map_or(Value::Null, |state| state.read().unwrap())
}

pub fn edit_state(manifest: &mut Manifest, edit: impl FnOnce(&mut Value)) {
    let mut state = state_of(manifest);
    edit(&mut state);
    manifest.state = Some(EngineState::new(&state).unwrap());
}
