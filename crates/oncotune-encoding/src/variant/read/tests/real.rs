//! Every real sample file against `tests/references/variant_formats.py`.

use std::path::Path;

use crate::variant::{Consequence, Variant, VariantReader};

fn digest(variants: &[Variant], value: impl Fn(&Variant) -> String) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(variants.iter().map(value).collect::<Vec<_>>().join(",").as_bytes());
    crc.sum().to_string()
}

fn class(variant: &Variant) -> String {
    use Consequence::*;
    let compared =
        variant.consequence.filter(|class| matches!(class, Missense | Nonsense | Frameshift | Synonymous));
    compared.map_or("", Consequence::name).into()
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn every_sample_file_has_the_reference_rows() {
    let data = std::env::var("ONCOTUNE_DATA").unwrap();
    let references = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/references/variant_formats.tsv");
    let mut wrong = Vec::new();
    for line in std::fs::read_to_string(references).unwrap().lines().skip(1) {
        let expected: Vec<_> = line.split('\t').collect();
        let reader =
            if expected[1] == "all" { VariantReader::new().all_samples() } else { VariantReader::new() };
        let file = reader.open(Path::new(&data).join(expected[0])).unwrap();
        let variants: Vec<_> = file.map(Result::unwrap).collect();
        let vaf: f64 = variants.iter().zip(1..).map(|(v, row)| v.vaf.unwrap_or(0.0) * f64::from(row)).sum();
        let checks = [
            ("rows", variants.len().to_string() == expected[2]),
            ("vaf", (vaf - expected[3].parse::<f64>().unwrap()).abs() < 1e-5),
            ("depth", digest(&variants, |v| v.depth.unwrap_or(0).to_string()) == expected[4]),
            ("gene", digest(&variants, |v| v.gene.clone()) == expected[5]),
            ("consequence", digest(&variants, class) == expected[6]),
        ];
        wrong.extend(
            checks.iter().filter(|check| !check.1).map(|check| format!("{}: {}", expected[0], check.0)),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn the_labelled_cohorts_need_no_mapping() {
    let data = Path::new(&std::env::var("ONCOTUNE_DATA").unwrap()).join("myeloid");
    let bolton =
        VariantReader::new().keep(["ch_pancan_pd"]).read(data.join("bolton2020_M_long.txt.gz")).unwrap();
    let missing = ["chrom", "pos", "vaf", "consequence"].map(|name| bolton.column(name).unwrap().missing());
    assert_eq!((bolton.rows(), missing), (11_076, [346, 0, 0, 0]));
    for (file, rows) in [("watson2024_non_germline.csv", 1_044), ("watson2024_germline.csv.gz", 3_163)] {
        let watson = VariantReader::new().read(data.join(file)).unwrap();
        assert_eq!(watson.rows(), rows);
        assert!(crate::variant::paper_features(&watson).unwrap().notes().is_empty());
    }
}
