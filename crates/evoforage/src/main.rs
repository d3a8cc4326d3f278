//! The `evoforage` command.

fn main() {}
