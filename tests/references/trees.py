"""Write the reference results of XGBoost and of scikit-learn's tree ensembles, on a simulated table.

Every column has few values, so that histograms lose nothing and the libraries are exact.
Run from the workspace root: python tests/references/trees.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)
from sklearn.metrics import brier_score_loss
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

OUTPUT = Path("crates/oncotune-models/tests/models/trees.json")
ROWS, HELD_OUT, COLUMNS, SHOWN = 400, 200, 10, 12
BOOSTERS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "penalties": {"alpha": 0.7, "lambda": 3.0, "gamma": 0.5, "min_child_weight": 2.1, "max_depth": 4},
    "missing": {"max_depth": 4, "eta": 0.2},
    "weighted": {"max_depth": 3, "eta": 0.5, "base_score": 0.2},
}


def rounded(values: Any) -> Any:
    return np.asarray(values, dtype=float).round(6).tolist()


def boost(name: str, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> dict[str, Any]:
    if name == "missing":
        x = np.where(x == 3, np.nan, x)
    rows = xgboost.DMatrix(x[:ROWS], y[:ROWS], weight=weights if name == "weighted" else None)
    model = xgboost.train({"objective": "binary:logistic", "nthread": 1} | BOOSTERS[name], rows, 10)
    importances = {kind: model.get_score(importance_type=kind) for kind in ("weight", "gain", "cover")}
    return {
        kind: rounded([found.get(f"f{column}", 0) for column in range(COLUMNS)])
        for kind, found in importances.items()
    } | {
        "scores": rounded(model.predict(xgboost.DMatrix(x[: 5 * SHOWN]), output_margin=True)),
        "shap": rounded(model.predict(xgboost.DMatrix(x[:SHOWN]), pred_contribs=True).ravel()),
    }


def main() -> None:
    rng = np.random.default_rng(5)
    x = np.column_stack(
        [rng.integers(0, top, ROWS + HELD_OUT) for top in (40, 30, 7, 2, 90, 4, 12, 5, 60, 20)]
    )
    z = (x - x.mean(0)) / x.std(0)
    odds = np.exp(2 * z[:, 0] - z[:, 1] + 1.5 * z[:, 2] * z[:, 3] + 2 * (x[:, 5] == 3) + z[:, 9] - 1)
    y = rng.random(len(x)) < odds / (1 + odds)
    weights = rng.integers(1, 5, ROWS)
    train, test = (x[:ROWS], y[:ROWS]), x[ROWS:]

    exact = {
        "adaboost": AdaBoostClassifier(random_state=0).fit(*train),
        "adaboost weighted": AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=2), n_estimators=20, learning_rate=0.5, random_state=0
        ).fit(*train, sample_weight=weights),
        "tree": DecisionTreeClassifier(max_depth=4, min_samples_leaf=15, random_state=0).fit(*train),
    }
    random = {
        "random forest": RandomForestClassifier,
        "bagging": BaggingClassifier,
        "extra trees": ExtraTreesClassifier,
        "extra tree": ExtraTreeClassifier,
    }
    forests = {}
    for name, family in random.items():
        runs = [family(random_state=seed).fit(*train).predict_proba(test)[:, 1] for seed in range(40)]
        brier = np.mean([brier_score_loss(y[ROWS:], run) for run in runs])
        forests[name] = {"brier": rounded(brier), "mean": np.mean(runs, 0).round(2).tolist()}

    document = {
        "x": x.tolist(),
        "labels": y.astype(int).tolist(),
        "weights": weights.tolist(),
        "boosters": {name: boost(name, x, y, weights) for name in BOOSTERS},
        "exact": {name: rounded(model.predict_proba(x[: 5 * SHOWN])[:, 1]) for name, model in exact.items()},
        "forests": forests,
    }
    OUTPUT.write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
