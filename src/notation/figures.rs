//! Rounded figures, for people to read.

use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;

const SECONDS_PER_YEAR: f64 = 365.25 * 86400.0;
/// Stands for a figure that has overflowed.
const UNCOUNTABLE: &str = "over 1e300";

/// A size such as `1.4 TiB`, however large.
pub fn bytes(bytes: f64) -> String {
    match bytes < u64::MAX as f64 {
        true => ByteSize(bytes as u64).to_string(),
        false if bytes.is_finite() => format!("{bytes:.0e} B"),
        false => format!("{UNCOUNTABLE} B"),
    }
}

/// A time in its two largest units, such as `40ms`, `12m 5s` or `3days 11h`.
pub fn seconds(seconds: f64) -> String {
    if !seconds.is_finite() || seconds > 100.0 * SECONDS_PER_YEAR {
        return format!("{} years", rounded(seconds / SECONDS_PER_YEAR));
    }
    let seconds = if seconds < 10.0 { seconds } else { seconds.round() };
    let time = humantime::format_duration(Duration::from_millis((seconds * 1e3).round() as u64));
    time.to_string().split(' ').take(2).collect::<Vec<_>>().join(" ")
}

/// An estimated number, such as `7.5`, `320` or `2.3e8`.
pub fn rounded(number: f64) -> String {
    match number {
        _ if !number.is_finite() => UNCOUNTABLE.into(),
        ..9.95 => format!("{number:.1}"),
        ..1e4 => format!("{number:.0}"),
        _ => format!("{number:.1e}"),
    }
}

/// `1 file`, or `3 files`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a(3)`, or `a(3) to a(7)`.
pub fn terms(first: usize, last: usize) -> String {
    if first == last { format!("a({first})") } else { format!("a({first}) to a({last})") }
}

/// Each stretch of terms from a(`first`) that have one description, as `a(3) to a(7): description`.
pub fn stretches(
    first: usize,
    descriptions: impl IntoIterator<Item = Option<String>>,
) -> Vec<String> {
    let numbered: Vec<_> = (first..).zip(descriptions).collect();
    let line = |stretch: &[(usize, Option<String>)]| {
        let (first, description) = &stretch[0];
        Some(format!("{}: {}", terms(*first, first + stretch.len() - 1), description.as_ref()?))
    };
    numbered.chunk_by(|a, b| a.1 == b.1).filter_map(line).collect()
}

/// A path as it must be typed into a shell.
pub fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_a_fitting_unit() {
        assert_eq!(
            [0.0, 1536.0, 5.4e9, 6.8e26].map(bytes),
            ["0 B", "1.5 KiB", "5.0 GiB", "7e26 B"]
        );
        assert_eq!(
            [0.04, 2160.4, 725.0, 3e5, 1e15].map(seconds),
            ["40ms", "36m", "12m 5s", "3days 11h", "3.2e7 years"]
        );
    }

    #[test]
    fn a_figure_that_has_overflowed_is_still_a_figure() {
        for figure in [f64::INFINITY, f64::NAN] {
            let shown = [bytes, seconds, rounded].map(|show| show(figure));
            assert_eq!(shown, ["over 1e300 B", "over 1e300 years", "over 1e300"]);
        }
    }
}
