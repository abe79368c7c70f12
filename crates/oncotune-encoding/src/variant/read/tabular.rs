//! Finds the alleles in any table with a header.

use std::mem;

use foldhash::HashMap;

use super::{
    Format, ReadSummary, Skip, VafUnit, VariantReader,
    binding::{Binding, keys},
    dialect::Dialect,
    interpreter::{Interpreter, Reads},
    ion,
    options::{Input, Samples},
    other_info::OtherInfo,
    role::{self, Fields, Role},
    transcript, unit,
};
use crate::{
    Error, ReadOptions, Result,
    error::list,
    read::{Record, Records, Source},
    variant::Build,
};

/// More rows than one variant has transcripts.
const GROUP_ROWS: usize = 10_000;

pub(super) struct Tabular {
    pub records: Records,
    dialect: &'static Dialect,
    /// The record after those that have been interpreted.
    next: Option<Record>,
    spare: Record,
    /// The sample that the preamble names.
    sample: String,
    twins: Vec<(usize, usize)>,
    /// The user's own words for a missing value.
    placeholders: Vec<String>,
    /// The column of VEP's `Extra`, and the slots of its keys.
    extra: Option<(usize, HashMap<String, usize>)>,
    other_info: Option<OtherInfo>,
}

impl Tabular {
    pub(super) fn open(source: Source, input: &Input, reader: &VariantReader) -> Result<(Self, Interpreter)> {
        let mut records = records(source, &reader.table_options)?;
        let mut names = records.header().to_vec();
        let header: Vec<_> = names.iter().map(|name| keys(name)[0].clone()).collect();
        let dialect = Dialect::of(&header, reader.build);
        let extra = header.iter().position(|key| key == "extra" && dialect.format == Format::Vep);
        let extra = extra.map(|column| (column, extra_keys(records.preamble(), &mut names)));
        let binding = bind(names, dialect, reader)?;

        let setting = |key: &str| {
            records
                .preamble()
                .iter()
                .find_map(|line| line.trim_start_matches(['#', ' ', '"']).strip_prefix(key))
        };
        let sample = setting("sampleNames=")
            .and_then(|names| names.split([':', '\t']).next())
            .unwrap_or("")
            .to_owned();
        let build = match dialect.format {
            Format::ClinVarSummary => reader.build.or(Some(Build::Grch38)),
            _ => ["reference=", "assembly version"].into_iter().filter_map(setting).find_map(Build::parse),
        };
        let summary = ReadSummary::new(records.name(), dialect.format, dialect.build.or(build));
        let mut interpreter = Interpreter::new(reader, binding, summary)?;
        interpreter.implied.extend((!sample.is_empty()).then_some("sample"));

        let mut first = Record::default();
        let next = records.read(&mut first)?.then_some(first);
        let other_info = match &next {
            Some(first) if dialect.format == Format::Annovar => OtherInfo::find(first, &mut interpreter)?,
            _ => None,
        };
        check(&interpreter)?;
        if let (None, &[column, ..]) = (reader.vaf_unit, interpreter.binding.slots(Role::Vaf)) {
            interpreter.unit = match unit::named(&interpreter.binding.names()[column]) {
                Some(unit) => unit,
                None => unit::shown(reopen(input, &interpreter)?, column)?,
            };
            if interpreter.unit == VafUnit::Percent {
                interpreter.summary.remarks.push("Read the VAF as a percentage.".into());
            }
        }
        let (twins, placeholders) = (interpreter.binding.twins(), reader.table_options.missing.clone());
        Ok((
            Self {
                records,
                dialect,
                next,
                spare: Record::default(),
                sample,
                twins,
                placeholders,
                extra,
                other_info,
            },
            interpreter,
        ))
    }

    /// Interprets the next row, or the next variant's rows, and says whether there were any.
    pub(super) fn advance(&mut self, interpreter: &mut Interpreter) -> Result<bool> {
        let Some(record) = self.take()? else { return Ok(false) };
        if self.dialect.format == Format::Vep {
            self.transcripts(record, interpreter)?;
        } else {
            self.row(&record, interpreter)?;
            self.spare = record;
        }
        Ok(true)
    }

    fn take(&mut self) -> Result<Option<Record>> {
        if self.next.is_none() {
            return Ok(None);
        }
        let mut following = mem::take(&mut self.spare);
        let following = self.records.read(&mut following)?.then_some(following);
        Ok(mem::replace(&mut self.next, following))
    }

    fn cells<'a>(&self, record: &'a Record, binding: &Binding) -> Vec<&'a str> {
        let mut cells: Vec<_> = record.iter().collect();
        cells.resize(cells.len().max(binding.names().len()), "");
        for placeholder in &self.placeholders {
            cells
                .iter_mut()
                .filter(|cell| cell.eq_ignore_ascii_case(placeholder))
                .for_each(|cell| *cell = "");
        }
        if let Some((column, slots)) = &self.extra {
            for (key, value) in record.get(*column).split(';').filter_map(|pair| pair.split_once('=')) {
                if let Some(&slot) = slots.get(key) {
                    cells[slot] = value;
                }
            }
        }
        cells
    }

    /// VEP writes a row per allele and transcript. Those of one input line follow each other.
    fn transcripts(&mut self, first: Record, interpreter: &mut Interpreter) -> Result<()> {
        let binding = &interpreter.binding;
        let texts = |record: &'_ Record, roles: &[Role]| -> Vec<String> {
            roles
                .iter()
                .flat_map(|&role| binding.slots(role))
                .map(|&slot| record.get(slot).to_owned())
                .collect()
        };
        let (site, feature) = ([Role::Upload, Role::Pos], [Role::Alt, Role::Sample, Role::Transcript]);
        // A transcript that comes again starts another call of the same variant.
        let (this_site, first_feature) = (texts(&first, &site), texts(&first, &feature));
        let mut group = vec![first];
        while let Some(next) = &self.next
            && (group.len() < GROUP_ROWS && texts(next, &site) == this_site)
            && (self.extra.is_some() && binding.has(Role::Sample) || texts(next, &feature) != first_feature)
        {
            group.extend(self.take()?);
        }

        let mut chosen: Vec<(_, _, &Record)> = Vec::new();
        for record in &group {
            let fields = interpreter.binding.fields(&self.cells(record, &interpreter.binding));
            let (call, rank) =
                ([fields[Role::Alt], fields[Role::Sample]], transcript::rank(|role| fields[role]));
            let Some(best) = chosen.iter_mut().find(|other| other.0 == call) else {
                chosen.push((call, rank, record));
                continue;
            };
            interpreter.summary.skip(Skip::OtherTranscript);
            if rank < best.1 {
                *best = (call, rank, record);
            }
        }
        chosen.iter().try_for_each(|choice| self.row(choice.2, interpreter))
    }

    fn row(&self, record: &Record, interpreter: &mut Interpreter) -> Result<()> {
        interpreter.line = record.line();
        let cells = self.cells(record, &interpreter.binding);
        if let Some(&(slot, _)) = self.twins.iter().find(|&&(slot, twin)| cells[slot] != cells[twin]) {
            let problem = "differs from the other column of that name; rename or remove one";
            return Err(interpreter.cell_error(&interpreter.binding.names()[slot], cells[slot], problem));
        }
        let mut fields = interpreter.binding.fields(&cells);
        if fields[Role::Sample].is_empty() {
            fields[Role::Sample] = &self.sample;
        }
        split_locus(&mut fields);
        find_alleles(&mut fields);
        match self.dialect.format {
            Format::IonReporter => return ion::emit(fields, &cells, self.dialect.lists, interpreter),
            Format::ClinVarSummary if fields[Role::Alt].is_empty() => {
                interpreter.summary.skip(Skip::Symbolic);
                return Ok(());
            }
            Format::ClinVarSummary if !fields[Role::Protein].contains("(p.") => fields[Role::Protein] = "",
            Format::DbNsfp => _ = transcript::choose_from_lists(&mut fields, self.dialect.lists, None),
            _ => {}
        }
        match &self.other_info {
            Some(other_info) => other_info.emit(fields, &cells, interpreter),
            None => interpreter.emit(&mut fields, &cells, Reads::default()),
        }
    }
}

/// Old versions of ANNOVAR put one heading over all the columns that they append.
pub(super) fn records(mut source: Source, options: &ReadOptions) -> Result<Records> {
    let first_line = source.peek(1 << 16)?.lines().next().unwrap_or_default();
    if !first_line.ends_with("\tOtherinfo") {
        return Records::new(source, options);
    }
    let mut records = Records::new(source, &options.clone().header_line(1))?;
    records.allow_longer_rows();
    Ok(records)
}

fn bind(names: Vec<String>, dialect: &Dialect, reader: &VariantReader) -> Result<Binding> {
    let all = 0..names.len();
    // `VAF_N` is the normal's where the table has another VAF.
    let vafs = names.iter().filter(|name| name.to_ascii_lowercase().contains("vaf")).count();
    let has_doubtful_vaf = vafs > 1 && names.iter().any(|name| keys(name)[0] == "vafn");
    let mut binding = Binding::new(names, reader)?;
    binding.bind(all.clone(), dialect.first);
    binding.bind_canonical();
    for names in [role::CALLS, role::CLINVAR, role::ANNOTATIONS, role::LOOSE_ANNOTATIONS] {
        binding.bind(all.clone(), names);
    }
    for names in dialect.last.chunks(1).filter(|names| !(has_doubtful_vaf && names[0].0 == Role::Vaf)) {
        binding.bind(all.clone(), names);
    }
    binding.keep_features();
    Ok(binding)
}

/// Gives a slot to each key that VEP's preamble describes as `## KEY : text`.
fn extra_keys(preamble: &[String], names: &mut Vec<String>) -> HashMap<String, usize> {
    let mut slots = HashMap::default();
    for (key, _) in preamble.iter().filter_map(|line| line.trim_start_matches(['#', ' ']).split_once(" : ")) {
        if !names.iter().any(|name| name == key) {
            slots.insert(key.to_owned(), names.len());
            names.push(key.into());
        }
    }
    slots
}

fn check(interpreter: &Interpreter) -> Result<()> {
    let (binding, file) = (&interpreter.binding, &interpreter.summary.file);
    let is_recognised = ["pos", "gene", "consequence"].iter().any(|column| interpreter.gives(column));
    if !is_recognised && binding.kept().is_empty() {
        let problem = format!(
            "no column is recognised as a position, gene, consequence or protein change among {}; name them \
             (--map ROLE=COLUMN)",
            list(binding.names())
        );
        return Err(Error::file(file, problem));
    }
    match &interpreter.reader.samples {
        Samples::Named(name) if !interpreter.gives("sample") => Err(Error::file(
            file,
            format!("no column says which rows are sample `{name}`; name it (--map sample=COLUMN)"),
        )),
        _ => Ok(()),
    }
}

fn reopen(input: &Input, interpreter: &Interpreter) -> Result<Records> {
    let problem = "a pipe cannot be read twice to find the unit of its VAF; state the unit (--vaf-unit)";
    input
        .records(&interpreter.reader.table_options)?
        .ok_or_else(|| Error::file(&interpreter.summary.file, problem))
}

/// Takes the chromosome and the start from `chr7:5000` or `7:5000-5002`.
fn split_locus(fields: &mut Fields<'_>) {
    if let Some((_, span)) = fields[Role::Pos].split_once(':') {
        fields[Role::Pos] = span.split(['-', ':', '_']).next().unwrap_or(span).trim();
        fields[Role::Chrom] = fields[Role::Chrom].split(':').next().unwrap_or_default();
    }
}

fn find_alleles(fields: &mut Fields<'_>) {
    if fields[Role::Ref].is_empty()
        && let Some((reference, _)) =
            fields[Role::Upload].rsplit('_').next().and_then(|alleles| alleles.split_once('/'))
    {
        fields[Role::Ref] = reference;
    }
    if !fields[Role::OtherAlt].is_empty() && [fields[Role::Ref], ""].contains(&fields[Role::Alt]) {
        fields[Role::Alt] = fields[Role::OtherAlt];
    }
}
