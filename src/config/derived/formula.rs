//! A depth that depends on n.

use std::fmt;
use std::str::FromStr;

use crate::config::{MAX_DEPTH, ValueError};

/// A depth of the form `a*n+b`, such as `n-2`, `2n` or `3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DepthFormula {
    factor: i32,
    constant: i32,
}

impl DepthFormula {
    /// The depth n itself.
    pub(super) const N: Self = Self { factor: 1, constant: 0 };

    pub(super) fn at(self, n: usize) -> Result<u32, String> {
        let depth = i128::from(self.factor) * n as i128 + i128::from(self.constant);
        let within = u32::try_from(depth).ok().filter(|&depth| depth <= MAX_DEPTH);
        within.ok_or_else(|| {
            format!("the depth {self} is {depth}, which is not from 0 to {MAX_DEPTH}")
        })
    }
}

impl FromStr for DepthFormula {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let bare = text.to_lowercase().replace(['\u{2212}', '\u{2013}'], "-").replace('-', "+-");
        let add = |sum: Self, term: &str| {
            let words = Vec::from_iter(term.trim_start_matches([' ', '-']).split_whitespace());
            let sign = if term.trim().starts_with('-') { -1 } else { 1 };
            let number = |digits: &str| Some(sign * i32::from(digits.trim().parse::<u16>().ok()?));
            Some(
                match words.join(" ").strip_suffix('n').map(|it| it.trim_end_matches([' ', '*'])) {
                    Some(factor) => {
                        let factor = if factor.is_empty() { sign } else { number(factor)? };
                        Self { factor: sum.factor.checked_add(factor)?, ..sum }
                    }
                    None => Self {
                        constant: sum.constant.checked_add(number(&words.join(" "))?)?,
                        ..sum
                    },
                },
            )
        };
        let mut terms = bare.trim().strip_prefix('+').unwrap_or(&bare).split('+');
        let sum = terms.try_fold(Self { factor: 0, constant: 0 }, add);
        sum.ok_or_else(|| ValueError::new(text, "a depth such as 3, n, n-2 or 2n+1"))
    }
}

impl fmt::Display for DepthFormula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.factor {
            0 => return write!(f, "{}", self.constant),
            1 => write!(f, "n")?,
            factor => write!(f, "{factor}n")?,
        }
        if self.constant == 0 { Ok(()) } else { write!(f, "{:+}", self.constant) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_read_whole_or_not_at_all() {
        let at_10 = |text: &str| text.parse::<DepthFormula>().ok().and_then(|it| it.at(10).ok());
        let right = ["3", "n", "N \u{2212} 2", "2n+1", "2 * n - 3", "12-n", "-1+n"].map(at_10);
        assert_eq!(right, [3, 10, 8, 21, 17, 2, 9].map(Some));
        for wrong in ["", "n/2", "n^2", "n2", "1 2", "n-", "n--1", "k", "1.5n", "n-11", "9999n"] {
            assert_eq!(at_10(wrong), None, "{wrong}");
        }
    }
}
