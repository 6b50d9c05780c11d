//! Writing and reading sealed files past the page cache.
//!
//! A search on disk writes each byte once and soon deletes it. Through the page cache, the kernel's copies and
//! pages would cost more than the search, and would take memory outside the budget. Direct transfers need whole
//! pages at aligned addresses, so only a file's last part of a page goes through the cache.

use std::fs::File;
use std::ops::Range;

use memmap2::MmapMut;

use super::sealed::{HEADER_BYTES, Header};
use super::{FrameOffset, Result, SealedFile, SealedReader, SealedWriter, StoreError, map_pages};

/// What direct transfers are aligned to. Linux asks for the device's block size, which is at most this.
const PAGE_BYTES: usize = 4096;

/// Asks that transfers pass the page cache, or no longer do. Where that is refused, they are merely slower.
pub(super) fn set_direct(_file: &File, _is_direct: bool) {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{OFlags, fcntl_setfl};
        let _ = fcntl_setfl(_file, if _is_direct { OFlags::DIRECT } else { OFlags::empty() });
    }
}

fn pages(bytes: usize) -> Result<MmapMut> {
    map_pages(bytes.next_multiple_of(PAGE_BYTES)).map_err(StoreError::at("a buffer".as_ref()))
}

/// A sealed file of uncompressed frames, being written through a buffer.
pub struct DirectWriter<'a> {
    file: SealedWriter<'a>,
    buffer: MmapMut,
    filled: usize,
}

impl<'a> DirectWriter<'a> {
    /// Takes over a file that is still empty.
    pub fn new(file: SealedWriter<'a>, buffer_bytes: usize) -> Result<Self> {
        Ok(Self { file, buffer: pages(buffer_bytes)?, filled: 0 })
    }

    /// Where the next frame will start.
    pub fn bytes(&self) -> FrameOffset {
        self.file.bytes() + self.filled as u64
    }

    /// Appends a frame that holds `records` records.
    pub fn write_frame(&mut self, plain: &[u8], records: u64) -> Result<()> {
        let header = self.file.add_frame(self.bytes(), plain, plain.len(), records)?;
        for mut rest in [&header[..], plain] {
            while !rest.is_empty() {
                let room = &mut self.buffer[self.filled..];
                let (part, is_full) = (room.len().min(rest.len()), room.len() <= rest.len());
                room[..part].copy_from_slice(&rest[..part]);
                (self.filled, rest) = (self.filled + part, &rest[part..]);
                if is_full {
                    set_direct(self.file.file(), true);
                    self.file.append(&self.buffer)?;
                    self.filled = 0;
                }
            }
        }
        Ok(())
    }

    pub fn seal(mut self) -> Result<SealedFile> {
        // A file that never filled the buffer is too small to gain anything.
        let whole = if self.file.bytes() > 0 { self.filled / PAGE_BYTES * PAGE_BYTES } else { 0 };
        let (pages, rest) = self.buffer[..self.filled].split_at(whole);
        if !pages.is_empty() {
            self.file.append(pages)?;
        }
        set_direct(self.file.file(), false);
        self.file.append(rest)?;
        Ok(self.file.seal())
    }
}

/// Some consecutive uncompressed frames of a sealed file, in memory.
pub struct Extent {
    pages: MmapMut,
    /// Where in the file the pages begin.
    start: u64,
}

impl Extent {
    /// What a frame takes in a file, besides its contents.
    pub const FRAME_BYTES: usize = HEADER_BYTES;

    /// What an extent takes besides its frames: a part of a page at each end.
    pub const SPARE_BYTES: usize = 2 * PAGE_BYTES;

    /// Room for so many bytes of frames.
    pub fn new(bytes: usize) -> Result<Self> {
        Ok(Self { pages: pages(bytes + Self::SPARE_BYTES)?, start: 0 })
    }

    /// Replaces the contents by the frames in a range of a file.
    pub fn read(&mut self, reader: &SealedReader, frames: Range<FrameOffset>) -> Result<()> {
        let page = PAGE_BYTES as u64;
        self.start = frames.start / page * page;
        let length = (frames.end.next_multiple_of(page).min(reader.end()) - self.start) as usize;
        let room = self
            .pages
            .get_mut(..length)
            .ok_or_else(|| reader.damage("a frame has an impossible length"))?;
        let (pages, rest) = room.split_at_mut(length / PAGE_BYTES * PAGE_BYTES);
        for (is_direct, offset, part) in
            [(true, 0, pages), (false, length / PAGE_BYTES * PAGE_BYTES, rest)]
        {
            if !part.is_empty() {
                set_direct(reader.file(), is_direct);
                reader.read_raw(self.start + offset as u64, part)?;
            }
        }
        Ok(())
    }

    /// The contents of the frame that fills a range of the file. They are not yet checked.
    pub fn frame(&self, frame: Range<FrameOffset>) -> &[u8] {
        &self.with_header(frame)[HEADER_BYTES..]
    }

    /// Whether the frame that fills a range of `file` passes its checksum.
    pub fn is_intact(&self, file: &SealedFile, frame: Range<FrameOffset>) -> bool {
        let split = self.with_header(frame.clone()).split_first_chunk();
        split.is_some_and(|(header, plain)| {
            *header == Header::new(&file.name, frame.start, plain, plain.len()).to_bytes()
        })
    }

    fn with_header(&self, frame: Range<FrameOffset>) -> &[u8] {
        &self.pages[(frame.start - self.start) as usize..(frame.end - self.start) as usize]
    }
}
