//! Metaheuristic and Bayesian optimizers behind one parallel, resumable search driver.
