//! The values in INFO that belong to one allele.

use foldhash::HashMap;

use super::header::Number;
use crate::variant::read::{interpreter::Interpreter, role::Role};

/// The keys and values of an INFO column. A flag's value is `1`.
pub(super) fn pairs(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(';');
        if matches!(rest, "" | ".") {
            return None;
        }
        // Ion Reporter does not escape what it puts in FUNC.
        let skipped = if rest.starts_with("FUNC=[") { rest.find("}]").unwrap_or(0) } else { 0 };
        let end = memchr::memchr(b';', &rest.as_bytes()[skipped..]).map_or(rest.len(), |at| skipped + at);
        let pair;
        (pair, rest) = rest.split_at(end);
        Some(
            pair.bytes()
                .position(|byte| byte == b'=')
                .map_or((pair, "1"), |at| (&pair[..at], &pair[at + 1..])),
        )
    })
}

/// The keys of the caller, which stand before ANNOVAR's blocks.
pub(super) fn callers_pairs(info: &str) -> impl Iterator<Item = (&str, &str)> {
    pairs(info).take_while(|pair| pair.0 != "ANNOVAR_DATE")
}

/// The alternate allele with this index from 0, of so many.
#[derive(Clone, Copy)]
pub(super) struct Allele {
    pub index: usize,
    pub of: usize,
}

impl Allele {
    /// The allele's item in a list. `None` if the list has the wrong length, as after a careless split.
    pub(super) fn item(self, list: &str, number: Number) -> Option<&str> {
        let offset = match number {
            Number::PerAlternate if self.of > 1 => 0,
            Number::PerAllele => 1,
            _ => return Some(list),
        };
        match list.split(',').count() {
            items if items == self.of + offset => list.split(',').nth(self.index + offset),
            _ => (list == ".").then_some(""),
        }
    }
}

/// Where each INFO key's value goes.
#[derive(Clone)]
pub(super) struct Info {
    /// `None` for a key whose value is never looked at.
    pub keys: HashMap<String, Option<(usize, Number)>>,
    /// The slot of an `AF` inside an ANNOVAR block, which is gnomAD's.
    pub annovar_af: Option<usize>,
}

impl Info {
    /// Puts the allele's values into their cells, and gives the value of the key `annotation`.
    pub(super) fn fill<'a>(
        &mut self,
        info: &'a str,
        allele: Allele,
        annotation: &str,
        cells: &mut [&'a str],
        interpreter: &mut Interpreter,
    ) -> &'a str {
        // ANNOVAR repeats its keys in one block per allele.
        let (mut blocks, mut in_block, mut own_block) = (0, false, Vec::new());
        let (mut entries, mut clinvar_alleles) = ("", None);
        for (key, value) in pairs(info) {
            match key {
                "ANNOVAR_DATE" => (blocks, in_block) = (blocks + 1, true),
                "ALLELE_END" => in_block = false,
                "CLNALLE" => clinvar_alleles = Some(value),
                _ if key == annotation => entries = value,
                _ => {}
            }
            let target = match self.keys.get(key) {
                _ if in_block && key == "AF" => self.annovar_af.map(|slot| (slot, Number::Other)),
                Some(&target) => target,
                None => self.meet(key, interpreter),
            };
            let Some((slot, number)) = target else { continue };
            if in_block {
                if blocks == allele.index + 1 && value != "." {
                    own_block.push((slot, value));
                }
                continue;
            }
            // SnpSift leaves out the alleles that dbNSFP lacks, so its lists cannot be mapped back.
            let is_mappable = allele.of == 1 || !key.starts_with("dbNSFP_");
            cells[slot] = allele.item(value, number).filter(|_| is_mappable).unwrap_or_else(|| {
                interpreter.doubt(
                    "had an INFO list that cannot be matched to its alleles, which is left missing",
                    key,
                );
                ""
            });
        }
        if blocks == 0 || blocks == allele.of {
            own_block.into_iter().rev().for_each(|(slot, value)| cells[slot] = value);
        } else {
            interpreter.doubt(super::UNANNOTATED, "ANNOVAR_DATE");
        }
        if let Some(alleles) = clinvar_alleles {
            // ClinVar's old VCF has a group of values for each allele that CLNALLE lists.
            let group = alleles.split(',').position(|number| number.parse() == Ok(allele.index + 1));
            for &slot in [Role::Clinvar, Role::Stars].iter().flat_map(|&role| interpreter.binding.slots(role))
            {
                cells[slot] = group.and_then(|group| cells[slot].split(',').nth(group)).unwrap_or("");
            }
        }
        entries
    }

    /// A key that neither the header nor the first records had. It has no column to go to.
    fn meet(&mut self, key: &str, interpreter: &mut Interpreter) -> Option<(usize, Number)> {
        if interpreter.reader.keeps(key) || super::is_annotation(key) {
            interpreter.doubt("had an INFO key that the header does not declare, which is not read", key);
        } else if self.keys.len() < crate::limits::COLUMNS {
            self.keys.insert(key.into(), None);
        }
        None
    }
}
