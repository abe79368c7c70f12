//! Tests across crates, against references and on real data.
