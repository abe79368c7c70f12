use super::{Population, horizon};
use crate::error::{check_magnitude, check_share};
use crate::{Optimizer, Points, Result, Rng, Setup};

/// The firefly algorithm (Yang, 2008), named `firefly`, as in Equations 1 to 3 of Sarkar and Mali (2023).
///
/// A firefly at `x` moves towards each brighter one at `y`, a distance `r` away, by
/// `β₀ exp(-γ r²) (y - x)`, and then takes a random step of up to `α / 2` in each coordinate. `α` shrinks
/// every generation. The whole swarm moves before any of it is scored again, so that a generation can be
/// evaluated in parallel. A point costs O(population × dimensions).
#[derive(Clone, Debug)]
pub struct Firefly {
    population: Option<usize>,
    attraction: f64,
    absorption: Option<f64>,
    randomness: f64,
    decay: Option<f64>,
    swarm: Population,
}

settings!(Firefly {
    /// The number of fireflies. By default 8 for budgets up to 100, and 35 for 2,000.
    population: usize = None,
    /// The attraction `β₀` at no distance. The default is 0.5.
    attraction: f64 = 0.5,
    /// The absorption of light `γ`, in the unit cube. The default is 1 / dimensions.
    absorption: f64 = None,
    /// The width `α` of the first random step, as a share of each range. The default is 0.5.
    randomness: f64 = 0.5,
    /// The factor by which `α` shrinks each generation. By default it suits the budget.
    decay: f64 = None,
} swarm);

impl Firefly {
    /// The settings of [`Paper::Tnbc`](crate::Paper::Tnbc): 25 fireflies, `β₀` 1, `γ` 0.01, `α` 1, decay 0.97.
    pub fn tnbc() -> Self {
        Self::new().population(25).attraction(1.0).absorption(0.01).randomness(1.0).decay(0.97)
    }
}

impl Optimizer for Firefly {
    fn name(&self) -> &str {
        "firefly"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        check_share("attraction", self.attraction)?;
        check_magnitude("randomness", self.randomness)?;
        self.absorption.map_or(Ok(()), |absorption| check_magnitude("absorption", absorption))?;
        self.decay.map_or(Ok(()), |decay| check_share("decay", decay))?;
        self.swarm = Population::new(self.population, setup)?;
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        if self.swarm.scatter(points, rng) {
            return;
        }
        let Population { setup, size, points: swarm, losses } = &self.swarm;
        // By default the last step is 10 / budget of the first.
        self.randomness *=
            self.decay.unwrap_or_else(|| (10.0 / horizon(setup)).powf(*size as f64 / horizon(setup)));
        let absorption = self.absorption.unwrap_or(1.0 / setup.dimensions() as f64);
        let ranking = self.swarm.ranking();
        points.assign(swarm);
        // One light at a time, since the moves towards it do not wait for one another.
        for (light, &brightness) in swarm.iter().zip(losses) {
            for &dimmer in &ranking[ranking.partition_point(|&at| losses[at] <= brightness)..] {
                let position = &mut points[dimmer];
                let squared: f64 = position.iter().zip(light).map(|(x, y)| (x - y) * (x - y)).sum();
                let pull = self.attraction * (-absorption * squared).exp();
                position.iter_mut().zip(light).for_each(|(x, y)| *x += pull * (y - *x));
            }
        }
        points.data.iter_mut().for_each(|x| *x += self.randomness * (rng.uniform() - 0.5));
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        self.swarm.replace(points, losses);
    }
}
