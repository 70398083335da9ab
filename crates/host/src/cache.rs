//! Keeps a policy and its rules compiled; start at [`Cache`].
//!
//! One file holds a manifest, with the policy in it, and an image. A hook maps it and compares the
//! manifest's stamp with the policy's file and the rule folders. On a miss it compiles without DFAs,
//! which is quick, and leaves those to one locked build in the background. Files are published by
//! rename, so a reader never sees half of one. Beside it is what was [last good](LastGood).
//!
//! The system's cache lies beside the system's policy, where no user can write, and only a command
//! fills it. While it is stale, each hook compiles for itself. So it is with a fleet's, which each
//! sync fills.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{mem, thread};

use memmap2::Mmap;
use picket_catalog::BUILD;
use picket_engine::Authority;
use picket_event::LIMITS;
use picket_expr::{Dfas, ExprKind};
use picket_rules::compiled::{self, Image, frame};
use picket_rules::policy::{Mode, Placed, Policy};
use picket_rules::{Loading, Problem, Rule, Standing};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::last_good::LastGood;
use crate::places::is_there;
use crate::rules::Bytes;
use crate::stamp::Stamp;
use crate::{Inputs, Places, Reading, RuleOptions, Trouble, paths};

/// How long the files of another build are left, in case it is still in use.
const OTHERS_KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const LAST_GOOD: &str = "good";

/// The compiled form of a policy and of the rules in some folders.
#[derive(Clone, Debug)]
pub struct Cache {
    inputs: Inputs,
    /// The folder that has `cache` in it. Without a home there is none, and every run compiles.
    base: Option<PathBuf>,
    authority: Authority,
}

/// What an image was made from.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest<'a> {
    /// The policy's file and the rule folders.
    #[serde(borrow)]
    pub(crate) roots: Vec<&'a str>,
    /// Those, and everything below them that counts.
    #[serde(borrow)]
    paths: Vec<&'a str>,
    /// Absent if the files were still settling.
    stamp: Option<u64>,
    /// Whether a build in the background has something to add.
    pub(crate) lacks_dfas: bool,
    pub(crate) policy: Policy,
    /// Whether that is a file's, as it is now or as it was last good.
    has_own_policy: bool,
    /// A line each.
    policy_errors: Vec<String>,
    rule_errors: Vec<String>,
    document_errors: Vec<String>,
}

impl Cache {
    /// There is none if there is neither a policy nor a rule folder.
    pub fn of_user(options: &RuleOptions, places: &Places) -> Option<Self> {
        let (inputs, base) = (Inputs::of_user(&options.absolute(), places), &places.picket_home);
        let is_needed = inputs.policy.is_some() || !inputs.dirs.is_empty();
        is_needed.then(|| Self { inputs, base: base.clone(), authority: Authority::User })
    }

    /// There is none if there is no system policy.
    pub fn of_system(places: &Places) -> Option<Self> {
        let inputs = Inputs::of_policy(places.system_policy()?);
        Some(Self { inputs, base: places.system_folder.clone(), authority: Authority::System })
    }

    /// There is none until a bundle has been put in force.
    pub fn of_fleet(places: &Places) -> Option<Self> {
        let inputs = Inputs::of_policy(places.fleet_policy().filter(|path| is_there(path))?);
        Some(Self { inputs, base: places.fleet_folder(), authority: Authority::Fleet })
    }

    /// Whether a hook would find it whole and up to date.
    pub fn is_current(&self) -> bool {
        self.map().is_some_and(|map| open(&map).is_some_and(|(manifest, _)| manifest.is_current()))
    }

    /// The policy and the rules as they are now. If they have to be compiled, `publishes` says whether
    /// that is kept.
    pub(crate) fn load<'s>(
        &self,
        bytes: &'s Bytes,
        publishes: bool,
    ) -> Option<(Manifest<'s>, Image<'s>)> {
        let stored = self.map().and_then(|map| open(bytes.mapped.get_or_init(|| map)));
        if stored.as_ref().is_some_and(|(manifest, _)| manifest.is_current()) {
            return stored;
        }
        open(bytes.compiled.get_or_init(|| {
            let (compiled, last_good) = self.compile(Dfas::Skipped);
            if publishes {
                // A cache that cannot be written costs time, and the last good copy.
                _ = self.create_folder().and_then(|()| self.publish(&compiled, last_good));
            }
            compiled
        }))
    }

    /// Compiles the rules with their DFAs, and publishes them.
    pub fn build(&self) -> io::Result<()> {
        self.create_folder()?;
        self.compile_and_publish()
    }

    /// The same for the process that [`start_rebuild`](Self::start_rebuild) starts. It gives way to
    /// one that is already at work, and creates no folder, since its user may have left for good.
    pub fn rebuild(&self) -> io::Result<()> {
        let lock = File::open(self.file(BUILD, "lock")?)?;
        if lock.try_lock().is_ok() { self.compile_and_publish() } else { Ok(()) }
    }

    /// Starts `picket` on a rebuild, unless one is under way, and does not wait for it.
    pub(crate) fn start_rebuild(&self) -> io::Result<()> {
        File::create(self.file(BUILD, "lock")?)?.try_lock()?;
        let Inputs { policy, dirs, home } = &self.inputs;
        let mut command = Command::new(paths::sibling("picket")?);
        command.args(["rules", "cache"]).args(dirs);
        for (flag, path) in [("--policy", policy), ("--home", home), ("--picket-home", &self.base)]
        {
            command.args(path.iter().flat_map(|path| [Path::new(flag), path]));
        }
        // An agent waits until the hook's pipes are closed, and may then kill its process group.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(drop)
    }

    fn compile_and_publish(&self) -> io::Result<()> {
        let watched = self.watched(&self.inputs.read(self.last_good().policy()));
        thread::sleep(Stamp::of(watched, SystemTime::now()).unsettled_for);
        let (compiled, last_good) = self.compile(Dfas::Built);
        self.publish(&compiled, last_good)?;
        self.remove_others()
    }

    /// The file's bytes, and what is last good if that has changed.
    fn compile(&self, dfas: Dfas) -> (Vec<u8>, Option<LastGood>) {
        let (start, before) = (SystemTime::now(), self.last_good());
        let reading = self.inputs.read(before.policy());
        let paths = self.watched(&reading);
        let stamp = Stamp::of(&paths, start);
        let Reading { mut policy, policy_source, policy_problems, dirs, listing } = reading;
        let mut problems = listing.problems.clone();
        let (Loading { rules, standings }, after) =
            before.load(policy_source.as_deref(), &listing, &mut problems);
        if self.authority != Authority::User {
            hold(&mut policy, &rules);
        }
        let roots: Vec<_> =
            self.inputs.policy.iter().chain(&dirs).map(|it| it.to_string_lossy()).collect();
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let errors = |all: &[Problem]| {
            all.iter().filter(|it| it.is_error()).map(Problem::to_string).collect()
        };
        let manifest = Manifest {
            roots: roots.iter().map(AsRef::as_ref).collect(),
            paths: paths.iter().map(AsRef::as_ref).collect(),
            stamp: stamp.unsettled_for.is_zero().then_some(stamp.digest),
            lacks_dfas: dfas == Dfas::Skipped && rules.iter().any(has_pattern),
            policy,
            has_own_policy: policy_source.is_some(),
            policy_errors: errors(&policy_problems),
            rule_errors: errors(&problems),
            document_errors: standings
                .iter()
                .flat_map(Standing::faults)
                .take(LIMITS.rule_file_problems)
                .map(Problem::to_string)
                .collect(),
        };
        let manifest = postcard::to_stdvec(&manifest).expect("a manifest is plain data");
        let bytes = [frame::wrap(&manifest), compiled::compile(&rules, dfas)].concat();
        (bytes, Some(after).filter(|after| *after != before))
    }

    /// The paths that must stay as they are for the rules to. A folder changes with its list of names.
    fn watched(&self, Reading { dirs, listing, .. }: &Reading) -> Vec<PathBuf> {
        let files = listing.files.iter().map(|file| &file.path);
        let files = files.chain(listing.definitions.iter().flatten()).chain(&self.inputs.policy);
        let troubled = listing.problems.iter().map(|problem| &problem.source.path);
        let mut paths: Vec<_> =
            dirs.iter().chain(&listing.folders).chain(files).chain(troubled).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn map(&self) -> Option<Mmap> {
        let file = File::open(self.file(BUILD, "rules").ok()?).ok()?;
        #[expect(unsafe_code, reason = "reading the file would cost a hook more than its rules do")]
        // SAFETY: Picket replaces a cache file by rename, and never writes into one.
        unsafe { Mmap::map(&file) }.ok()
    }

    fn last_good(&self) -> LastGood {
        let bytes = self.file("last", LAST_GOOD).and_then(fs::read).unwrap_or_default();
        LastGood::decode(&bytes).unwrap_or_default()
    }

    fn publish(&self, compiled: &[u8], last_good: Option<LastGood>) -> io::Result<()> {
        if let Some(last_good) = last_good {
            self.replace(&self.file("last", LAST_GOOD)?, &last_good.encode())?;
        }
        self.replace(&self.file(BUILD, "rules")?, compiled)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut temporary = NamedTempFile::new_in(self.folder()?)?;
        temporary.write_all(bytes)?;
        self.share(temporary.path(), 0o644)?;
        temporary.persist(path)?;
        Ok(())
    }

    /// Removes what earlier builds, and writers that were killed, have left.
    fn remove_others(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.folder()?)?.flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            let name = entry.file_name().to_string_lossy().into_owned();
            if age > Some(OTHERS_KEPT_FOR) && !name.starts_with(BUILD) && !name.ends_with(LAST_GOOD)
            {
                _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    fn create_folder(&self) -> io::Result<()> {
        let folder = self.folder()?;
        paths::create_private_folder(&folder)?;
        self.share(&folder, 0o755)
    }

    /// Lets every user read what is the system's. Elsewhere than on Unix, its folder decides that.
    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
    fn share(&self, path: &Path, mode: u32) -> io::Result<()> {
        if self.authority == Authority::System {
            #[cfg(unix)]
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        }
        Ok(())
    }

    fn folder(&self) -> io::Result<PathBuf> {
        let folder = self.base.as_ref().map(|base| base.join("cache"));
        folder.ok_or_else(|| io::Error::other("there is no home folder"))
    }

    /// One of the files for these inputs. The home is among them, as it says what `~` means.
    fn file(&self, prefix: &str, extension: &str) -> io::Result<PathBuf> {
        let Inputs { policy, dirs, home } = &self.inputs;
        let hash =
            |key, path: &PathBuf| xxh3_64_with_seed(path.as_os_str().as_encoded_bytes(), key);
        let shape = u64::from(policy.is_some()) + 2 * u64::from(home.is_some());
        let key = policy.iter().chain(dirs).chain(home).fold(shape, hash);
        Ok(self.folder()?.join(format!("{prefix}-{key:016x}.{extension}")))
    }
}

impl Manifest<'_> {
    /// Takes its errors out.
    pub(crate) fn troubles(&mut self, authority: Authority) -> Vec<Trouble> {
        let stand_in = if self.has_own_policy {
            "the last good policy stays in force"
        } else {
            "the policy that `picket init` writes applies"
        };
        let kinds = [
            ("bad_policy", &mut self.policy_errors, stand_in),
            ("bad_rules", &mut self.rule_errors, "the last good rules stay in force"),
            (Trouble::OF_DOCUMENTS, &mut self.document_errors, "the other rules are in force"),
        ];
        let kinds = kinds.into_iter().filter(|(_, errors, _)| !errors.is_empty());
        let trouble =
            |(code, errors, remedy)| Trouble { code, errors: mem::take(errors), remedy, authority };
        kinds.map(trouble).collect()
    }

    fn is_current(&self) -> bool {
        self.stamp == Some(Stamp::of(&self.paths, SystemTime::UNIX_EPOCH).digest)
    }
}

fn open(bytes: &[u8]) -> Option<(Manifest<'_>, Image<'_>)> {
    let (manifest, image) = frame::split(bytes)?;
    Some((postcard::from_bytes(manifest).ok()?, Image::open(image)?))
}

/// Gives each of the system's or a fleet's own rules, and of its packs', a mode in its policy, which is how the
/// engine knows them.
fn hold(policy: &mut Policy, rules: &[Rule]) {
    for rule in rules {
        hold_one(policy, &rule.id, Mode::in_file(rule.enabled, rule.enforce));
    }
    for pack in policy.packs.clone().into_iter().filter_map(picket_catalog::pack) {
        for rule in pack.rules() {
            hold_one(policy, rule.id(), Mode::in_file(rule.enabled(), rule.enforce()));
        }
    }
}

fn hold_one(policy: &mut Policy, id: &str, in_file: Mode) {
    if in_file == Mode::Disabled || policy.mode(id).is_none() {
        policy.modes.push((Placed { text: id.into(), span: 0..0 }, in_file));
    }
}

fn has_pattern(rule: &Rule) -> bool {
    let mut nodes = rule.conditions().iter().flat_map(|condition| condition.expr.walk());
    nodes.any(|expr| matches!(expr.kind, ExprKind::Matches(..)))
}
