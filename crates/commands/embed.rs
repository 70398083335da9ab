//! For build scripts: copies a page to where `include_bytes!` finds it, or leaves empty files there.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const BUILT: &str = "../../web/dist";
const FILES: [&str; 3] = ["index.html", "app.js", "app.css"];

pub(crate) fn page(page: &str) -> Result<(), Box<dyn Error>> {
    files(page, &FILES)
}

pub(crate) fn files(folder: &str, names: &[&str]) -> Result<(), Box<dyn Error>> {
    let (built, out) = (
        &Path::new(BUILT).join(folder),
        PathBuf::from(env::var_os("OUT_DIR").ok_or("no OUT_DIR")?),
    );
    // Cargo would take a missing folder for changed at every run, and a new one at the next.
    if !built.exists() && fs::create_dir_all(built).is_ok() {
        _ = File::open(built).and_then(|folder| folder.set_modified(SystemTime::UNIX_EPOCH));
    }
    let watched = if built.exists() { built } else { Path::new("build.rs") };
    println!("cargo::rerun-if-changed={}", watched.display());
    for name in names {
        let content = match fs::read(built.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        fs::write(out.join(name.replace('/', "-")), content)?;
    }
    Ok(())
}
