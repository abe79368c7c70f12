//! Reading, writing and encoding tables, against pandas and scikit-learn.

use std::{
    f64::consts::PI,
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use ndarray::{Array2, Axis};
use oncotune_encoding::write::TsvWriter;
use oncotune_encoding::{Cohort, Impute, Outcome, ReadOptions, Recipe, Scale, Table, Values};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::workloads::Simulation;
use crate::{Bench, Case, Result, Size, real_data, with_commas};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for (rows, size) in [(2_000, Size::Small), (500_000, Size::Large)] {
        let shape = format!("simulated clinical table {} x 14", with_commas(rows));
        if let Some(case) = bench.case(format!("read, {shape}"), size) {
            let path = case.scratch("patients.csv");
            write_patients(&path, rows)?;
            read(case, &path, ",", 0)?;
        }
        if let Some(case) = bench.case(format!("impute, one-hot and scale, {shape}"), size) {
            let path = case.scratch("patients.csv");
            write_patients(&path, rows)?;
            encode(case, &path)?;
        }
    }
    for (rows, columns, scale, digits) in
        [(200_000, 28, 1.0, 6), (100_000, 20, PI, 17), (2_000, 1_000, 1.0, 6)]
    {
        let shape = format!(
            "simulated dense {} x {}, up to {digits} digits",
            with_commas(rows),
            with_commas(columns)
        );
        for verb in ["read", "write"] {
            let Some(case) = bench.case(format!("{verb}, {shape}"), Size::Large) else { continue };
            let (mut table, path) =
                (Simulation::dense(rows, columns).missing(0.05).generate(), case.scratch("dense.csv"));
            table.x *= scale;
            table.write_csv(&path)?;
            if verb == "read" { read(case, &path, ",", 0) } else { write(case, &path) }?;
        }
    }
    for (name, file, comments) in [
        ("METABRIC samples 2,509 x 10", "tnbc/metabric_data_clinical_sample.txt", 4),
        ("Bolton 11,076 x 37, gzipped", "myeloid/bolton2020_M_long.txt.gz", 0),
    ] {
        if let Some(path) = real_data(file)
            && let Some(case) = bench.case(format!("read, {name}"), Size::Small)
        {
            read(case, &path, "\t", comments)?;
        }
    }
    if let Some(path) = real_data("tnbc/ispy1_clinical_and_outcome.xlsx")
        && let Some(case) = bench.case("read, I-SPY 1 workbook 221 x 16", Size::Small)
    {
        let sheet = "TCIA Patient Clinical Subset";
        case.value("path", &path)
            .value("sheet", sheet)
            .ours(|_| Ok(ReadOptions::new().sheet(sheet).read(&path)?), column_means)
            .python("pandas, calamine", "tables.read_workbook")
            .single_threaded()
            .run()?;
    }
    Ok(())
}

/// An identifier, six measurements, six categories and a label, with a tenth of the cells missing.
fn write_patients(path: &Path, rows: usize) -> Result<()> {
    const WORDS: [&str; 7] = ["left", "right", "Stage IIA", "ductal", "lobular", "Taxane", "mastectomy"];
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), Xoshiro256PlusPlus::seed_from_u64(1));
    writeln!(file, "id,n0,n1,n2,n3,n4,n5,c0,c1,c2,c3,c4,c5,label")?;
    for row in 0..rows {
        write!(file, "P{row:07}")?;
        for column in 0..12 {
            match column {
                _ if rng.gen_bool(0.1) => write!(file, ",NA")?,
                0..6 => write!(file, ",{:.*}", column % 3, rng.gen_range(0.0..100.0))?,
                _ => write!(file, ",{}", WORDS[..column - 4].choose(&mut rng).unwrap_or(&""))?,
            }
        }
        writeln!(file, ",{}", u8::from(rng.gen_bool(0.2)))?;
    }
    Ok(file.flush()?)
}

/// pandas is told the separator and the comment lines, which we work out.
fn read(case: Case<'_>, path: &Path, separator: &str, comments: usize) -> Result<()> {
    case.value("path", path)
        .value("separator", separator)
        .value("comments", comments)
        .ours(|_| Ok(Table::read(path)?), column_means)
        .python("pandas", "tables.read")
        .run()
}

fn write(case: Case<'_>, path: &Path) -> Result<()> {
    let (table, copy) = (Table::read(path)?, case.scratch("copy.tsv"));
    case.value("path", path)
        .value("copy", &copy)
        .ours(
            |_| Ok(TsvWriter::new(File::create(&copy)?).write(&table)?),
            |()| column_means(Table::read(&copy)?),
        )
        .python("pandas", "tables.write")
        .single_threaded()
        .run()
}

/// The mean of each column of numbers.
fn column_means(table: Table) -> Result<Vec<f64>> {
    let means = table.columns().iter().filter_map(|column| {
        let Values::Numbers(numbers) = column.values() else { return None };
        Some(numbers.iter().filter(|x| !x.is_nan()).sum::<f64>() / (column.len() - column.missing()) as f64)
    });
    Ok(means.collect())
}

fn encode(case: Case<'_>, path: &Path) -> Result<()> {
    let cohort = Cohort::new(Table::read(path)?, &Outcome::new("label", [1]))?;
    let recipe = Recipe::columns(cohort.predictors()).impute(Impute::Median).one_hot().scale(Scale::Standard);
    // The order of categories differs, so the first row's values are compared in rising order.
    let first_row = |x: Array2<f64>| {
        let mut row = x.index_axis(Axis(0), 0).to_vec();
        row.sort_by(f64::total_cmp);
        Ok(row)
    };
    case.value("path", path)
        .ours(|_| Ok(recipe.fit(&cohort)?.1), first_row)
        .python("scikit-learn", "tables.encode")
        .python("pandas", "tables.encode_by_hand")
        .run()
}
