use AminoAcid::*;

/// A residue as a protein change names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AminoAcid {
    /// Arginine, `R`.
    Arg,
    /// Histidine, `H`.
    His,
    /// Lysine, `K`.
    Lys,
    /// Aspartic acid, `D`.
    Asp,
    /// Glutamic acid, `E`.
    Glu,
    /// Serine, `S`.
    Ser,
    /// Threonine, `T`.
    Thr,
    /// Asparagine, `N`.
    Asn,
    /// Glutamine, `Q`.
    Gln,
    /// Tryptophan, `W`.
    Trp,
    /// Glycine, `G`.
    Gly,
    /// Proline, `P`.
    Pro,
    /// Alanine, `A`.
    Ala,
    /// Valine, `V`.
    Val,
    /// Isoleucine, `I`.
    Ile,
    /// Leucine, `L`.
    Leu,
    /// Methionine, `M`.
    Met,
    /// Phenylalanine, `F`.
    Phe,
    /// Tyrosine, `Y`.
    Tyr,
    /// Cysteine, `C`.
    Cys,
    /// Selenocysteine, `U`.
    Sec,
    /// A stop codon, `*`.
    Ter,
    /// Any residue, `X`.
    Xaa,
}

/// In the order of the enum.
const CODES: [(AminoAcid, char, &str); 23] = [
    (Arg, 'R', "Arg"),
    (His, 'H', "His"),
    (Lys, 'K', "Lys"),
    (Asp, 'D', "Asp"),
    (Glu, 'E', "Glu"),
    (Ser, 'S', "Ser"),
    (Thr, 'T', "Thr"),
    (Asn, 'N', "Asn"),
    (Gln, 'Q', "Gln"),
    (Trp, 'W', "Trp"),
    (Gly, 'G', "Gly"),
    (Pro, 'P', "Pro"),
    (Ala, 'A', "Ala"),
    (Val, 'V', "Val"),
    (Ile, 'I', "Ile"),
    (Leu, 'L', "Leu"),
    (Met, 'M', "Met"),
    (Phe, 'F', "Phe"),
    (Tyr, 'Y', "Tyr"),
    (Cys, 'C', "Cys"),
    (Sec, 'U', "Sec"),
    (Ter, '*', "Ter"),
    (Xaa, 'X', "Xaa"),
];

/// The lower triangle of Table 2 in Grantham (1974), in the order of the enum.
const GRANTHAM: [&[u8]; 20] = [
    &[],
    &[29],
    &[26, 32],
    &[96, 81, 101],
    &[54, 40, 56, 45],
    &[110, 89, 121, 65, 80],
    &[71, 47, 78, 85, 65, 58],
    &[86, 68, 94, 23, 42, 46, 65],
    &[43, 24, 53, 61, 29, 68, 42, 46],
    &[101, 115, 110, 181, 152, 177, 128, 174, 130],
    &[125, 98, 127, 94, 98, 56, 59, 80, 87, 184],
    &[103, 77, 103, 108, 93, 74, 38, 91, 76, 147, 42],
    &[112, 86, 106, 126, 107, 99, 58, 111, 91, 148, 60, 27],
    &[96, 84, 97, 152, 121, 124, 69, 133, 96, 88, 109, 68, 64],
    &[97, 94, 102, 168, 134, 142, 89, 149, 109, 61, 135, 95, 94, 29],
    &[102, 99, 107, 172, 138, 145, 92, 153, 113, 61, 138, 98, 96, 32, 5],
    &[91, 87, 95, 160, 126, 135, 81, 142, 101, 67, 127, 87, 84, 21, 10, 15],
    &[97, 100, 102, 177, 140, 155, 103, 158, 116, 40, 153, 114, 113, 50, 21, 22, 28],
    &[77, 83, 85, 160, 122, 144, 92, 143, 99, 37, 147, 110, 112, 55, 33, 36, 36, 22],
    &[180, 174, 202, 154, 170, 112, 149, 139, 154, 215, 159, 169, 195, 192, 198, 198, 196, 205, 194],
];

impl AminoAcid {
    /// The residue with this one-letter code, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        let letter = letter.to_ascii_uppercase();
        CODES.iter().find(|code| code.1 == letter).map(|code| code.0)
    }

    /// The residue with this three-letter code, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let &[a, b, c] = name.as_bytes() else { return None };
        let name = [a.to_ascii_uppercase(), b.to_ascii_lowercase(), c.to_ascii_lowercase()];
        CODES.iter().find(|code| code.2.as_bytes() == name).map(|code| code.0)
    }

    /// The one-letter code.
    pub fn letter(self) -> char {
        CODES[self as usize].1
    }

    /// Grantham's distance, from 5 (Ile and Leu) to 215 (Cys and Trp), or 0 to the same residue.
    /// It exists for the 20 standard residues only.
    ///
    /// The values are the published table's (Science 185:862, 1974). The formula in that paper
    /// differs from its table in 45 of the 190 pairs.
    pub fn grantham(self, other: Self) -> Option<u8> {
        let (a, b) = (self as usize, other as usize);
        Some(GRANTHAM.get(a.max(b))?.get(a.min(b)).copied().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_follow_the_enum() {
        for (residue, letter, name) in CODES {
            assert_eq!(residue.letter(), letter);
            assert_eq!(AminoAcid::from_letter(letter.to_ascii_lowercase()), Some(residue));
            assert_eq!(AminoAcid::from_name(&name.to_uppercase()), Some(residue));
        }
    }

    #[test]
    fn grantham_is_the_published_table() {
        let total: u32 = GRANTHAM.iter().flat_map(|row| row.iter()).map(|&d| u32::from(d)).sum();
        assert_eq!(total, 18_994);
        for (a, b, distance) in [(Ile, Leu, 5), (Cys, Trp, 215), (Asp, Trp, 181), (Val, Glu, 121)] {
            assert_eq!((a.grantham(b), b.grantham(a)), (Some(distance), Some(distance)));
        }
        assert_eq!(Ala.grantham(Ala), Some(0));
        assert_eq!((Sec.grantham(Gly), Arg.grantham(Ter)), (None, None));
    }
}
