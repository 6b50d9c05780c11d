//! Why a puzzle or a position cannot be built.

use super::{Cell, Coord, MAX_AXES, Tile};
use crate::puzzle::Metric;

pub(super) type Result<T, E = PuzzleError> = std::result::Result<T, E>;

/// A board, cell or position that makes no sense, with the offending value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PuzzleError {
    /// The text names no board.
    #[error("{0:?} is not a board: write {forms}", forms = super::Board::FORMS)]
    UnreadableBoard(String),
    /// The text is not a list of coordinates.
    #[error("{0:?} is not a cell: write 0-based coordinates such as 0,1,1")]
    UnreadableCoord(String),
    /// The text names no metric.
    #[error("{0:?} is not a metric: write {names}", names = Metric::list())]
    UnknownMetric(String),
    /// A metric of permutation puzzles is asked of a sliding puzzle.
    #[error("the {0} metric is for permutation puzzles")]
    WrongMetric(Metric),
    /// A box has no axis, or too many.
    #[error("a box has 1 to {MAX_AXES} axes, not {0}")]
    AxisCount(usize),
    /// An axis has length zero.
    #[error("an axis of a box is at least 1 cell long")]
    EmptyAxis,
    /// The box is past a stated limit.
    #[error("the board {board} has more than {limit} cells, which is the limit")]
    TooManyCells {
        /// The box, as text.
        board: String,
        /// The most cells allowed.
        limit: usize,
    },
    /// The coordinates name no cell of the board.
    #[error(
        "cell {coord} is not on the board {board}, whose cells have {axes} coordinates counted from 0"
    )]
    OffBoard {
        /// The coordinates given.
        coord: Coord,
        /// The board, as text.
        board: String,
        /// How many axes the board has.
        axes: usize,
    },
    /// A cell of an unbounded board is past the stated limit.
    #[error(
        "cell {coord} is too far out: on an unbounded board, the limit for a coordinate is {limit}"
    )]
    TooFarOut {
        /// The coordinates given.
        coord: Coord,
        /// The largest size of a coordinate.
        limit: u32,
    },
    /// The blank starts on a fixed cell.
    #[error("the blank cannot start on the fixed cell {0}")]
    BlankIsFixed(String),
    /// An unbounded board is given what only a bounded one can have.
    #[error("the {0} has no end, so it can neither wrap nor take a start")]
    Unbounded(String),
    /// The board has no axis by this number that could close up.
    #[error(
        "the board {board} has no axis {axis} to wrap; axes count from 0, and a triangle does not wrap"
    )]
    CannotWrap {
        /// The number given.
        axis: usize,
        /// The board, as text.
        board: String,
    },
    /// An edge is a loop, or leaves the graph.
    #[error("no edge can join cells {} and {}", .0[0].0, .0[1].0)]
    NoEdge([Cell; 2]),
    /// The graph has no vertex by this name.
    #[error("the graph has no vertex {0:?}")]
    NoVertex(String),
    /// The multi-tile metric is asked of an edge list.
    #[error("the multi-tile metric needs a board: an edge list has no straight lines")]
    NoLines,
    /// The start does not fill the board.
    #[error("the start has {found} labels, but the {board} has {cells} cells{detail}")]
    StartLength {
        /// The labels given.
        found: usize,
        /// The board, as text.
        board: String,
        /// How many cells the board has.
        cells: usize,
        /// Which cell has no label, if one has none.
        detail: String,
    },
    /// No cell of the start can hold a blank.
    #[error("the start has no blank: write 0 in some cell, or ? in each cell where it may be")]
    NoBlank,
    /// The cells where the blank may start are not connected.
    #[error("fixed cells part the ? in cell {0} from the first; write 0 where the blank starts")]
    PartedGoal(String),
    /// The starts do not go together.
    #[error(transparent)]
    Starts(#[from] crate::puzzle::StartsError),
    /// The blanks are past a stated limit.
    #[error(
        "{blanks} blanks on this board are past the limit of {modes} ways to place them, with {moves} moves in all"
    )]
    TooManyBlanks {
        /// How many blanks the start has.
        blanks: usize,
        /// The most ways to place the blanks.
        modes: usize,
        /// The most moves from all placements together.
        moves: usize,
    },
    /// One multi-tile move on an unbounded board reaches infinitely many positions.
    #[error("the multi-tile metric needs a box: on the {0} every layer is infinite")]
    InfiniteLayers(String),
    /// A tile stands on two cells.
    #[error("tile {repeated} appears twice, and tile {missing} is missing")]
    RepeatedTile {
        /// The tile seen twice.
        repeated: Tile,
        /// The least tile not seen.
        missing: Tile,
    },
    /// A label is too large for the board.
    #[error("there is no tile {tile} on a board of {cells} cells, and tile {missing} is missing")]
    ForeignTile {
        /// The label given.
        tile: Tile,
        /// The size of the board.
        cells: usize,
        /// The least tile not seen.
        missing: Tile,
    },
    /// A position has no cells, or more than any board.
    #[error("no board has {0} cells")]
    PositionLength(usize),
}
