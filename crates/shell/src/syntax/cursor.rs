//! The parser's place in the text, its tokens and its bounds; start at [`Parser`].
//!
//! Bash drops a backslash and newline before it looks at anything else, even inside `&&` or `if`,
//! so every token is matched across such joins.

use std::mem;

use bumpalo::collections::Vec as ArenaVec;
use picket_event::{LIMITS, words};

use super::here_doc::Pending;
use super::{Arena, Origin, Word};
use crate::{Diagnostic, Problem, Span};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

words! {
    /// A word that is reserved where a command could start.
    pub(super) enum Keyword {
        Not = "!",
        OpenBrace = "{",
        CloseBrace = "}",
        OpenCondition = "[[",
        CloseCondition = "]]",
        Case = "case",
        Coproc = "coproc",
        Do = "do",
        Done = "done",
        Elif = "elif",
        Else = "else",
        Esac = "esac",
        Fi = "fi",
        For = "for",
        Function = "function",
        If = "if",
        In = "in",
        Select = "select",
        Then = "then",
        Time = "time",
        Until = "until",
        While = "while",
        End = "end",
        Foreach = "foreach",
        Repeat = "repeat",
    }
}

/// A set of bytes.
pub(super) struct Bytes([bool; 256]);

impl Bytes {
    pub(super) const fn of(mut members: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [first, rest @ ..] = members {
            set[*first as usize] = true;
            members = rest;
        }
        Self(set)
    }

    pub(super) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

pub(super) struct Parser<'t> {
    pub arena: &'t Arena,
    pub text: &'t str,
    pub at: usize,
    /// Whether zsh's forms and extended globs are allowed.
    pub extended: bool,
    /// Whether `)` would close a substitution, and so may end a here-document.
    pub in_substitution: bool,
    /// Here-documents whose bodies start after the next newline.
    pub pending: Vec<Pending<'t>>,
    /// The words of the simple commands being read, so that each keeps no more room than it needs.
    pub words: ArenaVec<'t, Word<'t>>,
    origin: Origin,
    depth: usize,
    reread_bytes_left: usize,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str, origin: Origin, arena: &'t Arena) -> Self {
        Self {
            arena,
            text,
            at: 0,
            extended: false,
            in_substitution: false,
            pending: Vec::new(),
            words: ArenaVec::new_in(arena),
            origin,
            depth: 0,
            reread_bytes_left: text.len().saturating_mul(LIMITS.shell_rereads),
        }
    }

    pub(super) fn vec<T>(&self) -> ArenaVec<'t, T> {
        ArenaVec::new_in(self.arena)
    }

    pub(super) fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.byte(self.at)
    }

    pub(super) fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub(super) fn since(&self, start: usize) -> &'t str {
        &self.text[start..self.at]
    }

    /// Moves to the next byte that is in `stops`, and returns it.
    pub(super) fn skip_to(&mut self, stops: &Bytes) -> Option<u8> {
        let rest = self.rest();
        self.at += rest.iter().position(|byte| stops.has(*byte)).unwrap_or(rest.len());
        self.peek()
    }

    /// Moves over a backslash and the byte that it escapes.
    pub(super) fn skip_escape(&mut self) {
        self.at = self.text.len().min(self.at + 2);
    }

    pub(super) fn is_join(&self, at: usize) -> bool {
        self.byte(at) == Some(b'\\') && self.byte(at + 1) == Some(b'\n')
    }

    pub(super) fn past_joins(&self, mut at: usize) -> usize {
        while self.is_join(at) {
            at += 2;
        }
        at
    }

    /// Where `token` ends, if it stands at `at`.
    #[inline]
    pub(super) fn token_end(&self, at: usize, token: &str) -> Option<usize> {
        token.bytes().try_fold(at, |at, byte| {
            let at = self.past_joins(at);
            (self.byte(at) == Some(byte)).then_some(at + 1)
        })
    }

    #[inline]
    pub(super) fn sees(&self, token: &str) -> bool {
        self.token_end(self.at, token).is_some()
    }

    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.token_end(self.at, token).map(|end| self.at = end).is_some()
    }

    /// Like [`eat`](Self::eat), for a token that must be a whole word; also skips blanks after it.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let end = self.token_end(self.at, word).filter(|end| self.ends_word(*end));
        end.map(|end| self.resume(end)).is_some()
    }

    pub(super) fn expect(&mut self, token: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(Problem::Expected(token))) }
    }

    pub(super) fn expect_word(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.error(Problem::Expected(word))) }
    }

    /// Whether no word can start or go on at `at`.
    #[inline]
    pub(super) fn ends_word(&self, at: usize) -> bool {
        let at = self.past_joins(at);
        match self.byte(at) {
            None | Some(b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')') => true,
            Some(b'<' | b'>') => self.token_end(at + 1, "(").is_none(),
            Some(b'\r') => self.byte(at + 1) == Some(b'\n'),
            Some(_) => false,
        }
    }

    /// The reserved word that stands here.
    pub(super) fn keyword(&self) -> Option<Keyword> {
        let (mut letters, mut length, mut at) = ([0; 8], 0, self.at);
        while let Some(byte @ (b'a'..=b'z' | b'!' | b'{' | b'}' | b'[' | b']')) = self.byte(at) {
            *letters.get_mut(length)? = byte;
            length += 1;
            at = self.past_joins(at + 1);
        }
        let word = if at == self.at + length {
            self.text.get(self.at..at)?
        } else {
            str::from_utf8(&letters[..length]).ok()?
        };
        let keyword = Keyword::parse(word)?;
        let is_zsh = matches!(keyword, Keyword::End | Keyword::Foreach | Keyword::Repeat);
        (self.ends_word(at) && (self.extended || !is_zsh)).then_some(keyword)
    }

    /// Moves to the first token at or after `at`.
    pub(super) fn resume(&mut self, at: usize) {
        self.at = at;
        self.blanks();
    }

    /// Skips blanks and a comment. The CR of a CRLF is a blank, as it is to Git Bash.
    #[inline]
    pub(super) fn blanks(&mut self) {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                rest @ [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => return,
            };
        }
    }

    /// Skips blanks, comments, newlines and the here-documents that follow those.
    pub(super) fn newlines(&mut self) -> Parsed<()> {
        self.blanks();
        while self.peek() == Some(b'\n') {
            self.end_line()?;
            self.blanks();
        }
        Ok(())
    }

    pub(super) fn span(&self, range: Span) -> Span {
        self.origin.span(range)
    }

    /// A problem with the character that stands here.
    #[cold]
    pub(super) fn error(&self, problem: Problem) -> Diagnostic {
        let start = self.text.floor_char_boundary(self.at);
        Diagnostic { problem, span: self.span(start..self.text.ceil_char_boundary(start + 1)) }
    }

    /// The text ended inside what `opener` began at `start`.
    #[cold]
    pub(super) fn unclosed(&mut self, opener: &'static str, start: usize) -> Diagnostic {
        self.at = self.text.len();
        Diagnostic { problem: Problem::Unclosed(opener), span: self.span(start..self.at) }
    }

    /// Refuses to go more than the limit deep, counting `extra` levels that need no recursion.
    pub(super) fn check_depth(&self, extra: usize) -> Parsed<()> {
        if self.depth + extra > LIMITS.shell_nesting {
            return Err(self.error(Problem::TooDeep));
        }
        Ok(())
    }

    /// Runs `parse` one level deeper. Every cycle of calls in the parser passes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_depth(1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Pays for reading `bytes` a second time. Nested second readings would multiply.
    pub(super) fn reread(&mut self, bytes: usize) -> Parsed<()> {
        let left = self.reread_bytes_left.checked_sub(bytes);
        self.reread_bytes_left = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| self.error(Problem::TooAmbiguous))
    }

    /// Goes back to `start`, to read the text in another way.
    pub(super) fn rewind(&mut self, start: usize, pending: usize) -> Parsed<()> {
        self.reread(self.at - start)?;
        self.at = start;
        self.pending.truncate(pending);
        Ok(())
    }

    /// Runs `parse` on `range` alone, or on what that was `rewritten` to.
    pub(super) fn inside<T>(
        &mut self,
        range: Span,
        rewritten: Option<&'t str>,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> Parsed<T> {
        self.reread(range.len())?;
        let span = self.span(range.clone());
        let origin = match (&self.origin, rewritten) {
            (Origin::At(_), None) => Origin::At(span.start),
            _ => Origin::Rewritten(span),
        };
        let mut inner = Self {
            extended: self.extended,
            depth: self.depth,
            reread_bytes_left: mem::take(&mut self.reread_bytes_left),
            ..Self::new(rewritten.unwrap_or(&self.text[range]), origin, self.arena)
        };
        let parsed = parse(&mut inner);
        self.reread_bytes_left = inner.reread_bytes_left;
        Ok(parsed)
    }
}
