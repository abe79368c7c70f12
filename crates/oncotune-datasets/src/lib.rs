//! Simulated cohorts and published counts for trying oncotune.
