use std::io::{Read, Write};

use flate2::{Compression, GzBuilder};
use oncotune_encoding::{Column, DecimalMark, ReadOptions, Table, limits, table::Kind};

use crate::{assert_fails, assert_noted, cells, read, read_with};

const CLEAN: &str = "id,age,size,side\nP1,52,1.5,left\nP2,47,12.25,détaché\nP3,,0.5,left\n";

fn clean() -> [Column; 4] {
    [
        Column::text("id", ["P1", "P2", "P3"]),
        Column::numbers("age", [52.0, 47.0, f64::NAN]),
        Column::numbers("size", [1.5, 12.25, 0.5]),
        Column::text("side", ["left", "détaché", "left"]),
    ]
}

#[test]
fn every_way_of_saving_gives_the_clean_table() {
    let quoted = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{}\r\n,,,\r\n\r\n", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(",,", ",NA,").replace(',', " "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Audit, ward 4\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        format!("#{CLEAN}"),
        quoted.collect(),
    ];
    for text in texts {
        assert_eq!(read(&text).unwrap().columns(), clean(), "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    for bytes in [utf16, windows] {
        assert_eq!(read(bytes).unwrap().columns(), clean());
    }
}

#[test]
fn what_surrounds_the_data_is_skipped_and_noted() {
    let under_header = |row: &str| CLEAN.replacen('\n', &format!("\n{row}\n"), 1);
    let cases = [
        (format!("Ward audit,,,\n,,,\n{CLEAN}"), "1 line above the header, from line 1: `Ward audit`"),
        (format!("# a \"quote,\"\"\n#ID,Age,Size,Side\n#1,1,1,1\n{CLEAN}"), "3 lines above the header"),
        (format!("Exported:,2024-01-31\nBy:,Ann\n{CLEAN}"), "2 lines above the header"),
        (format!("Patient,,Tumour,\n{CLEAN}"), "1 line above the header"),
        (under_header(",years,mm,"), "1 line of units or second names, from line 2"),
        (under_header("id,age_years,size_mm,laterality\nCDE:,CDE:20,CDE:31,CDE:8"), "2 lines of units"),
        (CLEAN.replace("P2", "# checked\nid,age,size,side\nP2"), "2 lines of comments or repeated names"),
        (format!("{CLEAN}Total,99,14.25,\n"), "1 line below the data, from line 5"),
        (format!("{CLEAN}\nLegend\n1,left\n* size in cm,,,\n"), "3 lines below the data"),
    ];
    for (text, note) in cases {
        let table = read(&text).unwrap();
        assert_eq!(table.columns(), clean(), "{text:?}");
        assert_noted(table.notes(), note);
    }
}

#[test]
fn rows_that_only_look_odd_are_data() {
    assert_eq!(cells(&read(format!("{CLEAN}P4,,,\nMTS-T5,,,\n")).unwrap(), "id"), "P1|P2|P3|P4|MTS-T5");
    assert_eq!(read(CLEAN.replace("P2", "Total")).unwrap().rows(), 3);
    assert_eq!(read(CLEAN.replace("P1,52,1.5,left", "P1,refused,refused,both")).unwrap().rows(), 3);
    assert_eq!(cells(&read("#,age\n1,52\n#N/A,47\n").unwrap(), "#"), "1|_");
    assert_eq!(cells(&read("a,b\nx,y\nz,w\n").unwrap(), "b"), "y|w");
    assert_eq!(cells(&read("age\n52\n47\n").unwrap(), "age"), "52|47");
    assert_eq!(cells(&read("id,2019,2020\nP1,4,5\n").unwrap(), "2020"), "5");
    assert_eq!(cells(&read("id,genes\n1,a;b;c\n2,d;e;f\n").unwrap(), "genes"), "a;b;c|d;e;f");
}

#[test]
fn headers_as_other_programs_write_them() {
    let names = |text: &str| read(text).unwrap().names().collect::<Vec<_>>().join("|");
    assert_eq!(names(",age,size\n0,52,1\n1,47,2\n"), "column 1|age|size");
    assert_eq!(names("age\tsize\n\"1\"\t52\t1\n\"2\"\t47\t2\n"), "row|age|size");
    assert_eq!(names("id,age,Receptors,,\n,,ER,PR,HER2\n1,52,1,0,1\n2,47,0,0,1\n"), "id|age|ER|PR|HER2");
    assert_eq!(names("##made=today\n# locus\tref\nchr1:5\tA\nchr2:6\tA\n"), "locus|ref");
    assert_eq!(names("id,\"size\n(mm)\"\n1,2\n"), "id|size (mm)");
}

#[test]
fn placeholders_are_missing_but_none_is_an_answer() {
    let table =
        read("id,age,chemo\n007,52,None\n7,NA,Taxane\n008,,None\n009,#N/A,\n010,60,Taxane\n").unwrap();
    assert_eq!(cells(&table, "id"), "007|7|008|009|010");
    assert_eq!(
        table.column("age").unwrap(),
        &Column::numbers("age", [52.0, f64::NAN, f64::NAN, f64::NAN, 60.0])
    );
    assert_eq!(cells(&table, "chemo"), "None|Taxane|None|_|Taxane");

    let text = "age,er\n52,+\n[Not Available],-\n-,null\nUnknown,Unknown\n-99,+\nrefused,-\n";
    let table = read_with(&ReadOptions::new().missing(["-99", "REFUSED"]), text).unwrap();
    assert_eq!(
        (cells(&table, "age"), cells(&table, "er")),
        ("52|_|_|_|_|_".into(), "+|-|_|Unknown|+|-".into())
    );
}

#[test]
fn stray_text_among_numbers_is_reported_with_its_place() {
    let table = read("id,age\n1,6O\n2,52\n3,60\n").unwrap();
    assert_eq!(table.column("age").unwrap().kind(), Kind::Mixed);
    assert_noted(table.notes(), "t.csv, line 2, column `age`: `6O` is not a plain number");
}

#[test]
fn text_keeps_its_spelling_when_it_starts_as_numbers() {
    let table =
        read("code,long\n8.10,1\n8.1,12345678901234567891\n-0.50,12345678901234567892\nV10,2\n").unwrap();
    assert_eq!(cells(&table, "code"), "8.10|8.1|-0.50|V10");
    assert_eq!(table.column("long").unwrap().distinct(), 4);
}

#[test]
fn numbers_of_other_locales() {
    let column = |text: &str| cells(&read(text).unwrap(), "n");
    assert_eq!(column("x;n\n1,5;1.200\n2;15.300\n"), "1200|15300");
    assert_eq!(column("x;n\na;1.234,5\nb;−2\nc;1\u{a0}000\n"), "1234.5|-2|1000");
    assert_eq!(column("x,n\na,\"1,200\"\nb,800\n"), "1200|800");
    assert_eq!(column("x,n\na,20%\nb,35\n"), "20|35");
    assert_eq!(column("x\tn\n0.5\t120,35\n0.25\t88,12\n"), "120,35|88,12");
    assert_fails(read("x,n\na,20%\nb,0.35\n").unwrap().column("n").unwrap().to_numbers(), &["`20%`"]);
}

#[test]
fn an_ambiguous_mark_is_asked_about() {
    let (point, comma) = ("x;n\na;1.200\nb;800\n", "x\tn\na\t1,200\nb\t800\n");
    assert_fails(read(point), &["`n`", "`1.200`", "decimal_mark"]);
    assert_noted(read(comma).unwrap().notes(), "decimal_mark");
    let with = |mark, text| cells(&read_with(&ReadOptions::new().decimal_mark(mark), text).unwrap(), "n");
    assert_eq!([with(DecimalMark::Point, point), with(DecimalMark::Comma, comma)], ["1.2|800"; 2]);
    assert_eq!([with(DecimalMark::Comma, point), with(DecimalMark::Point, comma)], ["1200|800"; 2]);
}

#[test]
fn options_settle_the_layout() {
    let options = ReadOptions::new().separator(':').header_line(2).data_line(4);
    let table = read_with(&options, "a:b\nx:y\n0:0\n1:2\n").unwrap();
    assert_eq!(table.columns(), [Column::numbers("x", [1.0]), Column::numbers("y", [2.0])]);
    assert_fails(read_with(&ReadOptions::new().header_line(9), CLEAN), &["header_line", "9"]);
    assert_fails(read_with(&ReadOptions::new().data_line(1), CLEAN), &["data_line"]);
    assert_fails(read_with(&ReadOptions::new().separator('é'), CLEAN), &["separator"]);
}

#[test]
fn broken_files_name_the_line() {
    assert_fails(read(""), &["t.csv", "empty"]);
    assert_fails(read("1,52,left\n2,47,left\n"), &["line 1", "looks like data"]);
    assert_fails(read(CLEAN.replace("12.25", "12,25")), &["line 3", "5 cells", "quotes"]);
    assert_fails(read(&CLEAN[..CLEAN.len() - 7]), &["line 4", "3 cells"]);
    assert_fails(read(CLEAN.replace("dé", "\"dé")), &["line 3", "never closed"]);
    assert_fails(read(CLEAN.replace("left", "\"")), &["line 2", "never closed"]);
    assert_fails(read(b"BZh91AY&SY\0\0\x01"), &["not text"]);
    assert_fails(Table::read("no/such/file.csv"), &["no/such/file.csv"]);
    assert_eq!(
        read(CLEAN.replace("détaché", "\"a, b, c,\nand d\"")).unwrap().place(2).to_string(),
        "t.csv, line 5"
    );
}

#[test]
fn a_windows_letter_far_into_the_file_is_decoded() {
    let bytes = [b"n,side\n".as_slice(), &b"1,left\n".repeat(60_000), b"2,d\xe9tach\xe9\n"].concat();
    assert_eq!(read(bytes).unwrap().column("side").unwrap().get(60_000).unwrap(), "détaché");
}

#[test]
fn input_past_a_limit_is_refused() {
    let endless = std::io::repeat(b'x').take(4 * limits::LINE_BYTES as u64);
    assert_fails(ReadOptions::new().read_from("t.csv", endless), &["line 1", "64 MiB"]);
    assert_fails(read("a,".repeat(limits::COLUMNS + 1)), &["line 1", "100000 columns"]);
}

fn gzip(builder: GzBuilder, text: &str) -> Vec<u8> {
    let mut encoder = builder.write(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_compressed_file_is_read_to_its_end_or_not_at_all() {
    let block = |text| {
        let size = gzip(GzBuilder::new().extra(*b"BC\x02\0\0\0"), text).len() as u8;
        gzip(GzBuilder::new().extra([b'B', b'C', 2, 0, size - 1, 0]), text)
    };
    let (head, tail) = CLEAN.split_at(CLEAN.find("P2").unwrap());
    let end = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0".to_vec();
    let (bgzip, plain) = ([block(head), block(tail), end].concat(), gzip(GzBuilder::new(), CLEAN));
    for file in [bgzip, plain] {
        assert_eq!(read(&file).unwrap().columns(), clean());
        (2..file.len()).for_each(|cut| assert_fails(read(&file[..cut]), &["t.csv is truncated"]));
    }
}

#[test]
fn a_marked_header_is_found_under_a_title_and_above_lists() {
    for text in ["Calls of May\n\n#chr,pos,calls\n1,5,D;T\n2,7,T;T\n", "#chr,pos,calls\n1,5,D;T\n2,7,T;T\n"] {
        let table = read(text).unwrap();
        assert_eq!([cells(&table, "chr"), cells(&table, "calls")], ["1|2", "D;T|T;T"]);
    }
}

#[test]
fn full_width_digits_are_numbers() {
    let table = read("id,size\nP1,１２．５\nP2,3\n").unwrap();
    assert_eq!(table.column("size").unwrap().to_numbers().unwrap()[..], [12.5, 3.0]);
}

#[test]
fn a_large_table_is_the_same_on_any_number_of_threads() {
    const ROWS: usize = 12_000;
    let (size, side) = (|row: usize| row as f64 / 7.0, |row: usize| ["left", "right", ""][row % 3]);
    let code =
        |row: usize| if row == ROWS - 9 { "none given".to_owned() } else { format!("{}.50", row % 40) };
    let rows = (0..ROWS).map(|row| format!("P{row},{},{},{}\n", size(row), side(row), code(row)));
    let text = format!("id,size,side,code\n{}", String::from_iter(rows));
    let expected = [
        Column::text("id", (0..ROWS).map(|row| format!("P{row}"))),
        Column::numbers("size", (0..ROWS).map(size)),
        Column::text("side", (0..ROWS).map(side)),
        Column::text("code", (0..ROWS).map(code)),
    ];
    for threads in [1, 3] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert!(read(&text).unwrap().columns() == expected);
            assert_fails(read(format!("{text}P0,1,left,2,3,4\n")), &["line 12002", "6 cells"]);
        });
    }
}
