//! Empty: `cargo package --workspace` fails on a package that has no target in its own folder.
