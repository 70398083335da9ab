//! The narrowing that the commands about the past share; start at [`Filter`].
//!
//! It chooses what is shown, never what is judged: a sequence may begin before `--since`.

mod hunt;
mod time;

use std::path::{self, Path};

use picket_engine::Rulebook;
use picket_event::{Event, Severity, text};
use picket_host::paths;
use picket_rules::policy::fits;

pub(crate) use self::hunt::{Hunt, Hunter};
pub(crate) use self::time::{of_file, parse as time};
pub use self::time::{since, until};
use crate::{Error, catalog};

/// All of its parts must hold, and any one of a list. An empty list lets everything through.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// In nanoseconds since 1970.
    pub since: Option<i64>,
    pub until: Option<i64>,
    /// As [`project`] gives them.
    pub projects: Vec<String>,
    /// The starts of ids.
    pub sessions: Vec<String>,
    /// Ids, or patterns with `*`.
    pub rules: Vec<String>,
    /// The least.
    pub severity: Option<Severity>,
    /// A CEL expression.
    pub condition: Option<String>,
}

/// A folder's name as it is, and anything with a slash or a dot for a name as a whole path.
pub fn project(given: &str) -> Result<String, &'static str> {
    let slashed = text::slashed(given.into());
    let is_foreign = slashed.as_bytes().get(1) == Some(&b':');
    let path = match Path::new(given) {
        _ if given.is_empty() => {
            return Err("write a folder such as `.`, or its name such as `shop`");
        }
        _ if is_foreign || !slashed.contains('/') && !matches!(given, "." | ".." | "~") => {
            return Ok(slashed.trim_end_matches('/').into());
        }
        path if path.is_absolute() => path.into(),
        path => {
            let path = paths::expand(path).unwrap_or_else(|_| path.into());
            path.canonicalize().or_else(|_| path::absolute(&path)).unwrap_or(path)
        }
    };
    let path = text::slashed(path.to_string_lossy()).into_owned();
    Ok(if path == "/" { path } else { path.trim_end_matches('/').into() })
}

impl Filter {
    /// Refuses what could match nothing, and compiles the condition. With `rules`, each of the rules
    /// that are asked for must be among them.
    pub(crate) fn check(&self, rules: Option<Rulebook<'_>>) -> Result<Hunt, Error> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            return Err(Error::Usage("`--since` is later than `--until`".into()));
        }
        for (pattern, rules) in self.rules.iter().filter_map(|it| Some((it, rules?))) {
            if !rules.rules().any(|rule| fits(pattern, rule.id())) {
                let error = catalog::no_such_rule(rules, pattern);
                return Err(Error::Usage(format!("{error}; a pattern is like `secrets.*`")));
            }
        }
        Hunt::compile(self.condition.as_deref())
    }

    pub(crate) fn is_set(&self) -> bool {
        let has_list = !(self.projects.is_empty() && self.sessions.is_empty());
        has_list
            || self.since.or(self.until).is_some()
            || self.asks_for_findings()
            || self.condition.is_some()
    }

    /// If it does, an event without such a finding is not shown.
    pub(crate) fn asks_for_findings(&self) -> bool {
        !self.rules.is_empty() || self.severity.is_some()
    }

    /// By its time, project and session. One without a time has `otherwise`.
    pub(crate) fn admits(&self, event: &Event<'_>, otherwise: Option<i64>) -> bool {
        let is_in_time = || {
            time(&event.timestamp).or(otherwise).is_some_and(|time| {
                (self.since.unwrap_or(i64::MIN)..=self.until.unwrap_or(i64::MAX)).contains(&time)
            })
        };
        any(&self.sessions, |start| event.session_id.starts_with(start))
            && is_in_any(&event.project_path, &self.projects)
            && (self.since.or(self.until).is_none() || is_in_time())
    }

    pub(crate) fn admits_finding(&self, rule_id: &str, severity: Option<Severity>) -> bool {
        severity >= self.severity && any(&self.rules, |pattern| fits(pattern, rule_id))
    }
}

fn any(list: &[String], holds: impl Fn(&str) -> bool) -> bool {
    list.is_empty() || list.iter().any(|it| holds(it))
}

/// Whether the path is in one of [`Filter::projects`], if there are any.
pub(crate) fn is_in_any(path: &str, projects: &[String]) -> bool {
    any(projects, |project| is_in(path, project))
}

fn is_in(path: &str, project: &str) -> bool {
    if project.contains('/') {
        is_below(path, project)
    } else {
        path.split('/').any(|it| it == project)
    }
}

/// Whether it is the folder, or anything in it.
pub(crate) fn is_below(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder.trim_end_matches('/'));
    !folder.is_empty() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
