//! What a VCF's header says, completed from its first records where it says too little.

use super::{annotation::Annotation, info};
use crate::{
    Error, Result,
    error::list,
    limits,
    read::Source,
    variant::{
        Build, Chromosome,
        read::{options::Samples, value::split},
    },
};

pub(super) const COLUMNS: [&str; 8] = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"];

pub(super) const MOST_COLUMNS: usize = COLUMNS.len() + 1 + limits::SAMPLES;

pub(super) fn too_wide() -> String {
    format!("the line has more than the limit of {} samples", limits::SAMPLES)
}

/// How much text is searched for a column header, and for keys that are not declared.
const PEEK_BYTES: usize = 1 << 20;

/// Whether the text ahead is a VCF. Old tools leave out the first line, or the whole header.
pub(crate) fn is_vcf(source: &mut Source) -> Result<bool> {
    let text = source.peek(PEEK_BYTES)?.trim_start();
    let mut lines = lines(text).filter(|line| !unquoted(line).starts_with("##"));
    let cells: Vec<_> = lines.next().unwrap_or("").split('\t').take(9).map(unquoted).collect();
    let has_columns = cells.len() >= 8
        && cells
            .iter()
            .zip(COLUMNS)
            .all(|(cell, name)| cell.trim_start_matches('#').eq_ignore_ascii_case(name))
        && (cells[0].starts_with('#') || cells.get(8).is_none_or(|&cell| cell == "FORMAT"));
    let is_record = cells.len() >= 8 && cells[1].parse::<u32>().is_ok() && cells[7].contains('=');
    let is_declared = text.trim_start_matches('"').starts_with("##fileformat=VCF");
    Ok(has_columns || is_record || is_declared && (cells.len() <= 1 || cells[0].starts_with("#CHROM")))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    split(text, b'\n').flat_map(|line| split(line, b'\r')).filter(|line| !is_blank(line))
}

pub(super) fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_whitespace() || byte == 0x1a)
}

/// A spreadsheet puts quotes round a cell that holds a comma.
#[inline]
pub(super) fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_ascii();
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell)
}

/// How many values an INFO key holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Number {
    PerAlternate,
    PerAllele,
    Other,
}

#[derive(Default)]
pub(super) struct Header {
    /// `None` if there is no `#CHROM` line.
    pub samples: Option<Vec<String>>,
    /// The names that the file gives its tumours, of which some may be stale.
    pub tumours: Vec<String>,
    pub info: Vec<(String, Number)>,
    pub format: Vec<String>,
    pub annotations: Vec<Annotation>,
    pub build: Option<Build>,
    /// Whether ANNOVAR's blocks have a bare `AF`.
    pub has_annovar_af: bool,
    normals: Vec<String>,
    length_of_1: Option<u32>,
}

impl Header {
    pub(super) fn read(source: &mut Source) -> Result<Self> {
        let mut header = Self::default();
        while header.samples.is_none() && source.peek(8)?.starts_with(['#', '"', '\n', '\r', '\t', ' ', 'C'])
        {
            let ahead = source.peek(8)?.trim_start_matches('"');
            if ahead.starts_with(char::is_alphanumeric) && !ahead.starts_with("CHROM") {
                break;
            }
            let line = source.next_line()?.unwrap_or("").to_owned();
            match unquoted(&line).strip_prefix("##") {
                Some(setting) => header.setting(&setting.replace("\"\"", "\"")),
                None if line.contains("CHROM") => header.columns(&line, source)?,
                None => {}
            }
            if header.info.len() + header.format.len() > limits::COLUMNS {
                let problem = format!("the header declares more than the limit of {} keys", limits::COLUMNS);
                return Err(Error::line(source.name(), source.line(), problem));
            }
        }
        header.look_ahead(source.peek(PEEK_BYTES)?);
        if header.samples.is_none() && is_blank(source.peek(64)?) {
            return Err(Error::line(
                source.name(),
                source.line(),
                "the file ends before its #CHROM line; it may be truncated",
            ));
        }
        header.build = header.length_of_1.and_then(Build::with_chromosome_1_of).or(header.build);
        header.find_tumours();
        Ok(header)
    }

    fn columns(&mut self, line: &str, source: &Source) -> Result<()> {
        let cells: Vec<_> = line.trim_end().split('\t').take(MOST_COLUMNS + 1).map(unquoted).collect();
        if cells.len() > MOST_COLUMNS {
            return Err(Error::line(source.name(), source.line(), too_wide()));
        }
        if cells.len() < COLUMNS.len() {
            let problem = format!("a VCF needs the columns {}, separated by tabs", list(COLUMNS));
            return Err(Error::line(source.name(), source.line(), problem));
        }
        self.samples = Some(cells.iter().skip(9).map(|&name| name.to_owned()).collect());
        Ok(())
    }

    fn setting(&mut self, line: &str) {
        let Some((key, value)) = line.split_once('=') else { return };
        let attribute = |name: &str| {
            value.split(['<', ',', '>']).find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
        };
        match (key, attribute("ID")) {
            ("INFO", Some(id)) => {
                let number = match attribute("Number") {
                    Some("A") => Number::PerAlternate,
                    Some("R") => Number::PerAllele,
                    _ => Number::Other,
                };
                self.info.push((id.into(), number));
                self.annotations.extend(Annotation::declared(id, value));
            }
            ("FORMAT", Some(id)) => self.format.push(id.into()),
            ("contig", Some(id)) if Chromosome::new(id).number() == Some(1) => {
                self.length_of_1 = attribute("length").and_then(|length| length.parse().ok());
            }
            ("tumor_sample", _) => self.tumours.push(value.into()),
            ("normal_sample", _) => self.normals.push(value.into()),
            ("PEDIGREE", _) => self.tumours.extend(attribute("Derived").map(Into::into)),
            ("reference" | "assembly" | "VEP" | "SnpEffCmd" | "genome_build", _) => {
                self.build = self.build.or_else(|| Build::parse(value));
            }
            _ => {}
        }
    }

    /// Declares the keys that the first records use.
    fn look_ahead(&mut self, text: &str) {
        let mut info: foldhash::HashSet<String> = self.info.iter().map(|key| key.0.clone()).collect();
        let mut format: foldhash::HashSet<String> = self.format.iter().cloned().collect();
        let whole = if text.len() < PEEK_BYTES {
            text
        } else {
            text.rsplit_once(['\n', '\r']).map_or(text, |parts| parts.0)
        };
        for (index, line) in lines(whole).filter(|line| !line.starts_with('#')).enumerate() {
            let cells: Vec<_> = split(line.trim_end(), b'\t').take(MOST_COLUMNS).map(unquoted).collect();
            let mut in_block = false;
            for (key, value) in info::pairs(cells.get(7).unwrap_or(&"")) {
                in_block = key == "ANNOVAR_DATE" || in_block && key != "ALLELE_END";
                self.has_annovar_af |= in_block && key == "AF";
                if !info.contains(key) && info.insert(key.into()) {
                    self.info.push((key.into(), Number::Other));
                    self.annotations.extend(Annotation::declared(key, ""));
                }
                // VarDict names its tumour in every record.
                if key == "SAMPLE" && index == 0 {
                    self.tumours.push(value.into());
                }
            }
            for key in cells.get(8).into_iter().flat_map(|keys| keys.split(':')) {
                if !format.contains(key) && format.insert(key.into()) {
                    self.format.push(key.into());
                }
            }
            let unnamed = (9..cells.len()).map(|column| format!("sample{}", column - 8));
            self.samples.get_or_insert_with(|| unnamed.collect());
        }
    }

    /// Where no line names a tumour column, the columns' own names may.
    fn find_tumours(&mut self) {
        let samples = self.samples.as_deref().unwrap_or_default();
        self.tumours.retain(|name| samples.contains(name));
        let is = |name: &str, words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word));
        if self.tumours.is_empty() {
            self.tumours.extend(samples.iter().filter(|name| is(name, &["tumor", "tumour"])).cloned());
        }
        let is_normal =
            |name: &&String| self.normals.contains(name) || is(name, &["normal"]) || name.ends_with("-match");
        if self.tumours.is_empty() && samples.len() == 2 && samples.iter().filter(is_normal).count() == 1 {
            self.tumours = samples.iter().filter(|name| !is_normal(name)).cloned().collect();
        }
    }
}

/// The indices of the samples to read. The order of the columns is never taken as a hint.
pub(crate) fn choose_samples(
    file: &str,
    samples: &[String],
    tumours: &[String],
    option: &Samples,
) -> Result<Vec<usize>> {
    let is_chosen = |name: &String| match option {
        Samples::All => true,
        Samples::Named(wanted) => name == wanted,
        Samples::Tumour => samples.len() == 1 || tumours.contains(name),
    };
    let chosen: Vec<_> = (0..samples.len()).filter(|&index| is_chosen(&samples[index])).collect();
    let problem = match option {
        Samples::Named(name) if samples.is_empty() => {
            format!("there is no sample `{name}`; the file has no samples")
        }
        _ if !chosen.is_empty() || samples.is_empty() => return Ok(chosen),
        Samples::Named(name) => format!("there is no sample `{name}`; the file has {}", list(samples)),
        _ => format!(
            "nothing says which of the samples {} is the tumour; name one (--sample NAME) or read all (--sample all)",
            list(samples)
        ),
    };
    Err(Error::file(file, problem))
}
