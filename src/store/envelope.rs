//! JSON with a format version and a checksum, as manifests and heartbeats are stored.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The version of the run directory's format that this release writes. All earlier ones can be read.
pub(super) const FORMAT_VERSION: u64 = 3;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    checksum: String,
    #[serde(borrow, rename = "manifest")]
    body: &'a RawValue,
}

pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let body = serde_json::value::to_raw_value(value)?;
    let checksum = checksum(&body, FORMAT_VERSION);
    let envelope = Envelope { format: FORMAT_VERSION, checksum, body: &body };
    let mut bytes = serde_json::to_vec_pretty(&envelope)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// What [`encode`] was given, if the bytes are intact.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let envelope: Envelope = serde_json::from_slice(bytes).ok()?;
    let is_intact = format_by_checksum(bytes) == Some(envelope.format);
    is_intact.then(|| serde_json::from_str(envelope.body.get()).ok())?
}

/// The version that the bytes state, intact or not.
pub(super) fn stated_format(bytes: &[u8]) -> Option<u64> {
    serde_json::from_slice::<serde_json::Value>(bytes).ok()?["format"].as_u64()
}

/// The known version under which the checksum holds. This exposes a damaged version number.
pub(super) fn format_by_checksum(bytes: &[u8]) -> Option<u64> {
    let envelope: Envelope = serde_json::from_slice(bytes).ok()?;
    (1..=FORMAT_VERSION).rfind(|&format| envelope.checksum == checksum(envelope.body, format))
}

fn checksum(body: &RawValue, format: u64) -> String {
    format!("{:016x}", xxh3_64_with_seed(body.get().as_bytes(), format - 1))
}
