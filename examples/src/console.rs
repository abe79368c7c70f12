//! Results go to standard output; progress, notes and errors to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use oncotune::encoding::write::escape;
use tabwriter::TabWriter;

/// What the examples' steps return.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Ends a program: an error is printed, and exits non-zero.
pub fn exit(result: Result) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // The libraries name the files in their errors, so a bare one comes from printing rows.
            match error.downcast_ref::<io::Error>() {
                // Whoever read the rows has all that they want, as with `head`.
                Some(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
                Some(error) => note(format_args!("error: standard output: {error}")),
                None => note(format_args!("error: {error}")),
            }
            ExitCode::FAILURE
        }
    }
}

/// Prints a line of results. A reader that has gone, as `head` does, is no reason to lose the run's files.
pub fn say(line: impl Display) -> Result {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints a line to standard error.
pub fn note(line: impl Display) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints a titled table with aligned columns.
pub fn table(title: impl Display, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result {
    let mut aligned = TabWriter::new(Vec::new());
    writeln!(aligned, "{}", header.join("\t"))?;
    for row in rows {
        writeln!(aligned, "{}", row.join("\t"))?;
    }
    say(format_args!("\n{title}\n{}", String::from_utf8(aligned.into_inner()?)?.trim_end()))
}

/// A cell of text that came from the user.
pub fn text(value: &str) -> String {
    escape(value, '\t').into_owned()
}

/// A cell that holds a number to three decimals, or a dash if it is undefined.
pub fn number(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("-".into(), |value| format!("{value:.3}"))
}

/// A cell that holds a share in per cent, or a dash if it is undefined.
pub fn percent(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("-".into(), |value| format!("{:.2}", 100.0 * value))
}
