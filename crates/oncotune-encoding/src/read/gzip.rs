//! Reads gzip and bgzip to their end, or not at all.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

/// How many of a file's first bytes tell plain text, gzip and bgzip apart.
pub(super) const HEAD: u64 = 16;

/// The empty block that closes every bgzip file (SAM specification, section 4.1.2).
pub(super) const END_BLOCK: [u8; 28] =
    [31, 139, 8, 4, 0, 0, 0, 0, 0, 255, 6, 0, 66, 67, 2, 0, 27, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// The contents of `bytes`, which start with `head`. A cut file ends in [`ErrorKind::UnexpectedEof`].
pub(super) fn unzip(head: &[u8], bytes: impl Read + Send + 'static) -> Box<dyn Read + Send> {
    let bytes: Box<dyn Read + Send> = match head {
        [31, 139, 8, 4, _, _, _, _, _, _, _, _, b'B', b'C', ..] => {
            Box::new(Closed { bytes, tail: Vec::new() })
        }
        [31, 139, ..] => Box::new(bytes),
        _ => return Box::new(bytes),
    };
    Box::new(MultiGzDecoder::new(bytes))
}

/// Insists on the end block, since a bgzip file cut between two blocks is still valid gzip.
struct Closed<R> {
    bytes: R,
    tail: Vec<u8>,
}

impl<R: Read> Read for Closed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        self.tail.extend(&buffer[read.saturating_sub(END_BLOCK.len())..read]);
        self.tail.drain(..self.tail.len().saturating_sub(END_BLOCK.len()));
        if read == 0 && !buffer.is_empty() && self.tail != END_BLOCK {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(read)
    }
}
