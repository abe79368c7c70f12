//! Real calls. The XGBoost figures are those of version 3.2.0 with 300 rounds, depth 6 and rate 0.1, in
//! five folds grouped by variant, as a mean over five seeds.

use oncotune::prelude::*;
use oncotune::tuning::{HeldOut, leaky};
use oncotune_tests::real_data;

const SEEDS: [u64; 5] = [1, 2, 3, 4, 5];

pub(crate) fn bolton() -> Cohort {
    let table = VariantReader::new()
        .keep(["ch_pancan_pd"])
        .read(real_data("myeloid/bolton2020_M_long.txt.gz"))
        .unwrap();
    Cohort::new(table, &Outcome::new("ch_pancan_pd", ["1"])).unwrap()
}

/// Somatic calls against germline ones, without chromosomal events and sequencing errors.
pub(crate) fn watson() -> Cohort {
    let [somatic, germline] = ["non_germline.csv", "germline.csv.gz"].map(|file| {
        let table = VariantReader::new()
            .keep(["MLE call"])
            .read(real_data(&format!("myeloid/watson2024_{file}")))
            .unwrap();
        let (gene, call) = (table.column("gene").unwrap(), table.column("MLE call").unwrap());
        let is_real = |&row: &usize| gene.get(row).is_some() && call.get(row).as_deref() != Some("ERROR");
        table.select(&(0..table.rows()).filter(is_real).collect::<Vec<_>>())
    });
    let labels = (0..somatic.rows() + germline.rows()).map(|row| row < somatic.rows());
    Cohort::from_labels(Table::concat([&somatic, &germline]).unwrap(), labels).unwrap()
}

fn like_xgboost(cohort: &Cohort, folds: Folds) -> HeldOut {
    let params = Booster::params().rounds(300).max_depth(6).learning_rate(0.1);
    let mut experiment = Experiment::new(cohort.clone(), folds).unwrap();
    experiment
        .fit("booster", &Workflow::new(Recipe::paper_features()).bare(), params)
        .unwrap()
        .held_out()
        .clone()
}

fn mean_mcc(runs: &[HeldOut]) -> f64 {
    runs.iter().map(|run| run.evaluation().get(Metric::Mcc).unwrap()).sum::<f64>() / runs.len() as f64
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_papers_features_match_xgboost_on_unseen_variants() {
    for (cohort, counts, xgboost) in [(bolton(), (11_076, 5_810), 0.826), (watson(), (4_008, 846), 0.941)] {
        assert_eq!((cohort.rows(), cohort.positives()), counts);
        let ours = mean_mcc(&SEEDS.map(|seed| like_xgboost(&cohort, Folds::k_fold(5).seed(seed))));
        println!("{} rows: MCC {ours:.3}, against XGBoost's {xgboost}", cohort.rows());
        assert!((ours - xgboost).abs() < 0.02);
    }
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_papers_protocol_flatters_its_own_genes() {
    let panel = "ASXL1 CALR CBL CEBPA CXCR4 DNMT3A EZH2 FLT3 GATA2 IDH1 IDH2 JAK2 KIT KRAS MPL NPM1 NRAS PTEN RUNX1 SF3B1 SRSF2 TET2 TP53 WT1";
    let all = bolton();
    let genes = all.table().column("gene").unwrap();
    let in_panel = |&row: &usize| panel.split(' ').any(|gene| genes.get(row).as_deref() == Some(gene));
    let cohort = all.select(&(0..all.rows()).filter(in_panel).collect::<Vec<_>>());
    assert_eq!(cohort.rows(), 4_822);

    let copied = |seed| {
        like_xgboost(&leaky::oversample_before_splitting(&cohort, seed), Folds::hold_out(0.3).seed(seed))
    };
    let leaky = mean_mcc(&SEEDS.map(copied));
    let honest = mean_mcc(&SEEDS.map(|seed| like_xgboost(&cohort, Folds::k_fold(5).seed(seed))));
    println!("MCC {leaky:.3} by the paper's protocol, and {honest:.3} on unseen variants");
    assert!((leaky - 0.946).abs() < 0.02 && (honest - 0.338).abs() < 0.04);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_default_workflow_beats_xgboost_and_is_calibrated() {
    let default = |cohort: &Cohort, folds: Folds, seed| {
        let mut experiment = Experiment::new(cohort.clone(), folds.seed(seed)).unwrap();
        let workflow = Workflow::new(Recipe::variant_context()).seed(seed);
        experiment.tune("bayes", &workflow, Tuner::new(Boosting::new()).budget(8)).unwrap().held_out().clone()
    };
    let (bolton, watson) = (bolton(), watson());
    let runs = SEEDS.map(|seed| default(&bolton, Folds::hold_out(0.2), seed));
    let slope =
        runs.iter().map(|run| run.predictions().calibration().unwrap().slope.unwrap().value).sum::<f64>()
            / 5.0;
    let on_watson = mean_mcc(&SEEDS.map(|seed| default(&watson, Folds::k_fold(5), seed)));
    println!("Bolton: MCC {:.3}, calibration slope {slope:.3}. Watson: MCC {on_watson:.3}", mean_mcc(&runs));
    assert!(mean_mcc(&runs) >= 0.87 && (0.9..=1.1).contains(&slope));
    assert!(on_watson > 0.941 - 0.02);
}
