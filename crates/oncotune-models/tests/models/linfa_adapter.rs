use linfa_trees::DecisionTree;
use ndarray::{Array2, array};
use oncotune_models::{Classifier, Error, Linfa, Train, TrainingSet};

#[test]
fn tied_leaves_are_repeatable() {
    let x = array![[0.0], [0.0], [1.0], [1.0], [2.0]];
    let rows = TrainingSet::new(x.view(), &[false, true, false, true, true]).unwrap();
    for _ in 0..50 {
        let tree = Linfa::tree(DecisionTree::params()).train(&rows).unwrap();
        assert_eq!(tree.classes(x.view()).unwrap(), array![false, false, false, false, true]);
    }
}

#[test]
fn bad_matrices_never_reach_linfa() {
    let mut x = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
    let labels = [false, true, false, true, false, true];
    let params = Linfa::new(DecisionTree::params());
    let tree = params.train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap();
    assert!(matches!(tree.scores(Array2::zeros((1, 0)).view()), Err(Error::Width { .. })));
    x[[2, 0]] = f64::NAN;
    assert!(matches!(tree.scores(x.view()), Err(Error::NotFinite { row: 2, .. })));
    assert!(matches!(
        params.train(&TrainingSet::new(x.view(), &labels).unwrap()),
        Err(Error::NotFinite { .. })
    ));
}

#[cfg(feature = "linfa-svm")]
mod svm {
    use oncotune_models::{Kernel, Svm};

    use super::*;
    use crate::margins::Reference;
    use crate::svm::largest_gap;

    fn params() -> linfa_svm::SvmParams<f64, bool> {
        linfa_svm::Svm::params().eps(1e-4)
    }

    #[test]
    fn linfa_svm_and_ours_agree_on_weighted_rows() {
        let reference = Reference::load();
        let (x, held_out) = (reference.x(), reference.held_out());
        let rows = TrainingSet::weighted(x.view(), &reference.labels, Some(&reference.weights)).unwrap();
        for (theirs, kernel) in
            [(params(), Kernel::Linear), (params().gaussian_kernel(4.0), Kernel::Rbf { gamma: 0.25 })]
        {
            let theirs = Linfa::svm(theirs).train(&rows).unwrap();
            let ours = Svm::params().kernel(kernel).train(&rows).unwrap();
            let scores = theirs.scores(held_out.view()).unwrap();
            assert!(largest_gap(&scores, &ours.scores(held_out.view()).unwrap()) < 0.01);
            let loaded = serde_json::from_str(&serde_json::to_string(&theirs).unwrap()).unwrap();
            assert!([theirs, loaded].iter().all(|model| model.scores(held_out.view()).unwrap() == scores));
        }
    }

    #[test]
    fn faulty_settings_are_refused() {
        let x = array![[1.0], [2.0], [6.0], [7.0]];
        let message = |params, weights: Option<&[f64]>| {
            let rows = TrainingSet::weighted(x.view(), &[false, false, true, true], weights).unwrap();
            Linfa::new(params).train(&rows).unwrap_err().to_string()
        };
        assert!(message(params().shrinking(true), None).contains("`shrinking`"));
        assert!(message(params().nu_weight(0.5), None).contains("`nu_weight`"));
        assert!(message(params().pos_neg_weights(f64::NAN, 1.0), None).contains("NaN"));
        assert!(message(params().pos_neg_weights(-1.0, 1.0), None).contains("failed"));
        assert!(message(params(), Some(&[0.5; 4])).contains("whole numbers"));
        assert!(message(params(), Some(&[5000.0; 4])).contains("at most 10,000"));
    }
}
