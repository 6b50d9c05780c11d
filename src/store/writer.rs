//! Writing a sealed file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::PathBuf;

use zstd::zstd_safe::{self, CCtx};

use super::layout::{TEMPORARY, data_path};
use super::sealed::{HEADER_BYTES, Header, MAX_FRAME_BYTES};
use super::{FileName, FrameOffset, Result, SealedFile, Store, StoreError};

/// How a frame is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    None,
    /// By zstd at this level, if that makes the frame shorter. Negative levels are the fastest.
    Zstd(i32),
}

thread_local! {
    // One context and buffer a thread, so that an open writer costs no memory.
    static ENCODER: RefCell<(CCtx<'static>, Vec<u8>)> = RefCell::new((CCtx::create(), Vec::new()));
}

/// A file being written. Dropping the writer before [`SealedWriter::seal`] deletes the file.
pub struct SealedWriter<'a> {
    store: &'a Store,
    file: File,
    path: PathBuf,
    so_far: SealedFile,
    sealed: bool,
}

impl Store {
    /// Begins a file. `stem`, of letters, digits and dashes, tells people what it holds.
    pub fn create(&self, stem: &str) -> Result<SealedWriter<'_>> {
        self.create_named(self.new_name(stem))
    }

    /// Begins a file with this very name, such as a copy of another rank's.
    pub(crate) fn create_named(&self, name: FileName) -> Result<SealedWriter<'_>> {
        let path = data_path(self.dir(), &name, TEMPORARY);
        let file = self.disk.create(&path).map_err(StoreError::at(&path))?;
        let so_far = SealedFile { name, bytes: 0, records: 0, hash: 0 };
        Ok(SealedWriter { store: self, file, path, so_far, sealed: false })
    }
}

impl SealedWriter<'_> {
    /// Appends a frame that holds `records` records, and returns where it starts.
    pub fn write_frame(
        &mut self,
        plain: &[u8],
        records: u64,
        compression: Compression,
    ) -> Result<FrameOffset> {
        let offset = self.so_far.bytes;
        ENCODER.with_borrow_mut(|(context, frame)| {
            frame.clear();
            frame.reserve(HEADER_BYTES + zstd_safe::compress_bound(plain.len()));
            frame.resize(HEADER_BYTES, 0);
            let mut body = Cursor::new(&mut *frame);
            body.set_position(HEADER_BYTES as u64);
            let is_shorter = match compression {
                Compression::None => false,
                Compression::Zstd(level) => {
                    context.compress(&mut body, plain, level).is_ok_and(|bytes| bytes < plain.len())
                }
            };
            if !is_shorter {
                frame.truncate(HEADER_BYTES);
                frame.extend_from_slice(plain);
            }
            let header = self.add_frame(offset, &frame[HEADER_BYTES..], plain.len(), records)?;
            frame[..HEADER_BYTES].copy_from_slice(&header);
            self.append(frame)
        })?;
        Ok(offset)
    }

    /// Counts a frame that is about to be appended at `offset`, and returns its header.
    pub(super) fn add_frame(
        &mut self,
        offset: FrameOffset,
        stored: &[u8],
        plain: usize,
        records: u64,
    ) -> Result<[u8; HEADER_BYTES]> {
        if plain > MAX_FRAME_BYTES {
            return Err(StoreError::at(&self.path)(io::Error::other("a frame is too long")));
        }
        let header = Header::new(&self.so_far.name, offset, stored, plain);
        self.so_far.hash = header.chain(self.so_far.hash);
        self.so_far.records += records;
        Ok(header.to_bytes())
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// The length of the file so far, which is where the next frame will start.
    pub fn bytes(&self) -> u64 {
        self.so_far.bytes
    }

    /// Finishes the file, which can then be read at once. The file is durable once a checkpoint names it.
    pub fn seal(mut self) -> SealedFile {
        self.sealed = true;
        self.store.register(&self.so_far, self.path.clone());
        self.so_far.clone()
    }

    /// Appends bytes as they are: a frame, or part of another rank's copy of this file.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.store.usage().claim(bytes.len() as u64)?;
        self.so_far.bytes += bytes.len() as u64;
        self.store.usage().count_written(bytes.len() as u64);
        self.store.disk.write(&self.file, bytes).map_err(StoreError::at(&self.path))
    }
}

impl Drop for SealedWriter<'_> {
    fn drop(&mut self) {
        // What cannot be deleted now is deleted when the directory is next opened.
        if !self.sealed && self.store.disk.remove(&self.path).is_ok() {
            self.store.usage().release(self.so_far.bytes);
        }
    }
}
