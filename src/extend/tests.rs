//! Campaigns on made-up sequences, whose work only moves a clock.

use std::cell::Cell;
use std::rc::Rc;

use super::campaign::Campaign;
use super::schedule::{Entry, schedule};
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use crate::error::Result;
use crate::job::{Control, Machine, Stop};

/// Stage n is forecast to take 2^n seconds in all, and takes `pace` times as long.
#[derive(Default)]
struct Doubling {
    first_new: usize,
    pace: f64,
    confirmed: usize,
    spent: f64,
    clock: Rc<Cell<f64>>,
}

impl Sequence for Doubling {
    fn refresh(&mut self) -> Result<()> {
        Ok(())
    }
    fn confirmed(&self) -> usize {
        self.confirmed
    }
    fn first_new(&self) -> Option<usize> {
        Some(self.first_new)
    }
    fn last(&self) -> usize {
        30
    }
    fn describe(&self, stage: usize) -> String {
        stage.to_string()
    }
    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let seconds = f64::from(1 << stage);
        vec![StageCost { seconds, cpu_seconds: seconds, spent: self.spent, ..Default::default() }]
    }
    fn stages_at_once(&self, _: usize) -> usize {
        4
    }
    fn advance(&mut self, stage: usize, _: usize, _: &mut Leader) -> Result<()> {
        let spent = self.pace * f64::from(1 << stage);
        self.clock.set(self.clock.get() + spent - self.spent);
        (self.confirmed, self.spent) = (stage, spent);
        Ok(())
    }
    fn submission(&self) -> Submission {
        Submission::default()
    }
}

fn entry_of(sequence: Doubling) -> Entry {
    let (name, dir, plan, goal, seeks_first_new, earlier_terms) = Default::default();
    Entry { name, dir, sequence: Box::new(sequence), plan, goal, seeks_first_new, earlier_terms }
}

fn entry(first_new: usize) -> Entry {
    entry_of(Doubling { first_new, ..Default::default() })
}

#[test]
fn stages_that_come_for_free_are_skipped_unless_the_time_may_end_first() {
    let next = |is_sure| [1, 4, 21, 22].map(|goal| entry(1).next_stage(goal, is_sure));
    assert_eq!([next(true), next(false)], [[1, 4, 1, 2], [1; 4]]);
}

#[test]
fn the_cheapest_new_term_comes_first_and_known_terms_get_what_is_left() {
    let stages = schedule(&[8, 20, 6].map(entry), 580.0);
    let stages: Vec<_> = stages.iter().map(|it| (it.entry, it.stage)).collect();
    assert_eq!(stages, [(2, 6), (2, 7), (2, 8), (0, 8), (1, 1), (1, 2), (1, 3)]);
}

#[test]
fn a_campaign_shares_its_time_and_keeps_it_on_a_slow_or_a_quick_machine() {
    const TIME: f64 = 3600.0;
    for (pace, stages) in [(1.0, [11, 10]), (4.0, [9, 8]), (0.25, [13, 12])] {
        let (dir, clock) = (tempfile::tempdir().unwrap(), Rc::new(Cell::new(0.0)));
        let entries = [5, 7].map(|first_new| Entry {
            dir: dir.path().join(first_new.to_string()),
            ..entry_of(Doubling { first_new, pace, clock: clock.clone(), ..Default::default() })
        });
        let (time, clock) = (Some([TIME; 2]), Box::new(move || clock.get()));
        let mut campaign =
            Campaign { entries: entries.into(), clock, time, time_slice: None, has_gained: false };
        let (machine, control) = (Machine::detect(), &mut Control::default());
        campaign.run(&mut Leader { machine, control, stop: Stop::new() }).unwrap();
        assert_eq!(
            Vec::from_iter(campaign.entries.iter().map(|it| it.sequence.confirmed())),
            stages
        );
        assert!((0.8 * TIME..TIME).contains(&(campaign.clock)()), "at pace {pace}");
    }
}
