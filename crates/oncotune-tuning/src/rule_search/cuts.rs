//! Each column's thresholds, and the rows on either side of them as bit sets.

use oncotune_models::TrainingSet;

const MOST_CUTS: usize = 64;

/// One bit per row: the negative rows' words, then the positive rows'.
type Bits = Vec<u64>;

/// Where each training row has its bit.
pub(super) struct Rows {
    /// The row of each bit; `None` pads a class to whole words.
    slots: Vec<Option<usize>>,
    negative_words: usize,
    /// By bit, unless all are 1.
    weights: Option<Vec<f64>>,
    pub(super) totals: [f64; 2],
}

impl Rows {
    pub(super) fn new(rows: &TrainingSet<'_>) -> Self {
        let [negative, positive] = [false, true].map(|class| {
            let members =
                (0..rows.labels().len()).filter(|&row| rows.labels()[row] == class && rows.weight(row) > 0.0);
            let mut slots: Vec<_> = members.map(Some).collect();
            slots.resize(slots.len().next_multiple_of(64), None);
            slots
        });
        let (negative_words, slots) = (negative.len() / 64, [negative, positive].concat());
        let weights =
            rows.weights().map(|all| slots.iter().map(|slot| slot.map_or(0.0, |row| all[row])).collect());
        Self { slots, negative_words, weights, totals: rows.class_weights() }
    }

    pub(super) fn everyone(&self) -> Bits {
        vec![u64::MAX; self.slots.len() / 64]
    }

    /// Takes `leaving` out of `open`, and returns the negative and positive weight that was taken.
    pub(super) fn send_out(&self, open: &mut Bits, leaving: &Bits) -> [f64; 2] {
        [0..self.negative_words, self.negative_words..open.len()].map(|words| {
            let taken = open[words.clone()].iter_mut().zip(&leaving[words.clone()]).map(|(open, leaving)| {
                let taken = *open & leaving;
                *open ^= taken;
                taken
            });
            let Some(weights) = &self.weights else {
                return taken.map(|word| u64::from(word.count_ones())).sum::<u64>() as f64;
            };
            let mut sum = 0.0;
            for (index, mut word) in words.zip(taken) {
                while word != 0 {
                    sum += weights[index * 64 + word.trailing_zeros() as usize];
                    word &= word - 1;
                }
            }
            sum
        })
    }
}

/// The thresholds of one column.
pub(super) struct Cuts {
    pub(super) column: usize,
    /// The class that higher values go with.
    pub(super) high_class: bool,
    /// Whether it holds only 0 and 1.
    pub(super) is_flag: bool,
    /// Each threshold, with the rows below it and the rows at or above it.
    cuts: Vec<(f64, [Bits; 2])>,
}

impl Cuts {
    /// `None` if the column does not vary.
    pub(super) fn new(set: &TrainingSet<'_>, rows: &Rows, column: usize) -> Option<Self> {
        let x = set.x();
        let cell = |(bit, slot): (usize, &Option<usize>)| slot.map(|row| (x[(row, column)], bit, row));
        let mut sorted: Vec<_> =
            rows.slots.iter().enumerate().filter_map(cell).filter(|cell| !cell.0.is_nan()).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();

        let (mut sides, mut totals) = ([(); 2].map(|()| vec![0; rows.slots.len() / 64]), [0.0; 2]);
        for &(_, bit, row) in &sorted {
            sides[1][bit / 64] |= 1 << (bit % 64);
            totals[usize::from(set.labels()[row])] += set.weight(row);
        }
        let (mut cuts, mut below, mut lean) = (Vec::new(), [0.0; 2], 0.0);
        for (index, pair) in runs.windows(2).enumerate() {
            for &(_, bit, row) in pair[0] {
                sides.iter_mut().for_each(|side| side[bit / 64] ^= 1 << (bit % 64));
                below[usize::from(set.labels()[row])] += set.weight(row);
            }
            // Half by rows and half by distinct values, so that neither a crowd of zeros nor a long tail takes all.
            let progress =
                (below[0] + below[1]) / (totals[0] + totals[1]) + (index + 1) as f64 / runs.len() as f64;
            let due = runs.len() <= MOST_CUTS || progress / 2.0 * MOST_CUTS as f64 >= (cuts.len() + 1) as f64;
            if let Some(threshold) = due.then(|| short_number(pair[0][0].0, pair[1][0].0)).flatten() {
                cuts.push((threshold, sides.clone()));
                lean += below[0] * totals[1] - below[1] * totals[0];
            }
        }
        let is_flag = runs.iter().map(|run| run[0].0).eq([0.0, 1.0]);
        (!cuts.is_empty()).then_some(Self { column, high_class: lean >= 0.0, is_flag, cuts })
    }

    pub(super) fn len(&self) -> usize {
        self.cuts.len()
    }

    pub(super) fn threshold(&self, cut: usize) -> f64 {
        self.cuts[cut].0
    }

    /// The rows on the side of a cut that points to `class`.
    pub(super) fn side(&self, cut: usize, class: bool) -> &Bits {
        &self.cuts[cut].1[usize::from(class == self.high_class)]
    }
}

/// A finite number above `low` and at most `high`, near their middle, with the fewest digits.
fn short_number(low: f64, high: f64) -> Option<f64> {
    let rounded = (0..17).filter_map(|digits| format!("{:.digits$e}", low.midpoint(high)).parse().ok());
    rounded.chain([high]).find(|&number: &f64| low < number && number <= high && number.is_finite())
}
