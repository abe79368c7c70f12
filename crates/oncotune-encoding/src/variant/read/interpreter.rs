//! The one path from an allele's raw fields, whatever their format, to a [`Variant`].

use std::collections::VecDeque;

use super::{
    Format, ReadSummary, Skip, VafUnit, VariantReader,
    binding::Binding,
    options::Samples,
    role::{Fields, Role},
    transcript,
    value::{self, Parsed, decode},
};
use crate::{
    DecimalMark, Error, Place, Result,
    read::cell,
    variant::{
        Build, Chromosome, ClinicalSignificance, Consequence, ProteinChange, Variant, call::is_bases,
        protein::without_prefix,
    },
};

/// Separates the kept cells of a [`Row`]. No text that was read holds it.
pub(super) const CELL_END: char = '\0';

/// A variant with what a table needs beside it.
pub(crate) struct Row {
    pub variant: Variant,
    pub kept: String,
    pub line: usize,
}

/// The evidence for an allele that a caller's own fields give.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Reads {
    pub vaf: Option<f64>,
    pub depth: Option<u32>,
}

/// Interprets, filters and queues the alleles that a layout finds.
pub(crate) struct Interpreter {
    pub reader: VariantReader,
    pub binding: Binding,
    pub summary: ReadSummary,
    pub unit: VafUnit,
    /// The canonical columns that the layout fills without a bound field.
    pub implied: Vec<&'static str>,
    pub rows: VecDeque<Row>,
    /// Rows that have gone into a table, whose strings are used again.
    pub spent: Vec<Row>,
    /// The line that is being read.
    pub line: usize,
}

impl Interpreter {
    pub(super) fn new(
        reader: &VariantReader,
        mut binding: Binding,
        mut summary: ReadSummary,
    ) -> Result<Self> {
        binding.keep(reader)?;
        if let (Some(found), Some(asked)) = (summary.build, reader.build)
            && found != asked
        {
            return Err(Error::file(&summary.file, format!("its positions are on {found}, not on {asked}")));
        }
        summary.build = summary.build.or(reader.build);
        summary.remarks.extend(binding.describe().map(|sources| format!("Took {sources}.")));
        let unit = reader.vaf_unit.unwrap_or(VafUnit::Fraction);
        Ok(Self {
            reader: reader.clone(),
            binding,
            summary,
            unit,
            implied: Vec::new(),
            rows: VecDeque::new(),
            spent: Vec::new(),
            line: 0,
        })
    }

    /// An interpreter of the same file for another thread, which has read nothing yet.
    pub(super) fn fork(&self) -> Self {
        Self {
            reader: self.reader.clone(),
            binding: self.binding.clone(),
            summary: ReadSummary::new(&self.summary.file, self.summary.format, self.summary.build),
            implied: self.implied.clone(),
            rows: VecDeque::new(),
            spent: Vec::new(),
            ..*self
        }
    }

    /// Takes over what a fork has read.
    pub(super) fn absorb(&mut self, fork: &mut Self) {
        self.rows.append(&mut fork.rows);
        self.summary.absorb(&mut fork.summary);
    }

    /// Whether the file has a source for this canonical column.
    pub(super) fn gives(&self, column: &str) -> bool {
        use Role::*;
        let has = |role| self.binding.has(role);
        self.implied.contains(&column)
            || super::role::PUBLIC.iter().any(|&(role, name)| name == column && has(role))
            || match column {
                "ref" => has(Upload),
                "alt" => has(Genotype) || has(OtherAlt),
                "consequence" => has(Region) || self.gives("protein_change"),
                "protein_change" => has(AaChange) || has(Residues) && has(ResidueNumber),
                "gene" | "exon" | "transcript" => has(AaChange),
                "vaf" => has(AltCount) && self.gives("depth"),
                "depth" => has(AltCount) && has(RefCount),
                "build" => self.summary.build.is_some(),
                _ => false,
            }
    }

    pub(super) fn decimal_mark(&self) -> Option<DecimalMark> {
        self.reader.table_options.decimal_mark
    }

    pub(super) fn error(&self, problem: impl Into<String>) -> Error {
        Error::line(&self.summary.file, self.line, problem)
    }

    pub(super) fn cell_error(&self, column: &str, value: &str, problem: &str) -> Error {
        let place = Place::Line { file: self.summary.file.clone(), line: self.line };
        let hint = if problem == value::NOT_A_FRACTION {
            "; for a VAF in per cent, state the unit (--vaf-unit percent)"
        } else {
            ""
        };
        Error::Cell { place, column: column.into(), value: value.into(), problem: format!("{problem}{hint}") }
    }

    pub(super) fn doubt(&mut self, doubt: &'static str, text: &str) {
        self.summary.doubt(doubt, self.line, text);
    }

    /// Queues one allele, unless a filter skips it. `cells` holds the record's text by slot.
    pub(super) fn emit(&mut self, fields: &mut Fields<'_>, cells: &[&str], reads: Reads) -> Result<()> {
        let reads = self.reads(fields, reads)?;
        if let Some(reason) = self.reason_to_skip(fields, reads)? {
            self.summary.skip(reason);
            return Ok(());
        }
        transcript::choose_from_aa_change(fields);
        let (spent, kept) = self.spent.pop().map(|row| (row.variant, row.kept)).unwrap_or_default();
        let mut variant = Variant {
            build: self.summary.build,
            reference: refilled(spent.reference, fields[Role::Ref]),
            alternate: refilled(spent.alternate, fields[Role::Alt]),
            sample: refilled(spent.sample, fields[Role::Sample]),
            transcript: refilled(spent.transcript, fields[Role::Transcript]),
            gene: refilled(spent.gene, ""),
            protein_change: refilled(spent.protein_change, ""),
            vaf: reads.vaf,
            depth: reads.depth,
            ..Variant::default()
        };
        variant.reference.make_ascii_uppercase();
        variant.alternate.make_ascii_uppercase();
        self.locate(fields, &mut variant)?;
        self.annotate(fields, &mut variant);
        self.look_up(fields, &mut variant)?;

        let is_encoded = matches!(self.summary.format, Format::Vcf | Format::Annovar | Format::Vep);
        let mut kept = refilled(kept, "");
        for &(slot, _) in self.binding.kept() {
            let text =
                if cells[slot] == "-" && self.summary.format == Format::Vep { "" } else { cells[slot] };
            kept.push_str(&if is_encoded { decode(text) } else { text.into() });
            kept.push(CELL_END);
        }
        self.summary.variants += 1;
        self.rows.push_back(Row { variant, kept, line: self.line });
        Ok(())
    }

    fn parse<T>(
        &self,
        fields: &Fields<'_>,
        role: Role,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Result<Option<T>> {
        match fields[role] {
            "" => Ok(None),
            text => parse(text).map_err(|problem| self.cell_error(self.binding.name(role), text, problem)),
        }
    }

    /// A stated VAF or depth outranks one computed from counts.
    fn reads(&self, fields: &Fields<'_>, from_caller: Reads) -> Result<Reads> {
        let count = |role| self.parse(fields, role, |text| value::reads(text, self.decimal_mark()));
        let alternate = count(Role::AltCount)?;
        let counted = alternate.zip(count(Role::RefCount)?);
        let depth = count(Role::Depth)?;
        let depth = depth.or(counted.map(|(alternate, reference)| alternate.saturating_add(reference)));
        let mut vaf = self.parse(fields, Role::Vaf, |text| value::frequency(text, self.unit))?;
        if let (None, Some(alternate), Some(depth @ 1..)) = (vaf, alternate, depth) {
            if alternate > depth {
                let problem = format!("is more than the depth of {depth}");
                return Err(self.cell_error(
                    self.binding.name(Role::AltCount),
                    fields[Role::AltCount],
                    &problem,
                ));
            }
            vaf = Some(f64::from(alternate) / f64::from(depth));
        }
        Ok(Reads {
            vaf: vaf.or(from_caller.vaf.filter(|_| !self.binding.has(Role::Vaf))),
            depth: depth.or(from_caller.depth.filter(|_| !self.binding.has(Role::Depth))),
        })
    }

    fn reason_to_skip(&mut self, fields: &Fields<'_>, reads: Reads) -> Result<Option<Skip>> {
        if let Some(build) = Some(fields[Role::Build]).filter(|text| !text.is_empty()).map(Build::parse) {
            let chooses = self.summary.format == Format::ClinVarSummary;
            match (self.summary.build, build) {
                (wanted, _) if chooses && wanted != build => return Ok(Some(Skip::OtherBuild)),
                (Some(wanted), Some(build)) if wanted != build => {
                    let problem = format!("is not {wanted}; the rows must all be on one genome build");
                    return Err(self.cell_error(
                        self.binding.name(Role::Build),
                        fields[Role::Build],
                        &problem,
                    ));
                }
                (wanted, _) => self.summary.build = wanted.or(build),
            }
        }
        let filter = fields[Role::Filter];
        let failed = !(filter.is_empty() || filter == "." || filter.eq_ignore_ascii_case("pass"));
        let reason = if matches!(&self.reader.samples, Samples::Named(name) if name != fields[Role::Sample]) {
            Some(Skip::OtherSample)
        } else if failed && self.reader.passing_only {
            Some(Skip::FailedFilter)
        } else if reads.vaf < self.reader.min_vaf {
            Some(Skip::LowVaf)
        } else if reads.depth < self.reader.min_depth {
            Some(Skip::LowDepth)
        } else {
            None
        };
        if failed && reason.is_none() {
            self.doubt("did not pass the caller's filters, but stayed in", filter);
        }
        Ok(reason)
    }

    fn locate(&mut self, fields: &Fields<'_>, variant: &mut Variant) -> Result<()> {
        match fields[Role::Chrom] {
            "" if self.binding.has(Role::Chrom) => self.doubt("had no chromosome, which is left missing", ""),
            "" => {}
            name => variant.chromosome = Some(Chromosome::new(name)),
        }
        let is_odd = |allele: &&str| !matches!(*allele, "" | "-") && !is_bases(allele);
        if let Some(allele) = [fields[Role::Ref], fields[Role::Alt]].into_iter().find(is_odd) {
            self.doubt("had an allele that is not bases, and so no type", allele);
        }
        variant.position =
            self.parse(fields, Role::Pos, |text| value::position(text, self.decimal_mark()))?;
        if variant.position.is_none() && self.gives("pos") {
            self.doubt("had no position or a placeholder, which is left missing", fields[Role::Pos]);
        }
        Ok(())
    }

    fn annotate(&mut self, fields: &Fields<'_>, variant: &mut Variant) {
        match fields[Role::Gene] {
            "" | "Unknown" | "NONE" => {}
            gene if value::is_date(gene) => {
                self.doubt("had a gene that a spreadsheet turned into a date, which is left missing", gene);
            }
            // ClinVar writes `symbol:id|symbol:id`.
            gene => variant.gene.push_str(&decode(value::split_short(gene, b':').next().unwrap_or(gene))),
        }
        match fields[Role::Exon] {
            "" => {}
            exon if value::is_date(exon) => {
                self.doubt("had an exon that a spreadsheet turned into a date, which is left missing", exon);
            }
            exon => {
                variant.exon = value::exon(exon);
                if variant.exon.is_none() && !cell::is_missing_number(exon) {
                    self.doubt("had an exon that cannot be read, which is left missing", exon);
                }
            }
        }

        let stated = fields[Role::Consequence];
        variant.consequence = transcript::consequence(&decode(stated), &decode(fields[Role::Region]));
        if variant.consequence.is_none() && !cell::is_missing_number(stated) {
            self.doubt("had a consequence that is not a known term", stated);
        }
        match without_prefix(&decode(fields[Role::Protein])) {
            text if !cell::is_missing_number(text) => variant.protein_change.push_str(text),
            _ => variant.protein_change.extend(transcript::spell_change(fields, variant.consequence)),
        }
        if variant.protein_change.is_empty() {
            return;
        }
        match ProteinChange::parse(&variant.protein_change) {
            None => self.doubt(
                "had a protein change that cannot be read, which counts as missing",
                fields[Role::Protein],
            ),
            Some(change) if variant.consequence.is_none() || stated.starts_with("protein_altering") => {
                variant.consequence = Consequence::of_change(change.kind).or(variant.consequence);
            }
            Some(_) => {}
        }
    }

    /// What databases say about the variant.
    fn look_up(&mut self, fields: &Fields<'_>, variant: &mut Variant) -> Result<()> {
        let is_percent = self.binding.name(Role::PopulationAf).bytes().any(|byte| byte == b'%');
        let unit = if is_percent { VafUnit::Percent } else { VafUnit::Fraction };
        variant.population_af = self.parse(fields, Role::PopulationAf, |text| {
            value::population_frequency(text, unit).map_err(|problem| match problem {
                value::NOT_A_FRACTION => {
                    "is not a population frequency from 0 to 1; map another column to that role"
                }
                other => other,
            })
        })?;
        if !fields[Role::Clinvar].is_empty() {
            variant.clinvar = ClinicalSignificance::parse(&decode(fields[Role::Clinvar]));
            if variant.clinvar.is_none() {
                self.doubt("had a ClinVar term that is not known, and so no label", fields[Role::Clinvar]);
            }
            variant.stars = ClinicalSignificance::stars(&decode(fields[Role::Stars]));
        }
        Ok(())
    }
}

/// The text, in a string that is no longer needed.
fn refilled(mut spent: String, text: &str) -> String {
    text.clone_into(&mut spent);
    spent
}
