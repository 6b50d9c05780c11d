//! The boards that a puzzle can have: a box, part of the hexagonal grid, or part of the plane or of space.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use derive_more::From;
use serde::{Deserialize, Serialize};

use super::{Coord, PuzzleError, Shape};

/// The most cells of a board whose layers can be counted.
pub const MAX_COUNTED_CELLS: usize = 256;
/// The deepest layer that can be counted on a plane.
pub const MAX_PLANAR_DEPTH: u32 = 30;
/// The deepest layer that can be counted in the octant and in space.
pub const MAX_SPATIAL_DEPTH: u32 = 18;
/// The largest coordinate of a start or fixed cell on an unbounded board.
const MAX_COORDINATE: u32 = 1000;
/// No search gets this far, so an unbounded axis can end here and sums never overflow.
const HORIZON: i32 = 1_000_000;

/// The cells that exist. On all but boxes, the octant and space, a cell is (row, column).
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, From)]
#[serde(try_from = "String", into = "String")]
pub enum Board {
    /// A finite box.
    #[from]
    Box(Shape),
    /// Rows and columns from 0 upwards.
    QuarterPlane,
    /// Rows from 0 upwards, and every column.
    HalfPlane,
    /// Every row and column.
    Plane,
    /// Three coordinates from 0 upwards.
    Octant,
    /// Any three coordinates.
    Space,
    /// Rows and columns, where (r, c) also touches (r + 1, c - 1).
    Hex([usize; 2]),
    /// The part of the hexagonal grid with r + c below this number.
    Triangle(usize),
}

impl Board {
    /// The ways to write a board, for help and messages.
    pub(crate) const FORMS: &str = "a box such as 3x3x3, hex:3x4, triangle:4, quarter-plane, half-plane, plane, octant or space";
    /// The boards that have a name and no size.
    pub(crate) const NAMED: [Self; 5] =
        [Self::QuarterPlane, Self::HalfPlane, Self::Plane, Self::Octant, Self::Space];

    /// The box, if the board is one.
    pub fn shape(&self) -> Option<&Shape> {
        if let Self::Box(shape) = self { Some(shape) } else { None }
    }

    /// How many coordinates a cell has.
    pub fn axis_count(&self) -> usize {
        match self {
            Self::Box(shape) => shape.axes().len(),
            Self::Octant | Self::Space => 3,
            _ => 2,
        }
    }

    /// The smallest box that holds the board, unless the board is unbounded.
    pub(crate) fn bounds(&self) -> Option<Shape> {
        match *self {
            Self::Hex(sides) => Shape::new(&sides).ok(),
            Self::Triangle(side) => Shape::new(&[side; 2]).ok(),
            _ => self.shape().cloned(),
        }
    }

    /// Whether cells touch along the axes, and in no other direction.
    pub(crate) fn is_square_lattice(&self) -> bool {
        self.directions().len() == self.axis_count()
    }

    /// The steps from a cell to its neighbours, one of each opposite pair.
    pub(super) fn directions(&self) -> Vec<Coord> {
        let origin = Coord::origin(self.axis_count());
        let diagonal = matches!(self, Self::Hex(_) | Self::Triangle(_)).then(|| [1, -1].into());
        (0..self.axis_count()).map(|axis| origin.shifted(axis, 1)).chain(diagonal).collect()
    }

    /// Whether the two ends of an axis can be joined.
    pub(super) fn can_wrap(&self, axis: usize) -> bool {
        axis < self.axis_count() && !matches!(self, Self::Triangle(_))
    }

    /// Fails unless a user may name the cell at these coordinates.
    pub(super) fn check(&self, coord: &Coord) -> Result<(), PuzzleError> {
        let is_far = coord.0.iter().any(|value| value.unsigned_abs() > MAX_COORDINATE);
        let (board, axes) = (self.to_string(), self.axis_count());
        if is_far && self.max_depth().is_some() {
            Err(PuzzleError::TooFarOut { coord: coord.clone(), limit: MAX_COORDINATE })
        } else if !self.contains(coord) {
            Err(PuzzleError::OffBoard { coord: coord.clone(), board, axes })
        } else {
            Ok(())
        }
    }

    /// The deepest layer that can be counted, if the board is unbounded.
    pub(crate) fn max_depth(&self) -> Option<u32> {
        match self {
            Self::Box(_) | Self::Hex(_) | Self::Triangle(_) => None,
            Self::QuarterPlane | Self::HalfPlane | Self::Plane => Some(MAX_PLANAR_DEPTH),
            Self::Octant | Self::Space => Some(MAX_SPATIAL_DEPTH),
        }
    }

    /// Whether the board has a cell at these coordinates.
    pub fn contains(&self, coord: &Coord) -> bool {
        coord.0.len() == self.axis_count()
            && coord.0.iter().enumerate().all(|(axis, value)| self.extent(axis).contains(value))
            && !matches!(*self, Self::Triangle(side) if coord.0[0] + coord.0[1] >= side as i32)
    }

    /// How far the board reaches from `coord` down and up `axis`; `None` is without end.
    pub(super) fn room(&self, coord: &Coord, axis: usize) -> [Option<i32>; 2] {
        let (low, high) = self.extent(axis).into_inner();
        let value = coord.0[axis];
        [(low > -HORIZON).then_some(value - low), (high < HORIZON).then_some(high - value)]
    }

    fn extent(&self, axis: usize) -> RangeInclusive<i32> {
        match (self, axis) {
            (Self::Box(shape), _) => 0..=shape.axes()[axis] as i32 - 1,
            (Self::Hex(sides), _) => 0..=sides[axis] as i32 - 1,
            (Self::Triangle(side), _) => 0..=*side as i32 - 1,
            (Self::QuarterPlane | Self::Octant, _) | (Self::HalfPlane, 0) => 0..=HORIZON,
            (Self::HalfPlane | Self::Plane | Self::Space, _) => -HORIZON..=HORIZON,
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Box(shape) => shape.fmt(f),
            Self::QuarterPlane => f.pad("quarter-plane"),
            Self::HalfPlane => f.pad("half-plane"),
            Self::Plane => f.pad("plane"),
            Self::Octant => f.pad("octant"),
            Self::Space => f.pad("space"),
            Self::Hex([rows, columns]) => f.pad(&format!("hex:{rows}x{columns}")),
            Self::Triangle(side) => f.pad(&format!("triangle:{side}")),
        }
    }
}

impl FromStr for Board {
    type Err = PuzzleError;

    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        let lower = text.trim().to_lowercase();
        let after =
            |name: &str| Some(lower.strip_prefix(name)?.trim_start_matches([':', ' ', '-']));
        let size = |name: &str| after(name).map(str::parse::<Shape>).transpose();
        let hexagonal = match (size("hex")?, size("triangle")?) {
            (Some(shape), _) => shape.axes().try_into().ok().map(Self::Hex),
            (_, Some(shape)) if shape.axes().len() == 1 => Some(Self::Triangle(shape.axes()[0])),
            _ => None,
        };
        let bare = |name: &str| name.replace(['-', '_', ' '], "");
        let named = Self::NAMED.into_iter().find(|board| bare(&board.to_string()) == bare(&lower));
        hexagonal.or(named).map_or_else(|| text.parse().map(Self::Box), Ok)
    }
}

impl TryFrom<String> for Board {
    type Error = PuzzleError;

    fn try_from(text: String) -> Result<Self, PuzzleError> {
        text.parse()
    }
}

impl From<Board> for String {
    fn from(board: Board) -> Self {
        board.to_string()
    }
}
