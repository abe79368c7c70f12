//! The firefly-SVM study on three published breast cancer cohorts, against scikit-learn's figures.

use std::collections::HashMap;
use std::path::PathBuf;

use oncotune::encoding::ReadOptions;
use oncotune::metrics::Confusion;
use oncotune::models::svm::SvmRows;
use oncotune::ndarray::Axis;
use oncotune::optimizers::Paper;
use oncotune::prelude::*;

fn path(file: &str) -> PathBuf {
    oncotune_tests::real_data(&format!("tnbc/{file}"))
}

fn read(file: &str) -> Table {
    Table::read(path(file)).unwrap()
}

/// A published cohort, with the predictors that were known at diagnosis.
struct Study {
    cohort: Cohort,
    id: &'static str,
    recipe: Recipe,
}

impl Study {
    fn new(table: Table, id: &'static str, receptors: &str, predictors: &str) -> Self {
        let cohort = Cohort::triple_negative(table, &receptors.parse().unwrap()).unwrap();
        let recipe = Recipe::columns(predictors.split(',').map(str::trim))
            .impute(Impute::Median)
            .scale(Scale::Standard);
        Self { cohort, id, recipe }
    }

    fn metabric() -> Self {
        let (patients, samples) =
            (read("metabric_data_clinical_patient.txt"), read("metabric_data_clinical_sample.txt"));
        let table = patients.join(&samples, patients.shared_key(&samples).unwrap()).unwrap();
        assert_eq!(table.rows(), 2509);
        let predictors = "AGE_AT_DIAGNOSIS, NPI, GRADE, TUMOR_SIZE, TUMOR_STAGE, LATERALITY,
            INFERRED_MENOPAUSAL_STATE, CELLULARITY, HISTOLOGICAL_SUBTYPE";
        Self::new(table, "PATIENT_ID", "ER_STATUS,PR_STATUS,HER2_STATUS", predictors)
    }

    fn tcga() -> Self {
        let table = read("tcga_brca_clinical_patient.txt.gz");
        assert_eq!(table.rows(), 1097);
        let receptors = "er_status_by_ihc,pr_status_by_ihc,her2_fish_status|her2_status_by_ihc";
        let predictors =
            "age_at_diagnosis, lymph_nodes_examined_count, lymph_nodes_examined_he_count, gender,
            menopause_status, race, ethnicity, history_other_malignancy, histological_type,
            ajcc_tumor_pathologic_pt, ajcc_nodes_pathologic_pn, ajcc_metastasis_pathologic_pm,
            ajcc_pathologic_tumor_stage";
        Self::new(table, "bcr_patient_barcode", receptors, predictors)
    }

    fn ispy1() -> Self {
        let sheet = ReadOptions::new().sheet("TCIA Patient Clinical Subset");
        let table = sheet.read(path("ispy1_clinical_and_outcome.xlsx")).unwrap();
        assert_eq!(table.rows(), 221);
        let predictors = "age, BilateralCa, MRI LD Baseline, race_id, Laterality";
        let study = Self::new(table, "SUBJECTID", "ERpos,PgRpos,Her2MostPos", predictors);
        Self { recipe: study.recipe.categorical(["race_id", "Laterality"]), ..study }
    }

    /// The `tnbc` example's default run.
    fn experiment(&self, seed: u64) -> Experiment {
        let mut experiment = Experiment::new(self.cohort.clone(), Folds::hold_out(0.3).seed(seed)).unwrap();
        let workflow = Workflow::new(self.recipe.clone()).metric(Metric::Auc).seed(seed);
        let workflow = workflow.threshold(Threshold::Best(Metric::BalancedAccuracy));
        let tuner = Tuner::new(SupportVectors::new()).optimizer(Plan::paper("firefly", Paper::Tnbc).unwrap());
        experiment.tune("firefly", &workflow, tuner).unwrap();
        experiment.fit("logistic", &workflow, Logistic::params()).unwrap();
        experiment
    }

    fn assert_svm_keeps_up(&self, least_auc: f64) {
        let experiments = Vec::from_iter((0..5).map(|seed| self.experiment(seed)));
        let [svm, logistic] = ["firefly", "logistic"].map(|name| {
            let auc = |experiment: &Experiment| {
                experiment.entry(name).unwrap().held_out().evaluation().get(Metric::Auc)
            };
            experiments.iter().map(|experiment| auc(experiment).unwrap()).sum::<f64>() / 5.0
        });
        println!("SVM {svm:.4}, logistic {logistic:.4}");
        assert!(svm >= least_auc && svm >= logistic - 0.015, "SVM {svm}, logistic {logistic}");
    }

    /// The reference's training rows of `set`, and the validation fold of each.
    fn reference_rows(&self, set: &str) -> (Cohort, Vec<f64>) {
        let splits = read("splits.csv");
        let cell = |name: &str, row| splits.column(name).unwrap().get(row).unwrap().into_owned();
        let ids = self.cohort.table().column(self.id).unwrap();
        let row_of: HashMap<_, _> =
            (0..ids.len()).map(|row| (ids.get(row).unwrap().into_owned(), row)).collect();
        let listed = (0..splits.rows()).filter(|&at| cell("set", at) == set && cell("part", at) == "train");
        let (rows, folds): (Vec<_>, _) = listed
            .map(|at| {
                let row = row_of[&cell("id", at)];
                assert_eq!(self.cohort.labels()[row], cell("tnbc", at) == "1");
                (row, cell("cv_fold", at).parse::<f64>().unwrap())
            })
            .unzip();
        (self.cohort.select(&rows), folds)
    }

    /// As in the reference, the encoder is fitted once to all training rows, and a margin of 0 is the threshold.
    fn assert_grid_matches(&self, set: &str) {
        let (cohort, fold_of_row) = self.reference_rows(set);
        let x = self.recipe.fit(&cohort).unwrap().1;
        let folds = [0.0, 1.0, 2.0, 3.0, 4.0].map(|fold| {
            let sides: [Vec<_>; 2] =
                (0..x.nrows()).partition::<Vec<_>, _>(|&row| fold_of_row[row] != fold).into();
            let [train, test] = sides.map(|rows| (x.select(Axis(0), &rows), cohort.select(&rows)));
            (SvmRows::new(&TrainingSet::new(train.0.view(), train.1.labels()).unwrap()).unwrap(), test)
        });
        let grid = read("grid_cv_scores.csv");
        let [c, gamma, expected] = ["C", "gamma", &format!("{set}_without")]
            .map(|name| grid.column(name).unwrap().to_numbers().unwrap());
        let (mut cells, mut differing) = (0, 0);
        for cell in 0..grid.rows() {
            let kernel = match grid.column("kernel").unwrap().get(cell).unwrap().as_ref() {
                "rbf" => Kernel::Rbf { gamma: gamma[cell] },
                "linear" if gamma[cell] == gamma[0] => Kernel::Linear,
                _ => continue,
            };
            // A row whose margin is within the solvers' tolerance of 0 may fall either way.
            let mut range = [0.0; 3];
            for (rows, (x, test)) in &folds {
                let scores =
                    rows.train(&Svm::params().kernel(kernel).c(c[cell])).unwrap().scores(x.view()).unwrap();
                for (total, favour) in range.iter_mut().zip([-0.003, 0.0, 0.003]) {
                    let call =
                        |(score, &label): (&f64, &bool)| score + if label { favour } else { -favour } > 0.0;
                    let calls = Vec::from_iter(scores.iter().zip(test.labels()).map(call));
                    let report = Confusion::from_labels(test.labels(), &calls).unwrap().class_report();
                    *total += report.macro_average.f1.unwrap() / 5.0;
                }
            }
            let within = range[0] - 1e-7 < expected[cell] && expected[cell] < range[2] + 1e-7;
            assert!(within, "{set}, {kernel:?}, C {}: {range:?} against {}", c[cell], expected[cell]);
            cells += 1;
            differing += usize::from((range[1] - expected[cell]).abs() > 1e-7);
        }
        println!("{set}: {differing} of {cells} cells differ by a borderline row");
        assert!(cells == 650 && differing < 20, "{differing} of {cells}");
    }
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn cohorts_load_with_their_published_counts() {
    let counts = [Study::metabric(), Study::tcga(), Study::ispy1()]
        .map(|Study { cohort, .. }| (cohort.positives(), cohort.rows() - cohort.positives()));
    assert_eq!(counts, [(320, 1660), (161, 864), (53, 164)]);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn rbf_and_linear_cells_match_scikit_learn() {
    Study::metabric().assert_grid_matches("metabric_500");
    Study::tcga().assert_grid_matches("tcga");
    Study::ispy1().assert_grid_matches("ispy1");
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_default_search_keeps_up_with_logistic_regression_on_metabric() {
    Study::metabric().assert_svm_keeps_up(0.72);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_default_search_keeps_up_with_logistic_regression_on_tcga() {
    Study::tcga().assert_svm_keeps_up(0.66);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn ispy1_is_no_better_than_chance() {
    let study = Study::ispy1();
    for seed in 0..5 {
        let experiment = study.experiment(seed);
        let interval = experiment.entry("firefly").unwrap().held_out().intervals().get(Metric::Auc).unwrap();
        assert!(interval.low <= 0.5, "seed {seed}: {interval}");
    }
}
