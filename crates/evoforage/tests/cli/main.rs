//! The command, driven from outside as a user would.

mod forms;
mod frame;
mod support;
