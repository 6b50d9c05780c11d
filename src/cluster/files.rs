//! Moving sealed files to the ranks that need them.
//!
//! All ranks know which files are wanted where and who has them, so each pair of ranks agrees on a
//! stream of whole files with no message, and passes it in bounded rounds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Cluster, ClusterError, MAX_ROUND_BYTES, Rank};
use crate::store::{FileName, SealedFile, SealedWriter, Store, StoreError};

/// With very many ranks a round grows rather than its chunks getting shorter than this.
const MIN_CHUNK_BYTES: usize = 32 << 10;

impl Cluster {
    /// Brings each file to each rank that it is listed with, and discards it on all other ranks.
    /// Every rank passes the same list. `interrupt` is asked before each round whether to give up.
    pub(crate) fn place_files<E: From<ClusterError> + From<StoreError>>(
        &self,
        store: &Store,
        wanted: &[(&SealedFile, Rank)],
        interrupt: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        if self.ranks() == 1 {
            return Ok(());
        }
        let mut files: BTreeMap<&FileName, (&SealedFile, BTreeSet<Rank>)> = BTreeMap::new();
        for &(file, rank) in wanted {
            files.entry(&file.name).or_insert((file, BTreeSet::new())).1.insert(rank);
        }
        let held = self.gather(files.keys().map(|name| store.holds(name)).collect::<Vec<_>>())?;
        let mut sending: Vec<_> = (0..self.ranks()).map(|_| Stream::default()).collect();
        let mut receiving: Vec<_> = (0..self.ranks()).map(|_| Stream::default()).collect();
        for (index, (file, ranks)) in files.values().enumerate() {
            // If no rank has the file, rank 0 fails to open it and so names it as damaged.
            let source = held.iter().position(|held| held[index]).unwrap_or(0);
            for &target in ranks.iter().filter(|&&rank| !held[rank][index] && rank != source) {
                if source == self.rank() {
                    sending[target].files.push_back(file);
                } else if target == self.rank() {
                    receiving[source].files.push_back(file);
                }
            }
        }
        let chunk = (MAX_ROUND_BYTES / self.ranks()).max(MIN_CHUNK_BYTES);
        while self.any(receiving.iter().any(|stream| !stream.files.is_empty()))? {
            interrupt()?;
            let chunks = sending.iter_mut().map(|stream| stream.read(store, chunk));
            let incoming = self.exchange(chunks.collect::<Result<_, _>>()?)?;
            for (stream, bytes) in receiving.iter_mut().zip(incoming) {
                stream.write(store, &bytes)?;
            }
        }
        for (name, (_, ranks)) in files {
            if ranks.contains(&self.rank()) { store.keep(name) } else { store.discard(name) }
        }
        Ok(())
    }
}

/// One end of the files that pass from one rank to another.
#[derive(Default)]
struct Stream<'a> {
    files: VecDeque<&'a SealedFile>,
    /// How much of the first file has been sent.
    offset: u64,
    /// The copy of the first file, once begun.
    copy: Option<SealedWriter<'a>>,
}

impl<'a> Stream<'a> {
    fn read(&mut self, store: &Store, limit: usize) -> Result<Vec<u8>, StoreError> {
        let mut bytes = Vec::new();
        while let Some(file) = self.files.front().filter(|_| bytes.len() < limit) {
            let start = bytes.len();
            let length = (file.bytes - self.offset).min((limit - start) as u64);
            bytes.resize(start + length as usize, 0);
            store.open(file)?.read_raw(self.offset, &mut bytes[start..])?;
            self.offset += length;
            if self.offset == file.bytes {
                self.offset = 0;
                self.files.pop_front();
            }
        }
        Ok(bytes)
    }

    fn write(&mut self, store: &'a Store, mut bytes: &[u8]) -> Result<(), StoreError> {
        while let Some(file) = self.files.front().filter(|f| !bytes.is_empty() || f.bytes == 0) {
            let begin = || store.create_named(file.name.clone());
            let mut copy = self.copy.take().map_or_else(begin, Ok)?;
            let length = (file.bytes - copy.bytes()).min(bytes.len() as u64);
            let (head, rest) = bytes.split_at(length as usize);
            copy.append(head)?;
            bytes = rest;
            if copy.bytes() == file.bytes {
                copy.seal();
                self.files.pop_front();
            } else {
                self.copy = Some(copy);
            }
        }
        Ok(())
    }
}
