//! Finds every entry of an annotation, and every field of each, in one pass over its text.

use std::ops::Range;

use crate::read::scan;

/// Where the entries and their `|`-separated fields lie in a text. It keeps its memory for the next text.
#[derive(Debug, Clone, Default)]
pub(super) struct Entries {
    /// Where each field starts, and then where one after the last would.
    starts: Vec<u32>,
    /// The index in `starts` of each entry's first field, and then of that last start.
    firsts: Vec<usize>,
}

impl Entries {
    pub(super) fn find(&mut self, text: &str, separator: u8) {
        let Self { starts, firsts } = self;
        starts.clear();
        starts.push(0);
        firsts.clear();
        firsts.push(0);
        scan::blocks(
            text.as_bytes(),
            [separator, b'|'],
            #[inline(always)]
            |offset, [mut entries, fields]| {
                let (before, mut ends) = (starts.len(), entries | fields);
                let after = before + ends.count_ones() as usize;
                while entries != 0 {
                    let earlier = ends & ((1 << scan::pop(&mut entries)) - 1);
                    firsts.push(before + earlier.count_ones() as usize);
                }
                // Writing too many and dropping the rest costs less than a loop of unforeseeable length.
                while ends != 0 {
                    starts.extend((0..16).map(|_| offset + 1 + scan::pop(&mut ends)));
                }
                starts.truncate(after);
            },
        );
        firsts.push(starts.len());
        starts.push(text.len() as u32 + 1);
    }

    /// Each entry's fields, by their indices.
    pub(super) fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.firsts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The text of these fields, with the separators between them.
    #[inline]
    pub(super) fn get<'a>(&self, text: &'a str, fields: Range<usize>) -> &'a str {
        &text[self.starts[fields.start] as usize..self.starts[fields.end] as usize - 1]
    }
}
