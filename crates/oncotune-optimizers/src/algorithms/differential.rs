use super::Population;
use crate::error::{check, check_share};
use crate::{Optimizer, Points, Result, Rng, Setup};

/// Where [`DifferentialEvolution`] adds its scaled difference `F (a - b)` of two random members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// rand/1: to a third random member. The slowest, and the hardest to trap.
    Rand,
    /// best/1: to the best member.
    Best,
    /// current-to-best/1: to the member itself, moved by `F` of the way to the best.
    CurrentToBest,
}

/// Differential evolution (Storn and Price, 1997), named `de`.
///
/// Each member is challenged by a mutant, built from the difference of two others and crossed with it
/// coordinate by coordinate, and gives way unless it is better. Steps therefore shrink as the population
/// gathers. A coordinate that leaves the cube lands halfway between its parent and the wall. A point costs
/// O(dimensions).
#[derive(Clone, Debug)]
pub struct DifferentialEvolution {
    population: Option<usize>,
    strategy: Strategy,
    weight: Option<f64>,
    crossover: f64,
    members: Population,
}

settings!(DifferentialEvolution {
    /// The number of members. By default 8 for budgets up to 100, and 35 for 2,000.
    population: usize = None,
    /// How mutants are built. The default is [`Strategy::CurrentToBest`].
    strategy: Strategy = Strategy::CurrentToBest,
    /// The factor `F`, above 0 and up to 2. By default each mutant draws its own from 0.4 to 0.9.
    weight: f64 = None,
    /// The chance `CR` that a coordinate comes from the mutant; one always does. The default is 0.9.
    crossover: f64 = 0.9,
} members);

impl DifferentialEvolution {
    /// The settings of [`Paper::Myeloid`](crate::Paper::Myeloid): rand/1, 10 members, `F` 0.5, `CR` 0.9.
    pub fn myeloid() -> Self {
        Self::new().population(10).strategy(Strategy::Rand).weight(0.5).crossover(0.9)
    }
}

impl Optimizer for DifferentialEvolution {
    fn name(&self) -> &str {
        "de"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        if let Some(weight) = self.weight {
            check(weight > 0.0 && weight <= 2.0, "weight", weight, "above 0 and at most 2")?;
        }
        check_share("crossover", self.crossover)?;
        self.members = Population::new(self.population, setup)?;
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        if self.members.scatter(points, rng) {
            return;
        }
        let (members, best) = (&self.members.points, self.members.best());
        points.assign(members);
        for at in 0..members.len() {
            let [a, b, c] = three_others(at, members.len(), rng);
            let weight = self.weight.unwrap_or_else(|| 0.4 + 0.5 * rng.uniform());
            let (base, pull) = match self.strategy {
                Strategy::Rand => (c, 0.0),
                Strategy::Best => (best, 0.0),
                Strategy::CurrentToBest => (at, weight),
            };
            let (a, b, base, best) = (&members[a], &members[b], &members[base], &members[best]);
            let forced = rng.below(base.len());
            for (d, x) in points[at].iter_mut().enumerate() {
                let mutant = base[d] + pull * (best[d] - base[d]) + weight * (a[d] - b[d]);
                let wall = mutant.clamp(0.0, 1.0);
                let inside = if wall == mutant { mutant } else { 0.5 * (*x + wall) };
                *x = [*x, inside][usize::from((rng.uniform() < self.crossover) | (d == forced))];
            }
        }
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        self.members.improve(points, losses);
    }
}

/// Three different members of at least four, none of them `own`.
fn three_others(own: usize, size: usize, rng: &mut Rng) -> [usize; 3] {
    let mut picks = [own; 3];
    for at in 0..3 {
        while picks[at] == own || picks[..at].contains(&picks[at]) {
            picks[at] = rng.below(size);
        }
    }
    picks
}
