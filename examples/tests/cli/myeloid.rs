use std::fmt::Write;
use std::fs;
use std::process::Stdio;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, command, result, run, summary};

/// A lab's table in a scratch folder: 600 variants, each called in several samples.
struct Lab(TempDir);

impl Lab {
    fn new(label: impl Fn(u64) -> bool) -> Self {
        let mut text = String::from("Sample,Gene,Chr,Position,Ref,Alt,Protein,VAF,Decision\n");
        for variant in 0..600_u64 {
            let (gene, residue) = (variant % 6, 2 + variant / 6);
            for call in 0..2 + variant % 5 {
                let (position, vaf, label) =
                    (1_000_000 + 3 * residue, 5 + (variant * 7 + call * 13) % 40, u8::from(label(variant)));
                writeln!(text, "S{call},GENE{gene},{},{position},A,G,p.K{residue}E,{vaf},{label}", gene + 1)
                    .unwrap();
            }
        }
        let lab = Self(tempfile::tempdir().unwrap());
        fs::write(lab.path("calls.csv"), text).unwrap();
        lab
    }

    /// Labels that no feature predicts.
    fn random(seed: u64) -> Self {
        Self::new(|variant| Xoshiro256PlusPlus::seed_from_u64(1000 * seed + variant).gen_bool(0.25))
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn with<T>(&self, out: &str, more: &str, launch: impl Fn(&str, &[&str]) -> T) -> T {
        let (data, out) = (self.path("calls.csv"), self.path(out));
        let fixed = ["--data", &data, "--label", "Decision", "--positive", "1", "--out", &out];
        launch("myeloid", &fixed.into_iter().chain(more.split_whitespace()).collect::<Vec<_>>())
    }

    fn run(&self, out: &str, more: &str) -> Run {
        self.with(out, more, run)
    }
}

fn figure(summary: &Value, name: &str, metric: &str) -> f64 {
    result(summary, name)[metric].as_f64().unwrap()
}

#[test]
fn the_built_in_cohort_is_marked_simulated_in_every_table() {
    let out = tempfile::tempdir().unwrap();
    let output =
        run("myeloid", &["--optimizer", "ga", "--evaluations", "2", "--out", out.path().to_str().unwrap()])
            .succeeds();
    for title in ["Table 6", "Table 7", "Table 8", "Table 11", "Feature importance"] {
        assert!(
            output.stdout.lines().any(|line| line.starts_with(title) && line.contains("simulated")),
            "{title}"
        );
    }
    let summary = summary(&out);
    assert_eq!((&summary["rows"], &summary["positives"]), (&15_977.into(), &1_020.into()));
    assert!(figure(&summary, "ga", "log_loss") < figure(&summary, "majority", "log_loss") / 2.0);
}

#[test]
fn random_labels_on_recurring_variants_score_as_chance() {
    // One labelling in forty beats a 95% interval by luck, so judge several.
    let runs = [1, 2, 3, 4].map(|seed| {
        let lab = Lab::random(seed);
        (lab.run("out", "--evaluations 2").succeeds().stdout, summary(lab.path("out")))
    });
    for name in ["de", "pso", "ga", "sa", "bayes", "random_forest"] {
        let mean = |metric| runs.iter().map(|(_, summary)| figure(summary, name, metric)).sum::<f64>() / 4.0;
        assert!(mean("mcc").abs() < 0.13 && (mean("auc") - 0.5).abs() < 0.09, "{name}: {}", mean("auc"));
    }
    assert!(runs.iter().filter(|(stdout, _)| stdout.contains("no better than chance")).count() >= 3);
}

#[test]
fn the_papers_protocol_learns_random_labels_but_the_summary_stays_honest() {
    let lab = Lab::random(1);
    let output = lab.run("out", "--protocol paper --optimizer de --evaluations 2").succeeds();
    let summary = summary(lab.path("out"));
    assert!(figure(&summary["paper_protocol"], "random_forest", "mcc") > 0.6, "{}", output.stdout);
    assert!(figure(&summary, "random_forest", "mcc").abs() < 0.25, "{}", output.stdout);
    assert_eq!(summary["rows"], 2400);
    assert!(output.stdout.contains("Leak-free MCC"));
}

#[test]
fn a_killed_run_resumes_to_the_model_of_an_unbroken_one_on_any_thread_count() {
    let (lab, search) =
        (Lab::new(|variant| variant % 6 < 2 && variant > 200), "--optimizer sa --evaluations 12");
    lab.run("unbroken", &format!("{search} --threads 1")).succeeds();

    let mut child =
        lab.with("killed", search, command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let logged =
        || fs::read_to_string(lab.path("killed/trials-sa.jsonl")).map_or(0, |log| log.lines().count());
    while logged() < 5 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    lab.run("killed", &format!("{search} --threads 3")).succeeds();

    let model = |out: &str| fs::read(lab.path(&format!("{out}/model.json"))).unwrap();
    assert!(model("killed") == model("unbroken"));
    lab.run("killed", &format!("{search} --seed 2")).fails_with("trials-sa.jsonl");
    assert!(model("killed") == model("unbroken"), "a refused run spoils nothing");
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let lab = Lab::new(|variant| variant % 6 < 2);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = lab.with("out", "--optimizer random --evaluations 2", command);
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert_eq!(summary(lab.path("out"))["positives"], 800);
}

#[test]
fn bad_input_is_named() {
    let lab = Lab::new(|_| true);
    lab.run("out", "").fails_with("both classes");
    lab.run("calls.csv/out", "").fails_with("cannot write to --out");
    lab.run("out", "--evaluations 0").fails_with("--evaluations");
    lab.run("out", "--optimizer tpe").fails_with("tpe");
    lab.run("out", "--model svm").fails_with("random_forest");
    run("myeloid", &["--data", &lab.path("calls.csv")]).fails_with("--label");
    fs::write(lab.path("calls.csv"), "").unwrap();
    lab.run("out", "").fails_with("empty");
}
