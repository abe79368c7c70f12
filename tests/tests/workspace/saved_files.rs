//! What users saved must open in every later release. The files in `pipelines/v1` never change: beside each
//! model of simulated rows are rows to score, and the probabilities that the release which wrote it gave them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use approx::assert_abs_diff_eq;
use oncotune::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("pipelines/v1").join(name)
}

/// For each model file, the file of its rows and their probabilities.
fn expected() -> BTreeMap<String, (String, Vec<f64>)> {
    serde_json::from_slice(&fs::read(file("expected.json")).unwrap()).unwrap()
}

#[test]
fn a_version_1_file_of_each_kind_loads_and_predicts_as_it_did() {
    let (mut kinds, folder) = (BTreeSet::new(), tempfile::tempdir().unwrap());
    for (name, (rows, probabilities)) in expected() {
        let (pipeline, rows) = (Pipeline::load(file(&name)).unwrap(), Table::read(file(&rows)).unwrap());
        let predictions = pipeline.predict(&rows).unwrap();
        assert_eq!(predictions.len(), probabilities.len());
        for (found, expected) in predictions.iter().zip(probabilities) {
            // The last bit of `exp` differs between platforms.
            assert_abs_diff_eq!(found.probability, expected, epsilon = 1e-12);
        }
        pipeline.save(folder.path().join(&name)).unwrap();
        assert_eq!(Pipeline::load(folder.path().join(&name)).unwrap().predict(&rows).unwrap(), predictions);
        kinds.insert(pipeline.model().kind());
    }
    let all = "adaboost bernoulli_bayes booster cart discriminant forest logistic neighbours perceptron rule_tree svm";
    assert_eq!(kinds, all.split(' ').collect());
}

/// The JSON pointer of every value in `value`, itself excepted.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, item)| (key.replace('/', "~1"), item)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.push(format!("{at}/{key}"));
        pointers(child, &format!("{at}/{key}"), found);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The checksum is made to match, so that the edit reaches the checks behind it.
    #[test]
    fn an_edited_file_is_refused_or_gives_probabilities(
        model in any::<prop::sample::Index>(),
        place in any::<prop::sample::Index>(),
        value in prop::sample::select(json!([0, 1, 2, -1, 255, 4294967295_u32, 0.5, 1e308, -1e308, 5e-324, null, true, "", "x", [], [0], {}]).as_array().unwrap().clone()),
    ) {
        let (name, (rows, _)) = model.get(&expected().into_iter().collect::<Vec<_>>()).clone();
        let mut body = serde_json::from_slice::<Value>(&fs::read(file(&name))?)?["pipeline"].take();
        let mut places = Vec::new();
        pointers(&body, "", &mut places);
        *body.pointer_mut(place.get(&places).as_str()).unwrap() = value;
        let checksum = format!("xxh3:{:016x}", xxhash_rust::xxh3::xxh3_64(body.to_string().as_bytes()));
        let edited = tempfile::NamedTempFile::new()?;
        fs::write(&edited, json!({ "format": "oncotune-pipeline", "version": 1, "checksum": checksum, "pipeline": body }).to_string())?;

        let rows = Table::read(file(&rows))?;
        match Pipeline::load(&edited).and_then(|pipeline| Ok((pipeline.predict(&rows)?, pipeline.reasons(&rows, 2)))) {
            Ok((predictions, _)) => {
                let is_sound = |row: &oncotune::tuning::Prediction| row.class.is_none() || (0.0..=1.0).contains(&row.probability);
                prop_assert!(predictions.iter().all(is_sound), "{name} at {}: {predictions:?}", place.get(&places));
            }
            Err(error) => prop_assert!(!error.to_string().contains("checksum")),
        }
    }
}
