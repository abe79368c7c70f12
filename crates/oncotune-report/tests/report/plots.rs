use ndarray::Array2;
use oncotune_metrics::{Confusion, Metric, Predictions};
use oncotune_report::plot::{self, Classes};

use crate::{noise, texts};

#[test]
fn a_roc_curve_passes_through_its_points() {
    let predictions = Predictions::from_scores(&[true, false, true, false], &[4.0, 3.0, 2.0, 1.0]).unwrap();
    let svg = plot::roc(&[("model", predictions)]).unwrap();
    let document = roxmltree::Document::parse(svg.as_str()).unwrap();
    let path =
        document.descendants().rfind(|node| node.has_tag_name("path")).unwrap().attribute("d").unwrap();
    let numbers: Vec<f64> = path[1..].split(['L', ' ']).map(|number| number.parse().unwrap()).collect();
    let (origin, corner) = (&numbers[..2], &numbers[numbers.len() - 2..]);
    assert!(corner[0] > origin[0] && corner[1] < origin[1]);
    let halves = |(at, value): (usize, &f64)| {
        (2.0 * (value - origin[at % 2]) / (corner[at % 2] - origin[at % 2])).round()
    };
    assert_eq!(
        numbers.iter().enumerate().map(halves).collect::<Vec<_>>(),
        [0., 0., 0., 1., 1., 1., 1., 2., 2., 2.]
    );
}

#[test]
fn the_confusion_matrix_has_true_classes_in_rows() {
    let confusion = Confusion {
        true_positives: 30.0,
        false_negatives: 10.0,
        false_positives: 250.0,
        true_negatives: 2250.0,
    };
    let shown = texts(plot::confusion_matrix(&confusion, Classes::default()).as_str()).join("|");
    assert!(shown.contains("positive|30|75.0% of the class|10|25.0% of the class|"), "{shown}");
    assert!(shown.contains("negative|250|10.0% of the class|2,250|"), "{shown}");
}

#[test]
fn names_stay_text() {
    for name in ["<b>x</b>", "a & \"b\" 'c'", r"$\alpha$ \$5", "</svg><script>", "年齢"] {
        let classes = Classes { positive: name, negative: "other" };
        let plots = [
            plot::importance(name, name, &[(name, 1.0)]),
            plot::densities(name, &[1.0, 2.0], &[true, false], classes),
            plot::correlation_heatmap(&[name], &[vec![Some(1.0)]]),
            plot::convergence(Metric::Auc, &[(name, &[Some(0.5)])]),
            plot::class_balance(&[(name, 1, 2)], classes),
            Ok(plot::class_report(&Confusion::default(), classes)),
        ];
        for svg in plots {
            assert!(texts(svg.unwrap().as_str()).iter().any(|text| text == name), "{name}");
        }
    }
    let odd =
        plot::importance("title", "gain", &[("a\u{0}b\nc", 1.0), (&"long".repeat(100_000), 0.5)]).unwrap();
    assert!(texts(odd.as_str()).contains(&"a b c".to_owned()) && odd.as_str().len() < 10_000);
}

#[test]
fn awkward_values_are_drawn_or_refused_in_words() {
    let labels: Vec<bool> = (0..40).map(|row| row % 3 == 0).collect();
    let awkward = [0.0, f64::NAN, f64::INFINITY, f64::MAX, 5e-324, 1e-300, 1e99, -3.0];
    let columns = awkward.into_iter().flat_map(|value| {
        [
            Array2::from_elem((40, 2), value),
            Array2::from_shape_fn((40, 2), |(row, column)| value * noise(row, column)),
        ]
    });
    for x in columns.chain([Array2::from_shape_fn((40, 2), |(row, _)| 1e9 + row as f64)]) {
        let (column, classes) = (x.column(0).to_vec(), Classes::default());
        let plots = [
            plot::densities("x", &column, &labels, classes),
            plot::pca(x.view(), &labels, classes),
            plot::shap_summary(&["a", "b"], x.view(), x.view()),
            plot::importance("title", "gain", &[("a", column[0]), ("b", column[1])]),
            plot::convergence(Metric::Auc, &[("a", &[None, Some(column[0])]), ("b", &[])]),
        ];
        for result in plots {
            match result {
                Ok(svg) => assert!(texts(svg.as_str()).len() > 2 && svg.as_str().len() < 30_000),
                Err(error) => assert!(error.to_string().starts_with("cannot draw"), "{error}"),
            }
        }
    }
}

#[test]
fn bad_input_is_named() {
    let margins = Predictions::from_scores(&[true, true], &[1.0, 2.0]).unwrap();
    let errors = [
        (plot::roc(&[]), "at least one model"),
        (plot::roc(&[("a", margins)]), "it needs both classes"),
        (plot::precision_recall(&[("a", margins); 13]), "choose at most 12"),
        (plot::calibration(&margins), "it needs probabilities"),
        (plot::decision_curve(&[("a", margins)]), "it needs probabilities"),
        (plot::densities("x", &[1.0], &[], Classes::default()), "0 labels where 1 are needed"),
        (plot::correlation_heatmap(&["a", "b"], &[vec![None; 2], vec![None]]), "1 correlations in a row"),
    ];
    for (result, words) in errors {
        let message = result.expect_err(words).to_string();
        assert!(message.contains(words), "{message}");
    }
}
