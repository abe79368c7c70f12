//! Preparing labelled missense variants for a study of predictors.

use foldhash::{HashMap, HashSet};

use super::{Cohort, group};
use crate::{Error, Result, error::count, predictors::Predictors};

/// With fewer genes than this in a class, a training fold could lack the class.
const LEAST_GENES: usize = 3;

impl Cohort {
    /// Keeps the variants with calls from at least this many of SIFT, PolyPhen and PROVEAN, and counts the
    /// others in a note. One call is needed to classify a variant; do Nascimento et al. (2020) asked for three.
    pub fn called_by(self, predictors: usize) -> Result<Self> {
        let rows = Predictors::default().encode(&self.table)?.called_by(predictors);
        let left = self.rows() - rows.len();
        if left == 0 {
            return Ok(self);
        }
        let calls = if predictors == 1 { "no call".into() } else { format!("fewer than {predictors} calls") };
        let note = format!(
            "Left {} unclassified, with {calls} from SIFT, PolyPhen or PROVEAN.",
            count(left, "variant")
        );
        let kept = self.select(&rows);
        if kept.positives() == 0 || kept.positives() == kept.rows() {
            return Err(Error::Cohort(format!("a classifier needs variants of both classes. {note}")));
        }
        Ok(Self { table: kept.table.with_notes([note]), ..kept })
    }

    /// Keeps each gene's variants on one side of every split, along with the groups that the cohort has.
    ///
    /// Predictors learn genes as well as variants, so folds that share genes flatter them. A note says whether
    /// the rows were grouped: it takes a column `gene`, and three genes in each class.
    pub fn grouped_by_gene(self) -> Result<Self> {
        let genes = self.table.has("gene").then(|| self.table.column("gene")).transpose()?;
        let genes = genes.filter(|genes| genes.missing() < genes.len());
        let genes = genes.map(|genes| group(std::slice::from_ref(genes)));
        let groups = genes.map(|genes| joined(&genes, self.groups().unwrap_or(&genes)));
        let is_spread = |groups: &Vec<u32>, class: bool| {
            let members = groups.iter().zip(&self.labels).filter(|&(_, &label)| label == class);
            members.map(|(group, _)| group).collect::<HashSet<_>>().len() >= LEAST_GENES
        };
        let (note, groups) = match groups {
            None => ("The table names no genes, so variants are not grouped by gene.", self.groups),
            Some(groups) if is_spread(&groups, false) && is_spread(&groups, true) => {
                ("Variants are grouped by gene.", Some(groups.into()))
            }
            Some(_) => {
                ("A class has fewer than three genes, so variants are not grouped by gene.", self.groups)
            }
        };
        Ok(Self { table: self.table.with_notes([note.into()]), groups, ..self })
    }
}

/// The genes, with those that share a group, as overlapping genes share a variant, made one.
fn joined(genes: &[u32], groups: &[u32]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut gene: u32) -> u32 {
        while parents[gene as usize] != gene {
            parents[gene as usize] = parents[parents[gene as usize] as usize];
            gene = parents[gene as usize];
        }
        gene
    }
    let mut parents: Vec<u32> = (0..genes.len() as u32).collect();
    let mut first_gene = HashMap::default();
    for (&gene, group) in genes.iter().zip(groups) {
        let [a, b] = [gene, *first_gene.entry(group).or_insert(gene)].map(|gene| root(&mut parents, gene));
        parents[a.max(b) as usize] = a.min(b);
    }
    genes.iter().map(|&gene| root(&mut parents, gene)).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Cohort, Column, Table};

    fn cohort(genes: &str) -> Cohort {
        let table = Table::new([
            Column::text("gene", genes.split(' ')),
            Column::text("variant", "1 2 2 3 4 5 6 7".split(' ')),
            Column::text("SIFT_pred", "D T . D T D T .".split(' ')),
        ]);
        Cohort::from_labels(table.unwrap(), (0..8).map(|row| row % 2 == 0))
            .unwrap()
            .grouped_by(["variant"])
            .unwrap()
    }

    #[test]
    fn genes_that_share_a_variant_are_one_group() {
        assert_eq!(
            cohort("A A B B C C D D").grouped_by_gene().unwrap().groups().unwrap(),
            [0, 0, 0, 0, 2, 2, 3, 3]
        );
        let one_gene = cohort("A A A A A A A A");
        assert_eq!(one_gene.clone().grouped_by_gene().unwrap().groups(), one_gene.groups());
    }

    #[test]
    fn variants_without_calls_are_counted() {
        let called = cohort("A A B B C C D D").called_by(1).unwrap();
        assert_eq!(called.rows(), 6);
        assert!(called.notes()[0].starts_with("Left 2 variants unclassified"));
        assert!(called.called_by(3).is_err());
    }
}
