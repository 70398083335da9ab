//! Remembers how each server has described its tools; start at [`Pins`].
//!
//! A server's file has a line for each description that was let through: the format's version, a
//! digest of the tool's name and one of the description. Proxies only append, and the last line of a
//! tool counts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use picket_agents::json::Json;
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

/// The digests of one tool.
pub(super) struct Pin {
    name: String,
    description: String,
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

    pub(super) fn has_changed(&self, pin: &Pin) -> bool {
        self.known.get(&pin.name).is_some_and(|old| *old != pin.description)
    }

    pub(super) fn accept(&mut self, Pin { name, description }: Pin) {
        if self.known.get(&name) != Some(&description) {
            _ = writeln!(self.added, "{VERSION} {name} {description}");
            self.known.insert(name, description);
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

impl Pin {
    pub(super) fn of(tool: Json<'_>) -> Self {
        // A value writes its keys in order, so a server's own order is no change. What no value can
        // hold, such as `1e999`, counts as it is written.
        let spelt = |it: Json<'_>| {
            it.raw().parse().map_or_else(|_| it.raw().to_owned(), |value: Value| value.to_string())
        };
        let description = tool.members(DESCRIBING).map(spelt).join(",");
        Self { name: digest(&tool.get(&["name"]).text()), description: digest(&description) }
    }
}

fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}"))
}
