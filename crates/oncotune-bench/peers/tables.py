"""Reading, writing and encoding by pandas and scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from worker import Job

NUMBERS = [f"n{index}" for index in range(6)]
CATEGORIES = [f"c{index}" for index in range(6)]


def column_means(table: pd.DataFrame) -> Any:
    return table.select_dtypes("number").mean().to_numpy()


def first_row(x: Any) -> Any:
    return np.sort(x[0])


def read(threads: int, path: str, separator: str, comments: int) -> Job:
    pd.set_option("mode.max_threads", threads)
    return Job(lambda: pd.read_csv(path, sep=separator, skiprows=comments), column_means)


def write(threads: int, path: str, copy: str) -> Job:
    table = pd.read_csv(path, float_precision="round_trip")
    return Job(lambda: table.to_csv(copy, sep="\t", index=False), lambda _: column_means(pd.read_table(copy)))


def read_workbook(threads: int, path: str, sheet: str) -> Job:
    return Job(lambda: pd.read_excel(path, sheet, engine="calamine"), column_means)


def encode(threads: int, path: str) -> Job:
    table = pd.read_csv(path)
    categories = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False))
    columns = make_column_transformer((SimpleImputer(strategy="median"), NUMBERS), (categories, CATEGORIES))
    return Job(lambda: make_pipeline(columns, StandardScaler()).fit_transform(table), first_row)


def encode_by_hand(threads: int, path: str) -> Job:
    """With categories already coded, as ours are once the table is read."""
    table = pd.read_csv(path, dtype=dict.fromkeys(CATEGORIES, "category"))[NUMBERS + CATEGORIES]

    def run() -> Any:
        fills = table[NUMBERS].median().to_dict() | {name: table[name].mode()[0] for name in CATEGORIES}
        x = pd.get_dummies(table.fillna(fills)).to_numpy(dtype=float)
        return (x - x.mean(axis=0)) / x.std(axis=0)

    return Job(run, first_row)
