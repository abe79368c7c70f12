use oncotune::encoding::predictors::Predictors;
use oncotune::encoding::write::TsvWriter;
use oncotune::models::calibration::Method;
use oncotune::models::*;
use oncotune::prelude::*;

#[test]
fn make_fixtures() {
    let dir = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("pipelines/v1");
    std::fs::create_dir_all(&dir).unwrap();
    let mut expected = std::collections::BTreeMap::new();
    let rows = |name: &str, cohort: &Cohort| {
        TsvWriter::new(std::fs::File::create(dir.join(name)).unwrap())
            .write(&cohort.table().select(&[0, 1, 2, 3, 4, 5, 7, 11]))
            .unwrap();
    };
    let mut keep = |name: &str, rows: &str, pipeline: Pipeline| {
        pipeline.save(dir.join(format!("{name}.json"))).unwrap();
        let p: Vec<f64> = pipeline
            .predict(&Table::read(dir.join(rows)).unwrap())
            .unwrap()
            .iter()
            .map(|p| p.probability)
            .collect();
        expected.insert(format!("{name}.json"), (rows.to_owned(), p));
    };
    let n = 0..40_u32;
    let table = Table::new([
        Column::numbers(
            "age",
            n.clone().map(|r| if r % 7 == 3 { f64::NAN } else { f64::from(30 + r * 17 % 45) }),
        ),
        Column::numbers("size", n.clone().map(|r| f64::from(r * 13 % 31) / 4.0)),
        Column::text("side", n.clone().map(|r| ["left", "right"][(r / 3 % 2) as usize])),
    ])
    .unwrap();
    let patients = Cohort::from_labels(table, n.clone().map(|r| r * 13 % 31 + r % 5 * 2 > 22)).unwrap();
    rows("patients.tsv", &patients);
    let w = Workflow::new(
        Recipe::all_columns().impute(Impute::Median).missing_indicators().scale(Scale::Standard),
    );
    let raw = Workflow::new(Recipe::all_columns().ordinal());
    macro_rules! fit {
        ($name:literal, $w:expr, $p:expr) => {
            keep($name, "patients.tsv", $w.fit(&patients, &$p).unwrap().into_any())
        };
    }
    fit!("adaboost", raw.clone().calibration(Method::Isotonic), AdaBoost::params().rounds(4));
    fit!("bernoulli_bayes", w, BernoulliBayes::params());
    fit!("cart", w.clone().bare(), Cart::params());
    fit!("discriminant", w, Discriminant::linear());
    fit!("forest", raw, Forest::params().trees(3).max_depth(3));
    fit!("logistic", w.clone().balance(Balance::ClassWeights).bare(), Logistic::params());
    fit!("neighbours", w, Neighbours::params());
    fit!("perceptron", w, Perceptron::params().hidden_units(4));
    fit!("svm", w, Svm::params());

    let all = oncotune::datasets::myeloid::simulated(1);
    let pick =
        |class: bool| (0..all.rows()).filter(|&r| all.labels()[r] == class).take(30).collect::<Vec<_>>();
    let calls =
        all.select(&pick(true).into_iter().zip(pick(false)).flat_map(|(a, b)| [a, b]).collect::<Vec<_>>());
    rows("variants.tsv", &calls);
    let params = Booster::params().rounds(6).max_depth(3).column_sample(0.3);
    keep(
        "booster",
        "variants.tsv",
        Workflow::new(Recipe::variant_context()).fit(&calls, &params).unwrap().into_any(),
    );
    let tuner =
        Tuner::new(Boosting::over(Space::new().integer("rounds", 2, 6).real("l2", 0.5, 2.0))).budget(3);
    keep(
        "booster_tuned",
        "variants.tsv",
        Workflow::new(Recipe::paper_features()).tune(&calls, &tuner).unwrap().pipeline.into_any(),
    );

    let letters = |name, step: u32, pair: [&'static str; 2]| {
        Column::text(name, n.clone().map(move |r| pair[usize::from(r * step % 5 < 2)]))
    };
    let table = Table::new([
        letters("SIFT_pred", 1, ["T", "D"]),
        letters("Polyphen2_HDIV_pred", 2, ["B", "D"]),
        letters("PROVEAN_pred", 1, ["N", "D"]),
        Column::numbers("ExAC_AF", n.clone().map(|r| f64::from(r % 3) * 0.001)),
        Column::numbers("1000Gp3_AF", n.clone().map(|r| f64::from(r % 4) * 0.001)),
    ])
    .unwrap();
    let scored = Cohort::from_labels(table, n.clone().map(|r| r % 5 < 2 && r % 3 == 0 || r == 7)).unwrap();
    rows("predictors.tsv", &scored);
    use oncotune::encoding::predictors::TREE_VARIABLES;
    let recipe = Recipe::predictors(Predictors::default(), TREE_VARIABLES);
    keep(
        "rule_tree",
        "predictors.tsv",
        Workflow::new(recipe)
            .bare()
            .fit(&scored, &RuleTree::published(&TREE_VARIABLES).unwrap())
            .unwrap()
            .into_any(),
    );
    std::fs::write(
        dir.join("expected.json"),
        serde_json::to_string(&expected).unwrap().replace("]],", "]],\n") + "\n",
    )
    .unwrap();
}
