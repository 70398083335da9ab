//! The extension's files, which the build script has embedded; start at [`Family::files`].

/// How each family names the extension to a host. Chromium's id is a digest of the manifest's `key`.
pub(super) const CALLERS: [&str; 2] =
    ["chrome-extension://djeoieiipkejdhdcdiddipkinapjehjd/", "extension@picket.dev"];
/// In the scripts, the text that gives way to the user's own sites.
const OWN_SITES: &str = "PICKET_OWN_SITES";

macro_rules! embedded {
    ($build:literal, $name:literal) => {
        ($name, include_str!(concat!(env!("OUT_DIR"), "/", $build, "-", $name)))
    };
}

/// One that was not built is empty.
static COMMON: [(&str, &str); 6] = [
    embedded!("chromium", "background.js"),
    embedded!("chromium", "content.js"),
    embedded!("chromium", "page.js"),
    embedded!("chromium", "popup.css"),
    embedded!("chromium", "popup.html"),
    embedded!("chromium", "popup.js"),
];

/// The browsers that take the same build.
#[derive(Debug)]
pub(super) struct Family {
    /// The name of its build's folder.
    pub(super) name: &'static str,
    manifest: (&'static str, &'static str),
    /// The member of a host's manifest that says who may start it, and what it says.
    pub(super) allowed: (&'static str, &'static str),
    /// What a person does with that folder.
    pub(super) loading: &'static str,
}

pub(super) static CHROMIUM: Family = Family {
    name: "chromium",
    manifest: embedded!("chromium", "manifest.json"),
    allowed: ("allowed_origins", CALLERS[0]),
    loading: "open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick",
};

pub(super) static FIREFOX: Family = Family {
    name: "firefox",
    manifest: embedded!("firefox", "manifest.json"),
    allowed: ("allowed_extensions", CALLERS[1]),
    loading: "open about:debugging#/runtime/this-firefox, choose Load Temporary Add-on, and pick \
              manifest.json in",
};

impl Family {
    pub(super) fn is_built(&self) -> bool {
        !self.manifest.1.is_empty()
    }

    /// Each name with its content. The sites have passed [`site`].
    pub(super) fn files(&self, sites: &[String]) -> impl Iterator<Item = (&'static str, String)> {
        let (files, sites) = (COMMON.iter().chain([&self.manifest]), sites.join(" "));
        files.map(move |(name, content)| (*name, content.replace(OWN_SITES, &sites)))
    }
}

/// A host and perhaps the start of a path, with nothing that would end a string in a script.
pub fn site(text: &str) -> Result<String, String> {
    let (host, path) = text.split_at(text.find('/').unwrap_or(text.len()));
    let has_only = |part: &str, more: &str| {
        part.chars().all(|it| it.is_ascii_alphanumeric() || more.contains(it))
    };
    if host.is_empty() || !has_only(host, ".-") || !has_only(path, "/.-_~%") {
        let example = "`chat.example.com` or `example.com/api/chat`";
        return Err(format!("give a host without a scheme or a port, such as {example}"));
    }
    Ok(host.to_ascii_lowercase() + path)
}
