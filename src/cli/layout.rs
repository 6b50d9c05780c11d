//! Laying text out for people.

/// Rows as lines under any headings, with the columns lined up. `alignment` has a `<` or a `>` for each column, and
/// its last letter serves for any more.
pub fn columns(
    alignment: &str,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let headings =
        (!headings.is_empty()).then(|| headings.iter().map(|&name| name.into()).collect());
    let rows = Vec::from_iter(headings.into_iter().chain(rows));
    let column = |at: usize| rows.iter().filter_map(move |row| row.get(at));
    let width = |at| column(at).map(|text| text.chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let sides = alignment.chars().chain(alignment.chars().last().into_iter().cycle());
        let cells = row.iter().zip(&widths).zip(sides).map(|((text, &width), side)| match side {
            '>' => format!("{text:>width$}  "),
            _ => format!("{text:<width$}  "),
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// A result as one line of JSON.
pub fn json_line(result: &impl serde::Serialize) -> String {
    serde_json::to_string(result).unwrap_or_default() + "\n"
}
