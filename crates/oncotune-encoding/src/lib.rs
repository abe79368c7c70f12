//! Reads variant files and clinical tables, and encodes them as matrices.
