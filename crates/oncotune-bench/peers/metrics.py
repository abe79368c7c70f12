"""Metrics, intervals and column statistics by scikit-learn, SciPy and pandas."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics
from sklearn.feature_selection import f_classif
from worker import Job

Array = NDArray[Any]


def of_confusion(name: str, tn: float, fp: float, fn: float, tp: float) -> float:
    """Arithmetic on one confusion matrix, which is far quicker than a scikit-learn call for each metric."""
    f1, determinant = 2 * tp / (2 * tp + fp + fn), tp * tn - fp * fn
    return {
        "accuracy": (tp + tn) / (tp + tn + fp + fn),
        "balanced_accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
        "error_rate": (fp + fn) / (tp + tn + fp + fn),
        "precision": tp / (tp + fp),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "npv": tn / (tn + fn),
        "false_discovery_rate": fp / (tp + fp),
        "false_omission_rate": fn / (tn + fn),
        "f1": f1,
        "macro_f1": f1 / 2 + tn / (2 * tn + fp + fn),
        "mcc": determinant / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "kappa": 2 * determinant / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
    }[name]


def score(threads: int, y: Array, p: Array, weights: Array, names: list[str]) -> Job:
    weighted = {"sample_weight": weights if weights.size else None}
    of_scores: dict[str, Callable[..., float]] = {
        "auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }

    def run() -> list[float]:
        cells = cache(lambda: metrics.confusion_matrix(y, p >= 0.5, **weighted).ravel().astype(float))
        return [
            of_scores[name](y, p, **weighted) if name in of_scores else of_confusion(name, *cells())
            for name in names
        ]

    return Job(run)


def bootstrap(threads: int, y: Array, p: Array) -> Job:
    settings = {"n_resamples": 1024, "paired": True, "vectorized": False, "method": "percentile", "rng": 1}
    return Job(
        lambda: stats.bootstrap((y, p), metrics.average_precision_score, **settings).confidence_interval
    )


def correlations(threads: int, x: Array) -> Job:
    return Job(pd.DataFrame(x).corr)


def feature_scores(threads: int, x: Array, y: Array) -> Job:
    def of_column(column: Array) -> list[float]:
        present = ~np.isnan(column)
        values, labels = column[present], y[present]
        bins = np.searchsorted(np.quantile(values, np.arange(1, 10) / 10), values)
        table = np.bincount(2 * bins + labels, minlength=20).reshape(10, 2)
        table = table[table.any(axis=1)]
        return [
            metrics.roc_auc_score(labels, values),
            f_classif(values[:, None], labels)[1][0],
            stats.chi2_contingency(table, correction=False).pvalue,
            metrics.mutual_info_score(None, None, contingency=table),
        ]

    return Job(lambda: np.array([of_column(column) for column in x.T]), lambda scores: scores[:, :2])
