//! The Poisson bootstrap.

use rand::prelude::*;
use rand_distr::Poisson;

/// The chance, times 2^32, that a Poisson(1) count is at most 0, 1, 2 and so on.
const AT_MOST: [u32; 12] = {
    let (mut table, mut count) = ([0; 12], 0);
    let (mut chance, mut sum) = (1.0 / std::f64::consts::E, 0.0);
    while count < table.len() {
        sum += chance;
        table[count] = (sum * (1u64 << 32) as f64) as u32;
        count += 1;
        chance /= count as f64;
    }
    table
};

/// The factor by which resampling changes the weight of a row that stands for `copies` cases.
#[inline]
pub(super) fn factor(copies: f32, rng: &mut impl Rng) -> f32 {
    if copies == 1.0 {
        let uniform = rng.next_u32();
        return AT_MOST.iter().map(|&limit| u32::from(uniform > limit)).sum::<u32>() as f32;
    }
    // Padding has no copies, and no distribution.
    Poisson::new(f64::from(copies)).map_or(0.0, |counts| counts.sample(rng) as f32 / copies)
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn a_row_varies_as_the_mean_of_its_copies_would() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for copies in [1.0, 3.0, 400.0] {
            let draws = ndarray::Array1::from_shape_fn(50_000, |_| f64::from(factor(copies, &mut rng)));
            assert!((draws.mean().unwrap() - 1.0).abs() < 0.02);
            assert!((draws.var(1.0) * f64::from(copies) - 1.0).abs() < 0.04);
        }
    }
}
