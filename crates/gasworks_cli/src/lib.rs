//! The designer command.
