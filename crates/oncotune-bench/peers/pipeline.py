"""A calibrated scikit-learn pipeline around XGBoost, on a data frame."""

import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from worker import Job
from xgboost import XGBClassifier

SINGLE_ROWS = 50


def apply(threads: int, x: NDArray[Any], y: NDArray[Any], task: str, path: str) -> Job:
    table = pd.DataFrame(x).add_prefix("x").assign(site=[f"site {row % 7}" for row in range(len(x))])
    encoder = make_column_transformer((OneHotEncoder(sparse_output=False), ["site"]), remainder="passthrough")
    steps = make_pipeline(encoder, XGBClassifier(learning_rate=0.1, n_jobs=threads))
    model = CalibratedClassifierCV(steps, cv=5, ensemble=False)

    def mean_probability(fitted: Any) -> Any:
        return fitted.predict_proba(table)[:, 1].mean()

    def save_and_load() -> Any:
        with Path(path).with_suffix(".pickle").open("wb", buffering=0) as file:
            pickle.dump(model, file)
            os.fsync(file.fileno())  # As ours does.
        return pickle.loads(Path(path).with_suffix(".pickle").read_bytes())

    if task == "fit and calibrate":
        return Job(lambda: model.fit(table, y), mean_probability)
    model.fit(table, y)
    if task == "predict":
        return Job(lambda: model.predict_proba(table)[:, 1], np.mean)
    if task == "save and load":
        return Job(save_and_load, mean_probability)
    singles = [table.iloc[[row]] for row in range(SINGLE_ROWS)]
    return Job(lambda: [model.predict_proba(row)[0, 1] for row in singles], np.mean)
