//! A policy file and rule folders, read from the disk; start at [`Inputs::read`].
//!
//! The cache and the commands both read them here, so they agree on what is in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use picket_expr::Diagnostic;
use picket_rules::policy::{Mode, Placed, Policy};
use picket_rules::{Listing, Problem, Source};

use crate::{Places, RuleOptions};

/// Where the user's rules come from, or the system's.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub policy: Option<PathBuf>,
    /// Besides the policy's.
    pub dirs: Vec<PathBuf>,
    /// What `~` means in the policy. The system's has none, since it would be the user's to write.
    pub(crate) home: Option<PathBuf>,
}

/// The policy, and the rule files that are yet to be loaded.
#[derive(Debug)]
pub struct Reading {
    pub policy: Policy,
    /// The valid text of `policy`. There is none if no file is asked for, or if the starting policy
    /// stands in.
    pub policy_source: Option<Arc<Source>>,
    pub policy_problems: Vec<Problem>,
    /// The policy's, and then the others.
    pub dirs: Vec<PathBuf>,
    pub listing: Listing,
}

impl Inputs {
    pub fn of_user(options: &RuleOptions, places: &Places) -> Self {
        let policy = places.user_policy(options.policy.as_deref());
        Self { policy, dirs: options.dirs.clone(), home: places.home.clone() }
    }

    /// The system's, or a fleet's.
    pub(crate) fn of_policy(policy: PathBuf) -> Self {
        Self { policy: Some(policy), dirs: Vec::new(), home: None }
    }

    /// If the policy cannot be used, `last_good` takes its place, or else the starting policy.
    pub fn read(&self, last_good: Option<Arc<Source>>) -> Reading {
        let mut problems = Vec::new();
        let (policy, source, mut dirs) = match &self.policy {
            None => Default::default(),
            Some(path) => Source::read(path, &mut problems)
                .and_then(|source| self.parse(source, &mut problems))
                .or_else(|| self.parse(last_good?, &mut Vec::new()))
                .unwrap_or_else(|| (Policy::starting(), None, Vec::new())),
        };
        dirs.extend(self.dirs.iter().cloned());
        let mut listing = picket_rules::list(&dirs);
        // Whoever has to mend a missing folder wants the line that names it.
        for problem in &mut listing.problems {
            let mut named = dirs.iter().zip(&policy.rules_dirs);
            if let Some((dir, placed)) = named.find(|(dir, _)| **dir == problem.source.path)
                && let Some(source) = &source
            {
                let Diagnostic { message, span, .. } = &mut problem.diagnostic;
                (*message, *span) =
                    (format!("`{}`: {message}", dir.display()), placed.span.clone());
                problem.source = Arc::clone(source);
            }
        }
        Reading { policy, policy_source: source, policy_problems: problems, dirs, listing }
    }

    /// The policy, its source and its folders.
    fn parse(
        &self,
        source: Arc<Source>,
        problems: &mut Vec<Problem>,
    ) -> Option<(Policy, Option<Arc<Source>>, Vec<PathBuf>)> {
        let policy = Policy::parse(&source, problems)?;
        let folder = source.path.parent().unwrap_or(Path::new(""));
        let resolve = |Placed { text, span }: &Placed| {
            let Ok(below) = Path::new(text).strip_prefix("~") else {
                return Some(folder.join(text));
            };
            if self.home.is_none() {
                let diagnostic =
                    Diagnostic::error("no-home", "`~` stands for no folder here", span.clone());
                let diagnostic = diagnostic.help("write the whole path");
                problems.push(Problem { source: Arc::clone(&source), diagnostic });
            }
            self.home.as_ref().map(|home| home.join(below))
        };
        let dirs = policy.rules_dirs.iter().map(resolve).collect::<Option<_>>()?;
        Some((policy, Some(source), dirs))
    }
}

impl Reading {
    /// A warning for each mode and exception that is for none of the rules with these ids. They are
    /// no errors, since one policy may serve hooks with different rules.
    pub fn strays(&self, ids: &[&str]) -> Vec<Problem> {
        let modes = self.policy.modes.iter().filter(|(_, mode)| *mode != Mode::Disabled);
        let patterns =
            modes.map(|(it, _)| it).chain(self.policy.exceptions.iter().map(|it| &it.rule));
        let strays =
            patterns.filter(|it| !ids.iter().any(|id| picket_rules::policy::fits(&it.text, id)));
        let warning = |Placed { text, span }: &Placed| {
            let message = format!("`{text}` names no enabled rule");
            let diagnostic = Diagnostic::warning("unknown-rule", message, span.clone());
            let diagnostic = diagnostic.suggest(text, ids.iter().copied());
            Some(Problem { source: self.policy_source.clone()?, diagnostic })
        };
        strays.filter_map(warning).collect()
    }
}
