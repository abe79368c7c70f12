//! An annotated VCF to the myeloid paper's features, against `bcftools +split-vep` and cyvcf2.
//!
//! The peers only extract the fields. We also interpret them, and print the 14 features beside them.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Bench, Result, Size, with_commas};

/// The first 13 columns of our output, as near as bcftools can print them.
const QUERY: &str = "%CHROM\t%POS\t%REF\t%ALT\t[%SAMPLE]\t%SYMBOL\t%Consequence\t%HGVSp\t%EXON\t[%AF\t%DP]\t%gnomADe_AF\t%CLIN_SIG\n";

const HEADER: &str = r#"##fileformat=VCFv4.2
##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">
##INFO=<ID=MBQ,Number=R,Type=Integer,Description="Median base quality">
##INFO=<ID=POPAF,Number=A,Type=Float,Description="Negative log10 of the population frequency">
##INFO=<ID=TLOD,Number=A,Type=Float,Description="Log10 odds">
##INFO=<ID=CSQ,Number=.,Type=String,Description="Consequence annotations from Ensembl VEP. Format: Allele|Consequence|IMPACT|SYMBOL|Gene|Feature_type|Feature|BIOTYPE|EXON|INTRON|HGVSc|HGVSp|cDNA_position|CDS_position|Protein_position|Amino_acids|Codons|Existing_variation|DISTANCE|STRAND|FLAGS|SYMBOL_SOURCE|HGNC_ID|CANONICAL|TSL|APPRIS|SIFT|PolyPhen|gnomADe_AF|MAX_AF|CLIN_SIG|SOMATIC|PHENO">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads for each allele">
##FORMAT=<ID=AF,Number=A,Type=Float,Description="Allele fraction">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">"#;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for (records, is_zipped) in [(2_000, false), (200_000, true), (1_000_000, false)] {
        let kind = if is_zipped { "bgzipped" } else { "plain" };
        let name = format!("VCF to features, {} simulated records with VEP, {kind}", with_commas(records));
        let Some(case) = bench.case(name, if records < 10_000 { Size::Small } else { Size::Large }) else {
            continue;
        };
        let example = case.example("features")?;
        let (mut vcf, printed) = (case.scratch("calls.vcf"), case.scratch("features.tsv"));
        simulate(&vcf, records)?;
        if is_zipped {
            let zipped = case.scratch("calls.vcf.gz");
            ensure!(
                Command::new("bcftools")
                    .args(["view", "-Oz", "-o"])
                    .args([&zipped, &vcf])
                    .status()?
                    .success()
            );
            vcf = zipped;
        }
        let features = |threads: usize| {
            let mut command = Command::new(&example);
            command.arg(&vcf).env("RAYON_NUM_THREADS", threads.to_string());
            command
        };
        let bcftools = |_| {
            let mut command = Command::new("bcftools");
            command.args(["+split-vep", "--select", "primary", "--format", QUERY]).arg(&vcf);
            command
        };
        case.value("vcf", &vcf)
            .value("printed", &printed)
            .process("oncotune, the `features` example", features, totals)
            .process("bcftools +split-vep", bcftools, totals)
            .python("cyvcf2", "variants.extract")
            .run()?;
    }
    Ok(())
}

/// The missense rows, and the sums of VAF and depth.
fn totals(printed: &str) -> Result<Vec<f64>> {
    let mut totals = vec![0.0; 3];
    for line in printed.lines().filter(|line| !line.starts_with("chrom")) {
        let cells: Vec<_> = line.split('\t').take(11).collect();
        totals[0] += f64::from(cells[6].starts_with("missense"));
        totals[1] += cells[9].parse::<f64>()?;
        totals[2] += cells[10].parse::<f64>()?;
    }
    Ok(totals)
}

/// Tumour-only calls as Mutect2 writes them, each with one to six transcripts.
fn simulate(path: &Path, records: usize) -> Result<()> {
    const RESIDUES: [&str; 8] = ["Ala", "Arg", "Asp", "Gly", "His", "Leu", "Ser", "Val"];
    let (mut out, mut rng) = (BufWriter::new(File::create(path)?), Xoshiro256PlusPlus::seed_from_u64(1));
    writeln!(out, "{HEADER}")?;
    (1..=22).try_for_each(|chromosome| writeln!(out, "##contig=<ID=chr{chromosome}>"))?;
    writeln!(out, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tTUMOR")?;
    for record in 0..records {
        let (chromosome, position, gene) = (1 + record * 22 / records, 10_000 + 97 * record, record / 50);
        let (depth, transcripts) = (rng.gen_range(100..2000), rng.gen_range(1..=6));
        let (reads, canonical, is_indel) =
            (rng.gen_range(3..depth), rng.gen_range(0..transcripts), rng.gen_bool(0.1));
        let (alleles, allele) = if is_indel { ("CA\tC", "-") } else { ("C\tT", "T") };
        let (frequency, clinvar) = match rng.gen_range(0..10) {
            0 => (format!("{:.3e}", rng.gen_range(1e-6..0.4)), "benign&likely_benign"),
            1..4 => (format!("{:.3e}", rng.gen_range(1e-6..1e-3)), ""),
            _ => (String::new(), ""),
        };
        write!(
            out,
            "chr{chromosome}\t{position}\t.\t{alleles}\t.\tPASS\tDP={depth};MBQ=36,37;POPAF=6;TLOD=174.77;CSQ="
        )?;
        for transcript in 0..transcripts {
            let (residue, old) = (rng.gen_range(2..2000), rng.gen_range(0..7));
            let (effect, new) = match rng.gen_range(0..10) {
                0..3 => ("intron_variant", ""),
                _ if is_indel => ("frameshift_variant", "GlnfsTer12"),
                3 => ("stop_gained", "Ter"),
                4..6 => ("synonymous_variant", "%3D"),
                _ => ("missense_variant", RESIDUES[old + 1]),
            };
            let (id, exon) = (gene * 6 + transcript, rng.gen_range(1..=24));
            let coding = match new {
                "" => format!("|{exon}/23|ENST{id:011}.2:c.{}+9C>T||||||", 3 * residue),
                _ => format!(
                    "{exon}/24||ENST{id:011}.2:c.{0}C>T|ENSP{id:011}.1:p.{1}{residue}{new}|{0}|{0}|{residue}|A/V|gCc/gTc",
                    3 * residue,
                    RESIDUES[old]
                ),
            };
            write!(
                out,
                "{}{allele}|{effect}|MODERATE|GENE{gene}|ENSG{gene:011}|Transcript|ENST{id:011}|protein_coding|{coding}\
                 |rs{position}||1||HGNC|HGNC:{gene}|{}|1|P1|tolerated(0.26)|benign(0.01)|{frequency}|{frequency}|{clinvar}||",
                if transcript > 0 { "," } else { "" },
                if transcript == canonical { "YES" } else { "" },
            )?;
        }
        let vaf = f64::from(reads) / f64::from(depth);
        writeln!(out, "\tGT:AD:AF:DP\t0/1:{},{reads}:{vaf:.3}:{depth}", depth - reads)?;
    }
    Ok(out.flush()?)
}
