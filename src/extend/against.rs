//! The copy of `--against` that a sequence keeps, so that a later start claims none of its terms.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use crate::config::{ConfigError, EntryCopy, Known, read_text};
use crate::error::Result;
use crate::job::Observer;
use crate::store::{StoreError, metadata, replace_file};

/// The folder of a sequence's directory that holds the copy, under the file's own name.
const AGAINST_DIR: &str = "against";

/// The file to compare with: `given`, which replaces the copy in `dir`, or else that copy. The
/// sequence starts at a(`offset`).
pub fn keep(
    given: Option<&Path>,
    dir: &Path,
    offset: usize,
    observer: &mut dyn Observer,
) -> Result<Option<PathBuf>> {
    let folder = dir.join(AGAINST_DIR);
    let kept = copies(&folder)?.pop();
    let Some(given) = given else { return Ok(kept) };
    let text = read_text(given)?;
    // A file that cannot be read must not replace one that can.
    let known = Known::parse(&text, given, offset)?;
    if known.sources.iter().filter_map(|source| source.entry.as_ref()).any(EntryCopy::hides_terms) {
        let problem =
            "its link does not say how many terms the entry's b-file has; give that b-file instead";
        return Err(ConfigError::invalid(given, None, problem).into());
    }
    let name = given.file_name().unwrap_or_default().to_string_lossy();
    let copy = folder.join(name.trim_start_matches('.'));
    // A file with the copy's own name corrects the copy. During a disagreement, any file does.
    if let Some(kept) = kept.filter(|kept| *kept != copy && Folder::of(dir).path.exists())
        && let Ok(earlier) = Known::from_file(Some(&kept), offset)
        && has_more(&earlier, &known, offset)
    {
        let (earlier, given) = (kept.display(), given.display());
        observer.note(&format!("{earlier} has more than {given}, so it stays in use"));
        return Ok(Some(kept));
    }
    replace_file(&copy, &text)?;
    for earlier in copies(&folder)?.into_iter().filter(|path| *path != copy) {
        fs::remove_file(&earlier).map_err(StoreError::at(&earlier))?;
    }
    Ok(Some(copy))
}

/// Whether `earlier` agrees with `later`, and goes further or has the only A-number.
fn has_more(earlier: &Known, later: &Known, offset: usize) -> bool {
    let extent = |known: &Known| (known.entry_end(), known.id.is_some());
    let mut terms = (offset..).zip(later.terms_from(offset));
    extent(earlier) > extent(later) && terms.all(|(n, term)| earlier.check(n, term).is_ok())
}

/// The copies in `folder`, the newest last. Only a crash leaves a second copy. Hidden files are ignored.
fn copies(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let list = || {
        let mut copies = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                copies.push((entry.metadata()?.modified()?, entry.path()));
            }
        }
        copies.sort();
        Ok(copies.into_iter().map(|(_, path)| path).collect())
    };
    metadata(folder)?.map_or(Ok(Vec::new()), |_| list().map_err(StoreError::at(folder)))
}
