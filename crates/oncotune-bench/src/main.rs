//! Times oncotune side by side with its peers.

fn main() {}
