//! What each level of a rule tree adds.

use oncotune_encoding::Cohort;
use oncotune_metrics::{Confusion, Predictions};
use oncotune_models::{Classifier, RuleTree};

use super::Pipeline;
use crate::Result;

impl Pipeline<RuleTree> {
    /// The confusion counts of these rows with the tree stopped at level 1, at level 2, and so on.
    ///
    /// Classes are the rule's own, whatever the pipeline's threshold. Every row must be classifiable.
    pub fn levels(&self, cohort: &Cohort) -> Result<Vec<Confusion>> {
        let x = self.encoder.transform(cohort.table())?;
        let at = |level| {
            let scores = self.model.truncated(level)?.scores(x.view())?.to_vec();
            Ok(Predictions::from_scores(cohort.labels(), &scores)?.weighted(cohort.weights())?.confusion())
        };
        (1..=self.model.tests().len()).map(at).collect()
    }
}
