//! The folder that holds a submission. It is only ever replaced whole, and never by a shorter one.
//!
//! The next submission is written beside the folder, and two renames exchange them. Between the
//! two, and for as long as anything disagrees with its terms, the old one is *withdrawn*: it has
//! another name, so that nobody submits it, and it keeps all its files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::submission::{METHOD, Submission, TERMS_ONLY, TEXTS};
use crate::RunError;
use crate::config::{bfile, read_text};
use crate::evidence::campaign::SUBMISSION_DIR;
use crate::store::{StoreError, metadata, replace_file};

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

    /// Where a file of the last submission is, be that withdrawn or not.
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

    /// Writes `submission`, unless the folder has more terms. Then those stay, and it returns
    /// how many they are.
    pub fn replace(
        &self,
        submission: &Submission,
        author: Option<&str>,
    ) -> Result<Option<usize>, RunError> {
        if let Some(longer) = self.terms(submission).filter(|it| it.len() > submission.terms.len())
        {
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
            ignore_absence(fs::remove_dir_all(&self.next)).map_err(StoreError::at(&self.next))?;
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
        names
            .into_iter()
            .filter(|name| name.ends_with(".txt"))
            .filter_map(read)
            .max_by_key(Vec::len)
    }

    /// Leaves the `longer` terms of the folder in use, if nothing that `submission` has disagrees, and
    /// if its files still claim what they would today.
    fn keep(&self, longer: &[u64], submission: &Submission) -> Result<(), RunError> {
        let is_right = |(n, &term)| submission.known.check(n, term).is_ok();
        if !longer.starts_with(&submission.terms)
            || !(submission.offset..).zip(longer).all(is_right)
        {
            self.withdraw()?;
            let folder = self.withdrawn.display();
            return Err(RunError::disagreement(format_args!(
                "the terms in {folder} differ from the counts or the known terms; if they are wrong, delete that folder"
            )));
        }
        let (name, known, offset) =
            (submission.name.clone(), submission.known.clone(), submission.offset);
        let today =
            Submission { name, known, offset, terms: longer.to_vec(), ..Default::default() };
        if !today.is_claimed_by(|name| read_text(&self.file(name)).ok()) {
            self.withdraw()?;
        } else if metadata(&self.path)?.is_none() {
            rename(&self.withdrawn, &self.path)?;
        }
        Ok(())
    }

    /// Deletes a withdrawn submission that has a successor, which gets anyone else's files.
    fn delete_withdrawn(&self) -> Result<(), StoreError> {
        if metadata(&self.withdrawn)?.is_none() {
            return Ok(());
        }
        let listed = listed_files(&self.withdrawn.join(METHOD));
        // The list goes last, so that a start after a crash still has it.
        for name in listed.iter().map(String::as_str).chain(TEXTS).chain([METHOD]) {
            let path = self.withdrawn.join(name);
            ignore_absence(fs::remove_file(&path)).map_err(StoreError::at(&path))?;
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

fn ignore_absence(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
