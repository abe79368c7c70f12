//! Train, tune and honestly evaluate classifiers of cancer variants and patients.
