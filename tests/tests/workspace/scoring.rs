//! A saved pipeline scores a file, whatever its format.

use std::fmt::Write;
use std::path::Path;

use oncotune::prelude::*;
use oncotune_tests::real_data;

/// Simulated calls, as a chromosome, a position, alleles, a protein change, an exon and a VAF in per cent.
fn calls() -> impl Iterator<Item = (u32, u32, [&'static str; 2], String, u32, u32)> {
    (0..240).map(|row| {
        let (alleles, new) =
            [(["C", "T"], "H"), (["CA", "C"], "fs"), (["C", "CGG"], "fs"), (["G", "A"], "*")]
                [row as usize % 4];
        (
            1 + row % 5,
            1000 + 37 * row,
            alleles,
            format!("p.R{}{new}", 10 + row),
            1 + row % 7,
            2 + row * 13 % 60,
        )
    })
}

fn formats() -> [String; 4] {
    let maf = "Hugo_Symbol NCBI_Build Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2 \
               Variant_Classification HGVSp_Short Exon_Number t_depth VAF\n";
    let mut texts = [
        "##reference=hg19\n##INFO=<ID=CSQ,Description=\"Format:SYMBOL|Consequence|HGVSp|EXON\">\n\
         #CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S\n",
        maf,
        maf,
        "##reference=hg19\nLocus Type Ref Genotype Genes function protein exon coverage allele_frequency_%\n",
    ]
    .map(String::from);
    for (chromosome, at, [old, new], change, exon, vaf) in calls() {
        let [vep, tcga, ion] = match new {
            "T" => ["missense_variant", "Missense_Mutation", "missense"],
            "A" => ["stop_gained", "Nonsense_Mutation", "nonsense"],
            _ => ["frameshift_variant", "Frame_Shift_Del", "frameshiftDeletion"],
        };
        let site = match (old, new) {
            ("CA", _) => format!("{} A -", at + 1),
            (_, "CGG") => format!("{at} - GG"),
            _ => format!("{at} {old} {new}"),
        };
        let vcf = format!("chr{chromosome} {at} . {old} {new} . PASS CSQ=TET2|{vep}|{change}|{exon}/9 GT:AD");
        let maf = format!("TET2 GRCh37 {chromosome} {site} {tcga} {change} {exon} 1000");
        writeln!(texts[0], "{vcf} 0/1:{},{}", 1000 - 10 * vaf, 10 * vaf).unwrap();
        writeln!(texts[1], "{maf} 0.{vaf:02}").unwrap();
        writeln!(texts[2], "{maf} {vaf}").unwrap();
        writeln!(
            texts[3],
            "chr{chromosome}:{at} SNV {old} {old}/{new} TET2 {ion} {change} {exon} 1000 {vaf}"
        )
        .unwrap();
    }
    texts.map(|text| text.replace(' ', "\t"))
}

fn fitted(cohort: &Cohort, recipe: Recipe, rounds: usize) -> Pipeline {
    let params = Booster::params().rounds(rounds).learning_rate(0.1);
    Workflow::new(recipe).bare().fit(cohort, &params).unwrap().into_any()
}

fn variant_model(recipe: Recipe) -> Pipeline {
    let table =
        VariantReader::new().open_bytes("vcf", formats()[0].as_bytes()).unwrap().into_table().unwrap();
    let labels = calls().map(|call| (call.5 > 30) != (call.2[1] == "T"));
    fitted(&Cohort::from_labels(table, labels).unwrap(), recipe, 20)
}

fn predict(pipeline: &Pipeline, text: &str) -> oncotune::Result<Table> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    pipeline.predict_file(&file)
}

fn probabilities(predictions: &Table) -> Vec<f64> {
    predictions.column("probability").unwrap().to_numbers().unwrap().into_owned()
}

#[test]
fn vcf_maf_and_ion_reporter_get_the_same_probabilities() {
    for recipe in
        [Recipe::paper_features(), Recipe::variant_context(), Recipe::columns(["vaf", "consequence"])]
    {
        let pipeline = variant_model(recipe);
        let [vcf, others @ ..] = formats().map(|text| probabilities(&predict(&pipeline, &text).unwrap()));
        assert!(vcf.len() == 240 && vcf.iter().any(|&p| p > 0.7) && vcf.iter().any(|&p| p < 0.3));
        assert!(others.iter().all(|other| *other == vcf));
    }
}

#[test]
fn a_file_that_is_wrong_for_the_model_is_refused_with_the_reason() {
    let (pipeline, [vcf, maf, ..]) = (variant_model(Recipe::paper_features()), formats());
    for (text, reason) in [
        (vcf.replace("hg19", "hg38"), "trained on genome build GRCh37"),
        (vcf.replace("CSQ", "XYZ"), "no annotations"),
        (maf.replace("VAF", "Burden"), "--map vaf=COLUMN"),
    ] {
        let error = predict(&pipeline, &text).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_run_without_a_coding_variant_is_still_annotated() {
    let records =
        (1..40).map(|at| format!("1\t{at}\t.\tA\tT\t.\t.\tCSQ=TET2|intron_variant||\tGT:AD\t0/1:9,9\n"));
    let header: String = formats()[0].split_inclusive('\n').take(3).collect();
    let predictions =
        predict(&variant_model(Recipe::paper_features()), &(header + &records.collect::<String>()));
    assert_eq!(predictions.unwrap().rows(), 39);
}

#[test]
fn a_long_clinical_table_is_scored_in_order_under_its_identifiers() {
    let ages: Vec<f64> = (0..100).map(f64::from).collect();
    let cohort = Cohort::from_labels(
        Table::new([Column::numbers("age", ages.clone())]).unwrap(),
        ages.iter().map(|&age| age >= 50.0),
    );
    let pipeline = fitted(&cohort.unwrap().with_class_names("old", "young"), Recipe::columns(["age"]), 10);
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = (0..20_000).map(|row| format!("{row:06},{}\n", row % 100));
    std::fs::write(&file, "patient_id,years\n".to_owned() + &rows.collect::<String>()).unwrap();

    let scoring = pipeline.scoring(&file, &VariantReader::new().map("age", "years")).unwrap().explain(1);
    let batches: Vec<_> = scoring.map(Result::unwrap).collect();
    let all = Table::concat(&batches).unwrap();
    assert!(batches.len() > 1 && all.names().eq(["patient_id", "probability", "class", "reasons"]));
    let cell = |name, row| all.column(name).unwrap().get(row).unwrap().into_owned();
    for row in [7, 8_199, 19_999] {
        assert_eq!(cell("patient_id", row), format!("{row:06}"));
        assert_eq!(cell("class", row), if row % 100 >= 50 { "old" } else { "young" });
        assert!(cell("reasons", row).starts_with(&format!("age {}", row % 100)));
    }
    assert!(pipeline.predict_file(&file).unwrap_err().to_string().contains("`age`"));
}

fn scored_by_bolton(file: &Path, reader: &VariantReader, recipe: Recipe) -> Table {
    let bolton =
        VariantReader::new().keep(["ch_pancan_pd"]).read(real_data("myeloid/bolton2020_M_long.txt.gz"));
    let cohort = Cohort::new(bolton.unwrap(), &Outcome::new("ch_pancan_pd", ["1"])).unwrap();
    fitted(&cohort, recipe, 100).scoring(file, reader).unwrap().next().unwrap().unwrap()
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn a_bolton_model_finds_every_dnmt3a_r882_in_tcga_aml() {
    let (maf, reader) =
        (real_data("myeloid/formats/tcga_laml.maf"), VariantReader::new().map("vaf", "i_TumorVAF_WU"));
    for recipe in [Recipe::paper_features(), Recipe::variant_context()] {
        let scored = scored_by_bolton(&maf, &reader, recipe);
        let text = |name, row| scored.column(name).unwrap().get(row).unwrap_or_default();
        let is_hotspot =
            |&row: &usize| text("gene", row) == "DNMT3A" && text("protein_change", row).starts_with("p.R882");
        let (all, hotspots) =
            (probabilities(&scored), (0..scored.rows()).filter(is_hotspot).collect::<Vec<_>>());
        assert_eq!((all.iter().filter(|p| p.is_finite()).count(), hotspots.len()), (2_207, 27));
        assert!(hotspots.iter().all(|&row| all[row] > 0.5));
    }
}
