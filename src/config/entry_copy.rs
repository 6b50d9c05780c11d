//! What a copy of an OEIS entry says of itself: its date, and how far its terms go.

use serde::{Deserialize, Serialize};

use super::ANumber;

/// The `[entry]` section of a config, or the same facts from an entry in its internal format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "the section [entry]")]
pub struct EntryCopy {
    /// The day up to which the copy is known to be current, such as `2025-09-24`.
    pub as_of: Option<String>,
    /// The n of the last term of the entry's Data line.
    pub data_to: Option<usize>,
    /// The n of the last term of the entry's b-file, if someone has uploaded one.
    pub b_file_to: Option<usize>,
    /// Who uploaded that b-file.
    pub b_file_by: Option<String>,
    /// Who may have more terms, though that could not be confirmed.
    pub caution: Option<String>,
}

impl EntryCopy {
    /// The keys of the section `[entry]`.
    pub(super) const KEYS: &[&str] = &["as-of", "data-to", "b-file-to", "b-file-by", "caution"];

    /// The A-number in `text`, if that is an entry in its internal format.
    pub fn number_in(text: &str) -> Option<ANumber> {
        let mut lines = tagged(text, "%I").chain(tagged(text, "%S"));
        lines.find_map(|rest| rest.split_whitespace().next()?.parse().ok())
    }

    /// The copy in `text`, if that is an entry in its internal format. Its Data line ends at
    /// a(`data_to`).
    pub(super) fn read(text: &str, data_to: usize) -> Option<Self> {
        tagged(text, "%S").next()?;
        let id = Self::number_in(text);
        let (b_file_by, b_file_to) =
            tagged(text, "%H").find_map(|link| b_file_link(link, id?)).unzip();
        let b_file_to = b_file_to.flatten();
        Some(Self { data_to: Some(data_to), b_file_to, b_file_by, ..Self::default() })
    }

    /// Whether the entry links a b-file without saying how many terms the b-file has.
    pub fn hides_terms(&self) -> bool {
        self.b_file_by.is_some() && self.b_file_to.is_none()
    }
}

/// What follows `tag` on each line that starts with it.
fn tagged<'a>(text: &'a str, tag: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.trim().strip_prefix(tag))
}

/// The author of a link to the entry's own b-file, and the last n if the link is such as
/// `A092113 Sean A. Irvine, <a href="/A092113/b092113.txt">Table of n, a(n) for n = 1..97</a>`.
/// A triangle's link may count rows instead.
fn b_file_link(link: &str, id: ANumber) -> Option<(String, Option<usize>)> {
    let (author, anchor) = link.split_once("<a ")?;
    let (_, title) = anchor.split_once(&id.b_file_name())?.1.split_once('>')?;
    let title = title.split("</a>").next()?.replace(' ', "").to_lowercase();
    let last = || {
        let (_, last) = title.strip_prefix("tableofn,a(n)forn=")?.split_once("..")?;
        last.split('(').next()?.trim_matches('.').parse().ok()
    };
    let author = author.trim().trim_start_matches(&id.to_string());
    Some((author.trim_matches([' ', ',', '_']).to_owned(), last()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_gives_its_number_and_its_own_b_file() {
        let text = "%I A092113 #25 Dec 24 2023 01:10:19\n%S A092113 1,1,1\n\
            %H A092113 N. N., <a href=\"/A000001/b000001.txt\">Table for n = 1..5000</a>\n\
            %H A092113 Sean A. Irvine, <a href=\"/A092113/b092113.txt\">Table of n, a(n) for \
            n = 1..97</a> (terms 1..68 from Martin Renner)\n";
        let copy = EntryCopy::read(text, 3).unwrap();
        assert_eq!(EntryCopy::number_in(text), "A092113".parse().ok());
        assert_eq!((copy.b_file_to, copy.b_file_by.as_deref()), (Some(97), Some("Sean A. Irvine")));
        let titled = |title| {
            EntryCopy::read(&text.replace("Table of n, a(n) for n = 1..97", title), 3).unwrap()
        };
        assert_eq!(titled("Table of n, a(n) for n=1..97 (terms 1..68 from N. N.)"), copy);
        for title in ["Rows n = 1..12 of triangle, flattened", "Table of n, a(n) for n = 1..1,000"]
        {
            assert!(titled(title).hides_terms(), "{title}");
        }
        assert_eq!(EntryCopy::read("0 1\n1 3\n", 1), None);
    }
}
