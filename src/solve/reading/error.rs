//! Why a text or a file is not what it should be.

use std::fmt::Display;

use crate::notation::{MoveError, SyntaxError};
use crate::puzzle::{PuzzleError, Shape};

pub(super) type Result<T, E = NotationError> = std::result::Result<T, E>;
/// What reading a file gives.
pub(super) type Positions<T> = Result<Vec<T>, LineError>;

/// Why a text is not a position.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// There are no tiles.
    #[error("no position is given")]
    Empty,
    /// The text is in no known notation.
    #[error("expected {expected}, but found {}", if word.is_empty() { "the end".into() } else { format!("{word:?}") })]
    Syntax {
        /// The line of the text, from 1.
        line: usize,
        /// The word at fault, or nothing at the end of the text.
        word: String,
        /// What the notation allows in that place.
        expected: String,
    },
    /// A word is neither a number nor a blank.
    #[error("{0:?} is not a tile: write a number, or 0, _, -, ., * or x for the blank")]
    NotATile(String),
    /// The rows differ in length.
    #[error("row {row} has {found} cells, but row 1 has {expected}")]
    Ragged {
        /// The row, counted from 1.
        row: usize,
        /// The row's length.
        found: usize,
        /// The length of the first row.
        expected: usize,
    },
    /// The text could mean several boxes.
    #[error("the shape of these {0} cells is not evident: give --board, or put / between rows")]
    UnclearShape(usize),
    /// Empty lines divide the rows evenly.
    #[error("an empty line may part the layers of a box, or be a mistake: give --board")]
    EmptyLines,
    /// The position does not fill the box.
    #[error("the board {board} has {} cells, but the position has {found}", board.cell_count())]
    WrongCount {
        /// The box.
        board: Shape,
        /// The cells given.
        found: usize,
    },
    /// The rows are not the box's.
    #[error("rows of {found} cells do not fit the board {board}, whose last number is its width")]
    WrongWidth {
        /// The box.
        board: Shape,
        /// The length of the rows given.
        found: usize,
    },
    /// The words do not name the tiles or the pieces of the puzzle.
    #[error("{0}")]
    Names(String),
    /// One word names no tile, piece or move, or a move that cannot be made.
    #[error("{problem}")]
    Word {
        /// The word at fault.
        word: String,
        /// What is wrong, with the word in it.
        problem: String,
    },
    /// A tile is repeated or missing, or the box is too large.
    #[error(transparent)]
    Puzzle(#[from] PuzzleError),
}

impl From<SyntaxError> for NotationError {
    fn from(SyntaxError { line, word, expected }: SyntaxError) -> Self {
        Self::Syntax { line, word, expected }
    }
}

impl From<MoveError> for NotationError {
    fn from(error: MoveError) -> Self {
        match error {
            MoveError::Syntax(error) => error.into(),
            MoveError::Unknown { ref name, .. } => {
                Self::Word { word: name.clone(), problem: error.to_string() }
            }
            other => Self::Names(other.to_string()),
        }
    }
}

/// What is wrong with a file of positions, and on which line.
#[derive(Debug)]
pub struct LineError {
    pub line: Option<usize>,
    pub problem: String,
}

impl LineError {
    pub fn at(line: usize, problem: impl Display) -> Self {
        Self { line: Some(line), problem: problem.to_string() }
    }

    /// The error of a position whose `text` starts on line `first`.
    pub(super) fn within(first: usize, text: &str, error: NotationError) -> Self {
        let has = |word: &str| text.lines().position(|line| line.contains(word));
        let later = match &error {
            NotationError::Syntax { line, .. } => Some(line - 1),
            NotationError::NotATile(word) | NotationError::Word { word, .. } => has(word),
            _ => None,
        };
        Self::at(first + later.unwrap_or(0), error)
    }
}
