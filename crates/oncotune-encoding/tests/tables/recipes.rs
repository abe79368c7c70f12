use approx::assert_abs_diff_eq;
use ndarray::{Array2, array};
use oncotune_encoding::{Cohort, Column, Encoder, Impute, Recipe, Scale, Table, limits};

use crate::{assert_fails, assert_noted, read};

fn cohort_of(table: Table) -> Cohort {
    let labels: Vec<_> = (0..table.rows()).map(|row| row == 0).collect();
    Cohort::from_labels(table, labels).unwrap()
}

fn fit(recipe: Recipe, text: &str) -> (Encoder, Array2<f64>) {
    recipe.fit(&cohort_of(read(text).unwrap())).unwrap()
}

#[test]
fn each_imputer_learns_its_statistic() {
    let text = "x,c\n1,b\n1,b\nNA,a\n4,\n10,c\n";
    for (method, number, category) in [
        (Impute::Mean, 4.0, 1.0),
        (Impute::Median, 2.5, 1.0),
        (Impute::MostFrequent, 1.0, 1.0),
        (Impute::Constant(-9.0), -9.0, -1.0),
    ] {
        let (encoder, x) = fit(Recipe::all_columns().impute(method).missing_indicators().ordinal(), text);
        assert_eq!(encoder.feature_names(), ["x", "x missing", "c", "c missing"]);
        assert_eq!(encoder.codings()[0].fill, Some(number));
        assert_eq!(
            [x.row(2).to_vec(), x.row(3).to_vec()],
            [[number, 1.0, 0.0, 0.0], [4.0, 0.0, category, 1.0]]
        );
        assert_eq!([0, 1, 2, 3].map(|feature| encoder.is_categorical(feature)), [false, true, true, true]);
    }
    let (encoder, _) =
        fit(Recipe::all_columns().impute(Impute::Median), "id,age\n007,52\n7,NA\n009,#N/A\n010,60\n");
    assert_eq!(encoder.codings()[0].fill, Some(56.0));
}

#[test]
fn an_empty_and_a_constant_column_stay_in_place() {
    let recipe = Recipe::columns(["age", "marker", "dose"]).impute(Impute::Median).scale(Scale::Standard);
    let (encoder, x) = fit(recipe, "age,marker,dose\n40,,0.1\n,,0.1\n80,,0.1\n");
    let z = 1.5_f64.sqrt();
    assert_abs_diff_eq!(
        x.as_slice().unwrap(),
        &[-z, 0.0, 0.0, 0.0, 0.0, 0.0, z, 0.0, 0.0][..],
        epsilon = 1e-12
    );
    let new = read("age,marker,dose\n70,,0.3\n").unwrap();
    let row = encoder.transform(&new).unwrap();
    assert_abs_diff_eq!(row.as_slice().unwrap(), &[0.612372, 0.0, 0.2][..], epsilon = 1e-6);
    assert_noted(&encoder.notes(&new), "`marker`");
}

#[test]
fn min_max_ignores_gaps_and_does_not_clip() {
    let (encoder, x) = fit(Recipe::all_columns().scale(Scale::MinMax), "x\n2\nNA\n6\n3\n");
    assert!(x[[1, 0]].is_nan() && x[[3, 0]] == 0.25);
    assert_eq!((encoder.scalings()[0].offset, encoder.scalings()[0].divisor), (2.0, 4.0));
    assert_eq!(encoder.transform(&read("x\n10\n").unwrap()).unwrap(), array![[2.0]]);
}

#[test]
fn a_saved_encoder_binds_names_and_keeps_codes() {
    let text = "sample,gene,vaf,depth\nS-17,TP53,0.4,900\nS-18,ASXL1,0.1,500\nS-19,JAK2,0.2,700\n";
    let (encoder, x) = fit(Recipe::all_columns().ordinal(), text);
    let json = serde_json::to_string(&encoder).unwrap();
    assert!(!json.contains("S-1"));
    let loaded: Encoder = serde_json::from_str(&json).unwrap();
    assert_eq!(loaded, encoder);

    let transform = |text: &str| loaded.transform(&read(text)?);
    assert_eq!(transform("depth,note,gene,vaf\n900,x,TP53,0.4\n").unwrap().row(0), x.row(0));
    let unseen = read("depth,gene,vaf\n900,CALR,0.4\n").unwrap();
    assert!(loaded.transform(&unseen).unwrap()[[0, 0]].is_nan());
    assert_noted(&loaded.notes(&unseen), "`CALR`");
    assert_fails(transform("depth,gene\n900,TP53\n"), &["no column `vaf`"]);
    assert_fails(transform("depth,gene,vaf,vaf\n900,TP53,0.4,0.5\n"), &["`vaf` appears more than once"]);
    assert_fails(transform("depth,gene,vaf\n900,TP53,\n"), &["`vaf` has no value"]);
    assert_fails(transform("depth,gene,vaf\n9OO,TP53,0.4\n"), &["line 2", "`depth`", "`9OO`"]);
}

#[test]
fn one_patient_may_lack_a_value_but_a_whole_file_may_not() {
    let (encoder, _) = fit(Recipe::all_columns().impute(Impute::Mean), "a,b\n1,2\n3,4\n");
    let lacking = |rows| read(format!("a,b\n{}", "1,\n".repeat(rows))).unwrap();
    assert_eq!(encoder.transform(&lacking(1)).unwrap(), array![[1.0, 3.0]]);
    assert_noted(&encoder.notes(&lacking(1)), "`b` is missing in 1 row");
    assert_fails(encoder.transform(&lacking(12)), &["`b` has no value", "12 rows"]);

    // A fold that happens to hold only gaps is no wrong file.
    let fold = read("a,b\n1,\n3,4\n").unwrap().select(&[0; 12]);
    assert_eq!(encoder.transform(&fold).unwrap().nrows(), 12);
}

#[test]
fn categories_come_from_the_training_rows_alone() {
    let all = cohort_of(read("t\nT10\nT2\nt2.\nT2\nT3\n").unwrap());
    let (encoder, x) = Recipe::all_columns().fit(&all.select(&[0, 1, 2, 3])).unwrap();
    assert_eq!(encoder.feature_names(), ["t=T2", "t=T10"]);
    assert_eq!(x.column(0).to_vec(), [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(encoder.transform(all.select(&[4]).table()).unwrap(), array![[0.0, 0.0]]);
    assert_eq!(fit(Recipe::all_columns(), "g\nAA\nAa\naa\nGe\u{301}ne\nGéne\n").0.width(), 4);
}

#[test]
fn declared_categories_and_orders() {
    let recipe = Recipe::all_columns().categorical(["race"]).ordered("level", ["low", "moderate", "high"]);
    let (encoder, x) = fit(recipe.clone(), "race,level\n50,high\n3,Low\n");
    assert_eq!(encoder.feature_names(), ["race=3", "race=50", "level"]);
    assert_eq!(x, array![[0.0, 1.0, 2.0], [1.0, 0.0, 0.0]]);
    assert_fails(recipe.fit(&cohort_of(read("race,level\n1,high\n2,odd\n").unwrap())), &["`level`", "`odd`"]);
}

#[test]
fn weights_act_as_repeated_rows() {
    let cohort = cohort_of(read("x,c\n1,a\n2,b\nNA,\n8,b\n100,z\n").unwrap());
    let weighted = cohort.clone().weighted([3.0, 1.0, 1.0, 2.0, 0.0]).unwrap();
    for method in [Impute::Mean, Impute::Median, Impute::MostFrequent] {
        let recipe = Recipe::all_columns().impute(method).scale(Scale::Standard);
        let [a, b] = [&weighted, &cohort.select(&[0, 0, 0, 1, 2, 3, 3])]
            .map(|rows| recipe.fit(rows).unwrap().0.transform(cohort.table()).unwrap());
        assert_abs_diff_eq!(a.as_slice().unwrap(), b.as_slice().unwrap(), epsilon = 1e-12);
    }
}

#[test]
fn unusable_columns_are_named() {
    let one = |column: Column| cohort_of(Table::new([column]).unwrap());
    let recipe = Recipe::columns(["x"]);
    assert_fails(recipe.fit(&cohort_of(read("x\n52\n6O\n60\n").unwrap())), &["line 3", "`6O`"]);
    assert_fails(recipe.fit(&one(Column::numbers("x", [1.0, f64::INFINITY]))), &["row 1", "finite"]);
    assert_fails(recipe.fit(&one(Column::text("x", ["2024-01-31", "2023-02-01"]))), &["dates"]);
    let many = (0..3 * limits::ONE_HOT_CATEGORIES).map(|row| format!("c{}", row / 2));
    assert_fails(recipe.fit(&one(Column::text("x", many))), &["3000 categories", "2000"]);
    let plain = one(Column::numbers("x", [1.0, 2.0]));
    assert_fails(recipe.impute(Impute::Constant(f64::NAN)).fit(&plain), &["NaN"]);
    assert_fails(Recipe::columns(["x", "x"]).fit(&plain), &["twice"]);
    assert_fails(Recipe::columns([""; 0]).fit(&plain), &["0 features"]);
}

#[test]
fn an_edited_encoder_is_refused() {
    let (encoder, _) = fit(Recipe::all_columns().impute(Impute::Mean).scale(Scale::MinMax), "c\na\nb\nb\n");
    let json = serde_json::to_string(&encoder).unwrap();
    for (from, to) in [
        ("\"fill\":1.0", "\"fill\":2.0"),
        ("\"divisor\":1.0", "\"divisor\":0"),
        ("\"a\",", ""),
        ("\"a\"", "\"b\""),
    ] {
        let error = serde_json::from_str::<Encoder>(&json.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains("saved encoder is invalid"), "{error}");
    }
}
