//! The two output streams: results on standard output, all else on standard error.

use std::fmt::{Debug, Display};
use std::io::{self, ErrorKind::BrokenPipe, IsTerminal, Write};

use parking_lot::Mutex;

use super::layout::json_line;
use super::progress::{ProgressLine, figures};
use super::signals::STOP;
use super::{Exit, Failure, Result};
use crate::job::{Observer, Progress};
use crate::puzzle::Layer;
use crate::{Outcome, Partial, RunError, RunReport};

/// Where a command prints. Unlike `println!`, a console never panics on a closed or full stream.
pub struct Console {
    is_enabled: bool,
    progress: Mutex<ProgressLine>,
    /// While terms are printed as they are counted: why one could not be, if one could not.
    terms: Mutex<Option<Result<()>>>,
}

impl Console {
    /// A console that prints only if `is_enabled`: of several ranks, one does.
    pub fn new(is_enabled: bool) -> Self {
        let progress = ProgressLine::new(is_enabled && io::stderr().is_terminal()).into();
        Self { is_enabled, progress, terms: Mutex::default() }
    }

    /// Prints a result and a newline, at once. A closed pipe is a quiet failure with exit code 0.
    pub fn line(&self, text: impl Display) -> Result<()> {
        self.print(format_args!("{text}\n"))
    }

    /// Like [`Console::line`], for text that ends its own lines.
    pub fn print(&self, text: impl Display) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        self.clear_progress();
        let mut out = io::stdout().lock();
        match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() == BrokenPipe => Err(Failure::quiet(Exit::Done)),
            Err(error) => Err(Failure::new(Exit::Failed, format!("standard output: {error}"))),
        }
    }

    /// Prints what a command found, even if it then failed. A closed pipe does not replace that failure.
    pub fn print_found<T: Debug>(
        &self,
        result: Result<T, Partial<T>>,
        text: impl Fn(&T) -> String,
    ) -> Result<()> {
        let Partial { found, error } = match result {
            Ok(found) => return self.print(text(&found)),
            Err(partial) => partial,
        };
        if let Err(Failure { exit: Exit::Failed, message }) = self.print(text(&found)) {
            self.note(format_args!("slidecount: {message}"));
        }
        Err(error.into())
    }

    /// Prints the terms of a run as they are counted, or else its report as JSON at the end.
    pub fn print_run(
        &self,
        is_json: bool,
        run: impl FnOnce() -> Result<Outcome, RunError>,
    ) -> Result<()> {
        match is_json {
            true => self.print(json_line(&RunReport::from(run()?))),
            false => self.print_terms(|| Ok(run().map(drop)?)),
        }
    }

    /// Prints each term that `run` counts. If a term cannot be printed, the run is stopped.
    pub fn print_terms(&self, run: impl FnOnce() -> Result<()>) -> Result<()> {
        *self.terms.lock() = Some(Ok(()));
        match (run(), self.terms.lock().take()) {
            (Ok(()) | Err(Failure { exit: Exit::Stopped, .. }), Some(Err(failure))) => Err(failure),
            (result, _) => result,
        }
    }

    /// Shows how far some work has got: on a bar, or now and then in a log.
    pub fn show_progress(&self, text: String, fraction: f64, has_rate: bool) {
        let line = self.progress.lock().show(text, fraction, has_rate);
        line.iter().for_each(|line| self.note(line));
    }

    pub fn clear_progress(&self) {
        self.progress.lock().clear();
    }

    /// Prints a line on standard error. A note that nobody can read is no reason to stop work.
    pub fn note(&self, text: impl Display) {
        if self.is_enabled {
            self.clear_progress();
            let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
        }
    }
}

impl Observer for &Console {
    fn layer(&mut self, depth: u32, layer: &Layer) -> Result<(), String> {
        if let Some(printed @ Ok(())) = &mut *self.terms.lock() {
            let line = format_args!("{depth} {}", layer.total());
            *printed = self.line(line).inspect_err(|_| STOP.request());
        }
        Ok(())
    }

    fn progress(&mut self, progress: &Progress) {
        self.show_progress(figures(progress), progress.layer_fraction, progress.rate > 0.0);
    }

    fn note(&mut self, text: &str) {
        Console::note(self, text);
    }
}
