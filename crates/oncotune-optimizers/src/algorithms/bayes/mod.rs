mod cholesky;
mod descent;
mod kernel;
mod process;
mod view;

use descent::Descent;
use foldhash::HashSet;
use process::{Outlook, Process};
use view::View;

use crate::error::check;
use crate::{Domain, Optimizer, Points, Result, Rng, Setup};

const MOST_DIMENSIONS: usize = 200;
/// The most trials that the model is fitted to, which bounds its cost.
const MOST_MODELLED: usize = 128;
/// A dimension with more values than this is searched as if it were continuous.
const FEW_LEVELS: u64 = 16;
/// Each point is the best of some guesses, and of climbs from the best few of them.
const GUESSES_PER_DIMENSION: usize = 24;
const MOST_GUESSES: usize = 128;
const CLIMBS: usize = 3;

/// Bayesian optimization with a Gaussian process and expected improvement (Jones, Schonlau and Welch,
/// 1998), named `bayes`. It is the one to use when an evaluation takes milliseconds or more.
///
/// After a few scattered points, it models the loss over the whole space and asks for the point that is
/// expected to improve most on the best. The model has a Matérn 5/2 kernel with one length for each
/// parameter, treats choices as unordered, and learns the noise. Points come in turn from a model of the
/// losses and one of their logarithms, each chosen as if the batch's earlier ones had scored as predicted.
///
/// The model holds at most 128 trials: the best, the latest and a sample of the rest. The cost of a point
/// therefore grows no further from there. The space may have at most 200 dimensions.
#[derive(Clone, Debug)]
pub struct Bayes {
    initial: Option<usize>,
    batch: Option<usize>,
    setup: Setup,
    seen: Seen,
    views: Vec<View>,
}

settings!(Bayes {
    /// How many scattered points come before the model's. By default 4 more than the dimensions, up to 10.
    initial: usize = None,
    /// How many points to ask for at once. By default 2, and more as the trials run into the hundreds. Raise
    /// it to fill more workers; smaller batches learn more from each trial.
    batch: usize = None,
} setup, seen, views);

/// The distinct trials so far.
#[derive(Clone, Debug, Default)]
struct Seen {
    features: Vec<Vec<f64>>,
    losses: Vec<f64>,
    keys: HashSet<Vec<u64>>,
}

fn key(features: &[f64]) -> Vec<u64> {
    features.iter().map(|feature| feature.to_bits()).collect()
}

impl Bayes {
    fn domains(&self) -> impl Iterator<Item = &Domain> {
        self.setup.space.dimensions().iter().map(|dimension| dimension.domain())
    }

    /// What the model sees of points that lie end to end: a number's place in its range, or a choice's
    /// position. Points of one candidate have the same features.
    fn features(&self, points: &[f64]) -> Vec<f64> {
        let (mut features, width) = (self.setup.space.codes(points), self.setup.dimensions());
        for (at, domain) in self.domains().enumerate() {
            let is_continuous = domain.levels().is_none();
            for (code, &unit) in
                features[at..].iter_mut().step_by(width).zip(points[at..].iter().step_by(width))
            {
                *code = match domain {
                    Domain::Choice(_) if code.is_nan() => -1.0,
                    Domain::Choice(_) => *code,
                    _ if code.is_nan() => 0.5,
                    _ if is_continuous => unit,
                    _ => domain.encode(*code),
                };
            }
        }
        features
    }

    fn point(&self, features: &[f64]) -> Vec<f64> {
        let unit = |(domain, &feature): (&Domain, &f64)| match domain {
            Domain::Choice(_) => domain.encode(feature.max(0.0)),
            _ => feature,
        };
        self.domains().zip(features).map(unit).collect()
    }

    /// The trials to model, best first.
    fn modelled(&self, rng: &mut Rng) -> Vec<usize> {
        let losses = &self.seen.losses;
        let by_loss = |a: &usize, b: &usize| losses[*a].total_cmp(&losses[*b]).then(a.cmp(b));
        let mut chosen: Vec<usize> = (0..losses.len()).collect();
        if losses.len() > MOST_MODELLED {
            let (best, older) = (MOST_MODELLED / 2, losses.len() - MOST_MODELLED / 4);
            chosen[..older].select_nth_unstable_by(best, by_loss);
            chosen[best..older].sort_unstable();
            let kept = MOST_MODELLED * 3 / 4;
            (best..kept).for_each(|at| chosen.swap(at, at + rng.below(older - at)));
            chosen.drain(kept..older);
        }
        chosen.sort_unstable_by(by_loss);
        chosen
    }

    /// The features of points anywhere in the space, or near one of the best trials.
    fn guesses(&self, ranked: &[usize], rng: &mut Rng) -> Vec<f64> {
        let width = self.setup.dimensions();
        let leaders = Vec::from_iter(ranked.iter().take(8).map(|&at| self.point(&self.seen.features[at])));
        let smooth = Vec::from_iter(self.domains().map(is_smooth));
        let mut points = vec![0.0; width * MOST_GUESSES.min(GUESSES_PER_DIMENSION * width)];
        for point in points.chunks_exact_mut(width) {
            if rng.uniform() < 0.3 {
                point.fill_with(|| rng.uniform());
                continue;
            }
            let leader = &leaders[(rng.uniform().powi(3) * leaders.len() as f64) as usize];
            let radius = 0.3 * (0.02_f64.ln() * rng.uniform()).exp();
            for ((unit, centre), &smooth) in point.iter_mut().zip(leader).zip(&smooth) {
                let redraw = !smooth && rng.below(width + 1) == 0;
                *unit = if redraw { rng.uniform() } else { (centre + radius * rng.normal()).clamp(0.0, 1.0) };
            }
        }
        self.features(&points)
    }

    /// The point reached by climbing the expected improvement from `features`, in the dimensions that have a gradient.
    fn climb(&self, model: &mut Process, features: &[f64]) -> Vec<f64> {
        let codes = self.setup.space.codes(&self.point(features));
        let range = |(at, domain): (usize, &Domain)| {
            if is_smooth(domain) && !codes[at].is_nan() { (0.0, 1.0) } else { (features[at], features[at]) }
        };
        let bounds: Vec<_> = self.domains().enumerate().map(range).collect();
        let mut top = features.to_vec();
        let descent = Descent { calls: 25, reach: 0.02, tolerance: 1e-3 };
        descent.run(&mut top, &bounds, &mut |features, gradient| {
            let promise = model.promise(features, gradient);
            gradient.iter_mut().for_each(|slope| *slope = -*slope);
            -promise
        });
        self.point(&top)
    }

    /// The few most promising of these features that are neither tried nor in the batch, best first.
    fn best_of<'a>(&self, features: &'a [f64], model: &Process, batch: &[Vec<f64>]) -> Vec<&'a [f64]> {
        let mut best: Vec<(f64, Outlook, &[f64])> = Vec::with_capacity(CLIMBS + 1);
        for (outlook, features) in
            model.outlooks(features).into_iter().zip(features.chunks_exact(self.setup.dimensions()))
        {
            if best.get(CLIMBS - 1).is_some_and(|last| outlook.is_outdone_by(last.1)) {
                continue;
            }
            let promise = outlook.promise();
            let place = best.partition_point(|other| other.0 >= promise);
            let is_new =
                || !self.seen.keys.contains(&key(features)) && batch.iter().all(|other| other != features);
            if place < CLIMBS && !promise.is_nan() && is_new() {
                best.insert(place, (promise, outlook, features));
                best.truncate(CLIMBS);
            }
        }
        best.into_iter().map(|(.., features)| features).collect()
    }

    /// The most promising features that are neither tried nor in the batch, if any turn up.
    fn propose(
        &self,
        model: &mut Process,
        ranked: &[usize],
        batch: &[Vec<f64>],
        rng: &mut Rng,
    ) -> Option<Vec<f64>> {
        let guesses = self.guesses(ranked, rng);
        let starts = self.best_of(&guesses, model, batch);
        let first = *starts.first()?;
        let tops = Vec::from_iter(starts.iter().flat_map(|start| self.climb(model, start)));
        let finalists = [&self.features(&tops), first].concat();
        self.best_of(&finalists, model, batch).first().map(|features| features.to_vec())
    }
}

fn is_smooth(domain: &Domain) -> bool {
    !matches!(domain, Domain::Choice(_)) && domain.levels().is_none_or(|levels| levels > FEW_LEVELS)
}

impl Optimizer for Bayes {
    fn name(&self) -> &str {
        "bayes"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        let width = setup.dimensions();
        check(width <= MOST_DIMENSIONS, "dimensions", width, "at most 200 for `bayes`; `de` takes more")?;
        for (name, count, most, expected) in [
            ("initial", self.initial, 10_000, "from 1 to 10,000"),
            ("batch", self.batch, 256, "from 1 to 256"),
        ] {
            count.map_or(Ok(()), |count| check((1..=most).contains(&count), name, count, expected))?;
        }
        self.setup = setup.clone();
        self.views = View::both(width);
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        let (width, trials) = (self.setup.dimensions(), self.seen.losses.len());
        let size = self.batch.unwrap_or((trials / 64).clamp(2, 16));
        if trials == 0 {
            let initial = self.initial.unwrap_or((width + 4).min(10).max(size));
            return self.setup.scatter(initial.max(self.setup.starts.len()), points, rng);
        }
        let ranked = self.modelled(rng);
        // With an odd batch, the views take turns at going first.
        self.views.rotate_left(size % 2);
        let views = self.views.iter_mut().take(size);
        let mut models: Vec<Process> =
            views.filter_map(|view| view.model(&self.seen, &ranked, size)).collect();
        let mut batch = Vec::new();
        for turn in (0..models.len()).cycle().take(size) {
            let Some(features) = self.propose(&mut models[turn], &ranked, &batch, rng) else { break };
            models.iter_mut().for_each(|model| model.believe(&features));
            points.push(self.point(&features));
            batch.push(features);
        }
        (batch.len()..size).for_each(|_| points.push((0..width).map(|_| rng.uniform())));
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        for (point, &loss) in points.iter().zip(losses) {
            let features = self.features(point);
            if self.seen.keys.insert(key(&features)) {
                self.seen.features.push(features);
                self.seen.losses.push(loss);
            }
        }
    }
}
