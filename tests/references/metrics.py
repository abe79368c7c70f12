"""Write the reference metrics and statistics of scikit-learn, SciPy and pandas, on simulated rows.

Run from the workspace root: python tests/references/metrics.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

OUTPUT = Path("crates/oncotune-metrics/tests/metrics/reference.json")
ROWS = 90


def scores(y: NDArray[Any], p: NDArray[Any], weights: NDArray[Any] | None) -> dict[str, Any]:
    called = p >= 0.5
    weighted = {"sample_weight": weights}
    fpr, tpr, _ = metrics.roc_curve(y, p, drop_intermediate=False, **weighted)
    precision, recall, _ = metrics.precision_recall_curve(y, p, **weighted)
    logits = np.log(p / (1 - p))[:, None]
    report = metrics.classification_report(y, called, output_dict=True, **weighted)
    return {
        "metrics": {
            "accuracy": metrics.accuracy_score(y, called, **weighted),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, called, **weighted),
            "error_rate": metrics.zero_one_loss(y, called, **weighted),
            "precision": metrics.precision_score(y, called, **weighted),
            "sensitivity": metrics.recall_score(y, called, **weighted),
            "specificity": metrics.recall_score(~y, ~called, **weighted),
            "npv": metrics.precision_score(~y, ~called, **weighted),
            "false_discovery_rate": 1 - metrics.precision_score(y, called, **weighted),
            "false_omission_rate": 1 - metrics.precision_score(~y, ~called, **weighted),
            "f1": metrics.f1_score(y, called, **weighted),
            "macro_f1": metrics.f1_score(y, called, average="macro", **weighted),
            "mcc": metrics.matthews_corrcoef(y, called, **weighted),
            "kappa": metrics.cohen_kappa_score(y, called, **weighted),
            "auc": metrics.roc_auc_score(y, p, **weighted),
            "average_precision": metrics.average_precision_score(y, p, **weighted),
            "log_loss": metrics.log_loss(y, p, **weighted),
            "brier": metrics.brier_score_loss(y, p, **weighted),
        },
        "roc": np.c_[fpr, tpr].ravel().round(10).tolist(),
        "precision_recall": np.c_[recall, precision][-2::-1].ravel().round(10).tolist(),
        "report": [
            value
            for line in ("True", "False", "macro avg", "weighted avg")
            for value in report[line].values()
        ],
        "slope": LogisticRegression(C=np.inf, tol=1e-12).fit(logits, y, **weighted).coef_[0, 0],
    }


def feature_scores(column: NDArray[Any], y: NDArray[Any]) -> list[float]:
    column, y = column[~np.isnan(column)], y[~np.isnan(column)]
    levels = column if len(set(column)) <= 10 else pd.qcut(column, 10, labels=False)
    chi_square = stats.chi2_contingency(pd.crosstab(levels, y), correction=False)
    f, f_p_value = f_classif(column[:, None], y)
    information = metrics.mutual_info_score(levels.astype(int), y)
    auc = metrics.roc_auc_score(y, column)
    return [chi_square.statistic, chi_square.pvalue, f[0], f_p_value[0], information, auc]


def main() -> None:
    rng = np.random.default_rng(2)
    y = rng.random(ROWS) < 0.35
    p = (1 / (1 + np.exp(1 - 1.5 * y - rng.normal(size=ROWS)))).round(1).clip(0.04, 0.96)
    weights = rng.uniform(0.2, 3, ROWS).round(2)
    columns = np.array([
        (rng.normal(size=ROWS) - 0.8 * y).round(4),
        rng.integers(0, 3, ROWS) + y,
        np.where(rng.random(ROWS) < 0.2, np.nan, rng.integers(0, 2, ROWS)),
        np.where(np.arange(ROWS) % 9 == 0, np.nan, (1000 + rng.normal(size=ROWS) + y).round(4)),
    ])  # fmt: skip
    covariance = np.cov(columns[:2], aweights=weights)
    observed, predicted = calibration_curve(y, p, n_bins=4)
    reference = {
        "truth": y.tolist(),
        "probabilities": p.tolist(),
        "weights": weights.tolist(),
        "plain": scores(y, p, None),
        "weighted": scores(y, p, weights),
        "calibration_curve": np.c_[predicted, observed].ravel().tolist(),
        "columns": np.where(np.isnan(columns), np.array(None), columns).tolist(),
        "feature_scores": [feature_scores(column, y) for column in columns],
        "correlations": pd.DataFrame(columns.T).corr().to_numpy().ravel().tolist(),
        "weighted_correlation": covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]),
    }
    OUTPUT.write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
