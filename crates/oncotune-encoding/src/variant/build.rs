use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Table;

/// A version of the human reference genome. Positions mean nothing across builds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Build {
    /// NCBI36, or hg18.
    #[serde(rename = "NCBI36")]
    Ncbi36,
    /// GRCh37, or hg19.
    #[serde(rename = "GRCh37")]
    Grch37,
    /// GRCh38, or hg38.
    #[serde(rename = "GRCh38")]
    Grch38,
    /// T2T-CHM13.
    #[serde(rename = "CHM13")]
    Chm13,
}

/// Each build's name, its number, the words that reveal it and the length of its chromosome 1.
const BUILDS: [(Build, &str, &str, &str, u32); 4] = [
    (Build::Ncbi36, "NCBI36", "36", "ncbi36 hg18 b36 assembly18", 247_249_719),
    (Build::Grch37, "GRCh37", "37", "grch37 hg19 b37 hs37d5 hs37 v37 assembly19", 249_250_621),
    (Build::Grch38, "GRCh38", "38", "grch38 hg38 b38 hs38 hs38dh hs38d1 assembly38", 248_956_422),
    (Build::Chm13, "CHM13", "hs1", "chm13 chm13v2", 248_387_328),
];

impl Build {
    /// The one build that `text` names, such as `hg19`, `37` or the path of a reference.
    pub fn parse(text: &str) -> Option<Self> {
        let is_named = |words: &str| {
            let mut found = text.split(|c: char| !c.is_ascii_alphanumeric());
            found.any(|word| words.split(' ').any(|known| word.eq_ignore_ascii_case(known)))
        };
        let mut named = BUILDS.iter().filter(|row| text.split('.').next() == Some(row.2) || is_named(row.3));
        named.next().filter(|_| named.next().is_none()).map(|row| row.0)
    }

    /// The build of a table of variants, if its file said.
    pub fn of(table: &Table) -> Option<Self> {
        let column = table.column("build").ok()?;
        (0..table.rows()).find_map(|row| column.get(row)).and_then(|name| Self::parse(&name))
    }

    pub(super) fn with_chromosome_1_of(length: u32) -> Option<Self> {
        BUILDS.iter().find(|row| row.4 == length).map(|row| row.0)
    }

    /// The name, such as `GRCh37`.
    pub fn name(self) -> &'static str {
        BUILDS[self as usize].1
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_a_whole_word() {
        for (text, build) in [
            ("37", Some(Build::Grch37)),
            ("GRCh37.p13", Some(Build::Grch37)),
            ("/ref/Homo_sapiens_assembly38.fasta", Some(Build::Grch38)),
            ("/run/ab37f/38/tiny.fa", None),
            ("hg19_lifted_to_hg38.fa", None),
        ] {
            assert_eq!(Build::parse(text), build, "{text}");
        }
    }
}
