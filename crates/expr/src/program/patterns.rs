//! Patterns as a program stores and runs them; start at [`Patterns::is_match`].
//!
//! Compiling a pattern takes as long as the rest of a hook, or longer, so each is stored as a DFA.
//! Its source is stored too, and is compiled if the DFA is missing or damaged, or once it has read so
//! much text that compiling would have been quicker. Either form is kept as long as its program is.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use picket_event::LIMITS;
use regex_automata::Input;
use regex_automata::dfa::{Automaton, StartKind, dense, sparse};
use regex_automata::nfa::thompson;
use regex_syntax::hir::{Hir, HirKind, Repetition};
use rkyv::{Archive, Serialize};

use super::ArchivedProgram;
use crate::pattern::ForLongTexts;
use crate::pool::Run;
use crate::{Appendix, Fault, Part, Pattern};

/// Beyond this much text in all, a compiled pattern's speed makes up for the time to compile it.
const MAX_DFA_TEXT_BYTES: usize = 32 << 10;
/// A stored DFA has read this much by the time that a compiled pattern has begun.
const SHORT_TEXT_BYTES: usize = 32;
/// The same, if that has been compiled already.
const TINY_TEXT_BYTES: usize = 8;
/// A [loosened](loosened) pattern counts no further than this.
const MAX_LOOSE_COUNT: u32 = 4;

/// Whether a program gets DFAs, which are slow to build and quick to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dfas {
    Built,
    Skipped,
}

#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
pub(super) struct StoredPattern {
    source: Run,
    dfa: Option<Part>,
    /// The DFA is that of a wider pattern, and so can only say no.
    is_loose: bool,
    is_checked: bool,
}

impl StoredPattern {
    pub(super) fn all(
        patterns: &[Pattern],
        sources: impl Iterator<Item = Run>,
        dfas: Dfas,
        appendix: &mut Appendix,
    ) -> Vec<Self> {
        let built = if dfas == Dfas::Built { build_in_parallel(patterns) } else { Vec::new() };
        let mut parts =
            built.into_iter().map(|it| it.map(|(dfa, is_loose)| (appendix.push(&dfa), is_loose)));
        let stored = |(source, pattern): (_, &Pattern)| {
            let (dfa, is_loose) = parts.next().flatten().unzip();
            Self { source, dfa, is_loose: is_loose == Some(true), is_checked: pattern.is_checked() }
        };
        sources.zip(patterns).map(stored).collect()
    }
}

fn build_in_parallel(patterns: &[Pattern]) -> Vec<Option<(Vec<u8>, bool)>> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let built: Vec<_> = patterns.iter().map(|_| OnceLock::new()).collect();
    let next = std::sync::Mutex::new(patterns.iter().zip(&built));
    let work = || {
        while let Some((pattern, dfa)) = next.lock().ok().and_then(|mut rest| rest.next()) {
            let loose = || Some((build(&loosened(pattern.hir()))?, true));
            dfa.get_or_init(|| build(pattern.hir()).map(|exact| (exact, false)).or_else(loose));
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    built.into_iter().map(|dfa| dfa.into_inner().flatten()).collect()
}

/// A pattern that is found wherever this one is. It is long counts, as in `a.{0,500}b`, that make a
/// DFA too large, and such a pattern is also the slowest to compile.
fn loosened(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => Hir::repetition(Repetition {
            min: MAX_LOOSE_COUNT.min(*min),
            max: max.filter(|max| *max <= MAX_LOOSE_COUNT),
            greedy: *greedy,
            sub: loosened(sub).into(),
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(loosened).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(loosened).collect()),
        _ => hir.clone(),
    }
}

/// The pattern's sparse DFA, unless that is too large.
fn build(pattern: &Hir) -> Option<Vec<u8>> {
    let nfa_config = thompson::Config::new().which_captures(thompson::WhichCaptures::None);
    let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(pattern).ok()?;
    let config = dense::Config::new()
        .start_kind(StartKind::Unanchored)
        .accelerate(false)
        .dfa_size_limit(Some(LIMITS.stored_dfa_bytes))
        .determinize_size_limit(Some(4 * LIMITS.stored_dfa_bytes));
    let dfa = dense::Builder::new().configure(config).build_from_nfa(&nfa).ok()?;
    Some(dfa.to_sparse().ok()?.to_bytes_native_endian())
}

/// The patterns of a program, each loaded when it is first used.
#[derive(Debug)]
pub(super) struct Patterns<'p> {
    program: &'p ArchivedProgram,
    appendix: &'p [u8],
    loaded: Vec<Loaded>,
    pub(super) is_damaged: AtomicBool,
}

#[derive(Debug, Default)]
struct Loaded {
    /// A copy, since a cell that borrowed would pin the lifetime of everything that holds a program.
    dfa: OnceLock<Option<Box<sparse::DFA<Vec<u8>>>>>,
    parsed: OnceLock<Option<Pattern>>,
    for_long_texts: OnceLock<Result<Box<ForLongTexts>, Fault>>,
    /// Of the texts that were not short, until they pass [`MAX_DFA_TEXT_BYTES`].
    bytes_read: AtomicUsize,
}

impl Loaded {
    /// Counts the text, and says whether the pattern is now better compiled for long ones.
    fn is_busy_with(&self, text: &str) -> bool {
        if self.bytes_read.load(Ordering::Relaxed) > MAX_DFA_TEXT_BYTES {
            return text.len() > TINY_TEXT_BYTES;
        }
        text.len() > SHORT_TEXT_BYTES
            && self.bytes_read.fetch_add(text.len(), Ordering::Relaxed) + text.len()
                > MAX_DFA_TEXT_BYTES
    }
}

impl<'p> Patterns<'p> {
    pub(super) fn new(program: &'p ArchivedProgram, appendix: &'p [u8]) -> Self {
        let loaded = program.patterns.iter().map(|_| Loaded::default()).collect();
        Self { program, appendix, loaded, is_damaged: AtomicBool::new(false) }
    }

    pub(super) fn is_match(&self, pattern: usize, text: &str) -> Result<bool, Fault> {
        let is_checked = self.program.patterns[pattern].is_checked;
        Ok(self.is_found(pattern, text)? && (!is_checked || self.passes_check(pattern, text)?))
    }

    fn is_found(&self, pattern: usize, text: &str) -> Result<bool, Fault> {
        let (stored, loaded) = (&self.program.patterns[pattern], &self.loaded[pattern]);
        let parse = || Pattern::parse(&self.program.text[stored.source.range()]).ok();
        if loaded.is_busy_with(text) {
            let compile = || ForLongTexts::of(parse().ok_or(Fault::WrongType)?.hir()).map(Box::new);
            let regex = loaded.for_long_texts.get_or_init(compile).as_ref();
            return Ok(regex.map_err(|fault| *fault)?.is_match(text));
        } else if let Some(dfa) = loaded.dfa.get_or_init(|| self.load(stored))
            && let Ok(found) = dfa.try_search_fwd(&Input::new(text).earliest(true))
            && (found.is_none() || !stored.is_loose)
        {
            return Ok(found.is_some());
        }
        let parsed = loaded.parsed.get_or_init(parse).as_ref().ok_or(Fault::WrongType)?;
        Ok(parsed.regex()?.is_match(text))
    }

    fn passes_check(&self, pattern: usize, text: &str) -> Result<bool, Fault> {
        let source = &self.program.text[self.program.patterns[pattern].source.range()];
        let parsed = self.loaded[pattern].parsed.get_or_init(|| Pattern::parse(source).ok());
        parsed.as_ref().ok_or(Fault::WrongType)?.is_match(text)
    }

    fn load(&self, stored: &ArchivedStoredPattern) -> Option<Box<sparse::DFA<Vec<u8>>>> {
        let bytes = stored.dfa.as_ref()?.read(self.appendix);
        self.is_damaged.fetch_or(bytes.is_none(), Ordering::Relaxed);
        sparse::DFA::from_bytes(bytes?).ok().map(|(dfa, _)| Box::new(dfa.to_owned()))
    }
}
