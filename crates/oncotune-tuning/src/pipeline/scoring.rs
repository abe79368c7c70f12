//! Scores a file, a batch at a time.

use std::ops::Range;
use std::path::Path;

use oncotune_encoding::variant::{COLUMNS, VariantReader};
use oncotune_encoding::{Batches, Column, Place, Table};
use oncotune_models::Classifier;

use super::{Pipeline, Tier};
use crate::{Error, Result};

const BATCH_ROWS: usize = 8192;
/// Bounds the memory that a long file's notes take.
const MOST_NOTES: usize = 50;

/// The predictions for a file as tables, in the file's order and in constant memory. It ends at its first error.
///
/// The columns are those that identify a row (or else `line`), then `probability`, `class` and, for a model
/// on the myeloid paper's features, `tier`. They are empty in a row that cannot be classified.
#[derive(Debug)]
pub struct Scoring<'a, M> {
    pipeline: &'a Pipeline<M>,
    batches: Batches,
    file: String,
    reasons: usize,
    rows: usize,
    unclassified: usize,
    has_failed: bool,
    /// The encoder's first note of each kind, and the rows that it is about.
    notes: Vec<(String, Range<usize>)>,
}

impl<M: Classifier + 'static> Pipeline<M> {
    /// The predictions for a file, as one table with the columns of a [`Scoring`] and its notes.
    ///
    /// ```no_run
    /// use oncotune_tuning::Pipeline;
    ///
    /// let predictions = Pipeline::load("model.json")?.predict_file("run_42.vcf.gz")?;
    /// let probabilities = predictions.column("probability")?.to_numbers()?;
    /// # Ok::<(), oncotune_tuning::Error>(())
    /// ```
    pub fn predict_file(&self, path: impl AsRef<Path>) -> Result<Table> {
        let mut scoring = self.scoring(path, &VariantReader::new())?;
        let batch = scoring.batches.next_batch(usize::MAX)?.unwrap_or_default();
        Ok(scoring.score(&batch)?.with_notes(scoring.notes()))
    }

    /// Opens a file of variants or a clinical table, whichever the pipeline was trained on, to score it.
    ///
    /// A file on another genome build, without annotations or without a column that the model needs is refused.
    pub fn scoring(&self, path: impl AsRef<Path>, reader: &VariantReader) -> Result<Scoring<'_, M>> {
        Ok(Scoring {
            pipeline: self,
            batches: self.encoder.open(&path, reader)?,
            file: path.as_ref().display().to_string(),
            reasons: 0,
            rows: 0,
            unclassified: 0,
            has_failed: false,
            notes: Vec::new(),
        })
    }
}

impl<M: Classifier + 'static> Scoring<'_, M> {
    /// Adds a column `reasons` with up to `count` of each row's [reasons](Pipeline::reasons).
    #[must_use]
    pub fn explain(self, count: usize) -> Self {
        Self { reasons: count, ..self }
    }

    /// What a reader of the predictions so far should know, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let placed = |(note, rows): &(String, Range<usize>)| match rows.len() == self.rows {
            true => note.clone(),
            false => format!("Rows {} to {}, and perhaps later ones: {note}", rows.start + 1, rows.end),
        };
        let left = (self.unclassified > 0).then(|| {
            let (left, all) = (self.unclassified, self.rows);
            format!(
                "Left {left} of {all} variants unclassified, with no call from SIFT, PolyPhen or PROVEAN."
            )
        });
        self.batches.notes().into_iter().chain(self.notes.iter().map(placed)).chain(left).collect()
    }

    fn score(&mut self, batch: &Table) -> Result<Table> {
        let pipeline = self.pipeline;
        let predictions = pipeline.predict(batch).map_err(|error| self.with_remedy(error, batch))?;
        let identifies =
            |column: &&Column| self.batches.identifiers().iter().any(|name| name == column.name());
        let mut columns: Vec<Column> = batch.columns().iter().filter(identifies).cloned().collect();
        if columns.is_empty() {
            let line =
                |row| if let Place::Line { line, .. } = batch.place(row) { line as f64 } else { f64::NAN };
            columns.push(Column::numbers("line", (0..batch.rows()).map(line)));
        }
        columns.push(Column::numbers("probability", predictions.iter().map(|row| row.probability)));
        let classes = predictions.iter().map(|row| row.class.map_or("", |class| pipeline.class_name(class)));
        columns.push(Column::text("class", classes));
        if pipeline.encoder.uses_paper_features() {
            let names = Tier::ALL.map(|tier| tier.to_string());
            let tiers = predictions
                .iter()
                .map(|row| Tier::of(row.probability).map_or("", |tier| &names[tier as usize]));
            columns.push(Column::text("tier", tiers));
        }
        if self.reasons > 0 {
            columns.push(Column::text("reasons", pipeline.reasons(batch, self.reasons)?));
        }

        let kind = |note: &str| note.replace(|c: char| c.is_ascii_digit(), "");
        for note in pipeline.encoder.notes(batch) {
            if self.notes.len() < MOST_NOTES && self.notes.iter().all(|known| kind(&known.0) != kind(&note)) {
                self.notes.push((note, self.rows..self.rows + batch.rows()));
            }
        }
        self.rows += batch.rows();
        self.unclassified += predictions.iter().filter(|row| row.class.is_none()).count();
        Ok(Table::new(columns)?)
    }

    /// The user of a variant file never sees the canonical columns, so an absent one needs explaining.
    fn with_remedy(&self, error: Error, batch: &Table) -> Error {
        let name = match &error {
            Error::Encoding(oncotune_encoding::Error::NoColumn { name, .. }) => name,
            _ => return error,
        };
        let is_annotated = ["gene", "consequence", "protein_change"].iter().any(|name| batch.has(name));
        let needs_annotations =
            self.pipeline.encoder.uses_paper_features() && self.pipeline.encoder.reads("protein_change");
        let problem = if !self.batches.are_variants() || !COLUMNS.contains(&name.as_str()) {
            format!("{error}")
        } else if needs_annotations && !is_annotated {
            "it has no annotations (gene, consequence, protein_change), which the model needs; annotate it \
             with VEP, SnpEff or ANNOVAR, or name their columns (--map ROLE=COLUMN)"
                .into()
        } else {
            format!(
                "nothing in it gives `{name}`, which the model needs; name its column (--map {name}=COLUMN)"
            )
        };
        Error::Mismatch(format!("{}: {problem}", self.file))
    }
}

impl<M: Classifier + 'static> Iterator for Scoring<'_, M> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        if self.has_failed {
            return None;
        }
        let scored = self
            .batches
            .next_batch(BATCH_ROWS)
            .transpose()?
            .map_err(Error::from)
            .and_then(|batch| self.score(&batch));
        self.has_failed = scored.is_err();
        Some(scored)
    }
}
