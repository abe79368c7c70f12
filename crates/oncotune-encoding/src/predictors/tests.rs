use super::*;
use crate::{Cohort, Encoder, Recipe};

/// Columns from `NAME cell cell ...`.
fn table(columns: &[&str]) -> Table {
    let column = |text: &&str| {
        let (name, cells) = text.split_once(' ').unwrap();
        Column::text(name, cells.split(' '))
    };
    Table::new(columns.iter().map(column)).unwrap()
}

fn encode(columns: &[&str]) -> Variables {
    Predictors::default().encode(&table(columns)).unwrap()
}

/// A variable's values, with `.` for a gap.
fn values(variables: &Variables, name: &str) -> String {
    let column = variables.table().column(name).unwrap();
    (0..column.len()).map(|row| column.get(row).unwrap_or(".".into())).collect::<Vec<_>>().join(" ")
}

fn refusal(columns: &[&str]) -> String {
    Predictors::default().encode(&table(columns)).unwrap_err().to_string()
}

#[test]
fn p05_a_list_gives_its_most_damaging_item() {
    for joint in [";", "&", ",", "|"] {
        let columns =
            ["SIFT_pred .;T;D", "SIFT_score .;0.31;0.01", "Polyphen2_HDIV_pred B;P;.", "PROVEAN_pred .;.;."];
        let columns = columns.map(|column| column.replace(';', joint));
        let found = encode(&columns.each_ref().map(String::as_str));
        assert_eq!(
            ["SIFT", "SIFT_score", "PolyPhen", "PROVEAN"].map(|name| values(&found, name)),
            ["1", "0.01", "1", "."]
        );
    }
}

#[test]
fn p05_letters_belong_to_their_predictor() {
    let found = encode(&[
        "Polyphen2_HDIV_pred P B D B",
        "dbNSFP_MutationTaster_pred P A N D",
        "MutationAssessor_pred H M L N",
    ]);
    assert_eq!(values(&found, "PolyPhen"), "1 0 1 0");
    assert_eq!(values(&found, "MutationTaster"), "0 1 0 1");
    assert_eq!(values(&found, "NDamage_count"), "2 2 1 1");
    assert!(refusal(&["SIFT_pred D P"]).contains("row 1, column `SIFT_pred`: `P` is not a call of SIFT"));
}

#[test]
fn a_word_outranks_a_score_and_a_score_a_rank() {
    let found = encode(&[
        "SIFT deleterious_low_confidence(0.05) tolerated 0.05 0.04 -",
        "PolyPhen possibly_damaging(0.45) unknown(0) 0.447 benign -",
        "LRT_pred U . N . .",
        "LRT_score 0 0 0 . .",
        "LRT_converted_rankscore 0.9 0.1 0.9 0.9 .",
    ]);
    assert_eq!(values(&found, "SIFT"), "1 0 0 1 .");
    assert_eq!(values(&found, "PolyPhen"), "1 . 1 0 .");
    assert_eq!(values(&found, "LRT"), ". 1 0 1 .");
    assert_eq!(values(&found, "SPP"), "1 0 1 1 .");
    assert_eq!(found.scores(), ["SIFT_score", "PolyPhen_score", "LRT_score"]);
    assert_eq!((found.called_by(1), found.called_by(2)), (vec![0, 1, 2, 3], vec![0, 2, 3]));
}

#[test]
fn look_alikes_are_not_read() {
    let others = [
        "SIFT4G_pred",
        "fathmm-MKL_coding_pred",
        "LJB_SIFT",
        "ExAC_AFR",
        "ExAC_AC",
        "gnomAD_exomes_AFR_AF",
        "1000Gp3_EUR_AF",
    ];
    assert!(!others.into_iter().any(reads));
    assert!(
        ["LJB23_SIFT_pred", "1000g2015aug_all", "gnomad41_exome_AF", "gnomADe_AF", "AF_TGP"]
            .into_iter()
            .all(reads)
    );
    // Without VEP's other columns, `AF` is the fraction of reads.
    assert!(!encode(&["SIFT_pred D", "AF 0.4"]).table().has("ExAC"));
    assert_eq!(values(&encode(&["SIFT_pred D", "AF 0.4", "PHENO 1"]), "COMMON"), "1");
}

#[test]
fn thresholds_are_parameters() {
    let variants = table(&[
        "SIFT_pred D D D",
        "PROVEAN_pred D N .",
        "ExAC_ALL . 0.0001 0.00009",
        "AF_TGP 0.0001 . 0.02",
    ]);
    let bits = |predictors: Predictors| {
        let found = predictors.encode(&variants).unwrap();
        ["ExAC", "COMMON", "NDamage"].map(|name| values(&found, name))
    };
    assert_eq!(bits(Predictors::default()), ["1 0 1", "1 0 1", "1 0 0"]);
    assert_eq!(
        bits(Predictors::default().rare_below(0.01).common_from(0.01).high_from(1)),
        ["1 1 1", "0 0 1", "1 1 1"]
    );
    assert!(Predictors::default().rare_below(f64::NAN).encode(&variants).is_err());
}

#[test]
fn gnomad_stands_in_for_exac_and_the_notes_say_so() {
    let found =
        encode(&["SIFT_pred D D", "gnomAD4.1_joint_AF 0.001 .", "gnomAD_exomes_AF 0 1", "1000Gp3_AF . ."]);
    assert_eq!(values(&found, "ExAC"), "0 1");
    let notes = found.notes().join("\n");
    assert!(
        notes.contains("rare when `gnomAD4.1_joint_AF` is below 0.0001")
            && notes.contains("from 1 of 1 vote;")
    );
}

#[test]
fn bad_cells_are_refused() {
    assert!(refusal(&["SIFT_score 31"]).contains("score from 0 to 1"));
    assert!(refusal(&["SIFT_pred 1"]).contains("is not a call"));
    assert!(refusal(&["SIFT_pred D", "ExAC_AF 12"]).contains("not a frequency"));
    assert!(refusal(&["REVEL 0.5"]).contains("no SIFT, PolyPhen or PROVEAN"));
    let lost =
        Table::new([Column::text("SIFT_pred", ["D"; 300]), Column::numbers("ExAC_AF", [f64::NAN; 300])]);
    assert!(
        Predictors::default()
            .encode(&lost.unwrap())
            .unwrap_err()
            .to_string()
            .contains("all 300 variants rare")
    );
}

#[test]
fn the_papers_other_variables() {
    let found = encode(&[
        "SIFT_pred D D D",
        "ref A C CT",
        "alt G A C",
        "protein_change p.Val600Glu p.K12R p.Gly646fs",
        "EXON 1/5 11/12 -",
        "Interpro_domain Kinase;. .;. .",
        "Interactions(IntAct) 0 12 .",
    ]);
    let expected = [
        ("Transition", "1 0 ."),
        ("Charge", "1 0 ."),
        ("Hydrophobicity", "1 0 ."),
        ("Essential", "1 1 ."),
        ("First_exon", "1 0 ."),
        ("InterPro", "1 0 0"),
        ("PPI", "0 1 0"),
    ];
    expected.into_iter().for_each(|(name, cells)| assert_eq!(values(&found, name), cells, "{name}"));
}

#[test]
fn an_encoder_reads_other_names_and_guesses_nothing() {
    let training = table(&["sift 1 0", "exac_rare 1 0", "ndamage_high 0 0", "common 0 1"]);
    let cohort = Cohort::from_labels(training, [true, false]).unwrap();
    let (encoder, x) =
        Recipe::predictors(Predictors::default(), ["SIFT", "ExAC", "COMMON"]).fit(&cohort).unwrap();
    let encoder: Encoder = serde_json::from_str(&serde_json::to_string(&encoder).unwrap()).unwrap();

    let new = table(&["dbNSFP_SIFT_score 0.01 1 .", "LRT_pred D D D", "gnomADe_AF . 0.2 ."]);
    assert_eq!(encoder.classifiable(&new).unwrap(), [true, true, false]);
    assert!(encoder.transform(&new).unwrap_err().to_string().contains("row 2: the variant has no call"));
    assert_eq!(encoder.transform(&new.select(&[0, 1])).unwrap(), x);

    let no_frequency = encoder.transform(&table(&["SIFT_pred D"])).unwrap_err();
    assert!(no_frequency.to_string().contains("no population frequency"));
}
