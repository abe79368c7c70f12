//! Plots and whole reports, read back with an XML parser.

mod page;
mod plots;

/// The text of each `<text>` element. Fails unless the document is well-formed XML with finite coordinates.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    for attribute in document.descendants().skip(2).flat_map(|node| node.attributes()) {
        assert!(!attribute.value().contains("NaN") && !attribute.value().contains("inf"), "{attribute:?}");
    }
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(String::from).collect()
}

/// A number from 0 to 1 that looks random, and is the same in every run.
fn noise(row: usize, stream: usize) -> f64 {
    ((row as f64 * 12.9898 + stream as f64 * 78.233).sin() * 43_758.545_3).rem_euclid(1.0)
}
