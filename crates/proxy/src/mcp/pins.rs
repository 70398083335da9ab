//! Remembers how each server has described its tools; start at [`Pins`].
//!
//! A server's file has a line for each description that was let through: the format's version, a
//! digest of the tool's name and one of the description. Proxies only append, and the last line of a
//! tool counts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use picket_records::RecordFile;
use serde_json::Value;
use sha2::{Digest, Sha256};

const VERSION: &str = "1";
/// The members of a tool that a model reads.
const DESCRIBING: [&str; 3] = ["title", "description", "inputSchema"];

#[derive(Debug)]
pub(super) struct Pins {
    path: PathBuf,
    known: BTreeMap<String, String>,
    added: String,
}

impl Pins {
    pub(super) fn open(picket_home: &Path, server: &str) -> io::Result<Self> {
        let path = picket_home.join("mcp").join(digest(server)).with_extension("pins");
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let pin = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            [VERSION, name, description] if name.len() == description.len() => {
                Some((name.into(), description.into()))
            }
            _ => None,
        };
        Ok(Self {
            path,
            known: String::from_utf8_lossy(&bytes).lines().filter_map(pin).collect(),
            added: String::new(),
        })
    }

    pub(super) fn has_changed(&self, tool: &Value) -> bool {
        let (name, description) = pin(tool);
        self.known.get(&name).is_some_and(|old| *old != description)
    }

    pub(super) fn accept(&mut self, tool: &Value) {
        let (name, description) = pin(tool);
        if self.known.insert(name.clone(), description.clone()).as_ref() != Some(&description) {
            _ = writeln!(self.added, "{VERSION} {name} {description}");
        }
    }

    pub(super) fn save(self) -> io::Result<()> {
        if self.added.is_empty() {
            return Ok(());
        }
        RecordFile::append(&self.path)
            .and_then(|mut file| file.write(self.added.as_bytes()))
            .map_err(io::Error::other)
    }
}

/// A value writes its keys in order, so a server's own order is no change.
fn pin(tool: &Value) -> (String, String) {
    (
        digest(&tool["name"].to_string()),
        digest(&DESCRIBING.map(|key| tool[key].to_string()).concat()),
    )
}

fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}"))
}
