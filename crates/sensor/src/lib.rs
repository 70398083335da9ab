//! Holds the system calls of one process tree until they are judged; start at [`split`].
//!
//! It uses seccomp's user notification, which needs no root and sees no other process. Three
//! processes take part:
//!
//! ```text
//! keeper ── supervisor ── agent ── …
//! ```
//!
//! The keeper is what the user has started. It stands for the agent toward the shell, and for the
//! supervisor if that dies. The supervisor judges. It is the agent's parent because Yama lets only
//! an ancestor read a process's memory.

#![cfg(target_os = "linux")]

mod board;
mod call;
mod family;
mod filter;
mod keeper;
mod listener;
mod path;
mod rota;
mod supervisor;
mod table;
mod task;
mod tree;

pub use call::{Act, Change, Unreadable};
pub use family::split;
pub use listener::Held;
pub use path::Located;
pub use rota::Rota;
pub use supervisor::Supervisor;
pub use task::Task;
pub use tree::{Process, Program, Tree};
