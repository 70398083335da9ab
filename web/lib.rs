//! The pages and the browser extension, as Vite has built them; start at [`CONSOLE`].
//!
//! An executable holds only those that it names.

/// The path at which it is served, its media type and its content.
pub type Served = (&'static str, &'static str, &'static [u8]);
/// The name of a file, and its content.
pub type Named = (&'static str, &'static str);

macro_rules! built {
    ($folder:literal, $name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $folder, "/", $name))
    };
}

/// The base is also in `vite.config.js`.
macro_rules! page {
    ($folder:literal, $path:literal, $base:literal) => {
        [
            ($path, "text/html; charset=utf-8", built!($folder, "index.html").as_bytes()),
            (concat!($base, "app.js"), JAVASCRIPT, built!($folder, "app.js").as_bytes()),
            (concat!($base, "app.css"), CSS, built!($folder, "app.css").as_bytes()),
        ]
    };
}

macro_rules! named {
    ($folder:literal, $($name:literal),+) => {
        [$(($name, built!($folder, $name))),+]
    };
}

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";

pub static CONSOLE: [Served; 3] = page!("console", "/", "/");
pub static DEBUG_PAGE: [Served; 3] = page!("watch", "/debug", "/debug/");

/// All but the manifest, in which alone the two builds differ.
pub static EXTENSION: [Named; 6] = named!(
    "extension/chromium",
    "background.js",
    "content.js",
    "page.js",
    "popup.css",
    "popup.html",
    "popup.js"
);
pub const CHROMIUM_MANIFEST: Named = named!("extension/chromium", "manifest.json")[0];
pub const FIREFOX_MANIFEST: Named = named!("extension/firefox", "manifest.json")[0];
