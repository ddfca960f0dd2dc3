//! Gasworks.
