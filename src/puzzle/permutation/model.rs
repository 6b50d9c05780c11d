//! The model of a permutation puzzle, which has one mode.

use crate::puzzle::{
    Generator, Label, Mode, Model, Move, PermutationPuzzle, Slot, State, automorphisms,
};

impl PermutationPuzzle {
    /// The puzzle as engines see it, with its symmetries or with the identity alone.
    pub(crate) fn model(&self, use_symmetry: bool) -> Model {
        let mut model = Model { total: self.known_total(), ..self.bare_model() };
        if use_symmetry {
            model.symmetries = automorphisms::find(&model, &[Vec::new()]).into();
        }
        model
    }

    /// The model with no symmetries and no total.
    pub(crate) fn bare_model(&self) -> Model {
        let ((_, pieces), piece_sets) = (self.labels(), self.piece_sets());
        let step = |generator: &Generator| {
            let changes = (0..).map(Slot).zip(generator.sources.iter().copied().map(Slot));
            let mut changes: Vec<_> = changes.filter(|(slot, source)| slot != source).collect();
            changes.shrink_to_fit();
            Move { to: Mode(0), changes }
        };
        let mut forbidden = Vec::new();
        for (label, (set, piece)) in (0..).map(Label).zip(&pieces) {
            let illegal = self.sets()[*set].illegal.iter().filter(|(_, name)| *name == piece.name);
            let slots =
                illegal.filter_map(|&(place, _)| piece_sets[*set].places().nth(place)).flatten();
            forbidden.extend(slots.map(|slot| (Slot(slot as u16), label)));
        }
        let moves = vec![self.moves().iter().map(step).collect()];
        let starts = self.starts().into_iter().map(|labels| State { mode: Mode(0), labels });
        Model { piece_sets, forbidden, ..Model::new(starts.collect(), moves) }
    }
}
