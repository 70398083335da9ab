//! Reads files of definitions, and compiles each after those that it uses; start at [`folders`].
//!
//! An error is reported where it is. A definition that only uses a broken one is broken too, but
//! says nothing, so that one mistake is one message and a line for each rule that it stops.

use std::collections::BTreeMap;
use std::sync::Arc;

use picket_event::LIMITS;
use picket_expr::{Diagnostic, Span};

use super::{Definition, Definitions, Flaw, Outcome, unknown};
use crate::compiled::Shelf;
use crate::report::{Report, cited, error};
use crate::yaml::{self, Entry, Node, NodeKind, Origin};
use crate::{Problem, Source};

/// The most names that the message about a cycle gives.
const CYCLE_NAMES: usize = 8;

pub(super) fn folders<'a>(
    built_in: Shelf<'a>,
    folders: &[Vec<Arc<Source>>],
    problems: &mut Vec<Problem>,
) -> Definitions<'a> {
    let mut reader = Reader { built_in, ..Reader::default() };
    for folder in folders {
        let first = reader.stated.len();
        for source in folder {
            reader.file(source, first);
        }
    }
    for index in 0..reader.stated.len() {
        reader.compile_from(index);
    }
    let Reader { built_in, files, stated, last, unread, .. } = reader;
    for (source, report) in files {
        crate::report::finish(report, &source, problems);
    }
    let outcome = |(name, index): (String, usize)| Some((name, stated[index].outcome.clone()?));
    Definitions { own: last.into_iter().filter_map(outcome).collect(), built_in, unread }
}

#[derive(Default)]
struct Reader<'a> {
    built_in: Shelf<'a>,
    files: Vec<(Arc<Source>, Report)>,
    stated: Vec<Stated>,
    /// The place in `stated` of the last with each name.
    last: BTreeMap<String, usize>,
    unread: Option<Arc<Source>>,
    /// The length of those tried so far, valid or not, with what they use written out.
    bytes: usize,
    /// The one that took it past the limit, after which none is tried.
    overflow: Option<Flaw>,
}

/// A definition as its file states it.
struct Stated {
    name: Arc<str>,
    name_span: Span,
    /// A place in `files`.
    file: usize,
    /// Absent if it is not text.
    value: Option<(String, Origin)>,
    /// The one of an earlier folder that has its name.
    replaces: Option<usize>,
    /// Whether its turn has come. Until it has an outcome, it then waits for others.
    is_started: bool,
    outcome: Option<Outcome>,
}

impl Reader<'_> {
    /// `first` is where the definitions of its folder start.
    fn file(&mut self, source: &Arc<Source>, first: usize) {
        let (file, mut report) = (self.files.len(), Report::default());
        self.files.push((Arc::clone(source), Report::default()));
        let root = yaml::parse(&source.text, &mut report);
        let entries = root.as_ref().and_then(|root| entries(root, &mut report));
        if entries.is_none() {
            self.unread.get_or_insert_with(|| Arc::clone(source));
        }
        for entry in entries.into_iter().flatten() {
            let (name, replaces) = (entry.key, self.last.get(entry.key).copied());
            if !picket_cel::Definition::is_name(name) {
                report.add(invalid_name(entry));
            } else if let Some(twin) = replaces.filter(|index| *index >= first) {
                // Finding a place takes a pass over its line.
                if !report.is_full() {
                    report.add(self.duplicate(&self.stated[twin], entry.key_span));
                }
            } else {
                self.last.insert(name.into(), self.stated.len());
                self.stated.push(Stated {
                    name: name.into(),
                    name_span: entry.key_span.clone(),
                    file,
                    value: value(entry, &mut report),
                    replaces,
                    is_started: false,
                    outcome: None,
                });
            }
        }
        self.files[file].1 = report;
    }

    fn duplicate(&self, twin: &Stated, span: &Span) -> Diagnostic {
        let place = self.files[twin.file].0.place(twin.name_span.start);
        let message = format!("{} is already defined at {place}", cited(&twin.name));
        error("duplicate-definition", message, span)
    }

    /// Which of `stated` a name means to `user`. Its own means the one that it replaces.
    fn meaning(&self, name: &str, user: usize) -> Option<usize> {
        let Stated { name: own, replaces, .. } = &self.stated[user];
        if name != &**own {
            return self.last.get(name).copied();
        }
        replaces.or_else(|| self.built_in.get(name).is_none().then_some(user))
    }

    /// Compiles a definition and all that it needs. A chain can be too long to recurse on.
    fn compile_from(&mut self, root: usize) {
        let (mut path, mut needs) = (Vec::new(), vec![vec![root]]);
        while let Some(rest) = needs.last_mut() {
            match rest.pop() {
                Some(next) if self.stated[next].is_started => {}
                Some(next) => {
                    self.stated[next].is_started = true;
                    let text = self.stated[next].value.as_ref().map_or("", |(text, _)| text);
                    let names = picket_cel::Definition::references(text);
                    needs.push(names.iter().filter_map(|name| self.meaning(name, next)).collect());
                    path.push(next);
                }
                None => {
                    needs.pop();
                    if let Some(&ready) = path.last() {
                        self.stated[ready].outcome = Some(self.compile(ready, &path));
                        path.pop();
                    }
                }
            }
        }
    }

    /// `path` is the chain of definitions that wait for this one, and then itself.
    fn compile(&mut self, index: usize, path: &[usize]) -> Outcome {
        let Stated { name, name_span, file, value, .. } = &self.stated[index];
        let source = Arc::clone(&self.files[*file].0);
        let flaw = Flaw { name: Arc::clone(name), source: Arc::clone(&source) };
        if let Some(overflow) = &self.overflow {
            return Err(overflow.clone());
        }
        let Some((text, origin)) = value.as_ref().filter(|_| !self.files[*file].1.is_full()) else {
            return Err(flaw);
        };

        let (mut cause, mut bytes, mut diagnostics) = (None, text.len(), Vec::new());
        let get = |name: &str, span: &Span| {
            let found = match self.meaning(name, index) {
                None => self.built_in.get(name).ok_or_else(|| self.unknown(name, span))?,
                Some(used) => {
                    let outcome = self.stated[used].outcome.clone();
                    let outcome = outcome.ok_or_else(|| self.cycle(used, path, span))?;
                    outcome.map_err(|flaw| cause.insert(flaw).error(name, span))?
                }
            };
            bytes = LIMITS.inlined_expression_bytes.min(bytes + found.checked.bytes());
            Ok(found)
        };
        let parts = [name, &*source.path.to_string_lossy(), text];
        let definition = Definition::compile(parts, get, &mut diagnostics);
        diagnostics.retain(|diagnostic| diagnostic.code != Flaw::CODE);
        if origin.is_quoted() {
            diagnostics = diagnostics.into_iter().map(|it| lost_quotes(it, text)).collect();
        }
        let report = &mut self.files[*file].1;
        report.add_from(diagnostics, text, origin, &source.text);
        self.bytes += bytes;
        if self.bytes > LIMITS.definitions_bytes {
            report.add(too_many(name_span));
            return Err(self.overflow.insert(flaw).clone());
        }
        definition.ok_or(cause.unwrap_or(flaw))
    }

    fn unknown(&self, name: &str, span: &Span) -> Diagnostic {
        let names = self.last.keys().map(String::as_str).chain(self.built_in.names());
        unknown(name, span, names, self.unread.as_deref())
    }

    /// The error for a reference from the end of `path` back to `used`.
    fn cycle(&self, used: usize, path: &[usize], span: &Span) -> Diagnostic {
        let cycle = &path[path.iter().rposition(|index| *index == used).unwrap_or(0)..];
        let name = |index: &usize| cited(&self.stated[*index].name);
        let mut names: Vec<_> = cycle.iter().take(CYCLE_NAMES).map(name).collect();
        names.extend((cycle.len() > CYCLE_NAMES).then(|| "…".into()));
        let message = format!("a definition uses itself: {} → {}", names.join(" → "), name(&used));
        error("definition-cycle", message, span)
    }
}

fn entries<'a>(root: &'a Node<'a>, report: &mut Report) -> Option<Vec<Entry<'a>>> {
    let NodeKind::Map(pairs) = &root.kind else {
        let message = "a file of definitions must be a map of names to expressions";
        return report.refuse(error("wrong-type", message, root.head()));
    };
    if root.pair("id").is_some() && root.pair("expr").or(root.pair("sequence")).is_some() {
        let rule = error("misnamed-rule", "this file holds a rule, not definitions", root.head());
        return report.refuse(rule.help("rename it: `_defs` marks a file of definitions"));
    }
    Some(pairs.iter().map(Entry::from).collect())
}

fn value(entry: Entry<'_>, report: &mut Report) -> Option<(String, Origin)> {
    match entry.node.kind {
        NodeKind::Scalar(..) => entry.located(report).map(|(text, origin)| (text.into(), origin)),
        NodeKind::Null => report.refuse(entry.error("empty-value", "has no value")),
        NodeKind::List(_) | NodeKind::Map(_) => {
            let wrong = entry.error("wrong-type", "must be an expression, not a YAML list or map");
            report.refuse(wrong.help(yaml::USE_A_BLOCK))
        }
    }
}

fn invalid_name(entry: Entry<'_>) -> Diagnostic {
    let message = format!("{} cannot follow `defs.`", cited(entry.key));
    error("invalid-name", message, entry.key_span)
        .help("use letters, digits and `_`, as in `secret_file`, and no keyword of CEL")
}

/// `name: "text"` looks like a string, but the quotes are YAML's and CEL sees what is inside them.
fn lost_quotes(diagnostic: Diagnostic, text: &str) -> Diagnostic {
    if !matches!(diagnostic.code, "syntax" | "unknown-name") || text.contains(['"', '\'']) {
        return diagnostic;
    }
    diagnostic.help(format!("YAML drops the outer quotes; for a string, {}", yaml::USE_A_BLOCK))
}

fn too_many(span: &Span) -> Diagnostic {
    let most = LIMITS.definitions_bytes >> 20;
    error("too-long", format!("written out, the definitions up to here are over {most} MiB"), span)
}
