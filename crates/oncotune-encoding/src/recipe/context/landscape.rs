//! The labelled variants along each protein, and what they say about any other place in it.

use std::{
    ops::{Add, Mul},
    sync::LazyLock,
};

use crate::variant::Class;

/// The features that [`Landscape::features`] gives.
pub(super) const FEATURES: [&str; 13] = [
    "gene_share",
    "gene_variants",
    "gene_class_share",
    "gene_class_variants",
    "region_share",
    "region_variants",
    "nearby_share",
    "nearby_variants",
    "residue_share",
    "residue_variants",
    "clustering",
    "gene_synonymous",
    "gene_truncating",
];

/// Distances past this many residues have no weight that matters: e^-40 in the wider kernel.
const REACH: usize = 1000;

/// exp(-distance / 3) and exp(-distance / 25), by multiplication, which gives the same bits everywhere.
static KERNELS: LazyLock<Vec<[f64; 2]>> = LazyLock::new(|| {
    let next = |weights: &[f64; 2]| {
        Some([weights[0] * 0.716_531_310_573_789_3, weights[1] * 0.960_789_439_152_323_2])
    };
    std::iter::successors(Some([1.0; 2]), next).take(REACH).collect()
});

/// A place in a protein, for one class of consequence. Residue 0 is an unknown one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Locus {
    pub(super) gene: u32,
    pub(super) class: Class,
    pub(super) residue: u32,
}

impl Locus {
    fn track(&self) -> usize {
        self.gene as usize * Class::COUNT + self.class as usize
    }
}

/// Distinct variants, and how many of them are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) variants: f64,
    pub(super) positive: f64,
}

impl Tally {
    /// The positive share, with `prior` counted as one more variant.
    fn share(self, prior: f64) -> f64 {
        (self.positive + prior) / (self.variants + 1.0)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { variants: self.variants + other.variants, positive: self.positive + other.positive }
    }
}

impl Mul<f64> for Tally {
    type Output = Self;

    fn mul(self, weight: f64) -> Self {
        Self { variants: self.variants * weight, positive: self.positive * weight }
    }
}

/// One tally under each kernel.
type Smoothed = [Tally; 2];

fn carried(sums: Smoothed, distance: u32) -> Smoothed {
    let weights = KERNELS.get(distance as usize).unwrap_or(&[0.0; 2]);
    [sums[0] * weights[0], sums[1] * weights[1]]
}

/// Tallies by locus, with running sums from both ends of each track (a gene and a class). An exponential
/// kernel forgets at a constant rate, so a locus needs only the sums at its two neighbours.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Landscape {
    sites: Vec<(Locus, Tally)>,
    from_left: Vec<Smoothed>,
    from_right: Vec<Smoothed>,
    /// Where each track's sites start, and where the last ends.
    starts: Vec<u32>,
    tracks: Vec<Tally>,
    overall: f64,
    class_priors: [f64; Class::COUNT],
}

impl Landscape {
    /// From tallies in the order of their loci, whose genes are below `genes`.
    pub(super) fn new(genes: usize, tallies: impl Iterator<Item = (Locus, Tally)>) -> Self {
        let mut sites: Vec<(Locus, Tally)> = Vec::with_capacity(tallies.size_hint().1.unwrap_or(0));
        for (locus, tally) in tallies {
            match sites.last_mut() {
                Some(last) if last.0 == locus => last.1 = last.1 + tally,
                _ => sites.push((locus, tally)),
            }
        }
        let mut tracks = vec![Tally::default(); genes * Class::COUNT];
        let mut starts = vec![0; tracks.len() + 1];
        let mut classes = [Tally::default(); Class::COUNT];
        for (locus, tally) in &sites {
            tracks[locus.track()] = tracks[locus.track()] + *tally;
            classes[locus.class as usize] = classes[locus.class as usize] + *tally;
            starts[locus.track() + 1] += 1;
        }
        (1..starts.len()).for_each(|track| starts[track] += starts[track - 1]);
        let overall = classes.into_iter().fold(Tally::default(), Add::add).share(0.5);
        let (from_left, mut from_right) = (running_sums(sites.iter()), running_sums(sites.iter().rev()));
        from_right.reverse();
        let class_priors = classes.map(|class| class.share(overall));
        Self { sites, from_left, from_right, starts, tracks, overall, class_priors }
    }

    pub(super) fn sites(&self) -> &[(Locus, Tally)] {
        &self.sites
    }

    /// The [`FEATURES`] of a locus, whose gene may be past those that are known.
    ///
    /// Each share starts from the next wider one, so a place with no neighbours inherits its gene's,
    /// and an unseen gene that of its class of consequence in all genes.
    pub(super) fn features(&self, locus: Locus) -> [f64; FEATURES.len()] {
        let first = locus.track() - locus.class as usize;
        let classes = self
            .tracks
            .get(first..first + Class::COUNT)
            .unwrap_or(&[Tally { variants: 0.0, positive: 0.0 }; Class::COUNT]);
        let (gene, class) =
            (classes.iter().copied().fold(Tally::default(), Add::add), classes[locus.class as usize]);
        let (here, [nearby, region]) = self.around(locus);
        let class_share = class.share(self.class_priors[locus.class as usize]);
        let region_share = region.share(class_share);
        let nearby_share = nearby.share(region_share);
        let part = |class: Class| classes[class as usize].variants / (gene.variants + 1.0);

        [
            gene.share(self.overall),
            gene.variants,
            class_share,
            class.variants,
            region_share,
            region.variants,
            nearby_share,
            nearby.variants,
            here.share(nearby_share),
            here.variants,
            nearby.variants / (region.variants + 1.0),
            part(Class::Synonymous),
            part(Class::Truncating),
        ]
    }

    /// The tally at the locus itself, and under each kernel.
    fn around(&self, locus: Locus) -> (Tally, Smoothed) {
        let Some(&[start, end]) =
            self.starts.get(locus.track()..locus.track() + 2).filter(|_| locus.residue > 0)
        else {
            return Default::default();
        };
        let (start, end) = (start as usize, end as usize);
        let next = start + self.sites[start..end].partition_point(|site| site.0.residue <= locus.residue);
        let distance = |site: usize| self.sites[site].0.residue.abs_diff(locus.residue);
        let left = if next > start {
            carried(self.from_left[next - 1], distance(next - 1))
        } else {
            Smoothed::default()
        };
        let right =
            if next < end { carried(self.from_right[next], distance(next)) } else { Smoothed::default() };
        let here =
            if next > start && distance(next - 1) == 0 { self.sites[next - 1].1 } else { Tally::default() };
        (here, [left[0] + right[0], left[1] + right[1]])
    }
}

/// At each site, the sums over it and the earlier sites of its track.
fn running_sums<'a>(sites: impl Iterator<Item = &'a (Locus, Tally)>) -> Vec<Smoothed> {
    let mut last: Option<(Locus, Smoothed)> = None;
    let sums = sites.map(|&(locus, tally)| {
        let earlier = last.filter(|(other, _)| other.track() == locus.track());
        let earlier = earlier.map(|(other, sums)| carried(sums, other.residue.abs_diff(locus.residue)));
        let own = if locus.residue > 0 { tally } else { Tally::default() };
        last.insert((locus, earlier.unwrap_or_default().map(|sum| sum + own))).1
    });
    sums.collect()
}
