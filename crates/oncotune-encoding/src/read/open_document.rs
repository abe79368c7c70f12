//! Reads an OpenDocument spreadsheet cell by cell.
//!
//! calamine drops its merges, and expands repeated cells before their size can be checked: a file of two
//! kilobytes can ask for gigabytes.

use std::io::{self, Cursor};

use calamine::{Data, Dimensions};
use quick_xml::{
    Reader, XmlVersion, escape,
    events::{BytesStart, Event},
};

use super::workbook::{Cells, MOST_CELLS, Sheet, charge, damaged, spell, unsaved_formula};
use crate::Result;

/// The XML of all sheets, if the archive is such a spreadsheet.
pub(super) fn content(bytes: &[u8]) -> Option<String> {
    io::read_to_string(zip::ZipArchive::new(Cursor::new(bytes)).ok()?.by_name("content.xml").ok()?).ok()
}

pub(super) fn sheet_names(file: &str, xml: &str) -> Result<Vec<String>> {
    let mut reader = reader(xml);
    std::iter::from_fn(|| next_sheet(&mut reader).map_err(|error| damaged(file, error)).transpose()).collect()
}

/// The cells of a sheet's first `rows` rows that have any, and its merged ranges.
pub(super) fn read_sheet(label: &str, xml: &str, sheet: &str, rows: u32) -> Result<Sheet> {
    let (mut reader, damaged) = (reader(xml), |error| damaged(label, error));
    while next_sheet(&mut reader).map_err(damaged)?.is_some_and(|name| name != sheet) {}
    let (mut cells, mut merged, mut budget) = (Cells::new(), Vec::new(), MOST_CELLS);
    let (mut down, mut across) = (0..0_u32, 0..0_u32);
    while cells.first_key_value().is_none_or(|(first, _)| down.start - first.0 < rows) {
        let tag = match reader.read_event().map_err(damaged)? {
            Event::Start(tag) => tag,
            Event::End(tag) if tag.name().0 == "table:table" => break,
            Event::Eof => break,
            _ => continue,
        };
        let count = |name| attribute(&tag, name).and_then(|count| count.parse().ok()).unwrap_or(1_u32).max(1);
        match tag.name().0 {
            "table:table-row" => {
                (down, across) =
                    (down.end..down.end.saturating_add(count("table:number-rows-repeated")), 0..0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                across = across.end..across.end.saturating_add(count("table:number-columns-repeated"));
                let start = (down.start, across.start);
                let [height, width] =
                    ["table:number-rows-spanned", "table:number-columns-spanned"].map(count);
                if height > 1 {
                    let end = (start.0.saturating_add(height - 1), start.1.saturating_add(width - 1));
                    merged.push(Dimensions { start, end });
                }
                let text = match value(&tag, shown(&mut reader, &tag).map_err(damaged)?) {
                    None if attribute(&tag, "table:formula").is_some() => {
                        return Err(unsaved_formula(label, start));
                    }
                    value => value.map(spell).unwrap_or_default(),
                };
                if !text.is_empty() {
                    charge(label, &mut budget, down.len().saturating_mul(across.len()), &text)?;
                    let places = down.clone().flat_map(|row| across.clone().map(move |column| (row, column)));
                    cells.extend(places.map(|place| (place, text.clone())));
                }
            }
            _ => {}
        }
    }
    Ok((cells, merged))
}

fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader
}

fn next_sheet(reader: &mut Reader<&[u8]>) -> quick_xml::Result<Option<String>> {
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().0 == "table:table" => {
                return Ok(Some(attribute(&tag, "table:name").unwrap_or_default()));
            }
            Event::Eof => return Ok(None),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::default()).ok()?.into())
}

/// A cell's saved value, or else the text that it shows.
fn value(cell: &BytesStart<'_>, shown: Option<String>) -> Option<Data> {
    let get = |name| attribute(cell, name);
    Some(match get("calcext:value-type").or_else(|| get("office:value-type")).as_deref() {
        Some("error") => Data::Empty,
        Some("date") if let Some(date) = get("office:date-value") => Data::DateTimeIso(date),
        Some("boolean") if let Some(truth) = get("office:boolean-value") => {
            Data::Bool(truth.eq_ignore_ascii_case("true"))
        }
        Some("float" | "percentage" | "currency")
            if let Some(Ok(number)) = get("office:value").map(|x| x.parse()) =>
        {
            Data::Float(number)
        }
        _ => Data::String(get("office:string-value").or(shown)?),
    })
}

/// Reads to the cell's end, and gives its paragraphs without any comment or drawing.
fn shown(reader: &mut Reader<&[u8]>, cell: &BytesStart<'_>) -> quick_xml::Result<Option<String>> {
    let mut shown: Option<String> = None;
    let mut in_paragraph = false;
    loop {
        match (reader.read_event()?, &mut shown) {
            (Event::Start(tag), text) if tag.name().0 == "text:p" => {
                *text = Some(text.take().map_or(String::new(), |text| text + "\n"));
                in_paragraph = true;
            }
            (Event::Start(tag), _) if !tag.name().0.starts_with("text:") => {
                _ = reader.read_to_end(tag.name())?
            }
            (Event::Start(tag), Some(text)) => match tag.name().0 {
                "text:s" => {
                    let spaces = attribute(&tag, "text:c").and_then(|count| count.parse::<u8>().ok());
                    text.extend(std::iter::repeat_n(' ', spaces.unwrap_or(1).min(16).into()));
                }
                "text:tab" => text.push('\t'),
                "text:line-break" => text.push('\n'),
                _ => {}
            },
            (Event::Text(part), Some(text)) if in_paragraph => text.push_str(&part.xml10_content()),
            (Event::GeneralRef(name), Some(text)) => {
                text.push_str(&escape::unescape(&format!("&{};", name.xml10_content()))?)
            }
            (Event::End(tag), _) if tag.name().0 == "text:p" => in_paragraph = false,
            (Event::End(tag), _) if tag.name() == cell.name() => return Ok(shown),
            (Event::Eof, _) => return Ok(shown),
            _ => {}
        }
    }
}
