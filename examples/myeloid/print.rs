//! The paper's tables, filled with our figures.

use oncotune::metrics::Agreement;
use oncotune::models::Importance;
use oncotune::prelude::*;
use oncotune::tuning::{Entry, HeldOut, Tier};
use oncotune_examples::console::{Result, number, percent, table, text};
use oncotune_examples::results::{self, with_majority};
use serde_json::{Map, json};

use crate::FOREST;

/// Table 6.
pub(crate) fn searches(experiment: &Experiment, caption: &str) -> Result {
    let rows = results::searches(experiment).map(|(entry, history)| {
        let tuned = |name| entry.pipeline().provenance().tuned.get(name).and_then(|value| value.as_f64());
        let whole = |name| tuned(name).unwrap_or(f64::NAN).to_string();
        let [accuracy, kappa] =
            [Metric::Accuracy, Metric::Kappa].map(|metric| entry.held_out().evaluation().get(metric));
        let mut row =
            vec![entry.name().into(), number(history.best_score()), percent(accuracy), percent(kappa)];
        row.push(kappa.map_or("-".into(), |kappa| Agreement::of(kappa).to_string()));
        row.extend([whole("rounds"), number(tuned("learning_rate").map(f64::log10)), whole("max_depth")]);
        let others = ["min_split_gain", "column_sample", "min_child_weight", "row_sample"];
        row.extend(others.map(|name| number(tuned(name))));
        row.push(format!("{:.1} s", entry.time().as_secs_f64()));
        row
    });
    let fitness = results::fitness(experiment)?;
    let scores = ["Method", &fitness, "Test accuracy", "Test kappa", "Agreement"];
    let found = ["Nrounds", "Eta (10^x)", "Md", "Gamma", "Cols", "Mw", "Sub", "Runtime"];
    table(format_args!("Table 6. What each search found ({caption})"), &[&scores[..], &found].concat(), rows)
}

/// Tables 7 and 11. Beside a leaky result stands the `honest` one of the same search.
pub(crate) fn scores(experiment: &Experiment, honest: Option<&Experiment>, caption: &str) -> Result {
    use Metric::{Accuracy, Auc, ErrorRate, F1, Mcc, Precision, Sensitivity, Specificity};
    let all = [Accuracy, Precision, Specificity, Sensitivity, Mcc, Auc, F1, ErrorRate];
    let cells = |held_out: &HeldOut, metrics: &[Metric]| {
        Vec::from_iter(metrics.iter().map(|&metric| percent(held_out.evaluation().get(metric))))
    };
    for (title, metrics, omitted) in [
        ("Table 7. Test set", &all[..], FOREST),
        ("Table 11. Boosting against a random forest", &all[..4], "majority"),
    ] {
        let mut header = vec!["Method"];
        header.extend(metrics.iter().map(|metric| metric.label()));
        header.extend(honest.iter().flat_map(|_| ["Leak-free accuracy", "Leak-free MCC"]));
        let rows = with_majority(experiment).filter(|(name, _)| *name != omitted).map(|(name, held_out)| {
            let beside = honest.and_then(|honest| with_majority(honest).find(|other| other.0 == name));
            let beside = beside.map_or(Vec::new(), |(_, honest)| cells(honest, &[Accuracy, Mcc]));
            [vec![name.to_owned()], cells(held_out, metrics), beside].concat()
        });
        table(format_args!("{title}, in per cent ({caption})"), &header, rows)?;
    }
    Ok(())
}

/// Figure 15, as shares of the total.
pub(crate) fn importance(entry: &Entry, source: &str) -> Result {
    let kinds = [Importance::TotalGain, Importance::Weight, Importance::Cover];
    let kinds = kinds.map(|kind| entry.pipeline().split_importance(kind).unwrap_or_default());
    let share = |values: &Vec<(String, f64)>, feature: &str| {
        let total: f64 = values.iter().map(|(_, value)| value).sum();
        percent(
            values.iter().find(|(name, _)| name == feature && total > 0.0).map(|(_, value)| value / total),
        )
    };
    let rows = kinds[0].iter().map(|(feature, _)| {
        [text(feature)].into_iter().chain(kinds.iter().map(|values| share(values, feature))).collect()
    });
    let title = format!("Feature importance of `{}`, in per cent ({source})", entry.name());
    table(title, &["Feature", "Gain", "Weight", "Cover"], rows)
}

/// Table 8, with the share of each class's test rows that really is pathogenic.
pub(crate) fn tiers(entry: &Entry, source: &str) -> Result<Map<String, serde_json::Value>> {
    let predictions = entry.held_out().predictions();
    let counts = Tier::ALL.map(|tier| {
        let rows =
            predictions.scores().iter().zip(predictions.truth()).filter(|&(&p, _)| Tier::of(p) == Some(tier));
        (tier, rows.clone().count(), rows.filter(|&(_, &pathogenic)| pathogenic).count())
    });
    let ranges = ["below 0.001", "0.001 to 0.049", "0.05 to 0.949", "0.95 to 0.99", "above 0.99"];
    let rows = counts.iter().zip(ranges).map(|(&(tier, rows, pathogenic), range)| {
        let share = (rows > 0).then(|| pathogenic as f64 / rows as f64);
        vec![range.into(), tier.to_string(), rows.to_string(), pathogenic.to_string(), percent(share)]
    });
    let title = format!("Table 8. The five classes of `{}` on unseen variants ({source})", entry.name());
    table(title, &["Probability", "Class", "Test rows", "Pathogenic", "Per cent"], rows)?;
    Ok(counts
        .iter()
        .map(|(tier, rows, positives)| (tier.to_string(), json!({ "rows": rows, "positives": positives })))
        .collect())
}
