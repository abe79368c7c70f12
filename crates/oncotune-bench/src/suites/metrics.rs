//! Metrics, intervals and column statistics, against scikit-learn, SciPy and pandas.

use oncotune_metrics::association::{FeatureScores, correlation_matrix};
use oncotune_metrics::{Metric, Predictions};

use crate::workloads::Simulation;
use crate::{Bench, Case, Result, Size, with_commas};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    use Metric::{Auc, AveragePrecision, Brier, LogLoss, Mcc};
    for rows in [1_000, 100_000, 5_000_000] {
        score(bench, "AUC", &[Auc], rows, false)?;
        score(bench, "every metric", &Metric::ALL, rows, false)?;
    }
    for metric in [AveragePrecision, LogLoss, Brier, Mcc] {
        score(bench, metric.label(), &[metric], 5_000_000, false)?;
    }
    for metric in [Auc, LogLoss, Mcc] {
        score(bench, &format!("weighted {}", metric.label()), &[metric], 5_000_000, true)?;
    }
    intervals(bench, 3_000, true)?;
    intervals(bench, 1_000_000, false)?;
    column_statistics(bench, 2_000, 20)?;
    column_statistics(bench, 200_000, 50)
}

fn size(rows: usize) -> Size {
    if rows <= 100_000 { Size::Small } else { Size::Large }
}

/// Labels, with probabilities that tell something about them and are nearly all distinct.
fn scored_rows(rows: usize) -> (Vec<bool>, Vec<f64>) {
    let table = Simulation::dense(rows, 3).positives(0.3).generate();
    let probability =
        |row: ndarray::ArrayView1<'_, f64>| 1.0 / (1.0 + (1.0 - row[0] * row[1] - row[2] / 3.0).exp());
    (table.y.to_vec(), table.x.rows().into_iter().map(probability).collect())
}

fn with_rows<'a>(case: Case<'a>, truth: &[bool], probabilities: &[f64]) -> Case<'a> {
    case.array("y", truth).array("p", probabilities)
}

fn defined(values: impl IntoIterator<Item = Option<f64>>) -> Result<Vec<f64>> {
    Ok(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}

fn score(bench: &mut Bench, name: &str, metrics: &[Metric], rows: usize, weighted: bool) -> Result<()> {
    let Some(case) = bench.case(format!("{name}, {} simulated rows", with_commas(rows)), size(rows)) else {
        return Ok(());
    };
    let (truth, probabilities) = scored_rows(rows);
    let weights: Option<Vec<f64>> = weighted.then(|| (0..rows).map(|row| 0.5 + (row % 7) as f64).collect());
    let ours = |_| {
        let predictions =
            Predictions::from_probabilities(&truth, &probabilities)?.weighted(weights.as_deref())?;
        Ok(match metrics {
            [metric] => vec![metric.score(&predictions)],
            _ => {
                let evaluation = predictions.evaluate();
                metrics.iter().map(|&metric| evaluation.get(metric)).collect()
            }
        })
    };
    with_rows(case, &truth, &probabilities)
        .array("weights", weights.as_deref().unwrap_or_default())
        .value("names", metrics)
        .ours(ours, defined)
        .python("scikit-learn", "metrics.score")
        .run()
}

/// SciPy needs minutes for a million rows, so there we run alone.
fn intervals(bench: &mut Bench, rows: usize, with_peer: bool) -> Result<()> {
    let name = format!("bootstrap intervals (ours of every metric), {} simulated rows", with_commas(rows));
    let Some(case) = bench.case(name, Size::Large) else { return Ok(()) };
    let (truth, probabilities) = scored_rows(rows);
    let case = with_rows(case, &truth, &probabilities).ours(
        |_| {
            Ok(Predictions::from_probabilities(&truth, &probabilities)?
                .intervals(1)
                .get(Metric::AveragePrecision))
        },
        |interval| Ok(interval.iter().flat_map(|interval| [interval.low, interval.high]).collect()),
    );
    if with_peer { case.python("SciPy, average precision only", "metrics.bootstrap") } else { case }.run()
}

fn column_statistics(bench: &mut Bench, rows: usize, columns: usize) -> Result<()> {
    let shape = format!("simulated clinical {} x {columns}", with_commas(rows));
    let table = std::cell::LazyCell::new(|| {
        let table = Simulation::clinical(rows, columns).missing(0.05).generate().column_major();
        (table.x.columns().into_iter().map(|column| column.to_vec()).collect::<Vec<_>>(), table)
    });
    if let Some(case) = bench.case(format!("correlation matrix, {shape}"), size(rows)) {
        let columns: Vec<&[f64]> = table.0.iter().map(Vec::as_slice).collect();
        case.array("x", &table.1.x)
            .ours(|_| Ok(correlation_matrix(&columns, None)?), |matrix| defined(matrix.concat()))
            .python("pandas", "metrics.correlations")
            .run()?;
    }
    if let Some(case) = bench.case(format!("feature scores, {shape}"), size(rows)) {
        let (columns, labels) = (&table.0, table.1.y.to_vec());
        let ours = |_| columns.iter().map(|column| Ok(FeatureScores::of_numbers(column, &labels)?)).collect();
        let compared = |scores: &FeatureScores| [scores.auc, scores.anova_f.map(|test| test.p_value)];
        case.array("x", &table.1.x)
            .array("y", &labels)
            .ours(ours, |scores: Vec<FeatureScores>| defined(scores.iter().flat_map(compared)))
            .python("scikit-learn", "metrics.feature_scores")
            .single_threaded()
            .run()?;
    }
    Ok(())
}
