//! The saved form of a context: counts by gene, class and residue, with nothing about any sample.

use std::collections::BTreeMap;

use super::{Context, Landscape, Locus, Tally};
use crate::{Error, variant::Class};

/// A residue (0 if unknown), its distinct variants, and how many of those are positive.
type Site = (u32, u32, f64);

pub(super) type Genes = BTreeMap<String, BTreeMap<Class, Vec<Site>>>;

impl From<Context> for Genes {
    fn from(context: Context) -> Self {
        let mut classes = vec![BTreeMap::<_, Vec<_>>::new(); context.genes.len()];
        for (locus, tally) in context.landscape.sites() {
            let site = (locus.residue, tally.variants as u32, tally.positive);
            classes[locus.gene as usize].entry(locus.class).or_default().push(site);
        }
        context.genes.iter().cloned().zip(classes).collect()
    }
}

impl TryFrom<Genes> for Context {
    type Error = Error;

    fn try_from(genes: Genes) -> Result<Self, Error> {
        let mut tallies = Vec::new();
        for ((name, classes), gene) in genes.iter().zip(0..) {
            for (&class, sites) in classes {
                let is_possible =
                    |&(_, variants, positive): &Site| (0.0..=variants.into()).contains(&positive);
                if !sites.is_sorted_by(|a, b| a.0 < b.0) || !sites.iter().all(is_possible) {
                    return Err(Error::Corrupt(format!(
                        "gene `{name}` has residues out of order, or impossible counts"
                    )));
                }
                tallies.extend(sites.iter().map(|&(residue, variants, positive)| {
                    (Locus { gene, class, residue }, Tally { variants: variants.into(), positive })
                }));
            }
        }
        let landscape = Landscape::new(genes.len(), tallies.into_iter()).into();
        Ok(Self { genes: genes.into_keys().collect(), landscape })
    }
}
