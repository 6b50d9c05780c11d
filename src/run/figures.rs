//! Rounded figures, for people to read.

/// A size such as `1.4 TiB`, however large.
pub fn bytes(bytes: f64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let mut scaled = (0..).map(|power| bytes / 1024f64.powi(power)).zip(units);
    match scaled.find(|&(amount, _)| amount < 1000.0) {
        Some((amount, "B")) => format!("{amount:.0} B"),
        Some((amount, unit)) => format!("{} {unit}", rounded(amount)),
        None => format!("{bytes:.0e} B"),
    }
}

/// A time such as `0.4 s`, `12 min` or `3.5 days`.
pub fn seconds(seconds: f64) -> String {
    if seconds < 0.0995 {
        return format!("{:.0} ms", seconds * 1e3);
    }
    let units =
        [(100.0, 1.0, "s"), (100.0, 60.0, "min"), (48.0, 3600.0, "h"), (730.0, 86400.0, "days")];
    let unit = units.into_iter().find(|&(limit, length, _)| seconds / length < limit);
    let (_, length, unit) = unit.unwrap_or((f64::MAX, 365.25 * 86400.0, "years"));
    format!("{} {unit}", rounded(seconds / length))
}

/// An estimated number, such as `7.5`, `320` or `2.3e8`.
pub fn rounded(number: f64) -> String {
    match number {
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
            [0.04, 720.0, 3e5, 1e15].map(seconds),
            ["40 ms", "12 min", "3.5 days", "3.2e7 years"]
        );
    }
}
