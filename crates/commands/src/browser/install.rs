//! Writes the extension, and tells browsers where its host is; start at [`install`].

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use picket_agents::install::write_text;
use picket_event::text::printable;
use picket_host::{Places, paths};
use serde_json::json;

use super::extension::{self, CHROMIUM, FIREFOX, Family};
use crate::hooks::failed;
use crate::terminal::{self, BAD, DIM, GOOD};
use crate::{Error, policy};

/// The name by which the extension asks for its host.
const HOST: &str = "dev.picket.host";
const NOT_INSTALLED: &str = "The extension's host is not installed.";

#[derive(Debug)]
pub struct Browser {
    pub id: &'static str,
    family: &'static Family,
    /// Its folder: on Linux below that of settings, or below `~`, and on macOS below Application Support.
    linux: &'static str,
    macos: &'static str,
}

/// See "Native messaging" at developer.chrome.com, and "Native manifests" at developer.mozilla.org.
pub static BROWSERS: [Browser; 6] = [
    Browser { id: "chrome", family: &CHROMIUM, linux: "google-chrome", macos: "Google/Chrome" },
    Browser { id: "chromium", family: &CHROMIUM, linux: "chromium", macos: "Chromium" },
    Browser { id: "edge", family: &CHROMIUM, linux: "microsoft-edge", macos: "Microsoft Edge" },
    Browser {
        id: "brave",
        family: &CHROMIUM,
        linux: "BraveSoftware/Brave-Browser",
        macos: "BraveSoftware/Brave-Browser",
    },
    Browser { id: "vivaldi", family: &CHROMIUM, linux: "vivaldi", macos: "Vivaldi" },
    Browser { id: "firefox", family: &FIREFOX, linux: "~/.mozilla", macos: "Mozilla" },
];

/// Where all of it goes for this user.
struct Setup {
    home: PathBuf,
    picket_home: PathBuf,
    folder: PathBuf,
}

/// Registers the host with the browsers that are named, or else with all that are found. The sites
/// are added to those of earlier installs.
pub fn install(named: &[String], new_sites: &[String]) -> Result<(), Error> {
    let (setup, mut out) = (Setup::here()?, io::stdout());
    let is_chosen = |it: &&Browser| {
        named.iter().any(|name| name == it.id)
            || named.is_empty() && setup.profiles(it).is_dir()
            || setup.manifest(it).exists()
    };
    let browsers: Vec<_> = BROWSERS.iter().filter(is_chosen).collect();
    if browsers.is_empty() {
        return Err(failed("no browser has been used in this home; name one with `--browser`"));
    }
    let mut sites = [&setup.sites(), new_sites].concat();
    sites.sort();
    sites.dedup();
    paths::create_private_folder(&setup.folder)
        .map_err(|it| Error::cannot("create", &setup.folder, it))?;
    write(&setup.folder.join("sites"), &(sites.join("\n") + "\n"))?;
    write(&setup.launcher(), &setup.script()?)?;
    #[cfg(unix)]
    fs::set_permissions(setup.launcher(), std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .map_err(|it| Error::cannot("change", &setup.launcher(), it))?;
    for group in browsers.chunk_by(|one, next| one.family.name == next.family.name) {
        let (family, folder) = (group[0].family, setup.folder.join(group[0].family.name));
        family.files(&sites).try_for_each(|(name, text)| write(&folder.join(name), &text))?;
        group.iter().try_for_each(|it| write(&setup.manifest(it), &setup.registration(it)))?;
        let ids = group.iter().map(|it| it.id).collect::<Vec<_>>().join(", ");
        writeln!(out, "The host is registered with {ids}. To load the extension,")?;
        writeln!(out, "{}\n  {}", family.loading, printable(&folder.to_string_lossy()))?;
    }
    Ok(writeln!(out, "If it is loaded already, reload it there, and then your tabs.")?)
}

/// Fails if something that is installed cannot work as it is.
pub fn status() -> Result<(), Error> {
    let (setup, mut out) = (Setup::here()?, anstream::stdout());
    let (sites, script, mut is_sound) = (setup.sites(), setup.script()?, true);
    let holds = |path: &Path, text: &str| fs::read_to_string(path).is_ok_and(|it| it == text);
    if !BROWSERS.iter().any(|it| setup.manifest(it).exists()) {
        return Ok(writeln!(out, "{NOT_INSTALLED} Run `picket browser install`.")?);
    }
    for browser in BROWSERS.iter().filter(|it| setup.profiles(it).is_dir()) {
        let (manifest, folder) = (setup.manifest(browser), setup.folder.join(browser.family.name));
        let is_current = holds(&manifest, &setup.registration(browser))
            && holds(&setup.launcher(), &script)
            && browser.family.files(&sites).all(|(name, text)| holds(&folder.join(name), &text));
        let (style, state, note) = match manifest.exists() {
            true if is_current => (GOOD, "installed", folder.to_string_lossy()),
            true => (BAD, "out of date", "run `picket browser install`".into()),
            false => (DIM, "not installed", "run `picket browser install`".into()),
        };
        is_sound &= is_current || !manifest.exists();
        writeln!(out, "{:8}  {style}{state:13}{style:#}  {}", browser.id, printable(&note))?;
    }
    if !sites.is_empty() {
        writeln!(out, "Your own sites: {}", sites.join(", "))?;
    }
    writeln!(out, "The extension's popup shows whether it is loaded and working.")?;
    if is_sound { Ok(()) } else { Err(Error::Reported) }
}

pub fn uninstall(yes: bool) -> Result<(), Error> {
    let setup = Setup::here()?;
    let manifests: Vec<_> =
        BROWSERS.iter().map(|it| setup.manifest(it)).filter(|it| it.exists()).collect();
    if manifests.is_empty() && !setup.folder.exists() {
        return Ok(writeln!(io::stdout(), "{NOT_INSTALLED}")?);
    }
    terminal::confirm("Stop guarding your browsers?", yes)?;
    for manifest in &manifests {
        fs::remove_file(manifest).map_err(|it| Error::cannot("remove", manifest, it))?;
    }
    if let Err(error) = fs::remove_dir_all(&setup.folder)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(Error::cannot("remove", &setup.folder, error));
    }
    policy::note("browser_uninstalled", "the browser extension's host was removed")?;
    Ok(writeln!(io::stdout(), "The host is removed. Now remove the extension in each browser.")?)
}

impl Setup {
    fn here() -> Result<Self, Error> {
        if !cfg!(unix) {
            return Err(failed("the browser extension can be installed only on Linux and macOS"));
        }
        let home = Places::here().pins().home.ok_or_else(|| failed("there is no home folder"))?;
        let picket_home = policy::picket_home()?;
        Ok(Self { home, folder: picket_home.join("browser"), picket_home })
    }

    /// The folder that a browser makes when it is first used.
    fn profiles(&self, browser: &Browser) -> PathBuf {
        let moved = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
        match browser.linux.strip_prefix("~/") {
            _ if cfg!(target_os = "macos") => {
                self.home.join("Library/Application Support").join(browser.macos)
            }
            Some(folder) => self.home.join(folder),
            None => moved.unwrap_or_else(|| self.home.join(".config")).join(browser.linux),
        }
    }

    fn manifest(&self, browser: &Browser) -> PathBuf {
        let has_dashes = browser.family.name == FIREFOX.name && !cfg!(target_os = "macos");
        let hosts = if has_dashes { "native-messaging-hosts" } else { "NativeMessagingHosts" };
        self.profiles(browser).join(hosts).join(format!("{HOST}.json"))
    }

    fn registration(&self, browser: &Browser) -> String {
        let (key, caller) = browser.family.allowed;
        let path = self.launcher().to_string_lossy().into_owned();
        let manifest = json!({
            "name": HOST, "description": "Picket", "type": "stdio", "path": path, key: [caller],
        });
        format!("{manifest:#}\n")
    }

    /// A manifest can name a program, but no arguments for it.
    fn launcher(&self) -> PathBuf {
        self.folder.join("host")
    }

    /// A browser that a desktop has started lacks the variables of the user's shell.
    fn script(&self) -> Result<String, Error> {
        let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
        let picket = quoted(&env::current_exe().map_err(failed)?);
        let (home, picket_home) = (quoted(&self.home), quoted(&self.picket_home));
        Ok(format!(
            "#!/bin/sh\nexport HOME={home} PICKET_HOME={picket_home}\n\
             exec {picket} browser host \"$@\"\n"
        ))
    }

    fn sites(&self) -> Vec<String> {
        let text = fs::read_to_string(self.folder.join("sites")).unwrap_or_default();
        text.lines().filter_map(|line| extension::site(line.trim()).ok()).collect()
    }
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    write_text(path, text).map_err(failed)
}
