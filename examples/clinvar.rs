//! do Nascimento et al. (2020): a four-level rule for missense variants, against 21 rivals.
//!
//! `docs/clinvar.md` sets the paper's figures beside ours, and gives each departure with its reason.

#[path = "clinvar/print.rs"]
mod print;

use std::collections::HashSet;
use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use oncotune::datasets::clinvar::{self, TABLE_1, TABLE_2};
use oncotune::encoding::predictors::{self, Predictors, TREE_VARIABLES};
use oncotune::metrics::Confusion;
use oncotune::models::{AdaBoost, BernoulliBayes, Cart, Discriminant, Neighbours, Perceptron};
use oncotune::prelude::*;
use oncotune::report::plot;
use oncotune::tuning::RuleSearch;
use oncotune_examples::console::{self, Result, note, say};
use oncotune_examples::results::{self, estimates, with_majority};
use oncotune_examples::{StudyArgs, VariantArgs};
use serde_json::json;

/// Compares a rule short enough to check by eye with single predictors and learned models.
///
/// Labels come from CLNSIG unless --label is given.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    variants: VariantArgs,
    /// The ExAC frequency below which a variant is rare
    #[arg(long, value_name = "FREQUENCY", default_value_t = 1e-4, requires = "data")]
    rare_below: f64,
    /// The 1000 Genomes frequency from which a variant is common
    #[arg(long, value_name = "FREQUENCY", default_value_t = 1e-4, requires = "data")]
    common_from: f64,
    /// The damaging calls from which NDamage is high
    #[arg(long, value_name = "N", default_value_t = 7, requires = "data")]
    high_from: usize,
}

const SEARCHED: &str = "searched_tree";
/// The trees that a search tries. Proposing one costs `bayes` far more than scoring it does.
const TREES: usize = 10_000;
const BAYES_TREES: usize = 300;

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(args @ Args { study, variants, .. }: &Args) -> Result {
    study.start()?;
    let searches = study.optimizers(&[SEARCHED]);
    let rivals = TABLE_1.iter().map(|rival| rival.name).chain(["caption_chain", "greedy_tree"]);
    study.check_model(rivals.chain(searches.iter().map(String::as_str)))?;

    // The variants: those that the tree's first level can judge, with each gene on one side of every split.
    let read = |file: &Path| -> Result<Cohort> {
        let table = variants.reader().keep(&study.label).keep_if(predictors::reads).read(file)?;
        let from_clinvar = study.label.is_none() && study.positive.is_empty() && table.has("clinvar");
        let outcome = if from_clinvar { Outcome::new("clinvar", ["pathogenic"]) } else { study.outcome()? };
        Ok(Cohort::new(table, &outcome)?
            .called_by(if study.is_paper() { 3 } else { 1 })?
            .grouped_by_gene()?)
    };
    let (cohort, source) = match study.one_file()? {
        Some(file) => (read(file)?, results::source(file)),
        None => (clinvar::cohort(), "the authors' own variants (github.com/Danhfg/api_predictions)".into()),
    };
    let cases = cohort.groups().map_or(cohort.rows(), |groups| HashSet::<_>::from_iter(groups).len());
    let mut experiment = study.experiment(cohort.clone(), Folds::k_fold(cases.min(10)), read)?;
    let (rows, positives) = (cohort.rows(), cohort.positives());
    say(format_args!("Data: {source}; {rows} variants, {positives} of them pathogenic."))?;
    say(format_args!("Test rows: {}.", experiment.design()))?;

    // The variables. Rules see the paper's bits, and learned models the raw scores where there are any.
    let thresholds = Predictors::default()
        .rare_below(args.rare_below)
        .common_from(args.common_from)
        .high_from(args.high_from);
    let variables = thresholds.encode(cohort.table())?;
    variables.notes().iter().try_for_each(say)?;
    let bare = |recipe: Recipe| Workflow::new(recipe).bare().seed(study.seed);
    let rule = bare(Recipe::predictors(thresholds, TREE_VARIABLES));
    let features = if study.is_paper() { variables.paper_calls() } else { variables.scores().to_vec() };
    let raw = Recipe::predictors(thresholds, &features);
    let (trees, scaled) = (bare(raw.clone()), bare(raw.impute(Impute::Median).scale(Scale::Standard)));
    // Margins become probabilities on a part of the training rows; the classes stay the machine's own.
    let margins = scaled.clone().folds(Folds::hold_out(0.4).seed(study.seed));

    // The rules: the published one, its caption's, the paper's builder, and the paper's future work.
    let published = RuleTree::published(&TREE_VARIABLES)?;
    results::progress(experiment.fit("published_tree", &rule, published.clone())?);
    let mut add = Rivals(&mut experiment);
    add.rival("caption_chain", &rule, RuleTree::caption_chain(&TREE_VARIABLES)?);
    let mut columns = TREE_VARIABLES.to_vec();
    columns.extend(variables.other_calls());
    let builder = RuleTree::paper_builder(&columns, &variables.other_calls())?;
    add.rival("greedy_tree", &bare(Recipe::predictors(thresholds, columns)), builder);
    for name in &searches {
        let mut search = RuleSearch::new(features.iter().map(|name| predictors::describe(name)))
            .class_names("neutral", "pathogenic")
            .seed(study.seed);
        if name != SEARCHED {
            search = search.optimizer(Plan::named(name)?);
        }
        let budget = if name == "bayes" { BAYES_TREES } else { TREES };
        add.rival(name, &trees, search.budget(study.evaluations.map_or(budget, NonZeroUsize::get)));
    }

    // Table 1's rivals, untuned.
    for name in ["SIFT", "PolyPhen", "PROVEAN", "MetaSVM"] {
        if variables.calls().iter().any(|call| call == name) {
            let alone = bare(Recipe::predictors(thresholds, [name]));
            add.rival(&name.to_lowercase(), &alone, RuleTree::single_predictor(&[name], name)?);
        }
    }
    let rarer = positives.min(rows - positives) as f64 / rows as f64;
    add.rival("booster", &trees, Booster::params().rounds(200).max_depth(4).learning_rate(0.1));
    add.rival("random_forest", &trees, Forest::params().seed(study.seed));
    add.rival("bagging", &trees, Forest::bagging().seed(study.seed));
    add.rival("extra_trees", &trees, Forest::extra_trees().seed(study.seed));
    add.rival("extra_tree", &trees, Forest::extra_tree().seed(study.seed));
    add.rival("adaboost", &trees, AdaBoost::params());
    add.rival("cart", &scaled, Cart::params());
    add.rival("neighbours", &scaled, Neighbours::params());
    add.rival("lda", &scaled, Discriminant::linear());
    add.rival("qda", &scaled, Discriminant::quadratic());
    add.rival("linear_svm", &margins, Svm::params().kernel(Kernel::Linear));
    add.rival("rbf_svm", &margins, Svm::params());
    // Nu is 0.5 unless a class is too rare for that.
    add.rival("nu_svm", &margins, Svm::params().nu((1.5 * rarer).min(0.5)));
    add.rival("logistic", &scaled, Logistic::params());
    add.rival("perceptron", &scaled, Perceptron::params().seed(study.seed));
    add.rival("bernoulli_bayes", &scaled, BernoulliBayes::params());
    add.rival("gaussian_bayes", &scaled, Discriminant::naive_bayes());

    // Tables 1 and 2, and the phi matrix.
    let table_1 = print::table_1(&experiment, study.seed)?;
    let levels_of = |order: &[&str]| -> Result<Vec<Confusion>> {
        Ok(rule.fit(&cohort, &published.clone().in_order(order)?)?.levels(experiment.tested())?)
    };
    let table_2 =
        print::table_2(&TABLE_2.iter().map(|row| levels_of(&row.tests)).collect::<Result<Vec<_>>>()?)?;
    let (names, phi) = (TABLE_2[0].tests, print::phi(&variables)?);

    // Each rule in words, and how far it falls behind boosting.
    let mut rules = vec!["published_tree", "greedy_tree"];
    rules.extend(searches.iter().map(String::as_str));
    print::rules(&experiment, &rules)?;
    rules.extend(["booster", "majority"]);
    let compared = with_majority(&experiment).filter(|(name, _)| rules.contains(name));
    estimates("What a short rule costs", &[Metric::Accuracy, Metric::Mcc, Metric::Auc], compared)?;

    // The files of `--out`.
    let summary = experiment.summary().with("variables", variables.notes()).with("monte_carlo", table_1);
    let summary =
        summary.with("topologies", table_2).with("phi", json!({ "variables": names, "matrix": phi }));
    let report = Report::new("A four-level rule for missense variants", &experiment).source(&source);
    let heatmap = plot::correlation_heatmap(&names, &phi)?;
    study.save(&experiment, summary, report.figure(heatmap, "Phi coefficients of the tree's four variables."))
}

struct Rivals<'a>(&'a mut Experiment);

impl Rivals<'_> {
    /// One rival that cannot be fitted to these rows does not cost the user all the others.
    fn rival(
        &mut self,
        name: &str,
        workflow: &Workflow,
        params: impl Train<Model: 'static> + Debug + 'static,
    ) {
        match self.0.fit(name, workflow, params) {
            Ok(entry) => results::progress(entry),
            Err(error) => note(format_args!("warning: `{name}` is left out: {error}")),
        }
    }
}
