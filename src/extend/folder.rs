//! The folder that holds a submission. The folder is only replaced whole, and never by a shorter one.
//!
//! The next submission is written beside the folder, and two renames exchange them. Between the
//! renames, and while anything disagrees with its terms, the old submission is *withdrawn*. A
//! withdrawn submission keeps all its files under another name, so that nobody submits it.

use std::fs;
use std::path::{Path, PathBuf};

use super::submission::{METHOD, Submission, TERMS_ONLY, TEXTS};
use crate::config::{bfile, read_text};
use crate::error::{Result, RunError};
use crate::evidence::campaign::SUBMISSION_DIR;
use crate::store::{StoreError, if_found, metadata, replace_file};

/// The submission of the sequence whose directory this is.
#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    withdrawn: PathBuf,
    next: PathBuf,
}

impl Folder {
    pub fn of(dir: &Path) -> Self {
        let [path, withdrawn, next] =
            ["", "-withdrawn", "-next"].map(|ending| dir.join(format!("{SUBMISSION_DIR}{ending}")));
        Self { path, withdrawn, next }
    }

    /// Where a file of the last submission is, whether or not the submission is withdrawn.
    pub fn file(&self, name: &str) -> PathBuf {
        if self.path.exists() { &self.path } else { &self.withdrawn }.join(name)
    }

    /// Takes the submission out of use.
    pub fn withdraw(&self) -> Result<(), StoreError> {
        if metadata(&self.path)?.is_some() {
            self.delete_withdrawn()?;
            rename(&self.path, &self.withdrawn)?;
        }
        Ok(())
    }

    /// Writes `submission`, unless the folder has more terms. Then the folder's terms stay, and
    /// their number is returned.
    pub fn replace(&self, submission: &Submission, author: Option<&str>) -> Result<Option<usize>> {
        let is_longer = |terms: &Vec<u64>| terms.len() > submission.terms.len();
        if let Some(longer) = self.terms(submission).filter(is_longer) {
            self.keep(&longer, submission)?;
            return Ok(Some(longer.len()));
        } else if submission.terms.is_empty() {
            return Ok(None);
        }
        let files = submission.files(author);
        let is_current = |name: &str| {
            let wanted = files.iter().find(|file| file.0 == name).map(|file| file.1.as_bytes());
            fs::read(self.path.join(name)).ok().as_deref() == wanted
        };
        if !files.iter().map(|(name, _)| name.as_str()).chain(TEXTS).all(is_current) {
            if_found(&self.next, fs::remove_dir_all(&self.next))?;
            files.iter().try_for_each(|(name, text)| replace_file(&self.next.join(name), text))?;
            self.withdraw()?;
            rename(&self.next, &self.path)?;
        }
        self.delete_withdrawn()?;
        Ok(None)
    }

    /// The terms that the folder has of the sequence of `submission`.
    fn terms(&self, submission: &Submission) -> Option<Vec<u64>> {
        let mut names = listed_files(&self.file(METHOD));
        if names.is_empty() {
            names = vec![submission.b_file_name(), TERMS_ONLY.into()];
        }
        let read = |name: String| {
            let path = self.file(&name);
            bfile::parse_from(submission.offset as i64, &read_text(&path).ok()?, &path).ok()
        };
        names.retain(|name| name.ends_with(".txt"));
        names.into_iter().filter_map(read).max_by_key(Vec::len)
    }

    /// Leaves the `longer` terms of the folder in use, if nothing in `submission` disagrees, and if
    /// the folder's files still claim what they would today.
    fn keep(&self, longer: &[u64], submission: &Submission) -> Result<()> {
        let Submission { name, known, offset, terms, .. } = submission;
        let is_right = |(n, &term)| known.check(n, term).is_ok();
        if !longer.starts_with(terms) || !(*offset..).zip(longer).all(is_right) {
            self.withdraw()?;
            let folder = self.withdrawn.display();
            return Err(RunError::disagreement(format_args!(
                "the terms in {folder} differ from the counts or the known terms; if they are wrong, delete that folder"
            )));
        }
        let (name, known, terms) = (name.clone(), known.clone(), longer.to_vec());
        let today = Submission { name, known, offset: *offset, terms, ..Default::default() };
        if !today.is_claimed_by(|name| read_text(&self.file(name)).ok()) {
            self.withdraw()?;
        } else if metadata(&self.path)?.is_none() {
            rename(&self.withdrawn, &self.path)?;
        }
        Ok(())
    }

    /// Deletes a withdrawn submission that has a successor. Anyone else's files move to the successor.
    fn delete_withdrawn(&self) -> Result<(), StoreError> {
        if metadata(&self.withdrawn)?.is_none() {
            return Ok(());
        }
        let listed = listed_files(&self.withdrawn.join(METHOD));
        // The list of files goes last, so that a start after a crash still has the list.
        for name in listed.iter().map(String::as_str).chain(TEXTS).chain([METHOD]) {
            let path = self.withdrawn.join(name);
            if_found(&path, fs::remove_file(&path))?;
        }
        let hand_over = || {
            for entry in fs::read_dir(&self.withdrawn)? {
                let name = entry?.file_name();
                let (from, to) = (self.withdrawn.join(&name), self.path.join(&name));
                if to.exists() { fs::remove_file(from) } else { fs::rename(from, to) }?;
            }
            fs::remove_dir(&self.withdrawn)
        };
        hand_over().map_err(StoreError::at(&self.withdrawn))
    }
}

/// The files that a `method.md` has the checksums of.
fn listed_files(method: &Path) -> Vec<String> {
    let name = |line: &str| {
        let (digits, name) = line.trim().split_once("  ")?;
        (digits.len() == 64 && Path::new(name).file_name()? == name).then(|| name.to_owned())
    };
    read_text(method).unwrap_or_default().lines().filter_map(name).collect()
}

fn rename(from: &Path, to: &Path) -> Result<(), StoreError> {
    fs::rename(from, to).map_err(StoreError::at(from))
}
