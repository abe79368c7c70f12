"""SVMs by libsvm, liblinear and oneDAL, logistic regression, and the firefly-SVM paper's searches."""

from typing import Any

import numpy as np
from niapy.algorithms.basic import FireflyAlgorithm
from numpy.typing import NDArray
from pool import start_pool
from sklearn import svm
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn_nature_inspired_algorithms.model_selection import NatureInspiredSearchCV
from worker import Job

Array = NDArray[Any]

STEPS = np.logspace(-1, 1, 25)
GRID = {"kernel": ["rbf", "sigmoid", "linear"], "C": STEPS, "gamma": STEPS}


def job(model: Any, x: Array, y: Array, held_out: Array, predict: bool) -> Job:
    y = y.astype(x.dtype)
    if predict:
        model.fit(x, y)
        return Job(lambda: model.decision_function(held_out))
    return Job(lambda: model.fit(x, y), lambda fitted: fitted.decision_function(held_out))


def machine(library: Any, settings: dict[str, Any]) -> Any:
    return (library.NuSVC if "nu" in settings else library.SVC)(cache_size=2000, **settings)


def libsvm(threads: int, settings: dict[str, Any], **data: Any) -> Job:
    return job(machine(svm, settings), **data)


def onedal(threads: int, settings: dict[str, Any], x: Array, held_out: Array, **rest: Any) -> Job:
    """It is fastest on float32."""
    import sklearnex.svm  # Only for x86-64.

    model = machine(sklearnex.svm, settings)
    model.n_jobs = threads
    return job(model, x=x.astype(np.float32), held_out=held_out.astype(np.float32), **rest)


def liblinear(threads: int, settings: dict[str, Any], **data: Any) -> Job:
    """It minimises the squared hinge, which is a smoother problem with other margins."""
    return job(svm.LinearSVC(C=settings["C"]), **data)


def logistic(threads: int, solver: str = "lbfgs", **data: Any) -> Job:
    return job(LogisticRegression(solver=solver), **data)


def logistic_newton(**rest: Any) -> Job:
    return logistic(solver="newton-cholesky", **rest)


def search(threads: int, optimizer: str, x: Array, y: Array, folds: Array) -> Job:
    shared = {"cv": PredefinedSplit(folds.astype(int)), "scoring": "f1_macro"}

    def grid() -> list[float]:
        # In parts, since every task that goes to another process carries a record of all the others.
        parts = [GRID | {"C": [c]} for c in STEPS]
        found = [
            GridSearchCV(svm.SVC(), part, n_jobs=threads, refit=False, **shared).fit(x, y) for part in parts
        ]
        best = max(found, key=lambda part: part.best_score_)
        svm.SVC(**best.best_params_).fit(x, y)
        return [best.best_score_, sum(len(part.cv_results_["params"]) for part in found)]

    def firefly() -> list[float]:
        # It scores one candidate at a time, and is faster without processes.
        limits = {"max_n_gen": 100, "max_stagnating_gen": 10, "runs": 3}
        fireflies = FireflyAlgorithm(population_size=25, seed=42)
        found = NatureInspiredSearchCV(svm.SVC(), GRID, fireflies, **limits, **shared).fit(x, y)
        return [found.best_score_, len(found.cv_results_["params"])]

    start_pool(threads)
    return Job(grid if optimizer == "grid" else firefly)
