//! Why a permutation puzzle cannot be built.

/// The most pieces of a permutation puzzle.
pub const MAX_PIECES: usize = 256;
/// The most sides that the pieces have in all.
pub const MAX_SLOTS: usize = 1024;
/// The most moves, with inverses and powers.
pub const MAX_MOVES: usize = 1024;

/// A permutation puzzle that makes no sense, with the offending value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GroupError {
    /// There are no pieces, or too many.
    #[error(
        "a puzzle has 1 to {MAX_PIECES} pieces with at most {MAX_SLOTS} sides in all, which is the limit"
    )]
    Size,
    /// There are too many moves.
    #[error("with inverses and powers there are more than {MAX_MOVES} moves, which is the limit")]
    TooManyMoves,
    /// A move loses or breaks a piece.
    #[error("the move {0} is no permutation of the pieces")]
    NoPermutation(String),
    /// Identical pieces differ in whether their orientation matters, or one has no such orientation.
    #[error("the pieces {piece} of {set} must all have an orientation of the set, or all have ?")]
    Orientation {
        /// The name of the set.
        set: String,
        /// The name of the pieces.
        piece: String,
    },
    /// A rule forbids the start, or names no place.
    #[error("the start is illegal: it has piece {0} where that may not be")]
    IllegalStart(String),
    /// The starts do not go together.
    #[error(transparent)]
    Starts(#[from] crate::puzzle::StartsError),
}
