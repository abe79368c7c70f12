//! Finds what separates the cells of a text file.

use super::{Record, Source};
use crate::{Error, Result};

/// In rising order of preference, since a comma also occurs in numbers and a `|` in lists.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const SAMPLE_LINES: usize = 40;

/// The separator that was given, or that Excel's `sep=;` line names, or that splits the first lines best.
pub(super) fn find(source: &mut Source, given: Option<char>) -> Result<u8> {
    if let Some(given) = given {
        let problem =
            format!("is {given:?}, but must be an ASCII character other than a quote or a line end");
        let usable = given.is_ascii() && !"\"\r\n".contains(given);
        return if usable { Ok(given as u8) } else { Err(Error::Parameter { name: "separator", problem }) };
    }
    if let [b's', b'e', b'p', b'=', named @ (b'\t' | b' ' | b'#'..=b'~'), b'\r' | b'\n', ..] =
        source.peek(6)?.as_bytes()
    {
        return Ok(*named);
    }
    let mut bytes = 64 << 10;
    while bytes < 8 << 20 && source.peek(bytes)?.len() >= bytes && sample(source.peek(bytes)?).len() < 4 {
        bytes *= 4;
    }
    let text = source.peek(bytes)?;
    let mut lines = sample(text);
    if lines.is_empty() {
        lines.extend(text.rsplit(['\n', '\r']).find(|line| !line.is_empty()));
    }
    // Under a header such as `#chr,pos`, lists in the cells may split the rows as well as the separator does.
    let top = marked_header(text).unwrap_or_default();
    let scores =
        SEPARATORS.map(|separator| (score(&lines, separator), score(&top, separator).1 == 2, separator));
    Ok(match scores.into_iter().max_by_key(|&(score, fits_header, _)| (score, fits_header)) {
        Some(((run, _), _, separator)) if run > 1 || run == lines.len() => separator,
        _ if lines.len() > 1 && score(&lines, b' ').1 == lines.len() => b' ',
        Some(((1, _), _, separator)) => separator,
        _ => b',',
    })
}

/// The last of the first lines that start with `#`, and the line under it.
fn marked_header(text: &str) -> Option<[&str; 2]> {
    let mut lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
    let mut marked = lines.by_ref().take(SAMPLE_LINES).find(|line| line.starts_with('#'))?;
    for line in lines {
        if !line.starts_with('#') {
            return Some([marked, line]);
        }
        marked = line;
    }
    None
}

fn sample(text: &str) -> Vec<&str> {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    lines.take(SAMPLE_LINES).collect()
}

/// The longest run of rows that the separator splits, and how many of them agree on their width.
///
/// A separator that is only inside the data, as decimal commas are, loses the header from its run.
fn score(lines: &[&str], separator: u8) -> (usize, usize) {
    let (mut widths, mut record, mut open) = (Vec::new(), Record::default(), false);
    for line in lines {
        open = record.split(line, separator, open);
        if !open {
            widths.push(record.len());
            record.reset(0);
        }
    }
    if open {
        widths.push(record.len() + 1);
    }
    let run = widths.split(|&width| width < 2).max_by_key(|run| run.len()).unwrap_or_default();
    let agreeing = run.iter().map(|width| run.iter().filter(|other| *other == width).count()).max();
    (run.len(), agreeing.unwrap_or(0))
}
