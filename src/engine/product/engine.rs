//! The product engine as a series of steps: one for each pass, route and ball.

use std::ops::Range;
use std::sync::Arc;

use super::cache::{Cache, shared_dir};
use super::costs::{MAX_DEPTH, Resources, Split};
use super::counter::{Counter, Tasks};
use super::counts::{BallCounts, Counts, PassCounts, double_checked, task_sum};
use super::graph::ModeGraph;
use super::options::Options;
use super::outline::Outline;
use super::pass::{Pass, Route};
use super::plan::{Plan, Plans};
use super::share::Share;
use super::tally::Tally;
use crate::job::{Engine, Job, JobError, Saved, Step, Task};
use crate::puzzle::Layer;
use crate::store::{Manifest, SealedFile};

/// The factor by which [`Options::worth_a_file`] shrinks if other processes can use a table.
const SHARED_WORTH: u32 = 100;

/// The product engine.
pub struct Product {
    options: Options,
    last_depth: u32,
    share: Option<Share>,
    plans: Plans,
    /// Whether the last depth may never be reached. Each pass then goes only one depth further.
    is_open_ended: bool,
    /// The user's head length minus the head length that this engine would choose.
    split_offset: Option<i64>,
    /// About how many positions a walk of the current pass stands for.
    density: f64,
    counts: Counts,
    layers: Vec<Layer>,
    current: Option<Current>,
    cache: Cache,
}

/// The pass and route that are being counted.
struct Current {
    route: Route,
    plan: Plan,
    split: Split,
    /// How many balls there are, how many have had their step, and how many have had their tables built
    /// by some rank.
    balls: usize,
    begun: usize,
    prepared: usize,
}

impl Current {
    fn entry<'a>(&self, counts: &'a mut Counts) -> &'a mut PassCounts {
        let entry = counts.at(self.route, self.plan.pass.depth);
        entry.method = self.plan.pass.method;
        entry
    }
}

impl Product {
    /// The next pass and route to count, if any. The second route keeps up with the first.
    fn begin_pass(&mut self) -> Result<Option<Current>, JobError> {
        let [first, second] = [Route::First, Route::Second].map(|it| self.counts.depths_done(it));
        if self.share.is_none() {
            self.layers = self.counts.layers(&self.plans.graph)?;
            self.layers.truncate(if self.options.double_check { second.min(first) } else { first });
            if self.layers.iter().any(Layer::is_empty) {
                return Ok(None);
            }
        }
        let next = |route| Some((*self.passes_left(route).first()?, route));
        let check = next(Route::Second).filter(|(pass, _)| (pass.depth as usize) < first);
        let Some((pass, route)) = check.or_else(|| next(Route::First)) else { return Ok(None) };
        #[cfg_attr(not(test), allow(unused_mut))]
        let mut plan = self.plans.of(pass, route)?;
        #[cfg(test)]
        self.options.tamper_with_plan(&mut plan);
        let split = match route {
            Route::First => self.first_split(&plan)?,
            Route::Second => plan.other_split(&self.counts.splits(pass.depth as usize))?,
        };
        Ok(Some(Current {
            route,
            balls: plan.outlines().len(),
            plan,
            split,
            begun: 0,
            prepared: 0,
        }))
    }

    /// The passes that a route has yet to do, in order.
    ///
    /// All shares must do the same passes, so a share's passes follow from the last depth alone. A whole run
    /// skips the depths that it knows, and first finishes any pass that it has begun.
    fn passes_left(&self, route: Route) -> Vec<Pass> {
        if route == Route::Second && !self.options.double_check {
            return Vec::new();
        }
        let (passes, last) = (self.plans.passes, self.last_depth);
        let (done, entries) = (self.counts.depths_done(route) as u32, self.counts.on(route));
        let mut left: Vec<_> = match (self.is_open_ended, self.share) {
            (true, None) => {
                (done..=last.min(MAX_DEPTH + 1)).map(|depth| passes.at(depth)).collect()
            }
            _ => passes.down_from(last.min(MAX_DEPTH + 1)).collect(),
        };
        if self.share.is_none() {
            left.retain(|pass| pass.depth >= done);
            for (begun, _) in
                self.counts.begun(route).filter(|it| (done..=last).contains(&it.0.depth))
            {
                left.retain(|pass| pass.depth != begun.depth);
                left.push(begun);
            }
        }
        left.retain(|pass| entries.get(pass.depth as usize).is_none_or(|entry| !entry.is_done));
        left.sort_by_key(|pass| pass.depth);
        left
    }

    /// The split of the first route. `--split` names the split of the last depth. Earlier depths differ by
    /// the same amount from the engine's own choice.
    fn first_split(&self, plan: &Plan) -> Result<Split, JobError> {
        let own = plan.split(None)?;
        let Some(offset) = self.split_offset else { return Ok(own) };
        let head = (i64::from(own.head) + offset).clamp(0, plan.pass.depth.into());
        Ok(plan.split(Some(head as u32)).unwrap_or(own))
    }

    /// The step of the next ball, unless this share has nothing left to do there.
    fn step(
        &mut self,
        job: &Job,
        current: &mut Current,
    ) -> Result<Option<Step<Counter>>, JobError> {
        let (index, share) = (current.begun - 1, self.share.unwrap_or(Share::WHOLE));
        let list = self.task_list(job, current, index);
        let (fresh, depth) =
            (BallCounts::new(&current.plan.outlines()[index], &list), current.plan.pass.depth);
        let entry = &self.counts.on(current.route).get(depth as usize);
        let saved = entry.and_then(|entry| entry.balls.get(index)).unwrap_or(&fresh);
        if !saved.has_tasks_of(&fresh) {
            return Err(JobError::Failed(format!(
                "the finished tasks of depth {depth} in {} are not those that this build would make, so \
                 it cannot add to them; they are kept, for the build that began the run",
                job.settings.dir.display()
            )));
        }
        let (left, done, all) =
            (saved.tasks_left(share).collect::<Vec<_>>(), saved.counts.len(), list.len());
        let counter = (!left.is_empty()).then(|| self.counter(job, current, list)).transpose()?;
        let balls = &mut current.entry(&mut self.counts).balls;
        balls.extend((balls.len() == index).then_some(fresh));
        let Some(counter) = counter else { return Ok(None) };

        let (density, balls) = (self.density, current.plan.outlines());
        let weight = (balls[index].all_walks() * density / all as f64).max(1.0);
        let tasks = left.into_iter().map(|id| Task { id, rank: None, weight }).collect();
        let route = if current.route == Route::Second { " double check," } else { "" };
        let label = format!("depth {depth}:{route} ball {} of {}", index + 1, balls.len());
        Ok(Some(Step {
            weight_done: done as f64 * weight,
            of_layer: self.of_layer(current),
            weight_later: Some(self.walks_later(current)? * density / f64::from(share.count())),
            ..Step::new(label, counter, tasks)
        }))
    }

    fn task_list(&self, job: &Job, current: &Current, index: usize) -> Tasks {
        let max_tasks = self.counts.max_tasks;
        job.pool.install(|| current.plan.tasks(index, max_tasks))
    }

    /// The counter of the current ball. First each rank builds the tables of one of the next balls, for the
    /// ranks that see the same folder.
    fn counter(
        &mut self,
        job: &Job,
        current: &mut Current,
        list: Tasks,
    ) -> Result<Counter, JobError> {
        let (index, ranks) = (current.begun - 1, job.cluster.ranks());
        if ranks > 1 && index >= current.prepared {
            current.prepared = index + ranks;
            let own = index + job.cluster.rank();
            if own < current.balls {
                let list = self.task_list(job, current, own);
                self.own_counter(job, current, own, list)?;
            }
            job.cluster.barrier()?;
        }
        self.own_counter(job, current, index, list)
    }

    fn own_counter(
        &mut self,
        job: &Job,
        current: &mut Current,
        index: usize,
        list: Tasks,
    ) -> Result<Counter, JobError> {
        let cache = &mut self.cache;
        // Tables take at most half of the disk that is left, because the checkpoints need disk too.
        let used = cache.bytes_on_disk();
        cache.room = (job.store.usage().room().saturating_sub(used)) / 2;
        let (split, stop) = (&mut current.split, &job.settings.stop);
        let counter = job.pool.install(|| current.plan.counter((index, list), split, cache, stop));
        #[cfg(test)]
        let counter =
            counter.map(|it| self.options.tamper_with_counter((&current.plan, index), it));
        counter
    }

    /// The part of the depth's work that the current ball takes.
    fn of_layer(&self, current: &Current) -> Range<f64> {
        let classes: Vec<_> =
            current.plan.outlines().iter().map(|ball| ball.classes.max(0.1)).collect();
        let is_given =
            self.counts.last_given().is_some_and(|last| last >= current.plan.pass.depth as usize);
        let has_both = self.options.double_check && !is_given;
        let after = |balls: usize| {
            let of_route = classes[..balls].iter().sum::<f64>() / classes.iter().sum::<f64>();
            if has_both {
                (f64::from(current.route == Route::Second) + of_route) / 2.0
            } else {
                of_route
            }
        };
        after(current.begun - 1)..after(current.begun)
    }

    /// The walks of all balls after the current one. The walks of later passes are scaled from the current
    /// pass.
    fn walks_later(&self, current: &Current) -> Result<f64, JobError> {
        let (balls, own) = (current.plan.outlines(), self.plans.walks(current.plan.pass)?);
        let of_balls = |balls: &[Outline]| balls.iter().map(Outline::all_walks).sum::<f64>();
        let left = [Route::First, Route::Second].into_iter().flat_map(|it| self.passes_left(it));
        let later = left.map(|pass| self.plans.walks(pass)).sum::<Result<f64, _>>()? - own;
        Ok(of_balls(&balls[current.begun..]) + later.max(0.0) * of_balls(&balls) / own.max(1.0))
    }

    /// How many positions the last finished pass has for each of its walks, to state weights in positions.
    fn measure_density(&mut self, current: &Current) {
        let (balls, entry) = (current.plan.outlines(), current.entry(&mut self.counts));
        let positions = balls
            .iter()
            .zip(&entry.balls)
            .map(|(ball, it)| ball.positions(current.plan.pass.depth, &it.positions()));
        let walks: f64 = balls.iter().map(Outline::all_walks).sum();
        let shares = self.share.map_or(1.0, |share| share.count().into());
        self.density = (positions.sum::<f64>() * shares / walks.max(1.0)).max(1e-9);
    }
}

impl Engine for Product {
    type Tuning = Options;
    type State = Counts;
    type Work = Counter;

    fn open(job: &Job, options: &Options, saved: Option<Saved<Counts>>) -> Result<Self, JobError> {
        let (settings, share) = (job.settings, Share::of(&job.settings.identity));
        // All ranks must choose the same splits, to use each other's tables.
        let all = job.cluster.gather((settings.threads, settings.memory))?;
        let (threads, memory) =
            all.into_iter().fold((1, u64::MAX), |most, own| (most.0.max(own.0), most.1.min(own.1)));
        let Some(last_depth) = settings.depth.or((!options.must_fit).then_some(MAX_DEPTH)) else {
            return Err(JobError::Unfit("the product engine needs a --depth".into()));
        };
        // A whole run may end sooner, at the radius, but a share cannot tell.
        if last_depth > MAX_DEPTH && share.is_some() {
            return Err(JobError::Unfit(format!("a share's --depth can be at most {MAX_DEPTH}")));
        }
        if let Some(head) = options.split.filter(|&head| head > last_depth) {
            return Err(JobError::Unfit(format!("--split {head} lies past --depth {last_depth}")));
        }
        let (deepest, tuning) = (last_depth.min(MAX_DEPTH), options.tuning);
        let graph = Arc::new(ModeGraph::new(&job.model)?);
        let is_fixed = share.is_some() && saved.is_some();
        let mut counts = saved.map(|saved| saved.state.upgraded()).unwrap_or_default();
        counts.tree_cells = if is_fixed { counts.tree_cells } else { options.tree_cells };
        counts.take_first_count(&options.first_count, &graph);
        let double_check = options.double_check || counts.last_given().is_some();
        let resources = Resources { threads, memory, tuning, has_both_routes: double_check };
        // Every time slice must get past the set-up, or no slice would make progress.
        let stop = settings.stop.interrupts_only();
        let plans = Plans::new(graph, (deepest, counts.tree_cells), resources, &stop)?;
        let last_plan = |route| plans.of(plans.passes.at(deepest), route);
        let (mut split_offset, mut is_open_ended) = (None, false);
        if options.must_fit {
            let last = last_plan(Route::First)?;
            let (own, chosen) = (last.split(None)?.head, last.split(options.split)?.head);
            split_offset = options.split.map(|_| i64::from(chosen) - i64::from(own));
            if options.double_check {
                last_plan(Route::Second)?.split(None)?;
            }
        } else {
            is_open_ended = deepest == MAX_DEPTH
                || last_plan(Route::First).and_then(|it| it.split(None)).is_err();
        }
        let dir = match share {
            Some(_) => shared_dir(&settings.dir, &settings.identity),
            None => job.store.tables_dir(),
        };
        let is_shared = share.is_some() || job.cluster.ranks() > 1;
        let mut cache =
            Cache::new(dir, options.worth_a_file / if is_shared { SHARED_WORTH } else { 1 });
        cache.files_written = counts.tables_written;
        Ok(Self {
            options: Options { double_check, ..options.clone() },
            last_depth,
            share,
            plans,
            is_open_ended,
            density: 1.0,
            split_offset,
            counts,
            layers: Vec::new(),
            current: None,
            cache,
        })
    }

    fn has_checks_left(options: &Options, manifest: &Manifest, depth: Option<u32>) -> bool {
        let wanted =
            depth.map_or(usize::MAX, |depth| depth as usize + 1).min(manifest.layers.len());
        // A share has no layers to show whether its first count has been corrected.
        let may_be_corrected =
            Share::of(&manifest.identity).is_some() && !options.first_count.is_empty();
        options.double_check && double_checked(manifest) < wanted || may_be_corrected
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<Counter>>, JobError> {
        loop {
            let Some(mut current) = self.current.take() else {
                self.current = self.begin_pass()?;
                if self.current.is_none() {
                    return Ok(None);
                }
                continue;
            };
            if current.begun == current.balls {
                current.entry(&mut self.counts).is_done = true;
                self.measure_density(&current);
                // Other shares still need the files.
                self.cache.clear(self.share.is_none());
                job.cluster.barrier()?;
                continue;
            }
            current.begun += 1;
            let step = self.step(job, &mut current)?;
            self.current = Some(current);
            if step.is_some() {
                return Ok(step);
            }
        }
    }

    fn record(&mut self, _: &Job, task: usize, tally: Tally) -> Result<(), JobError> {
        if let Some(current) = &self.current {
            let entry = current.entry(&mut self.counts);
            entry.balls[current.begun - 1]
                .add([(task, task_sum(&tally.positions))], &tally.positions);
            entry.splits.insert(tally.split);
            entry.products += tally.products;
        }
        Ok(())
    }

    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn state(&self) -> Counts {
        Counts { tables_written: self.cache.files_written, ..self.counts.clone() }
    }

    fn files(&self) -> Vec<SealedFile> {
        Vec::new()
    }
}
