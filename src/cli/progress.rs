//! Showing progress: a bar on a terminal, or an occasional line in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::job::Progress;
use crate::notation::figures::{bytes, rounded, seconds};

/// The pause before a log's first progress line. The pause doubles, so that a run of weeks stays readable.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const BAR_STEPS: u64 = 1000;

/// Where progress is shown.
pub struct ProgressLine {
    /// On a terminal, the look of the bar.
    style: Option<ProgressStyle>,
    bar: Option<ProgressBar>,
    last_line: Instant,
    pause: Duration,
}

impl ProgressLine {
    pub fn new(is_terminal: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:10} {wide_msg}").ok();
        let style = style.filter(|_| is_terminal);
        Self { style, bar: None, last_line: Instant::now(), pause: FIRST_PAUSE }
    }

    /// Puts `text` on the bar, or else returns it if a log's next line is due.
    pub fn show(&mut self, text: String, fraction: f64, has_rate: bool) -> Option<String> {
        if let Some(style) = &self.style {
            let new_bar = || ProgressBar::new(BAR_STEPS).with_style(style.clone());
            let bar = self.bar.get_or_insert_with(new_bar);
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
            bar.set_message(text);
        } else if is_line_due(self.last_line.elapsed(), self.pause, has_rate) {
            (self.last_line, self.pause) = (Instant::now(), LONGEST_PAUSE.min(2 * self.pause));
            return Some(text);
        }
        None
    }

    /// Takes the bar away until there is more progress.
    pub fn clear(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}

/// A line that falls due while tables are built would say nothing, so it waits a while for a rate.
fn is_line_due(silence: Duration, pause: Duration, has_rate: bool) -> bool {
    silence >= if has_rate { pause } else { 2 * pause }
}

/// What matters most comes first, since a terminal cuts the line to its width.
pub fn figures(progress: &Progress) -> String {
    let (depth, action) = progress.step.split_once(": ").unwrap_or((progress.step, ""));
    let time = |left: Duration| seconds(left.as_secs_f64().ceil());
    let later = progress.run_left.filter(|&all| all > progress.layer_left.unwrap_or_default() * 2);
    let parts = [
        Some(format!("{depth}: {:.0}%", progress.layer_fraction * 100.0)),
        (progress.rate > 0.0).then(|| format!("{} positions/s", rounded(progress.rate))),
        progress.layer_left.map(|left| format!("{} left", time(left))),
        later.map(|left| format!("{} in all", time(left))),
        (progress.disk_used > 0).then(|| format!("{} on disk", bytes(progress.disk_used as f64))),
        (!action.is_empty()).then(|| action.to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_line_waits_for_a_rate_but_not_for_ever() {
        let is_due = |seconds, rate| is_line_due(Duration::from_secs(seconds), FIRST_PAUSE, rate);
        assert!(!is_due(4, true) && is_due(5, true));
        assert!(!is_due(9, false) && is_due(10, false));
    }
}
