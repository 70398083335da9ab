//! The text of the policy and of the rules that were last in force; start at [`LastGood`].
//!
//! A compiled image would serve as well until Picket is upgraded, but only its own build can read
//! one. Each rule is kept with the files of definitions that it was valid under.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use picket_rules::compiled::{Image, frame};
use picket_rules::{Listing, Loading, Problem, Rule, Source, Standing, State};
use serde::{Deserialize, Serialize};

/// What a file starts with. The digit is the version.
const MAGIC: &[u8] = b"picketlg1";

/// Encoded with `postcard`, in a [`frame`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastGood {
    policy: Option<File>,
    /// Newest first.
    generations: Vec<Generation>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Generation {
    /// For each folder.
    definitions: Vec<Vec<File>>,
    rules: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct File {
    path: String,
    text: String,
}

impl LastGood {
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(frame::split(bytes.strip_prefix(MAGIC)?)?.0).ok()
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        [MAGIC, &frame::wrap(&postcard::to_stdvec(self).expect("texts are plain data"))].concat()
    }

    pub(crate) fn policy(&self) -> Option<Arc<Source>> {
        self.policy.as_ref().map(File::source)
    }

    /// The rules in force, and what is to be kept from now on. While any listed file has an error,
    /// the rules that were kept stay, unless a valid file has their id. A Sigma document that fails
    /// holds back only its own rule.
    pub(crate) fn load(
        &self,
        policy: Option<&Source>,
        listing: &Listing,
        problems: &mut Vec<Problem>,
    ) -> (Loading, Self) {
        let (definitions, files) = (listing.read_definitions(problems), listing.read(problems));
        let Loading { mut rules, standings } = load(&definitions, &files, problems);
        let is_broken = problems.iter().any(Problem::is_error);
        let failed: Vec<_> = standings.iter().filter(|it| it.state == State::Failed).collect();
        let definitions = definitions.iter().map(|it| it.iter().map(|it| File::of(it)).collect());
        let mut generations = vec![Generation::of(definitions.collect(), &rules)];
        for earlier in self.generations.iter().filter(|_| is_broken || !failed.is_empty()) {
            let sources = |files: &Vec<File>| files.iter().map(File::source).collect::<Vec<_>>();
            let definitions: Vec<_> = earlier.definitions.iter().map(sources).collect();
            let mut missing = load(&definitions, &sources(&earlier.rules), &mut Vec::new()).rules;
            missing.retain(|rule| is_broken || failed.iter().any(|it| may_be(it, rule)));
            let unsettled = unsettled(&missing, problems);
            rules.retain(|rule| unsettled.get(&*rule.id) != Some(&&*rule.source));
            let ids: HashSet<_> = rules.iter().map(|rule| &rule.id).collect();
            missing.retain(|rule| !ids.contains(&rule.id));
            generations.push(Generation::of(earlier.definitions.clone(), &missing));
            rules.extend(missing);
        }
        generations.retain(|generation| !generation.rules.is_empty());
        (Loading { rules, standings }, Self { policy: policy.map(File::of), generations })
    }
}

/// The text, by id, of the rules that used a definition from a file that now has an error. That name
/// may have been lost with the file, and mean the definition that it replaced, so the old rule stays.
fn unsettled<'a>(rules: &'a [Rule], problems: &[Problem]) -> HashMap<&'a str, &'a Source> {
    let errors = problems.iter().filter(|it| it.is_error());
    let broken: HashSet<_> = errors.map(|it| it.source.path.to_string_lossy()).collect();
    let is_unsettled =
        |rule: &&Rule| rule.definitions().iter().any(|it| broken.contains(&*it.path));
    rules.iter().filter(is_unsettled).map(|rule| (&*rule.id, &*rule.source)).collect()
}

/// Whether the document may be what has become of the rule.
fn may_be(document: &Standing, rule: &Rule) -> bool {
    document.id == rule.id || document.id.is_empty() && document.source.path == rule.source.path
}

impl Generation {
    fn of(definitions: Vec<Vec<File>>, rules: &[Rule]) -> Self {
        let file = |rule: &Rule| File {
            path: rule.source.path.to_string_lossy().into(),
            text: rule.text().into(),
        };
        Self { definitions, rules: rules.iter().map(file).collect() }
    }
}

impl File {
    fn of(source: &Source) -> Self {
        Self { path: source.path.to_string_lossy().into(), text: source.text.clone() }
    }

    fn source(&self) -> Arc<Source> {
        Source::new(&self.path, &self.text)
    }
}

fn load(
    definitions: &[Vec<Arc<Source>>],
    files: &[Arc<Source>],
    problems: &mut Vec<Problem>,
) -> Loading {
    let built_in = picket_catalog::image().as_ref().map(Image::definitions).unwrap_or_default();
    picket_rules::load_all(files, &built_in.with(definitions, problems), problems)
}
