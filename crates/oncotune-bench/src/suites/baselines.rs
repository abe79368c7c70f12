//! The learned classifiers of the ClinVar paper's Table 1, each beside scikit-learn's, with its defaults.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::anyhow;
use ndarray::Array2;
use oncotune_encoding::{Impute, Scale};
use oncotune_models::{
    AdaBoost, BernoulliBayes, Booster, Cart, Classifier, Discriminant, Forest, Kernel, Logistic, Neighbours,
    Perceptron, Svm, Train, TrainingSet,
};

use super::mvp;
use crate::{Bench, Result, Size, real_data};

/// Fits, then classifies the held-out rows.
type Run = Box<dyn Fn(&Split) -> Result<Vec<bool>> + Sync>;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let Some(path) = real_data(mvp::FILE) else { return Ok(()) };
    let split = LazyCell::new(|| Split::read(&path));
    let models = [
        ("booster", Size::Small, model(Booster::params())),
        ("random_forest", Size::Large, model(Forest::params())),
        ("bagging", Size::Large, model(Forest::bagging())),
        ("extra_trees", Size::Large, model(Forest::extra_trees())),
        ("extra_tree", Size::Small, model(Forest::extra_tree())),
        ("adaboost", Size::Small, model(AdaBoost::params())),
        ("cart", Size::Large, model(Cart::params())),
        ("cart as a forest of one tree", Size::Large, model(Forest::bagging().trees(1).bootstrap(false))),
        ("neighbours", Size::Small, model(Neighbours::params())),
        ("lda", Size::Small, model(Discriminant::linear())),
        ("qda", Size::Small, model(Discriminant::quadratic())),
        ("linear_svm", Size::Large, model(Svm::params().kernel(Kernel::Linear))),
        ("rbf_svm", Size::Large, model(Svm::params())),
        ("nu_svm", Size::Large, model(Svm::params().nu(0.5))),
        ("logistic", Size::Small, model(Logistic::params())),
        ("perceptron", Size::Large, model(Perceptron::params())),
        ("bernoulli_bayes", Size::Small, model(BernoulliBayes::params())),
        ("gaussian_bayes", Size::Small, model(Discriminant::naive_bayes())),
    ];
    for (name, size, ours) in models {
        let Some(case) = bench.case(format!("{name}, fit + predict, MVP"), size) else { continue };
        let split = split.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let accuracy = |classes: &[f64], _: &[f64]| {
            let right =
                classes.iter().zip(&split.truth).filter(|&(&class, &truth)| class == f64::from(truth));
            format!("accuracy {:.3}", right.count() as f64 / classes.len() as f64)
        };
        case.array("x", &split.x)
            .array("y", &split.y)
            .array("held_out", &split.held_out)
            .value("name", name.split(' ').next())
            .ours(|_| ours(split), |classes| Ok(classes.into_iter().map(f64::from).collect()))
            .python("scikit-learn", "baselines.fit_and_predict")
            .judge(accuracy)
            .run()?;
    }
    Ok(())
}

fn model(params: impl Train + 'static) -> Run {
    Box::new(move |split| {
        let model = params.train(&TrainingSet::new(split.x.view(), &split.y)?)?;
        Ok(model.classes(split.held_out.view())?.to_vec())
    })
}

/// The nine scores and two frequencies, imputed and scaled, with every tenth gene held out.
struct Split {
    x: Array2<f64>,
    y: Vec<bool>,
    held_out: Array2<f64>,
    truth: Vec<bool>,
}

impl Split {
    fn read(path: &Path) -> Result<Self> {
        let (cohort, recipe) = mvp::read(path)?;
        let genes = cohort.groups().unwrap_or_default();
        let (test, train): (Vec<_>, Vec<_>) = (0..cohort.rows()).partition(|&row| genes[row] % 10 == 0);
        let (train, test) = (cohort.select(&train), cohort.select(&test));
        let (encoder, x) = recipe.impute(Impute::Median).scale(Scale::Standard).fit(&train)?;
        let held_out = encoder.transform(test.table())?;
        Ok(Self { x, y: train.labels().to_vec(), held_out, truth: test.labels().to_vec() })
    }
}
