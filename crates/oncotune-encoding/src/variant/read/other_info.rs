//! The VCF record that ANNOVAR's `-vcfinput` appends to each row of its table.

use super::{
    Skip,
    interpreter::Interpreter,
    options::Samples,
    role::{Fields, Role},
    vcf::{Evidence, choose_samples},
};
use crate::{Result, read::Record, variant::call::BaseChange};

pub(super) struct OtherInfo {
    /// The column that holds FORMAT.
    format: usize,
    /// The chosen samples' columns and headings. ANNOVAR drops their names.
    samples: Vec<(usize, String)>,
}

impl OtherInfo {
    /// Finds FORMAT in the first row: nine columns on from a copy of the chromosome.
    pub(super) fn find(first: &Record, interpreter: &mut Interpreter) -> Result<Option<Self>> {
        let names = interpreter.binding.names();
        let Some(start) = names.iter().position(|name| name.starts_with("Otherinfo")) else {
            return Ok(None);
        };
        let is_format = |&column: &usize| {
            first.get(column - 7).parse::<u32>().is_ok()
                && first.get(column).starts_with(|c: char| c.is_ascii_uppercase())
                && first.get(column - 8) == first.get(0)
        };
        let Some(format) = (start + 8..first.len().saturating_sub(1)).find(is_format) else {
            return Ok(None);
        };
        let headings: Vec<_> =
            (format + 1..first.len()).map(|column| format!("Otherinfo{}", column - start + 1)).collect();
        // A column of the user's that names the samples takes the option for itself.
        let option = if interpreter.binding.has(Role::Sample) {
            &Samples::Tumour
        } else {
            &interpreter.reader.samples
        };
        let chosen = choose_samples(&interpreter.summary.file, &headings, &[], option)?;
        interpreter.implied.extend(["vaf", "depth", "sample"]);
        let samples = chosen.into_iter().map(|index| (format + 1 + index, headings[index].clone())).collect();
        Ok(Some(Self { format, samples }))
    }

    pub(super) fn emit(
        &self,
        mut row: Fields<'_>,
        cells: &[&str],
        interpreter: &mut Interpreter,
    ) -> Result<()> {
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        let alternates: Vec<_> = cell(self.format - 4).split(',').collect();
        let reference = cell(self.format - 5);
        let bases = |reference, alternate| {
            BaseChange::new(reference, alternate).map(|change| (change.removed, change.added))
        };
        let is_this = |&alternate: &_| {
            alternates.len() == 1 || bases(reference, alternate) == bases(row[Role::Ref], row[Role::Alt])
        };
        let Some(allele) = alternates.iter().position(is_this) else {
            interpreter
                .doubt("had an allele that is not among its VCF record's, and so no VAF", row[Role::Alt]);
            return interpreter.emit(&mut row, cells, Default::default());
        };
        for (column, heading) in &self.samples {
            let evidence =
                Evidence::of_sample(cell(self.format), cell(*column), alternates.len(), interpreter)?;
            match evidence.no_variant() {
                Some(reason) => interpreter.summary.skip(reason),
                None if !evidence.calls(allele) => interpreter.summary.skip(Skip::UncalledAllele),
                None => {
                    let mut fields = row;
                    if !interpreter.binding.has(Role::Sample) {
                        fields[Role::Sample] = heading;
                    }
                    let reads = evidence.reads(reference, &alternates, allele, interpreter)?;
                    interpreter.emit(&mut fields, cells, reads)?;
                }
            }
        }
        Ok(())
    }
}
