mod cholesky;
mod descent;
mod process;
mod view;

use std::collections::HashSet;

use descent::Descent;
use process::Process;
use view::View;

use crate::error::check;
use crate::{Domain, Optimizer, Points, Result, Rng, Setup};

const MOST_DIMENSIONS: usize = 200;
/// The most trials that the model is fitted to, which bounds its cost.
const MOST_MODELLED: usize = 128;
/// A dimension with more values than this is searched as if it were continuous.
const FEW_LEVELS: u64 = 16;
/// Each point is the best of so many guesses, and of climbs from the best few of them.
const GUESSES: usize = 128;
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

    /// What the model sees of a point: a number's place in its range, or a choice's position. Points of one
    /// candidate have the same features.
    fn features(&self, point: &[f64]) -> Vec<f64> {
        let codes = self.setup.space.codes(point);
        let feature = |((domain, &code), &unit): ((&Domain, &f64), &f64)| match domain {
            Domain::Choice(_) if code.is_nan() => -1.0,
            Domain::Choice(_) => code,
            _ if code.is_nan() => 0.5,
            _ if domain.levels().is_none() => unit,
            _ => domain.encode(code),
        };
        self.domains().zip(codes.iter()).zip(point).map(feature).collect()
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

    /// The features of a point anywhere in the space, or near one of the best trials.
    fn guess(&self, ranked: &[usize], rng: &mut Rng) -> Vec<f64> {
        let width = self.setup.dimensions();
        if rng.uniform() < 0.3 {
            return self.features(&(0..width).map(|_| rng.uniform()).collect::<Vec<_>>());
        }
        let rank = (rng.uniform().powi(3) * ranked.len().min(8) as f64) as usize;
        let mut point = self.point(&self.seen.features[ranked[rank]]);
        let radius = 0.3 * 0.02_f64.powf(rng.uniform());
        for (unit, domain) in point.iter_mut().zip(self.domains()) {
            let redraw = !is_smooth(domain) && rng.below(width + 1) == 0;
            *unit = if redraw { rng.uniform() } else { (*unit + radius * rng.normal()).clamp(0.0, 1.0) };
        }
        self.features(&point)
    }

    /// Climbs the expected improvement from `features`, in the dimensions that have a gradient.
    fn climb(&self, model: &Process, features: &[f64]) -> Vec<f64> {
        let codes = self.setup.space.codes(&self.point(features));
        let range = |(at, domain): (usize, &Domain)| {
            if is_smooth(domain) && !codes[at].is_nan() { (0.0, 1.0) } else { (features[at], features[at]) }
        };
        let bounds: Vec<_> = self.domains().enumerate().map(range).collect();
        let mut top = features.to_vec();
        let descent = Descent { calls: 25, reach: 0.02, tolerance: 1e-3 };
        descent.run(&mut top, &bounds, &mut |features, gradient| {
            let promise = model.promise(features, Some(gradient));
            gradient.iter_mut().for_each(|slope| *slope = -*slope);
            -promise
        });
        self.features(&self.point(&top))
    }

    /// The most promising features that are neither tried nor in the batch, if any turn up.
    fn propose(
        &self,
        model: &Process,
        ranked: &[usize],
        batch: &[Vec<f64>],
        rng: &mut Rng,
    ) -> Option<Vec<f64>> {
        let rate = |features: Vec<f64>| {
            let new = !self.seen.keys.contains(&key(&features)) && !batch.contains(&features);
            new.then(|| (model.promise(&features, None), features)).filter(|(promise, _)| !promise.is_nan())
        };
        let mut rated: Vec<_> = (0..GUESSES).filter_map(|_| rate(self.guess(ranked, rng))).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        rated.truncate(CLIMBS);
        let climbed: Vec<_> = rated.iter().filter_map(|(_, start)| rate(self.climb(model, start))).collect();
        rated.into_iter().chain(climbed).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, features)| features)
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
        let mut models: Vec<Process> = views.filter_map(|view| view.model(&self.seen, &ranked)).collect();
        let mut batch = Vec::new();
        for turn in (0..models.len()).cycle().take(size) {
            let Some(features) = self.propose(&models[turn], &ranked, &batch, rng) else { break };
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
