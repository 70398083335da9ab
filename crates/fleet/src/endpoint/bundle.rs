//! Checks a bundle, and puts it in force; start at [`open`].
//!
//! Each has a rule folder of its own, which nothing reads until the policy names it. To rename the
//! policy into place therefore swaps everything at once.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use picket_host::{Cache, Places, paths};
use picket_rules::compiled::Image;
use picket_rules::policy::{Pack, Policy};
use picket_rules::{Problem, Source, Standing, State};
use serde::Deserialize;
use serde_json::json;

use super::{SyncError, failed, remove, replace};
use crate::protocol::{Admission, Bundle, Content, FORMAT, SignedBundle};

/// The last good one, as it came.
pub(super) const FILE: &str = "bundle.json";
/// Followed by the serial.
const RULES: &str = "rules-";

/// The bundle, if it is the pinned server's and is meant for this client.
pub(super) fn open(signed: &SignedBundle, admission: &Admission) -> Result<Bundle, String> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    if !signed.is_signed_by(&admission.bundle_public_key) {
        return Err("it is not signed with the key that was pinned at enrolment".into());
    }
    let unreadable = |error| format!("it cannot be read: {error}");
    let Head { format } = serde_json::from_str(&signed.payload).map_err(unreadable)?;
    if format != FORMAT {
        return Err(format!("its format is {format}, which needs a later release of Picket"));
    }
    let bundle: Bundle = serde_json::from_str(&signed.payload).map_err(unreadable)?;
    let is_ours = bundle.client_id == admission.client_id;
    is_ours.then_some(bundle).ok_or_else(|| "it is for another client".into())
}

/// Compiles all of it as a host would. Here one failed Sigma document fails the whole.
pub(super) fn validate(bundle: &Bundle) -> Result<(), String> {
    let mut problems = Vec::new();
    Policy::parse(&Source::new("policy.yaml", &policy(bundle)), &mut problems);
    let sources: Vec<_> =
        files(&bundle.content).into_iter().map(|(name, text)| Source::new(name, text)).collect();
    let definitions = picket_catalog::image().as_ref().map(Image::definitions).unwrap_or_default();
    let standings = picket_rules::load_all(&sources, &definitions, &mut problems).standings;
    let failed = standings.iter().filter(|it| it.state == State::Failed).flat_map(Standing::faults);
    let error = problems.iter().chain(failed).find(|it| it.is_error());
    error.map(Problem::to_string).map_or(Ok(()), Err)
}

/// Makes the policy and the rule folder what the bundle says, and tells whether they were not.
pub(super) fn install(bundle: &Bundle, places: &Places) -> Result<bool, SyncError> {
    let (folder, policy_path) =
        places.fleet_folder().zip(places.fleet_policy()).ok_or(SyncError::NoHome)?;
    let (rules, files) = (folder.join(format!("{RULES}{}", bundle.serial)), files(&bundle.content));
    paths::create_private_folder(&rules).map_err(failed(&rules))?;
    let mut is_changed = false;
    for stray in names(&rules)?.into_iter().filter(|name| !files.contains_key(name)) {
        remove(&rules.join(stray))?;
        is_changed = true;
    }
    let policy = policy(bundle);
    let wanted = files.iter().map(|(name, text)| (rules.join(name), *text));
    for (path, text) in wanted.chain([(policy_path, &*policy)]) {
        if !fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
            replace(&path, text.as_bytes())?;
            is_changed = true;
        }
    }
    if let Some(cache) = Cache::of_fleet(places).filter(|it| !it.is_current()) {
        cache.build().map_err(failed(&folder))?;
    }
    // A host that has just read the old policy may still want its folder, so that waits a round.
    for name in names(&folder)?.into_iter().filter(|it| !is_changed && it.starts_with(RULES)) {
        Some(folder.join(name)).filter(|old| *old != rules).map_or(Ok(()), |old| remove(&old))?;
    }
    Ok(is_changed)
}

/// By name. Whatever an id is, the name is of a rule file in that folder.
fn files(content: &Content) -> BTreeMap<String, &str> {
    let is_plain = |it: &char| it.is_ascii_alphanumeric() || "._-".contains(*it);
    let file = |(place, (id, text)): (usize, (&String, _))| {
        let name: String = id.chars().filter(is_plain).take(128).collect();
        (format!("{place:04}.{name}.rule.yaml"), String::as_str(text))
    };
    content.rules.iter().enumerate().map(file).collect()
}

/// JSON is YAML. A pack that this release lacks is left out, as a built-in rule would be.
fn policy(Bundle { serial, content, .. }: &Bundle) -> String {
    let folder = (!content.rules.is_empty()).then(|| format!("{RULES}{serial}"));
    let packs: Vec<_> = content.packs.iter().filter(|it| Pack::parse(it).is_some()).collect();
    let policy = json!({
        "version": 1, "rules_dirs": Vec::from_iter(folder), "packs": packs, "modes": content.modes,
        "on_error": content.on_error, "on_limit": content.on_limit, "audiences": content.audiences,
        "exceptions": content.exceptions, "script_hosts": content.script_hosts, "subject": content.subject,
    });
    // YAML refuses some characters that JSON leaves as they are.
    let escaped =
        |it: char| if it < '\x7f' { it.to_string() } else { format!("\\U{:08x}", u32::from(it)) };
    let policy: String = format!("{policy:#}").chars().map(escaped).collect();
    format!("# From the fleet's server. Each sync undoes any change.\n{policy}\n")
}

fn names(folder: &Path) -> Result<Vec<String>, SyncError> {
    let entries = fs::read_dir(folder).map_err(failed(folder))?.flatten();
    Ok(entries.map(|it| it.file_name().to_string_lossy().into_owned()).collect())
}
