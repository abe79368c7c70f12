use super::horizon;
use crate::error::{check, check_magnitude, check_share};
use crate::{Optimizer, Points, Result, Rng, Setup};

/// With an adaptive step, the share of moves that redraw one coordinate from its whole range.
const LEAPS: f64 = 0.3;
/// With an adaptive step, the walk begins at the best of this many scattered points.
const SCOUTS: usize = 8;

/// Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), named `sa`.
///
/// One point wanders by uniform steps `x + δ r`, with `r` in `[-1, 1]`. A step that is worse by `Δ` is still
/// taken with the chance `exp(-Δ / T)`, and `T` falls geometrically. `T` is measured in typical recent
/// values of `Δ`, so one setting suits scores on any scale. A generation is one point, and costs
/// O(dimensions).
#[derive(Clone, Debug)]
pub struct Annealing {
    step: Option<f64>,
    temperature: f64,
    cooling: Option<f64>,
    walk: Walk,
}

#[derive(Clone, Debug, Default)]
struct Walk {
    setup: Setup,
    position: Vec<f64>,
    loss: f64,
    step: f64,
    cooling: f64,
    typical_rise: Option<f64>,
    /// Drawn with each move: whether it is a leap, and the uniform number that decides its acceptance.
    leapt: bool,
    luck: f64,
}

settings!(Annealing {
    /// A fixed step `δ`, as a share of each range. By default it adapts, so that about one step in four is
    /// taken, three moves in ten redraw one coordinate instead, and the walk begins at the best of eight points.
    step: f64 = None,
    /// The first temperature. The default is 0.5.
    temperature: f64 = 0.5,
    /// The factor by which the temperature falls at each move. By default it falls a hundredfold over the budget.
    cooling: f64 = None,
} walk);

impl Annealing {
    /// The walk of [`Paper::Myeloid`](crate::Paper::Myeloid), with a fixed step. The paper gives neither step
    /// nor schedule: these are a fifth of each range, and the default cooling.
    pub fn myeloid() -> Self {
        Self::new().step(0.2)
    }
}

impl Optimizer for Annealing {
    fn name(&self) -> &str {
        "sa"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        let step = self.step.unwrap_or(0.3);
        check(step > 0.0 && step <= 1.0, "step", step, "above 0 and at most 1")?;
        check_magnitude("temperature", self.temperature)?;
        let cooling = self.cooling.unwrap_or(0.01_f64.powf(1.0 / horizon(setup)));
        check_share("cooling", cooling)?;
        self.walk = Walk { setup: setup.clone(), loss: f64::INFINITY, step, cooling, ..Walk::default() };
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        let walk = &mut self.walk;
        if walk.loss == f64::INFINITY {
            // Until a trial succeeds there is nowhere to walk from.
            let count = if self.step.is_none() { SCOUTS } else { 1 };
            walk.setup.scatter(walk.setup.starts.len().max(count), points, rng);
            return walk.setup.starts.clear();
        }
        walk.luck = rng.uniform();
        walk.leapt = self.step.is_none() && rng.uniform() < LEAPS;
        if walk.leapt {
            points.push(walk.position.iter().copied());
            points[0][rng.below(walk.position.len())] = rng.uniform();
        } else {
            points.push(walk.position.iter().map(|x| x + walk.step * (2.0 * rng.uniform() - 1.0)));
        }
    }

    fn tell(&mut self, points: &Points, losses: &[f64]) {
        let walk = &mut self.walk;
        let Some((point, &loss)) = points.iter().zip(losses).min_by(|a, b| a.1.total_cmp(b.1)) else {
            return;
        };
        let rise = loss - walk.loss;
        if rise > 0.0 && rise.is_finite() && !walk.leapt {
            walk.typical_rise = Some(walk.typical_rise.map_or(rise, |typical| 0.9 * typical + 0.1 * rise));
        }
        let temperature = self.temperature * walk.typical_rise.unwrap_or(0.0);
        // Past 37 temperatures the chance is below that of any uniform draw.
        let taken = rise <= 0.0 || (rise < 37.0 * temperature && walk.luck < (-rise / temperature).exp());
        if self.step.is_none() && !walk.leapt && walk.loss.is_finite() {
            walk.step = (walk.step * if taken { 1.16 } else { 0.95 }).min(0.5);
        }
        if taken {
            point.clone_into(&mut walk.position);
            walk.loss = loss;
        }
        self.temperature *= walk.cooling;
    }
}
