//! Sealed files and mapped files.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;

use super::{Compression, MappedFile, SealedFile, Store, StoreError};
use crate::cluster::FaultKind;
use crate::engine::tests::support::{contents, store_in};

/// An empty frame, one that zstd shortens, and one that it cannot.
fn frames() -> [Vec<u8>; 3] {
    [Vec::new(), b"slide".repeat(40), (0..30).collect()]
}

fn write(store: &Store, compression: Compression) -> SealedFile {
    let mut writer = store.create("some frames").unwrap();
    for frame in frames() {
        writer.write_frame(&frame, 2, compression).unwrap();
    }
    writer.seal()
}

fn read(store: &Store, file: &SealedFile) -> Result<Vec<Vec<u8>>, StoreError> {
    let (reader, mut offset, mut frames) = (store.open(file)?, 0, Vec::new());
    while offset < reader.end() {
        let mut frame = b"stale".to_vec();
        offset = reader.read_frame(offset, &mut frame)?;
        frames.push(frame);
    }
    Ok(frames)
}

fn path_of(dir: &Path, file: &SealedFile) -> PathBuf {
    let is_it = |path: &PathBuf| path.file_stem().unwrap() == file.name.to_string().as_str();
    contents(dir).into_keys().find(is_it).unwrap()
}

#[track_caller]
fn assert_damaged(store: &Store, file: &SealedFile) {
    let verified = store.open(file).and_then(|reader| reader.verify());
    for error in [read(store, file).unwrap_err(), verified.unwrap_err()] {
        assert_eq!(FaultKind::from(&error), FaultKind::Damaged(file.name.clone()));
        assert!(error.to_string().contains(&file.name.to_string()), "{error}");
    }
}

#[test]
fn frames_come_back_as_they_were_written() {
    let dir = tempdir().unwrap();
    let store = store_in(dir.path(), None);
    let files = [Compression::None, Compression::Zstd(1)].map(|how| write(&store, how));
    for file in &files {
        assert_eq!((read(&store, file).unwrap(), file.records), (frames().to_vec(), 6));
        store.open(file).unwrap().verify().unwrap();
    }
    assert!(files[1].bytes < files[0].bytes);
    assert_eq!(store.usage().used(), files[0].bytes + files[1].bytes);
}

#[test]
fn every_flipped_bit_and_every_cut_is_caught() {
    let dir = tempdir().unwrap();
    let store = store_in(dir.path(), None);
    let file = write(&store, Compression::Zstd(1));
    let path = path_of(dir.path(), &file);
    let intact = fs::read(&path).unwrap();
    for bit in 0..8 * intact.len() {
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(&path, bytes).unwrap();
        assert_damaged(&store, &file);
    }
    for length in 0..intact.len() {
        fs::write(&path, &intact[..length]).unwrap();
        assert_damaged(&store, &file);
    }
    fs::remove_file(&path).unwrap();
    assert_damaged(&store, &file);
}

#[test]
fn an_intact_file_under_another_name_is_caught() {
    let dir = tempdir().unwrap();
    let store = store_in(dir.path(), None);
    let [first, second] = [(); 2].map(|()| write(&store, Compression::None));
    fs::copy(path_of(dir.path(), &first), path_of(dir.path(), &second)).unwrap();
    assert_damaged(&store, &second);
}

#[test]
fn a_file_that_passes_the_budget_gives_its_space_back() {
    let dir = tempdir().unwrap();
    let store = store_in(dir.path(), Some(100));
    let mut writer = store.create("long").unwrap();
    writer.write_frame(&[1; 50], 1, Compression::None).unwrap();
    let error = writer.write_frame(&[1; 50], 1, Compression::None).unwrap_err();
    assert!(matches!(error, StoreError::OverBudget { budget: 100, .. }));
    drop(writer);
    assert_eq!((store.usage().used(), contents(&dir.path().join("data")).len()), (0, 0));
}

#[test]
fn a_mapped_file_gives_its_sections_aligned_or_nothing() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("tables/some");
    assert!(MappedFile::open(&path, "key").unwrap().is_none());
    let sections: [&[u8]; 3] = [&[7; 64], &[], b"last"];
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| MappedFile::write(&path, "16 bytes of key.", &sections).unwrap());
        }
    });
    let open = || MappedFile::open(&path, "16 bytes of key.").unwrap();
    for (index, section) in sections.into_iter().enumerate() {
        let file = open().unwrap();
        assert_eq!((file.section(index), file.section(index).as_ptr().addr() % 64), (section, 0));
    }
    assert_eq!(contents(dir.path()).len(), 1);
    assert!(MappedFile::open(&path, "another key, too").unwrap().is_none());

    let intact = fs::read(&path).unwrap();
    for bit in 0..8 * intact.len() {
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        for damaged in [&intact[..bit / 8], &bytes] {
            fs::write(&path, damaged).unwrap();
            assert!(open().is_none(), "bit {bit}");
        }
    }
    MappedFile::write(&path, "16 bytes of key.", &sections).unwrap();
    assert!(open().is_some());
}

#[test]
fn threads_check_a_mapped_file_as_one_does() {
    let (dir, long) =
        (tempdir().unwrap(), (0..9 << 20).map(|n| (n % 251) as u8).collect::<Vec<_>>());
    let path = dir.path().join("long");
    MappedFile::write(&path, "key", &[b"odd", &long]).unwrap();
    let pool = crate::job::thread_pool(3).unwrap();
    assert!(pool.install(|| MappedFile::open(&path, "key")).unwrap().unwrap().section(1) == long);
}
