use oncotune_encoding::{Cohort, Column, Outcome, Recipe, Result, Table, table::Kind};

use crate::{assert_fails, assert_noted, cells, read};

fn cohort(labels: &str, outcome: &Outcome) -> Result<Cohort> {
    let rows: String = labels.split(' ').zip(0..).map(|(label, row)| format!("{row},{label}\n")).collect();
    Cohort::new(read(format!("x,y\n{rows}"))?, outcome)
}

#[test]
fn labels_match_by_value_and_in_any_case() {
    for (labels, positive) in
        [("1.0 0 1", "1"), ("1 0 1", "1.0"), ("Yes no YES", "yes"), ("TRUE FALSE TRUE", "1")]
    {
        assert_eq!(cohort(labels, &Outcome::new("y", [positive])).unwrap().labels(), [true, false, true]);
    }
}

#[test]
fn unlabelled_rows_are_left_out_and_counted() {
    let labels = "bad NaN good odd  bad";
    let all = cohort(labels, &Outcome::new("y", ["bad"])).unwrap();
    assert_eq!(cells(all.table(), "x"), "0|2|3|5");
    assert_eq!([all.class_name(true), all.class_name(false)], ["bad", "good/odd"]);
    assert_noted(all.notes(), "2 rows with no `y`");

    let some = cohort(labels, &Outcome::new("y", ["bad"]).negative(["good"])).unwrap();
    assert_eq!(some.labels(), [true, false, true]);
    assert_noted(some.notes(), "1 row whose `y` is in neither class: `odd`");
    assert_eq!(some.table().place(2).to_string(), "t.csv, line 7");
}

#[test]
fn hopeless_labels_are_errors() {
    let outcome = Outcome::new("y", [1]);
    assert_fails(Cohort::new(read("x,y\n").unwrap(), &outcome), &["no rows"]);
    assert_fails(cohort("1 1", &outcome), &["both classes"]);
    assert_fails(cohort("NaN NaN", &outcome), &["`y`", "empty"]);
    assert_fails(cohort("a b b", &outcome), &["positive value `1`", "`b`, `a`"]);
    assert_fails(cohort("1 0", &outcome.negative(["1.0"])), &["also positive"]);
    assert_fails(cohort("1 0", &Outcome::new("Y", [1])), &["did you mean `y`"]);
    assert_fails(Cohort::from_labels(read("x\n1\n2\n").unwrap(), [true]), &["1 value for 2 rows"]);
}

#[test]
fn the_label_is_never_a_predictor() {
    let cohort = cohort("1 0", &Outcome::new("y", [1])).unwrap();
    assert_eq!(Recipe::all_columns().fit(&cohort).unwrap().0.feature_names(), ["x"]);
    assert_fails(Recipe::columns(["x", "y"]).fit(&cohort), &["`y` gives the label"]);
}

#[test]
fn groups_and_weights_follow_their_rows() {
    let table = read("site,ward\na,1\na,2\n,\nb,1\na,1\nNA,\nb,1\n").unwrap();
    let table = table.select(&[0, 1, 2, 3, 4, 4]);
    let cohort = Cohort::from_labels(table, [true, false, true, false, true, true]).unwrap();
    assert_eq!(cohort.groups(), None);
    assert_fails(cohort.clone().weighted([1.0, f64::NAN, 1.0, 1.0, 1.0, 1.0]), &["NaN", "line 3"]);
    let cohort = cohort.grouped_by(["site", "ward"]).unwrap().weighted((1..7).map(f64::from)).unwrap();
    assert_eq!(cohort.groups().unwrap(), [0, 1, 2, 0, 3, 4]);
    let part = cohort.select(&[3, 1, 3]);
    assert_eq!((part.groups().unwrap(), part.weights().unwrap()), (&[0, 1, 0][..], &[4.0, 2.0, 4.0][..]));
}

#[test]
fn a_patient_with_several_rows_is_one_group() {
    let table = read("sample_id,Patient ID,size\ns1,A,1\ns2,B,2\ns3,A,3\ns4,C,4\n").unwrap();
    let cohort = Cohort::from_labels(table, [true, false, true, false]).unwrap();
    assert_eq!(cohort.groups().unwrap(), [0, 1, 0, 2]);
    assert_noted(cohort.notes(), "`Patient ID`");
}

#[test]
fn identifiers_and_dates_are_no_predictors() {
    let rows = || (0..60).map(f64::from);
    let table = Table::new([
        Column::numbers("SUBJECTID", rows().map(|row| row * row)),
        Column::numbers("running", rows()),
        Column::text("specimen", rows().map(|row| format!("B{row}"))),
        Column::text("comment", rows().map(|row| format!("seen by team {row}"))),
        Column::text("seen", rows().map(|row| format!("{} Jan 2024", row % 9.0 + 1.0))),
        Column::numbers("scan date", rows().map(|row| 45_000.0 + row % 7.0)),
        Column::numbers("race_id", rows().map(|row| row % 4.0)),
        Column::numbers("platelets", rows().map(|row| 150.0 + 7.0 * row)),
        Column::text("stage", rows().map(|row| ["1", "2", "2b", ""][row as usize % 4])),
    ]);
    let cohort = Cohort::from_labels(table.unwrap(), rows().map(|row| row < 9.0)).unwrap();
    assert_eq!(cohort.predictors(), ["race_id", "platelets", "stage"]);
    assert_fails(Recipe::columns(["SUBJECTID"]).fit(&cohort), &["`SUBJECTID` identifies"]);
    let stage = cohort.table().profile().pop().unwrap();
    assert_eq!((stage.kind, stage.missing, stage.distinct), (Kind::Category, 0.25, 3));
}

#[test]
fn running_numbers_are_a_predictor_under_a_measurements_name() {
    let cohort = |names: &[&str]| {
        let columns = names.iter().map(|name| Column::numbers(name, (20..80).map(f64::from)));
        Cohort::from_labels(Table::new(columns).unwrap(), (0..60).map(|row| row < 9)).unwrap()
    };
    let names = ["age", "TumourSize", "stay (days)", "Ki67 %", "page", "Lfd"];
    assert_eq!(cohort(&names).predictors(), names[..4]);
    let running = cohort(&["Lfd"]);
    assert_noted(running.notes(), "`Lfd` seems to number the rows");
    assert_fails(Recipe::all_columns().fit(&running), &["`Lfd: identifier`", "--columns"]);
    assert_eq!(Recipe::columns(["Lfd"]).fit(&running).unwrap().1.dim(), (60, 1));
}

#[test]
fn triple_negative_needs_three_negatives() {
    let text = "age,er,pr,fish,ihc\n1,Negative,-,Not amplified,3+\n2,neg,-,Equivocal,1+\n3,Positive,,,\n\
                4,NEG,-,,2+\n5,ER-,-,,3+\n6,[Not Evaluated],-,Negative,0\n";
    let label = |text: &str, columns: &str| Cohort::triple_negative(read(text)?, &columns.parse()?);
    let cohort = label(text, "er,pr,fish|ihc").unwrap();
    assert_eq!(cohort.table().columns(), [Column::numbers("age", [1.0, 2.0, 3.0, 5.0])]);
    assert_eq!(cohort.labels(), [true, true, false, false]);
    assert_noted(cohort.notes(), "2 rows");
    assert_fails(label(&text.replace("NEG", "perhaps"), "er,pr,ihc"), &["line 5", "`er`", "`perhaps`"]);
    assert_fails(label("er,pr,her2\n1,1,1\n2,2,2\n", "er,pr,her2"), &["`2` is not a receptor status"]);
    let stained = label("er,pr,her2\n0%,-,0\n10%,-,0\n90%,-,0\n60%,-,0\n25%,-,0\n", "er,pr,her2").unwrap();
    assert_eq!(stained.labels(), [true, false, false, false, false]);
    assert_fails(label(text, "er,pr"), &["three columns"]);
}

#[test]
fn tables_join_on_their_shared_identifier() {
    let patients = read("age,id,site\n52,P1,a\n47,P2,b\n60,P3,a\n").unwrap();
    let tumours = read("site,id,size\na,P3,3\na,P1,1\nb,P9,9\n").unwrap();
    assert_eq!(patients.shared_key(&tumours).unwrap(), "id");
    let joined = patients.join(&tumours, "id").unwrap();
    assert_eq!((joined.names().len(), cells(&joined, "size")), (4, "1|_|3".into()));
    assert_noted(joined.notes(), "no `id` for 1 row");
    assert_noted(joined.notes(), "Left out 1 row");
    assert_fails(patients.join(&tumours, "site"), &["line 3", "also at t.csv, line 2"]);
    assert_fails(patients.shared_key(&tumours.without(["id"]).unwrap()), &["only `site`"]);
}

#[test]
fn tables_pool_by_column_name() {
    let (first, second) = (read("a,b,c\n1,2,3\n").unwrap(), read("b,a\n4,5\nx,6\n").unwrap());
    let pooled = Table::concat([&first, &second]).unwrap();
    assert_eq!(pooled.columns(), [Column::numbers("a", [1.0, 5.0, 6.0]), Column::text("b", ["2", "4", "x"])]);
    assert_noted(pooled.notes(), "`c`");
}

#[test]
fn a_wide_table_finds_its_columns_after_each_change() {
    let gene = |at: u32| Column::numbers(format!("g{}", at % 99), [f64::from(at)]);
    let table = Table::new((0..100).map(gene)).unwrap();
    assert_fails(table.column("g0"), &["more than once"]);
    let table = table.without(["g0", "g1"]).unwrap();
    assert_eq!((table.has("g1"), cells(&table, "g98")), (false, "98".into()));
    assert_eq!(cells(&table.with_column(gene(100)).unwrap().select(&[0, 0]), "g1"), "100|100");
}
