//! The files of the debug page, which the build script has embedded; start at [`file`].

/// What a person is told if there were none.
pub(super) const MISSING: &str = "this `picket` was built without the page, and only its API is served; \
    to get the page, install Node, run `cargo xtask web`, and build again";

macro_rules! embedded {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// Each with its path and its media type. One that was not built is empty.
static FILES: [(&str, &str, &[u8]); 3] = [
    ("/debug", "text/html; charset=utf-8", embedded!("index.html")),
    ("/debug/app.js", "text/javascript; charset=utf-8", embedded!("app.js")),
    ("/debug/app.css", "text/css; charset=utf-8", embedded!("app.css")),
];

pub(super) fn is_built() -> bool {
    FILES.iter().all(|(.., content)| !content.is_empty())
}

/// The media type and the content of what is at this path.
pub(super) fn file(path: &str) -> Option<(&'static str, &'static [u8])> {
    let (_, media_type, content) = FILES.iter().find(|(its, ..)| *its == path)?;
    let missing = ("text/plain; charset=utf-8", MISSING.as_bytes());
    Some(if is_built() { (media_type, content) } else { missing })
}
