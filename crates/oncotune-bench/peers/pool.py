"""The processes in which scikit-learn's searches and bagging run."""

from joblib import Parallel, delayed


def start_pool(threads: int) -> None:
    """Starts them before anything is timed, with their imports done."""
    Parallel(n_jobs=threads)(delayed(exec)("import sklearn.ensemble, sklearn.svm") for _ in range(threads))
