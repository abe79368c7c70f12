use std::fmt::Write;
use std::fs;
use std::path::Path;

use oncotune::datasets::clinvar::TABLE_1;

use crate::{result, run, summary};

/// Simulated variants without coordinates, numbered from `first`. Every tenth has no call.
fn write_variants(path: &Path, first: usize, frequency: &str) -> String {
    let mut text = format!("gene\tCLNSIG\tSIFT_score\tPolyphen2_HDIV_pred\tPROVEAN_score\t{frequency}\n");
    for row in first..first + 200 {
        let pathogenic = row % 3 == 0;
        let (damaging, rare) = (pathogenic || row % 4 == 0, pathogenic != (row % 17 == 0));
        let calls = match damaging {
            _ if row % 10 == 9 => ".\t.\t.".into(),
            true => format!("0.3;0.0{}\tB;P\t-{}", row % 5, row % 7),
            false => format!("0.{}\tB\t1.{}", 1 + row % 9, row % 7),
        };
        let label = if pathogenic { "Likely_pathogenic" } else { "Benign" };
        writeln!(text, "G{}\t{label}\t{calls}\t{}", row % 23, if rare { "0.00002" } else { "0.01" }).unwrap();
    }
    fs::write(path, text).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn the_default_run_has_every_classifier_but_metasvm() {
    let printed = run("clinvar", &["--evaluations", "200"]).succeeds().stdout;
    for rival in TABLE_1 {
        let listed = printed.lines().any(|line| line.starts_with(&format!("{} ", rival.name)));
        assert_eq!(listed, rival.name != "metasvm", "{}", rival.name);
    }
    assert!(printed.contains("75.5 (74)  90.6 (91)  89.1 (90)  90.6 (91)") && printed.contains("-0.769"));
}

#[test]
fn a_saved_tree_explains_itself_and_leaves_uncalled_variants_unclassified() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_variants(&folder.path().join("variants.tsv"), 0, "gnomAD_exomes_AF");
    let out = folder.path().to_str().unwrap();
    let args = [
        "--data",
        &data,
        "--out",
        out,
        "--model",
        "published_tree",
        "--optimizer",
        "ga",
        "--evaluations",
        "200",
    ];
    let study = run("clinvar", &args).succeeds();
    assert!(
        study.stderr.contains("Left 20 variants unclassified") && study.stderr.contains("grouped by gene")
    );
    assert!(study.stdout.contains("rare when `gnomAD_exomes_AF` is below 0.0001"));
    let summary = summary(out);
    assert_eq!(summary["rows"], 180);
    for name in ["published_tree", "ga", "logistic"] {
        assert!(result(&summary, name)["accuracy"].as_f64().unwrap() > 0.9, "{name}");
    }

    let new = write_variants(&folder.path().join("new.tsv"), 3, "ExAC_ALL");
    let predicted = run("predict", &[&format!("{out}/model.json"), &new, "--explain"]).succeeds();
    let lines: Vec<Vec<&str>> = predicted.stdout.lines().map(|line| line.split('\t').collect()).collect();
    let class = lines[0].iter().position(|&name| name == "class").unwrap();
    assert_eq!((lines.len(), lines[1][class], lines[7][class]), (201, "pathogenic", ""));
    assert!(
        lines[1].contains(
            &"pathogenic: SIFT damaging, PolyPhen damaging, PROVEAN damaging; ExAC 0.00002 is rare"
        )
    );
    assert!(predicted.stderr.contains("20 "), "{}", predicted.stderr);
}

#[test]
fn a_file_without_frequencies_is_not_read_as_all_rare() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_variants(&folder.path().join("variants.tsv"), 0, "other");
    run("clinvar", &["--data", &data]).fails_with("no population frequency");
}
