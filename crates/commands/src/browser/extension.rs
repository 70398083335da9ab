//! The extension's files, with the user's own sites in them; start at [`Family::files`].

use picket_web::{CHROMIUM_MANIFEST, EXTENSION, FIREFOX_MANIFEST, Named};

/// How each family names the extension to a host. Chromium's id is a digest of the manifest's `key`.
pub(super) const CALLERS: [&str; 2] =
    ["chrome-extension://djeoieiipkejdhdcdiddipkinapjehjd/", "extension@picket.dev"];
/// In the scripts, the text that gives way to the user's own sites.
const OWN_SITES: &str = "PICKET_OWN_SITES";

/// The browsers that take the same build.
#[derive(Debug)]
pub(super) struct Family {
    /// The name of its build's folder.
    pub(super) name: &'static str,
    manifest: Named,
    /// The member of a host's manifest that says who may start it, and what it says.
    pub(super) allowed: (&'static str, &'static str),
    /// What a person does with that folder.
    pub(super) loading: &'static str,
}

pub(super) static CHROMIUM: Family = Family {
    name: "chromium",
    manifest: CHROMIUM_MANIFEST,
    allowed: ("allowed_origins", CALLERS[0]),
    loading: "open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick",
};

pub(super) static FIREFOX: Family = Family {
    name: "firefox",
    manifest: FIREFOX_MANIFEST,
    allowed: ("allowed_extensions", CALLERS[1]),
    loading: "open about:debugging#/runtime/this-firefox, choose Load Temporary Add-on, and pick \
              manifest.json in",
};

impl Family {
    /// Each name with its content. The sites have passed [`site`].
    pub(super) fn files(&self, sites: &[String]) -> impl Iterator<Item = (&'static str, String)> {
        let (files, sites) = (EXTENSION.iter().chain([&self.manifest]), sites.join(" "));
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
