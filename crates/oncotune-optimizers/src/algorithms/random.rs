use crate::{Optimizer, Points, Result, Rng, Setup};

const GENERATION: usize = 32;

/// Random search, named `random`: independent uniform points, 32 to a generation.
///
/// It is the baseline that any other optimizer has to beat (Bergstra and Bengio, 2012). A point costs
/// O(dimensions).
#[derive(Clone, Debug)]
pub struct RandomSearch {
    dimensions: usize,
}

settings!(RandomSearch {} dimensions);

impl Optimizer for RandomSearch {
    fn name(&self) -> &str {
        "random"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        self.dimensions = setup.dimensions();
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        for _ in 0..GENERATION {
            points.push((0..self.dimensions).map(|_| rng.uniform()));
        }
    }

    fn tell(&mut self, _: &Points, _: &[f64]) {}
}
