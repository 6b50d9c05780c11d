//! Reading a sealed file. No byte is handed out before its frame's checksum has passed.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use zstd::zstd_safe::DCtx;

use super::layout::if_found;
use super::sealed::{HEADER_BYTES, Header, MAX_FRAME_BYTES};
use super::{Disk, FrameOffset, Result, SealedFile, StoreError};

thread_local! {
    // One context and buffer a thread, so that an open reader costs no memory.
    static DECODER: RefCell<(DCtx<'static>, Vec<u8>)> = RefCell::new((DCtx::create(), Vec::new()));
}

/// An open sealed file. Any number of threads may read frames from it at once.
pub struct SealedReader {
    disk: Arc<dyn Disk>,
    file: File,
    path: PathBuf,
    expected: SealedFile,
}

impl SealedReader {
    /// Opens the first of `paths` that exists.
    pub(super) fn open(
        disk: Arc<dyn Disk>,
        paths: impl IntoIterator<Item = PathBuf>,
        expected: &SealedFile,
    ) -> Result<Self> {
        let mut missing = PathBuf::new();
        for path in paths {
            let Some(file) = if_found(&path, disk.open(&path))? else {
                missing = path;
                continue;
            };
            let bytes = file.metadata().map_err(StoreError::at(&path))?.len();
            let reader = Self { disk, file, path, expected: expected.clone() };
            if bytes != expected.bytes {
                return Err(reader.damage("it has the wrong length"));
            }
            return Ok(reader);
        }
        let name = expected.name.clone();
        Err(StoreError::Damaged { path: missing, name, reason: "it is missing" })
    }

    /// The offset just past the last frame.
    pub fn end(&self) -> FrameOffset {
        self.expected.bytes
    }

    /// Replaces `plain` with the frame at `offset`, and returns the offset of the next frame.
    pub fn read_frame(&self, offset: FrameOffset, plain: &mut Vec<u8>) -> Result<FrameOffset> {
        let header = self.header(offset)?;
        if header.stored == header.plain {
            self.read_checked(offset, &header, plain)?;
        } else {
            DECODER.with_borrow_mut(|(context, stored)| {
                self.read_checked(offset, &header, stored)?;
                plain.clear();
                plain.reserve(header.plain);
                match context.decompress(plain, stored) {
                    Ok(bytes) if bytes == header.plain => Ok(()),
                    _ => Err(self.damage("a frame does not decompress")),
                }
            })?;
        }
        Ok(offset + (HEADER_BYTES + header.stored) as u64)
    }

    /// Checks every frame, and the whole against the manifest's hash.
    pub fn verify(&self) -> Result<()> {
        let (mut offset, mut hash, mut stored) = (0, 0, Vec::new());
        while offset < self.end() {
            let header = self.header(offset)?;
            self.read_checked(offset, &header, &mut stored)?;
            hash = header.chain(hash);
            offset += (HEADER_BYTES + header.stored) as u64;
        }
        if hash != self.expected.hash {
            return Err(self.damage("its hash is not the manifest's"));
        }
        Ok(())
    }

    /// The error for a file whose contents are not what its reader expects.
    pub fn damage(&self, reason: &'static str) -> StoreError {
        StoreError::Damaged { path: self.path.clone(), name: self.expected.name.clone(), reason }
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Reads bytes as they are on disk, unchecked: a copy's reader checks them.
    pub(crate) fn read_raw(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.disk.read_at(&self.file, bytes, offset).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.damage("it is cut short"),
            _ => StoreError::at(&self.path)(error),
        })
    }

    fn header(&self, offset: FrameOffset) -> Result<Header> {
        let mut bytes = [0; HEADER_BYTES];
        self.read_raw(offset, &mut bytes)?;
        let header = Header::from_bytes(bytes);
        let next = offset + (HEADER_BYTES + header.stored) as u64;
        if header.stored > header.plain || header.plain > MAX_FRAME_BYTES || next > self.end() {
            return Err(self.damage("a frame has an impossible length"));
        }
        Ok(header)
    }

    fn read_checked(
        &self,
        offset: FrameOffset,
        header: &Header,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        bytes.resize(header.stored, 0);
        self.read_raw(offset + HEADER_BYTES as u64, bytes)?;
        let found = Header::new(&self.expected.name, offset, bytes, header.plain);
        if found.checksum != header.checksum {
            return Err(self.damage("a frame fails its checksum"));
        }
        Ok(())
    }
}
