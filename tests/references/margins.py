"""Write the reference scores of scikit-learn's logistic regression and of libsvm, on a simulated table.

Run from the workspace root: python tests/references/margins.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, NuSVC

OUTPUT = Path("crates/oncotune-models/tests/models/margins.json")
KERNELS: dict[str, dict[str, Any]] = {
    "linear": {"kernel": "linear"},
    "rbf": {"kernel": "rbf", "gamma": 0.3},
    "polynomial": {"kernel": "poly", "gamma": 0.2, "coef0": 1.0, "degree": 3},
    "sigmoid": {"kernel": "sigmoid", "gamma": 0.02, "coef0": -0.5},
}


def intercept_shift(model: Any, x: NDArray[np.float64], y: NDArray[np.bool_]) -> float:
    """With every row at its limit, a range of intercepts is optimal, and libsvm's rule is its middle.

    Rounding leaves one row 1e-16 short of its limit there, which sends libsvm to an end of the range.
    """
    if not isinstance(model, SVC) or len(model.support_) < len(y):
        return 0.0
    limits = model.C * model.class_weight_[y[model.support_].astype(int)]
    if not np.allclose(np.abs(model.dual_coef_[0]), limits, rtol=1e-9):
        return 0.0
    margins = model.decision_function(x)
    return float(-(margins[y].max() + margins[~y].min()) / 2)


def main() -> None:
    rng = np.random.default_rng(3)
    x = rng.normal(size=(162, 5)).round(2)
    x[140:150] = x[:10]  # Repeated rows, some with the other label.
    odds = np.exp(1.5 * x[:, 0] - x[:, 1] + x[:, 2] * x[:, 3] - 0.8)
    y = (rng.random(len(x)) < odds / (1 + odds))[:150]
    x, held_out = x[:150], x[150:]
    weights = rng.integers(1, 4, len(x))

    scores: dict[str, list[float]] = {}
    for weighting in ("plain", "rows", "balanced"):
        # Row weights are given as copies, which is what they mean.
        rows = np.repeat(np.arange(len(x)), weights if weighting == "rows" else 1)
        shared = {"class_weight": "balanced" if weighting == "balanced" else None, "tol": 1e-8}
        models = {f"logistic c={c} {weighting}": LogisticRegression(C=c, **shared) for c in (0.01, 1, 100)}
        for name, kernel in KERNELS.items():
            models |= {f"{name} c={c} {weighting}": SVC(C=c, **kernel, **shared) for c in (0.1, 1, 30)}
            # libsvm's nu form ignores class weights.
            if weighting != "balanced" and name != "sigmoid":
                models |= {
                    f"{name} nu={nu} {weighting}": NuSVC(nu=nu, **kernel, **shared) for nu in (0.55, 0.65)
                }
        for name, model in models.items():
            values = model.fit(x[rows], y[rows]).decision_function(held_out)
            scores[name] = (values + intercept_shift(model, x[rows], y[rows])).round(5).tolist()

    table = {"x": x, "labels": y, "weights": weights, "held_out": held_out}
    document = {name: values.tolist() for name, values in table.items()} | {"scores": scores}
    OUTPUT.write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
