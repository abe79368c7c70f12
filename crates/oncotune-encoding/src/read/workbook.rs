//! Turns a workbook's sheet into the rows that a text file would give.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
    panic::{AssertUnwindSafe, catch_unwind},
};

use calamine::{Data, Dimensions, Reader, SheetType, Sheets, Xlsx};

use super::{DecimalMark, ReadOptions, Record, Records, Source, cell, open_document, records::SAMPLE_ROWS};
use crate::{Error, Result, error::list, limits};

type Bytes<'a> = Cursor<&'a [u8]>;
/// Texts by row and column, counting from 0.
pub(super) type Cells = BTreeMap<(u32, u32), String>;
/// A sheet's cells, and its merged ranges.
pub(super) type Sheet = (Cells, Vec<Dimensions>);

enum Book<'a> {
    Excel(Box<Sheets<Bytes<'a>>>),
    OpenDocument(String),
}

/// The cells of a sheet, counting the empty ones left of each row's last.
pub(super) const MOST_CELLS: usize = limits::WORKBOOK_BYTES as usize / 16;

pub(super) fn open(source: Source, options: &ReadOptions) -> Result<Records> {
    let file = source.name().to_owned();
    let bytes = source.into_bytes(limits::WORKBOOK_BYTES + 1)?;
    if unpacked_size(&bytes) > limits::WORKBOOK_BYTES {
        return Err(too_large(&file));
    }
    // calamine indexes by offsets that it has read from the file.
    catch_unwind(AssertUnwindSafe(|| choose_sheet(&file, &bytes, options)))
        .unwrap_or_else(|_| Err(damaged(&file, "its parts contradict each other")))
}

fn too_large(file: &str) -> Error {
    let limit = limits::WORKBOOK_BYTES >> 20;
    Error::file(
        file,
        format!("the workbook unpacks to more than the limit of {limit} MiB; save the sheet as CSV"),
    )
}

pub(super) fn damaged(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::file(file, format!("this is no workbook, or is damaged or protected by a password ({cause})"))
}

/// The size unpacked, or any size past the limit. An archive can understate it, so it is also measured.
fn unpacked_size(bytes: &[u8]) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return bytes.len() as u64 };
    if archive.decompressed_size().is_some_and(|size| size > limits::WORKBOOK_BYTES.into()) {
        return u64::MAX;
    }
    (0..archive.len()).fold(0, |size, index| {
        let left = (limits::WORKBOOK_BYTES + 1).saturating_sub(size);
        let part = archive
            .by_index(index)
            .ok()
            .and_then(|part| io::copy(&mut part.take(left), &mut io::sink()).ok());
        size + part.unwrap_or(0)
    })
}

fn choose_sheet(file: &str, bytes: &[u8], options: &ReadOptions) -> Result<Records> {
    let (names, mut book) = match open_document::content(bytes) {
        Some(xml) => (open_document::sheet_names(file, &xml)?, Book::OpenDocument(xml)),
        None => {
            let book =
                calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|e| damaged(file, e))?;
            let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
            (sheets.map(|sheet| sheet.name.clone()).collect(), Book::Excel(book.into()))
        }
    };
    let name = match (&options.sheet, &names[..]) {
        (Some(wanted), _) => {
            let near =
                || names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
            names.iter().find(|name| *name == wanted).or_else(near).ok_or_else(|| {
                Error::file(file, format!("there is no sheet `{wanted}`; the workbook has {}", list(&names)))
            })?
        }
        (None, [only]) => only,
        (None, _) => only_table(file, &mut book, &names)?,
    };
    let label = format!("{file} (sheet `{name}`)");
    let rows = to_rows(&label, read_cells(&label, &mut book, name, u32::MAX)?)?;
    let mut records = Records::from_rows(label, rows, None, options)?;
    if options.sheet.is_none() && names.len() > 1 {
        let others = list(names.iter().filter(|other| *other != name));
        records.note(format!("the other sheets hold no data, and were skipped: {others}"));
    }
    Ok(records)
}

/// The one sheet that could be the data: it has rows of several cells and, if any sheet does, numbers.
fn only_table<'a>(file: &str, book: &mut Book, names: &'a [String]) -> Result<&'a String> {
    let mut tables = Vec::new();
    for name in names {
        // A sheet that cannot be read may still be the one that is meant.
        let rows = read_cells(file, book, name, SAMPLE_ROWS as u32).and_then(|cells| to_rows(file, cells));
        let (wide, numeric) = rows.map_or((SAMPLE_ROWS, SAMPLE_ROWS), |rows| {
            let wide = rows.iter().filter(|row| row.filled().count() > 1);
            (
                wide.clone().count(),
                wide.filter(|row| row.iter().any(|text| cell::number(text).is_some())).count(),
            )
        });
        if wide > 1 {
            tables.push((name, wide, numeric * 2 >= wide));
        }
    }
    let longest = tables.iter().filter(|table| table.2).map(|table| table.1).max().unwrap_or(0);
    tables.retain(|&(_, rows, numeric)| numeric || rows >= longest);
    match tables[..] {
        [(name, ..)] => Ok(name),
        [] => Err(Error::file(file, format!("no sheet holds a table; the workbook has {}", list(names)))),
        _ => {
            let names = list(tables.iter().map(|table| table.0));
            Err(Error::file(
                file,
                format!(
                    "several sheets could be the data: {names}; choose one (option `sheet`, --sheet NAME)"
                ),
            ))
        }
    }
}

/// The cells of a sheet's first `rows` rows that have any. Hidden rows and columns are read like the rest.
fn read_cells(label: &str, book: &mut Book, sheet: &str, rows: u32) -> Result<Cells> {
    let (mut cells, merged) = match book {
        Book::Excel(book) => read_excel(label, book, sheet, rows)?,
        Book::OpenDocument(xml) => open_document::read_sheet(label, xml, sheet, rows)?,
    };
    // A cell merged down a column holds its value for each of those rows.
    let last_row = cells.last_key_value().map_or(0, |(&(row, _), _)| row);
    let mut budget = MOST_CELLS;
    for Dimensions { start, end } in merged.into_iter().filter(|range| range.start.1 == range.end.1) {
        let Some(text) = cells.get(&start).cloned() else { continue };
        let rows = start.0..=end.0.min(last_row);
        charge(label, &mut budget, rows.size_hint().0, &text)?;
        cells.extend(rows.map(|row| ((row, start.1), text.clone())));
    }
    Ok(cells)
}

/// Takes the memory for so many copies of a cell out of a budget of [`MOST_CELLS`], before they are made.
pub(super) fn charge(label: &str, budget: &mut usize, copies: usize, text: &str) -> Result<()> {
    *budget =
        budget.checked_sub(copies.saturating_mul(4 + text.len() / 16)).ok_or_else(|| too_large(label))?;
    Ok(())
}

pub(super) fn unsaved_formula(label: &str, (row, column): (u32, u32)) -> Error {
    let problem = format!(
        "the formula in column {} has no saved result; open the workbook in a spreadsheet and save it",
        u64::from(column) + 1
    );
    Error::line(label, row as usize + 1, problem)
}

fn read_excel(label: &str, book: &mut Sheets<Bytes>, sheet: &str, rows: u32) -> Result<Sheet> {
    Ok(match book {
        Sheets::Xlsx(book) => {
            let merged = (rows == u32::MAX).then(|| book.merge_cells_by_sheet_name(sheet).ok()).flatten();
            (stream_cells(label, book, sheet, rows)?, merged.unwrap_or_default())
        }
        Sheets::Xlsb(_) => return Err(Error::file(label, "binary workbooks are not read; save it as .xlsx")),
        _ => {
            let range = book.worksheet_range(sheet).map_err(|error| damaged(label, error))?;
            let (top, left) = range.start().unwrap_or_default();
            let cells = range.used_cells().filter(|&(row, ..)| row < rows as usize);
            let cells = cells
                .map(|(row, column, value)| ((top + row as u32, left + column as u32), spell(value.clone())));
            let merged =
                if let Sheets::Xls(book) = book { book.merge_cells_by_sheet_name(sheet).ok() } else { None };
            (cells.collect(), merged.unwrap_or_default())
        }
    })
}

/// Goes cell by cell, since one stray cell in a far corner makes a sheet's whole range vast.
fn stream_cells(label: &str, book: &mut Xlsx<Bytes>, sheet: &str, rows: u32) -> Result<Cells> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(|error| damaged(label, error))?;
    let (mut cells, mut bytes) = (Vec::<((u32, u32), String)>::new(), 0);
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(|error| damaged(label, error))? {
        if cells.first().is_some_and(|((first, _), _)| cell.pos.0.saturating_sub(*first) >= rows) {
            break;
        }
        let value = Data::from(cell.value);
        if value == Data::Empty && cell.formula.is_some() {
            return Err(unsaved_formula(label, cell.pos));
        }
        let text = spell(value);
        bytes += text.len() as u64;
        if bytes > limits::WORKBOOK_BYTES {
            return Err(too_large(label));
        }
        if !text.is_empty() {
            cells.push((cell.pos, text));
        }
    }
    Ok(cells.into_iter().collect())
}

fn to_rows(label: &str, cells: Cells) -> Result<Vec<Record>> {
    let (mut rows, mut size) = (Vec::<Record>::new(), 0);
    for ((row, column), text) in cells {
        let line = row as usize + 1;
        if rows.last().is_none_or(|last| last.line() != line) {
            rows.push_mut(Record::default()).reset(line);
        }
        let record = rows.last_mut().expect("a row was just added");
        size += column as usize + 1 - record.len();
        if size > MOST_CELLS || column as usize >= limits::COLUMNS {
            return Err(too_large(label));
        }
        (record.len()..column as usize).for_each(|_| record.push(""));
        record.push(&text);
    }
    rows.retain(|row| !row.is_blank());
    Ok(rows)
}

pub(super) fn spell(value: Data) -> String {
    match value {
        Data::Empty | Data::Error(_) => String::new(),
        Data::String(text) | Data::DurationIso(text) => text,
        Data::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replace('T', " "),
        Data::Bool(value) => if value { "TRUE" } else { "FALSE" }.to_owned(),
        Data::Int(number) => number.to_string(),
        Data::Float(number) => {
            // A last zero keeps 1.234 from being read as thousands beside text with decimal commas.
            let text = number.to_string();
            if text.contains('.') && DecimalMark::Comma.read(&text).is_some() { text + "0" } else { text }
        }
        Data::DateTime(time) if time.is_duration() || !(0.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}
