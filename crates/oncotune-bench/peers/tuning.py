"""Searches of XGBoost's parameters, with each fold's matrices built once, and scikit-learn's folds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import xgboost as xgb
from scipy.optimize import differential_evolution
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedGroupKFold
from worker import Job

Array = np.ndarray
Settings = dict[str, Any]


def train(settings: Settings, rows: xgb.DMatrix, threads: int) -> xgb.Booster:
    params = {name: value for name, value in settings.items() if name != "rounds"}
    return xgb.train(params | {"objective": "binary:logistic", "nthread": threads}, rows, settings["rounds"])


def cross_validator(
    x: Array, y: Array, tested: Array, threads: int, loss: Callable[[Array, Array], float]
) -> Callable[[Settings], float]:
    folds = [(xgb.QuantileDMatrix(x[~held], y[~held], nthread=threads), x[held], y[held]) for held in tested]
    return lambda settings: float(
        np.mean(
            [loss(truth, train(settings, rows, threads).inplace_predict(held)) for rows, held, truth in folds]
        )
    )


def optuna_search(
    threads: int, x: Array, y: Array, tested: Array, test_x: Array, test_y: Array, target: str
) -> Job:
    """100 trials of TPE over the space of `Boosting::new`."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    def suggest(trial: optuna.Trial) -> Settings:
        return {
            "rounds": trial.suggest_int("rounds", 20, 600, log=True),
            "eta": trial.suggest_float("eta", 0.02, 0.5, log=True),
            "max_depth": trial.suggest_int("max_depth", 2, 8),
            "gamma": trial.suggest_float("gamma", 0, 1),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.3, 1),
            "min_child_weight": trial.suggest_float("min_child_weight", 0.3, 10, log=True),
            "subsample": trial.suggest_float("subsample", 0.5, 1),
        }

    def run() -> tuple[float, xgb.Booster]:
        validate = cross_validator(x, y, tested, threads, log_loss)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
        study.optimize(lambda trial: validate(suggest(trial)), n_trials=100)
        Path(target).write_text(str(study.best_value))
        return study.best_value, train(study.best_params, xgb.QuantileDMatrix(x, y), threads)

    return Job(run, lambda result: [result[0], log_loss(test_y, result[1].inplace_predict(test_x)), 100])


def paper_search(threads: int, x: Array, y: Array, tested: Array, test_x: Array, test_y: Array) -> Job:
    """Ten generations of ten over the space of `Boosting::paper`, by accuracy."""
    bounds = np.array([(100, 601), (-5, 0), (2, 7), (0, 1), (0.4, 1), (1, 3), (0.5, 1)])

    def decode(point: Array) -> Settings:
        names = ["gamma", "colsample_bytree", "min_child_weight", "subsample"]
        rest = dict(zip(names, point[3:], strict=True))
        return {"rounds": int(point[0]), "eta": 10 ** point[1], "max_depth": int(point[2])} | rest

    def error_rate(truth: Array, probabilities: Array) -> float:
        return float(np.mean((probabilities > 0.5) != truth))

    def run() -> xgb.Booster:
        validate, rng = cross_validator(x, y, tested, threads, error_rate), np.random.default_rng(1)
        best = differential_evolution(
            lambda point: validate(decode(point)),
            bounds,
            strategy="rand1bin",
            init=rng.uniform(bounds[:, 0], bounds[:, 1], (10, len(bounds))),
            maxiter=10,
            mutation=0.5,
            recombination=0.9,
            tol=0,
            polish=False,
            rng=rng,
        )
        return train(decode(best.x), xgb.QuantileDMatrix(x, y), threads)

    return Job(run, lambda model: [1 - error_rate(test_y, model.inplace_predict(test_x))])


def grouped_folds(threads: int, y: Array, groups: Array) -> Job:
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    return Job(lambda: list(folds.split(y, y, groups)), lambda splits: [y[test].sum() for _, test in splits])
