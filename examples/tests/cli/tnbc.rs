use std::fmt::Write;
use std::fs;

use tempfile::TempDir;

use crate::{result, run, summary};

/// A simulated hospital's two files: findings, and receptor tests in another order.
fn hospital() -> (TempDir, [String; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let mut findings = String::from("patient_id;age;\"size, mm\";grade;subtype\n");
    let mut receptors = String::new();
    for row in 0..120 {
        let triple_negative = row % 4 == 0;
        let grade = if triple_negative == (row % 7 != 0) { "high" } else { "low" };
        let (subtype, er) = if triple_negative { ("basal", "neg") } else { ("luminal", "pos") };
        writeln!(findings, "P{row};{};{};{grade};{subtype}", 40 + row % 31, 10 + row % 23).unwrap();
        receptors.insert_str(0, &format!("P{row},{er},neg,neg\n"));
    }
    let files =
        [("my findings.csv", findings), ("receptors.csv", format!("patient_id,ER,PR,HER2\n{receptors}"))];
    let paths = files.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    (folder, paths)
}

fn arguments<'a>(files: &'a [String; 2], more: &[&'a str]) -> Vec<&'a str> {
    let given = ["--data", &files[0], "--data", &files[1], "--receptors", "ER,PR,HER2", "--evaluations", "8"];
    [&given, more].concat()
}

#[test]
fn the_built_in_run_prints_the_papers_tables_and_says_that_it_is_simulated() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let printed = run("tnbc", &["--evaluations", "10", "--out", out]).succeeds().stdout;
    for title in [
        "Table 2",
        "Tables 3 to 5",
        "Each predictor",
        "Correlations",
        "Classification report",
        "Learning curve",
    ] {
        assert!(printed.lines().any(|line| line.starts_with(title) && line.contains("simulated")), "{title}");
    }
    let summary = summary(out);
    for name in ["firefly", "ga", "pso", "grid", "logistic"] {
        assert!(result(&summary, name)["auc"].as_f64() > Some(0.65), "{name}");
    }
    assert_eq!(result(&summary, "majority")["auc"], 0.5);
}

#[test]
fn without_a_choice_of_columns_it_stops_with_a_command_that_runs() {
    let (folder, files) = hospital();
    let out = folder.path().join("out");
    let stopped =
        run("tnbc", &arguments(&files, &["--optimizer", "firefly", "--out", out.to_str().unwrap()]));
    let line = |name| stopped.stdout.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(line("patient_id").contains("identifier") && line("subtype").contains("1.000"));
    assert!(!stopped.ok && !out.join("summary.json").exists());

    let command = shell_words::split(stopped.stderr.split_once("tnbc -- ").unwrap().1).unwrap();
    run("tnbc", &Vec::from_iter(command.iter().map(String::as_str))).succeeds();
    let summary = summary(&out);
    assert_eq!(summary["predictors"], serde_json::json!(["age", "grade", "size, mm"]));
    assert_eq!((summary["rows"].as_u64(), summary["positives"].as_u64()), (Some(120), Some(30)));
}

#[test]
fn receptors_and_identifiers_are_never_predictors() {
    let (_folder, files) = hospital();
    let all = run("tnbc", &arguments(&files, &["--columns", "all", "--protocol", "paper"])).succeeds();
    assert!(all.stdout.contains("Predictors: age, size, mm, grade, subtype."), "{}", all.stdout);
    assert!(all.stdout.contains("CV macro F1") && all.stderr.contains("`subtype` alone"));
    run("tnbc", &arguments(&files, &["--columns", "age,ER"])).fails_with("ER");
    run("tnbc", &arguments(&files, &["--columns", "age,patient_id"])).fails_with("patient_id");
    run("tnbc", &arguments(&files, &["--drop", "subtpye"])).fails_with("subtpye");
}
