//! The states of a puzzle as users write them: a name for what each cell or place holds.

use std::collections::HashMap;

use super::pieces::Pieces;
use super::{Kind, Label, Model, Puzzle};

/// Writes and reads the states of one puzzle.
pub struct Names {
    /// For each label, its set and its name: a tile's, or a piece's with `:` and any orientation.
    names: Vec<(usize, String)>,
    /// The set and the first slot of each place.
    places: Vec<(usize, usize)>,
    /// How many places each row of the board, or each set, has.
    rows: Vec<usize>,
    /// On an unbounded board, the start. Cells left out at the end of a state are as in the start.
    rest: Option<Vec<Label>>,
}

/// Why some names are no state of a puzzle.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("the puzzle has {expected} cells or pieces, but the position has {found}")]
    Length { expected: usize, found: usize },
    #[error("{0:?} is no tile or piece of this puzzle")]
    Unknown(String),
}

impl Names {
    pub fn new(puzzle: &Puzzle) -> Self {
        match puzzle.kind() {
            Kind::Sliding(sliding) => {
                let start = sliding.starts().swap_remove(0);
                let rows = sliding.graph().row_lengths();
                Self {
                    names: sliding.label_names().into_iter().map(|name| (0, name.into())).collect(),
                    places: (0..start.len()).map(|cell| (0, cell)).collect(),
                    rows: if rows.is_empty() { vec![start.len()] } else { rows },
                    rest: puzzle.max_depth().map(|_| start),
                }
            }
            Kind::Permutation(permutation) => {
                let name = |(set, piece): (usize, super::Piece)| match piece.twist {
                    None | Some(0) => (set, piece.name),
                    Some(twist) => (set, format!("{}:{twist}", piece.name)),
                };
                let sets = permutation.piece_sets().into_iter().enumerate();
                let places = sets.flat_map(|(at, set)| set.places().map(move |it| (at, it.start)));
                Self {
                    names: permutation.labels().1.into_iter().map(name).collect(),
                    places: places.collect(),
                    rows: permutation.sets().iter().map(|set| set.start.len()).collect(),
                    rest: None,
                }
            }
        }
    }

    pub fn of(&self, label: Label) -> &str {
        &self.names[label.index()].1
    }

    /// Whether some tile or piece has this name.
    pub fn has(&self, name: &str) -> bool {
        let name = name.trim_end_matches(":0");
        self.names.iter().any(|(_, own)| own == name)
    }

    /// How many names a state has.
    pub fn place_count(&self) -> usize {
        self.places.len()
    }

    /// The names in a state, by rows.
    pub fn rows(&self, labels: &[Label]) -> Vec<Vec<String>> {
        let is_home = |rest: &Vec<Label>| {
            labels.iter().zip(rest).rev().take_while(|(own, home)| own == home).count()
        };
        let length = (self.places.len() - self.rest.as_ref().map_or(0, is_home)).max(1);
        let mut names =
            self.places[..length].iter().map(|&(_, slot)| self.of(labels[slot]).to_owned());
        self.rows.iter().map(|&length| names.by_ref().take(length).collect()).collect()
    }

    /// A state on one line.
    pub fn write(&self, labels: &[Label]) -> String {
        self.rows(labels).concat().join(" ")
    }

    /// The label in each slot of the state with these names.
    pub fn read(&self, names: &[String], model: &Model) -> Result<Vec<Label>, NameError> {
        let (expected, found) = (self.places.len(), names.len());
        if found > expected || found < expected && self.rest.is_none() {
            return Err(NameError::Length { expected, found });
        }
        // Most texts that are tried as states fail at once, and need no map.
        if let Some(unknown) = names.first().filter(|name| !self.has(name)) {
            return Err(NameError::Unknown(unknown.clone()));
        }
        let keys = self.names.iter().map(|(set, name)| (*set, name.as_str()));
        let by_name: HashMap<_, _> = keys.zip((0..).map(Label)).collect();
        let (pieces, mut labels) = (Pieces::new(model), model.starts()[0].labels.clone());
        for (&(set, first), name) in self.places.iter().zip(names) {
            let label = by_name.get(&(set, name.trim_end_matches(":0")));
            let label = label.ok_or_else(|| NameError::Unknown(name.clone()))?;
            (0..model.piece_sets()[set].orientations)
                .for_each(|side| labels[first + side] = pieces.turned(*label, side));
        }
        Ok(labels)
    }
}
