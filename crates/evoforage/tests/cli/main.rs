//! The command, driven from outside as a user would.

mod frame;
mod support;
