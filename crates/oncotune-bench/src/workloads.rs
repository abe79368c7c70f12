//! Simulated tables to time things on. Their labels mean nothing.
//!
//! ```
//! use oncotune_bench::workloads::Simulation;
//!
//! let (train, test) = Simulation::dense(1200, 28).missing(0.1).positives(0.02).generate().split(1000);
//! assert_eq!((train.x.dim(), test.y.len()), ((1000, 28), 200));
//! ```

mod panel;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use ndarray::{Array1, Array2, Axis, ShapeBuilder, s};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

/// A simulated table.
#[derive(Clone, Debug)]
pub struct Workload {
    /// The features, in row-major order; NaN is missing.
    pub x: Array2<f64>,
    /// The labels.
    pub y: Array1<bool>,
    /// The name of each feature.
    pub names: Vec<String>,
}

impl Workload {
    /// The first `rows` rows, and the rest to hold out.
    pub fn split(&self, rows: usize) -> (Self, Self) {
        let part = |range: std::ops::Range<usize>| Self {
            x: self.x.slice(s![range.clone(), ..]).to_owned(),
            y: self.y.slice(s![range]).to_owned(),
            names: self.names.clone(),
        };
        (part(0..rows), part(rows..self.y.len()))
    }

    /// The same table with its features in column-major order.
    pub fn column_major(self) -> Self {
        Self { x: Array2::from_shape_fn(self.x.dim().f(), |cell| self.x[cell]), ..self }
    }

    /// Writes the features, and then `label` as 0 or 1. A missing value is an empty cell.
    pub fn write_csv(&self, path: &Path) -> std::io::Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        writeln!(file, "{},label", self.names.join(","))?;
        for (row, &label) in self.x.rows().into_iter().zip(&self.y) {
            row.iter().try_for_each(|x| if x.is_nan() { write!(file, ",") } else { write!(file, "{x},") })?;
            writeln!(file, "{}", u8::from(label))?;
        }
        file.flush()
    }
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Panel,
    Dense { columns: usize },
    Clinical { columns: usize },
}

/// The shape of a [`Workload`] to generate.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    kind: Kind,
    rows: usize,
    seed: u64,
    missing: f64,
    positives: Option<f64>,
}

impl Simulation {
    fn new(kind: Kind, rows: usize) -> Self {
        Self { kind, rows, seed: 1, missing: 0.0, positives: None }
    }

    /// 14 columns shaped like a myeloid panel's: recurring variants, few pathogenic, oversampled to half.
    pub fn panel(rows: usize) -> Self {
        Self::new(Kind::Panel, rows)
    }

    /// At least three continuous columns, with interactions and no two rows alike.
    pub fn dense(rows: usize, columns: usize) -> Self {
        Self::new(Kind::Dense { columns }, rows)
    }

    /// At least two standardised columns, graded and continuous in turn, with a weak signal.
    pub fn clinical(rows: usize, columns: usize) -> Self {
        Self::new(Kind::Clinical { columns }, rows)
    }

    /// Another table of the same shape. The default seed is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Blanks this share of the cells, at random.
    pub fn missing(self, share: f64) -> Self {
        Self { missing: share, ..self }
    }

    /// Shifts every row's risk so that about this share is positive. A panel is then not oversampled.
    pub fn positives(self, share: f64) -> Self {
        Self { positives: Some(share), ..self }
    }

    /// Draws the table.
    pub fn generate(self) -> Workload {
        let rng = &mut Generator::seed_from_u64(self.seed);
        let oversampled = matches!(self.kind, Kind::Panel) && self.positives.is_none();
        let (mut x, risk) = match self.kind {
            Kind::Panel => {
                panel::calls(self.rows / 8, if oversampled { self.rows * 8 / 15 } else { self.rows }, rng)
            }
            Kind::Dense { columns } => dense(self.rows, columns, rng),
            Kind::Clinical { columns } => clinical(self.rows, columns, rng),
        };
        let shift = self.positives.map_or(0.0, |share| shift_to_share(&risk, share));
        let y = risk.mapv(|risk| rng.gen_bool(sigmoid(risk + shift)));
        if self.missing > 0.0 {
            x.mapv_inplace(|value| if rng.gen_bool(self.missing) { f64::NAN } else { value });
        }
        let names = match self.kind {
            Kind::Panel => panel::NAMES.map(str::to_owned).to_vec(),
            _ => (0..x.ncols()).map(|column| format!("x{column}")).collect(),
        };
        if !oversampled {
            return Workload { x, y, names };
        }
        let rows = panel::oversampled_rows(&y, self.rows, rng);
        Workload { x: x.select(Axis(0), &rows), y: y.select(Axis(0), &rows), names }
    }
}

fn normal(rng: &mut Generator) -> f64 {
    rng.sample(StandardNormal)
}

fn sigmoid(risk: f64) -> f64 {
    1.0 / (1.0 + (-risk).exp())
}

fn round(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// What to add to every risk for the mean probability to be `share`, by bisection.
fn shift_to_share(risk: &Array1<f64>, share: f64) -> f64 {
    let sample = risk.slice(s![..risk.len().min(100_000)]);
    let (low, high) = (0..24).fold((-40.0, 40.0), |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        let too_rare = sample.mapv(|risk| sigmoid(risk + middle)).mean() < Some(share);
        if too_rare { (middle, high) } else { (low, middle) }
    });
    low.midpoint(high)
}

/// A random linear combination of the columns, with a standard deviation near `strength`.
fn linear_risk(x: &Array2<f64>, strength: f64, rng: &mut Generator) -> Array1<f64> {
    x.dot(&Array1::from_shape_simple_fn(x.ncols(), || normal(rng) * strength / (x.ncols() as f64).sqrt()))
}

fn dense(rows: usize, columns: usize, rng: &mut Generator) -> (Array2<f64>, Array1<f64>) {
    let x = Array2::from_shape_simple_fn((rows, columns), || round(normal(rng), 5));
    let risk = linear_risk(&x, 1.5, rng) + x.map_axis(Axis(1), |row| row[0] * row[1] + (2.0 * row[2]).sin());
    (x, risk)
}

fn clinical(rows: usize, columns: usize, rng: &mut Generator) -> (Array2<f64>, Array1<f64>) {
    let mut x = Array2::from_shape_simple_fn((rows, columns), || normal(rng));
    x.slice_mut(s![.., ..;2])
        .mapv_inplace(|value| f64::from(u8::from(value >= -0.5) + u8::from(value >= 0.7)));
    for mut column in x.columns_mut() {
        let (mean, deviation) = (column.sum() / rows as f64, column.std(0.0));
        column.mapv_inplace(|value| round((value - mean) / deviation, 5));
    }
    let risk = linear_risk(&x, 2.0, rng) + x.map_axis(Axis(1), |row| 0.7 * row[0] * row[1] - 1.0);
    (x, risk)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_positive(table: &Workload) -> f64 {
        table.y.mapv(f64::from).sum() / table.y.len() as f64
    }

    #[test]
    fn a_panel_is_oversampled_to_half() {
        let table = Simulation::panel(18_700).generate();
        assert_eq!(table.x.dim(), (18_700, 14));
        assert!((0.47..0.54).contains(&share_positive(&table)));
        assert!(table.x.is_standard_layout());
    }

    #[test]
    fn options_set_the_shares_of_positives_and_missing_cells() {
        for shape in
            [Simulation::panel(20_000), Simulation::dense(20_000, 5), Simulation::clinical(20_000, 6)]
        {
            let table = shape.positives(0.02).missing(0.1).generate();
            assert!((share_positive(&table) - 0.02).abs() < 0.004);
            assert!((table.x.mapv(|value| f64::from(value.is_nan())).mean().unwrap() - 0.1).abs() < 0.004);
        }
    }
}
