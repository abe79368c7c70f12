//! A simulated cohort shaped like that of Pellegrino et al. (2023), whose own calls are not public.
//!
//! It has their 15,977 calls, 1,020 of them pathogenic, in 1,050 samples and 24 genes. As in a real panel,
//! most calls are a few inherited polymorphisms and recurring artefacts, and drivers recur at hotspots.
//! Positions and residues are invented: figures from it say nothing about real variants.
//!
//! ```
//! let cohort = oncotune_datasets::myeloid::simulated(1);
//! assert_eq!((cohort.rows(), cohort.positives()), (15_977, 1_020));
//! assert!(cohort.notes()[0].contains("simulated"));
//! ```

mod panel;

use oncotune_encoding::variant::{Consequence, Variant};
use oncotune_encoding::{Cohort, Table};
use rand::distributions::WeightedIndex;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::{Beta, Distribution, LogNormal, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

use Consequence::{Frameshift, Inframe, Intron, Missense, Nonsense, Synonymous};
use panel::{Gene, PANEL};

const SAMPLES: u32 = 1_050;

/// Where a call comes from. Only drivers are pathogenic.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Polymorphism,
    RareInherited,
    Artefact,
    Passenger,
    Driver,
}

/// Each origin's calls, and the variants from which they are drawn.
const ORIGINS: [(Origin, usize, usize); 5] = [
    (Origin::Polymorphism, 10_900, 110),
    (Origin::RareInherited, 1_400, 900),
    (Origin::Artefact, 2_150, 70),
    (Origin::Passenger, 507, 600),
    (Origin::Driver, 1_020, 750),
];

/// The simulated calls, grouped by variant. The same seed gives the same cohort.
pub fn simulated(seed: u64) -> Cohort {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut calls = Vec::new();
    for (origin, count, distinct) in ORIGINS {
        let (variants, shares): (Vec<Variant>, Vec<f64>) =
            (0..distinct).map(|_| origin.variant(&mut rng)).unzip();
        let pick = WeightedIndex::new(shares).expect("shares are positive");
        for _ in 0..count {
            calls.push((origin.call(&variants[pick.sample(&mut rng)], &mut rng), origin == Origin::Driver));
        }
    }
    calls.sort_by(|a, b| a.0.sample.cmp(&b.0.sample));
    let (variants, labels): (Vec<Variant>, Vec<bool>) = calls.into_iter().unzip();
    let note =
        format!("The calls are simulated (seed {seed}); their figures say nothing about real variants.");
    let cohort = Table::from_variants(&variants)
        .and_then(|table| Cohort::from_labels(table.with_notes([note]), labels));
    cohort.expect("the simulated calls are valid").with_class_names("pathogenic", "benign")
}

impl Origin {
    /// A variant, and how often it recurs beside the others of its origin.
    fn variant(self, rng: &mut impl Rng) -> (Variant, f64) {
        let weight = |gene: &Gene| {
            if self == Self::Driver { gene.driver_share } else { f64::from(gene.residues).sqrt() }
        };
        let gene = PANEL.choose_weighted(rng, weight).expect("weights are positive");
        let kinds: &[(Consequence, u8)] = match self {
            Self::Polymorphism => &[(Intron, 45), (Synonymous, 35), (Missense, 18), (Inframe, 2)],
            Self::RareInherited => &[(Intron, 25), (Synonymous, 28), (Missense, 43), (Inframe, 4)],
            Self::Artefact => &[(Frameshift, 55), (Inframe, 25), (Intron, 20)],
            Self::Passenger => &[(Intron, 20), (Synonymous, 25), (Missense, 50), (Nonsense, 3), (Inframe, 2)],
            Self::Driver if gene.suppressor => {
                &[(Frameshift, 40), (Nonsense, 25), (Missense, 33), (Inframe, 2)]
            }
            Self::Driver => &[(Missense, 92), (Inframe, 8)],
        };
        let consequence = kinds.choose_weighted(rng, |kind| kind.1).expect("weights are positive").0;
        let clustered =
            self == Self::Driver && matches!(consequence, Missense | Inframe) && rng.gen_bool(0.8);
        let residue = if clustered {
            let width = if gene.suppressor { 40.0 } else { 2.0 };
            let near =
                Normal::new(f64::from(gene.hotspot), width).expect("the width is positive").sample(rng);
            (near.round() as u32).clamp(2, gene.residues)
        } else {
            rng.gen_range(2..=gene.residues)
        };
        let variant = gene.variant(residue, consequence, rng);
        let recurrence = rng.gen_range(0.02_f64..1.0).powf(-0.7);
        match self {
            Self::Polymorphism => {
                let frequency = f64::from(rng.gen_range(20..500)) / 1e3;
                (variant.population_af(frequency), frequency)
            }
            Self::RareInherited if rng.gen_bool(0.7) => {
                (variant.population_af(f64::from(rng.gen_range(1..90)) / 1e4), recurrence)
            }
            Self::Driver if clustered && residue == gene.hotspot => (variant, 4.0 * recurrence),
            _ => (variant, recurrence),
        }
    }

    /// One sighting of the variant, past the paper's filters of 5% and 300 reads.
    fn call(self, variant: &Variant, rng: &mut impl Rng) -> Variant {
        let (alpha, beta) = match self {
            Self::Polymorphism if rng.gen_bool(variant.population_af.unwrap_or(0.0)) => (400.0, 1.0),
            Self::Polymorphism | Self::RareInherited => (90.0, 100.0),
            Self::Artefact => (1.2, 22.0),
            Self::Passenger => (1.0, 5.0),
            Self::Driver => (1.5, 3.8),
        };
        let vaf: f64 = 0.05 + 0.95 * Beta::new(alpha, beta).expect("the shapes are positive").sample(rng);
        let depth = 300.0 + LogNormal::new(7.2, 0.5).expect("the spread is positive").sample(rng);
        let sample = format!("SIM{:04}", rng.gen_range(1..=SAMPLES));
        variant.clone().vaf((vaf * 1e4).round() / 1e4).depth(depth as u32).sample(&sample)
    }
}
