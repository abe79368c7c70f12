//! Calls of recurring variants in 24 genes.

use ndarray::{Array1, Array2};
use rand::Rng;
use rand::distributions::WeightedIndex;
use rand::seq::SliceRandom;
use rand_distr::Beta;

use super::{Generator, normal, round};

pub(super) const NAMES: [&str; 14] = [
    "chr",
    "pos",
    "type",
    "exon",
    "maf",
    "protein",
    "ref_aa",
    "alt_aa",
    "ref_chemistry",
    "alt_chemistry",
    "grantham",
    "effect",
    "vaf",
    "depth",
];

/// Non-coding, synonymous, missense, nonsense and frameshift: each one's code, share and added risk.
const EFFECTS: [(i32, f64, f64); 5] =
    [(-1, 0.25, -3.0), (0, 0.2, -4.0), (1, 0.35, 1.5), (2, 0.07, 4.0), (3, 0.13, 3.0)];
/// Residue codes: none, 21 amino acids, and a stop.
const RESIDUES: usize = 23;

struct Gene {
    chromosome: u32,
    start: u32,
    risk: f64,
}

struct Genome {
    genes: [Gene; 24],
    chemistry: [f64; RESIDUES],
    distances: Array2<f64>,
}

struct Variant {
    /// All but the two columns that differ from call to call.
    columns: [f64; 12],
    in_population: bool,
    risk: f64,
    frequency: f64,
}

fn beta(alpha: f64, beta: f64, rng: &mut Generator) -> f64 {
    rng.sample(Beta::new(alpha, beta).expect("both shapes are positive"))
}

impl Genome {
    fn new(rng: &mut Generator) -> Self {
        let genes = std::array::from_fn(|_| Gene {
            chromosome: rng.gen_range(1..=22),
            start: rng.gen_range(1_000_000..200_000_000),
            risk: normal(rng),
        });
        let mut chemistry = [0.0; RESIDUES];
        (1..=21).for_each(|residue| chemistry[residue] = round(0.94 + 0.16 * residue as f64, 1));
        chemistry[1..=21].shuffle(rng);
        let distances = Array2::from_shape_simple_fn((RESIDUES, RESIDUES), || rng.gen_range(5..=215).into());
        Self { genes, chemistry, distances }
    }

    fn variant(&self, rng: &mut Generator) -> Variant {
        let gene = &self.genes[rng.gen_range(0..self.genes.len())];
        let &(effect, _, effect_risk) =
            EFFECTS.choose_weighted(rng, |effect| effect.1).expect("shares are positive");
        let (first, second) = (rng.gen_range(1..=21), rng.gen_range(1..=21));
        let (reference, alternate) = match effect {
            -1 => (0, 0),
            0 => (first, first),
            1 => (first, second),
            _ => (first, RESIDUES - 1),
        };
        let in_population = rng.gen_bool(0.25);
        let distance = if effect == 1 { self.distances[(reference, alternate)] } else { -1.0 };
        let columns = [
            gene.chromosome.into(),
            (gene.start + rng.gen_range(0..40_000)).into(),
            if effect == 3 { 2.0 } else { rng.gen_bool(0.01).into() },
            if effect < 0 { 0.0 } else { rng.gen_range(1..20).into() },
            if in_population { round(beta(0.5, 4.0, rng), 3) } else { -1.0 },
            (effect + 1).min(2).into(),
            reference as f64,
            alternate as f64,
            self.chemistry[reference],
            self.chemistry[alternate],
            distance,
            effect.into(),
        ];
        let (base_risk, recurrence) = if in_population { (-8.4, 8.0) } else { (-3.4, 1.0) };
        let risk = base_risk + effect_risk + gene.risk + distance / 100.0 + normal(rng);
        // A Pareto draw of shape 2, less one: most variants are rare, and a few recur very often.
        let frequency = recurrence * (rng.gen_range(f64::EPSILON..1.0).powf(-0.5) - 1.0);
        Variant { columns, in_population, risk, frequency }
    }
}

/// The features and log odds of `calls` calls, drawn from so many `distinct` variants.
pub(super) fn calls(distinct: usize, calls: usize, rng: &mut Generator) -> (Array2<f64>, Array1<f64>) {
    let genome = Genome::new(rng);
    let variants: Vec<Variant> = (0..distinct.max(1)).map(|_| genome.variant(rng)).collect();
    let by_frequency =
        WeightedIndex::new(variants.iter().map(|v| v.frequency)).expect("frequencies are positive");
    let (rows, risks): (Vec<[f64; 14]>, Vec<f64>) = (0..calls)
        .map(|_| {
            let variant = &variants[rng.sample(&by_frequency)];
            let vaf =
                if variant.in_population { 50.0 + 4.0 * normal(rng) } else { 100.0 * beta(1.5, 5.0, rng) };
            let mut row = [0.0; 14];
            row[..12].copy_from_slice(&variant.columns);
            row[12..].copy_from_slice(&[round(vaf, 2), (7.0 + 0.5 * normal(rng)).exp().floor()]);
            (row, variant.risk - f64::from(row[12] <= 5.0))
        })
        .unzip();
    (rows.into(), risks.into())
}

/// Every call, and copies of the positive ones up to `rows` in all, shuffled.
pub(super) fn oversampled_rows(labels: &Array1<bool>, rows: usize, rng: &mut Generator) -> Vec<usize> {
    let mut chosen: Vec<usize> = (0..labels.len()).collect();
    let positives: Vec<usize> = chosen.iter().copied().filter(|&row| labels[row]).collect();
    chosen.resize_with(rows, || positives.choose(rng).copied().unwrap_or(0));
    chosen.shuffle(rng);
    chosen
}
