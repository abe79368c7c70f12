use std::io::{BufRead, BufReader};
use std::process::Stdio;

use oncotune::prelude::*;

use crate::{command, run};

fn calls(folder: &tempfile::TempDir, rows: usize) -> String {
    let path = folder.path().join("calls.csv");
    let rows = (0..rows).map(|row| format!("chr9,{},G,T,=JAK2,p.V617F,{}.5\n", 1 + row, row % 60));
    std::fs::write(&path, "Chr,Start,Ref,Alt,Gene,Protein,Burden\n".to_owned() + &rows.collect::<String>())
        .unwrap();
    path.display().to_string()
}

#[test]
fn features_prints_the_fixed_columns() {
    let folder = tempfile::tempdir().unwrap();
    let printed = run("features", &[&calls(&folder, 2), "--map", "vaf=Burden"]).succeeds();
    let expected = "chrom pos ref alt sample gene consequence protein_change exon vaf depth population_af clinvar \
        chr POS TypeBin Exon Freq MAFbin Coverage Protbin aarefbin aamutbin aarefChemical aamutChemicalVal \
        Grantham varEffectBin\n9 1 G T  '=JAK2 missense p.V617F  0.005    9 1 0  0.005   2 15 19 1.7 1.2 50 1\n";
    assert!(printed.stdout.starts_with(&expected.replace(' ', "\t")), "{}", printed.stdout);
    assert!(printed.stderr.contains("Nothing gives `depth`"));
    run("features", &[&calls(&folder, 2), "--map", "vaf=Load"]).fails_with("no column `Load`");
}

#[test]
fn features_ends_quietly_when_its_reader_goes() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = command("features", &[&calls(&folder, 10_000)]).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn predict_gives_each_row_a_class_a_tier_and_reasons() {
    let folder = tempfile::tempdir().unwrap();
    let (file, model) = (calls(&folder, 120), folder.path().join("model.json").display().to_string());
    let table = VariantReader::new().map("vaf", "Burden").read(&file).unwrap();
    let cohort =
        Cohort::from_labels(table, (0..120).map(|row| row % 60 < 30)).unwrap().with_class_names("yes", "no");
    Workflow::new(Recipe::paper_features())
        .bare()
        .fit(&cohort, &Booster::params())
        .unwrap()
        .save(&model)
        .unwrap();

    let printed = run("predict", &[&model, &file, "--map", "vaf=Burden", "--explain"]).succeeds().stdout;
    let rows: Vec<Vec<_>> = printed.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows[0].join(" "), "chrom pos ref alt gene protein_change probability class tier reasons");
    assert_eq!((rows.len(), rows[1][1], rows[1][7], rows[120][7]), (121, "1", "yes", "no"));
    assert!(rows[1][9].starts_with("Freq 0.005"), "{}", rows[1][9]);
    run("predict", &[&model, &file]).fails_with("--map vaf=COLUMN");
}
