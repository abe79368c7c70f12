//! The paper's tables, with our figures beside its own. What they return is for `summary.json`.

use oncotune::datasets::clinvar::{PHI_EXAC_COMMON, TABLE_1, TABLE_2};
use oncotune::encoding::predictors::Variables;
use oncotune::metrics::Confusion;
use oncotune::metrics::association::correlation_matrix;
use oncotune::prelude::*;
use oncotune::tuning::HeldOut;
use oncotune_examples::console::{Result, number, say, table, text};
use oncotune_examples::results::with_majority;
use serde_json::{Value, json};

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}", 100.0 * share))
}

/// Each classifier's held-out predictions under the paper's Monte Carlo test, most accurate first.
pub(crate) fn table_1(experiment: &Experiment, seed: u64) -> Result<Value> {
    let mut models: Vec<_> = with_majority(experiment).collect();
    let accuracy = |model: &(&str, &HeldOut)| model.1.evaluation().get(Metric::Accuracy).unwrap_or(0.0);
    models.sort_by(|a, b| accuracy(b).total_cmp(&accuracy(a)));
    let (mut rows, mut saved) = (Vec::new(), json!({}));
    for (name, held_out) in models {
        let draws = held_out.monte_carlo(1000, 0.3, seed)?;
        let paper = TABLE_1.iter().find(|rival| rival.name == name);
        let paper = paper.map(|rival| [rival.accuracy, rival.specificity, rival.sensitivity]);
        let mut row = vec![name.to_owned()];
        for (index, metric) in
            [Metric::Accuracy, Metric::Specificity, Metric::Sensitivity].into_iter().enumerate()
        {
            let ours = draws.mean(metric);
            row.push(format!("{} ({})", percent(ours.mean), percent(ours.deviation)));
            row.push(paper.map_or("-".into(), |paper| paper[index].to_string()));
            saved[name][metric.to_string()] = json!(ours);
        }
        let folds = held_out.mean(Metric::Accuracy);
        row.push(format!("{} ({})", percent(folds.mean), percent(folds.deviation)));
        rows.push(row);
    }
    let title = "Table 1. Per cent, as mean (deviation) over 1,000 draws of 30% of the test rows";
    let header = [
        "Classifier",
        "Accuracy",
        "Paper",
        "Specificity",
        "Paper",
        "Sensitivity",
        "Paper",
        "Accuracy by fold",
    ];
    table(title, &header, rows)?;
    Ok(saved)
}

/// The confusion counts at each level of the twelve orders.
pub(crate) fn table_2(levels: &[Vec<Confusion>]) -> Result<Value> {
    let parts = [
        (Metric::Accuracy, "Accuracy", TABLE_2.map(|row| row.accuracy)),
        (
            Metric::FalseDiscoveryRate,
            "False discovery rate, FP/(FP+TP), the paper's \"FPR\"",
            TABLE_2.map(|row| row.false_discovery_rate),
        ),
        (
            Metric::FalseOmissionRate,
            "False omission rate, FN/(FN+TN), the paper's \"FNR\"",
            TABLE_2.map(|row| row.false_omission_rate),
        ),
    ];
    let orders = TABLE_2.map(|row| row.tests.join("-"));
    for (metric, name, paper) in parts {
        let rows = orders.iter().zip(levels).zip(paper).map(|((order, ours), paper)| {
            let cells = ours
                .iter()
                .zip(paper)
                .map(|(ours, paper)| format!("{} ({paper})", percent(metric.of_confusion(ours))));
            [order.clone()].into_iter().chain(cells).collect()
        });
        let header = ["Order", "Level 1", "Level 2", "Level 3", "Level 4"];
        table(format_args!("Table 2. {name}; per cent, ours (the paper's)"), &header, rows)?;
    }
    Ok(orders.iter().zip(levels).map(|(order, levels)| json!({ "order": order, "levels": levels })).collect())
}

/// Table S15.
pub(crate) fn phi(variables: &Variables) -> Result<Vec<Vec<Option<f64>>>> {
    let names = TABLE_2[0].tests;
    let columns = names
        .iter()
        .map(|name| Ok(variables.table().column(name)?.to_numbers()?))
        .collect::<Result<Vec<_>>>()?;
    let phi = correlation_matrix(&columns.iter().map(|column| &column[..]).collect::<Vec<_>>(), None)?;
    let rows = names
        .iter()
        .zip(&phi)
        .map(|(name, row)| [text(name)].into_iter().chain(row.iter().map(|&phi| number(phi))).collect());
    let title = format!("Phi coefficients; the paper has {PHI_EXAC_COMMON} for ExAC and COMMON");
    table(title, &[&["Variable"][..], &names].concat(), rows)?;
    Ok(phi)
}

/// The rule trees of these names, each refitted to all the variants.
pub(crate) fn rules(experiment: &Experiment, names: &[&str]) -> Result {
    for entry in names.iter().filter_map(|name| experiment.entry(name).ok()) {
        if let Some(tree) = experiment.refit(entry)?.model().downcast_ref::<RuleTree>() {
            let (name, rows) = (entry.name(), experiment.cohort().rows());
            say(format_args!("\n`{name}`, fitted to all {rows} variants\n{}", tree.to_string().trim_end()))?;
        }
    }
    Ok(())
}
