//! The position, limits and node building that both parsers share; start at [`Cursor`].

use bumpalo::collections::Vec as ArenaVec;
use picket_event::LIMITS;

use super::{Form, Link, List, Part, PartKind, Pipeline, Redirect, Script, Statement, Word};
use crate::syntax::{Arena, Origin};
use crate::{Diagnostic, Problem, RedirectOp, Span};

pub(super) struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    pub arena: &'t Arena,
    origin: Origin,
    depth: usize,
    error: Option<Diagnostic>,
}

/// A statement while it is being read.
pub(super) struct Draft<'t> {
    pub form: Form<'t>,
    pub words: ArenaVec<'t, Word<'t>>,
    pub value: Option<&'t Pipeline<'t>>,
    pub redirects: ArenaVec<'t, Redirect<'t>>,
    start: usize,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t str, origin: Origin, arena: &'t Arena) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, at, arena, origin, depth: 0, error: None }
    }

    pub(super) fn finish(self, list: List<'t>) -> Script<'t> {
        Script { text: self.text, list, error: self.error }
    }

    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    /// Takes one character, if there is one.
    pub(super) fn bump(&mut self) -> &'t str {
        let start = self.at;
        self.at += self.peek().map_or(0, char::len_utf8);
        self.since(start)
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    pub(super) fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'t str {
        let (start, rest) = (self.at, self.rest());
        self.at += rest.find(|char| !accepts(char)).unwrap_or(rest.len());
        self.since(start)
    }

    pub(super) fn since(&self, start: usize) -> &'t str {
        &self.text[start..self.at]
    }

    /// The one of `words` that comes next in any case, before a character that `ends` it.
    pub(super) fn sees(&self, words: &'static str, ends: fn(char) -> bool) -> Option<&'static str> {
        let rest = self.rest();
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        rest[length..].chars().next().is_none_or(ends).then_some(())?;
        words.split(' ').find(|word| word.eq_ignore_ascii_case(&rest[..length]))
    }

    pub(super) fn span(&self, start: usize) -> Span {
        self.origin.span(start..self.at)
    }

    pub(super) fn vec<T>(&self) -> ArenaVec<'t, T> {
        ArenaVec::new_in(self.arena)
    }

    pub(super) fn part(&self, start: usize, kind: PartKind<'t>) -> Part<'t> {
        Part { text: self.since(start), kind }
    }

    pub(super) fn word(&self, start: usize, parts: &'t [Part<'t>]) -> Word<'t> {
        Word { text: self.since(start), parts, span: self.span(start) }
    }

    /// The word of one part that began at `start`.
    pub(super) fn lone_word(&self, start: usize, kind: PartKind<'t>) -> Word<'t> {
        self.word(start, self.arena.alloc([self.part(start, kind)]))
    }

    pub(super) fn draft(&self) -> Draft<'t> {
        let (words, redirects) = (self.vec(), self.vec());
        Draft { form: Form::Command, words, value: None, redirects, start: self.at }
    }

    pub(super) fn statement(&self, draft: Draft<'t>) -> Statement<'t> {
        let Draft { form, words, value, redirects, start } = draft;
        let (words, redirects) = (words.into_bump_slice(), redirects.into_bump_slice());
        Statement { form, words, value, redirects, span: self.span(start) }
    }

    /// Adds a pipeline to `list`, unless it is only one more separator.
    pub(super) fn append(
        list: &mut ArenaVec<'t, Pipeline<'t>>,
        stages: &'t [Statement<'t>],
        link: Link,
    ) {
        if !stages.is_empty() || (list.is_empty() && link != Link::None) {
            list.push(Pipeline { stages, link });
        }
    }

    /// Takes `>`, `>>`, `<` or `>&` with any descriptor before it, if one comes next.
    pub(super) fn redirect_operator(&mut self) -> Option<(i32, RedirectOp)> {
        let (fd, operator) = match self.rest().as_bytes() {
            [digit @ b'0'..=b'9', rest @ ..] => (Some(i32::from(digit - b'0')), rest),
            [b'*', rest @ ..] => (Some(-1), rest),
            rest => (None, rest),
        };
        let (length, op) = match operator {
            [b'>' | b'<', b'&', b'0'..=b'9', ..] => (2, RedirectOp::Duplicate),
            [b'>', b'>', ..] => (2, RedirectOp::Append),
            [b'>', ..] => (1, RedirectOp::Write),
            [b'<', ..] => (1, RedirectOp::Read),
            _ => return None,
        };
        self.at += usize::from(fd.is_some()) + length;
        Some((fd.unwrap_or(i32::from(operator[0] == b'>')), op))
    }

    /// Reads one level deeper. Past the limit, the rest of the text is given up.
    pub(super) fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == LIMITS.shell_nesting {
            self.fail(Problem::TooDeep, self.at);
            self.at = self.text.len();
            return T::default();
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }

    /// The value of a statement, which is one level deeper.
    pub(super) fn value(
        &mut self,
        read: impl FnOnce(&mut Self) -> &'t [Statement<'t>],
    ) -> &'t Pipeline<'t> {
        let stages = self.nested(read);
        self.arena.alloc(Pipeline { stages, link: Link::None })
    }

    /// Reads `text`, which was made from what began at `start`, one level deeper.
    pub(super) fn within(
        &mut self,
        text: &'t str,
        start: usize,
        read: impl FnOnce(&mut Self) -> List<'t>,
    ) -> List<'t> {
        let origin = Origin::Rewritten(self.span(start));
        let mut inner = Self { text, at: 0, origin, error: self.error.take(), ..*self };
        let list = inner.nested(read);
        self.error = inner.error;
        list
    }

    #[cold]
    pub(super) fn fail(&mut self, problem: Problem, start: usize) {
        if self.error.as_ref().is_none_or(|it| problem.is_limit() && !it.problem.is_limit()) {
            self.error = Some(Diagnostic { problem, span: self.span(start) });
        }
    }
}
