//! Embeds the debug page, if `cargo xtask web` has built it. It never runs Node.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const BUILT: &str = "../../web/dist";
const FILES: [&str; 3] = ["index.html", "app.js", "app.css"];

fn main() -> Result<(), Box<dyn Error>> {
    let (built, out) =
        (Path::new(BUILT), PathBuf::from(env::var_os("OUT_DIR").ok_or("no OUT_DIR")?));
    // Cargo would take a missing folder for changed at every run, and a new one at the next.
    if !built.exists() && fs::create_dir_all(built).is_ok() {
        _ = File::open(built).and_then(|folder| folder.set_modified(SystemTime::UNIX_EPOCH));
    }
    println!("cargo::rerun-if-changed={}", if built.exists() { BUILT } else { "build.rs" });
    for name in FILES {
        let content = match fs::read(built.join("watch").join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        fs::write(out.join(name), content)?;
    }
    Ok(())
}
