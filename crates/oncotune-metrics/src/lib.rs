//! Metrics, intervals and tests for binary classifiers.
