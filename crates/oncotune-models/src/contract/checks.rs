//! The checks themselves, compiled once for all models.

use ndarray::{Array1, Array2, Axis, ShapeBuilder, Slice, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Check, Fault};
use crate::{Classifier, TrainingSet};

type Outcome<T = ()> = Result<T, Fault>;
type Fit<'a> = dyn Fn(&TrainingSet<'_>, bool) -> Outcome<Box<dyn Classifier>> + Sync + 'a;
type Run = fn(&Subject<'_>) -> Outcome;

/// Fits a model and, if told to, saves and loads it.
pub(super) struct Subject<'a>(pub(super) &'a Fit<'a>);

pub(super) const ALL: [(Check, Run); 12] = [
    (Check::Learns, |subject| learns(subject, |_| ())),
    (Check::Consistent, consistent),
    (Check::Repeatable, repeatable),
    (Check::RowsAlone, rows_alone),
    (Check::Layout, layout),
    (Check::Width, width),
    (Check::OddValues, odd_values),
    (Check::DullColumns, dull_columns),
    (Check::TinyTables, tiny_tables),
    (Check::WeightsAreCopies, |subject| weights_are_copies(subject, |row| 1 + row % 3)),
    (Check::ZeroWeight, |subject| weights_are_copies(subject, |row| usize::from(row % 5 != 0))),
    (Check::Saves, saves),
];

/// Room for a solver's tolerance, where two fits need only agree.
const CLOSE: f64 = 0.01;

#[derive(Clone)]
struct Sample {
    x: Array2<f64>,
    labels: Vec<bool>,
}

impl Sample {
    /// The best possible accuracy is about 95%.
    fn new(rows: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let labels: Vec<bool> = (0..rows).map(|row| row % 7 < 3).collect();
        let x = Array2::from_shape_fn((rows, 4), |(row, column)| {
            let noise: f64 = (0..3).map(|_| rng.gen_range(-1.0..1.0)).sum();
            noise + [1.5, 0.7, 0.0, 0.0][column] * if labels[row] { 1.0 } else { -1.0 }
        });
        Self { x, labels }
    }

    fn training() -> Self {
        Self::new(120, 1)
    }

    fn test() -> Self {
        Self::new(300, 2)
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self { x: self.x.select(Axis(0), rows), labels: rows.iter().map(|&row| self.labels[row]).collect() }
    }
}

impl Subject<'_> {
    fn fit(&self, sample: &Sample) -> Outcome<Box<dyn Classifier>> {
        self.0(&TrainingSet::new(sample.x.view(), &sample.labels)?, false)
    }

    fn test_scores(&self, sample: &Sample) -> Outcome<Array1<f64>> {
        Ok(self.fit(sample)?.scores(Sample::test().x.view())?)
    }
}

fn ensure(holds: bool, otherwise: impl Into<Fault>) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn agree(a: &Array1<f64>, b: &Array1<f64>, tolerance: f64, when: &str) -> Outcome {
    ensure(a.len() == b.len(), format!("{} scores became {} {when}", a.len(), b.len()))?;
    let differing = a.iter().zip(b).find(|(a, b)| !(0.0..=tolerance).contains(&(*a - *b).abs()));
    differing.map_or(Ok(()), |(a, b)| Err(format!("a score of {a} became {b} {when}").into()))
}

fn finite_or_refused(scores: Outcome<Array1<f64>>, when: &str) -> Outcome {
    let finite = scores.iter().flatten().all(|score| score.is_finite());
    ensure(finite, format!("a score is not finite {when}"))
}

fn learns(subject: &Subject<'_>, edit: fn(&mut Array2<f64>)) -> Outcome {
    let (mut training, mut test) = (Sample::training(), Sample::test());
    edit(&mut training.x);
    edit(&mut test.x);
    let classes = subject.fit(&training)?.classes(test.x.view())?;
    let right = classes.iter().zip(&test.labels).filter(|(class, label)| class == label).count();
    ensure(
        right * 5 >= test.labels.len() * 4,
        format!("only {right} of {} rows are right", test.labels.len()),
    )
}

fn dull_columns(subject: &Subject<'_>) -> Outcome {
    learns(subject, |x| {
        for mut row in x.outer_iter_mut() {
            (row[2], row[3]) = (0.1, row[0]);
        }
    })
}

fn consistent(subject: &Subject<'_>) -> Outcome {
    let (model, x) = (subject.fit(&Sample::training())?, Sample::test().x);
    let (scores, classes) = (model.scores(x.view())?, model.classes(x.view())?);
    if model.probability_of(scores[0]).is_none() {
        ensure(
            model.probabilities(x.view()).is_err(),
            "`probabilities` answers where `probability_of` does not",
        )?;
        return ensure(
            classes == scores.mapv(|score| score > 0.0),
            "classes are not the signs of the scores",
        );
    }
    let p = model.probabilities(x.view())?;
    ensure(p.iter().all(|p| (0.0..=1.0).contains(p)), "a probability is outside 0 to 1")?;
    let one_by_one = scores.mapv(|score| model.probability_of(score).unwrap_or(f64::NAN));
    agree(&p, &one_by_one, 1e-6, "by way of `probability_of`")?;
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    ensure(order.is_sorted_by_key(|&row| p[row]), "a probability falls as the score rises")?;
    ensure(classes == p.mapv(|p| p > 0.5), "classes are not the probabilities cut at one half")
}

fn repeatable(subject: &Subject<'_>) -> Outcome {
    let first = subject.test_scores(&Sample::training())?;
    [1, 2, 5].into_iter().try_for_each(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let again = pool.install(|| subject.test_scores(&Sample::training()))?;
        agree(&first, &again, 0.0, &format!("on a refit with {threads} threads"))
    })
}

fn rows_alone(subject: &Subject<'_>) -> Outcome {
    let (model, x) = (subject.fit(&Sample::training())?, Sample::test().x);
    let all = model.scores(x.view())?;
    let subsets =
        [Slice::from(..).step_by(-1), Slice::from(7..8), Slice::from(3..).step_by(5), Slice::from(..0)];
    subsets.into_iter().try_for_each(|rows| {
        let some = model.scores(x.slice_axis(Axis(0), rows))?;
        agree(&all.slice_axis(Axis(0), rows).to_owned(), &some, 0.0, "among other rows")
    })
}

fn layout(subject: &Subject<'_>) -> Outcome {
    let by_column = |mut sample: Sample| {
        sample.x = Array2::from_shape_fn(sample.x.dim().f(), |place| sample.x[place]);
        sample
    };
    let scores = subject.fit(&by_column(Sample::training()))?.scores(by_column(Sample::test()).x.view())?;
    agree(&subject.test_scores(&Sample::training())?, &scores, 1e-9, "with column-major matrices")
}

fn width(subject: &Subject<'_>) -> Outcome {
    let model = subject.fit(&Sample::training())?;
    [0, 3, 5].into_iter().try_for_each(|columns| {
        let refused = model.scores(Array2::zeros((2, columns)).view()).is_err();
        ensure(
            refused,
            format!("a model of 4 columns gave scores for {columns} columns, where an error is due"),
        )
    })
}

fn odd_values(subject: &Subject<'_>) -> Outcome {
    let clean = subject.fit(&Sample::training())?;
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e200].into_iter().try_for_each(|value| {
        let mut odd = Sample::training();
        odd.x.slice_mut(s![..;11, ..2]).fill(value);
        finite_or_refused(clean.scores(odd.x.view()).map_err(Fault::from), &format!("for {value:e}"))?;
        let refitted = subject.fit(&odd).and_then(|model| Ok(model.scores(odd.x.view())?));
        finite_or_refused(refitted, &format!("after training on {value:e}"))
    })
}

fn tiny_tables(subject: &Subject<'_>) -> Outcome {
    finite_or_refused(
        subject.test_scores(&Sample::training().select(&[0, 3])),
        "after training on two rows",
    )?;
    let identical = Sample { x: Array2::ones((14, 4)), ..Sample::new(14, 0) };
    finite_or_refused(subject.test_scores(&identical), "after training on identical rows")
}

fn weights_are_copies(subject: &Subject<'_>, copies: fn(usize) -> usize) -> Outcome {
    let sample = Sample::training();
    let rows = 0..sample.labels.len();
    let weights: Vec<f64> = rows.clone().map(|row| copies(row) as f64).collect();
    let repeated: Vec<usize> = rows.flat_map(|row| vec![row; copies(row)]).collect();
    let weighted =
        subject.0(&TrainingSet::weighted(sample.x.view(), &sample.labels, Some(&weights))?, false)?;
    let scores = weighted.scores(Sample::test().x.view())?;
    agree(&subject.test_scores(&sample.select(&repeated))?, &scores, CLOSE, "with weights in place of rows")
}

fn saves(subject: &Subject<'_>) -> Outcome {
    let sample = Sample::training();
    let loaded = subject.0(&TrainingSet::new(sample.x.view(), &sample.labels)?, true)?;
    agree(&subject.test_scores(&sample)?, &loaded.scores(Sample::test().x.view())?, 0.0, "on loading")
}
