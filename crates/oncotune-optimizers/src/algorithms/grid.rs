use crate::error::check;
use crate::{Domain, Optimizer, Points, Result, Rng, Setup, Space};

const MOST_CELLS: u64 = 1_000_000;
/// The values of a real dimension when neither a setting nor a budget says how many.
const REAL_LEVELS: u64 = 10;

/// Grid search, named `grid`: every combination of evenly spaced values, bounds included.
///
/// It takes the finest grid that fits the budget, thinning the numeric dimensions alike and keeping every
/// choice. Given a budget of `usize::MAX`, it takes every whole and listed number, and ten values of a real
/// one. The grid is one generation, and may have at most 1,000,000 cells. If even the coarsest grid exceeds
/// the budget, the cells are tried in random order. A cell costs O(dimensions), but their number grows
/// exponentially with the dimensions. Sarkar and Mali (2023) set the firefly search against it.
#[derive(Clone, Debug)]
pub struct Grid {
    levels: Option<usize>,
    cells: Points,
    shuffle: bool,
}

settings!(Grid {
    /// The number of values of each numeric dimension that has as many, whatever the budget.
    levels: usize = None,
} cells, shuffle);

impl Grid {
    /// The number of values of each dimension.
    fn resolution(&self, setup: &Setup) -> Vec<u64> {
        let domains = || setup.space.dimensions().iter().map(|dimension| dimension.domain());
        let capped = |cap: u64| {
            let cap = move |domain: &Domain| if matches!(domain, Domain::Choice(_)) { u64::MAX } else { cap };
            domains().map(|domain| domain.levels().unwrap_or(u64::MAX).min(cap(domain))).collect::<Vec<_>>()
        };
        if let Some(levels) = self.levels {
            return capped(levels as u64);
        } else if setup.budget == usize::MAX {
            return domains().map(|domain| domain.levels().unwrap_or(REAL_LEVELS)).collect();
        }
        let room = (setup.budget.saturating_sub(setup.starts.len()) as u64).min(MOST_CELLS);
        let fits =
            |levels: &[u64]| setup.space.count(&|at| Some(levels[at])).is_some_and(|cells| cells <= room);
        let (mut fitting, mut excessive) = (1, room + 1);
        while fitting + 1 < excessive {
            let cap = fitting.midpoint(excessive);
            *(if fits(&capped(cap)) { &mut fitting } else { &mut excessive }) = cap;
        }
        // What room is left gives the first dimensions one more value.
        let mut levels = capped(fitting);
        for (at, finer) in capped(fitting + 1).into_iter().enumerate() {
            let coarser = std::mem::replace(&mut levels[at], finer);
            if !fits(&levels) {
                levels[at] = coarser;
            }
        }
        levels
    }
}

/// Where `count` values of a dimension lie in the unit interval.
fn axis(domain: &Domain, count: u64) -> Vec<f64> {
    let place = |at: u64| match *domain {
        Domain::LogInteger(low, _) if domain.levels() == Some(count) => domain.encode(low as f64 + at as f64),
        _ if domain.levels() == Some(count) || count == 1 => (at as f64 + 0.5) / count as f64,
        _ => at as f64 / (count - 1) as f64,
    };
    (0..count).map(place).collect()
}

/// Every cell, the last dimension changing fastest. A dimension that does not apply stays at its first value.
fn cells(space: &Space, axes: &[Vec<f64>]) -> Points {
    let mut cells = Points::new(axes.len());
    let mut places = vec![0; axes.len()];
    loop {
        cells.push(places.iter().zip(axes).map(|(&place, axis)| axis[place]));
        let codes = space.codes(&cells[cells.len() - 1]);
        let Some(at) = (0..axes.len()).rfind(|&at| !codes[at].is_nan() && places[at] + 1 < axes[at].len())
        else {
            return cells;
        };
        places[at] += 1;
        places[at + 1..].fill(0);
    }
}

impl Optimizer for Grid {
    fn name(&self) -> &str {
        "grid"
    }

    fn start(&mut self, setup: &Setup) -> Result<()> {
        check(self.levels != Some(0), "levels", 0, "at least 1")?;
        let levels = self.resolution(setup);
        let size = setup.space.count(&|at| Some(levels[at])).unwrap_or(u64::MAX);
        let shape = levels.iter().map(u64::to_string).collect::<Vec<_>>().join(" x ");
        check(size <= MOST_CELLS, "grid", shape, "at most 1,000,000 cells; set a budget or fewer `levels`")?;
        let axes = setup
            .space
            .dimensions()
            .iter()
            .zip(levels)
            .map(|(dimension, count)| axis(dimension.domain(), count));
        self.cells = cells(&setup.space, &axes.collect::<Vec<_>>());
        self.shuffle = self.cells.len() > setup.budget;
        Ok(())
    }

    fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
        let cells = std::mem::take(&mut self.cells);
        let mut order: Vec<usize> = (0..cells.len()).collect();
        if self.shuffle {
            (1..order.len()).for_each(|at| order.swap(at, rng.below(at + 1)));
        }
        order.into_iter().for_each(|at| points.push(cells[at].iter().copied()));
    }

    fn tell(&mut self, _: &Points, _: &[f64]) {}
}
