use fearless_simd::dispatch;
use oncotune_simd::level;

use super::Population;
use crate::error::{check_magnitude, check_share};
use crate::optimizer::Pair;
use crate::{Optimizer, Points, Result, Rng, Setup};

/// Particle swarm optimization (Kennedy and Eberhart, 1995), named `pso`.
///
/// A particle at `x` keeps a share `w` of its velocity and is pulled towards its own best point `p` and the
/// swarm's `g`: `v = w v + c1 r1 (p - x) + c2 r2 (g - x)`, with `r1` and `r2` uniform for each coordinate.
/// One that hits a wall bounces back at half its speed. A point costs O(dimensions).
#[derive(Clone, Debug)]
pub struct ParticleSwarm {
    population: Option<usize>,
    inertia: f64,
    cognitive: f64,
    social: f64,
    max_speed: f64,
    bests: Population,
    positions: Points,
    velocities: Points,
}

settings!(ParticleSwarm {
    /// The number of particles. By default 8 for budgets up to 100, and 35 for 2,000.
    population: usize = None,
    /// The share `w` of its velocity that a particle keeps. The default is 0.55.
    inertia: f64 = 0.55,
    /// The pull `c1` of a particle's own best point. The default is 1.5.
    cognitive: f64 = 1.5,
    /// The pull `c2` of the swarm's best point. The default is 1.5.
    social: f64 = 1.5,
    /// The longest step along one coordinate, as a share of its range. The default is 0.5; strong pulls
    /// settle sooner with less.
    max_speed: f64 = 0.5,
} bests, positions, velocities);

impl ParticleSwarm {
    /// The settings of [`Paper::Myeloid`](crate::Paper::Myeloid): 10 particles, inertia 0.5, both pulls 2.05.
    pub fn myeloid() -> Self {
        Self::new().population(10).inertia(0.5).cognitive(2.05).social(2.05)
    }

    /// The settings of [`Paper::Tnbc`](crate::Paper::Tnbc): 25 particles, inertia 0.7, both pulls 2.
    pub fn tnbc() -> Self {
        Self::new().population(25).inertia(0.7).cognitive(2.0).social(2.0)
    }

    #[inline(always)]
    fn fly(&self, positions: &mut [f64], velocities: &mut [f64], leaders: &[f64], pulls: &[Pair]) {
        let Self { inertia, cognitive, social, max_speed, .. } = *self;
        let targets = self.bests.points.data.iter().zip(leaders).zip(pulls);
        for ((x, velocity), ((own, leader), pair)) in positions.iter_mut().zip(velocities).zip(targets) {
            let [r1, r2] = pair.uniforms();
            let pull = cognitive * r1 * (own - *x) + social * r2 * (leader - *x);
            let speed = (inertia * *velocity + pull).max(-max_speed).min(max_speed);
            *x += speed;
            *velocity = speed * if (*x - 0.5).abs() > 0.5 { -0.5 } else { 1.0 };
        }
    }
}

impl Optimizer for ParticleSwarm {
    fn name(&self) -> &str {
        "pso"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        check_share("inertia", self.inertia)?;
        check_magnitude("cognitive", self.cognitive)?;
        check_magnitude("social", self.social)?;
        check_share("max_speed", self.max_speed)?;
        self.bests = Population::new(self.population, setup)?;
        self.velocities = Points::new(setup.dimensions());
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        if self.bests.scatter(points, rng) {
            points
                .iter()
                .for_each(|point| self.velocities.push(point.iter().map(|x| 0.5 * (rng.uniform() - x))));
            return;
        }
        // Laid out for every coordinate beforehand, so that the moves vectorise.
        let leaders = self.bests.points[self.bests.best()].repeat(self.bests.size);
        let pulls = Vec::from_iter(leaders.iter().map(|_| rng.pair()));
        points.assign(&self.positions);
        let mut velocities = std::mem::take(&mut self.velocities);
        dispatch!(level(), _ => self.fly(&mut points.data, &mut velocities.data, &leaders, &pulls));
        self.velocities = velocities;
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        self.positions.assign(points);
        self.bests.improve(points, losses);
    }
}
