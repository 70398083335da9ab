//! Finds the rule files in folders; start at [`list`].
//!
//! Listing opens no file, so that a host can tell from it whether its compiled rules are current.
//! Links are followed, and each file and folder is known by its real path. That ends loops, and
//! also keeps the walk linear where many links lead to one folder, which a check of ancestors alone
//! would not.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use picket_expr::Diagnostic;

use crate::compiled::Image;
use crate::report::cited;
use crate::source::not_a_file;
use crate::{Definitions, Loading, Problem, Rule, Source};

/// What the name of a companion has before its extension.
const TESTS: &str = "_tests";
/// The same for a file of definitions.
const DEFS: &str = "_defs";

/// What was found under some paths. Each path starts with the one that it was found under.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// In catalog order: by argument, then by path.
    pub files: Vec<RuleFile>,
    /// The files of definitions, for each argument.
    pub definitions: Vec<Vec<PathBuf>>,
    /// Every folder that was looked into.
    pub folders: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Where a rule and its tests are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleFile {
    pub path: PathBuf,
    pub companion: Option<PathBuf>,
}

/// The rule files that `paths` name or hold. Naming a companion names its rule, and naming any file
/// names the definitions beside it.
pub fn list(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Listing {
    let mut walk = Walk::default();
    for path in paths {
        let path = path.as_ref();
        walk.listing.definitions.push(Vec::new());
        if let Err(error) = walk.argument(path) {
            walk.listing.problems.push(Problem::unreadable(path, &error));
        }
    }
    walk.listing
}

impl Listing {
    /// The valid rules, in order. They can use the listed definitions and those of `built_in`.
    pub fn load(&self, built_in: Option<&Image<'_>>, problems: &mut Vec<Problem>) -> Vec<Rule> {
        let definitions = self.load_definitions(built_in, problems);
        crate::load(&self.read(problems), &definitions, problems)
    }

    /// The same, with the problems of Sigma documents kept apart.
    pub fn load_all(&self, built_in: Option<&Image<'_>>, problems: &mut Vec<Problem>) -> Loading {
        let definitions = self.load_definitions(built_in, problems);
        crate::load_all(&self.read(problems), &definitions, problems)
    }

    fn load_definitions<'a>(
        &self,
        built_in: Option<&Image<'a>>,
        problems: &mut Vec<Problem>,
    ) -> Definitions<'a> {
        let built_in = built_in.map(Image::definitions).unwrap_or_default();
        built_in.with(&self.read_definitions(problems), problems)
    }

    /// The text of each file of definitions that can be read, for each argument.
    pub fn read_definitions(&self, problems: &mut Vec<Problem>) -> Vec<Vec<Arc<Source>>> {
        let read = |paths: &Vec<PathBuf>| {
            paths.iter().filter_map(|it| Source::read(it, problems)).collect()
        };
        self.definitions.iter().map(read).collect()
    }

    /// The text of each rule file that can be read, in order.
    pub fn read(&self, problems: &mut Vec<Problem>) -> Vec<Arc<Source>> {
        self.files.iter().filter_map(|file| Source::read(&file.path, problems)).collect()
    }
}

/// It knows files and folders by their real paths.
#[derive(Default)]
struct Walk {
    listing: Listing,
    /// The index of each in the listing.
    files: HashMap<PathBuf, usize>,
    /// Whether each has a rule or definitions somewhere below it.
    folders: HashMap<PathBuf, bool>,
    definitions: HashSet<PathBuf>,
    /// The folders of the files that were named.
    parents: HashSet<PathBuf>,
}

impl Walk {
    fn argument(&mut self, path: &Path) -> io::Result<()> {
        let (kind, real) = resolve(path)?;
        if kind.is_dir() {
            let earlier = self.listing.problems.len();
            let has_rules = self.folder(path, &real)?;
            if !has_rules && !self.listing.problems[earlier..].iter().any(Problem::is_error) {
                let empty = Diagnostic::error("no-rules", "the folder holds no rule", 0..0);
                let help =
                    "the name of a rule file ends in `.yaml` or `.yml` and starts with no dot";
                self.listing.problems.push(Problem::at(path, empty.help(help)));
            }
        } else if !kind.is_file() {
            return Err(not_a_file());
        } else if let Some(rule) = rule_of(path) {
            if rule.is_file() && !is_definitions(&rule) {
                return self.argument(&rule);
            }
            self.orphan(path, &rule);
        } else {
            if is_definitions(path) {
                self.definitions(path, real);
            } else {
                self.file(path, real, Some(companion_of(path)).filter(|tests| tests.exists()));
            }
            self.definitions_beside(path);
        }
        Ok(())
    }

    /// A folder that cannot be listed offers none: the file in it may well need none.
    fn definitions_beside(&mut self, file: &Path) {
        let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let Ok(real) = fs::canonicalize(folder) else { return };
        if self.folders.contains_key(&real) || !self.parents.insert(real) {
            return;
        }
        let Ok(entries) = entries(folder) else { return };
        self.listing.folders.push(folder.to_owned());
        for path in
            entries.keys().map(|name| file.with_file_name(name)).filter(|it| is_definitions(it))
        {
            match fs::canonicalize(&path) {
                Ok(real) => self.definitions(&path, real),
                Err(error) => self.listing.problems.push(Problem::unreadable(&path, &error)),
            }
        }
    }

    fn definitions(&mut self, path: &Path, real: PathBuf) {
        if self.definitions.insert(real)
            && let Some(paths) = self.listing.definitions.last_mut()
        {
            paths.push(path.to_owned());
        }
    }

    /// Whether there is a rule or a file of definitions somewhere below the folder.
    fn folder(&mut self, path: &Path, real: &Path) -> io::Result<bool> {
        if let Some(has_rules) = self.folders.get(real) {
            return Ok(*has_rules);
        }
        let entries = entries(path)?;
        self.folders.insert(real.to_owned(), false);
        self.listing.folders.push(path.to_owned());

        let holds = |path: &Path| path.file_name().is_some_and(|name| entries.contains_key(name));
        let mut has_rules = false;
        for (name, kind) in &entries {
            let path = path.join(name);
            match self.entry(&path, *kind, real.join(name), holds) {
                Ok(is_rule) => has_rules |= is_rule,
                Err(error) => self.listing.problems.push(Problem::unreadable(&path, &error)),
            }
        }
        self.folders.insert(real.to_owned(), has_rules);
        Ok(has_rules)
    }

    /// Whether an entry of a folder is or holds such a file. `holds` says what else the folder has.
    fn entry(
        &mut self,
        path: &Path,
        kind: FileType,
        real: PathBuf,
        holds: impl Fn(&Path) -> bool,
    ) -> io::Result<bool> {
        let is_yaml = is_yaml(path);
        let (kind, real) = match kind.is_symlink().then(|| resolve(path)) {
            // It may have been a folder of rules, or nothing that matters.
            Some(Err(error)) if !is_yaml => {
                let message = format!("the link cannot be followed: {error}");
                let broken = Diagnostic::warning("broken-link", message, 0..0);
                self.listing.problems.push(Problem::at(path, broken));
                return Ok(false);
            }
            Some(target) => target?,
            None => (kind, real),
        };
        if kind.is_dir() {
            return self.folder(path, &real);
        } else if !is_yaml {
            return Ok(false);
        } else if !kind.is_file() {
            return Err(not_a_file());
        }
        match rule_of(path) {
            Some(rule) if holds(&rule) && rule_of(&rule).is_none() && !is_definitions(&rule) => {}
            Some(rule) => self.orphan(path, &rule),
            None if is_definitions(path) => {
                self.definitions(path, real);
                return Ok(true);
            }
            None => {
                self.file(path, real, Some(companion_of(path)).filter(|tests| holds(tests)));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn file(&mut self, path: &Path, real: PathBuf, companion: Option<PathBuf>) {
        let files = &mut self.listing.files;
        let index = *self.files.entry(real).or_insert_with(|| {
            files.push(RuleFile { path: path.to_owned(), companion: None });
            files.len() - 1
        });
        // A link to a rule may come first, and the tests sit beside the rule itself.
        files[index].companion = files[index].companion.take().or(companion);
    }

    /// An error, since a rule that happens to be called `skip_tests.yaml` would guard nothing.
    fn orphan(&mut self, path: &Path, rule: &Path) {
        let name = cited(&rule.file_name().unwrap_or_default().to_string_lossy());
        let message = format!("these tests have no rule {name} beside them");
        let help = format!("if this file is a rule, rename it: `{TESTS}` marks a file of tests");
        let orphan = Diagnostic::error("orphan-companion", message, 0..0).help(help);
        self.listing.problems.push(Problem::at(path, orphan));
    }
}

/// What a folder holds, but for names that start with a dot.
fn entries(folder: &Path) -> io::Result<BTreeMap<OsString, FileType>> {
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            entries.insert(name, entry.file_type()?);
        }
    }
    Ok(entries)
}

fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
}

fn is_definitions(path: &Path) -> bool {
    is_yaml(path) && path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(DEFS))
}

/// The type and the real path of what `path` leads to.
fn resolve(path: &Path) -> io::Result<(FileType, PathBuf)> {
    Ok((fs::metadata(path)?.file_type(), fs::canonicalize(path)?))
}

fn companion_of(rule: &Path) -> PathBuf {
    let mut stem = rule.file_stem().unwrap_or_default().to_owned();
    stem.push(TESTS);
    with_stem(rule, &stem)
}

/// Where the rule would be, if `path` is named like a companion.
fn rule_of(path: &Path) -> Option<PathBuf> {
    let stem = path.file_stem()?.to_string_lossy();
    Some(with_stem(path, stem.strip_suffix(TESTS)?.as_ref()))
}

fn with_stem(path: &Path, stem: &OsStr) -> PathBuf {
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}
