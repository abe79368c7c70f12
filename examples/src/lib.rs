//! The papers recreated, and small tools.
