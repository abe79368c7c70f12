use std::io::Write;

use crate::variant::{Build, Skip, VariantReader};

use super::{assert_noted, assert_refused, cells, file, open, read, rows};

const COLUMNS: &str = "#CHROM POS ID REF ALT QUAL FILTER INFO";

/// A file without samples, from header lines and each record's `REF ALT INFO`.
fn sites(header: &str, records: &[&str]) -> String {
    let record = |text: &&str| {
        let (alleles, info) = text.rsplit_once(' ').unwrap();
        format!("chr1 100 . {alleles} . PASS {info}\n")
    };
    format!("##fileformat=VCFv4.2\n{header}\n{COLUMNS}\n{}", records.iter().map(record).collect::<String>())
}

fn csq(fields: &str, records: &[&str]) -> String {
    sites(&format!("##INFO=<ID=CSQ,Number=.,Type=String,Description=\"VEP.~Format:~{fields}\">"), records)
}

fn called(alleles: &str, info: &str, sample: &str) -> String {
    format!("{COLUMNS} FORMAT S\nchr1 100 . {alleles} . PASS {info} {sample}")
}

#[test]
fn each_allele_gets_its_own_vep_entry() {
    let trimmed = [
        "CAT C,CATAT CSQ=ATAT|splice_donor_variant,-|frameshift_variant",
        "CA C,TA,* CSQ=TA|stop_gained&splice_region_variant,C|frameshift_variant",
        "A G,T CSQ=T|missense_variant",
        "A G CSQ=T|stop_gained,G|synonymous_variant",
        "CAT CATAT CSQ=AT|inframe_insertion",
    ];
    let table = read(&VariantReader::new(), &csq("Allele|Consequence", &trimmed)).unwrap();
    let expected =
        "C frameshift,CATAT splice,C frameshift,TA nonsense,G _,T missense,G synonymous,CATAT inframe";
    assert_eq!(cells(&table, "alt consequence").join(","), expected);
    assert_noted(&table, "1 variant had no annotation");

    let numbered = ["A G,AG CSQ=2|frameshift_variant|G,1|missense_variant|G"];
    assert_eq!(
        rows(&csq("ALLELE_NUM|Consequence|Allele", &numbered), "alt consequence"),
        ["G missense", "AG frameshift"]
    );
}

#[test]
fn the_transcript_rule_goes_by_pick_overlap_mane_canonical_severity() {
    let entries = [
        "T|intron_variant|pick|||1",
        "T|synonymous_variant|mane|NM_1||",
        "T|missense_variant|canonical||YES|",
        "T|stop_gained|severe|||",
        "T|intron_variant|mild|||",
        "T|upstream_gene_variant|outside|NM_2|YES|",
    ];
    for (skipped, winner) in
        ["pick", "mane", "canonical", "severe", "mild", "outside"].into_iter().enumerate()
    {
        let listed: Vec<_> = entries[skipped..].iter().rev().copied().collect();
        let text = csq(
            "Allele|Consequence|Feature|MANE_SELECT|CANONICAL|PICK",
            &[&format!("A T CSQ={}", listed.join(","))],
        );
        assert_eq!(rows(&text, "transcript"), [winner]);
    }
}

#[test]
fn snpeff_entries_count_for_the_allele_that_they_name() {
    let entry = |allele, effect, change| {
        format!("{allele}|{effect}|HIGH|TP53|g|transcript|t|coding|4/11|c.1|{change}|||||")
    };
    let entries = [
        entry("G-C", "stop_gained", "p.R1*"),
        entry("C", "intron_variant", ""),
        entry("G", "missense_variant", "p.Pro72Arg"),
    ];
    let text = sites("", &[&format!("A G,C ANN={}", entries.join(","))]);
    assert_eq!(
        rows(&text, "alt consequence protein_change exon"),
        ["G missense p.Pro72Arg 4", "C intron _ _"]
    );
}

#[test]
fn annovar_has_one_block_for_each_allele() {
    let block = |gene, effect, af| {
        format!("ANNOVAR_DATE=2020-06-08;Gene.refGene={gene};ExonicFunc.refGene={effect};KEY={af};ALLELE_END")
    };
    let info = format!(
        "AF=0.5,0.5;{};{}",
        block(r"U2AF1\x3bU2AF1L5", "stopgain", "."),
        block("U2AF1", "synonymous_SNV", "0.02")
    );
    for key in ["gnomAD_AF", "AF"] {
        let text = sites("", &[&format!("C T,G {}", info.replace("KEY", key))]);
        let expected = ["T U2AF1;U2AF1L5 nonsense _", "G U2AF1 synonymous 0.02"];
        assert_eq!(rows(&text, "alt gene consequence population_af"), expected);
    }
}

#[test]
fn ion_reporters_func_is_matched_to_the_allele() {
    let func = "FUNC=[{'gene':'AS1','location':'exonic_nc'},\
        {'origAlt':'T','gene':'KRAS','function':'missense','CLNREVSTAT1':'a,b;c','protein':'p.Gly12Asp','exon':'2'},\
        {'normalizedAlt':'C','gene':'KRAS','function':'frameshiftDeletion','protein':'p.Gly12fs'}];HS";
    let text = called("CG T,C,A", func, "GT:AF:FAO:FDP 1/2:0.1,0.2,0:10,20,0:100");
    let expected = ["T KRAS missense p.Gly12Asp 2 0.1", "C KRAS frameshift p.Gly12fs _ 0.2"];
    assert_eq!(rows(&text, "alt gene consequence protein_change exon vaf"), expected);
}

#[test]
fn every_caller_writes_vaf_and_depth_its_own_way() {
    for (alleles, sample, expected) in [
        ("G T", "GT:DP:RD:AD:FREQ 0/1:400:397:3:0.75%", "0.0075 400"),
        ("G T", "GT:DP:RD:AD:FREQ 0/1:400:350:50:12,5%", "0.125 400"),
        ("G T", "GT:DP:RD:AD 0/1:410:300:100", "0.25 410"),
        ("G T", "DP:FDP:AU:CU:GU:TU 62:1:2,2:0,0:48,55:12,20", "0.2 62"),
        ("G GT", "DP:TAR:TIR 50:30,31:10,19", "0.25 50"),
        ("G T", "GT:DP:VD:AD:AF 0/1:200:30:90,30:0.15", "0.15 200"),
        ("G T", "GT:AD:AF:DP 0/1:203,47:0.191:250", "0.191 250"),
        ("G A,T", "GT:AD:DP 0/2:50,30,20:110", "0.2 110"),
        ("G A,T", "GT:DP:RO:AO 0/2:200:100:50,40", "0.2 200"),
        ("G A,T", "GT:AD:DP:VF 1/2:60,40:100:1.0", "0.6 100,0.4 100"),
        ("G T", "GT:DP:FDP:AO:FAO 0/1:500:400:200:100", "0.25 400"),
        ("G T", "GT:AD:DP 0/1:0,0:0", "_ 0"),
        ("G T", "GT:AD:DP 0/1:.:.", "_ _"),
        ("G T", "GT:AD:DP 0/1", "_ _"),
    ] {
        assert_eq!(
            rows(&called(alleles, "DP=431;AF=0.5", sample), "vaf depth").join(","),
            expected,
            "{sample}"
        );
    }
    assert_eq!(rows(&sites("", &["G T DP=90;AF=0.1;DP4=40,40,5,4"]), "vaf depth"), ["0.1 90"]);
    assert!(!read(&VariantReader::new(), &sites("", &["G T AF=0.1"])).unwrap().has("vaf"));
}

#[test]
fn the_tumour_is_what_the_file_says_it_is() {
    let pair =
        |header: &str, names: &str| format!("{header}\n{COLUMNS} FORMAT {names}\n1 5 . A T . . . AF 0.1 0.2");
    for (header, names, vaf) in [
        ("", "NORMAL TUMOR", "0.2"),
        ("", "TUMOR NORMAL", "0.1"),
        ("##tumor_sample=a", "a b", "0.1"),
        ("##normal_sample=a", "a b", "0.2"),
        ("##tumor_sample=stale", "NORMAL TUMOR", "0.2"),
        ("", "x-match x", "0.2"),
    ] {
        assert_eq!(rows(&pair(header, names), "vaf"), [vaf]);
    }
    let (reader, unmarked) = (VariantReader::new(), pair("", "a b"));
    assert_refused(read(&reader, &unmarked), "which of the samples `a`, `b` is the tumour");
    assert_refused(read(&reader.clone().sample("c"), &unmarked), "no sample `c`");
    assert_eq!(cells(&read(&reader.all_samples(), &unmarked).unwrap(), "sample vaf"), ["a 0.1", "b 0.2"]);
}

#[test]
fn only_called_alleles_become_rows() {
    let text = format!(
        "{COLUMNS} FORMAT S
         1 1 . C A,G,T . PASS . GT:DP:FDP:FAO:AF 0/2:5210:2000:0,300,2:0,0.15,0.001
         1 2 . A C . PASS . GT:DP:FDP:FAO:AF 0/0:1800:1795:1:0.0006
         1 3 . A T . NOCALL . GT:DP:FDP:FAO:AF ./.:12:12:0:0
         1 4 . A <CNV> . PASS . GT 0/1
         1 5 . A A]2:9] . PASS . GT 0/1"
    );
    let mut variants = open(&VariantReader::new(), &text).unwrap();
    assert_eq!(cells(&variants.next_batch(9).unwrap().unwrap(), "alt vaf depth"), ["G 0.15 2000"]);
    let reasons = [Skip::ReferenceCall, Skip::NoCall, Skip::UncalledAllele, Skip::Symbolic, Skip::Fusion];
    assert_eq!(reasons.map(|reason| variants.summary().skipped(reason)), [1, 1, 2, 1, 1]);
}

#[test]
fn kept_fields_hold_the_alleles_value_and_whole_transcript_lists() {
    let header =
        "##INFO=<ID=dbNSFP_SIFT_pred,Number=A>\n##INFO=<ID=ExAC_AF,Number=A>\n##INFO=<ID=COMMON,Number=0>";
    let text =
        sites(header, &["A T dbNSFP_SIFT_pred=.,T,D;COMMON", "A C,G ExAC_AF=0.1,0.2;dbNSFP_SIFT_pred=D,T"]);
    let table =
        read(&VariantReader::new().keep(["COMMON"]).keep_if(|name| name.contains("SIFT")), &text).unwrap();
    assert_eq!(cells(&table, "dbNSFP_SIFT_pred COMMON population_af"), [".,T,D 1 _", "_ _ 0.1", "_ _ 0.2"]);
}

#[test]
fn clinvar_is_read_in_text_and_in_numbers() {
    let text = sites(
        "##reference=GRCh38",
        &[
            "A T CLNSIG=Pathogenic/Likely_pathogenic;CLNREVSTAT=criteria_provided,_single_submitter;GENEINFO=APRT:353",
            "G A,C,T CLNALLE=3,1;CLNSIG=5|5,2;CLNREVSTAT=exp|single,mult",
            "A T CLNSIG=Harmless",
        ],
    );
    let table = read(&VariantReader::new(), &text).unwrap();
    let expected = ["pathogenic 1 APRT", "benign 2 _", "_ _ _", "pathogenic 3 _", "_ _ _"];
    assert_eq!(cells(&table, "clinvar stars gene"), expected);
    assert_noted(&table, "ClinVar term that is not known");
    assert_eq!(Build::of(&table), Some(Build::Grch38));
    assert_refused(read(&VariantReader::new().build(Build::Grch37), &text), "on GRCh38, not on GRCh37");
}

#[test]
fn a_malformed_record_is_an_error_with_its_line() {
    for (record, words) in [
        ("1 5 . A T . PASS", "line 2: the record has 7 columns"),
        ("1 five . A T . PASS . GT 0/1", "line 2, column `POS`"),
        ("1 5 . A 7 . PASS . GT 0/1", "line 2, column `ALT`"),
        ("1 5 . A T . PASS . GT 0/2", "line 2, column `GT`"),
        ("1 5 . A T . PASS . GT:AF 0/1:45", "--vaf-unit percent"),
        ("1 5 . A T . PASS . GT:DP 0/1:deep", "line 2, column `DP`"),
    ] {
        assert_refused(read(&VariantReader::new(), &format!("{COLUMNS} FORMAT S\n{record}")), words);
    }
    assert_refused(
        read(&VariantReader::new(), &csq("Allele|Consequence|SYMBOL", &["A T CSQ=T|mis"])),
        "3 fields",
    );
    let whole = file(&called("A T", ".", "GT:DP:AF 0/1:400:0.25"));
    let cut = VariantReader::new().open_bytes("calls", &whole.as_bytes()[..whole.len() - 7]);
    assert_refused(cut.unwrap().into_table(), "truncated");
}

#[test]
fn bgzip_is_read_to_its_end_or_not_at_all() {
    let block = |text: &str| {
        let builder = flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0");
        let mut encoder = builder.write(Vec::new(), flate2::Compression::default());
        encoder.write_all(file(text).as_bytes()).unwrap();
        let mut bytes = encoder.finish().unwrap();
        let size = u16::try_from(bytes.len() - 1).unwrap();
        bytes[16..18].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    let first = block(&sites("", &["A T ."]));
    let end = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
    let whole = [&first[..], &block("1 200 . A T . . .\n1 300 . A T . . ."), end].concat();
    let read = |bytes: &[u8]| VariantReader::new().open_bytes("calls", bytes)?.into_table();
    assert_eq!(read(&whole).unwrap().rows(), 3);
    for length in first.len()..whole.len() {
        assert_refused(read(&whole[..length]), "truncated");
    }
}

#[test]
fn threads_change_no_row_note_or_error() {
    let mut clean = String::from("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS1\n");
    for position in 1..=3000 {
        let filter = if position % 700 == 0 { "weak" } else { "PASS" };
        let (genotype, end) = (["0/1", "1/2", "0/0", "1/2"][position % 4], ["\n", "\r\n\n"][position % 2]);
        clean += &format!("1\t{position}\t.\tG\tT,C\t.\t{filter}\t.\tGT:AD\t{genotype}:5,3,2{end}");
    }
    let read = |text: &str, threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut variants = VariantReader::new().open_bytes("run.vcf", text.as_bytes()).unwrap();
            let batches: Vec<_> = std::iter::from_fn(|| variants.next_batch(1024).transpose())
                .map(|batch| batch.map(|table| table.columns().to_vec()).map_err(|error| error.to_string()))
                .collect();
            (batches, variants.summary().notes())
        })
    };
    assert_eq!(read(&clean, 3).1[0], "Read 3750 variants from run.vcf, a VCF.");
    // The first batch is full before record 901, whose second allele is bad.
    let bad_allele = clean.replace("\t901\t.\tG\tT,C", "\t901\t.\tG\tT,Z");
    assert!(matches!(read(&bad_allele, 3).0[..], [Ok(_), Err(_)]));
    for text in [&clean, clean.trim_end(), &bad_allele, &clean.replace("\t2000\t", "\t2000\0\t")] {
        assert!(read(text, 1) == read(text, 3));
    }
}

#[test]
fn a_line_of_too_many_samples_is_refused() {
    let (header, samples) =
        ("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S", " x".repeat(crate::limits::SAMPLES));
    for text in [format!("{header}{samples}"), format!("{header}\n1 5 . A T . . . GT 0/1{samples}")] {
        assert_refused(read(&VariantReader::new(), &text), "limit of 1000000 samples");
    }
}
