//! The one way that text files are opened: unzipped, decoded and split into lines.

use std::{
    fs::File,
    io::{self, BufRead, Cursor, ErrorKind, Read},
    path::Path,
};

use chardetng::EncodingDetector;
use encoding_rs::{Decoder, UTF_8};

use super::gzip;
use crate::{Error, Result, limits};

const BLOCK: usize = 128 << 10;

/// A file as UTF-8 text without a byte-order mark, in constant memory.
pub(crate) struct Source {
    name: String,
    bytes: Box<dyn Read + Send>,
    workbook: bool,
    block: Vec<u8>,
    decoder: Decoder,
    /// ASCII says nothing about the encoding, so the guess waits for other bytes.
    guessed: bool,
    malformed: bool,
    ended: bool,
    text: String,
    start: usize,
    line: usize,
}

impl Source {
    pub(crate) fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|source| Error::Io { file: name.clone(), source })?;
        Self::new(&name, file)
    }

    /// Reads from anything; `name` stands for it in messages.
    pub(crate) fn new(name: &str, bytes: impl Read + Send + 'static) -> Result<Self> {
        let mut source = Self {
            name: name.to_owned(),
            bytes: Box::new(bytes),
            workbook: false,
            block: Vec::new(),
            decoder: UTF_8.new_decoder(),
            guessed: false,
            malformed: false,
            ended: false,
            text: String::new(),
            start: 0,
            line: 0,
        };
        let mut head = Vec::new();
        source.bytes.by_ref().take(gzip::HEAD).read_to_end(&mut head).map_err(|e| source.io_error(e))?;
        source.workbook = head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0");
        source.bytes = gzip::unzip(&head.clone(), Cursor::new(head).chain(source.bytes));
        Ok(source)
    }

    /// The file's name in messages.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether the file starts as spreadsheets do. It then has no lines, and is for `Records` to read.
    pub(crate) fn is_workbook(&self) -> bool {
        self.workbook
    }

    /// The file's bytes, up to a limit, if none has been read as text.
    #[cfg(feature = "workbooks")]
    pub(super) fn into_bytes(mut self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.bytes.by_ref().take(limit).read_to_end(&mut bytes).map_err(|error| self.io_error(error))?;
        Ok(bytes)
    }

    /// The number of the line that was read last, counting from 1.
    pub(crate) fn line(&self) -> usize {
        self.line
    }

    /// The text ahead, without reading past it: at least `bytes` of it, or all that is left.
    /// A workbook has none.
    pub(crate) fn peek(&mut self, bytes: usize) -> Result<&str> {
        while !self.workbook && self.text.len() - self.start < bytes && !self.ended {
            self.refill().map_err(|error| self.io_error(error))?;
        }
        Ok(&self.text[self.start..])
    }

    /// The next line without its end, which may be LF, CRLF or a bare CR.
    pub(crate) fn next_line(&mut self) -> Result<Option<&str>> {
        Ok(self.next_line_and_end()?.map(|(line, _)| line))
    }

    /// The next line, and whether it has a line end.
    pub(crate) fn next_line_and_end(&mut self) -> Result<Option<(&str, bool)>> {
        if self.workbook {
            return Err(Error::file(&self.name, "this is a workbook or a zip archive, where text is needed"));
        }
        let mut searched = 0;
        let (length, ending) = loop {
            let rest = &self.text.as_bytes()[self.start..];
            let found = memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at);
            searched = found.unwrap_or(rest.len());
            if searched > limits::LINE_BYTES {
                let problem =
                    format!("the line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20);
                return Err(Error::line(&self.name, self.line + 1, problem));
            }
            match &rest[searched..] {
                [] | [b'\r'] | [b'\r', b'\r'] if !self.ended => {
                    self.refill().map_err(|e| self.io_error(e))?
                }
                [] if searched == 0 => return Ok(None),
                [] => break (searched, 0),
                [b'\r', b'\r', b'\n', ..] => break (searched, 3),
                [b'\r', b'\n', ..] => break (searched, 2),
                _ => break (searched, 1),
            }
        };
        let line = &self.text[self.start..self.start + length];
        self.start += length + ending;
        self.line += 1;
        if self.malformed && line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            let problem =
                "this is not text, or not in the encoding of the lines above; save the file as UTF-8";
            return Err(Error::line(&self.name, self.line, problem));
        }
        Ok(Some((line, ending > 0)))
    }

    /// Names the file in an error from its bytes.
    pub(crate) fn io_error(&self, source: io::Error) -> Error {
        match source.kind() {
            ErrorKind::UnexpectedEof => Error::Truncated { file: self.name.clone() },
            _ => Error::Io { file: self.name.clone(), source },
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        let done = self.text.floor_char_boundary(self.start);
        self.text.drain(..done);
        self.start -= done;
        self.block.clear();
        self.read_block()?;
        if !self.guessed && !self.block.is_ascii() {
            self.read_block()?;
            let mut detector = EncodingDetector::new();
            detector.feed(&self.block, self.ended);
            self.decoder = detector.guess(None, true).new_decoder();
            self.guessed = true;
        }
        let before = self.text.len();
        self.text.reserve(3 * self.block.len() + 16);
        let (_, _, replaced) = self.decoder.decode_to_string(&self.block, &mut self.text, self.ended);
        self.malformed |= replaced || memchr::memchr(0, &self.text.as_bytes()[before..]).is_some();
        Ok(())
    }

    fn read_block(&mut self) -> io::Result<()> {
        self.block.reserve(BLOCK);
        self.ended = self.bytes.by_ref().take(BLOCK as u64).read_to_end(&mut self.block)? < BLOCK;
        Ok(())
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Source {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.start == self.text.len() && !self.ended {
            self.refill()?;
        }
        Ok(&self.text.as_bytes()[self.start..])
    }

    fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }
}
