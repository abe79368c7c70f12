use std::io::{Cursor, Write};

use oncotune_encoding::{ReadOptions, table::Kind};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{assert_fails, assert_noted, cells, read, read_with};

/// A sheet's rows from lines of cells between commas. A cell that starts with `t=`, `s=` or `>` is the
/// rest of its XML.
fn sheet(lines: &str) -> String {
    let row = |(line, number): (&str, u32)| {
        let cell = |(text, column): (&str, char)| match text {
            "" => String::new(),
            _ if text.parse::<f64>().is_ok() => format!("<c r='{column}{number}'><v>{text}</v></c>"),
            _ if text.contains('>') => format!("<c r='{column}{number}' {text}</c>"),
            _ => format!("<c r='{column}{number}' t='inlineStr'><is><t>{text}</t></is></c>"),
        };
        let cells: String = line.split(',').zip('A'..).map(cell).collect();
        format!("<row r='{number}' hidden='{}'>{cells}</row>", number % 2)
    };
    format!("<sheetData>{}</sheetData>", lines.lines().zip(1..).map(row).collect::<String>())
}

fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.replace('\'', "\"").as_bytes()).unwrap();
    };
    let link = |id: &str, kind, target: &str| {
        format!("<Relationship Id='{id}' Type='{TYPES}/{kind}' Target='{target}'/>")
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (id, (name, rows)) in sheets.iter().enumerate() {
        add(&format!("xl/worksheets/{id}.xml"), format!("<worksheet>{rows}</worksheet>"));
        names += &format!("<sheet name='{name}' sheetId='{id}' r:id='r{id}'/>");
        links += &link(&format!("r{id}"), "worksheet", &format!("worksheets/{id}.xml"));
    }
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", link("r", "officeDocument", "xl/workbook.xml")),
    );
    add("xl/workbook.xml", format!("<workbook xmlns:r='{TYPES}'><sheets>{names}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>".into(),
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn hidden_rows_formulas_errors_and_dates() {
    let rows = ",Ward audit\n\n,id,size,seen,ok\n,P1,1.234,s='1'><v>45537</v>,t='b'><v>1</v>\n\
                ,P2,><f>1+1</f><v>2</v>,s='1'><v>45538</v>,t='str'><f>A1</f><v></v>\n\
                ,P3,t='e'><v>#DIV/0!</v>,,t='b'><v>0</v>";
    let table = read(workbook(&[("Data", sheet(rows))])).unwrap();
    assert_eq!(table.names().collect::<Vec<_>>(), ["id", "size", "seen", "ok"]);
    assert_eq!(cells(&table, "size"), "1.234|2|_");
    assert_eq!(cells(&table, "seen"), "2024-09-02|2024-09-03|_");
    assert_eq!(cells(&table, "ok"), "TRUE|_|FALSE");
    assert_eq!(table.column("seen").unwrap().kind(), Kind::Date);
    assert_eq!(table.place(1).to_string(), "t.csv (sheet `Data`), line 5");
}

#[test]
fn a_cell_merged_downwards_fills_its_rows() {
    let rows = sheet("id,size\nP1,1\n,2\nP2,3") + "<mergeCells><mergeCell ref='A2:A3'/></mergeCells>";
    assert_eq!(cells(&read(workbook(&[("Data", rows)])).unwrap(), "id"), "P1|P1|P2");
}

#[test]
fn the_sheet_is_found_or_asked_for() {
    let [notes, first, second] =
        ["About\nSizes are in mm", "id,size\nP1,1\nP2,2", "id,size\nP3,3"].map(sheet);
    let table = read(workbook(&[("Notes", notes.clone()), ("2023", first.clone())])).unwrap();
    assert_eq!(cells(&table, "size"), "1|2");
    assert_noted(table.notes(), "skipped: `Notes`");

    let book = workbook(&[("Notes", notes), ("2023", first), ("Later", second)]);
    assert_fails(read(&book), &["`2023`, `Later`", "`sheet`", "--sheet NAME"]);
    assert_eq!(cells(&read_with(&ReadOptions::new().sheet("later"), &book).unwrap(), "size"), "3");
    assert_fails(
        read_with(&ReadOptions::new().sheet("2025"), &book),
        &["`2025`", "`Notes`, `2023`, `Later`"],
    );
}

#[test]
fn unusable_workbooks_name_the_cause() {
    let book = workbook(&[("Data", sheet("id,size\nP1,><f>1+1</f>"))]);
    assert_fails(read(&book), &["line 2", "column 2", "no saved result"]);
    assert_fails(read(&book[..book.len() / 2]), &["damaged"]);

    // The size unpacked stands 24 bytes into each entry of the archive's directory.
    let entry = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    let mut vast = book;
    vast[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    assert_fails(read(vast), &["limit of 1024 MiB"]);
}

/// An OpenDocument spreadsheet of a header and these rows, in which `t:` and `o:` abbreviate the prefixes.
fn open_document(rows: &str) -> Vec<u8> {
    let header = ["id", "size", "seen"].map(|name| format!("<cell><text:p>{name}</text:p></cell>")).concat();
    let xml = format!("<t:table t:name='Empty'/><t:table t:name='Data'><row>{header}</row>{rows}</t:table>");
    let names = [("<t:", "<table:"), ("/t:", "/table:"), (" t:", " table:"), (" o:", " office:")];
    let tags = [("<row", "<table:table-row"), ("/row", "/table:table-row")];
    let cells = [("<cell", "<table:table-cell"), ("/cell", "/table:table-cell")];
    let xml =
        [&names[..], &tags, &cells].concat().iter().fold(xml, |xml, (short, long)| xml.replace(short, long));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("content.xml", SimpleFileOptions::default()).unwrap();
    zip.write_all(xml.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn an_open_document_has_merges_repeats_and_comments() {
    let table = read(open_document(
        "<row><cell t:number-rows-spanned='2'><office:annotation><text:p>check</text:p></office:annotation>\
         <text:p>A&amp;<text:s/><text:span>B</text:span></text:p></cell>\
         <cell o:value-type='float' o:value='1.234'><text:p>1,2</text:p></cell>\
         <cell o:value-type='date' o:date-value='2024-09-02'/></row>\
         <row><t:covered-table-cell/><cell o:value-type='percentage' o:value='0.2'/></row>\
         <row t:number-rows-repeated='2'><cell t:number-columns-repeated='2' o:value-type='float' o:value='7'/></row>\
         <row t:number-rows-repeated='1048570'><cell t:number-columns-repeated='16384'/></row>",
    ));
    let table = table.unwrap();
    assert_eq!(cells(&table, "id"), "A& B|A& B|7|7");
    assert_eq!(cells(&table, "size"), "1.234|0.2|7|7");
    assert_eq!(cells(&table, "seen"), "2024-09-02|_|_|_");
}

#[test]
fn an_unusable_open_document_names_the_cause() {
    let vast = "<row t:number-rows-repeated='90000'><cell t:number-columns-repeated='999' o:string-value='x'/></row>";
    assert_fails(read(open_document(vast)), &["limit of 1024 MiB"]);
    assert_fails(
        read(open_document("<row><cell/><cell t:formula='of:=1'/></row>")),
        &["line 2", "no saved result"],
    );
    assert_fails(read(open_document("<row><cell></row>")), &["damaged"]);
}
