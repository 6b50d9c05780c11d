//! The positions of a box, as people type them.
//!
//! The cells of a text may be *spelled* in a few ways: a word or a character for each tile, after up
//! to two numbers that say which position it is. The blank may be a sign, an empty cell, the number of
//! cells, or left out at the end. Every spelling uses all of the text, and the first that is a position
//! wins. If no spelling is a position, the plainest one gives the error.

use super::error::{NotationError, Result};
use crate::notation::grid::{Cells, content, is_serial};
use crate::puzzle::{Position, Shape, Tile};

/// The most tiles that a character each can spell: the digits, and the letters before x.
const MOST_SPELLED: usize = 33;

pub fn read_position(text: &str, board: Option<&Shape>) -> Result<(Shape, Position)> {
    read(text, board.map(Shape::cell_count), |cells| shape(cells, board))
        .or_else(|error| after_size_line(text, board).ok_or(error))
}

/// The box that the rows of a text show, whatever its tiles.
pub fn read_shape(text: &str) -> Result<Shape> {
    read_position(text, None).map(|(shape, _)| shape).or_else(|error| {
        let cells = without_empty_cells(Cells::parse(text)?);
        if cells.rows.is_empty() {
            return Err(error);
        }
        shape(&spelled_out(&cells).unwrap_or(cells), None)
    })
}

/// The tiles of a position of so many cells, whatever its rows.
pub(super) fn read_flat(text: &str, count: usize) -> Result<Vec<Tile>> {
    let board = Shape::new(&[count])?;
    let flat = read(text, Some(count), |cells| check_count(&board, cells.words().count()));
    let position = flat.map(|(_, position)| position).or_else(|error| {
        let sized = after_size_line(text, None).filter(|(shape, _)| shape.cell_count() == count);
        sized.map(|(_, position)| position).ok_or(error)
    });
    Ok(position?.tiles().to_vec())
}

/// Whether the tiles of a text have only letters for names.
pub fn has_letters(text: &str) -> bool {
    Cells::parse(text).is_ok_and(|cells| is_alphabet(&cells))
}

fn is_alphabet(cells: &Cells) -> bool {
    cells.words().all(|word| word.chars().all(|it| it.is_ascii_alphabetic() || is_blank_sign(it)))
}

/// The position after a first line that gives its size: `3`, `2 3` or `2x3`.
fn after_size_line(text: &str, board: Option<&Shape>) -> Option<(Shape, Position)> {
    let (first, rest) = text.trim_start().split_once('\n')?;
    let lengths =
        content(first).split(['x', 'X', '×', ' ', '\t', ',', ';']).filter(|it| !it.is_empty());
    let mut axes = lengths.map(|length| length.parse().ok()).collect::<Option<Vec<usize>>>()?;
    if let [side] = axes[..] {
        axes.push(side);
    }
    // Two numbers may be the rows and the columns, or the width and the height.
    let is_ordered =
        first.contains(['x', 'X', '×']) || axes.iter().all(|&length| length == axes[0]);
    if !is_ordered && board.is_none() && Cells::parse(rest).ok()?.rows.len() < 2 {
        return None;
    }
    let shapes =
        [axes.clone(), axes.into_iter().rev().collect()].map(|axes| Shape::new(&axes).ok());
    let mut shapes =
        shapes.into_iter().flatten().filter(|it| board.is_none_or(|board| board == it));
    shapes.find_map(|it| read(rest, Some(it.cell_count()), |cells| shape(cells, Some(&it))).ok())
}

/// The position in `text`, and what `shape` makes of its cells, of which there may be a known `count`.
fn read<T>(
    text: &str,
    count: Option<usize>,
    shape: impl Fn(&Cells) -> Result<T>,
) -> Result<(T, Position)> {
    let all = Cells::parse(text)?;
    let Some(first_row) = all.rows.first().filter(|_| all.words().next().is_some()) else {
        return Err(NotationError::Empty);
    };
    let position = |cells: &Cells| {
        let cells = with_blank(cells.clone(), count);
        let tiles = tiles(&cells)?;
        Ok((shape(&cells)?, Position::new(tiles)?))
    };
    // A whole position of unclear shape must not pass for a smaller one with a number before it.
    let numbers = all.words().map(|word| tile(word).ok()).collect::<Option<Vec<_>>>();
    let is_whole = count.is_none() && numbers.is_some_and(|tiles| Position::new(tiles).is_ok());
    let is_one_line = text.lines().filter(|line| !content(line).is_empty()).count() == 1;
    // A longer number may spell a position itself.
    let serials =
        first_row.iter().take(2).take_while(|word| is_serial(word) && word.len() < 6).count();
    let most_skipped = if is_one_line && !is_whole { serials.min(first_row.len() - 1) } else { 0 };
    let spellings = (0..=most_skipped).flat_map(|skipped| {
        let mut cells = all.clone();
        cells.rows[0].drain(..skipped);
        let spelled = spelled_out(&cells);
        // Any row that ends in a blank would pass for two numbers and a box of one cell.
        let is_large_enough = move |cells: &Cells| skipped == 0 || cells.words().count() > 3;
        [Some(cells), spelled].into_iter().flatten().filter(is_large_enough)
    });
    let plainest = || position(&spelled_out(&all).unwrap_or(all.clone()));
    spellings.map(|cells| position(&cells)).find(Result::is_ok).unwrap_or_else(plainest)
}

/// The cells with a blank for the only empty one or after the last, if none is written and one is lacking.
fn with_blank(mut cells: Cells, count: Option<usize>) -> Cells {
    // Where the last cell is empty, the blank is left out at the end.
    while cells.rows.last_mut().and_then(|row| row.pop_if(|word| word.is_empty())).is_some() {}
    if cells.words().any(is_blank) {
        return without_empty_cells(cells);
    }
    let empty_cells = cells.rows.iter_mut().flatten().filter(|word| word.is_empty());
    if let [empty] = &mut Vec::from_iter(empty_cells)[..] {
        **empty = "0";
        return cells;
    }
    let mut cells = without_empty_cells(cells);
    let found = cells.words().count();
    let lacks_last = match &cells.rows[..] {
        _ if count.is_some() => count == Some(found + 1),
        [first, .., last] => last.len() + 1 == first.len(),
        _ => found > 1 && (found + 1).isqrt().pow(2) == found + 1,
    };
    cells.rows.last_mut().into_iter().filter(|_| lacks_last).for_each(|row| row.push("0"));
    cells
}

fn without_empty_cells(mut cells: Cells) -> Cells {
    cells.rows.iter_mut().for_each(|row| row.retain(|word| !word.is_empty()));
    cells
}

/// A cell for each character, if the position may be written so: `123/456/78_`, `123456789ABCDE-F`
/// or `dacgbfeh.`. Each word is then a row.
fn spelled_out<'a>(cells: &Cells<'a>) -> Option<Cells<'a>> {
    let is_run = |word: &str| {
        word.len() > 1 && word.chars().all(|it| it.is_ascii_alphanumeric() || is_blank_sign(it))
    };
    let has_padding = cells.words().filter(|word| word.starts_with('0')).count() > 1;
    let most = if cells.words().any(|word| word.contains(['A', 'a'])) { MOST_SPELLED } else { 10 };
    let length: usize = cells.words().map(str::len).sum();
    if length > most || has_padding || !cells.words().all(is_run) {
        return None;
    }
    let rows: Vec<Vec<_>> =
        cells.words().map(|word| (0..word.len()).map(|at| &word[at..=at]).collect()).collect();
    let mut words = cells.rows.iter().map(|row| row.iter().filter(|word| !word.is_empty()).count());
    let layers = cells.layers.iter().map(|&rows| words.by_ref().take(rows).sum()).collect();
    let paragraphs =
        if rows.len() == cells.rows.len() { cells.paragraphs.clone() } else { Vec::new() };
    Some(Cells { rows, layers, paragraphs })
}

/// The tile in each cell. Letters alone count from a = 1, and among digits from A = 10.
fn tiles(cells: &Cells) -> Result<Vec<Tile>> {
    let is_x = |word: &str| word.eq_ignore_ascii_case("x");
    let has_other_blank = cells.words().any(|word| is_blank(word) && !is_x(word));
    let (is_alphabet, count) = (is_alphabet(cells), cells.words().count());
    let one = |word: &str| {
        let letter =
            u16::from_str_radix(word, 36).ok().filter(|&value| word.len() == 1 && value > 9);
        let number = letter.map(|value| if is_alphabet { value - 9 } else { value });
        // With 25 cells, x is the last letter, and another sign the blank.
        let number =
            number.filter(|&it| usize::from(it) < count && (has_other_blank || !is_x(word)));
        number.map_or_else(|| tile(word), |number| Ok(Tile(number)))
    };
    let mut tiles = cells.words().map(one).collect::<Result<Vec<_>, _>>()?;
    if !tiles.contains(&Tile::BLANK) {
        tiles.iter_mut().filter(|tile| tile.index() == count).for_each(|tile| *tile = Tile::BLANK);
    }
    Ok(tiles)
}

pub fn check_count(board: &Shape, found: usize) -> Result<()> {
    if board.cell_count() == found {
        return Ok(());
    }
    Err(NotationError::WrongCount { board: board.clone(), found })
}

fn is_blank_sign(letter: char) -> bool {
    "0_-xX.*".contains(letter)
}

pub(super) fn is_blank(word: &str) -> bool {
    tile(word) == Ok(Tile::BLANK)
}

/// Whether a word looks like a whole position with a character for each tile, even with a typo.
pub(super) fn looks_spelled(word: &str) -> bool {
    let has_most =
        |first: &str| first.chars().filter(|&it| word.to_lowercase().contains(it)).count() >= 6;
    has_most("12345678") || has_most("abcdefgh") && word.contains(is_blank_sign)
}

/// The tile of a number, or of a sign for the blank.
pub(super) fn tile(word: &str) -> Result<Tile> {
    if word.chars().all(|letter| is_blank_sign(letter) || "–—".contains(letter)) {
        return Ok(Tile::BLANK);
    }
    // Spreadsheets and numeric libraries write 7 as 7.0 or 7E+00.
    let number = word.parse::<f64>().ok().filter(|&number| f64::from(number as u16) == number);
    number.map(|number| Tile(number as u16)).ok_or_else(|| NotationError::NotATile(word.to_owned()))
}

fn shape(cells: &Cells, board: Option<&Shape>) -> Result<Shape> {
    let Cells { rows, layers, paragraphs } = cells;
    let (count, width) = (cells.words().count(), rows[0].len());
    if let Some(row) = rows.iter().position(|row| row.len() != width) {
        let found = rows[row].len();
        return Err(NotationError::Ragged { row: row + 1, found, expected: width });
    } else if let Some(board) = board {
        check_count(board, count)?;
        let axes = board.axes();
        if !(0..=axes.len()).any(|axis| axes[axis..].iter().product::<usize>() == width) {
            return Err(NotationError::WrongWidth { board: board.clone(), found: width });
        }
        return Ok(board.clone());
    }
    let are_equal = |runs: &[usize]| runs.iter().all(|&length| length == runs[0]);
    let axes = match (layers.len(), rows.len()) {
        (1, 1) if count.isqrt().pow(2) == count => vec![count.isqrt(); 2],
        (1, _) if are_equal(paragraphs) && (2..rows.len()).contains(&paragraphs.len()) => {
            return Err(NotationError::EmptyLines);
        }
        (1, 2..) if width > 1 => vec![rows.len(), width],
        (2.., _) if are_equal(layers) => vec![layers.len(), layers[0], width],
        _ => return Err(NotationError::UnclearShape(count)),
    };
    Ok(Shape::new(&axes)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::reading::PositionsFile;

    fn read(text: &str, board: Option<&str>) -> String {
        let board = board.map(|board| board.parse().unwrap());
        match read_position(text, board.as_ref()) {
            Ok((shape, position)) => format!("{shape}: {position}"),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_position_reads_as_people_type_it() {
        for text in [
            "1 2 3 / 4 0 5",
            "1,2,3/4,_,5",
            "[[1, 2, 3], [4, 0, 5]]",
            "[\n  [1, 2, 3],\n  [4, 0, 5]\n]",
            "((1,2,3),(4,x,5))",
            "[1 2 3; 4 - 5]",
            "1;2;3\n4;X;5\n",
            "# mine\n1\t2\t3\r\n# more\n4\t__\t5 # last",
            "+-+-+-+\n|1|2|3|\n+-+-+-+\n|4|-|5|\n+-+-+-+",
            "1 2 3\n\n4 0 5",
            "\"1\",\"2\",\"3\"\n4.0,0.0,5.0",
            "01 02 03 | 04 00 05",
            "```\n1E+00,2,3\n4,0.000e+00,5\n```",
            "123/4_5",
            "123 405",
        ] {
            assert_eq!(read(text, None), "2x3: 1 2 3 4 0 5", "{text}");
            let found =
                PositionsFile::parse(text).unwrap().read(None, |it| read_position(it, None));
            assert_eq!(found.unwrap().len(), 1, "{text}");
        }
    }

    #[test]
    fn every_way_to_print_a_position_reads_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let side = rng.usize(3..=5);
            let mut tiles: Vec<_> = (0..side * side).collect();
            rng.shuffle(&mut tiles);
            let (is_spelled, is_flat) = (rng.u8(..4) == 0, rng.bool());
            let between = if is_spelled { "" } else { [" ", ",", ", ", ";", "\t"][rng.usize(..5)] };
            let cells = (side * side).to_string();
            let blanks = ["0", "_", "-", ".", "*", "x", &cells, ""];
            let blank = blanks[rng.usize(
                ..if is_spelled {
                    6
                } else if between == " " {
                    7
                } else {
                    8
                },
            )];
            let name = |&tile: &usize| match tile {
                0 => blank.to_owned(),
                _ if is_spelled => {
                    char::from_digit(tile as u32, 36).unwrap().to_ascii_uppercase().into()
                }
                _ => tile.to_string(),
            };
            let rows =
                tiles.chunks(side).map(|row| Vec::from_iter(row.iter().map(name)).join(between));
            let rows: Vec<_> = rows.collect();
            let text = match rng.u8(..3) {
                0 if is_flat && !blank.is_empty() => {
                    format!("{} 57 {}", rng.u8(..), rows.join(between))
                }
                _ if is_flat => rows.join(between),
                0 if !blank.is_empty() => {
                    format!("np.array([[{}]], dtype=int8)", rows.join("], ["))
                }
                _ => rows.join(["/", "\n"][rng.usize(..2)]),
            };
            let clean = Vec::from_iter(tiles.iter().map(usize::to_string)).join(" ");
            assert_eq!(read(&text, None), format!("{side}x{side}: {clean}"), "{text:?}");
        }
        assert_eq!(read("1 2 3 4 5 6 8 7", None), "3x3: 1 2 3 4 5 6 8 7 0");
        assert_eq!(read("-123456789AB", Some("3x4")), "3x4: 0 1 2 3 4 5 6 7 8 9 10 11");
    }

    #[test]
    fn the_shape_is_taken_only_where_it_is_evident() {
        assert_eq!(read("1 2 3 0", None), "2x2: 1 2 3 0");
        assert_eq!(read("1 2\n\n3 4\n5 0", None), "3x2: 1 2 3 4 5 0");
        assert_eq!(read("01 02 03 00", None), "2x2: 1 2 3 0");
        assert_eq!(read("1 2 3 0", Some("1x4")), "1x4: 1 2 3 0");
        for cube in ["1 2/3 4//5 6/7 0", "[[[1,2],[3,4]],[[5,6],[7,0]]]"] {
            assert_eq!(read(cube, None), "2x2x2: 1 2 3 4 5 6 7 0");
        }
        for unclear in ["1 2 3 4 5 6 7 0", "1 2\n3 4\n\n5 6\n7 0", "1\n2\n3\n4\n5\n6\n7\n0"] {
            assert!(read(unclear, None).contains("--board"), "{unclear}");
            assert_eq!(read(unclear, Some("2x2x2")), "2x2x2: 1 2 3 4 5 6 7 0");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        assert_eq!(read("1 2 2 0", None), "tile 2 appears twice, and tile 3 is missing");
        assert_eq!(read("1 2 3 / 4 0", None), "row 2 has 2 cells, but row 1 has 3");
        assert!(read("1 2 -3 0", None).starts_with("\"-3\" is not a tile"));
        assert!(read("1 2 3 / 4 0 5", Some("3x2")).starts_with("rows of 3 cells do not fit"));
        assert!(read("1 2 0", Some("2x2")).ends_with("4 cells, but the position has 3"));
        assert!(read("#REF!,2,3,0", None).starts_with("\"#REF!\" is not a tile"));
        assert!(read("1 2 3.5 0", None).starts_with("\"3.5\" is not a tile"));
        assert_eq!(read(" [] ", None), "no position is given");
    }

    #[test]
    fn letters_and_a_size_line_are_read() {
        for text in
            ["abc/d.e", "A B C\nD x E", "2 3\n1 2 3\n4 0 5", "3 2\n123\n405", "2x3\n1 2 3 4 0 5"]
        {
            assert_eq!(read(text, None), "2x3: 1 2 3 4 0 5", "{text}");
        }
        assert!(read("abcdefghijklmnopqrstuvwx.", None).ends_with("22 23 24 0"));
        assert_eq!(read("3 2\n1 0", None), "2x2: 3 2 1 0");
        for wrong in
            ["4\n1 2 3\n4 0 5\n6 7 8", "2 3\n1 2 3 4 0 5", "[1 2 3 0", "1 2] 3 0", "go 1 2 3 0"]
        {
            assert!(read_position(wrong, None).is_err(), "{wrong}");
        }
    }
}
