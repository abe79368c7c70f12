use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use rand::{Rng as _, RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Result, Space};

/// A search algorithm: it proposes points of the unit cube and is told their losses.
///
/// That is all it does. [`Search`](crate::Search) supplies bounds and types, direction, budgets, the cache,
/// threads, racing, restarts and resuming. Resuming replays the trials through the optimizer, so it needs
/// no serialisation; it must only take all its randomness from the [`Rng`] that it is handed.
///
/// ```
/// use oncotune_optimizers::{Optimizer, Points, Result, Rng, Search, Setup, Space};
///
/// /// Samples around the best point so far, in a cloud that shrinks.
/// #[derive(Clone, Debug, Default)]
/// struct Cloud { centre: Vec<f64>, loss: f64, radius: f64 }
///
/// impl Optimizer for Cloud {
///     fn name(&self) -> &str {
///         "cloud"
///     }
///     fn start(&mut self, setup: &Setup) -> Result<()> {
///         *self = Cloud { centre: vec![0.5; setup.dimensions()], loss: f64::INFINITY, radius: 0.4 };
///         Ok(())
///     }
///     fn ask(&mut self, points: &mut Points, rng: &mut Rng) {
///         for _ in 0..8 {
///             points.push(self.centre.iter().map(|x| x + self.radius * rng.normal()));
///         }
///     }
///     fn tell(&mut self, points: &Points, losses: &[f64]) {
///         for (point, &loss) in points.iter().zip(losses) {
///             if loss < self.loss {
///                 (self.centre, self.loss) = (point.to_vec(), loss);
///             }
///         }
///         self.radius *= 0.8;
///     }
/// }
///
/// let search = Search::new(Space::new().real("x", -5.0, 5.0), Cloud::default());
/// assert!(search.minimize(|c| (c["x"] - 1.0).abs())?.best_score() < 0.1);
/// oncotune_optimizers::contract::check(Cloud::default())?;
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
pub trait Optimizer: CloneOptimizer + Debug + Send + Sync {
    /// A short name for reports and the trial log.
    fn name(&self) -> &str;

    /// Checks the settings and begins a run. Each run starts from a fresh clone.
    fn start(&mut self, setup: &Setup) -> Result<()>;

    /// Pushes the next generation onto the empty `points`. Pushing none ends the run.
    ///
    /// Coordinates are clamped to the cube. A point that was tried before costs nothing.
    fn ask(&mut self, points: &mut Points, rng: &mut Rng);

    /// Receives the generation last asked for, clamped, and one loss for each point.
    ///
    /// Lower is better, whatever the search's direction. A failed trial has an infinite loss, never NaN.
    fn tell(&mut self, points: &Points, losses: &[f64]);
}

/// Lets a boxed [`Optimizer`] be cloned. Every optimizer that is `Clone` has it.
pub trait CloneOptimizer {
    /// A boxed clone.
    fn clone_optimizer(&self) -> Box<dyn Optimizer>;
}

impl<O: Optimizer + Clone + 'static> CloneOptimizer for O {
    fn clone_optimizer(&self) -> Box<dyn Optimizer> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Optimizer> {
    fn clone(&self) -> Self {
        (**self).clone_optimizer()
    }
}

/// What an optimizer knows at the start of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// The space, for optimizers that treat its kinds of dimension differently.
    pub space: Space,
    /// How many trials the search plans; `usize::MAX` if only other limits end it.
    pub budget: usize,
    /// The caller's starting candidates, in the first run. Asking for them is free: they have been tried.
    pub starts: Points,
}

impl Setup {
    /// The number of coordinates in a point.
    pub fn dimensions(&self) -> usize {
        self.space.dimensions().len()
    }

    /// Pushes a first generation of `count` points: the starting candidates, then a Latin hypercube.
    pub fn scatter(&self, count: usize, points: &mut Points, rng: &mut Rng) {
        self.starts.iter().take(count).for_each(|start| points.push(start.iter().copied()));
        let (first, count) = (points.len(), count.saturating_sub(self.starts.len()));
        for stratum in 0..count {
            points.push((0..self.dimensions()).map(|_| (stratum as f64 + rng.uniform()) / count as f64));
        }
        for row in 1..count {
            for column in 0..points.width {
                let other = rng.below(row + 1);
                points
                    .data
                    .swap((first + row) * points.width + column, (first + other) * points.width + column);
            }
        }
    }
}

/// Points of the unit cube, stored one after another. `points[i]` is a slice of coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points {
    width: usize,
    len: usize,
    pub(crate) data: Vec<f64>,
}

impl Points {
    /// No points yet, of `dimensions` coordinates each.
    pub fn new(dimensions: usize) -> Self {
        Self { width: dimensions, len: 0, data: Vec::new() }
    }

    /// Adds a point, which must have one coordinate per dimension.
    #[inline]
    pub fn push(&mut self, point: impl IntoIterator<Item = f64>) {
        self.data.extend(point);
        self.len += 1;
    }

    /// How many points there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The points in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        (0..self.len).map(|at| &self[at])
    }

    pub(crate) fn clear(&mut self) {
        self.data.clear();
        self.len = 0;
    }

    /// Copies `other` into the memory that this already has.
    pub(crate) fn assign(&mut self, other: &Self) {
        (self.width, self.len) = (other.width, other.len);
        self.data.clone_from(&other.data);
    }
}

impl Index<usize> for Points {
    type Output = [f64];

    #[inline]
    fn index(&self, at: usize) -> &[f64] {
        &self.data[at * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Points {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut [f64] {
        &mut self.data[at * self.width..][..self.width]
    }
}

/// The seeded randomness of a search (xoshiro256++).
#[derive(Clone, Debug)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// The stream that belongs to `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Uniform on `[0, 1)`.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        self.0.sample(rand::distributions::Standard)
    }

    #[inline]
    pub(crate) fn pair(&mut self) -> Pair {
        Pair(self.0.next_u64())
    }

    /// Standard normal.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    /// Uniform on `0..count`, or 0 if `count` is.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }
}

/// Two uniforms of 32 bits each, for the price of one.
#[derive(Clone, Copy)]
pub(crate) struct Pair(u64);

impl Pair {
    #[inline(always)]
    pub(crate) fn uniforms(self) -> [f64; 2] {
        // As the fraction of a number from 1 to 2, the bits need no conversion.
        let uniform = |half: u64| f64::from_bits(1_f64.to_bits() | half << 20) - 1.0;
        [uniform(self.0 & 0xffff_ffff), uniform(self.0 >> 32)]
    }
}
