use std::fs;
use std::path::{Path, PathBuf};

use approx::assert_abs_diff_eq;
use oncotune_encoding::variant::{Build, Variant};
use oncotune_encoding::{Cohort, Column, Recipe, Table};
use oncotune_models::{Booster, Classifier, Logistic, Train, TrainingSet};
use oncotune_tuning::{Pipeline, Workflow};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::{assert_fails, cohort, column_of, workflow};

fn saved<M: Classifier + Serialize + 'static>(pipeline: &Pipeline<M>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    pipeline.save(&path).unwrap();
    (folder, path)
}

fn read(folder: &Path, text: &str) -> Table {
    let path = folder.join("rows.csv");
    fs::write(&path, text).unwrap();
    Table::read(path).unwrap()
}

#[test]
fn p12_a_saved_model_carries_its_column_names_and_category_codes() {
    let genes = ["ASXL1", "JAK2", "TP53"];
    let table = Table::new([
        Column::text("sample_id", (0..90).map(|row| format!("PATIENT-{row}"))),
        Column::text("gene", (0..90).map(|row| genes[row % 3])),
        Column::numbers("vaf", (0..90).map(|row| f64::from(row % 10) / 20.0)),
        Column::numbers("depth", (0..90).map(|row| f64::from(500 + row % 7 * 100))),
    ]);
    let cohort =
        Cohort::from_labels(table.unwrap(), (0..90).map(|row| row % 3 == 2 && row % 10 > 1)).unwrap();
    let pipeline =
        Workflow::new(Recipe::all_columns().ordinal()).fit(&cohort, &Booster::params().rounds(10)).unwrap();
    let (folder, path) = saved(&pipeline);
    assert!(!fs::read_to_string(&path).unwrap().contains("PATIENT"));

    let (loaded, rows) = (Pipeline::load(&path).unwrap(), |text| read(folder.path(), text));
    let before = pipeline.predict(&rows("gene,vaf,depth\nTP53,0.4,900\n")).unwrap();
    assert_eq!(loaded.predict(&rows("depth,note,gene,vaf\n900,x,TP53,0.4\n")).unwrap(), before);
    assert_eq!(before[0].class, Some(true));

    let unseen = rows("gene,vaf,depth\nCALR,0.4,900\n");
    assert!(loaded.encoder().transform(&unseen).unwrap()[[0, 0]].is_nan());
    assert!(loaded.encoder().notes(&unseen).concat().contains("CALR"));
    assert_fails(loaded.predict(&rows("gene,depth\nTP53,900\n")), "vaf");
    assert_fails(loaded.predict(&rows("gene,vaf,vaf,depth\nTP53,0.4,0.1,900\n")), "vaf");
}

#[test]
fn p14_neighbouring_positions_stay_distinct_through_a_file() {
    let positions = column_of("x", (0..40).map(|row| f64::from(140_753_336 + row / 20)));
    let cohort = Cohort::from_labels(positions, (0..40).map(|row| row < 20)).unwrap();
    let stump = Booster::params()
        .rounds(1)
        .max_depth(1)
        .learning_rate(1.0)
        .base_probability(0.5)
        .min_child_weight(0.0);
    let (_folder, path) = saved(&workflow().bare().fit(&cohort, &stump).unwrap());
    let rows = Pipeline::<Booster>::load_as(&path).unwrap().predict(cohort.table()).unwrap();
    assert_abs_diff_eq!(rows[0].probability, 0.841131, epsilon = 1e-6);
    assert_abs_diff_eq!(rows[39].probability, 0.158869, epsilon = 1e-6);
    assert_fails(Pipeline::<Logistic>::load_as(&path), "`booster`");
}

#[test]
fn a_cut_edited_or_newer_file_is_refused() {
    let (_folder, path) = saved(&workflow().fit(&cohort(200, 1), &Booster::params().rounds(2)).unwrap());
    let text = fs::read_to_string(&path).unwrap();
    let load = |text: &str| fs::write(&path, text).map(|()| Pipeline::load(&path)).unwrap();
    for end in (0..text.len() - 1).step_by(37) {
        assert_fails(load(&text[..end]), "cut short");
    }
    assert_fails(load(&text.replace("\"version\":1", "\"version\":2")), "upgrade oncotune");
    assert_fails(load(&text.replace("signal", "sygnal")), "edited");
    assert_fails(load(&format!("\u{feff}{text}")), "byte-order mark");
    for ending in ["\n", "\r\n", ""] {
        assert_eq!(Pipeline::from_json(text.replace('\n', ending)).unwrap().to_json().unwrap(), text);
    }
    assert_fails(Pipeline::from_json(text.replace("signal", "sygnal")), "the JSON: was edited");
    assert_fails(load("gene,vaf\n"), "not an oncotune pipeline");
    assert_fails(load(&"[".repeat(100_000)), "not an oncotune pipeline");
    assert_fails(Pipeline::load(path.with_extension("absent")), "model.absent");
    fs::File::create(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_fails(Pipeline::load(&path), "limit of 1 GiB");
}

#[test]
fn a_failed_save_leaves_the_earlier_file() {
    let rows = cohort(100, 2);
    let (folder, path) = saved(&workflow().fit(&rows, &Logistic::params()).unwrap());
    let own = workflow().fit(&rows, &FirstColumn { sign: 1.0 }).unwrap();
    assert_fails(own.clone().into_any().save(&path), "not built in");
    assert_fails(own.save(folder.path().join("absent/model.json")), "absent");
    assert_eq!(Pipeline::load(&path).unwrap().model().kind(), "logistic");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FirstColumn {
    sign: f64,
}

impl Train for FirstColumn {
    type Model = Self;

    fn train(&self, _: &TrainingSet<'_>) -> oncotune_models::Result<Self> {
        Ok(self.clone())
    }
}

impl Classifier for FirstColumn {
    fn scores(&self, x: ndarray::ArrayView2<'_, f64>) -> oncotune_models::Result<ndarray::Array1<f64>> {
        Ok(&x.column(0) * self.sign)
    }
}

#[test]
fn a_model_of_ones_own_saves_in_the_same_format() {
    let rows = cohort(100, 3);
    let pipeline = workflow().fit(&rows, &FirstColumn { sign: 1.0 }).unwrap();
    // An experiment hands its pipelines out without their models' types.
    let untyped = pipeline.clone().into_any();
    assert!(untyped.downcast::<Logistic>().is_none());
    let (_folder, path) = saved(&untyped.downcast::<FirstColumn>().unwrap());
    let loaded = Pipeline::<FirstColumn>::load_as(&path).unwrap();
    assert_eq!(loaded.predict(rows.table()).unwrap(), pipeline.predict(rows.table()).unwrap());
    assert_fails(Pipeline::load(&path), "load_as");
}

#[test]
fn a_model_of_ones_own_is_blamed_for_a_score_that_is_no_number() {
    let (rows, broken) = (cohort(100, 3), FirstColumn { sign: f64::NAN });
    assert_fails(workflow().fit(&rows, &broken), "the model scored row 0 as NaN");
    assert_fails(workflow().bare().fit(&rows, &broken).unwrap().predict(rows.table()), "row 0 as NaN");
}

#[test]
fn variants_of_another_genome_build_are_refused() {
    let calls = |build| {
        Table::from_variants(
            &(1..=40).map(|at| Variant::new("7", at, "A", "G").build(build)).collect::<Vec<_>>(),
        )
        .unwrap()
    };
    let cohort = Cohort::from_labels(calls(Build::Grch37), (0..40).map(|row| row < 20)).unwrap();
    let (_folder, path) =
        saved(&Workflow::new(Recipe::paper_features()).fit(&cohort, &Booster::params().rounds(3)).unwrap());
    let loaded = Pipeline::load(path).unwrap();
    assert_eq!(loaded.predict(&calls(Build::Grch37)).unwrap().len(), 40);
    assert_fails(loaded.predict(&calls(Build::Grch38)), "trained on genome build GRCh37");
}
