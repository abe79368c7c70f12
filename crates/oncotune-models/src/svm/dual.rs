//! The dual problem, and how far a point is from solving it.
//!
//! With a coefficient `β = y α` per row, it is to maximise `Σ y β - βᵀKβ / 2` (for nu, only the second
//! term) while each `β` stays between 0 and its limit, and each *side* keeps its sum. For C all rows
//! are one side; for nu each class is a side.

/// Some rows' part of the dual problem, while all other rows are held still.
pub(super) struct Dual {
    pub(super) coefficients: Vec<f64>,
    /// The objective's derivative by each coefficient.
    pub(super) gradient: Vec<f64>,
    /// The far end of each coefficient's range: above 0 for positive rows, below for negative rows.
    pub(super) limits: Vec<f64>,
    /// 1 for C, 2 for nu.
    pub(super) sides: usize,
}

/// Where a solver ended.
pub(super) struct Solution {
    pub(super) coefficients: Vec<f64>,
    /// The [level](Extremes::level) of the negative rows' side and of the positive rows'.
    pub(super) levels: [f64; 2],
    pub(super) converged: bool,
}

/// The steepest rows of a side. It is solved when no row that can rise is steeper than one that can fall.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    pub(super) rising: f64,
    pub(super) falling: f64,
}

impl Extremes {
    /// The gradient that the side's free rows share at the solution.
    pub(super) fn level(self) -> f64 {
        match (self.rising.is_finite(), self.falling.is_finite()) {
            (true, true) => self.rising.midpoint(self.falling),
            (true, false) => self.rising,
            (false, true) => self.falling,
            (false, false) => 0.0,
        }
    }
}

/// The largest violation of optimality on either side.
pub(super) fn gap(extremes: [Extremes; 2]) -> f64 {
    (extremes[0].rising - extremes[0].falling).max(extremes[1].rising - extremes[1].falling)
}

impl Dual {
    pub(super) fn len(&self) -> usize {
        self.limits.len()
    }

    #[inline(always)]
    pub(super) fn side(&self, row: usize) -> usize {
        usize::from((self.sides == 2) & (self.limits[row] > 0.0))
    }

    /// The lowest and highest value of a coefficient.
    #[inline(always)]
    pub(super) fn range(&self, row: usize) -> (f64, f64) {
        let limit = self.limits[row];
        (if limit < 0.0 { limit } else { 0.0 }, if limit > 0.0 { limit } else { 0.0 })
    }

    /// A row's gradient as one that rises and as one that falls; infinitely poor where it has no room.
    #[inline(always)]
    pub(super) fn slopes(&self, row: usize) -> Extremes {
        let (rising, falling) = self.barriers(row);
        Extremes {
            rising: self.gradient[row] - f64::from(rising),
            falling: self.gradient[row] + f64::from(falling),
        }
    }

    /// Infinity where a row cannot rise, and where it cannot fall; otherwise 0.
    #[inline(always)]
    pub(super) fn barriers(&self, row: usize) -> (f32, f32) {
        // A table, since no branch predictor can guess which rows are at a bound.
        const BARRIER: [f32; 2] = [f32::INFINITY, 0.0];
        let ((low, high), value) = (self.range(row), self.coefficients[row]);
        (BARRIER[usize::from(value < high)], BARRIER[usize::from(value > low)])
    }

    pub(super) fn extremes(&self) -> [Extremes; 2] {
        let mut extremes = [Extremes { rising: f64::NEG_INFINITY, falling: f64::INFINITY }; 2];
        for row in 0..self.len() {
            let (side, slopes) = (&mut extremes[self.side(row)], self.slopes(row));
            if slopes.rising > side.rising {
                side.rising = slopes.rising;
            }
            if slopes.falling < side.falling {
                side.falling = slopes.falling;
            }
        }
        extremes
    }

    /// The rows that could be half of a violating pair. The rest are at a bound, and pushed against it.
    pub(super) fn unsettled(&self, extremes: [Extremes; 2]) -> Vec<usize> {
        let (mut rows, mut count) = (vec![0; self.len()], 0);
        for row in 0..self.len() {
            let (side, slopes) = (extremes[self.side(row)], self.slopes(row));
            rows[count] = row;
            count += usize::from((slopes.rising >= side.falling) | (slopes.falling <= side.rising));
        }
        rows.truncate(count);
        rows
    }

    /// About `count` of the `candidates`: the steepest in each direction on each side, and up to half
    /// from the `previous` choice, whose free rows would otherwise be pulled to and fro.
    pub(super) fn most_violating(
        &self,
        candidates: &[usize],
        previous: &[usize],
        count: usize,
    ) -> Vec<usize> {
        let is_free = |&row: &usize| self.barriers(row) == (0.0, 0.0);
        let kept: Vec<_> = previous.iter().rev().copied().filter(is_free).take(count / 2).collect();
        let mut taken = vec![false; self.len()];
        kept.iter().for_each(|&row| taken[row] = true);
        let quota = (count - kept.len()) / (2 * self.sides);
        let mut chosen = kept;
        chosen.reverse();
        // The steepest so far, and the key that a row must beat to join them, which few do.
        let mut steepest = vec![(Vec::with_capacity(3 * quota + 1), f64::INFINITY); 2 * self.sides];
        let trim = |(rows, bar): &mut (Vec<(f64, usize)>, f64)| {
            *bar = rows.select_nth_unstable_by(quota, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).1.0;
            rows.truncate(quota);
        };
        for &row in candidates {
            let slopes = self.slopes(row);
            for (list, key) in steepest[2 * self.side(row)..].iter_mut().zip([-slopes.rising, slopes.falling])
            {
                if key < list.1 {
                    list.0.push((key, row));
                    if list.0.len() > 3 * quota {
                        trim(list);
                    }
                }
            }
        }
        for list in &mut steepest {
            if list.0.len() > quota {
                trim(list);
            }
            list.0.sort_unstable_by_key(|&(_, row)| row);
        }
        let in_turn = (0..quota).flat_map(|rank| steepest.iter().filter_map(move |list| list.0.get(rank)));
        chosen.extend(in_turn.map(|&(_, row)| row).filter(|&row| !std::mem::replace(&mut taken[row], true)));
        chosen
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect();
        Self {
            coefficients: pick(&self.coefficients),
            gradient: pick(&self.gradient),
            limits: pick(&self.limits),
            sides: self.sides,
        }
    }
}
