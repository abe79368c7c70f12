use crate::variant::{Build, PAPER_FEATURES, VafUnit, VariantReader, paper_features, with_paper_features};
use crate::write::TsvWriter;

use super::{assert_noted, assert_refused, cells, read, rows};

fn vafs(name: &str, values: &[&str]) -> String {
    format!(
        "gene pos {name}\n{}",
        values.iter().map(|value| format!("TET2 100 {value}\n")).collect::<String>()
    )
}

#[test]
fn the_vaf_unit_is_decided_once_for_the_file() {
    assert_eq!(rows(&vafs("VAF", &["0.8", "45", "1"]), "vaf"), ["0.008", "0.45", "0.01"]);
    assert_eq!(rows(&vafs("VAF", &["0.8", "NA", "1"]), "vaf"), ["0.8", "_", "1"]);
    assert_eq!(rows(&vafs("VAF~(%)", &["0.8", "0.5"]), "vaf"), ["0.008", "0.005"]);
    assert_eq!(rows(&vafs("VAF", &["0,8%", "12~%"]), "vaf"), ["0.008", "0.12"]);

    let reader = VariantReader::new();
    let one_slip = vafs("VAF", &[&["0.4"; 200][..], &["4.5"]].concat());
    assert_refused(read(&reader, &one_slip), "line 202, column `VAF`: `4.5` is a percentage");
    assert_eq!(
        cells(&read(&reader.clone().vaf_unit(VafUnit::Percent), &one_slip).unwrap(), "vaf")[0],
        "0.004"
    );
    assert_refused(read(&reader.clone().vaf_unit(VafUnit::Fraction), &one_slip), "not a fraction");
    assert_refused(read(&reader, &vafs("VAF", &["12", "250"])), "line 3");
}

#[test]
fn what_a_spreadsheet_has_mangled_is_never_guessed() {
    let text = "Gene Chr Start Exon Effect\n2-Sep 7 140753336.0 4/11 missense\nBRAF 7 1.40753336E+08 4-Nov missense\nKIT 4 0 2 Silent";
    let table = read(&VariantReader::new(), text).unwrap();
    assert_eq!(cells(&table, "gene pos exon"), ["_ 140753336 4", "BRAF 140753336 _", "KIT _ 2"]);
    assert_eq!(cells(&paper_features(&table).unwrap(), "Exon"), ["4", "_", "2"]);
    for words in ["line 2: `2-Sep`", "line 3: `4-Nov`", "placeholder, which is left missing (first at line 4"]
    {
        assert_noted(&table, words);
    }
    assert_refused(read(&VariantReader::new(), "Gene Start\nBRAF 1.41E+08"), "line 2, column `Start`");
}

#[test]
fn columns_are_mapped_kept_and_filtered() {
    let text =
        "Gene Where Burden Reads Verdict\nJAK2 10 0.05 300 yes\nJAK2 20 0.049 900 no\nJAK2 30 0.5 299 no";
    let reader = VariantReader::new().map("pos", "where").map("Freq", "Burden").map("depth", "Reads");
    let table = read(&reader.clone().keep(["Verdict"]).paper_filters(), text).unwrap();
    assert_eq!(cells(&table, "pos vaf depth Verdict"), ["10 0.05 300 yes"]);
    assert_noted(&table, "Skipped 1 call with a low or unknown depth");

    assert_refused(read(&reader.clone().keep(["label"]), text), "no column `label`");
    assert_refused(read(&reader.map("colour", "Gene"), text), "no role `colour`");
    assert_refused(read(&VariantReader::new().min_depth(1), text), "nothing gives `depth`");
    assert_refused(read(&VariantReader::new(), "age stage\n50 II"), "no column is recognised");
    assert_refused(read(&VariantReader::new(), "gene vaf vaf\nKIT 0.1 0.2"), "column `vaf`");
}

#[test]
fn a_table_of_the_14_features_gives_them_back() {
    let values = "23 100 2 0 0.125 -1 900 2 10 22 1.8 0 -1 3";
    let names = PAPER_FEATURES.join(" ");
    for row in [values, &values.replace("0.125", "12.5").replace("23 ", "X ")] {
        let table = read(&VariantReader::new(), &format!("{names}\n{row}")).unwrap();
        assert_eq!(cells(&paper_features(&table).unwrap(), &names), [values]);
    }
}

#[test]
fn printed_features_read_back_the_same() {
    let text = "chrom pos ref alt gene protein vaf\n2 101 AT - TET2 p.W288fs 0.2\nX 5 A C BCOR nonsense 0.3";
    let print = |text: &str| {
        let mut printed = Vec::new();
        let table = with_paper_features(&read(&VariantReader::new(), text).unwrap()).unwrap();
        TsvWriter::new(&mut printed).write(&table).unwrap();
        String::from_utf8(printed).unwrap()
    };
    assert_eq!(print(&print(text)), print(text));
}

#[test]
fn a_maf_gives_its_vaf_from_counts_and_its_af_is_the_populations() {
    let text = "#version~2.4
        Hugo_Symbol NCBI_Build Chromosome Start_Position Reference_Allele Tumor_Seq_Allele1 Tumor_Seq_Allele2 t_ref_count t_alt_count AF
        Unknown GRCh38 chr2 10 C T C 30 10 0.01
        NPM1 GRCh38 chr5 20 - - TCTG 0 0 .";
    assert_eq!(
        rows(text, "gene alt vaf depth population_af build"),
        ["_ T 0.25 40 0.01 GRCh38", "NPM1 TCTG _ 0 _ GRCh38"]
    );
    assert_refused(read(&VariantReader::new(), &text.replacen("GRCh38", "37", 1)), "one genome build");
}

#[test]
fn ion_reporter_gives_each_called_allele_its_own_numbers() {
    let text = "##reference=hg19
        #~locus type ref genotype coverage allele_frequency_% gene location function protein exon normalizedAlt
        chr1:10 SNV G A/T 900 A=11,5,C=0,00,T=0,5 A|B A:intronic:t|B:exonic:u|B:exonic:u unknown|missense|nonsense p.?|p.R5H|p.R5* |2|2 A|A|T
        chr1:20 REF C C/C 900 0 A . . . . .
        chr1:30 CNV C ./. 900 . A . . . . .";
    let table = read(&VariantReader::new(), text).unwrap();
    assert_eq!(cells(&table, "alt vaf gene protein_change exon"), ["A 0.115 B p.R5H 2", "T 0.005 B p.R5* 2"]);
    assert_noted(&table, "1 reference call");
    assert_noted(&table, "1 symbolic allele");
}

#[test]
fn annovar_gives_its_first_transcript_and_the_appended_vcf_record() {
    let row = "2 10 10 C T exonic NOD2 nonsynonymous~SNV NOD2:NM_1:exon4:c.C2104T:p.R702W,NOD2:NM_2:exon3:c.C9T:p.R3W 0.003 \
               0.5 . 40 2 10 . C A,T . PASS . GT:AD 0/2:30,0,10";
    let numbered: Vec<_> = (1..=13).map(|number| format!("Otherinfo{number}")).collect();
    for other in [numbered.join(" "), "Otherinfo".into()] {
        let text = format!(
            "Chr Start End Ref Alt Func.refGene Gene.refGene ExonicFunc.refGene AAChange.refGene AF {other}\n{row}"
        );
        assert_eq!(rows(&text, "protein_change exon population_af vaf depth"), ["p.R702W 4 0.003 0.25 40"]);
    }
}

#[test]
fn veps_rows_for_one_allele_become_one_variant() {
    let text = "##~SYMBOL~:~Gene~symbol
        ##~CANONICAL~:~Flag
        #Uploaded_variation Location Allele Gene Feature Consequence Protein_position Amino_acids Extra
        1_10_A/T/C 1:10 T ENSG1 t1 stop_gained 5 K/* SYMBOL=KIT
        1_10_A/T/C 1:10 C ENSG1 t1 missense_variant 5 K/Q SYMBOL=KIT
        1_10_A/T/C 1:10 T ENSG1 t2 missense_variant 9 S/C SYMBOL=KIT;CANONICAL=YES
        1_21_-/G 1:20-21 G ENSG1 t1 frameshift_variant 7-8 S/SX SYMBOL=KIT";
    assert_eq!(
        rows(text, "pos ref alt gene protein_change"),
        ["10 A T KIT p.S9C", "10 A C KIT p.K5Q", "20 - G KIT p.S7fs"]
    );
}

#[test]
fn two_sets_of_coordinates_are_never_mixed() {
    let summary = "#AlleleID Name GeneSymbol ClinicalSignificance Assembly Chromosome Start ReferenceAllele ReviewStatus PositionVCF ReferenceAlleleVCF AlternateAlleleVCF
        1 NM_1.5(KRAS):c.34G>T~(p.Gly12Cys) KRAS Pathogenic GRCh37 12 9 na practice~guideline 37 C A
        1 NM_1.5(KRAS):c.34G>T~(p.Gly12Cys) KRAS Pathogenic GRCh38 12 9 na practice~guideline 38 C A
        2 GRCh38~12p(chr12:1-9)x3 KRAS Benign GRCh38 12 1 na - -1 na na";
    assert_eq!(rows(summary, "pos ref protein_change clinvar stars"), ["38 C p.Gly12Cys pathogenic 4"]);
    let dbnsfp = "#chr pos(1-based) ref alt aaref aaalt hg19_chr hg19_pos(1-based) aapos genename Ensembl_transcriptid VEP_canonical
        12 38 C A G C 12 37 3;12 OTHER;KRAS t1;t2 .;YES";
    assert_eq!(rows(dbnsfp, "pos gene protein_change consequence"), ["38 KRAS p.G12C missense"]);
    for text in [summary, dbnsfp] {
        let table = read(&VariantReader::new().build(Build::Grch37), text).unwrap();
        assert_eq!(cells(&table, "pos build"), ["37 GRCh37"]);
    }
}

#[test]
fn a_stated_decimal_mark_settles_a_depth() {
    let text = "Gene Depth\nJAK2 2.000\nTET2 523.417\nTP53 2,000";
    assert_refused(read(&VariantReader::new(), text), "--decimal-mark");
    for (mark, depths) in [
        (crate::DecimalMark::Comma, ["2000", "523417", "2"]),
        (crate::DecimalMark::Point, ["2", "523", "2000"]),
    ] {
        let reader = VariantReader::new().table_options(crate::ReadOptions::new().decimal_mark(mark));
        assert_eq!(cells(&read(&reader, text).unwrap(), "depth"), depths);
    }
}

#[test]
fn a_residues_number_may_have_thousands() {
    let text = "Gene Amino_acids Protein_position\nABCA4 R/W 1.640\nABCA4 R/W 1,640\nABCA4 R/W 1640.0";
    assert_eq!(rows(text, "protein_change"), ["p.R1640W"; 3]);
}
