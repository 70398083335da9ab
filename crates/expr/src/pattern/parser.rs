//! Reads RE2's groups, alternatives and repetitions; start at [`Parser::parse`].
//!
//! The parser adds up what each piece would take once compiled, and stops at the limit. So a
//! pattern that parses always compiles, and one that would be huge costs little to refuse.

use picket_event::LIMITS;
use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, HirKind, Look, Repetition};

use super::class::{self, Classes};
use super::cursor::Cursor;
use super::{PatternError, TOO_LARGE};

const TOO_DEEP: &str = "groups and repetitions are nested too deeply";

/// What other dialects put after `(?`.
const NOT_RE2: [(&[&str], &str); 4] = [
    (&["=", "!", "<=", "<!"], "RE2 has no look-around; test that part with a pattern of its own"),
    (&["P="], "RE2 has no back-references"),
    (&[">"], "RE2 has no atomic groups; `(?:...)` is a plain one"),
    (&["#"], "RE2 has no comments"),
];

/// RE2's limit on a count, and on the product of counts inside one another.
const MAX_COPIES: u32 = 1_000;
/// What a state of the compiled form takes, with the transitions that lead to it.
const STATE_BYTES: usize = 40;

/// The flags `i`, `m`, `s` and `U`, as a set.
#[derive(Clone, Copy, Default)]
struct Flags(u8);

impl Flags {
    const CASELESS: u8 = 1;
    const MULTI_LINE: u8 = 2;
    const DOT_ALL: u8 = 4;
    const LAZY: u8 = 8;

    /// The flag with this letter, or none.
    fn named(letter: u8) -> u8 {
        match letter {
            b'i' => Self::CASELESS,
            b'm' => Self::MULTI_LINE,
            b's' => Self::DOT_ALL,
            b'U' => Self::LAZY,
            _ => 0,
        }
    }

    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// What the limits need to know about a part of a pattern.
#[derive(Clone, Copy)]
struct Extent {
    /// Groups and repetitions inside one another.
    height: usize,
    /// The largest product of counts inside one another.
    copies: u32,
}

impl Extent {
    const ATOM: Self = Self { height: 0, copies: 1 };

    fn max(self, other: Self) -> Self {
        Self { height: self.height.max(other.height), copies: self.copies.max(other.copies) }
    }
}

/// One alternative, as far as it has been read.
struct Branch {
    pieces: Vec<Hir>,
    /// Plain characters after the pieces, which become one piece.
    text: String,
    /// What a repetition here would repeat: its extent and compiled bytes.
    last: Option<(Extent, usize)>,
    /// The extent of everything before that.
    before: Extent,
}

impl Branch {
    fn new() -> Self {
        Self { pieces: Vec::new(), text: String::new(), last: None, before: Extent::ATOM }
    }

    fn extent(&self) -> Extent {
        self.last.map_or(self.before, |(last, _)| last.max(self.before))
    }

    fn note(&mut self, extent: Extent, bytes: usize) {
        self.before = self.extent();
        self.last = Some((extent, bytes));
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.pieces.push(Hir::literal(std::mem::take(&mut self.text).into_bytes()));
        }
    }

    fn push(&mut self, piece: Hir, extent: Extent, bytes: usize) {
        self.end_text();
        self.pieces.push(piece);
        self.note(extent, bytes);
    }

    fn pop(&mut self) -> Option<(Hir, Extent, usize)> {
        let (extent, bytes) = self.last.take()?;
        let character = self.text.pop().map(|last| Hir::literal(String::from(last).into_bytes()));
        Some((character.or_else(|| self.pieces.pop())?, extent, bytes))
    }

    fn finish(mut self) -> Hir {
        self.end_text();
        if self.pieces.len() == 1 { self.pieces.swap_remove(0) } else { Hir::concat(self.pieces) }
    }
}

/// What a `(` starts.
enum Opening<'p> {
    /// No group, but flags for the rest of the one that they stand in.
    Flags,
    Plain,
    /// With its name, which may be empty.
    Capturing(&'p str),
}

pub(super) struct Parser<'p> {
    cursor: Cursor<'p>,
    flags: Flags,
    classes: Classes,
    compiled_bytes: usize,
    /// If groups are kept, their names by number, and empty for one without.
    groups: Option<Vec<String>>,
}

impl<'p> Parser<'p> {
    pub(super) fn new(source: &'p str) -> Self {
        let (flags, classes) = Default::default();
        Self { cursor: Cursor::new(source), flags, classes, compiled_bytes: 0, groups: None }
    }

    pub(super) fn parse(&mut self) -> Result<Hir, PatternError> {
        self.whole().map(on_characters)
    }

    /// The pattern with its groups, and their names.
    pub(super) fn parse_with_groups(mut self) -> Result<(Hir, Vec<String>), PatternError> {
        self.groups = Some(vec![String::new()]);
        Ok((self.whole()?, self.groups.unwrap_or_default()))
    }

    fn whole(&mut self) -> Result<Hir, PatternError> {
        let (hir, _) = self.alternatives(0)?;
        let start = self.cursor.offset();
        if self.cursor.eat(")") {
            return Err(self.cursor.error(start, r"this `)` has no `(`; write `\)` to match one"));
        }
        Ok(hir)
    }

    /// About what the part that has been read would take once compiled.
    pub(super) fn compiled_bytes(&self) -> usize {
        self.compiled_bytes
    }

    /// The same, and the work that reading it took.
    pub(super) fn cost(&self) -> usize {
        self.compiled_bytes.saturating_add(self.classes.work)
    }

    /// Everything up to a `)` or the end, inside `depth` groups.
    fn alternatives(&mut self, depth: usize) -> Result<(Hir, Extent), PatternError> {
        let (start, mut branches, mut extent) = (self.cursor.offset(), Vec::new(), Extent::ATOM);
        loop {
            let mut branch = Branch::new();
            self.grow(STATE_BYTES, self.cursor.offset())?;
            while !matches!(self.cursor.rest.as_bytes(), [] | [b'|' | b')', ..]) {
                self.piece(&mut branch, depth)?;
            }
            extent = extent.max(branch.extent());
            if self.cursor.eat("|") {
                branches.push(branch.finish());
            } else if branches.is_empty() {
                return Ok((branch.finish(), extent));
            } else {
                branches.push(branch.finish());
                return Ok((self.alternation(branches, start)?, extent));
            }
        }
    }

    fn alternation(&mut self, branches: Vec<Hir>, start: usize) -> Result<Hir, PatternError> {
        // Classes that come first are merged one by one, each time with all of those before.
        let mut merged = 0;
        for branch in &branches {
            let HirKind::Class(Class::Unicode(class)) = branch.kind() else { break };
            merged += class.ranges().len();
            self.classes.work = self.classes.work.saturating_add(merged);
        }
        self.grow(0, start)?;
        Ok(Hir::alternation(branches))
    }

    fn piece(&mut self, branch: &mut Branch, depth: usize) -> Result<(), PatternError> {
        let start = self.cursor.offset();
        if let Some(counts) = counts(&mut self.cursor) {
            self.repeat(branch, counts, start)
        } else if self.cursor.eat("(") {
            self.group(branch, depth, start)
        } else {
            self.atom(branch, start)
        }
    }

    /// Kept out of line, like `repeat`, so that each open group takes little of the stack.
    #[inline(never)]
    fn atom(&mut self, branch: &mut Branch, start: usize) -> Result<(), PatternError> {
        let flags = self.flags;
        if let Some(class) = self.classes.escaped(&mut self.cursor, flags.has(Flags::CASELESS))? {
            return self.class(branch, class, start);
        }
        let look = match self.cursor.next().unwrap_or_default() {
            '^' if flags.has(Flags::MULTI_LINE) => Look::StartLF,
            '$' if flags.has(Flags::MULTI_LINE) => Look::EndLF,
            '^' => Look::Start,
            '$' => Look::End,
            '\\' if self.cursor.eat("A") => Look::Start,
            '\\' if self.cursor.eat("z") => Look::End,
            '\\' if self.cursor.eat("b") => Look::WordAscii,
            '\\' if self.cursor.eat("B") => Look::WordAsciiNegate,
            '\\' if self.cursor.eat("Q") => {
                let quoted = self.cursor.until(r"\E");
                let quoted = quoted.unwrap_or_else(|| std::mem::take(&mut self.cursor.rest));
                return quoted.chars().try_for_each(|it| self.literal(branch, it.into(), start));
            }
            '\\' => return self.cursor.escape().and_then(|code| self.literal(branch, code, start)),
            '[' => {
                let class = self.classes.bracketed(&mut self.cursor, flags.has(Flags::CASELESS))?;
                return self.class(branch, class, start);
            }
            '.' => return self.class(branch, Classes::dot(flags.has(Flags::DOT_ALL)), start),
            character => return self.literal(branch, character.into(), start),
        };
        branch.push(Hir::look(look), Extent::ATOM, self.grow(STATE_BYTES, start)?);
        Ok(())
    }

    fn literal(
        &mut self,
        branch: &mut Branch,
        code: u32,
        start: usize,
    ) -> Result<(), PatternError> {
        let caseless = self.flags.has(Flags::CASELESS);
        let may_have_cases = |it: char| it.is_ascii_alphabetic() || !it.is_ascii();
        if let Some(plain) = char::from_u32(code).filter(|it| !(caseless && may_have_cases(*it))) {
            branch.text.push(plain);
            branch.note(Extent::ATOM, self.grow(plain.len_utf8() * STATE_BYTES, start)?);
            return Ok(());
        }
        let class = self.classes.cases(code);
        self.class(branch, class, start)
    }

    fn class(
        &mut self,
        branch: &mut Branch,
        class: ClassUnicode,
        start: usize,
    ) -> Result<(), PatternError> {
        let bytes = self.grow(class::states(&class) * STATE_BYTES, start)?;
        branch.push(Hir::class(Class::Unicode(class)), Extent::ATOM, bytes);
        Ok(())
    }

    /// A group whose `(` has been read, or flags for the rest of the group that they stand in.
    fn group(
        &mut self,
        branch: &mut Branch,
        depth: usize,
        start: usize,
    ) -> Result<(), PatternError> {
        let (open, outer_flags, bytes_before) = (self.cursor, self.flags, self.compiled_bytes);
        let index = match self.opening(start)? {
            Opening::Flags => return Ok(()),
            Opening::Plain => None,
            Opening::Capturing(name) => self.number(name),
        };
        if depth >= LIMITS.pattern_nesting {
            return Err(open.error(start, TOO_DEEP));
        }
        let (mut hir, inner) = self.alternatives(depth + 1)?;
        if !self.cursor.eat(")") {
            return Err(open.error(start, r"this `(` has no `)`; write `\(` to match one"));
        }
        self.flags = outer_flags;
        if let Some(index) = index {
            hir = Hir::capture(Capture { index, name: None, sub: hir.into() });
        }
        let extent = Extent { height: self.above(inner, start)?, ..inner };
        branch.push(hir, extent, self.compiled_bytes - bytes_before);
        Ok(())
    }

    /// The number of the group that has just opened, if groups are kept.
    fn number(&mut self, name: &str) -> Option<u32> {
        let names = self.groups.as_mut()?;
        names.push(name.into());
        u32::try_from(names.len() - 1).ok()
    }

    /// Reads a name or flags after `(`, if there are any.
    fn opening(&mut self, start: usize) -> Result<Opening<'p>, PatternError> {
        let cursor = &mut self.cursor;
        if !cursor.eat("?") {
            return Ok(Opening::Capturing(""));
        }
        for (openings, message) in NOT_RE2 {
            if openings.iter().any(|opening| cursor.eat(opening)) {
                return Err(cursor.error(start, message));
            }
        }
        if cursor.eat("P<") || cursor.eat("<") {
            let name = cursor.take(usize::MAX, |it| it.is_ascii_alphanumeric() || *it == b'_');
            let is_valid = cursor.next() == Some('>') && !name.is_empty();
            let message = "a group's name is letters, digits and `_`, as in `(?P<name>...)`";
            return is_valid
                .then_some(Opening::Capturing(name))
                .ok_or_else(|| cursor.error(start, message));
        }
        let letters = |cursor: &mut Cursor<'_>| {
            let letters = cursor.take(usize::MAX, |letter| Flags::named(*letter) != 0);
            letters.bytes().fold(0, |set, letter| set | Flags::named(letter))
        };
        let on = letters(cursor);
        let off = cursor.eat("-").then(|| letters(cursor));
        self.flags = Flags((self.flags.0 | on) & !off.unwrap_or(0));
        match cursor.next() {
            Some(':') if off != Some(0) => Ok(Opening::Plain),
            Some(')') if off != Some(0) => Ok(Opening::Flags),
            _ => Err(cursor.error(start, "RE2's flags are `i`, `m`, `s` and `U`, as in `(?i-s)`")),
        }
    }

    /// Repeats the last piece. The operator has been read, but not the `?` that makes it lazy.
    #[inline(never)]
    fn repeat(
        &mut self,
        branch: &mut Branch,
        (min, max): (u32, Option<u32>),
        start: usize,
    ) -> Result<(), PatternError> {
        let greedy = self.cursor.eat("?") == self.flags.has(Flags::LAZY);
        let Some((sub, inner, bytes)) = branch.pop() else {
            let message = "there is nothing to repeat; put `\\` before it to match it as text";
            return Err(self.cursor.error(start, message));
        };
        let count = max.unwrap_or(min).max(1);
        let copies = if max == Some(0) { 1 } else { inner.copies.saturating_mul(count) };
        let problem = if max.is_some_and(|max| max < min) {
            Some("the least count is above the greatest")
        } else if copies > MAX_COPIES {
            Some("RE2 repeats at most 1000 times, and counts inside one another multiply")
        } else {
            let message = "RE2 has no possessive repetition; to repeat a repetition, group it";
            counts(&mut self.cursor).map(|_| message)
        };
        if let Some(message) = problem {
            return Err(self.cursor.error(start, message));
        }
        let extent = Extent { height: self.above(inner, start)?, copies };
        let total = (bytes + STATE_BYTES).saturating_mul(count as usize) + STATE_BYTES;
        self.grow(total - bytes, start)?;
        let repeated = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(sub) });
        branch.push(repeated, extent, total);
        Ok(())
    }

    /// The height of a group or repetition around `inner`.
    fn above(&self, inner: Extent, start: usize) -> Result<usize, PatternError> {
        let fits = inner.height < LIMITS.pattern_nesting;
        fits.then_some(inner.height + 1).ok_or_else(|| self.cursor.error(start, TOO_DEEP))
    }

    /// Adds `bytes` to the compiled form, and gives them back.
    fn grow(&mut self, bytes: usize, start: usize) -> Result<usize, PatternError> {
        self.compiled_bytes = self.compiled_bytes.saturating_add(bytes);
        let fits = self.cost() <= LIMITS.pattern_bytes;
        fits.then_some(bytes).ok_or_else(|| self.cursor.error(start, TOO_LARGE))
    }
}

/// The least and greatest count of the repetition that comes next. A `{` that starts none is text.
fn counts(cursor: &mut Cursor<'_>) -> Option<(u32, Option<u32>)> {
    let number = |cursor: &mut Cursor<'_>| match cursor.take(usize::MAX, u8::is_ascii_digit) {
        "0" => Some(0),
        digits if digits.is_empty() || digits.starts_with('0') => None,
        digits => Some(digits.parse().unwrap_or(u32::MAX)),
    };
    let mut after = *cursor;
    let counts = match after.next()? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let min = number(&mut after)?;
            if after.eat(",}") {
                (min, None)
            } else {
                let max = if after.eat(",") { number(&mut after)? } else { min };
                after.eat("}").then_some((min, Some(max)))?
            }
        }
        _ => return None,
    };
    *cursor = after;
    Some(counts)
}

/// The same pattern, made to start only between characters if it might not.
///
/// `\B` holds between the bytes of `é` too. The engines drop an empty match there, and with it any
/// real match that had already begun, so `é|\B` would not be found in `aéa`.
fn on_characters(hir: Hir) -> Hir {
    let properties = hir.properties();
    if properties.minimum_len() > Some(0) || !properties.look_set().contains(Look::WordAsciiNegate)
    {
        return hir;
    }
    let any = Box::new(Hir::dot(Dot::AnyChar));
    let skipped = Hir::repetition(Repetition { min: 0, max: None, greedy: false, sub: any });
    Hir::concat(vec![Hir::look(Look::Start), skipped, hir])
}
