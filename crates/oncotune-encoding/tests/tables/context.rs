use approx::assert_abs_diff_eq;
use ndarray::Array2;
use oncotune_encoding::{
    Cohort, Encoder, Recipe, Table,
    variant::{Variant, paper_features},
};

use crate::{assert_fails, assert_noted};

fn missense(gene: &str, residue: u32) -> Variant {
    let position = 1000 * u32::from(gene.as_bytes()[0]) + 3 * residue;
    Variant::new("2", position, "C", "T").gene(gene).protein_change(&format!("p.R{residue}H")).vaf(0.2)
}

fn table(variants: &[Variant]) -> Table {
    Table::from_variants(variants).unwrap()
}

fn fit(variants: &[Variant], labels: &[bool]) -> (Encoder, Array2<f64>) {
    Recipe::variant_context().fit(&Cohort::from_labels(table(variants), labels.to_vec()).unwrap()).unwrap()
}

fn feature(encoder: &Encoder, variant: Variant, name: &str) -> f64 {
    let index = encoder.feature_names().iter().position(|other| other == name).unwrap();
    encoder.transform(&table(&[variant])).unwrap()[[0, index]]
}

fn bits(x: &Array2<f64>) -> Array2<u64> {
    x.mapv(f64::to_bits)
}

#[test]
fn shares_follow_their_formulas() {
    let stop = Variant::new("2", 9, "C", "T").gene("A").protein_change("p.R12*").vaf(0.2);
    let hotspot = || missense("A", 10);
    let variants = [hotspot(), hotspot(), hotspot(), missense("A", 16), stop, missense("B", 12)];
    let (encoder, _) = fit(&variants, &[true, true, true, false, true, false]);

    // Four variants, two positive; three are missense, one of them positive.
    let overall = (2.0 + 0.5) / 5.0;
    let class_prior = (1.0 + overall) / 4.0;
    let class = (1.0 + class_prior) / 3.0;
    let smoothed = |scale: f64, prior| {
        ((-2.0 / scale).exp() + prior) / ((-2.0 / scale).exp() + (-4.0 / scale).exp() + 1.0)
    };
    let nearby = smoothed(3.0, smoothed(25.0, class));
    for (name, expected) in [
        ("gene_variants", 3.0),
        ("gene_share", (2.0 + overall) / 4.0),
        ("gene_class_share", class),
        ("region_share", smoothed(25.0, class)),
        ("nearby_share", nearby),
        ("residue_share", nearby),
        ("residue_variants", 0.0),
        ("residue", 12.0),
        ("blosum62", 0.0),
        ("hydropathy_change", 1.3),
        ("volume_change", -28.0),
    ] {
        assert_abs_diff_eq!(feature(&encoder, missense("a", 12), name), expected, epsilon = 1e-12);
    }
    assert_eq!(feature(&encoder, hotspot(), "residue_variants"), 1.0);
    assert_eq!(feature(&encoder, missense("C", 12), "residue_share"), class_prior);
    assert_noted(&encoder.notes(&table(&[missense("C", 12)])), "`C`");
}

#[test]
fn no_training_row_sees_its_own_variants_label() {
    let variants: Vec<_> = (0..90).map(|row| missense(["A", "B"][row % 2], 1 + row as u32 % 30)).collect();
    let labels: Vec<_> = (0..90).map(|row| row % 30 < 11).collect();
    let (_, x) = fit(&variants, &labels);
    for variant in 0..30 {
        let flipped: Vec<_> = (0..90).map(|row| labels[row] != (row % 30 == variant)).collect();
        let (before, after) = (bits(&x), bits(&fit(&variants, &flipped).1));
        assert!([0, 30, 60].iter().all(|copy| before.row(variant + copy) == after.row(variant + copy)));
        assert_ne!(before, after);
    }
}

#[test]
fn the_context_is_saved_bit_for_bit_and_without_samples() {
    let variants: Vec<_> = (0..40).map(|row| missense("A", 1 + row % 13).sample("patient-17")).collect();
    let (encoder, _) = fit(&variants, &(0..40).map(|row| row % 3 == 0).collect::<Vec<_>>());
    let json = serde_json::to_string(&encoder).unwrap();
    assert!(!json.contains("patient"));
    let loaded: Encoder = serde_json::from_str(&json).unwrap();
    let [a, b] = [&encoder, &loaded].map(|encoder| bits(&encoder.transform(&table(&variants)).unwrap()));
    assert_eq!(a, b);
    assert!(serde_json::from_str::<Encoder>(&json.replace("[2,1,", "[99,1,")).is_err());
}

#[test]
fn a_table_must_have_what_training_had() {
    let variants = [missense("A", 1).population_af(0.01), missense("B", 2)];
    let (encoder, _) = fit(&variants, &[true, false]);
    for name in ["gene", "vaf", "protein_change", "population_af", "alt"] {
        assert_fails(encoder.transform(&table(&variants).without([name]).unwrap()), &[&format!("`{name}`")]);
    }
    assert_fails(encoder.transform(&table(&[Variant::new("2", 5, "C", "T")])), &["`vaf` has no value"]);
    assert!(encoder.transform(&table(&[Variant::new("2", 5, "C", "T").vaf(0.1)])).is_ok());
    assert!(encoder.transform(&table(&vec![missense("A", 3); 50]).without(["depth"]).unwrap()).is_ok());
}

#[test]
fn the_papers_columns_stand_in_for_variants() {
    let variants = table(&[missense("A", 1), missense("B", 2), missense("A", 1)]);
    let features = paper_features(&variants).unwrap();
    for (training, later) in [(&variants, &features), (&features, &variants)] {
        let cohort = Cohort::from_labels(training.clone(), [true, false, true]).unwrap();
        assert_eq!(cohort.groups().unwrap(), [0, 1, 0]);
        let (encoder, x) = Recipe::paper_features().fit(&cohort).unwrap();
        assert_eq!(bits(&encoder.transform(later).unwrap()), bits(&x));
        assert!(Recipe::variant_context().fit(&cohort).is_ok());
        assert_fails(encoder.transform(&features.without(["Grantham"]).unwrap()), &["protein_change"]);
    }
}
