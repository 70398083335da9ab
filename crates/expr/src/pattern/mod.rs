//! Regular expressions with RE2's syntax and meaning; start at [`Pattern`].
//!
//! Rust's syntax is close to RE2's, but some patterns are valid in both and mean different things:
//! `\w`, `[a&&b]`, `\<`. So we parse RE2 ourselves, as Go's `regexp` reads it, and share only the
//! tree that the engines are compiled from.

mod class;
mod cursor;
mod focus;
mod groups;
mod long;
mod parser;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;

use self::focus::Focus;
pub use self::groups::Groups;
pub(crate) use self::long::ForLongTexts;
use self::parser::Parser;
use crate::{Fault, Meter, Span};

const TOO_LARGE: &str = "the pattern is too large; split it, or repeat less";

/// Parsing and compiling even the smallest pattern costs this many steps.
const COMPILE_STEPS: usize = 1_000;
/// A search is charged one pass over the text for each so many bytes of the compiled form.
const BYTES_PER_PASS: usize = 128;
/// Threads share this many stacks of search caches. The default asks the system for its cores.
const CACHE_STACKS: usize = 8;

/// A valid pattern. Cloning it is cheap, and it is compiled only if it is used.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    source: String,
    hir: Hir,
    regex: OnceLock<Result<Regex, Fault>>,
    focus: Option<(Focus, OnceLock<Option<Groups>>)>,
}

/// Why a pattern is not valid RE2.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    pub message: String,
    /// Bytes of the pattern.
    pub span: Span,
}

impl Pattern {
    /// Reads a pattern. One that is too deep, or would be too large compiled, is refused too.
    pub fn parse(source: &str) -> Result<Self, PatternError> {
        let hir = Parser::new(source).parse()?;
        let focus = Focus::of(source)?.map(|focus| (focus, OnceLock::new()));
        Ok(Self(Arc::new(Inner { source: source.to_owned(), hir, regex: OnceLock::new(), focus })))
    }

    /// The text that [`parse`](Self::parse) makes this pattern from.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// Whether it may be found in an empty text.
    pub fn can_be_empty(&self) -> bool {
        self.hir().properties().minimum_len() == Some(0)
    }

    /// Each place where it is found, from the left and without overlap. Of a pattern with a group
    /// named `picket_…`, those are the places of that group that pass its check.
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Span> + 'a {
        let focused = self.0.focus.iter().filter_map(move |(focus, groups)| {
            let groups = groups.get_or_init(|| Groups::parse(self.source()).ok());
            Some(focus.find_all(groups.as_ref()?, text))
        });
        let plain = self.0.focus.is_none().then(|| self.regex().ok()).flatten().into_iter();
        plain.flat_map(move |it| it.find_iter(text)).map(|it| it.range()).chain(focused.flatten())
    }

    /// Whether a match counts only if it also passes a check, which no automaton makes.
    pub(crate) fn is_checked(&self) -> bool {
        self.0.focus.as_ref().is_some_and(|(focus, _)| *focus != Focus::Value)
    }

    pub(crate) fn is_match(&self, text: &str) -> Result<bool, Fault> {
        if self.is_checked() {
            return Ok(self.find_all(text).next().is_some());
        }
        Ok(self.regex()?.is_match(text))
    }

    /// What the pattern means, without capture groups.
    pub(crate) fn hir(&self) -> &Hir {
        &self.0.hir
    }

    pub(crate) fn regex(&self) -> Result<&Regex, Fault> {
        self.0.regex.get_or_init(|| compile(self.hir(), false)).as_ref().map_err(|fault| *fault)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

/// The source of a pattern that stands for exactly this text.
pub fn escape(text: &str) -> String {
    let mut source = String::with_capacity(text.len());
    for char in text.chars() {
        source.extend(char.is_ascii_punctuation().then_some('\\').filter(|_| char != '_'));
        source.push(char);
    }
    source
}

/// Whether a pattern that is only known now is found in the text. It may come from the event, so
/// the price of the search grows with its size, as the slowest search does.
pub(crate) fn matches_once(source: &str, text: &str, meter: &Meter<'_>) -> Result<bool, Fault> {
    meter.charge(COMPILE_STEPS + source.len())?;
    let mut parser = Parser::new(source);
    let parsed = parser.parse();
    meter.room::<u8>(parser.cost())?;
    let hir = parsed.map_err(|_| Fault::Pattern)?;
    meter.read(text.len().saturating_mul(parser.compiled_bytes() / BYTES_PER_PASS))?;
    Ok(compile(&hir, false)?.is_match(text))
}

/// Most patterns are compiled to search one short text, so this builds only the lazy DFA and what
/// it falls back on. The parser has already bounded the size.
fn compile(hir: &Hir, skips_ahead: bool) -> Result<Regex, Fault> {
    let config = Regex::config()
        .auto_prefilter(skips_ahead)
        .dfa(false)
        .onepass(false)
        .nfa_size_limit(None)
        .pool_capacity(CACHE_STACKS);
    Regex::builder().configure(config).build_from_hir(hir).map_err(|_| Fault::Pattern)
}
