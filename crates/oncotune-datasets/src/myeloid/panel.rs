//! The paper's 24 genes, with rough places and sizes, and invented changes in them.

use oncotune_encoding::variant::{Consequence, Variant};
use rand::Rng;

pub(super) struct Gene {
    name: &'static str,
    chromosome: &'static str,
    start: u32,
    pub(super) residues: u32,
    exons: u32,
    /// The residue around which its missense drivers gather.
    pub(super) hotspot: u32,
    /// Whether truncating it drives the disease.
    pub(super) suppressor: bool,
    pub(super) driver_share: f64,
}

const fn gene(
    name: &'static str,
    chromosome: &'static str,
    [start, residues, exons, hotspot]: [u32; 4],
    suppressor: bool,
    driver_share: f64,
) -> Gene {
    Gene { name, chromosome, start, residues, exons, hotspot, suppressor, driver_share }
}

pub(super) const PANEL: [Gene; 24] = [
    gene("ASXL1", "20", [30_946_000, 1541, 13, 646], true, 10.0),
    gene("CALR", "19", [13_049_000, 417, 9, 367], true, 3.0),
    gene("CBL", "11", [119_077_000, 906, 16, 380], false, 2.0),
    gene("CEBPA", "19", [33_791_000, 358, 1, 310], true, 2.0),
    gene("CXCR4", "2", [136_872_000, 352, 2, 338], true, 0.5),
    gene("DNMT3A", "2", [25_456_000, 912, 23, 882], true, 12.0),
    gene("EZH2", "7", [148_504_000, 751, 20, 690], true, 3.0),
    gene("FLT3", "13", [28_577_000, 993, 24, 835], false, 3.0),
    gene("GATA2", "3", [128_198_000, 480, 6, 350], true, 1.0),
    gene("IDH1", "2", [209_101_000, 414, 10, 132], false, 2.0),
    gene("IDH2", "15", [90_627_000, 452, 11, 140], false, 3.0),
    gene("JAK2", "9", [4_985_000, 1132, 25, 617], false, 7.0),
    gene("KIT", "4", [55_524_000, 976, 21, 816], false, 1.0),
    gene("KRAS", "12", [25_358_000, 189, 5, 12], false, 2.0),
    gene("MPL", "1", [43_803_000, 635, 12, 515], false, 1.0),
    gene("NPM1", "5", [170_815_000, 294, 11, 288], true, 3.0),
    gene("NRAS", "1", [115_247_000, 189, 5, 12], false, 3.0),
    gene("PTEN", "10", [89_623_000, 403, 9, 130], true, 0.5),
    gene("RUNX1", "21", [36_160_000, 480, 9, 166], true, 5.0),
    gene("SF3B1", "2", [198_256_000, 1304, 25, 700], false, 4.0),
    gene("SRSF2", "17", [74_730_000, 221, 2, 95], false, 5.0),
    gene("TET2", "4", [106_067_000, 2002, 11, 1300], true, 18.0),
    gene("TP53", "17", [7_571_000, 393, 11, 248], true, 7.0),
    gene("WT1", "11", [32_409_000, 517, 10, 462], true, 1.5),
];

const RESIDUES: &[u8] = b"ARNDCQEGHILKMFPSTWYV";
const BASES: &str = "ACGT";
const INTRON_LENGTH: u32 = 1_000;

impl Gene {
    /// A change of this kind at, or for an intron after, this residue.
    pub(super) fn variant(&self, residue: u32, consequence: Consequence, rng: &mut impl Rng) -> Variant {
        let exon = 1 + (residue - 1) * self.exons / self.residues;
        let mut position = self.start + 3 * residue + exon * INTRON_LENGTH + rng.gen_range(0..3);
        if consequence == Consequence::Intron {
            position += INTRON_LENGTH / 2;
        }
        // The reference, and the residue that a base change gives, depend on the place alone.
        let (old, change) = (position as usize % 4, rng.gen_range(1..4));
        let (reference, new) = (&BASES[old..=old], &BASES[(old + change) % 4..][..1]);
        let slot = (residue * 7 + self.residues) as usize;
        let [from, to] = [slot, slot + 1 + (position as usize + 5 * change) % 19]
            .map(|slot| char::from(RESIDUES[slot % 20]));
        let (reference, alternate, protein) = match consequence {
            Consequence::Synonymous => (reference.into(), new.into(), format!("p.{from}{residue}=")),
            Consequence::Missense if rng.gen_bool(0.04) => {
                (format!("{reference}A"), format!("{new}C"), format!("p.{from}{residue}{to}"))
            }
            Consequence::Missense => (reference.into(), new.into(), format!("p.{from}{residue}{to}")),
            Consequence::Nonsense => (reference.into(), new.into(), format!("p.{from}{residue}*")),
            Consequence::Frameshift => {
                (reference.into(), format!("{reference}{new}"), format!("p.{from}{residue}fs"))
            }
            Consequence::Inframe => {
                (format!("{reference}CAG"), reference.into(), format!("p.{from}{residue}del"))
            }
            _ => (reference.to_owned(), new.to_owned(), "p.?".into()),
        };
        let exon = if consequence == Consequence::Intron { 0 } else { exon };
        let variant = Variant::new(self.chromosome, position, &reference, &alternate);
        variant.gene(self.name).consequence(consequence).protein_change(&protein).exon(exon)
    }
}
