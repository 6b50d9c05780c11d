//! The search of position after position, and what it keeps between them.

use super::attempt::{Attempt, Found, Purpose};
use super::equipment::{Equipment, Stage, TABLES_FROM_SECONDS};
use super::graph::Graph;
use super::meeting::{Meeting, Met, Turn};
use super::proof::Proof;
use crate::job::Stop;
use crate::puzzle::State;
use crate::solve::error::Result;
use crate::solve::limits::Limits;
use crate::solve::options::Observer;
use crate::solve::{Problem, SolveError, TablePolicy};

/// Any machine has this much memory for the two-sided search.
const SURE_MEMORY: u64 = 4 << 20;

/// Searches position after position, keeping the tables of the last puzzle.
pub struct Search {
    pub limits: Limits,
    stage: Option<Stage>,
}

impl Search {
    pub fn new(limits: Limits) -> Self {
        Self { limits, stage: None }
    }

    pub fn prove<'a>(
        &'a mut self,
        problem: &Problem,
        purpose: Purpose,
        stop: &'a Stop,
        observer: Observer,
    ) -> Result<Proof<'a>> {
        let Problem { rules, labels, direction } = problem;
        let state = rules.state(labels).ok_or(SolveError::Unsolvable)?;
        let kept = self.stage.take().filter(|stage| stage.parts().0.is_of(rules, *direction));
        let mut stage = kept.unwrap_or_else(|| {
            let graph = Graph::new(rules.clone(), *direction);
            let meeting = Meeting::new(&graph);
            Stage::Early(graph, meeting)
        });
        let found;
        (stage, found) = match self.meet_early(&mut stage, &state, stop) {
            Err(SolveError::Unfinished { at_least, .. }) => {
                let mut equipment = match stage {
                    Stage::Early(graph, meeting) => {
                        Equipment::new(graph, meeting, self.limits.clone())
                    }
                    Stage::Equipped(equipment) => equipment,
                };
                let verdict = rules.is_solvable(labels, self.limits.memory(), stop);
                let found =
                    Attempt::new(&mut equipment, &state, at_least, (verdict, purpose), stop)
                        .and_then(|attempt| attempt.finish(observer));
                (Stage::Equipped(equipment), found)
            }
            met => (stage, met.map(Found::Met)),
        };
        let stage = self.stage.insert(stage);
        Ok(Proof { stage, state, stop, found: found? })
    }

    /// Gives the two-sided search what is left of the early stage's time.
    fn meet_early(&self, stage: &mut Stage, state: &State, stop: &Stop) -> Result<Met> {
        match stage {
            _ if !stage.parts().0.has_right_pieces(state) => Err(SolveError::Unsolvable),
            Stage::Early(graph, meeting) if self.limits.policy == TablePolicy::Auto => {
                let memory = self.limits.asked_memory.map_or(SURE_MEMORY, |it| it.min(SURE_MEMORY));
                let seconds = TABLES_FROM_SECONDS - meeting.seconds;
                meeting.find(graph, state, Turn { seconds, memory, stop })
            }
            _ => Err(SolveError::Unfinished { at_least: 0, is_full: false }),
        }
    }
}
