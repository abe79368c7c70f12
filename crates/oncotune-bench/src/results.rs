//! The rows of the Markdown table.

use anyhow::Result;

use crate::case::OURS;
use crate::contender::FirstRun;

pub(crate) const HEADER: &str = "\
| Work | Threads | Contender | Time | Spread | Peak memory | Quality | Speed over the fastest peer |
|---|--:|---|--:|--:|--:|---|---|";

pub(crate) struct Outcome {
    pub name: String,
    pub measured: Result<Measured>,
}

pub(crate) struct Measured {
    pub first: FirstRun,
    /// At least one time, once the turns are over.
    pub seconds: Vec<f64>,
}

impl Measured {
    /// The least, median and greatest time.
    fn summary(&self) -> [f64; 3] {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        [sorted[0], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last]]
    }
}

/// One line for each contender.
pub(crate) fn rows(
    work: &str,
    threads: usize,
    outcomes: &[Outcome],
    judge: &dyn Fn(&[f64], &[f64]) -> String,
) -> String {
    let peers = outcomes.iter().filter(|outcome| !outcome.name.starts_with(OURS));
    let peers: Vec<(&str, &Measured)> =
        peers.filter_map(|peer| Some((peer.name.as_str(), peer.measured.as_ref().ok()?))).collect();
    let fastest =
        peers.iter().map(|&(name, peer)| (name, peer.summary()[1])).min_by(|a, b| a.1.total_cmp(&b.1));

    let line = |(index, Outcome { name, measured }): (usize, &Outcome)| {
        let cells = match measured {
            Err(error) => {
                format!(" | | | failed: {} | ", format!("{error:#}").replace(['|', '\n', '\r'], " "))
            }
            Ok(measured) => {
                let [least, median, most] = measured.summary();
                let spread = match measured.seconds.len() {
                    1 => "one run".to_owned(),
                    _ => format!("±{:.0}%", 50.0 * (most - least) / median),
                };
                let memory = measured.first.memory.map(megabytes).unwrap_or_default();
                let reference = peers.first().map_or(measured, |peer| peer.1);
                let quality = judge(&measured.first.output, &reference.first.output);
                let ratio = fastest.filter(|_| name.starts_with(OURS));
                let ratio = ratio.map(|(peer, time)| format!("**{}x** {peer}", rounded(time / median, 3)));
                format!(
                    "{} | {spread} | {memory} | {quality} | {}",
                    duration(median),
                    ratio.unwrap_or_default()
                )
            }
        };
        let case = if index == 0 { format!("{work} | {threads}") } else { "|".to_owned() };
        format!("| {case} | {name} | {cells} |\n")
    };
    outcomes.iter().enumerate().map(line).collect()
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
        let table = rows("work", 2, &outcomes, &|output, reference| (output[0] - reference[0]).to_string());
        let expected = "\
| work | 2 | oncotune | 500 ms | ±50% | 3 MB | 1 | **2.50x** fast |
| | | broken |  | | | failed: a b |  |
| | | slow | 9 s | one run | 3 MB | 0 |  |
| | | fast | 1.25 s | one run | 3 MB | -2 |  |
";
        assert_eq!(table, expected);
    }
}
