//! The ClinVar paper's tree on the authors' counts and on two public sets of variants.
//!
//! The expected figures were computed apart from this library, with pandas and XGBoost 3.2.

use approx::assert_abs_diff_eq;
use oncotune::datasets::clinvar::{self, TABLE_2};
use oncotune::encoding::predictors::{self, Predictors, TREE_VARIABLES};
use oncotune::encoding::variant::VariantReader;
use oncotune::metrics::{Confusion, association};
use oncotune::models::RuleTreeParams;
use oncotune::models::contract::Contract;
use oncotune::models::rule_tree::Test;
use oncotune::prelude::*;
use oncotune::tuning::RuleSearch;
use oncotune_tests::real_data;

fn rule(thresholds: Predictors) -> Workflow {
    Workflow::new(Recipe::predictors(thresholds, TREE_VARIABLES)).bare()
}

fn published() -> RuleTreeParams {
    RuleTree::published(&TREE_VARIABLES).unwrap()
}

fn chain() -> RuleTreeParams {
    RuleTree::caption_chain(&TREE_VARIABLES).unwrap()
}

fn levels(cohort: &Cohort, thresholds: Predictors, tree: RuleTreeParams) -> Vec<Confusion> {
    rule(thresholds).fit(cohort, &tree).unwrap().levels(cohort).unwrap()
}

/// TP, FP, FN and TN at each level.
fn counts(cohort: &Cohort, thresholds: Predictors, tree: RuleTreeParams) -> Vec<[u32; 4]> {
    let cells =
        |at: Confusion| [at.true_positives, at.false_positives, at.false_negatives, at.true_negatives];
    levels(cohort, thresholds, tree).into_iter().map(|at| cells(at).map(|count| count as u32)).collect()
}

#[test]
fn the_four_levels_give_the_authors_confusion_counts() {
    let (cohort, thresholds) = (clinvar::cohort(), Predictors::default());
    let expected = [
        [31187, 12114, 1029, 9365],
        [30005, 2812, 2211, 18667],
        [30711, 4330, 1505, 17149],
        [30517, 3375, 1699, 18104],
    ];
    assert_eq!(counts(&cohort, thresholds, published()), expected);
    assert_eq!(counts(&cohort, thresholds, chain())[3], [23537, 661, 8679, 20818]);
}

#[test]
fn the_twelve_orders_give_their_accuracies() {
    let expected = [
        "75.5 90.6 89.1 90.6",
        "75.5 90.6 87.5 90.6",
        "75.5 81.3 82.8 82.7",
        "75.5 81.3 82.5 82.6",
        "75.5 87.5 90.6 90.5",
        "75.5 87.5 82.5 82.6",
        "81.3 81.3 82.8 82.7",
        "81.3 81.3 82.5 82.6",
        "81.3 82.8 81.3 82.7",
        "81.3 82.8 82.7 82.7",
        "81.3 82.5 82.5 82.6",
        "81.3 82.5 82.6 82.5",
    ];
    let cohort = clinvar::cohort();
    for (order, expected) in TABLE_2.iter().zip(expected) {
        let levels = levels(&cohort, Predictors::default(), published().in_order(&order.tests).unwrap());
        let found: Vec<_> =
            levels.iter().map(|at| format!("{:.1}", 100.0 * at.accuracy().unwrap())).collect();
        assert_eq!(found.join(" "), expected, "{:?}", order.tests);
    }
}

#[test]
fn phi_of_exac_and_common() {
    let variables = Predictors::default().encode(clinvar::cohort().table()).unwrap();
    let bits = |name| {
        Vec::from_iter(
            variables.table().column(name).unwrap().to_numbers().unwrap().iter().map(|&bit| bit == 1.0),
        )
    };
    for (first, second, expected) in
        [("ExAC", "COMMON", -0.769), ("SPP", "ExAC", 0.405), ("NDamage", "COMMON", -0.464)]
    {
        let phi = association::phi(&bits(first), &bits(second), None).unwrap().unwrap();
        assert_abs_diff_eq!(phi, expected, epsilon = 5e-4);
    }
}

#[test]
fn the_papers_builder_finds_the_published_tree() {
    let builder = RuleTree::paper_builder(&TREE_VARIABLES, &[]).unwrap();
    let pipeline = rule(Predictors::default()).fit(&clinvar::cohort(), &builder).unwrap();
    assert_eq!(pipeline.model().tests().iter().map(Test::name).collect::<Vec<_>>(), TABLE_2[0].tests);
}

#[test]
fn monte_carlo_draws_vary_as_sampling_without_replacement_does() {
    let mut experiment = Experiment::new(clinvar::cohort(), Folds::k_fold(2)).unwrap();
    let held_out = experiment.fit("tree", &rule(Predictors::default()), published()).unwrap().held_out();
    let accuracy = held_out.monte_carlo(1000, 0.3, 1).unwrap().mean(Metric::Accuracy);
    let p: f64 = (30_517.0 + 18_104.0) / 53_695.0;
    let deviation = (p * (1.0 - p) / (0.3 * 53_695.0) * 0.7).sqrt();
    assert_abs_diff_eq!(accuracy.mean.unwrap(), p, epsilon = 3.0 * deviation / 1000f64.sqrt());
    assert_abs_diff_eq!(accuracy.deviation.unwrap(), deviation, epsilon = 0.07 * deviation);
    assert!(held_out.monte_carlo(1000, 0.0, 1).is_err());
}

#[test]
fn the_search_keeps_the_classifier_contract() {
    let search = RuleSearch::new(["a", "b", "c", "d"]).budget(300);
    Contract::new(search)
        .saved_by(|tree| Ok(serde_json::from_value(serde_json::to_value(tree)?)?))
        .verify()
        .unwrap();
}

/// The first row of each variant that has all three calls.
fn mvp() -> Cohort {
    let reader = VariantReader::new().keep(["category"]).keep_if(predictors::reads);
    let table = reader.read(real_data("clinvar/mvp/metaSVM_addtest1.anno.rare.csv.gz")).unwrap();
    let cohort = Cohort::new(table, &Outcome::new("category", ["TP"])).unwrap().called_by(3).unwrap();
    let (variants, mut seen) = (cohort.groups().unwrap(), std::collections::HashSet::new());
    let cohort = cohort.select(&Vec::from_iter((0..cohort.rows()).filter(|&row| seen.insert(variants[row]))));
    assert_eq!((cohort.rows(), cohort.positives()), (27_259, 16_757));
    cohort.grouped_by_gene().unwrap()
}

/// The missense variants that have all three calls, with the frequencies of ClinVar's VCF.
fn vusprize() -> Cohort {
    let part = |scores: &str, class: &str| {
        let scores = Table::read(real_data(&format!("clinvar/vusprize/{scores}"))).unwrap();
        let ids = scores.columns()[0].renamed("ID");
        let genes = scores.column("SYMBOL").unwrap().renamed("gene");
        let scores = scores.with_column(ids).unwrap().with_column(genes).unwrap();
        let vcf = real_data(&format!("clinvar/vusprize/clinvar_exVUS_{class}.vcf.gz"));
        let wanted = ["ID", "AF_EXAC", "AF_TGP"];
        let vcf = VariantReader::new().keep(wanted).read(vcf).unwrap().only(wanted).unwrap();
        let classes = Column::text("class", vec![class; scores.rows()]);
        let all = scores.with_column(classes).unwrap().join(&vcf, "ID").unwrap();
        let consequences = all.column("Consequence").unwrap();
        let is_missense = |&row: &usize| consequences.get(row).unwrap().contains("missense_variant");
        let names = all.names().filter(|name| predictors::reads(name) || ["gene", "class"].contains(name));
        all.only(names).unwrap().select(&Vec::from_iter((0..all.rows()).filter(is_missense)))
    };
    let table =
        Table::concat(&[part("EXVUS_BEN_2020.txt.gz", "benign"), part("EXVUS_PAT_2020.txt", "pathogenic")]);
    let cohort =
        Cohort::new(table.unwrap(), &Outcome::new("class", ["pathogenic"])).unwrap().called_by(3).unwrap();
    assert_eq!((cohort.rows(), cohort.positives()), (1829, 404));
    cohort.grouped_by_gene().unwrap()
}

/// The published tree's levels; its last level from five votes, and with COMMON at 1%; then the chain.
fn tree_counts(cohort: &Cohort) -> Vec<[u32; 4]> {
    let five = Predictors::default().high_from(5);
    let mut all = counts(cohort, Predictors::default(), published());
    let variations = [(five, published()), (five.common_from(0.01), published()), (five, chain())];
    all.extend(variations.map(|(thresholds, tree)| counts(cohort, thresholds, tree)[3]));
    all
}

/// Asserts that the booster is within half a point of XGBoost by gene, and a searched tree within two.
fn rivals_xgboost(cohort: Cohort, xgboost: f64) {
    let scores = Predictors::default().encode(cohort.table()).unwrap().scores().to_vec();
    let workflow = Workflow::new(Recipe::predictors(Predictors::default(), &scores)).bare();
    let mut experiment = Experiment::new(cohort, Folds::k_fold(10)).unwrap();
    experiment
        .fit("booster", &workflow, Booster::params().rounds(200).max_depth(4).learning_rate(0.1))
        .unwrap();
    experiment.fit("searched", &workflow, RuleSearch::new(&scores)).unwrap();
    for (entry, allowance) in experiment.entries().iter().zip([0.5, 2.0]) {
        let accuracy = 100.0 * entry.held_out().evaluation().get(Metric::Accuracy).unwrap();
        println!("{}: {accuracy:.2} against {xgboost}", entry.name());
        assert!(accuracy >= xgboost - allowance);
    }
    assert!(
        experiment.entries()[1].pipeline().model().downcast_ref::<RuleTree>().unwrap().tests().len() <= 4
    );
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn on_vusprize() {
    let cohort = vusprize();
    let expected = [
        [392, 693, 12, 732],
        [370, 170, 34, 1255],
        [377, 222, 27, 1203],
        [371, 178, 33, 1247],
        [375, 191, 29, 1234],
        [389, 337, 15, 1088],
        [334, 34, 70, 1391],
    ];
    assert_eq!(tree_counts(&cohort), expected);
    rivals_xgboost(cohort, 94.6);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn on_mvp() {
    let cohort = mvp();
    let expected = [
        [15659, 7021, 1098, 3481],
        [14940, 3336, 1817, 7166],
        [15396, 4185, 1361, 6317],
        [15134, 3527, 1623, 6975],
        [15172, 3654, 1585, 6848],
        [15522, 4800, 1235, 5702],
        [13929, 1906, 2828, 8596],
    ];
    assert_eq!(tree_counts(&cohort), expected);
    rivals_xgboost(cohort, 90.4);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn every_annotators_predictors_are_found() {
    // Each file with its number of votes, and the column that says what is rare.
    let files = [
        ("annovar_hg19_multianno.txt", 9, "`ExAC_ALL`"),
        ("annovar_hg19_multianno.vcf", 9, "`ExAC_ALL`"),
        ("dbNSFP3.5a_head.txt", 9, "`ExAC_AF`"),
        ("dbNSFP4.9a_head.txt.gz", 9, "`ExAC_AF`"),
        ("dbNSFP5.2a_head.txt.gz", 7, "`gnomAD4.1_joint_AF`"),
        ("snpsift_dbnsfp4_multi_transcript.vcf", 9, "`dbNSFP_ExAC_AF`"),
        ("vep_dbnsfp4_b.vcf", 9, "`ExAC_AF`"),
    ];
    for (file, votes, frequency) in files {
        let reader = VariantReader::new().all_samples().keep_if(predictors::reads);
        let table = reader.read(real_data(&format!("clinvar/formats/{file}"))).unwrap();
        let variables = Predictors::default().encode(&table).unwrap();
        let notes = variables.notes().join(" ");
        assert!(notes.contains(&format!("7 of {votes} votes")), "{file}: {notes}");
        assert!(notes.contains(&format!("rare when {frequency}")), "{file}: {notes}");
        assert!(!variables.called_by(1).is_empty(), "{file}");
    }
}
