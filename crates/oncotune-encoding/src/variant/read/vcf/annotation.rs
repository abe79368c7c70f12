//! INFO keys that hold one entry per allele and transcript.

use std::ops::Range;

use smallvec::SmallVec;

use super::entries::Entries;
use crate::{
    Result,
    variant::{
        Consequence,
        call::BaseChange,
        read::{
            binding::Binding,
            interpreter::Interpreter,
            role::{Names, Role},
            transcript,
        },
    },
};

/// In order of preference, for a file that has several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Style {
    /// `a|b|c,a|b|c`, with alleles trimmed.
    Vep,
    /// The same, with alleles as written.
    SnpEff,
    /// `[{'key':'value'},{...}]`.
    IonReporter,
    /// `effect(a|b|c),effect(a|b|c)`.
    OldSnpEff,
}

const ANN: &str = "Allele|Annotation|Annotation_Impact|Gene_Name|Gene_ID|Feature_Type|Feature_ID|\
                   Transcript_BioType|Rank|HGVS.c|HGVS.p|cDNA.pos|CDS.pos|AA.pos|Distance|ERRORS";
const EFF: &str = "Effect|Effect_Impact|Functional_Class|Codon_Change|Amino_Acid_Change|Amino_Acid_Length|\
                   Gene_Name|Transcript_BioType|Gene_Coding|Transcript_ID|Exon_Rank|Genotype";
const FUNC: &str = "gene|transcript|location|exon|function|coding|protein|codon|sift|polyphen|grantham|gt|\
                    origPos|origRef|origAlt|normalizedPos|normalizedRef|normalizedAlt|oncomineGeneClass|\
                    oncomineVariantClass|CLNSIG1|CLNREVSTAT1|CLNACC1|CLNID1";

/// The fields that say which allele an entry is about.
pub(super) const ALLELES: &Names = &[
    (Role::Allele, "allele origalt genotype"),
    (Role::AlleleNumber, "allelenum"),
    (Role::MinimalAlt, "normalizedalt"),
];

/// One annotator's key and the fields of its entries.
#[derive(Debug, Clone)]
pub(super) struct Annotation {
    pub style: Style,
    pub key: String,
    pub fields: Vec<String>,
    slots: Range<usize>,
    /// The fields that are read of every entry, and of those that may be chosen.
    marks: Vec<usize>,
    used: Vec<usize>,
    entries: Entries,
}

/// A record's alleles, and the index of the one that is being read.
pub(super) struct Site<'a> {
    pub reference: &'a str,
    pub alternates: &'a [&'a str],
    pub allele: usize,
}

impl Annotation {
    /// The annotation that an INFO key with this definition holds, if any. VEP can write under any key.
    pub(super) fn declared(key: &str, definition: &str) -> Option<Self> {
        let listed =
            definition.split_once("Format:").map(|parts| parts.1.trim_matches([' ', '"', '\'', '>']));
        let is_vep = |fields: &str| {
            key == "CSQ" || definition.contains("VEP") || fields.starts_with("Allele|Consequence")
        };
        let (style, fields) = match (key, listed) {
            ("EFF", _) => (Style::OldSnpEff, EFF),
            (_, Some(fields)) if is_vep(fields) => (Style::Vep, fields.split('"').next()?),
            ("ANN", _) => (Style::SnpEff, ANN),
            ("FUNC", _) => (Style::IonReporter, FUNC),
            _ => return None,
        };
        Some(Self {
            style,
            key: key.into(),
            fields: fields.split('|').map(|name| name.trim().into()).collect(),
            slots: 0..0,
            marks: Vec::new(),
            entries: Entries::default(),
            used: Vec::new(),
        })
    }

    /// Says where the fields' slots start, and so which of an entry's fields are worth splitting off.
    pub(super) fn placed(mut self, start: usize, binding: &Binding) -> Self {
        use Role::*;
        self.slots = start..start + self.fields.len();
        let needed = |is_needed: &dyn Fn(usize) -> bool| {
            (0..self.fields.len()).filter(|field| is_needed(start + field)).collect()
        };
        let marks = [Allele, AlleleNumber, MinimalAlt, Pick, Mane, Canonical];
        self.marks = needed(&|slot| marks.iter().any(|&role| binding.slots(role).contains(&slot)));
        self.used = needed(&|slot| binding.is_used(slot));
        self
    }

    /// Puts the fields of the allele's chosen entry into their cells, and says whether it has one.
    pub(super) fn choose<'a>(
        &mut self,
        text: &'a str,
        site: &Site<'_>,
        cells: &mut [&'a str],
        interpreter: &Interpreter,
    ) -> Result<bool> {
        let binding = &interpreter.binding;
        self.entries.find(text, if self.style == Style::IonReporter { b'{' } else { b',' });
        let (mut entries, mut abouts) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
        for entry in self.entries.iter() {
            match self.entries.get(text, entry.clone()) {
                "" | "." | "[" | "[]" => continue,
                whole if !self.is_complete(whole, entry.len()) => {
                    let problem = format!("does not have the {} fields that it should", self.fields.len());
                    return Err(interpreter.cell_error(&self.key, whole, &problem));
                }
                _ => self.fill(text, &entry, &self.marks, cells),
            }
            let get = |role| binding.get(role, cells);
            abouts.push([get(Role::Allele), get(Role::AlleleNumber), get(Role::MinimalAlt)]);
            entries.push((entry, transcript::marks(get)));
        }
        let (is_about, mut abouts) = (self.matcher(site, &abouts), abouts.iter());
        entries.retain(|_| abouts.next().is_some_and(|&about| is_about(about)));
        let mut filled = None;
        let chosen = transcript::choose(&entries, |entry| {
            self.fill(text, filled.insert(entry.clone()), &self.used, cells);
            transcript::rank(|role| binding.get(role, cells))
        });
        match chosen {
            None => cells[self.slots.clone()].fill(""),
            Some(entry) if chosen != filled.as_ref() => self.fill(text, entry, &self.used, cells),
            Some(_) => {}
        }

        // SnpEff's rank counts introns for a variant in one.
        if matches!(self.style, Style::SnpEff | Style::OldSnpEff) {
            let effect = binding.get(Role::Consequence, cells);
            let is_exonic = |class: Consequence| {
                class.is_coding() || matches!(class, Consequence::Utr | Consequence::NonCoding)
            };
            if !Consequence::parse(effect).is_some_and(is_exonic) {
                binding.slots(Role::Exon).iter().for_each(|&slot| cells[slot] = "");
            }
        }
        Ok(chosen.is_some())
    }

    fn is_complete(&self, entry: &str, parts: usize) -> bool {
        match self.style {
            Style::Vep => parts == self.fields.len(),
            // Some tools drop SnpEff's empty last fields.
            Style::SnpEff => parts > 10,
            Style::OldSnpEff => entry.contains('(') && entry.ends_with(')'),
            Style::IonReporter => entry.contains('}'),
        }
    }

    /// Fills the cells of these `fields` of the entry, or more.
    #[inline(always)]
    fn fill<'a>(&self, text: &'a str, entry: &Range<usize>, fields: &[usize], cells: &mut [&'a str]) {
        let cells = &mut cells[self.slots.clone()];
        if !matches!(self.style, Style::Vep | Style::SnpEff) {
            return self.fill_all(self.entries.get(text, entry.clone()), cells);
        }
        for &field in fields {
            let at = entry.start + field;
            cells[field] = if at < entry.end { self.entries.get(text, at..at + 1) } else { "" };
        }
    }

    /// For the styles whose entries are more than fields between bars.
    fn fill_all<'a>(&self, entry: &'a str, cells: &mut [&'a str]) {
        cells.fill("");
        if self.style == Style::IonReporter {
            let mut rest = entry;
            while let Some((key, value, tail)) = quoted_pair(rest) {
                if let Some(index) = self.fields.iter().position(|field| field == key) {
                    cells[index] = value;
                }
                rest = tail;
            }
        } else if let Some((effect, rest)) = entry.trim_end_matches(')').split_once('(') {
            let mut parts: Vec<_> = [effect].into_iter().chain(rest.split('|')).collect();
            // Before SnpEff 3 there was no length of the protein.
            if parts.len() == 10 {
                parts.insert(5, "");
            }
            cells.iter_mut().zip(parts).for_each(|(cell, part)| *cell = part);
            // `p.Glu429Ala/c.1286A>C`, or `L57` for a synonymous change.
            let change = cells[4].split('/').find(|change| !change.starts_with(['c', 'n'])).unwrap_or("");
            cells[4] = if cells[2] == "SILENT" && !change.starts_with("p.") { "p.(=)" } else { change };
        }
    }

    /// Tests an entry's allele, allele number and normalised allele. `all` holds every entry's.
    fn matcher<'a>(&self, site: &'a Site<'a>, all: &[[&'a str; 3]]) -> impl Fn([&str; 3]) -> bool + use<'a> {
        let (style, number, is_lone) = (self.style, site.allele + 1, site.alternates.len() == 1);
        let written = site.alternates[site.allele];
        let name = if style == Style::Vep { vep_name(site, all) } else { Some(written) };
        move |[allele, allele_number, minimal]| match style {
            // A number is stale once the record has been split, which leaves one ALT.
            Style::Vep if !allele_number.is_empty() && !is_lone => allele_number.parse() == Ok(number),
            Style::IonReporter if is_lone || allele.is_empty() && minimal.is_empty() => true,
            Style::IonReporter if !site.alternates.contains(&allele) => {
                let is_it = |other: &&&str| transcript::minimal(site.reference, other).1 == minimal;
                is_it(&&written) && site.alternates.iter().filter(is_it).count() == 1
            }
            Style::OldSnpEff if allele.parse() == Ok(number) => true,
            _ if allele.is_empty() => is_lone,
            _ => name.is_some_and(|name| name.eq_ignore_ascii_case(allele)),
        }
    }
}

/// The text by which VEP's entries name the allele.
fn vep_name<'a>(site: &Site<'a>, all: &[[&'a str; 3]]) -> Option<&'a str> {
    let Site { reference, alternates, allele } = *site;
    let dash = |bases: &'a str| if bases.is_empty() { "-" } else { bases };
    if alternates.len() == 1
        && reference.len() == alternates[0].len()
        && all.iter().any(|entry| entry[0] == alternates[0])
    {
        return Some(alternates[0]);
    }
    let first = |bases: &str| bases.bytes().next().map(|base| base.to_ascii_uppercase());
    let real = || alternates.iter().filter(|&&other| other != "*");
    let is_indel = real().any(|other| other.len() != reference.len());
    let cut = usize::from(is_indel && real().all(|other| first(other) == first(reference)));
    let trimmed = |bases: &'a str| dash(bases.get(cut..).unwrap_or(bases));
    let minimal =
        |bases: &'a str| BaseChange::new(reference, bases).map_or(bases, |change| dash(change.added));

    // Which spelling VEP uses depends on its version and options, but it is the same for the whole record.
    let spellings: [&dyn Fn(&'a str) -> &'a str; 3] = [&trimmed, &minimal, &|bases| bases];
    let is_named = |name: &str| all.iter().any(|entry| entry[0].eq_ignore_ascii_case(name));
    let named = |spell: &&dyn Fn(&'a str) -> &'a str| {
        alternates.iter().filter(|&&other| is_named(spell(other))).count()
    };
    let spell = spellings.into_iter().rev().max_by_key(named).filter(|spell| named(spell) > 0);
    match spell {
        Some(spell) => {
            let name = spell(alternates[allele]);
            (alternates.iter().filter(|&&other| spell(other) == name).count() == 1).then_some(name)
        }
        // A lone indel that VEP has shifted along a repeat.
        None => all
            .first()
            .map(|entry| entry[0])
            .filter(|&name| is_indel && alternates.len() == 1 && all.iter().all(|entry| entry[0] == name)),
    }
}

/// Splits off the next `'key':'value'`. A value may hold commas and apostrophes.
fn quoted_pair(text: &str) -> Option<(&str, &str, &str)> {
    let quote = text.chars().find(|c| matches!(c, '\'' | '"'))?;
    let (key, rest) = text.split_once(quote)?.1.split_once(quote)?;
    let rest = rest.split_once(quote)?.1;
    let ends = |&(at, _): &(usize, &str)| {
        let tail = rest[at + 1..].trim_start();
        tail.starts_with('}')
            || tail.strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(quote))
    };
    let (end, _) = rest.match_indices(quote).find(ends)?;
    Some((key, &rest[..end], &rest[end + 1..]))
}
