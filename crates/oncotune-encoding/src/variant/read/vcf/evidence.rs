//! Genotype, VAF and depth, as each caller writes them. The keys tell the callers apart, so a file
//! that merges several needs no special care.

use smallvec::SmallVec;

use crate::{
    Result,
    variant::read::{
        Skip,
        interpreter::{Interpreter, Reads},
        role::Role,
        value::{self, split_short},
    },
};

/// Keys that state the fraction: Mutect2, VarDict, Torrent, LoFreq; Pisces; VarScan2; DeepVariant; MuTect.
const FRACTIONS: [&str; 5] = ["AF", "VF", "FREQ", "VAF", "FA"];

/// Keys that count the allele's reads.
const COUNTS: [&str; 6] = ["FAO", "AD", "AO", "VD", "TIR", "AU"];

/// Keys that give the depth.
const DEPTHS: [&str; 2] = ["DP", "DPI"];

/// INFO keys that show INFO to be about one sample's reads: LoFreq, Torrent and FreeBayes, VarDict.
/// Elsewhere INFO's `AF` is a share of genotypes or of a population.
const READS_IN_INFO: [&str; 6] = ["DP4", "FAO", "AO", "VD", "VAF", "VF"];

/// Which of the canonical columns `vaf` and `depth` a file with these keys can fill.
pub(super) fn columns(has: impl Fn(&str) -> bool, has_samples: bool) -> impl Iterator<Item = &'static str> {
    let any = |keys: &[&str]| keys.iter().any(|key| has(key));
    let vaf = if has_samples { any(&FRACTIONS) || any(&COUNTS) } else { any(&READS_IN_INFO) };
    let depth = any(&DEPTHS) || has_samples && (any(&COUNTS) || has("VF"));
    [("vaf", vaf), ("depth", depth)].into_iter().filter(|column| column.1).map(|column| column.0)
}

/// One sample's keys and values in one record.
pub(crate) struct Evidence<'a> {
    pairs: Vec<(&'a str, &'a str)>,
    /// The alleles that the genotype names, where 0 is the reference.
    genotype: Option<SmallVec<[u32; 4]>>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn of_sample(
        format: &'a str,
        sample: &'a str,
        alternates: usize,
        interpreter: &Interpreter,
    ) -> Result<Self> {
        let mut values = split_short(sample, b':');
        let mut pairs = Vec::with_capacity(16);
        pairs.extend(split_short(format, b':').zip(&mut values));
        if values.next().is_some() || sample.is_empty() {
            return Err(interpreter.cell_error("FORMAT", format, "does not list the sample's values"));
        }
        let Some(&(_, text)) = pairs.iter().find(|pair| pair.0 == "GT") else {
            return Ok(Self { pairs, genotype: None });
        };
        let mut genotype = SmallVec::new();
        for allele in text.split(['/', '|']).filter(|allele| !matches!(*allele, "" | ".")) {
            match allele.parse() {
                Ok(index) if index as usize <= alternates => genotype.push(index),
                _ => {
                    return Err(interpreter.cell_error("GT", text, "names an allele that ALT does not list"));
                }
            }
        }
        Ok(Self { pairs, genotype: Some(genotype) })
    }

    /// For a file without samples.
    pub(super) fn of_info(info: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut pairs = Vec::with_capacity(16);
        pairs.extend(info);
        if !pairs.iter().any(|pair| READS_IN_INFO.contains(&pair.0)) {
            pairs.retain(|pair| pair.0 == "DP");
        }
        Self { pairs, genotype: None }
    }

    /// Pisces' forerunner keeps its one sample's depth in INFO.
    pub(super) fn borrow_depth(&mut self, info: impl FnOnce() -> Option<&'a str>) {
        if self.get("VF").is_some() && self.pairs.iter().all(|pair| pair.0 != "DP") {
            self.pairs.extend(info().map(|depth| ("DP", depth)));
        }
    }

    #[inline]
    pub(super) fn get(&self, key: &str) -> Option<&'a str> {
        // Keys are too short to be worth a call to `memcmp`.
        let is_key = |other: &str| other.len() == key.len() && other.bytes().eq(key.bytes());
        self.pairs.iter().find(|pair| is_key(pair.0)).map(|pair| pair.1).filter(|&value| value != ".")
    }

    /// Why the genotype names no alternate allele, if it names none.
    pub(crate) fn no_variant(&self) -> Option<Skip> {
        match self.genotype.as_ref()?.iter().max() {
            None => Some(Skip::NoCall),
            Some(0) => Some(Skip::ReferenceCall),
            Some(_) => None,
        }
    }

    /// Whether the alternate allele with this index from 0 is called. Without a genotype, all are.
    pub(crate) fn calls(&self, allele: usize) -> bool {
        self.genotype.as_ref().is_none_or(|genotype| genotype.contains(&(allele as u32 + 1)))
    }

    /// A stated fraction outranks one computed from counts.
    pub(crate) fn reads(
        &self,
        reference: &str,
        alternates: &[&str],
        allele: usize,
        interpreter: &Interpreter,
    ) -> Result<Reads> {
        if self.pairs.is_empty() {
            return Ok(Reads::default());
        }
        // VarScan2 and Pisces give one value however many alleles there are: it is the called one's, if one is.
        let is_only = (self.get("FREQ").is_some() || self.get("VF").is_some())
            && (0..alternates.len()).all(|other| self.calls(other) == (other == allele));
        let numbers = Numbers { evidence: self, alternates: alternates.len(), allele, is_only, interpreter };
        // Torrent's AF is a share of the flow evaluator's depth. Strelka's `FDP` counts discarded reads.
        let flow_depth = if self.get("FAO").is_some() { numbers.count("FDP", 0)? } else { None };
        let mut depth = flow_depth;
        for key in DEPTHS {
            depth = depth.or(numbers.count(key, 0)?);
        }
        let stated = if interpreter.binding.has(Role::Vaf) { None } else { numbers.fraction()? };
        if stated.is_some() && depth.is_some() {
            return Ok(Reads { vaf: stated, depth });
        }
        let share = numbers.share(reference, alternates[allele], depth)?;
        let computed = share.filter(|&(part, total)| total > 0 && part <= total);
        Ok(Reads {
            vaf: stated.or(computed.map(|(part, total)| f64::from(part) / f64::from(total))),
            depth: depth.or(share.map(|share| share.1)),
        })
    }
}

/// Reads the numbers that belong to one allele.
struct Numbers<'a> {
    evidence: &'a Evidence<'a>,
    alternates: usize,
    allele: usize,
    is_only: bool,
    interpreter: &'a Interpreter,
}

impl Numbers<'_> {
    fn items(&self, key: &str) -> usize {
        self.list(key).count()
    }

    /// Some mergers escape the commas of a list.
    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        let mut rest = self.evidence.get(key);
        std::iter::from_fn(move || {
            let list = rest?;
            let comma = (0..list.len()).find_map(|at| match list.as_bytes()[at..] {
                [b',', ..] => Some((at, at + 1)),
                [b'%', b'2', b'C', ..] => Some((at, at + 3)),
                _ => None,
            });
            rest = comma.map(|(_, next)| &list[next..]);
            Some(comma.map_or(list, |(end, _)| &list[..end]))
        })
    }

    fn parse(&self, key: &str, text: &str) -> Result<Option<u32>> {
        value::reads(text, self.interpreter.decimal_mark())
            .map_err(|problem| self.interpreter.cell_error(key, text, problem))
    }

    fn count(&self, key: &str, index: usize) -> Result<Option<u32>> {
        self.list(key).nth(index).map_or(Ok(None), |text| self.parse(key, text))
    }

    /// The allele's item in a list of one per alternate allele.
    fn own(&self, key: &str) -> Result<Option<u32>> {
        if self.items(key) == self.alternates { self.count(key, self.allele) } else { Ok(None) }
    }

    fn sum(&self, key: &str, items: std::ops::Range<usize>) -> Result<Option<u32>> {
        let counts = self.list(key).take(items.end).skip(items.start).map(|text| self.parse(key, text));
        Ok(counts.collect::<Result<Vec<_>>>()?.into_iter().flatten().reduce(u32::saturating_add))
    }

    fn fraction(&self) -> Result<Option<f64>> {
        for key in FRACTIONS {
            let Some(list) = self.evidence.get(key) else { continue };
            let text = match self.items(key) {
                // VarScan2 follows the locale: `12,5%`.
                2 if (self.alternates == 1 || self.is_only) && list.matches('%').count() == 1 => list,
                1 if self.is_only => list,
                items if items == self.alternates => self.list(key).nth(self.allele).unwrap_or(""),
                _ => continue,
            };
            let unit = self.interpreter.unit;
            match value::frequency(text, unit)
                .map_err(|problem| self.interpreter.cell_error(key, text, problem))?
            {
                None => continue,
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    /// The allele's reads, and the reads that they are a share of.
    fn share(&self, reference: &str, alternate: &str, depth: Option<u32>) -> Result<Option<(u32, u32)>> {
        let against = |own: Option<u32>, other: Option<u32>| {
            own.zip(other).map(|(own, other)| (own, own.saturating_add(other)))
        };
        let tier_1 = |base: &str| self.count(&format!("{}U", base.to_ascii_uppercase()), 0);
        let depths = self.items("AD");
        let shares = [
            // Torrent's flow evaluator.
            self.own("FAO")?.zip(self.count("FDP", 0)?),
            // VarScan2, whose AD is the allele's count alone.
            against(self.own("AD")?, self.count("RD", 0)?.filter(|_| self.items("RD") == 1)),
            // VarDict.
            self.own("VD")?.zip(depth),
            // GATK and most others: the reference first.
            self.count("AD", self.allele + 1)?
                .zip(self.sum("AD", 0..depths)?)
                .filter(|_| depths == self.alternates + 1 && self.items("AO") == 0),
            // FreeBayes, and Torrent's raw counts.
            self.own("AO")?.zip(self.count("DP", 0)?),
            against(self.own("AO")?, self.count("RO", 0)?),
            // Pisces leaves the reference out for a genotype of two alternate alleles.
            self.own("AD")?.zip(depth),
            // Strelka2.
            against(self.count("TIR", 0)?, self.count("TAR", 0)?),
            against(tier_1(alternate)?, tier_1(reference)?),
            // LoFreq: forward and reverse, for the reference and then the allele.
            self.sum("DP4", 2..4)?.zip(self.sum("DP4", 0..4)?).filter(|_| self.alternates == 1),
        ];
        Ok(shares.into_iter().flatten().next())
    }
}
