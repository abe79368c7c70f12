use oncotune_encoding::{Cohort, Column, Impute, Recipe, Scale, write::escape};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use crate::read;

const PIECES: [&str; 28] = [
    ",",
    ",",
    ";",
    "\t",
    "\n",
    "\n",
    "\r",
    "\"",
    "#",
    " ",
    ".",
    "-",
    "%",
    "0",
    "1",
    "234",
    "1e308",
    "é",
    "id",
    "a",
    "NA",
    "[",
    "]",
    "Total",
    "sep=",
    "2024-01-31",
    ":",
    "\u{feff}",
];

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_is_read_back(
        rows in vec((-1e9..1e9_f64, -999..999_i32, "w[a-z ,;|\"é]{0,9}z"), 1..12),
        separator in select(vec![',', ';', '\t', '|']),
        end in select(vec!["\n", "\r\n", "\r"]),
        decimal_comma in any::<bool>(),
    ) {
        let mut text = ["id", "real", "whole", "word"].join(&separator.to_string());
        for (row, (real, whole, word)) in rows.iter().enumerate() {
            let real = if decimal_comma { real.to_string().replace('.', ",") } else { real.to_string() };
            let cells = [format!("P{row}"), real, whole.to_string(), word.clone()];
            text = text + end + &cells.map(|cell| escape(&cell, separator).into_owned()).join(&separator.to_string());
        }
        let expected = [
            Column::numbers("real", rows.iter().map(|row| row.0)),
            Column::numbers("whole", rows.iter().map(|row| row.1.into())),
            Column::text("word", rows.iter().map(|row| &row.2)),
        ];
        let table = read(&text).unwrap();
        prop_assert_eq!(&table.columns()[1..], expected, "{:?}", text);
    }

    #[test]
    fn decimals_are_rounded_as_the_standard_library_does(text in "-?(0|[1-9][0-9]{0,8})\\.[0-9]{1,9}") {
        let table = read(format!("x\n{text}\n")).unwrap();
        prop_assert_eq!(table.column("x").unwrap().to_numbers().unwrap()[0], text.parse::<f64>().unwrap());
    }

    #[test]
    fn any_text_gives_an_error_or_a_finite_matrix(pieces in vec(select(&PIECES[..]), 0..40)) {
        let Ok(table) = read(pieces.concat()) else { return Ok(()) };
        let Ok(cohort) = Cohort::from_labels(table.clone(), (0..table.rows()).map(|row| row == 0)) else { return Ok(()) };
        if let Ok((encoder, x)) = Recipe::all_columns().impute(Impute::Mean).scale(Scale::Standard).fit(&cohort) {
            prop_assert!(x.iter().all(|value| value.is_finite()));
            prop_assert_eq!(encoder.transform(&table).unwrap(), x);
        }
    }

    #[test]
    fn an_escaped_cell_is_one_cell_and_no_formula(text in "[=+@\\- \t\r\n\"a1]{0,6}") {
        let cell = escape(&text, '\t');
        prop_assert!(!cell.contains(['\t', '\r', '\n']));
        let shown = cell.strip_prefix('"').unwrap_or(&cell).trim_start();
        let is_harmless = shown.parse::<f64>().is_ok() || shown.len() == 1 && !"=@".contains(shown);
        prop_assert!(!shown.starts_with(['=', '+', '-', '@']) || is_harmless);
    }
}
