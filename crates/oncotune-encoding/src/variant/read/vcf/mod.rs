//! Finds the called alleles in a VCF.

mod annotation;
mod entries;
mod evidence;
mod header;
mod info;
mod parallel;

use annotation::{Annotation, Site};
pub(super) use evidence::Evidence;
use header::{COLUMNS, Header, MOST_COLUMNS, Number, is_blank, too_wide, unquoted};
pub(super) use header::{choose_samples, is_vcf};
use info::{Allele, Info};
use smallvec::SmallVec;

use super::{
    Format, ReadSummary, Skip, VariantReader,
    binding::{Binding, keys},
    interpreter::Interpreter,
    role::{self, Role},
};
use crate::{
    Error, Result,
    error::list,
    read::{Source, scan},
};

pub(super) const UNANNOTATED: &str = "had no annotation that can be matched to the allele";

/// The columns before INFO, which are the first slots.
const FIXED: usize = 7;

/// A record's columns, or its alleles.
type Texts<'a> = SmallVec<[&'a str; 12]>;

pub(super) struct Vcf {
    source: Source,
    layout: Layout,
    runs: Vec<parallel::Run>,
    /// What reading ahead has run into.
    error: Option<Error>,
}

/// Where a record's values are, and which slots they go to.
#[derive(Clone)]
struct Layout {
    /// How many samples there are, and the chosen ones' indices and names.
    width: usize,
    samples: Vec<(usize, String)>,
    annotation: Option<Annotation>,
    info: Info,
    /// The FORMAT keys that are mapped or kept, and their slots.
    format: Vec<(String, usize)>,
}

impl Vcf {
    pub(super) fn open(mut source: Source, reader: &VariantReader) -> Result<(Self, Interpreter)> {
        let header = Header::read(&mut source)?;
        let all_samples = header.samples.as_deref().unwrap_or_default();
        let chosen = choose_samples(source.name(), all_samples, &header.tumours, &reader.samples)?;
        let annotation = header.annotations.iter().min_by_key(|annotation| annotation.style).cloned();
        let has_info = |key: &str| header.info.iter().any(|other| other.0 == key);
        if annotation.is_none() && has_info("CSQ") {
            let problem = "the header does not say which fields `CSQ` has; restore VEP's ##INFO=<ID=CSQ line";
            return Err(Error::file(source.name(), problem));
        }

        let mut names: Vec<String> = COLUMNS[..FIXED].iter().map(|&name| name.into()).collect();
        names.extend(annotation.iter().flat_map(|annotation| annotation.fields.clone()));
        let entry_slots = FIXED..names.len();
        let annovar_af = (header.has_annovar_af && !names.contains(&"AF".into())).then(|| {
            names.push("AF".into());
            names.len() - 1
        });
        let (taken, mut info_slots) = (names.len(), foldhash::HashMap::default());
        for (key, number) in &header.info {
            let is_taken = key == "AF" || names[..taken].contains(key);
            info_slots.entry(key).or_insert_with(|| {
                names.push(if is_taken { format!("INFO/{key}") } else { key.clone() });
                (names.len() - 1, *number)
            });
        }
        let info_scope = taken..names.len();
        names.extend(header.format.iter().map(|key| format!("FORMAT/{key}")));

        let mut binding = Binding::new(names, reader)?;
        binding.bind(info_scope.clone(), role::CLINVAR);
        for names in [annotation::ALLELES, role::CLINVAR, role::ANNOTATIONS, role::LOOSE_ANNOTATIONS] {
            binding.bind(entry_slots.clone(), names);
        }
        binding.bind(info_scope.clone(), role::ANNOTATIONS);
        binding.bind(FIXED..taken, &[(Role::PopulationAf, "af")]);

        let mut interpreter =
            Interpreter::new(reader, binding, ReadSummary::new(source.name(), Format::Vcf, header.build))?;
        let has_samples = !all_samples.is_empty();
        let has = |key: &str| {
            if has_samples { header.format.iter().any(|other| other == key) } else { has_info(key) }
        };
        interpreter
            .implied
            .extend(["chrom", "pos", "ref", "alt"].into_iter().chain(has_samples.then_some("sample")));
        interpreter.implied.extend(evidence::columns(has, has_samples));
        if chosen.len() < all_samples.len() {
            let names = list(chosen.iter().map(|&index| &all_samples[index]));
            interpreter.summary.remarks.push(format!("Of {} samples, took {names}.", all_samples.len()));
        }

        let binding = &interpreter.binding;
        let target = |key: &str, (slot, number): (usize, Number)| {
            let number = match number {
                _ if key == "CAF" => Number::PerAllele,
                Number::Other if binding.slots(Role::PopulationAf).contains(&slot) => Number::PerAlternate,
                declared => declared,
            };
            binding.is_used(slot).then_some((slot, number))
        };
        let keys = info_slots.into_iter().map(|(key, slot)| (key.clone(), target(key, slot))).collect();
        let format = header.format.iter().cloned().zip(info_scope.end..).filter(|key| binding.is_used(key.1));
        let layout = Layout {
            width: all_samples.len(),
            samples: chosen.into_iter().map(|index| (index, all_samples[index].clone())).collect(),
            annotation: annotation.map(|annotation| annotation.placed(FIXED, binding)),
            info: Info { keys, annovar_af },
            format: format.collect(),
        };
        Ok((Self { source, layout, runs: Vec::new(), error: None }, interpreter))
    }

    /// Interprets the next line, and says whether there was one.
    pub(super) fn advance(&mut self, interpreter: &mut Interpreter) -> Result<bool> {
        self.error.take().map_or(Ok(()), Err)?;
        interpreter.line = self.source.line() + 1;
        match self.source.next_line_and_end()? {
            None => Ok(false),
            Some((line, _)) if is_blank(line) => Ok(true),
            Some((line, is_ended)) => self.layout.record(line, is_ended, interpreter).map(|()| true),
        }
    }
}

/// Editors drop the last line end too, so it takes a short last sample to prove a cut.
fn check_open_line(line: &str, interpreter: &mut Interpreter) -> Result<()> {
    let mut columns = line.split('\t').skip(8);
    if let (Some(format), Some(last)) = (columns.next(), columns.last())
        && last.split(':').count() < format.split(':').count()
        && !last.starts_with('.')
    {
        return Err(interpreter.error("the last record stops short; the file is truncated"));
    }
    let remark = format!("Line {} has no line end, so the file may be truncated.", interpreter.line);
    interpreter.summary.remarks.push(remark);
    Ok(())
}

impl Layout {
    fn record(&mut self, line: &str, is_ended: bool, interpreter: &mut Interpreter) -> Result<()> {
        if !is_ended {
            check_open_line(line, interpreter)?;
        }
        let columns = self.columns(line, interpreter)?;
        let (reference, info) = (columns[3], columns[7]);
        // VarScan2 writes `A/T`.
        let alternates: Texts<'_> = columns[4].split([',', '/']).collect();
        let callers = self.callers(&columns, alternates.len(), interpreter)?;
        let mut cells = vec![""; interpreter.binding.names().len()];
        for (index, &alternate) in alternates.iter().enumerate() {
            let (allele, mut is_annotated) = (Allele { index, of: alternates.len() }, false);
            for (sample, evidence) in &callers {
                let reason = if evidence.calls(index) {
                    reason_to_skip(reference, alternate, interpreter)?
                } else {
                    Some(Skip::UncalledAllele)
                };
                if let Some(reason) = reason {
                    interpreter.summary.skip(reason);
                    continue;
                }
                if !std::mem::replace(&mut is_annotated, true) {
                    if index > 0 {
                        cells.fill("");
                    }
                    cells[..FIXED].copy_from_slice(&columns[..FIXED]);
                    let key = self.annotation.as_ref().map_or("", |annotation| &annotation.key);
                    let entries = self.info.fill(info, allele, key, &mut cells, interpreter);
                    let site = Site { reference, alternates: &alternates, allele: index };
                    if let Some(annotation) = &mut self.annotation
                        && !annotation.choose(entries, &site, &mut cells, interpreter)?
                    {
                        interpreter.doubt(UNANNOTATED, alternate);
                    }
                }
                for (key, slot) in &self.format {
                    cells[*slot] = evidence.get(key).unwrap_or("");
                }
                let mut fields = interpreter.binding.fields(&cells);
                let sample = sample.map_or("", |chosen| &self.samples[chosen].1);
                let own = [
                    (Role::Chrom, columns[0]),
                    (Role::Pos, columns[1]),
                    (Role::Ref, reference),
                    (Role::Alt, alternate),
                    (Role::Filter, columns[6]),
                    (Role::Sample, sample),
                ];
                own.into_iter()
                    .filter(|own| !interpreter.binding.has(own.0))
                    .for_each(|(role, text)| fields[role] = text);
                // A mapped VAF may have an item for each allele.
                fields[Role::Vaf] =
                    allele.item(fields[Role::Vaf], Number::PerAlternate).unwrap_or(fields[Role::Vaf]);
                let reads = evidence.reads(reference, &alternates, index, interpreter)?;
                interpreter.emit(&mut fields, &cells, reads)?;
            }
        }
        Ok(())
    }

    fn columns<'a>(&self, line: &'a str, interpreter: &Interpreter) -> Result<Texts<'a>> {
        let expected = if self.width == 0 { COLUMNS.len() } else { COLUMNS.len() + 1 + self.width };
        let (mut columns, mut start) = (Texts::with_capacity(expected), 0);
        scan::blocks(
            line.as_bytes(),
            [b'\t'],
            #[inline(always)]
            |offset, [mut tabs]| {
                while tabs != 0 && columns.len() < MOST_COLUMNS {
                    let end = (offset + scan::pop(&mut tabs)) as usize;
                    columns.push(unquoted(&line[start..end]));
                    start = end + 1;
                }
            },
        );
        columns.push(unquoted(&line[start..]));
        if columns.len() > MOST_COLUMNS {
            return Err(interpreter.error(too_wide()));
        }
        while columns.len() > expected && columns.last().is_some_and(|last| matches!(*last, "" | ".")) {
            columns.pop();
        }
        if line.starts_with('#') {
            return Err(interpreter
                .error("a header line follows the records; join VCFs with a tool such as bcftools"));
        }
        if columns.len() != expected {
            let hint = if columns.len() < expected { "; the file may be truncated" } else { "" };
            return Err(
                interpreter.error(format!("the record has {} columns, not {expected}{hint}", columns.len()))
            );
        }
        if !columns[1].starts_with(|c: char| c.is_ascii_digit()) {
            return Err(interpreter.cell_error("POS", columns[1], "is not a position"));
        }
        Ok(columns)
    }

    /// The chosen samples that have an alternate allele, by their index among the chosen.
    fn callers<'a>(
        &self,
        columns: &[&'a str],
        alternates: usize,
        interpreter: &mut Interpreter,
    ) -> Result<Vec<(Option<usize>, Evidence<'a>)>> {
        let mut callers = Vec::new();
        if self.width == 0 {
            callers.push((None, Evidence::of_info(info::callers_pairs(columns[7]))));
        }
        for (chosen, (index, _)) in self.samples.iter().enumerate() {
            let mut evidence = Evidence::of_sample(columns[8], columns[9 + index], alternates, interpreter)?;
            if self.width == 1 {
                evidence.borrow_depth(|| {
                    info::callers_pairs(columns[7]).find(|pair| pair.0 == "DP").map(|pair| pair.1)
                });
            }
            callers.push((Some(chosen), evidence));
        }
        callers.retain(|(_, evidence)| {
            let reason = if columns[6] == "NOCALL" { Some(Skip::NoCall) } else { evidence.no_variant() };
            reason.map(|reason| interpreter.summary.skip(reason)).is_none()
        });
        Ok(callers)
    }
}

fn reason_to_skip(reference: &str, alternate: &str, interpreter: &Interpreter) -> Result<Option<Skip>> {
    let is_sequence = |allele: &str| {
        allele == "-"
            || !allele.is_empty()
                && allele.bytes().all(|byte| b"ACGTNRYKMSWBDHV".contains(&byte.to_ascii_uppercase()))
    };
    Ok(match alternate {
        "." => Some(Skip::ReferenceCall),
        _ if alternate == "*" || alternate.contains('<') && alternate.contains('>') => Some(Skip::Symbolic),
        _ if alternate.contains(['[', ']']) || alternate.starts_with('.') || alternate.ends_with('.') => {
            Some(Skip::Fusion)
        }
        _ if !is_sequence(reference) => return Err(interpreter.cell_error("REF", reference, "is not bases")),
        _ if !is_sequence(alternate) => {
            return Err(interpreter.cell_error("ALT", alternate, "is not an allele"));
        }
        _ => alternate.eq_ignore_ascii_case(reference).then_some(Skip::ReferenceCall),
    })
}

/// Whether an INFO key would have been read, had it been declared.
fn is_annotation(key: &str) -> bool {
    let [name, _] = keys(key);
    let mut patterns =
        role::ANNOTATIONS.iter().chain(role::CLINVAR).flat_map(|names| names.1.split([' ', '+']));
    key == "CSQ"
        || Annotation::declared(key, "").is_some()
        || patterns.any(|pattern| role::fits(pattern, &name))
}
