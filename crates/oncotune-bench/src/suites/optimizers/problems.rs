//! Standard test functions, shifted and rotated, and what every problem of these suites has in common.

use std::f64::consts::{E, PI, TAU};

use oncotune_optimizers::{Candidate, Rng, Space};

/// The loss of a candidate in the instance of a problem that belongs to a seed.
pub(crate) type Loss = Box<dyn Fn(&Candidate, u64) -> f64 + Sync>;

pub(crate) struct Problem {
    pub(crate) name: String,
    pub(crate) space: Space,
    pub(crate) loss: Loss,
    /// Whether it was kept out of sight while the optimizers' defaults were chosen.
    pub(crate) held_out: bool,
}

pub(crate) const SEEDS: u64 = 10;

type Function = fn(&[f64]) -> f64;

/// Name, dimensions, whether it is held out, and the function.
const FUNCTIONS: [(&str, usize, bool, Function); 10] = [
    ("Styblinski-Tang", 2, false, styblinski_tang),
    ("ellipsoid", 4, false, ellipsoid),
    ("Ackley", 6, false, ackley),
    ("different powers", 8, false, different_powers),
    ("Levy", 10, false, levy),
    ("Rastrigin", 2, true, rastrigin),
    ("Rosenbrock", 4, true, rosenbrock),
    ("Griewank", 6, true, griewank),
    ("Zakharov", 8, true, zakharov),
    ("sphere", 10, true, sphere),
];

pub(crate) fn cube(dimensions: usize) -> Space {
    (0..dimensions).fold(Space::new(), |space, at| space.real(format!("x{at}"), -5.0, 5.0))
}

/// Each function on [-5, 5] in every dimension. Each seed has its own rotation, and its own place in
/// [-3, 3] for the minimum, which is 0.
pub(crate) fn functions() -> Vec<Problem> {
    let problem =
        |(number, (name, dimensions, held_out, function)): (usize, (&str, usize, bool, Function))| {
            let instances: Vec<_> =
                (0..SEEDS).map(|seed| Instance::new(dimensions, 1000 * (number as u64 + 1) + seed)).collect();
            let loss =
                move |c: &Candidate, seed| function(&instances[(seed % SEEDS) as usize].apply(c.numbers()));
            Problem {
                name: format!("{name} {dimensions}-D"),
                space: cube(dimensions),
                loss: Box::new(loss),
                held_out,
            }
        };
    FUNCTIONS.into_iter().enumerate().map(problem).collect()
}

struct Instance {
    shift: Vec<f64>,
    rotation: Vec<Vec<f64>>,
}

impl Instance {
    /// The rotation is a Gaussian matrix made orthonormal by Gram-Schmidt.
    fn new(dimensions: usize, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let shift = (0..dimensions).map(|_| 6.0 * rng.uniform() - 3.0).collect();
        let mut rotation: Vec<Vec<f64>> = Vec::new();
        for _ in 0..dimensions {
            let mut row: Vec<f64> = (0..dimensions).map(|_| rng.normal()).collect();
            for earlier in &rotation {
                let overlap = dot(&row, earlier);
                row.iter_mut().zip(earlier).for_each(|(x, e)| *x -= overlap * e);
            }
            rotation.push(row.iter().map(|x| x / sphere(&row).sqrt()).collect());
        }
        Self { shift, rotation }
    }

    fn apply(&self, x: &[f64]) -> Vec<f64> {
        let shifted: Vec<f64> = x.iter().zip(&self.shift).map(|(x, shift)| x - shift).collect();
        self.rotation.iter().map(|row| dot(row, &shifted)).collect()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each coordinate with its position, from 0 for the first to 1 for the last.
fn graded(z: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    z.iter().enumerate().map(|(at, &x)| (at as f64 / (z.len() - 1) as f64, x))
}

pub(crate) fn sphere(z: &[f64]) -> f64 {
    dot(z, z)
}

fn ellipsoid(z: &[f64]) -> f64 {
    graded(z).map(|(grade, x)| 1e3_f64.powf(grade) * x * x).sum()
}

fn different_powers(z: &[f64]) -> f64 {
    graded(z).map(|(grade, x)| x.abs().powf(2.0 + 4.0 * grade)).sum::<f64>().sqrt()
}

fn styblinski_tang(z: &[f64]) -> f64 {
    let term = |x: f64| 0.5 * (x.powi(4) - 16.0 * x * x + 5.0 * x);
    const LOWEST_AT: f64 = -2.903_534_027_771_177;
    z.iter().map(|x| term(x + LOWEST_AT) - term(LOWEST_AT)).sum()
}

fn ackley(z: &[f64]) -> f64 {
    let n = z.len() as f64;
    let ripple = z.iter().map(|x| (TAU * x).cos()).sum::<f64>() / n;
    20.0 + E - 20.0 * (-0.2 * (sphere(z) / n).sqrt()).exp() - ripple.exp()
}

fn levy(z: &[f64]) -> f64 {
    let w: Vec<f64> = z.iter().map(|x| 1.0 + x / 4.0).collect();
    let last = w[w.len() - 1];
    let middle =
        w[..w.len() - 1].iter().map(|w| (w - 1.0).powi(2) * (1.0 + 10.0 * (PI * w + 1.0).sin().powi(2)));
    (PI * w[0]).sin().powi(2)
        + middle.sum::<f64>()
        + (last - 1.0).powi(2) * (1.0 + (TAU * last).sin().powi(2))
}

fn rastrigin(z: &[f64]) -> f64 {
    z.iter().map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos()).sum()
}

fn rosenbrock(z: &[f64]) -> f64 {
    z.windows(2)
        .map(|pair| 100.0 * (pair[1] + 1.0 - (pair[0] + 1.0).powi(2)).powi(2) + pair[0] * pair[0])
        .sum()
}

/// Scaled to its usual domain of [-600, 600].
fn griewank(z: &[f64]) -> f64 {
    let ripple: f64 = z.iter().zip(1..).map(|(x, at)| (120.0 * x / f64::from(at).sqrt()).cos()).product();
    1.0 + 120.0 * 120.0 * sphere(z) / 4000.0 - ripple
}

fn zakharov(z: &[f64]) -> f64 {
    let slope: f64 = z.iter().zip(1..).map(|(x, at)| 0.5 * f64::from(at) * x).sum();
    sphere(z) + slope.powi(2) + slope.powi(4)
}
