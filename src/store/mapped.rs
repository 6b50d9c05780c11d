//! Large uncompressed files that are checked once and then read through a memory map.
//!
//! The header holds the magic bytes, a checksum, the number of sections, their lengths and the
//! caller's key. Numbers are little-endian `u64`. Each section starts at a multiple of 64 bytes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::disk::prefault;
use super::{Result, StoreError};

const MAGIC: [u8; 8] = *b"slidemap";
const ALIGNMENT: usize = 64;
/// Sections are hashed in pieces of this length, so that threads can share the work.
const PIECE_BYTES: usize = 4 << 20;

/// A mapped file that has passed its checksum.
///
/// Called inside a rayon pool, `write` and `open` hash on all its threads.
#[derive(Debug)]
pub(crate) struct MappedFile {
    map: Mmap,
    sections: Vec<Range<usize>>,
}

impl MappedFile {
    /// Writes a file, making its directory if need be. `key` says what the sections hold and in
    /// which format. A crash leaves the old file or the new one, and writers may race.
    pub fn write(path: &Path, key: impl AsRef<[u8]>, sections: &[&[u8]]) -> Result<()> {
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let write = || {
            let header = header(key.as_ref(), sections, |_| Ok(()))?;
            fs::create_dir_all(dir)?;
            let create = |path: &Path| File::create_new(path);
            let mut file = tempfile::Builder::new().suffix(".unsynced").make_in(dir, create)?;
            file.write_all(&header)?;
            let mut end = header.len();
            for section in sections {
                let start = end.next_multiple_of(ALIGNMENT);
                file.write_all(&[0; ALIGNMENT][..start - end])?;
                file.write_all(section)?;
                end = start + section.len();
            }
            file.as_file().sync_all()?;
            // An equal file stays: over NFS, replacing it would break other hosts' mappings.
            let is_equal = |old: Option<Self>| old.is_some_and(|old| old.map.starts_with(&header));
            if let Err(refused) = file.persist_noclobber(path)
                && !Self::map(path, key.as_ref()).is_ok_and(is_equal)
            {
                refused.file.persist(path)?;
            }
            File::open(dir)?.sync_all()
        };
        write().map_err(StoreError::at(path))
    }

    /// Maps and checks a file. `None` if it is missing or damaged, or was written with another key.
    pub fn open(path: &Path, key: impl AsRef<[u8]>) -> Result<Option<Self>> {
        Self::map(path, key.as_ref()).map_err(StoreError::at(path))
    }

    /// A section as it was written, at an address that is a multiple of 64.
    ///
    /// # Panics
    /// If the file has no such section.
    #[inline]
    pub fn section(&self, index: usize) -> &[u8] {
        &self.map[self.sections[index].clone()]
    }

    fn map(path: &Path, key: &[u8]) -> io::Result<Option<Self>> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        // SAFETY: such a file is never changed, only replaced by renaming another over it.
        let map = unsafe { Mmap::map(&file) }?;
        // Look-ups jump all over a table. Where huge pages are refused, they are merely slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        prefault(&map, &map[..map.len().min(PIECE_BYTES)])?;
        let Some(sections) = section_ranges(&map, key.len()) else { return Ok(None) };
        let contents: Vec<_> = sections.iter().map(|range| &map[range.clone()]).collect();
        let expected = header(key, &contents, |piece| prefault(&map, piece))?;
        Ok(map.starts_with(&expected).then_some(Self { map, sections }))
    }
}

/// Where the header says that the sections are, if they fill the file exactly.
fn section_ranges(file: &[u8], key_bytes: usize) -> Option<Vec<Range<usize>>> {
    let number = |index: usize| -> Option<usize> {
        u64::from_le_bytes(*file.get(8 * index..)?.first_chunk()?).try_into().ok()
    };
    let count = number(2).filter(|&count| count <= file.len() / 8)?;
    let (mut ranges, mut end) = (Vec::new(), 8 * (3 + count) + key_bytes);
    for index in 3..3 + count {
        let start = end.next_multiple_of(ALIGNMENT);
        end = start.checked_add(number(index)?).filter(|&end| end <= file.len())?;
        ranges.push(start..end);
    }
    (end == file.len()).then_some(ranges)
}

/// The header of a file with these contents. `load` is called on each piece before it is read.
fn header(
    key: &[u8],
    sections: &[&[u8]],
    load: impl Fn(&[u8]) -> io::Result<()> + Sync,
) -> io::Result<Vec<u8>> {
    let pieces: Vec<_> = sections.iter().flat_map(|section| section.chunks(PIECE_BYTES)).collect();
    let hash = |piece: &&[u8]| load(piece).map(|()| xxh3_64(piece).to_le_bytes());
    // Outside a pool rayon would start a thread for each processor, whatever the budget.
    let hashes: io::Result<Vec<_>> = match rayon::current_thread_index() {
        Some(_) => pieces.par_iter().map(hash).collect(),
        None => pieces.iter().map(hash).collect(),
    };
    let numbers = [sections.len()].into_iter().chain(sections.iter().map(|section| section.len()));
    let mut rest: Vec<_> = numbers.flat_map(|number| (number as u64).to_le_bytes()).collect();
    rest.extend(key);
    let checksum = xxh3_64_with_seed(hashes?.as_flattened(), xxh3_64(&rest));
    Ok([&MAGIC[..], &checksum.to_le_bytes(), &rest].concat())
}
