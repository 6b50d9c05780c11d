//! Playing moves on a position, which every solution must pass. No search shares this code.

use itertools::Itertools;

use super::{Notation, Rules};
use crate::puzzle::{Cell, Kind, Label, Slide, slides};

/// A move of any puzzle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Slide(Slide),
    /// The move of a permutation puzzle that has this number.
    Turn(u32),
}

/// A position on which moves are played.
pub struct Replay<'a> {
    rules: &'a Rules,
    pub labels: Vec<Label>,
    /// The cells of the blanks, in order.
    blanks: Vec<Cell>,
}

impl<'a> Replay<'a> {
    pub fn new(rules: &'a Rules, labels: &[Label]) -> Self {
        let blanks = labels[..rules.rays.len()].iter().positions(|&label| label == Label::BLANK);
        Self { rules, labels: labels.to_vec(), blanks: blanks.map(Cell::at).collect() }
    }

    fn slides(&self) -> impl Iterator<Item = Slide> {
        slides(&self.rules.rays, &self.blanks)
    }

    /// The cell where a slide leaves its blank.
    fn end(&self, slide: Slide) -> Cell {
        slide.path(&self.rules.rays)[usize::from(slide.tiles) - 1]
    }

    /// The move that has this number among the model's moves from the position.
    pub fn numbered(&self, number: usize) -> Option<Step> {
        match self.rules.puzzle().kind() {
            Kind::Sliding(_) => self.slides().nth(number).map(Step::Slide),
            Kind::Permutation(it) => {
                (number < it.moves().len()).then_some(Step::Turn(number as u32))
            }
        }
    }

    /// The slide that takes the blank to `cell`.
    pub fn slide_to(&self, cell: Cell) -> Option<Step> {
        self.slides().find(|&slide| self.end(slide) == cell).map(Step::Slide)
    }

    /// The slide with this name, in any notation.
    pub fn slide_named(&self, name: &str) -> Option<Step> {
        let find =
            |notation| self.slides().map(Step::Slide).find(|&it| self.name(it, notation) == name);
        find(Notation::Tiles).or_else(|| find(Notation::Udlr))
    }

    /// The name of a move from the position.
    pub fn name(&self, step: Step, notation: Notation) -> String {
        let slide = match (step, self.rules.puzzle().kind()) {
            (Step::Turn(number), Kind::Permutation(it)) => {
                return it.moves()[number as usize].name.clone();
            }
            (Step::Turn(_), _) => return String::new(),
            (Step::Slide(slide), _) => slide,
        };
        // On a torus, two slides may end at one tile.
        let is_unique = || self.slides().filter(|&it| self.end(it) == self.end(slide)).count() == 1;
        if notation == Notation::Udlr && self.rules.has_letters {
            let letter = ["D", "U", "R", "L"][usize::from(slide.direction)];
            if slide.tiles == 1 { letter.into() } else { format!("{letter}{}", slide.tiles) }
        } else if self.rules.geometry.is_some() || self.rules.has_distinct_tiles && is_unique() {
            self.rules.names().of(self.labels[self.end(slide).index()]).to_owned()
        } else {
            let cells = slide.path(&self.rules.rays).iter().rev().chain([&slide.blank]);
            cells.map(|cell| self.rules.cells[cell.index()].replace(',', ".")).join(">")
        }
    }

    /// Plays a move from the position. `None` if the move leads to an illegal position.
    pub fn play(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Slide(slide) => {
                let blank = self.blanks.iter_mut().find(|blank| **blank == slide.blank)?;
                for &cell in slide.path(&self.rules.rays) {
                    self.labels.swap(std::mem::replace(blank, cell).index(), cell.index());
                }
                self.blanks.sort_unstable();
            }
            Step::Turn(number) => {
                let state = self.rules.state(&self.labels)?;
                let next = self.rules.model().moves(state.mode)[number as usize].apply(&state);
                self.labels = self.rules.state(&next.labels)?.labels;
            }
        }
        Some(())
    }
}
