use std::fmt;

use crate::read::notation::any_number;

/// A human chromosome, whatever its spelling, or another contig.
///
/// ```
/// use oncotune_encoding::variant::Chromosome;
///
/// assert_eq!(Chromosome::new("chr7"), Chromosome::new("7"));
/// assert_eq!(Chromosome::new("chrM").to_string(), "MT");
/// assert_eq!(Chromosome::new("X").number(), Some(23));
/// assert_eq!(Chromosome::new("chr7_KI270803v1_alt").number(), None);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Chromosome(Name);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Name {
    Numbered(u8),
    Contig(Box<str>),
}

const NAMES: [&str; 25] = [
    "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16", "17", "18", "19",
    "20", "21", "22", "X", "Y", "MT",
];

impl Chromosome {
    /// Reads `7`, `chr7`, `NC_000007.14` and the like. Any other name is a contig of its own.
    pub fn new(name: &str) -> Self {
        let name = name.trim();
        let bare = match name.split_at_checked(3) {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case("chr") && !rest.is_empty() => rest,
            _ => name,
        };
        let number = match bare {
            "X" | "x" => Some(23),
            "Y" | "y" => Some(24),
            "M" | "m" | "MT" | "Mt" | "mt" | "NC_012920.1" => Some(25),
            _ => match bare.strip_prefix("NC_0000") {
                Some(accession) => accession.split('.').next().and_then(|number| number.parse().ok()),
                // pandas writes `7.0` in a column with gaps.
                None => bare
                    .parse()
                    .ok()
                    .or_else(|| any_number(bare).filter(|x| x.fract() == 0.0).map(|x| x as u8)),
            },
        };
        Self(
            number.filter(|n| (1..=25).contains(n)).map_or_else(|| Name::Contig(bare.into()), Name::Numbered),
        )
    }

    /// 1 to 22, then 23 for X, 24 for Y and 25 for the mitochondrion. Other contigs have none.
    pub fn number(&self) -> Option<u8> {
        match self.0 {
            Name::Numbered(number) => Some(number),
            Name::Contig(_) => None,
        }
    }

    /// The name without `chr`.
    pub fn name(&self) -> &str {
        match &self.0 {
            Name::Numbered(number) => NAMES[usize::from(number - 1)],
            Name::Contig(name) => name,
        }
    }
}

impl fmt::Display for Chromosome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_chromosome_are_equal() {
        for (names, number) in [
            ("7 chr7 Chr7 CHR7 07 7.0 7,00 7E+00 ７ NC_000007.13", 7),
            ("X chrX x 23 chr23 NC_000023.11", 23),
            ("M MT chrM chrMT NC_012920.1", 25),
        ] {
            for name in names.split(' ') {
                assert_eq!(Chromosome::new(name), Chromosome(Name::Numbered(number)), "{name}");
            }
        }
        for name in ["chr7_KI270803v1_alt", "chr7q", "0", "70", "chr", "é7é"] {
            assert_eq!(Chromosome::new(name).number(), None, "{name}");
        }
    }
}
