//! A sequence over n that comes from solving one position of each puzzle. A stage is a puzzle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::folder::Folder;
use super::members::Members;
use super::method::Repeat;
use super::reversal::reverse;
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use crate::config::{Member, Quantity, RunOptions, catalogue, read_text};
use crate::error::{Result, RunError};
use crate::job::Machine;
use crate::run::Budget;
use crate::solve::{self, Direction, Problem, Verdict};
use crate::store::replace_file;

/// The record of the solutions, in the sequence's directory and in its submission.
const RECORD: &str = "solutions.json";

pub struct Reversals {
    members: Members,
    path: PathBuf,
    budget: Budget,
    /// A confirmed solution as `solve` prints it, by the name of its puzzle.
    solutions: BTreeMap<String, String>,
    /// The term of each confirmed member.
    rows: Vec<Vec<u64>>,
}

impl Reversals {
    pub fn new(
        members: Members,
        options: &RunOptions,
        dir: &Path,
        machine: &Machine,
    ) -> Result<Self> {
        let (path, budget) = (dir.join(RECORD), Budget::new(options, machine, dir)?);
        // The two records stand in for each other, and a solution that both have lost is found again.
        let read =
            |path: &PathBuf| serde_json::from_str::<BTreeMap<_, _>>(&read_text(path).ok()?).ok();
        let solutions =
            [&path, &Folder::of(dir).file(RECORD)].into_iter().filter_map(read).flatten().collect();
        Ok(Self { members, path, budget, solutions, rows: Vec::new() })
    }

    /// The term of a member, if it has a solution that passes a replay. No replay can check a number of ways, so
    /// the line has that number twice.
    fn row(&self, Member { puzzle, .. }: &Member) -> Option<Vec<u64>> {
        let line = self.solutions.get(&catalogue::puzzle_name(puzzle))?;
        let verdict = Problem::of_reversal(puzzle, Direction::ToGoal).judge(line);
        let Ok(Verdict::Solved(length)) = verdict else { return None };
        if self.members.sequence.quantity == Quantity::Reversal {
            return Some(vec![length as u64]);
        }
        let numbers = line.split_once('#')?.1.split(' ').filter_map(|word| word.parse().ok());
        numbers.collect_tuple().filter(|(there, back)| there == back).map(|(ways, _)| vec![ways])
    }

    /// A shortest solution, which a search from the other end confirms. A reversal is its own inverse, so the
    /// two searches have the same solutions even where the moves have no inverses.
    fn solve(&self, member: &Member, leader: &Leader) -> Result<String> {
        let (Budget { threads, memory, .. }, sequence) = (self.budget, &self.members.sequence);
        let options =
            solve::Options { threads: Some(threads), memory: Some(memory), ..Default::default() };
        let solve = |direction| reverse(sequence, member, direction, options.clone(), &leader.stop);
        let ((solution, there), (other, back)) =
            (solve(Direction::ToGoal)?, solve(Direction::FromGoal)?);
        let (name, lengths) = (&member.name, [solution.length(), other.length()]);
        if lengths[0] != lengths[1] {
            Err(RunError::disagreement(format!(
                "the two searches of {name} find {lengths:?} moves"
            )))
        } else if there != back {
            Err(RunError::disagreement(format!(
                "the two searches of {name} find {there} and {back} ways"
            )))
        } else if sequence.quantity == Quantity::Reversal {
            Ok(solution.to_string())
        } else {
            Ok(format!("{solution} # one of {there} ways, and {back} from the other end"))
        }
    }

    fn record(solutions: &BTreeMap<String, String>) -> String {
        serde_json::to_string_pretty(solutions).unwrap_or_default() + "\n"
    }
}

impl Sequence for Reversals {
    fn refresh(&mut self) -> Result<()> {
        self.rows = self.members.list.iter().map_while(|member| self.row(member)).collect();
        self.members.refresh(&self.rows)
    }

    fn confirmed(&self) -> usize {
        self.rows.len()
    }

    fn first_new(&self) -> Option<usize> {
        self.members.first_new()
    }

    fn last(&self) -> usize {
        self.members.list.len()
    }

    fn stage_of(&self, depth: u32) -> usize {
        self.members.stage_of(depth)
    }

    fn describe(&self, stage: usize) -> String {
        self.members.describe(stage)
    }

    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let add = |sum: StageCost, (index, member): (usize, &Member)| {
            let (once, bytes) = solve::expected_cost(&member.puzzle);
            let (seconds, is_done) = (2.0 * once, index < self.confirmed());
            let spent = if is_done { seconds } else { 0.0 };
            let cost = StageCost { seconds, cpu_seconds: seconds, spent, ..StageCost::default() };
            (is_done || bytes <= self.budget.memory as f64).then(|| sum.plus(cost))
        };
        Vec::from_iter(
            self.members.list.iter().take(stage).enumerate().try_fold(StageCost::default(), add),
        )
    }

    fn advance(&mut self, stage: usize, _: usize, leader: &mut Leader) -> Result<()> {
        for member in &self.members.list[self.rows.len()..stage] {
            let solution = self.solve(member, leader)?;
            self.solutions.insert(catalogue::puzzle_name(&member.puzzle), solution);
            replace_file(&self.path, &Self::record(&self.solutions))?;
        }
        Ok(())
    }

    fn submission(&self) -> Submission {
        let verdict = format!(
            "Every solution was replayed, and a search from its other end found the same length{}",
            if self.members.sequence.quantity == Quantity::Reversal {
                ""
            } else {
                " and as many ways"
            }
        );
        let (sequence, confirmed) =
            (&self.members.sequence, &self.members.list[..self.confirmed()]);
        let mut solutions = self.solutions.clone();
        solutions.retain(|name, _| {
            confirmed.iter().any(|it| catalogue::puzzle_name(&it.puzzle) == *name)
        });
        let target = sequence.config.known.id.map_or("FILE".into(), String::from);
        let arguments =
            format!("extend {target} --depth {}", confirmed.last().map_or(0, |last| last.n));
        let remark =
            format!("slidecount {} ({})", env!("CARGO_PKG_VERSION"), env!("SLIDECOUNT_COMMIT"));
        Submission {
            runs: vec![Repeat { arguments, remark }],
            records: vec![(RECORD.into(), Self::record(&solutions))],
            ..self.members.submission(self.rows.clone(), &verdict)
        }
    }
}
