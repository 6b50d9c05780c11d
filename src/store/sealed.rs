//! The format of a sealed file.
//!
//! A sealed file is a series of frames. Each is a 16-byte header (the stored length and the plain
//! length as `u32`, then an XXH3 checksum as `u64`, all little-endian) and its bytes: zstd, or
//! plain when the two lengths are equal. The checksum is seeded with the file's name and the
//! frame's offset, so a frame in the wrong place fails as a flipped bit does. The manifest holds
//! the file's length, which catches a cut between frames, and a hash of all the checksums.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The most plain bytes in one frame.
pub(super) const MAX_FRAME_BYTES: usize = 1 << 28;
pub(super) const HEADER_BYTES: usize = 16;

/// The name of a sealed file. No two files of a run ever have the same one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FileName(pub(super) String);

impl TryFrom<String> for FileName {
    type Error = String;

    /// Accepts only what cannot lead out of the data directory.
    fn try_from(name: String) -> Result<Self, String> {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if name.is_empty() || !name.bytes().all(plain) {
            return Err(format!("{name:?} is not the name of a sealed file"));
        }
        Ok(Self(name))
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Where a frame starts in its file.
pub(crate) type FrameOffset = u64;

/// A finished file, as the manifest lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SealedFile {
    /// The file's name.
    pub name: FileName,
    /// The file's length on disk.
    pub bytes: u64,
    /// How many records the file holds.
    pub records: u64,
    /// The hash of the frames' checksums, in order.
    pub hash: u64,
}

pub(super) struct Header {
    pub stored: usize,
    pub plain: usize,
    pub checksum: u64,
}

impl Header {
    pub fn new(name: &FileName, offset: FrameOffset, stored: &[u8], plain: usize) -> Self {
        let seed = xxh3_64_with_seed(name.0.as_bytes(), offset) ^ plain as u64;
        Self { stored: stored.len(), plain, checksum: xxh3_64_with_seed(stored, seed) }
    }

    pub fn to_bytes(&self) -> [u8; HEADER_BYTES] {
        (self.stored as u128 | (self.plain as u128) << 32 | u128::from(self.checksum) << 64)
            .to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; HEADER_BYTES]) -> Self {
        let bits = u128::from_le_bytes(bytes);
        let (stored, plain) = (bits as u32 as usize, (bits >> 32) as u32 as usize);
        Self { stored, plain, checksum: (bits >> 64) as u64 }
    }

    /// The hash of a file after this frame, from the hash before this frame.
    pub fn chain(&self, hash: u64) -> u64 {
        xxh3_64_with_seed(&self.checksum.to_le_bytes(), hash)
    }
}
