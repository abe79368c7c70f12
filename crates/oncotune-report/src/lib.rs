//! SVG plots and a self-contained HTML report of a classifier's evaluation.
