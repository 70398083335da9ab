//! Embeds the debug page and the browser extension, if `cargo xtask web` has built them. It never runs Node.

mod embed;

/// The two builds differ only in their manifests.
const EXTENSION: [&str; 8] = [
    "firefox/manifest.json",
    "chromium/manifest.json",
    "chromium/background.js",
    "chromium/content.js",
    "chromium/page.js",
    "chromium/popup.css",
    "chromium/popup.html",
    "chromium/popup.js",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    embed::page("watch")?;
    embed::files("extension", &EXTENSION)
}
