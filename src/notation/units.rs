//! Numbers, sizes, times and fractions, as people type them.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;

use super::ValueError;

/// The most threads of one process.
const MAX_THREADS: u32 = 4096;

/// Reads a number of bytes. `8G`, `8 GB` and `8GiB` are all 8 × 2³⁰, as they are to Slurm.
pub fn parse_size(text: &str) -> Result<u64, ValueError> {
    let lower = text.trim().to_lowercase();
    let stem = lower.strip_suffix("ib").or(lower.strip_suffix(['b', 'i'])).unwrap_or(&lower);
    let binary = format!("{stem}{}", if stem.ends_with(char::is_alphabetic) { "ib" } else { "b" });
    match binary.parse() {
        Ok(ByteSize(bytes)) if (1..u64::MAX).contains(&bytes) => Ok(bytes),
        _ => Err(ValueError::new(text, "a size, such as 512MiB or 8GiB")),
    }
}

/// Reads a time such as `90s`, `5m`, `1h 30m`, `2 days` or `01:30:00`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, ValueError> {
    // Lower case, since humantime reads `5M` as five months.
    let lower = text.trim().to_lowercase();
    let spelled = match lower.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => format!("{hours}h {minutes}m {seconds}s"),
        _ if lower.parse::<f64>().is_ok() => format!("{lower}s"),
        _ => lower,
    };
    humantime::parse_duration(&spelled)
        .map_err(|_| ValueError::new(text, "a time, such as 90s, 5m or 2h"))
}

/// Reads a fraction above 0 and up to 1: `2%` or `0.02`.
pub fn parse_fraction(text: &str) -> Result<f64, ValueError> {
    let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |rest| (rest, 100.0));
    let fraction = number.trim().parse::<f64>().ok().map(|number| number / whole);
    fraction
        .filter(|&fraction| fraction > 0.0 && fraction <= 1.0)
        .ok_or_else(|| ValueError::new(text, "a fraction above 0% and up to 100%, such as 2%"))
}

/// Reads a number of threads, within the limit.
pub fn parse_threads(text: &str) -> Result<usize, ValueError> {
    parse_within(text, 1..=MAX_THREADS).map(|threads| threads as usize)
}

/// Reads a whole number in a range.
pub fn parse_within(text: &str, range: RangeInclusive<u32>) -> Result<u32, ValueError> {
    text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (least, most) = range.into_inner();
        ValueError::new(text, format!("a whole number from {least} to the limit of {most}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_people_type_them() {
        for text in ["8G", "8 GB", "8GiB", "8gi", " 8192 M ", "8.0g", "8589934592"] {
            assert_eq!(parse_size(text), Ok(8 << 30), "{text}");
        }
        for text in ["", "G", "0", "-1G", "8 GX", "1e9", "nan", "99999999P", "1,5G"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn fractions_read_with_or_without_a_percent_sign() {
        assert_eq!(["2%", "2 %", "0.02"].map(|text| parse_fraction(text).ok()), [Some(0.02); 3]);
        assert!(["0%", "2", "101%", "nan", "%"].iter().all(|text| parse_fraction(text).is_err()));
    }

    #[test]
    fn times_read_as_people_type_them() {
        for text in ["90m", "90M", "1h30m", "1.5h", "90 minutes", "01:30:00", "5400"] {
            assert_eq!(parse_duration(text), Ok(Duration::from_secs(5400)), "{text}");
        }
        for text in ["", "soon", "-1s", "1:30", "inf"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
