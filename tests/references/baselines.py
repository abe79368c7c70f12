"""Write what scikit-learn's small classifiers predict on a simulated table.

Run from the workspace root: python tests/references/baselines.py
"""

import json
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import log_loss
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

OUTPUT = Path("crates/oncotune-models/tests/models/baselines.json")
ROWS, HELD_OUT = 300, 20


def main() -> None:
    rng = np.random.default_rng(5)
    x = (rng.normal(size=(ROWS + HELD_OUT, 4)) @ (np.eye(4) + 0.3)).round(3)
    odds = np.exp(1.5 * x[:, 0] - x[:, 1] + x[:, 2] * x[:, 3] - 1.5)
    y = (rng.random(len(x)) < odds / (1 + odds))[:ROWS]
    x, held_out = x[:ROWS], x[ROWS:]
    weights = rng.integers(1, 4, ROWS)

    models = {
        "lda": LinearDiscriminantAnalysis(),
        "qda": QuadraticDiscriminantAnalysis(),
        "gaussian": GaussianNB(),
        "bernoulli": BernoulliNB(),
        "neighbours": KNeighborsClassifier(),
        "cart": DecisionTreeClassifier(max_depth=3, random_state=0),
    }
    # Row weights are given as copies, which is what they mean.
    copies = np.repeat(np.arange(ROWS), weights)
    probabilities = {
        name: [
            model.fit(x[rows], y[rows]).predict_proba(held_out)[:, 1].round(9).tolist()
            for rows in (..., copies)
        ]
        for name, model in models.items()
    }
    perceptrons = [
        make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)).fit(x, y) for seed in range(10)
    ]
    reference = {
        "x": x.tolist(),
        "labels": y.tolist(),
        "weights": weights.tolist(),
        "held_out": held_out.tolist(),
        "probabilities": probabilities,
        "perceptron_losses": [round(log_loss(y, model.predict_proba(x)), 5) for model in perceptrons],
        "perceptron_mean": np.mean([model.predict_proba(held_out)[:, 1] for model in perceptrons], 0)
        .round(4)
        .tolist(),
    }
    OUTPUT.write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
