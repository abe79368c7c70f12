//! Writes cells so that users' text stays text in a spreadsheet.
//!
//! ```
//! use oncotune_encoding::write::escape;
//!
//! assert_eq!(escape("=1+1", '\t'), "'=1+1");
//! assert_eq!(escape("-0.5", '\t'), "-0.5");
//! assert_eq!(escape("two\tcells\n", '\t'), "two cells ");
//! assert_eq!(escape("FEC, then taxane", ','), "\"FEC, then taxane\"");
//! ```

use std::borrow::Cow;

use crate::read::cell;

/// The text as one cell of a line whose cells are divided by `separator`.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe before it; numbers and a lone `-` or
/// `+` do not. Tabs, line ends and other control characters become spaces, so that a row is always one
/// line. A cell that holds the separator or a quote is put in quotes.
pub fn escape(text: &str, separator: char) -> Cow<'_, str> {
    let mut cell = Cow::from(text);
    if text.contains(char::is_control) {
        cell = text.replace(char::is_control, " ").into();
    }
    let start = cell.trim_start();
    if start.starts_with(['=', '+', '-', '@']) && !matches!(start, "-" | "+") && cell::number(start).is_none()
    {
        cell = format!("'{cell}").into();
    }
    if cell.contains([separator, '"']) {
        cell = format!("\"{}\"", cell.replace('"', "\"\"")).into();
    }
    cell
}
