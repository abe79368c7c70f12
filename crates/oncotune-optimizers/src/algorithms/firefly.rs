use fearless_simd::{dispatch, f64x8, prelude::*};
use oncotune_simd::{exp, level};

use super::{Population, horizon};
use crate::error::{check_magnitude, check_share};
use crate::panels::{LANES, Line, Panels};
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
        // From the dimmest, so that those whom a light attracts are the first columns.
        let order = Vec::from_iter(self.swarm.ranking().into_iter().rev());
        let mut flock = Panels::of_points(order.iter().map(|&at| &swarm[at]), setup.dimensions(), *size);
        let mut dimmer = vec![0; *size];
        for (place, pair) in (1..).zip(order.windows(2)) {
            dimmer[pair[1]] = if losses[pair[1]] < losses[pair[0]] { place } else { dimmer[pair[0]] };
        }
        dispatch!(level(), simd => for (light, &dimmer) in swarm.iter().zip(&dimmer) {
            for (panel, first) in (0..dimmer).step_by(LANES).enumerate() {
                let is_dimmer = f64x8::from_fn(simd, |lane| lane as f64).simd_lt((dimmer - first) as f64);
                let attraction = is_dimmer.select(f64x8::splat(simd, self.attraction), f64x8::splat(simd, 0.0));
                approach(flock.panel_mut(panel), light, attraction, absorption);
            }
        });
        points.assign(swarm);
        for (column, &at) in order.iter().enumerate() {
            points[at].iter_mut().zip(flock.column(column)).for_each(|(x, moved)| *x = moved);
        }
        points.data.iter_mut().for_each(|x| *x += self.randomness * (rng.uniform() - 0.5));
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        self.swarm.replace(points, losses);
    }
}

/// Moves a panel of fireflies towards a light.
#[inline(always)]
fn approach<S: Simd>(panel: &mut [Line], light: &[f64], attraction: f64x8<S>, absorption: f64) {
    let simd = attraction.token();
    let mut squared = f64x8::splat(simd, 0.0);
    for (line, &y) in panel.iter().zip(light) {
        let gap = f64x8::from_slice(simd, line) - y;
        squared = gap.mul_add_precise(gap, squared);
    }
    let pull = attraction * exp((squared * -absorption).max(-700.0));
    for (line, &y) in panel.iter_mut().zip(light) {
        let x = f64x8::from_slice(simd, line);
        *line = (x - y).mul_add_precise(-pull, x).to_array();
    }
}
