//! Features that a variant takes from the labelled variants around it.

mod landscape;
mod saved;

use std::sync::Arc;

use foldhash::HashMap;
use landscape::{FEATURES, Landscape, Locus, Tally};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Recipe,
    input::Input,
    paper,
    source::{Fitted, Source, Start},
};
use crate::{
    Cohort, Column, Result, Table,
    error::{count, list},
    variant::{Description, paper_features},
};

impl Recipe {
    /// Starts from the [paper's 14 features](Self::paper_features), and adds what the labelled variants
    /// of the same gene say. This is the recipe to use for variants.
    ///
    /// | Feature | Value |
    /// |---|---|
    /// | `residue` | The number of the first residue changed |
    /// | `consequence_class` | Synonymous 0, other 1, missense 2, in-frame 3, truncating or splice 4 |
    /// | `blosum62`, `hydropathy_change`, `volume_change` | For a missense change |
    /// | `base_change` | C>T 0, T>C 1, C>A 2, C>G 3, T>A 4, T>G 5, on either strand |
    /// | `length_change` | Bases added less bases removed |
    /// | `gene_share`, `gene_variants` | The positive share, and the count, of training variants in the gene |
    /// | `gene_class_…` | The same, among those of this consequence class |
    /// | `region_…`, `nearby_…` | Among those, weighted by exp(-distance / 25) and exp(-distance / 3) |
    /// | `residue_…` | Among those, at this residue |
    /// | `clustering` | `nearby_variants / (region_variants + 1)` |
    /// | `gene_synonymous`, `gene_truncating` | The part of the gene's training variants in that class |
    ///
    /// A variant counts once, however often it recurs. Each share counts the next wider one as one more
    /// variant, so an unseen gene gets the share of its consequence class in all genes. Without a gene,
    /// the features from `gene_share` on are missing.
    ///
    /// A training row takes these values from the variants in four of five folds, and never from its
    /// own; one row in ten takes those of an unseen gene, so that the model learns to do without. Later rows
    /// take them from all training variants, so a known hotspot is recognised. The encoder keeps only
    /// counts by gene, class and residue. Fitting costs O(n log n), and a row O(log n).
    pub fn variant_context() -> Self {
        Self::new(Source::Context)
    }
}

/// Training rows take their context from the variants in the other folds. Leaving out only the variant
/// itself would not do: within a gene, the share among the others would then spell out its own label.
const FOLDS: usize = 5;
/// The variants are dealt to folds this many times, and each row uses one deal. The rows of a recurring
/// variant then differ, so that a model cannot know it by its context's exact values.
const DEALS: usize = 4;
/// One training row in this many is encoded as if its gene were unseen. Otherwise only rare genes would
/// have no context, and a model would take every new gene for one of those.
const UNSEEN_ONE_IN: usize = 10;

/// What the training variants say about each gene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "saved::Genes", try_from = "saved::Genes")]
pub(super) struct Context {
    /// In capitals and in order; a locus holds an index into them.
    genes: Arc<[String]>,
    landscape: Arc<Landscape>,
}

impl Context {
    pub(super) fn fit(cohort: &Cohort) -> Result<Start> {
        let table = cohort.table();
        let mut inputs = paper::inputs(table)?;
        let gene = table.has("gene").then(|| table.column("gene")).transpose()?;
        inputs.extend(gene.and_then(|gene| Input::of("gene", gene)).map(Input::sometimes_missing));
        let mut genes = gene.map(used_names).unwrap_or_default();
        genes.sort_unstable();
        genes.dedup();

        let mut rows = Rows::of(table, &genes)?;
        let (variant_of, variants) = tally_variants(cohort, &rows.loci);
        let counted = variants.iter().enumerate().filter(|(_, (_, tally))| tally.variants > 0.0);
        let mut order: Vec<_> =
            counted.filter_map(|(variant, &(locus, tally))| Some((locus?, variant, tally))).collect();
        order.par_sort_by_key(|variant| variant.0);
        let landscape = |left_out: Option<(usize, usize)>| {
            let kept = order.iter().filter(|(_, variant, _)| {
                left_out.is_none_or(|(deal, fold)| draw(*variant, deal, FOLDS) != fold)
            });
            Landscape::new(genes.len(), kept.map(|&(locus, _, tally)| (locus, tally)))
        };

        let mut members = vec![Vec::new(); DEALS * FOLDS];
        for (row, &variant) in variant_of.iter().enumerate() {
            let deal = draw(row, DEALS, DEALS);
            members[deal * FOLDS + draw(variant, deal, FOLDS)].push(row);
            if let Some(locus) = &mut rows.loci[row]
                && draw(row, DEALS + 1, UNSEEN_ONE_IN) == 0
            {
                locus.gene = genes.len() as u32;
            }
        }
        let features = members.par_iter().enumerate().map(|(index, members)| {
            let others = landscape(Some((index / FOLDS, index % FOLDS)));
            members.iter().map(|&row| rows.features(row, &others)).collect::<Vec<_>>()
        });
        // Each part lists its rows in order, so taking from the parts in turn restores the table's order.
        let mut parts: Vec<_> = features.map(Vec::into_iter).collect();
        let mut part_of = vec![0; variant_of.len()];
        for (part, members) in members.iter().enumerate() {
            members.iter().for_each(|&row| part_of[row] = part);
        }
        let columns = rows.with_context(part_of.into_iter().filter_map(|part| parts[part].next()))?;
        let context = Self { landscape: landscape(None).into(), genes: genes.into() };
        Ok(Start { fitted: Fitted::VariantContext(context), inputs, columns })
    }

    pub(super) fn apply(&self, table: &Table) -> Result<Table> {
        let rows = Rows::of(table, &self.genes)?;
        rows.with_context((0..table.rows()).map(|row| rows.features(row, &self.landscape)))
    }

    pub(super) fn is_code(feature: &str) -> bool {
        paper::is_code(feature) || ["consequence_class", "base_change"].contains(&feature)
    }

    /// Says which of a table's genes training did not see, if any.
    pub(super) fn note_unseen(&self, table: &Table) -> Option<String> {
        let mut unseen = used_names(table.column("gene").ok().filter(|_| !self.genes.is_empty())?);
        unseen.retain(|gene| self.genes.binary_search(gene).is_err());
        let (genes, names) = (count(unseen.len(), "gene"), list(&unseen));
        (!unseen.is_empty())
            .then(|| format!("Training did not see {genes}, where predictions are less sure: {names}."))
    }
}

/// A number below `choices` that depends on the item and the stream alone, and never on a label.
fn draw(item: usize, stream: usize, choices: usize) -> usize {
    let mixed = (item as u64 + 1 + ((stream as u64) << 40)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as usize % choices
}

/// The names that some row has, in capitals.
fn used_names(genes: &Column) -> Vec<String> {
    let (codes, levels) = genes.to_codes();
    let mut seen = vec![false; levels.len()];
    let is_first =
        |&&code: &&u32| seen.get_mut(code as usize).is_some_and(|seen| !std::mem::replace(seen, true));
    codes.iter().filter(is_first).map(|&code| levels[code as usize].to_ascii_uppercase()).collect()
}

/// Each row's variant, and each variant's locus and tally. A variant counts once however often it recurs,
/// as positive by the share of its rows that are.
fn tally_variants(cohort: &Cohort, loci: &[Option<Locus>]) -> (Vec<usize>, Vec<(Option<Locus>, Tally)>) {
    let mut numbers = HashMap::with_capacity_and_hasher(loci.len(), Default::default());
    let (mut variant_of, mut variants) = (Vec::with_capacity(loci.len()), Vec::new());
    for (row, (&locus, &label)) in loci.iter().zip(cohort.labels()).enumerate() {
        let key = cohort.variants().map_or(row as u32, |variants| variants[row]);
        let number = *numbers.entry(key).or_insert_with(|| {
            variants.push((None, Tally::default()));
            variants.len() - 1
        });
        let weight = cohort.weights().map_or(1.0, |weights| weights[row]);
        let (first, tally) = &mut variants[number];
        *first = first.or(locus);
        tally.variants += weight;
        tally.positive += weight * f64::from(label);
        variant_of.push(number);
    }
    for (_, tally) in variants.iter_mut().filter(|(_, tally)| tally.variants > 0.0) {
        (tally.variants, tally.positive) = (1.0, tally.positive / tally.variants);
    }
    (variant_of, variants)
}

/// A table's label-free features, and the locus of each row that has a gene.
struct Rows {
    columns: Vec<Column>,
    loci: Vec<Option<Locus>>,
}

impl Rows {
    fn of(table: &Table, genes: &[String]) -> Result<Self> {
        let paper = paper_features(table)?;
        let Description { classes, residues, columns } = Description::of(table, &paper)?;
        let mut loci = vec![None; table.rows()];
        if !genes.is_empty() {
            let (codes, levels) = table.column("gene")?.to_codes();
            let index =
                |name: &String| genes.binary_search(&name.to_ascii_uppercase()).unwrap_or(genes.len()) as u32;
            let indices: Vec<u32> = levels.iter().map(index).collect();
            for (row, (locus, &code)) in loci.iter_mut().zip(codes.iter()).enumerate() {
                *locus = indices.get(code as usize).map(|&gene| Locus {
                    gene,
                    class: classes[row],
                    residue: residues[row],
                });
            }
        }
        Ok(Self { columns: [paper.columns(), &columns].concat(), loci })
    }

    fn features(&self, row: usize, landscape: &Landscape) -> [f64; FEATURES.len()] {
        self.loci[row].map_or([f64::NAN; FEATURES.len()], |locus| landscape.features(locus))
    }

    fn with_context(&self, features: impl Iterator<Item = [f64; FEATURES.len()]>) -> Result<Table> {
        let mut columns = FEATURES.map(|_| Vec::with_capacity(self.loci.len()));
        features.for_each(|row| columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value)));
        let context = FEATURES.into_iter().zip(columns).map(|(name, values)| Column::numbers(name, values));
        Table::new(self.columns.iter().cloned().chain(context))
    }
}
