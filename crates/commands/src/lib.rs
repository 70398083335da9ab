//! What each command of `picket` does, and what it prints; a module for each.
//!
//! A command takes options that have been parsed already, and writes to the standard streams itself.

pub mod browser;
mod carrier;
pub mod case;
mod catalog;
pub mod collect;
pub mod doctor;
pub mod draft;
pub mod explain;
pub mod filter;
mod fixture;
pub mod fleet;
pub mod gateway;
pub mod hooks;
pub mod inspect;
pub mod inventory;
pub mod mcp;
mod options;
pub mod policy;
pub mod replay;
mod resident;
pub mod rules;
pub mod run;
pub mod scan;
pub mod scanner;
mod script;
pub mod secrets;
pub mod ship;
mod terminal;
pub mod timeline;
mod transcripts;
pub mod watch;

use std::fmt::Display;
use std::io;
use std::path::Path;

use picket_event::words;

/// Why a command did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options cannot work.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    /// The command has said why.
    #[error("failed")]
    Reported,
    /// It has done its work, and found what it was told to fail on.
    #[error("{0}")]
    Found(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// Something could not be done to a file, a folder or a program.
    fn cannot(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!("cannot {verb} `{}`: {cause}", path.display()))
    }
}

words! {
    /// Whom the output is for.
    pub enum Format {
        Text = "text",
        Json = "json",
    }
}
