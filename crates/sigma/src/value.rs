//! Lowers one field of a selection with its values; start at [`test`].
//!
//! Literal text is compared with the field in lower case, which all rules share. Little but
//! wildcards and `windash` becomes a pattern, since each pattern costs a DFA.

use std::fmt::Write;

use picket_event::Event;
use picket_expr::function::Network;
use picket_expr::pattern::escape;
use picket_expr::{
    Arena, Aspect, Diagnostic, Expr, ExprKind, Facts, Function, Input, Literal, Meter, Pattern,
    Span, Value, lowered, naive, pasted,
};
use picket_yaml::{Entry, NodeKind, Report, cited};

use crate::context::{Context, Contexts};
use crate::modifier::{Modifiers, Reading, Switch};
use crate::{encoding, field};

/// The name of each test with `re` or `contains`, and of each other one.
pub(crate) const SEARCH: &str = "|search";
const COMPARISON: &str = "|comparison";
/// Whatever it lets through is finite.
const NUMBER: &str = r"^[-+]?(\d{1,100}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?$";
const DASHES: &str = "[-/\u{2013}\u{2014}\u{2015}]";
const EVENT_TYPE: &str = "event_type";

/// The test that `entry`, a key of a selection, states.
pub(crate) fn test(entry: Entry<'_>, file: &str, report: &mut Report) -> Option<Expr> {
    let name = entry.key.split('|').next().unwrap_or_default();
    let mut modifiers = Modifiers::read(entry, report)?;
    if name.is_empty() && modifiers.reading == Reading::Text {
        modifiers.position = modifiers.position.or(Some(Function::Contains));
    }
    let name = if name.is_empty() { "content" } else { name };
    check_name(name, entry.key_span, report);
    let is_closed = name == EVENT_TYPE && modifiers.reading != Reading::Field;
    let input = if is_closed { Input::Attribute(name.into()) } else { field::named(name) };
    let mut lowering = Lowering { input, modifiers, file, report, span: entry.key_span.clone() };
    let expr = lowering.values(entry)?;
    Some(if is_closed { settled(&expr, lowering.modifiers.has(Switch::Negated)) } else { expr })
}

/// The test that a selection of bare values states.
pub(crate) fn keywords(entry: Entry<'_>, file: &str, report: &mut Report) -> Option<Expr> {
    let mut modifiers = Modifiers::default();
    modifiers.position = Some(Function::Contains);
    let (input, span) = (Input::Aspect(Aspect::Content), entry.key_span.clone());
    Lowering { input, modifiers, file, report, span }.values(entry)
}

/// Whether the aspect is one of these words.
pub(crate) fn is_one_of<'a>(
    aspect: Aspect,
    words: impl IntoIterator<Item = &'a str>,
    span: &Span,
) -> Expr {
    let node = |kind| Expr::new(kind, span.clone());
    let words = words.into_iter().map(|word| node(ExprKind::Literal(Literal::Text(word.into()))));
    let (subject, words) = (ExprKind::Read(Input::Aspect(aspect)), ExprKind::List(words.collect()));
    node(ExprKind::Call(Function::In, vec![node(subject), node(words)]))
}

/// `join` is `And` or `Or`. One part stands for itself.
pub(crate) fn joined(join: fn(Vec<Expr>) -> ExprKind, parts: Vec<Expr>, span: &Span) -> Expr {
    match <[Expr; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => Expr::new(join(parts), span.clone()),
    }
}

pub(crate) fn check_name(name: &str, span: &Span, report: &mut Report) {
    if !field::is_known(name) {
        let message = format!("no event has the field {}", cited(name));
        let warning = Diagnostic::warning("unknown-field", message, span.clone());
        report.add(warning.suggest(name, field::names()));
    }
}

/// There are few event types, so a test of one is worked out now, and the index can use it. A
/// negated test stays so, since it does not name the types that pass.
fn settled(test: &Expr, is_negated: bool) -> Expr {
    let mut types = event_types();
    types.retain(|name| holds_for(name, test) != is_negated);
    let listed = is_one_of(Aspect::Kind, types, &test.span);
    if is_negated { Expr::new(ExprKind::Not(listed.into()), test.span.clone()) } else { listed }
}

fn holds_for(event_type: &str, test: &Expr) -> bool {
    let attributes = [(EVENT_TYPE.into(), event_type.into())].into();
    let (event, arena) = (Event { attributes, ..Event::default() }, Arena::new());
    let facts = Facts::new(&event);
    matches!(naive::evaluate(test, &facts, &Meter::new(&arena)), Ok(Value::Bool(true)))
}

fn event_types() -> Vec<&'static str> {
    let mut types: Vec<_> = Contexts::ALL.iter().map(Context::event_type).collect();
    types.dedup();
    types
}

struct Lowering<'a> {
    input: Input,
    modifiers: Modifiers,
    file: &'a str,
    report: &'a mut Report,
    /// That of the nodes that are made.
    span: Span,
}

impl Lowering<'_> {
    fn values(&mut self, entry: Entry<'_>) -> Option<Expr> {
        let tests: Vec<_> = entry.one_or_more().into_iter().map(|it| self.value(it)).collect();
        if tests.is_empty() {
            return self.report.refuse(entry.error("empty-value", "cannot be an empty list"));
        }
        self.span = entry.key_span.start..entry.node.span.end.max(entry.key_span.end);
        let join = if self.modifiers.has(Switch::All) { ExprKind::And } else { ExprKind::Or };
        let mut test = joined(join, tests.into_iter().collect::<Option<_>>()?, &self.span);
        if self.modifiers.has(Switch::Negated) {
            test = self.if_present(self.node(ExprKind::Not(test.into())));
        }
        let is_search = match self.modifiers.reading {
            Reading::Pattern => true,
            Reading::Text => self.modifiers.position == Some(Function::Contains),
            Reading::Base64 | Reading::Base64Offset => {
                self.modifiers.position.is_none_or(|it| it == Function::Contains)
            }
            _ => false,
        };
        let name = if is_search { SEARCH } else { COMPARISON };
        Some(self.node(ExprKind::Named(name.into(), test.into())))
    }

    fn value(&mut self, entry: Entry<'_>) -> Option<Expr> {
        if let Some(warning) = pasted(self.file, entry.node.span.clone()) {
            self.report.add(warning);
        }
        self.span = entry.node.span.clone();
        let Modifiers { reading, position, encoding, .. } = self.modifiers;
        if matches!(entry.node.kind, NodeKind::Null) {
            if position.is_some() || reading != Reading::Text {
                let message = "YAML reads no value here, so this matches where the field is absent";
                let warning = Diagnostic::warning("changed-by-yaml", message, self.span.clone());
                self.report.add(warning.help("quote `~` or `null` to search for it"));
            }
            return Some(self.is_empty());
        }
        let text = entry.text(self.report)?;
        self.lint_spelling(text);
        let invalid = |complaint: &str| entry.error("invalid-value", complaint);
        let anywhere = position.unwrap_or(Function::Contains);
        let lowered = match reading {
            Reading::Text if text.is_empty() && position.is_none() => Ok(self.is_empty()),
            Reading::Text => return self.text(text, position, entry),
            Reading::Pattern => return self.pattern(text, entry),
            Reading::Base64 => match encoding::decoded(text) {
                Some(text) => return self.text(&text, Some(anywhere), entry),
                None => Err(invalid("must be the Base64 of some text")
                    .help("`base64` decodes the value; `base64offset` encodes it")),
            },
            Reading::Base64Offset => match encoding::at_each_offset(text, encoding) {
                forms if forms.iter().any(String::is_empty) => {
                    Err(invalid("must have two bytes or more"))
                }
                forms => {
                    let any = forms.map(|form| self.compare(anywhere, &form, true));
                    Ok(self.node(ExprKind::Or(any.into())))
                }
            },
            Reading::Network => match Network::parse(text) {
                Some(_) => Ok(self.compare(Function::InNetwork, text, true)),
                None => Err(invalid("must be a range of addresses, such as `10.0.0.0/8`")),
            },
            Reading::Exists if entry.flag(self.report)? => Ok(self.present(&self.input)),
            Reading::Exists => Ok(self.node(ExprKind::Not(self.present(&self.input).into()))),
            Reading::Number(order) => self.number(order, text).ok_or(invalid("must be a number")),
            Reading::Field => Ok(self.reference(text)),
        };
        lowered.map_err(|error| self.report.add(error)).ok()
    }

    /// Wildcards count only in a value that is compared with the whole field.
    fn text(&mut self, text: &str, position: Option<Function>, entry: Entry<'_>) -> Option<Expr> {
        let (is_cased, is_windash) =
            (self.modifiers.has(Switch::Cased), self.modifiers.has(Switch::Windash));
        let (mut literal, mut source, mut is_literal) = (String::new(), String::new(), true);
        let (mut chars, mut before) = (text.chars().peekable(), ' ');
        let is_word = |char: &char| char.is_alphanumeric() || *char == '_';
        while let Some(mut char) = chars.next() {
            let is_option = !is_word(&before) && chars.peek().is_some_and(is_word);
            before = char;
            let class = match char {
                '*' if position.is_none() => ".*",
                '?' if position.is_none() => ".",
                '-' | '/' if is_windash && is_option => DASHES,
                '\\' if position.is_none() => {
                    char = chars.next_if(|next| matches!(next, '*' | '?' | '\\')).unwrap_or(char);
                    ""
                }
                _ => "",
            };
            is_literal &= class.is_empty();
            literal.push(char);
            source += &if class.is_empty() { escape(&char.to_string()) } else { class.into() };
        }
        self.lint_text(text, position, entry);
        let function = position.unwrap_or(Function::Equal);
        // An attribute is lowered only as far as ASCII goes.
        let needs_folding =
            !is_cased && !literal.is_ascii() && matches!(self.input, Input::Attribute(_));
        if is_literal && !needs_folding {
            let compared = self.compare(function, &literal, is_cased);
            return Some(if literal.is_empty() { self.if_present(compared) } else { compared });
        }
        let source = anchored(if is_cased { "s" } else { "is" }, &source, function);
        let pattern = Pattern::parse(&source).map_err(|_| entry.error("too-large", "is too long"));
        pattern.map(|it| self.matches(it)).map_err(|error| self.report.add(error)).ok()
    }

    /// Warns where YAML has given the value a character that its author did not mean.
    fn lint_spelling(&mut self, text: &str) {
        let written = self.file.get(self.span.clone()).unwrap_or_default();
        let (message, help) = if text.contains('\u{8}') && written.contains(r"\b") {
            (r"between double quotes, YAML reads `\b` as a backspace", "use single quotes")
        } else if text.ends_with('\n') && !written.ends_with(['"', '\'']) {
            (
                "the value ends with a line break, which the field must then have",
                "write `|-` or `>-`",
            )
        } else {
            return;
        };
        let warning = Diagnostic::warning("changed-by-yaml", message, self.span.clone());
        self.report.add(warning.help(help));
    }

    fn lint_text(&mut self, text: &str, position: Option<Function>, entry: Entry<'_>) {
        let warning = |code, message| Diagnostic::warning(code, message, entry.node.span.clone());
        if position.is_some() && (text.contains(".*") || has_wildcard(text)) {
            let (mark, meaning) =
                if text.contains(".*") { (".*", "a dot and a star") } else { ("*", "a star") };
            let message = format!("`{mark}` in {} stands for {meaning} here", cited(text));
            let help = "use `re` for a pattern, or `contains|all` with each of its parts";
            self.report.add(warning("pattern-as-text", message).help(help));
        } else if self.input == Input::Attribute(EVENT_TYPE.into())
            && position.is_none()
            && !text.contains(['*', '?'])
            && !event_types().contains(&&*lowered(text))
        {
            let context = Context::parse(text).map(Context::event_type);
            let unknown =
                warning("unknown-event-type", format!("no event's type is {}", cited(text)));
            self.report.add(match context {
                Some(meant) => unknown.help(format!("that is a category; its type is `{meant}`")),
                None => unknown.suggest(text, event_types()),
            });
        }
    }

    fn pattern(&mut self, text: &str, entry: Entry<'_>) -> Option<Expr> {
        let source = portable(text);
        if source != text {
            let message = r"RE2 has no `\u` escape, so other Sigma engines refuse this pattern";
            let warning = Diagnostic::warning("not-portable", message, entry.node.span.clone());
            self.report.add(warning.help(r"write a code point as `\x{200b}`"));
        }
        let function = self.modifiers.position.unwrap_or(Function::Contains);
        let whole = anchored(&self.modifiers.flags, &source, function);
        // Alone first, so that an error has its place and a stray `)` cannot close our group.
        let parsed = Pattern::parse(&source);
        let flaw = match parsed
            .and_then(|it| if whole == source { Ok(it) } else { Pattern::parse(&whole) })
        {
            Ok(pattern) => return Some(self.matches(pattern)),
            Err(flaw) => flaw,
        };
        let origin = entry.located(self.report).filter(|_| source == text);
        let span = origin.map(|(_, origin)| origin.align(text, self.file).locate(&flaw.span));
        let span = span.unwrap_or_else(|| entry.node.span.clone());
        self.report.refuse(Diagnostic::error("invalid-pattern", flaw.message, span))
    }

    fn number(&self, order: Function, bound: &str) -> Option<Expr> {
        let bound = bound.trim().parse::<f64>().ok().filter(|it| it.is_finite())?;
        let number =
            self.node(ExprKind::Call(Function::ToDouble, vec![self.read(&self.input, true)]));
        let bound = self.node(ExprKind::Literal(Literal::Double(bound)));
        let test = self.node(ExprKind::Call(order, vec![number, bound]));
        Some(self.node(ExprKind::And(vec![self.matches(Pattern::parse(NUMBER).ok()?), test])))
    }

    fn reference(&mut self, name: &str) -> Expr {
        check_name(name, &self.span, self.report);
        let (other, is_cased) = (field::named(name), self.modifiers.has(Switch::Cased));
        let both = vec![self.read(&self.input, is_cased), self.read(&other, is_cased)];
        let function = self.modifiers.position.unwrap_or(Function::Equal);
        let test = self.node(ExprKind::Call(function, both));
        self.node(ExprKind::And(vec![self.present(&self.input), self.present(&other), test]))
    }

    fn compare(&self, function: Function, text: &str, is_cased: bool) -> Expr {
        let text = match self.input {
            _ if is_cased => text.into(),
            Input::Aspect(_) => lowered(text),
            _ => text.to_ascii_lowercase(),
        };
        let text = self.node(ExprKind::Literal(Literal::Text(text)));
        self.node(ExprKind::Call(function, vec![self.read(&self.input, is_cased), text]))
    }

    fn matches(&self, pattern: Pattern) -> Expr {
        let can_be_empty = pattern.can_be_empty();
        let test = self.node(ExprKind::Matches(self.read(&self.input, true).into(), pattern));
        if can_be_empty { self.if_present(test) } else { test }
    }

    fn read(&self, input: &Input, is_cased: bool) -> Expr {
        let written = self.node(ExprKind::Read(input.clone()));
        match input {
            _ if is_cased => written,
            Input::Aspect(aspect) => self.node(ExprKind::Read(Input::Lowered(*aspect))),
            _ => self.node(ExprKind::Call(Function::LowerAscii, vec![written])),
        }
    }

    fn is_empty(&self) -> Expr {
        match self.input {
            Input::Aspect(Aspect::Content) => self.compare(Function::Equal, "", true),
            _ => self.node(ExprKind::Not(self.present(&self.input).into())),
        }
    }

    /// An empty field counts as absent, except for `content`.
    fn present(&self, input: &Input) -> Expr {
        self.node(match input {
            Input::Aspect(Aspect::Content) => ExprKind::Literal(Literal::Bool(true)),
            _ => ExprKind::Present(input.clone()),
        })
    }

    fn if_present(&self, test: Expr) -> Expr {
        self.node(ExprKind::And(vec![self.present(&self.input), test]))
    }

    fn node(&self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span.clone())
    }
}

/// Whether a `*` stands where a command or a path would hardly have one: around words, or in one.
fn has_wildcard(text: &str) -> bool {
    let inner = text.strip_prefix('*').and_then(|rest| rest.strip_suffix('*'));
    let is_inside =
        |it: &[u8]| it[1] == b'*' && it[0].is_ascii_alphabetic() && it[2].is_ascii_alphabetic();
    inner.is_some_and(|it| it.contains(char::is_alphabetic) && !it.contains('*'))
        || text.as_bytes().windows(3).any(is_inside)
}

/// The pattern with its flags, at the place in the field that `function` asks for.
fn anchored(flags: &str, source: &str, function: Function) -> String {
    let flags = if flags.is_empty() { String::new() } else { format!("(?{flags})") };
    match function {
        Function::Contains => format!("{flags}{source}"),
        Function::StartsWith => format!(r"{flags}\A(?:{source})"),
        Function::EndsWith => format!(r"{flags}(?:{source})\z"),
        _ => format!(r"{flags}\A(?:{source})\z"),
    }
}

/// The pattern with each `\uXXXX` spelt as RE2 spells it.
fn portable(mut rest: &str) -> String {
    let mut source = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        source += before;
        let digits = after.strip_prefix('u').and_then(|it| it.get(..4));
        if let Some(digits) = digits.filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit())) {
            _ = write!(source, r"\x{{{digits}}}");
            rest = &after[5..];
            continue;
        }
        let length = match after.strip_prefix('Q') {
            Some(_) => after.find(r"\E").unwrap_or(after.len()),
            None => after.ceil_char_boundary(1),
        };
        source.extend(["\\", &after[..length]]);
        rest = &after[length..];
    }
    source + rest
}
