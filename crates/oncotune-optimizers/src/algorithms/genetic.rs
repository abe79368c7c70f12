use super::Population;
use crate::error::{check, check_share};
use crate::{Optimizer, Points, Result, Rng, Setup};

/// A genetic algorithm (Holland, 1975) with real-valued genes, named `ga`.
///
/// The best members, and a few others drawn at random, survive each generation unchanged. The rest are
/// replaced by children of parents that won tournaments. A child's gene is drawn from around its parents'
/// (blend crossover, BLX-0.5), and may then mutate by a step of any size from the whole range down to a
/// hundredth of it. A point costs O(dimensions).
#[derive(Clone, Debug)]
pub struct Genetic {
    population: Option<usize>,
    elitism: f64,
    random_selection: f64,
    tournament: usize,
    mutation: Option<f64>,
    members: Population,
}

settings!(Genetic {
    /// The number of members. By default 8 for budgets up to 100, and 35 for 2,000.
    population: usize = None,
    /// The share of members that survive for being the best. The default is 0.3.
    elitism: f64 = 0.3,
    /// The share of members that survive by luck. The default is 0.
    random_selection: f64 = 0.0,
    /// How many members compete to be each parent. The default is 3.
    tournament: usize = 3,
    /// The chance that a gene mutates. By default one gene in a child does, on average, and at most half.
    mutation: f64 = None,
} members);

impl Genetic {
    /// The settings of [`Paper::Myeloid`](crate::Paper::Myeloid): 10 members, elitism 0.3, random selection
    /// 0.1, mutation 0.5.
    pub fn myeloid() -> Self {
        Self::new().population(10).elitism(0.3).random_selection(0.1).mutation(0.5)
    }

    /// The settings of [`Paper::Tnbc`](crate::Paper::Tnbc): 25 members, no elitism, tournaments of 5,
    /// mutation 0.25.
    pub fn tnbc() -> Self {
        Self::new().population(25).elitism(0.0).tournament(5).mutation(0.25)
    }
}

impl Optimizer for Genetic {
    fn name(&self) -> &str {
        "ga"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        check_share("elitism", self.elitism)?;
        check_share("random_selection", self.random_selection)?;
        let survivors = self.elitism + self.random_selection;
        check(
            survivors < 1.0,
            "elitism + random_selection",
            survivors,
            "below 1, to leave room for children",
        )?;
        check((1..=10_000).contains(&self.tournament), "tournament", self.tournament, "from 1 to 10,000")?;
        self.mutation.map_or(Ok(()), |rate| check_share("mutation", rate))?;
        self.members = Population::new(self.population, setup)?;
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        if self.members.scatter(points, rng) {
            return;
        }
        let (members, size, ranking) = (&self.members.points, self.members.size, self.members.ranking());
        let count = |share: f64| ((share * size as f64).round() as usize).min(size - 1);
        // Survivors are asked for again; the cache answers for them.
        let mut survivors = ranking.clone();
        let kept = count(self.elitism + self.random_selection);
        for at in count(self.elitism)..kept {
            survivors.swap(at, at + rng.below(size - at));
        }
        survivors[..kept].iter().for_each(|&member| points.push(members[member].iter().copied()));

        let mutation = self.mutation.unwrap_or(1.0 / members[0].len().max(2) as f64);
        for child in kept..size {
            let mut parent = || {
                &members[ranking[(0..self.tournament).fold(size - 1, |rank, _| rank.min(rng.below(size)))]]
            };
            let (mother, father) = (parent(), parent());
            points.push(mother.iter().copied());
            for (gene, other) in points[child].iter_mut().zip(father) {
                let [blend, luck] = rng.pair().uniforms();
                *gene += (2.0 * blend - 0.5) * (other - *gene);
                if luck < mutation {
                    *gene += 0.5 * rng.normal() / f64::from(1 << rng.below(6));
                }
            }
        }
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        self.members.replace(points, losses);
    }
}
