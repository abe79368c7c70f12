//! Finds separators 64 bytes at a time, so that no branch depends on the length of a cell.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// Gives `visit` each block's offset and, for each `wanted` byte, a bit wherever the block has it.
#[inline(always)]
pub(crate) fn blocks<const N: usize>(text: &[u8], wanted: [u8; N], visit: impl FnMut(u32, [u64; N])) {
    dispatch!(Level::new(), simd => blocks_with(simd, text, wanted, visit));
}

#[inline(always)]
fn blocks_with<S: Simd, const N: usize>(
    simd: S,
    text: &[u8],
    wanted: [u8; N],
    mut visit: impl FnMut(u32, [u64; N]),
) {
    let (blocks, tail) = text.as_chunks::<64>();
    for (block, offset) in blocks.iter().zip((0..).step_by(64)) {
        visit(offset, masks(simd, block, wanted, 0));
    }
    // The last block overlaps the one before, and drops what they share.
    let (offset, shared) = ((text.len() - tail.len()) as u32, 64 - tail.len());
    let mut short = [0; 64];
    let last = match text.last_chunk() {
        _ if tail.is_empty() => return,
        Some(last) => last,
        None => {
            short[shared..].copy_from_slice(text);
            &short
        }
    };
    visit(offset, masks(simd, last, wanted, shared));
}

#[inline(always)]
fn masks<S: Simd, const N: usize>(simd: S, block: &[u8; 64], wanted: [u8; N], skipped: usize) -> [u64; N] {
    let (bytes, mut masks) = (u8x64::from_slice(simd, block), [0; N]);
    for (mask, &byte) in masks.iter_mut().zip(&wanted) {
        *mask = bytes.simd_eq(byte).to_bitmask() >> skipped;
    }
    masks
}

/// Takes the lowest bit out of the mask, and gives its index.
#[inline(always)]
pub(crate) fn pop(mask: &mut u64) -> u32 {
    let index = mask.trailing_zeros();
    *mask &= mask.wrapping_sub(1);
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_found_once_at_any_length() {
        for length in 0..200_u32 {
            let text: Vec<_> = (0..length).map(|at| (at * at % 7) as u8).collect();
            for level in [Level::new(), Level::baseline()] {
                let mut found = Vec::new();
                dispatch!(level, simd => blocks_with(simd, &text, [0], |offset, [mut mask]| {
                    found.extend((0..mask.count_ones()).map(|_| offset + pop(&mut mask)));
                }));
                assert_eq!(found, (0..length).step_by(7).collect::<Vec<_>>());
            }
        }
    }
}
