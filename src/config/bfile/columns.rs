//! Which column of a table has the depths, and which the counts.

use super::check_order;
use super::table::whole_number;
use crate::config::lines::{Line, Problem};
use crate::notation::excerpt;

/// Columns past this many are not looked at.
pub const MAX_COLUMNS: usize = 64;

// The words that name each kind of column.
const DEPTHS: &str = "depth distance dist d n k move length level layer radius ply step turn";
const COUNTS: &str =
    "count cnt a(n) position state configuration permutation element case frequency new";
/// Names that mean the counts only where no column has one of [`COUNTS`].
const LOOSE_COUNTS: &str = "number num size node vertices term value growth unique distinct";
/// Names of running totals.
const RUNNING: &str = "cumulative cumul cum cumsum running accumulated";
/// Words that make a column something worked out from the counts.
const DERIVED: &str =
    "total tot sum percent percentage share fraction ratio rate mod per sec second time";

const NO_COUNTS: &str = "the table has no column with the count of each depth, in whole numbers. \
    Totals may be running totals: if they are the counts, call their column \"count\"";

pub struct Column<'a> {
    /// The column's heading, or the label before each cell; or empty.
    pub name: &'a str,
    pub cells: Vec<&'a str>,
}

impl Column<'_> {
    fn numbers(&self) -> impl Iterator<Item = Option<i64>> {
        self.cells.iter().map(|cell| whole_number(cell)?.try_into().ok())
    }

    pub fn first(&self) -> Option<i64> {
        self.numbers().next()?
    }

    fn varies(&self) -> bool {
        self.cells.iter().any(|cell| *cell != self.cells[0])
    }

    fn has_digits(&self) -> bool {
        self.cells.iter().any(|cell| cell.starts_with(|first: char| first.is_ascii_digit()))
    }

    /// How many cells at the top go up by one.
    fn run(&self) -> usize {
        let expected = |index| self.first()?.checked_add(index);
        let fits = |&(index, n): &(i64, Option<i64>)| n.is_some() && n == expected(index);
        (0..).zip(self.numbers()).take_while(fits).count()
    }

    pub fn starts_upwards(&self) -> bool {
        self.run() >= 2
    }

    pub fn counts_upwards(&self) -> bool {
        self.run() == self.cells.len()
    }

    /// A column with some damaged cells still qualifies, so that no other column is taken instead.
    fn could_be_counts(&self) -> bool {
        // A cell with three decimals may have points between its thousands.
        let is_fraction = |cell: &&str| {
            let decimals = cell.split_once('.').map(|(_, decimals)| decimals);
            let is_plain = |it: &str| it.len() != 3 && it.bytes().all(|byte| byte.is_ascii_digit());
            whole_number(cell).is_none() && decimals.is_some_and(is_plain)
        };
        let is_digits = |cell: &&str| cell.parse::<u64>().is_ok();
        self.cells.iter().any(is_digits)
            && !self.cells.iter().any(is_fraction)
            && !is_derived(self.name)
    }

    fn is_called(&self, words: &str) -> bool {
        has_word(self.name, words) && !is_derived(self.name)
    }
}

fn is_derived(name: &str) -> bool {
    has_word(name, RUNNING) || has_word(name, DERIVED) || name.contains(['%', '/'])
}

/// Whether `name` has one of the space-separated `words`, or its plural.
fn has_word(name: &str, words: &str) -> bool {
    let name = name.to_lowercase();
    let is_listed = |word: &str| {
        words.split(' ').any(|listed| word == listed || word.strip_suffix('s') == Some(listed))
    };
    is_listed(&name) || name.split(|it: char| !it.is_alphanumeric()).any(is_listed)
}

pub fn names_depths(name: &str) -> bool {
    has_word(name, DEPTHS)
}

/// Whether a header may have this name.
pub fn is_known(name: &str) -> bool {
    [DEPTHS, COUNTS, LOOSE_COUNTS, RUNNING].iter().any(|words| has_word(name, words))
}

/// Whether one column is named for depths, and another for counts.
pub fn are_named(columns: &[Column]) -> bool {
    let Some(counts) = columns.iter().position(|it| it.is_called(COUNTS)) else { return false };
    columns.iter().enumerate().any(|(index, it)| index != counts && names_depths(it.name))
}

/// The indices of the depths and of the counts, in a table whose first depth should be `offset`.
pub fn choose(columns: &[Column], offset: i64) -> Result<[usize; 2], String> {
    // A column named for depths is taken even if they are wrong, unless it is a constant, as n may be.
    let merit = |&index: &usize| {
        let column = &columns[index];
        let varies = column.varies() || column.cells.len() == 1;
        let is_named = names_depths(column.name) && !column.is_called(COUNTS) && varies;
        (is_named, column.first() == Some(offset), column.run())
    };
    let numeric = (0..columns.len()).rev().filter(|&index| columns[index].has_digits());
    let depths = numeric.max_by_key(merit).ok_or("the table has no column of depths")?;
    // A table of something else is better told by its depths than by its other columns.
    check_order("table", columns[depths].first().unwrap_or(offset), offset, offset)?;
    let others = |test: &dyn Fn(&Column) -> bool| {
        Vec::from_iter((0..columns.len()).filter(|&index| index != depths && test(&columns[index])))
    };
    let mut choices = others(&|it| it.is_called(COUNTS) && it.has_digits());
    if choices.is_empty() {
        choices = others(&|it| it.is_called(LOOSE_COUNTS) && it.could_be_counts() && it.varies());
    }
    // No other column stands in for one that is named for the counts and has none.
    if choices.is_empty() && others(&|it| it.is_called(COUNTS)).is_empty() {
        choices = others(&|it| it.could_be_counts());
    }
    let describe = |index: usize| match columns[index].name {
        "" => format!("column {}", index + 1),
        name => format!("column {:?}", excerpt(name)),
    };
    match choices[..] {
        [counts] => Ok([depths, counts]),
        [] => Err(NO_COUNTS.into()),
        [one, other, ..] => Err(format!(
            "{} and {} could both be the counts: give the table a header in which only one is \
             \"count\", such as \"depth,count,total\"",
            describe(one),
            describe(other)
        )),
    }
}

/// Refuses two columns whose `header` calls the second something else than the counts.
pub fn refuse_derived(header: Option<&Line>, terms: &[u64]) -> Result<(), Problem> {
    let names_other = |line: &&Line| {
        let words = line.text.split([',', ';', '\t', ' ']);
        let names = words.filter(|name| name.contains(char::is_alphabetic));
        match Vec::from_iter(names.take(MAX_COLUMNS))[..] {
            // A total that falls is no running one.
            [_, second] if has_word(second, "total") && !terms.is_sorted() => false,
            [first, second, ..] => names_depths(first) && is_derived(second),
            _ => false,
        }
    };
    header.filter(names_other).map_or(Ok(()), |line| Err(line.problem(NO_COUNTS)))
}
