//! Small tuning jobs on real cohorts. Each seed draws its own training and validation rows.

use std::path::Path;

use anyhow::Result;
use ndarray::{Array1, Array2};
use oncotune_encoding::{Cohort, Impute, Outcome, Recipe, Scale, Table};
use oncotune_metrics::{Metric, Predictions};
use oncotune_models::forest::SplitFeatures;
use oncotune_models::{Booster, ClassWeight, Classifier, Forest, Kernel, Svm, Train, TrainingSet};
use oncotune_optimizers::{Candidate, Rng, Space};

use super::problems::{Problem, SEEDS};

const TRAINING_ROWS: usize = 500;
const VALIDATION_ROWS: usize = 500;

const METABRIC: [&str; 8] = [
    "AGE_AT_DIAGNOSIS",
    "NPI",
    "GRADE",
    "TUMOR_SIZE",
    "TUMOR_STAGE",
    "INFERRED_MENOPAUSAL_STATE",
    "CELLULARITY",
    "HISTOLOGICAL_SUBTYPE",
];
const TCGA: [&str; 6] = [
    "age_at_diagnosis",
    "lymph_nodes_examined_count",
    "lymph_nodes_examined_he_count",
    "menopause_status",
    "race",
    "histological_type",
];
const BOLTON: [&str; 5] = ["Chrom", "Start", "VariantClass", "VAF_N", "age"];

struct Split {
    training: (Array2<f64>, Vec<bool>),
    validation: (Array2<f64>, Vec<bool>),
}

type Model = fn(&Candidate, &Split) -> Result<f64>;

/// Three jobs on which the defaults were chosen, and three that were held out.
pub(crate) fn jobs(data: &Path) -> Result<Vec<Problem>> {
    let read = |file: &str| Table::read(data.join(file));
    let metabric = read("tnbc/metabric_data_clinical_patient.txt")?
        .join(&read("tnbc/metabric_data_clinical_sample.txt")?, "PATIENT_ID")?;
    let metabric = Cohort::triple_negative(metabric, &"ER_STATUS,PR_STATUS,HER2_STATUS".parse()?)?;
    let receptors = "er_status_by_ihc,pr_status_by_ihc,her2_fish_status|her2_status_by_ihc".parse()?;
    let tcga = Cohort::triple_negative(read("tnbc/tcga_brca_clinical_patient.txt.gz")?, &receptors)?;
    let bolton =
        Cohort::new(read("myeloid/bolton2020_M_long.txt.gz")?, &Outcome::new("ch_pancan_pd", ["1"]))?;

    let job = |name: &str, cohort: &Cohort, columns: &[&str], (space, model): (Space, Model), held_out| {
        let splits = (0..SEEDS).map(|seed| split(cohort, columns, seed)).collect::<Result<Vec<_>>>()?;
        // A peer cannot be told of a failure, so it scores worse than any fit.
        let loss = move |c: &Candidate, seed| model(c, &splits[(seed % SEEDS) as usize]).unwrap_or(10.0);
        Ok(Problem { name: name.to_owned(), space, loss: Box::new(loss), held_out })
    };
    [
        job("boosting on METABRIC", &metabric, &METABRIC, boosting(), false),
        job("SVM on TCGA", &tcga, &TCGA, svm(), false),
        job("forest on Bolton", &bolton, &BOLTON, forest(), false),
        job("boosting on Bolton", &bolton, &BOLTON, boosting(), true),
        job("SVM on METABRIC", &metabric, &METABRIC, svm(), true),
        job("forest on TCGA", &tcga, &TCGA, forest(), true),
    ]
    .into_iter()
    .collect()
}

fn split(cohort: &Cohort, columns: &[&str], seed: u64) -> Result<Split> {
    let (mut rows, mut rng) = ((0..cohort.rows()).collect::<Vec<_>>(), Rng::new(seed));
    (1..rows.len()).for_each(|at| rows.swap(at, rng.below(at + 1)));
    let training = cohort.select(&rows[..TRAINING_ROWS]);
    let validation = cohort.select(&rows[TRAINING_ROWS..][..VALIDATION_ROWS]);
    let recipe = Recipe::columns(columns.iter().copied()).impute(Impute::Median).scale(Scale::Standard);
    let (encoder, x) = recipe.fit(&training)?;
    Ok(Split {
        training: (x, training.labels().to_vec()),
        validation: (encoder.transform(validation.table())?, validation.labels().to_vec()),
    })
}

impl Split {
    fn rows(&self) -> Result<TrainingSet<'_>> {
        Ok(TrainingSet::new(self.training.0.view(), &self.training.1)?)
    }

    fn log_loss(&self, model: &impl Classifier) -> Result<f64> {
        let probabilities = model.probabilities(self.validation.0.view())?.to_vec();
        Ok(Metric::LogLoss
            .score(&Predictions::from_probabilities(&self.validation.1, &probabilities)?)
            .unwrap_or(10.0))
    }

    fn ranking_error(&self, scores: Array1<f64>) -> Result<f64> {
        Ok(1.0
            - Metric::Auc
                .score(&Predictions::from_scores(&self.validation.1, &scores.to_vec())?)
                .unwrap_or(0.0))
    }
}

fn boosting() -> (Space, Model) {
    let space = Space::new().log_integer("rounds", 10, 100).log("rate", 0.01, 0.5).integer("depth", 1, 6);
    let space =
        space.log("child", 0.1, 30.0).log("l2", 0.01, 100.0).real("rows", 0.4, 1.0).real("columns", 0.3, 1.0);
    (space, |c, split| {
        let params = Booster::params()
            .rounds(c["rounds"] as usize)
            .learning_rate(c["rate"])
            .max_depth(c["depth"] as usize);
        let params =
            params.min_child_weight(c["child"]).l2(c["l2"]).row_sample(c["rows"]).column_sample(c["columns"]);
        split.log_loss(&params.train(&split.rows()?)?)
    })
}

fn svm() -> (Space, Model) {
    let space = Space::new()
        .choice("kernel", ["linear", "rbf", "sigmoid"])
        .log("c", 0.001, 30.0)
        .log("weight", 1.0, 20.0);
    let space = space.log("gamma", 1e-4, 3.0).only_when("kernel", ["rbf", "sigmoid"]);
    (space, |c, split| {
        let kernel = match c.choice("kernel")? {
            "linear" => Kernel::Linear,
            "rbf" => Kernel::Rbf { gamma: c["gamma"] },
            _ => Kernel::Sigmoid { gamma: c["gamma"], coef0: 0.0 },
        };
        let weights = ClassWeight::Custom { negative: 1.0, positive: c["weight"] };
        let svm = Svm::params().kernel(kernel).c(c["c"]).class_weight(weights).train(&split.rows()?)?;
        split.ranking_error(svm.scores(split.validation.0.view())?)
    })
}

fn forest() -> (Space, Model) {
    let space = Space::new().integer("depth", 1, 10).log("leaf", 1.0, 60.0).real("features", 0.05, 1.0);
    let space = space.choice("thresholds", ["best", "random"]).choice("rows", ["bootstrap", "all"]);
    (space, |c, split| {
        let params = Forest::params().trees(20).max_depth(c["depth"] as usize).min_leaf_weight(c["leaf"]);
        let params = params.split_features(SplitFeatures::Share(c["features"]));
        let params = params
            .random_thresholds(c.choice("thresholds")? == "random")
            .bootstrap(c.choice("rows")? == "bootstrap");
        split.log_loss(&params.train(&split.rows()?)?)
    })
}
