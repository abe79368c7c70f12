"""A ROC curve as SVG, by scikit-learn and matplotlib."""

import io
from typing import Any

from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import RocCurveDisplay
from worker import Job


def roc_plot(threads: int, y: NDArray[Any], scores: NDArray[Any]) -> Job:
    def run() -> str:
        figure, svg = Figure(figsize=(4, 4)), io.StringIO()
        RocCurveDisplay.from_predictions(y, scores, ax=figure.subplots(), plot_chance_level=True)
        figure.savefig(svg, format="svg")
        return svg.getvalue()

    return Job(run, len)
