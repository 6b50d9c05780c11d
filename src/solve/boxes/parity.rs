//! Whether a position can reach its goal, and why.
//!
//! An inversion is a pair of tiles in the opposite order to the goal's, read row by row. A move
//! along an axis whose neighbours are s cells apart takes one tile past s - 1 others, so it
//! changes the parity of the inversions exactly when s is even. The inversions plus the blank's
//! distance from its goal along such axes therefore keep their parity, and every position where
//! that is even can be solved, unless the box is a single row.

use super::Homes;
use crate::notation::figures::plural;
use crate::solve::Solvability;

impl Homes<'_> {
    /// Whether the position can be solved, with the reason.
    pub fn parity(&self) -> Solvability {
        let (shape, mut tiles) = (self.shape, self.homes.clone());
        tiles.remove(self.blank.index());
        let lesser_after = |at: usize| tiles[at..].iter().filter(|&&tile| tile < tiles[at]).count();
        let inversions: usize = (0..tiles.len()).map(lesser_after).sum();
        let (here, there) = (shape.coord(self.blank), shape.coord(self.blank_home));
        let even = shape.strides().into_iter().enumerate().filter(|(_, stride)| stride % 2 == 0);
        let away: usize = even.map(|(axis, _)| here.0[axis].abs_diff(there.0[axis]) as usize).sum();
        let is_solvable =
            if shape.is_line() { inversions == 0 } else { (inversions + away).is_multiple_of(2) };
        let (parity, row) = (if is_solvable { "even" } else { "odd" }, here.0[0] + 1);
        let blank = match shape.axes() {
            _ if shape.is_line() => "; in a single row no tile can pass another".to_owned(),
            [_, width] if width % 2 == 1 => format!(
                ", which is {parity}; the blank is in row {row}, which does not count when the width is odd"
            ),
            [_, _] => format!(
                ", and the blank in row {row} is {} from its goal; the sum is {parity}",
                plural(away, "row")
            ),
            _ => format!(
                ", and the blank is {} from its goal across rows and layers of even size; the sum is {parity}",
                plural(away, "step")
            ),
        };
        Solvability { is_solvable, reason: Some(plural(inversions, "inversion") + &blank) }
    }
}
