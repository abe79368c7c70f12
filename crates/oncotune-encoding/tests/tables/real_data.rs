//! Published clinical tables load as they are, with the counts that an independent reading gave.

use std::path::PathBuf;

use oncotune_encoding::{Cohort, Impute, Recipe, Table};

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOTUNE_DATA").expect("ONCOTUNE_DATA")).join("tnbc").join(name)
}

/// Checks the rows read, the triple-negative and the others, and each predictor's gaps.
fn check(table: Table, receptors: &str, counts: [usize; 3], gaps: &[(&str, usize)]) -> Cohort {
    let rows = table.rows();
    let cohort = Cohort::triple_negative(table, &receptors.parse().unwrap()).unwrap();
    assert_eq!([rows, cohort.positives(), cohort.rows() - cohort.positives()], counts);
    assert_eq!(cohort.groups(), None);
    for &(name, missing) in gaps {
        assert_eq!(cohort.table().column(name).unwrap().missing(), missing, "{name}");
    }
    let (_, x) = Recipe::columns(gaps.iter().map(|gap| gap.0)).impute(Impute::Median).fit(&cohort).unwrap();
    assert!(x.iter().all(|value| value.is_finite()));
    cohort
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn metabric() {
    let [patients, samples] = ["patient", "sample"]
        .map(|part| Table::read(path(&format!("metabric_data_clinical_{part}.txt"))).unwrap());
    assert_eq!([patients.rows(), samples.rows()], [2509; 2]);
    let table = patients.join(&samples, patients.shared_key(&samples).unwrap()).unwrap();
    let gaps = [
        ("NPI", 0),
        ("GRADE", 88),
        ("TUMOR_SIZE", 20),
        ("TUMOR_STAGE", 514),
        ("LATERALITY", 110),
        ("INTCLUST", 0),
    ];
    let cohort = check(table, "ER_STATUS,PR_STATUS,HER2_STATUS", [2509, 320, 1660], &gaps);
    assert_eq!(cohort.predictors().len(), 20 + 9 - 3 - 2);
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn tcga() {
    let table = Table::read(path("tcga_brca_clinical_patient.txt.gz")).unwrap();
    assert_eq!(table.names().len(), 112);
    check(
        table.clone(),
        "er_status_by_ihc,pr_status_by_ihc,her2_status_by_ihc",
        [1097, 116, 863],
        &[("gender", 0)],
    );
    let gaps = [
        ("age_at_diagnosis", 0),
        ("lymph_nodes_examined_count", 121),
        ("race", 95),
        ("menopause_status", 86),
    ];
    let receptors = "er_status_by_ihc,pr_status_by_ihc,her2_fish_status|her2_status_by_ihc";
    let cohort = check(table, receptors, [1097, 161, 864], &gaps);
    assert!(!cohort.predictors().iter().any(|name| name.starts_with("bcr_") || *name == "patient_id"));
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
#[cfg(feature = "workbooks")]
fn ispy1() {
    let (file, sheet) = (path("ispy1_clinical_and_outcome.xlsx"), "TCIA Patient Clinical Subset");
    crate::assert_fails(Table::read(&file), &[sheet, "TCIA Outcomes Subset"]);
    let table = oncotune_encoding::ReadOptions::new().sheet(sheet).read(&file).unwrap();
    assert_eq!(table.column("HR_HER2_STATUS").unwrap().missing(), 5);
    let cohort =
        check(table, "ERpos,PgRpos,Her2MostPos", [221, 53, 164], &[("race_id", 0), ("MRI LD Baseline", 2)]);
    assert_eq!(cohort.predictors()[..2], ["age", "race_id"]);
}
