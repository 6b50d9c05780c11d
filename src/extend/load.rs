//! From a command's arguments to the sequences of a campaign.

use std::path::Path;

use merge::Merge;

use super::against;
use super::counted::Records;
use super::family::Family;
use super::folder::Folder;
use super::layers::Layers;
use super::members::Members;
use super::reversals::Reversals;
use super::rows::Rows;
use super::schedule::Entry;
use super::sequence::{Leader, Sequence};
use crate::config::{
    Config, DerivedSequence, ExtendOptions, Known, RunOptions, catalogue, is_campaign,
    parse_campaign, read_text,
};
use crate::error::{Result, refuse};
use crate::evidence::campaign::{PLAN_FILE, SavedPlan};
use crate::puzzle::Puzzle;
use crate::run::{RUNS_DIR, Request, Target, named_dir};
use crate::transpose::Variant;

/// What `extend` is asked to do.
pub struct Order {
    /// A-numbers, boards, configs, campaign files and runs.
    pub targets: Vec<Target>,
    pub run: RunOptions,
    pub options: ExtendOptions,
}

impl Order {
    /// The sequences. The options of their configs are merged into the order's options.
    pub fn entries(&mut self, leader: &mut Leader) -> Result<Vec<Entry>> {
        let mut asked = Vec::new();
        for target in &self.targets {
            let is_file = |path: &&Path| Config::is_file(path) && path.is_file();
            let file = target.name.as_deref().filter(is_file);
            match file.zip(file.map(read_text).transpose()?).filter(|(_, text)| is_campaign(text)) {
                None => asked.push((target.clone(), Config::default())),
                Some((path, text)) => {
                    for (name, own) in parse_campaign(&text, path)? {
                        asked.push((Target { name, ..target.clone() }, own));
                    }
                }
            }
        }
        if asked.len() > 1 && self.run.against.is_some() {
            refuse!(
                "--against is for one sequence; in a campaign file, each [[run]] can have its own"
            );
        }
        let mut entries = Vec::<Entry>::new();
        for (target, config) in asked {
            let entry = self.entry(target, config, leader)?;
            if entries.iter().all(|other| other.dir != entry.dir) {
                entries.push(entry);
            }
        }
        Ok(entries)
    }

    fn entry(&mut self, target: Target, table: Config, leader: &mut Leader) -> Result<Entry> {
        let (machine, observer) = (&leader.machine, &mut *leader.control.observer);
        let (mut run, mut options) = (self.run.clone().or(table.run), table.extend);
        let word = target.name.as_ref().and_then(|path| path.to_str());
        let (name, offset, kind) = match (target.sequence()?, word.and_then(Variant::named)) {
            (Some(sequence), _) => {
                options.merge(sequence.config.extend.clone());
                run = run.or(sequence.config.run.clone());
                sequence.check_last(run.depth)?;
                (sequence.name.clone(), sequence.offset, Kind::Derived(Box::new(sequence)))
            }
            (_, Some(variant)) => (variant.to_string(), 1, Kind::Rows(variant)),
            _ => {
                let target = Target { options: target.options.or(table.puzzle), ..target };
                let (request, config) = target.request(run, false)?;
                options.merge(config.extend);
                run = request.options.clone();
                (name_of(&request), 0, Kind::Layers(Box::new(request)))
            }
        };
        let is_in_parts = run.part.is_some() || run.split.is_some();
        if run.first_count.is_some() && !matches!(kind, Kind::Layers(_)) {
            refuse!("--first-count is for the layers of one puzzle");
        } else if is_in_parts || run.renumber || run.antipodes.is_some() {
            refuse!("--part, --split, --renumber and --antipodes are for `run`, not for `extend`");
        }
        if Path::new(&name).file_name() != Some(name.as_ref()) {
            refuse!("{name:?} cannot be the name of a sequence's directory");
        }
        let root = run.dir.as_deref().unwrap_or(RUNS_DIR.as_ref());
        let own_name = if let Kind::Layers(request) = &kind {
            request.puzzle.file_name()
        } else {
            name.clone()
        };
        let dir = named_dir(root.join(&name), root.join(own_name));
        run.against = against::keep(run.against.as_deref(), &dir, offset, observer)?;
        let sequence: Box<dyn Sequence> = match kind {
            Kind::Derived(sequence) => {
                let against = Known::from_file(run.against.as_deref(), offset)?;
                match Members::new(*sequence, against, &dir)? {
                    members if members.sequence.quantity.is_solved() => {
                        Box::new(Reversals::new(members, &run, &dir, machine)?)
                    }
                    members => Box::new(Family::new(members, run.clone(), &dir, machine)?),
                }
            }
            Kind::Rows(variant) => Box::new(Rows::new(variant, &run, &dir, machine)?),
            Kind::Layers(request) => {
                let request = Request { options: run.clone(), ..*request };
                let records = Records { folder: Folder::of(&dir), prefix: String::new() };
                Box::new(Layers::new(request, &dir, records, machine)?)
            }
        };
        self.options.time = self.options.time.or(options.time);
        self.run.time_limit = self.run.time_limit.or(run.time_limit);
        let (plan, plan_file) = (SavedPlan::read(&dir), dir.join(PLAN_FILE));
        if plan.is_none() && plan_file.exists() {
            observer.note(&format!(
                "warning: {} is damaged, so the plan is made again. No count is lost, but the last \
                 goal and --author are: give them again",
                plan_file.display()
            ));
        }
        let mut plan = plan.unwrap_or_default();
        plan.author = self.options.author.clone().or(options.author).or(plan.author);
        let goal = run.depth.map(|depth| sequence.stage_of(depth));
        Ok(Entry { name, dir, sequence, plan, goal, seeks_first_new: false, earlier_terms: None })
    }
}

/// What a target names.
enum Kind {
    Derived(Box<DerivedSequence>),
    Rows(Variant),
    Layers(Box<Request>),
}

/// The name of a puzzle's directory. Runs in another numbering cannot go on from the entry's own,
/// so they get their own name.
fn name_of(Request { puzzle, known, .. }: &Request) -> String {
    let is_same = |other: &Puzzle| other.canonical_form() == puzzle.canonical_form();
    let entry = catalogue::entry_for(puzzle).filter(|entry| is_same(&entry.puzzle));
    let own_id = known.id.filter(|&id| catalogue::may_count_layers(id));
    let id = entry.and_then(|entry| entry.config.known.id).or(own_id);
    id.map_or_else(|| catalogue::puzzle_name(puzzle), String::from)
}
