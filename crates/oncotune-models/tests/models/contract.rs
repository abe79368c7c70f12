//! Every built-in model against the shared contract, and the contract against a model that breaks it.

use ndarray::{Array1, ArrayView2};
use oncotune_models::contract::{Check, Contract};
use oncotune_models::rule_tree::{Condition, Exit, Test};
use oncotune_models::*;

/// One test per model: its parameters, then any checks that it is known to fail, with the reason.
macro_rules! contracts {
    ($($name:ident: $params:expr $(, $check:ident because $reason:expr)*;)*) => {$(
        #[test]
        fn $name() {
            let contract = Contract::new($params)
                .saved_by(|model| Ok(serde_json::from_str(&serde_json::to_string(model)?)?))
                $(.except(Check::$check, $reason))*;
            contract.verify().unwrap();
        }
    )*};
}

contracts! {
    adaboost: AdaBoost::params();
    bagging: Forest::bagging();
    bernoulli_bayes: BernoulliBayes::params();
    booster: Booster::params().row_sample(0.8).column_sample(0.8);
    extra_tree: Forest::extra_tree();
    extra_trees: Forest::extra_trees();
    random_forest: Forest::params();
    cart: Cart::params();
    gaussian_bayes: Discriminant::naive_bayes();
    greedy_rule_tree: two_tests().greedy(1);
    lda: Discriminant::linear();
    linear_svm: Svm::params().kernel(Kernel::Linear);
    logistic: Logistic::params();
    neighbours: Neighbours::params();
    nu_svm: Svm::params().nu(0.5);
    perceptron: Perceptron::params();
    qda: Discriminant::quadratic();
    rule_tree: two_tests();
    svm: Svm::params().probabilities(true);
}

fn two_tests() -> RuleTreeParams {
    RuleTree::params()
        .test(Test::new("second", [Condition::below(1, "second", -1.5)], Exit::NegativeIfMet))
        .test(Test::new("first", [Condition::at_least(0, "first", 0.0)], Exit::PositiveIfMet))
}

/// Centres the first column on whatever it is given, checks nothing and ignores weights.
struct Careless(f64);

impl Train for Careless {
    type Model = Self;

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Self> {
        Ok(Self(1.0 + rows.x().nrows() as f64 / 100.0))
    }
}

impl Classifier for Careless {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        Ok((&x.column(0) - x.column(0).mean().unwrap_or(0.0)) * self.0)
    }
}

#[test]
fn a_careless_model_is_caught() {
    let contract =
        Contract::new(Careless(1.0)).saved_by(|_| Ok(Careless(1.0))).except(Check::Learns, "stale");
    let failed: Vec<Check> = contract.verify().unwrap_err().0.into_iter().map(|breach| breach.0).collect();
    use Check::*;
    assert_eq!(failed, [Learns, RowsAlone, Width, OddValues, WeightsAreCopies, ZeroWeight, Saves]);
}
