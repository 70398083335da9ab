//! What rules can use as `defs.name`; start at [`Definitions`].
//!
//! An operator's folders share one set of names, in which the last folder has the last word. The
//! built-in definitions lie below it and never look up into it, so no operator's name can change or
//! break one, whatever names a later release adds.

mod read;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use picket_expr::{Diagnostic, Span};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::compiled::Shelf;
use crate::report::{cited, error};
use crate::{Problem, Source};

/// Comparing names is quadratic, so only so many, of ordinary length, are offered for a misspelt one.
const SUGGESTED_NAMES: usize = 1024;
const SUGGESTED_BYTES: usize = 64;

/// The definitions in reach. An [`Image`](crate::compiled::Image) gives the built-in ones.
#[derive(Debug, Default)]
pub struct Definitions<'a> {
    own: BTreeMap<String, Outcome>,
    built_in: Shelf<'a>,
    /// The first file that is too broken for its names to be known.
    unread: Option<Arc<Source>>,
}

/// One valid definition.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    /// The file that states it.
    pub path: String,
    /// The expression.
    pub text: String,
    /// Those that `text` names, each once. The limits on size keep a chain of them short enough to
    /// recurse on.
    pub(crate) uses: Vec<Arc<Self>>,
    /// Changes with its text, and with that of any definition below it.
    pub(crate) digest: u64,
    checked: Arc<picket_cel::Definition>,
}

type Outcome = Result<Arc<Definition>, Flaw>;

/// The definition whose error keeps it, and all that use it, from being used.
#[derive(Clone, Debug)]
struct Flaw {
    name: Arc<str>,
    source: Arc<Source>,
}

impl Definitions<'_> {
    /// The built-in ones among these, under those that `folders` of files state.
    #[must_use]
    pub fn with(self, folders: &[Vec<Arc<Source>>], problems: &mut Vec<Problem>) -> Self {
        read::folders(self.built_in, folders, problems)
    }

    /// The names of the built-in ones.
    pub fn built_in_names(&self) -> impl Iterator<Item = &str> {
        self.built_in.names()
    }

    /// The valid ones that files state, by name.
    pub(crate) fn own(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.own.values().flatten()
    }

    /// What `defs.name` at `span` stands for.
    pub(crate) fn get(&self, name: &str, span: &Span) -> Result<Arc<Definition>, Box<Diagnostic>> {
        match self.own.get(name) {
            Some(outcome) => outcome.clone().map_err(|flaw| flaw.error(name, span).into()),
            None => self.built_in.get(name).ok_or_else(|| {
                let own = self.own.keys().map(String::as_str);
                unknown(name, span, own.chain(self.built_in.names()), self.unread.as_deref()).into()
            }),
        }
    }
}

impl<'a> From<Shelf<'a>> for Definitions<'a> {
    fn from(built_in: Shelf<'a>) -> Self {
        Self { built_in, ..Self::default() }
    }
}

/// Definitions that are already at hand, such as those that a stored rule used.
impl FromIterator<Arc<Definition>> for Definitions<'_> {
    fn from_iter<I: IntoIterator<Item = Arc<Definition>>>(definitions: I) -> Self {
        let own = definitions.into_iter().map(|it| (it.name.clone(), Ok(it))).collect();
        Self { own, ..Self::default() }
    }
}

impl Definition {
    /// The definition, unless an error is added to `diagnostics`. Their spans are bytes of `text`.
    pub(crate) fn compile(
        [name, path, text]: [&str; 3],
        get: impl FnMut(&str, &Span) -> Result<Arc<Self>, Box<Diagnostic>>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Self>> {
        let (checked, uses) =
            tracked(get, |resolve| picket_cel::Definition::compile(text, resolve, diagnostics));
        let digest = |seed, text: &str| xxh3_64_with_seed(text.as_bytes(), seed);
        let below =
            uses.iter().fold(0, |seed, it| xxh3_64_with_seed(&it.digest.to_le_bytes(), seed));
        Some(Arc::new(Self {
            checked: Arc::new(checked?),
            digest: digest(digest(below, name), text),
            name: name.into(),
            path: path.into(),
            text: text.into(),
            uses,
        }))
    }

    /// These and all that they use, each once, users first.
    pub(crate) fn closure<'a>(roots: impl Iterator<Item = &'a Arc<Self>>) -> Vec<&'a Self> {
        let mut seen = HashSet::new();
        let mut is_new = |definition: &&Self| seen.insert(definition.digest);
        let mut all: Vec<_> = roots.map(Arc::as_ref).filter(&mut is_new).collect();
        let mut done = 0;
        while let Some(&next) = all.get(done) {
            all.extend(next.uses.iter().map(Arc::as_ref).filter(&mut is_new));
            done += 1;
        }
        all
    }
}

/// What `compile` gives, and the definitions that it asked `get` for, each once.
pub(crate) fn tracked<T>(
    mut get: impl FnMut(&str, &Span) -> Result<Arc<Definition>, Box<Diagnostic>>,
    compile: impl FnOnce(&mut picket_cel::Resolve<'_>) -> T,
) -> (T, Vec<Arc<Definition>>) {
    let mut uses = BTreeMap::new();
    let compiled = compile(&mut |name, span| {
        let definition = get(name, &span)?;
        Ok(Arc::clone(&uses.entry(name.to_owned()).or_insert(definition).checked))
    });
    (compiled, uses.into_values().collect())
}

impl Flaw {
    const CODE: &str = "broken-definition";

    fn error(&self, name: &str, span: &Span) -> Diagnostic {
        let message = if name == &*self.name {
            format!("the definition {} has an error", cited(name))
        } else {
            format!(
                "the definition {} needs {}, which has an error",
                cited(name),
                cited(&self.name)
            )
        };
        error(Self::CODE, message, span).help(format!("mend it in {}", self.source.path.display()))
    }
}

fn unknown<'a>(
    name: &str,
    span: &Span,
    names: impl Iterator<Item = &'a str>,
    unread: Option<&Source>,
) -> Diagnostic {
    let unknown = error("unknown-definition", format!("unknown definition {}", cited(name)), span);
    let is_short = |name: &str| name.len() <= SUGGESTED_BYTES;
    let names = names.take(SUGGESTED_NAMES).filter(|other| is_short(other) && is_short(name));
    match unread {
        Some(file) => {
            unknown.help(format!("it may be in {}, which has an error", file.path.display()))
        }
        None => {
            unknown.help("define it in a file whose name ends in `_defs.yaml`").suggest(name, names)
        }
    }
}
