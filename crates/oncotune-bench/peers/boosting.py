"""XGBoost and LightGBM through their native interfaces, set to grow the same trees."""

from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy.special import expit
from worker import Job

Array = NDArray[Any]
Settings = dict[str, Any]
LEARNING_RATE = 0.1


def xgboost_trainer(threads: int, x: Array, y: Array, settings: Settings) -> Callable[[], xgboost.Booster]:
    params = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": settings["depth"],
        "eta": LEARNING_RATE,
        "subsample": settings["sample"],
        "colsample_bytree": settings["sample"],
        "nthread": threads,
    }
    return lambda: xgboost.train(params, xgboost.QuantileDMatrix(x, y, nthread=threads), settings["rounds"])


def lightgbm_trainer(threads: int, x: Array, y: Array, settings: Settings) -> Callable[[], lightgbm.Booster]:
    params = {
        "objective": "binary",
        "max_depth": settings["depth"],
        "num_leaves": 2 ** settings["depth"],
        "learning_rate": LEARNING_RATE,
        "bagging_fraction": settings["sample"],
        "bagging_freq": 1,
        "feature_fraction": settings["sample"],
        "lambda_l2": 1,
        "min_data_in_leaf": 0,
        "min_data_in_bin": 1,
        "min_sum_hessian_in_leaf": 1,
        "num_threads": threads,
        "verbosity": -1,
    }
    return lambda: lightgbm.train(params, lightgbm.Dataset(x, y), settings["rounds"])


def xgboost_fit(threads: int, x: Array, y: Array, held_out: Array, settings: Settings) -> Job:
    train = xgboost_trainer(threads, x.astype(np.float32), y.astype(np.float32), settings)
    return Job(train, lambda model: model.inplace_predict(held_out))


def lightgbm_fit(threads: int, x: Array, y: Array, held_out: Array, settings: Settings) -> Job:
    train = lightgbm_trainer(threads, x.astype(np.float32), y.astype(np.float32), settings)
    return Job(train, lambda model: model.predict(held_out.astype(np.float32)))


def apply(task: str, x: Array, predict: Callable[[Array], Any], explain: Callable[[Array], Any]) -> Job:
    return {
        "predict": Job(lambda: predict(x)),
        "singly": Job(lambda: [predict(row[None])[0] for row in x]),
        "shap": Job(lambda: explain(x), lambda values: expit(values.sum(axis=1))),
    }[task]


def xgboost_apply(threads: int, x: Array, y: Array, settings: Settings, task: str, rows: int) -> Job:
    x = x.astype(np.float32)
    model = xgboost_trainer(threads, x, y, settings)()
    return apply(
        task, x[:rows], model.inplace_predict, lambda x: model.predict(xgboost.DMatrix(x), pred_contribs=True)
    )


def lightgbm_apply(threads: int, x: Array, y: Array, settings: Settings, task: str, rows: int) -> Job:
    x = x.astype(np.float32)
    model = lightgbm_trainer(threads, x, y, settings)()
    return apply(
        task,
        x[:rows],
        lambda x: model.predict(x, num_threads=threads),
        lambda x: model.predict(x, num_threads=threads, pred_contrib=True),
    )
