//! Gathers the licences of the crates and npm packages that are in the executables; start at [`render`].

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::dist::BUILDS;
use crate::{Result, printed_by, root, web};

/// How the names of the files begin.
const NAMES: [&str; 6] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
/// The extension bundles no package.
const PAGES: [&str; 2] = ["console", "watch"];

/// Each text, with the packages that have it.
type Texts = BTreeMap<String, BTreeSet<String>>;

pub(crate) fn render() -> Result<String> {
    let mut texts = Texts::new();
    add_crates(&mut texts)?;
    add_npm_packages(&mut texts)?;
    let mut notices = fs::read_to_string(root().join("packaging/notices.txt"))?;
    for (text, packages) in texts {
        let packages = Vec::from_iter(packages).join("\n");
        writeln!(notices, "\n{}\n{packages}\n\n{text}", "=".repeat(79))?;
    }
    Ok(notices)
}

fn add_crates(texts: &mut Texts) -> Result {
    let cargo = |words: &str| {
        printed_by(Command::new(env!("CARGO")).args(words.split(' ')).current_dir(root()))
    };
    let mut linked = BTreeSet::new();
    for build in BUILDS {
        let tree = cargo(&format!("tree --locked -e normal,no-proc-macro --prefix none {build}"))?;
        linked.extend(tree.lines().map(|it| it.trim_end_matches(" (*)").replacen(" v", " ", 1)));
    }
    let metadata = cargo("metadata --locked --all-features --format-version 1")?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    for package in metadata["packages"].as_array().ok_or("cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        // A line for a crate of ours ends with its path, and so is no match.
        let name = format!("{} {}", field("name"), field("version"));
        if !linked.contains(&name) {
            continue;
        }
        let mut found = below(&Path::new(field("manifest_path")).with_file_name(""))?;
        if found.is_empty() {
            let authors = package["authors"].as_array().into_iter().flatten();
            let authors: Vec<_> = authors.filter_map(Value::as_str).collect();
            let holder = if authors.is_empty() { "its authors" } else { &authors.join(", ") };
            found.push(format!("Copyright {holder}. The standard text of its licence applies."));
        }
        for text in found {
            texts.entry(text).or_default().insert(format!("{name} ({})", field("license")));
        }
    }
    Ok(())
}

/// A crate that holds a C library has that library's licence in a folder.
fn below(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type()?.is_dir() {
            texts.extend(below(&entry.path())?);
        } else if NAMES.iter().any(|start| name.starts_with(start)) {
            texts.push(tidied(&String::from_utf8_lossy(&fs::read(entry.path())?)));
        }
    }
    Ok(texts)
}

/// Vite writes a section for each package that it has bundled.
fn add_npm_packages(texts: &mut Texts) -> Result {
    web::make()?;
    for page in PAGES {
        let notices = fs::read_to_string(root().join(format!("web/dist/{page}/notices.md")))?;
        for section in notices.split("\n## ").skip(1) {
            let (name, text) = section.split_once('\n').unwrap_or((section, ""));
            texts.entry(tidied(text)).or_default().insert(name.replacen(" - ", " ", 1));
        }
    }
    Ok(())
}

fn tidied(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}
