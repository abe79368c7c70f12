//! The rows of the Markdown table.

use anyhow::Result;

use crate::case::OURS;
use crate::contender::FirstRun;

pub(crate) const HEADER: &str = "\
| Work | Threads | Ratio | Ours | Fastest peer | Slower peers |
|---|--:|--:|---|---|---|";

/// A ratio under this is printed in bold.
const GOAL: f64 = 2.0;

pub(crate) struct Outcome {
    pub name: String,
    pub measured: Result<Measured>,
}

#[derive(Clone)]
pub(crate) struct Measured {
    pub first: FirstRun,
    /// At least one time, once the turns are over.
    pub seconds: Vec<f64>,
}

impl Measured {
    fn median(&self) -> f64 {
        median(self.seconds.iter().copied())
    }

    /// One contender's tries on several seeds, as one result: the median of each figure.
    fn pooled(tries: &[&Self]) -> Self {
        if let [only] = tries {
            return Self::clone(only);
        }
        let figure = |at: usize| median(tries.iter().map(|one| one.first.output[at]));
        let first = FirstRun {
            seconds: 0.0,
            memory: tries.iter().filter_map(|one| one.first.memory).max(),
            output: (0..tries[0].first.output.len()).map(figure).collect(),
        };
        Self { first, seconds: tries.iter().map(|one| one.median()).collect() }
    }

    /// The median time, half the range of the times, and the memory.
    fn cost(&self) -> String {
        let (least, most) = self.seconds.iter().fold((f64::MAX, 0.0_f64), |(a, b), &t| (a.min(t), b.max(t)));
        let spread =
            (self.seconds.len() > 1).then(|| format!(" ±{:.0}%", 50.0 * (most - least) / self.median()));
        let memory = self.first.memory.map(|bytes| format!(", {}", megabytes(bytes)));
        format!("{}{}{}", duration(self.median()), spread.unwrap_or_default(), memory.unwrap_or_default())
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    sorted[last / 2].midpoint(sorted[last.div_ceil(2)])
}

/// The line of one case on one thread count. Neighbours with the same name are pooled.
pub(crate) fn row(
    work: &str,
    threads: usize,
    outcomes: &[Outcome],
    judge: &dyn Fn(&[f64], &[f64]) -> String,
) -> String {
    let (mut ours, mut peers, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for tries in outcomes.chunk_by(|a, b| a.name == b.name) {
        let name = tries[0].name.as_str();
        let side = if name.starts_with(OURS) { &mut ours } else { &mut peers };
        match tries.iter().map(|one| one.measured.as_ref()).collect::<Result<Vec<_>, _>>() {
            Ok(tries) => side.push((name, Measured::pooled(&tries))),
            Err(error) => failures.push(format!("{name} failed: {error:#}").replace(['|', '\n', '\r'], " ")),
        }
    }
    let (reference, mut peers) = (peers.first().map(|peer| &peer.1), Vec::from_iter(&peers));
    let quality = |of: &Measured| judge(&of.first.output, &reference.unwrap_or(of).first.output);
    peers.sort_by(|a, b| a.1.median().total_cmp(&b.1.median()));

    let our_quality = ours.first().map(|ours| quality(&ours.1)).unwrap_or_default();
    let cell = |(name, measured): &(&str, Measured)| match name.strip_prefix(OURS) {
        Some("") => format!("{}; {}", measured.cost(), quality(measured)),
        Some(how) => format!("{}: {}; {}", how.trim_start_matches(", "), measured.cost(), quality(measured)),
        None => format!("{name}: {}; {}", measured.cost(), without_label(&quality(measured), &our_quality)),
    };
    let ratio = ours.first().zip(peers.first()).map(|(ours, peer)| peer.1.median() / ours.1.median());
    let ratio =
        ratio.map(|ratio| format!("{0}{1}x{0}", if ratio < GOAL { "**" } else { "" }, rounded(ratio, 3)));
    let slower = Vec::from_iter(peers.iter().copied().skip(1).map(cell).chain(failures));
    format!(
        "| {work} | {threads} | {} | {} | {} | {} |",
        ratio.unwrap_or_default(),
        Vec::from_iter(ours.iter().map(cell)).join("<br>"),
        peers.first().copied().map(cell).unwrap_or_default(),
        slower.join("<br>")
    )
}

/// A peer's quality without the words that ours has already said, as in "log loss 0.15".
fn without_label<'a>(theirs: &'a str, ours: &str) -> &'a str {
    let words = ours.split_inclusive(' ').take_while(|word| word.starts_with(char::is_alphabetic));
    let label = &ours[..words.map(str::len).sum()];
    theirs.strip_prefix(label).filter(|rest| !rest.is_empty()).unwrap_or(theirs)
}

/// A count with its thousands set apart, for the name of a case: `18,700`.
pub fn with_commas(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", with_commas(count / 1000), count % 1000)
    }
}

/// A number to about so many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    let whole_digits = value.abs().log10().floor() + 1.0;
    match digits as f64 - whole_digits {
        _ if value.fract() == 0.0 && value.abs() < 1e15 => format!("{value}"),
        decimals if decimals > 9.0 => format!("{value:.1e}"),
        decimals => format!("{value:.*}", decimals as usize),
    }
}

fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", rounded(seconds / size, 3))
}

fn megabytes(bytes: u64) -> String {
    if bytes < 1 << 20 { "<1 MB".to_owned() } else { format!("{} MB", (bytes + (1 << 19)) >> 20) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_median_is_set_against_the_fastest_peer_that_ran() {
        let ran = |name: &str, seconds: &[f64], output: f64| {
            let first = FirstRun { seconds: 0.0, memory: Some(3 << 20), output: vec![output] };
            Outcome { name: name.to_owned(), measured: Ok(Measured { first, seconds: seconds.to_vec() }) }
        };
        let broken = Outcome { name: "broken".to_owned(), measured: Err(anyhow::anyhow!("a|b")) };
        let outcomes =
            [ran(OURS, &[0.75, 0.25, 0.5], 5.0), broken, ran("slow", &[9.0], 4.0), ran("fast", &[1.25], 2.0)];
        let judge = |output: &[f64], reference: &[f64]| format!("off by {}", output[0] - reference[0]);
        let expected = "| work | 2 | 2.50x | 500 ms ±50%, 3 MB; off by 1 | fast: 1.25 s, 3 MB; -2 | \
                        slow: 9 s, 3 MB; 0<br>broken failed: a b |";
        assert_eq!(row("work", 2, &outcomes, &judge), expected);

        let seeds = [
            ran(OURS, &[1.0], 9.0),
            ran(OURS, &[5.0], 1.0),
            ran(OURS, &[2.0], 2.0),
            ran("peer", &[3.0], 0.0),
        ];
        let expected = "| work | 1 | **1.50x** | 2 s ±100%, 3 MB; off by 2 | peer: 3 s, 3 MB; 0 |  |";
        assert_eq!(row("work", 1, &seeds, &judge), expected);
    }
}
