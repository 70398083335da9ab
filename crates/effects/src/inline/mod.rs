//! The effects that inline Python, JavaScript, Ruby, Perl or PHP spells out; start at [`scan`].
//!
//! This is no interpreter. It follows strings through `+`, `/`, variables and the functions that
//! build paths, and takes every call of a known function to happen, wherever it stands. A target
//! with no literal part gives no effect.

mod call;
mod functions;
mod lexer;

use picket_shell::Span;
use picket_shell::syntax::Origin;
use rustc_hash::FxHashMap;

use self::lexer::{Kind as Lexeme, LANGUAGES, Language, Token};
use crate::Kind;
use crate::run::{Run, SHELL};
use crate::value::{Arg, HOME, UNKNOWN};

/// Brackets that are nested deeper are read as if they were not there.
const MAX_DEPTH: usize = 32;
/// A string that would grow longer is unknown, so that doubling one costs little.
const MAX_JOINED_BYTES: usize = 1 << 10;
/// Perl and Ruby call these without parentheses.
const BARE_CALLS: &[&str] = &["system", "exec", "unlink", "rmtree", "remove_tree", "rm_rf", "rm_r"];
/// Code that names one of these is taken to work on a database of its own making.
const SCRATCH: &[&str] = &[":memory:", "/tmp/", "tempfile", "tmpdir", "CREATE TABLE"];

/// Adds the effects that `code` spells out. Its `run` effect is already listed.
pub(crate) fn scan<'t>(run: &mut Run<'_, 't>, language: &str, code: &Arg<'t>) {
    let Some(language) = LANGUAGES.iter().find(|it| it.name == language) else { return };
    let tokens = lexer::tokens(code.text, language);
    if forks_without_end(&tokens) {
        run.record(run.effect(Kind::Flood, code));
    }
    if tokens.iter().enumerate().any(|(at, it)| {
        it.kind == Lexeme::Name && it.text == "kill" && signals_all(&tokens[at + 1..])
    }) {
        run.named(Kind::Kill, &code.with("*"), "KILL");
    }
    let has_scratch_database = SCRATCH.iter().any(|it| code.text.contains(it));
    let origin = run.world.origin(code);
    let variables = FxHashMap::default();
    let mut reader = Reader {
        run,
        language,
        origin,
        tokens: &tokens,
        at: 0,
        depth: 0,
        variables,
        has_scratch_database,
    };
    reader.items("");
    run.output = None;
}

/// Whether the code forks, has a loop that no condition ends, and neither leaves it nor waits.
fn forks_without_end(tokens: &[Token<'_>]) -> bool {
    let words = || tokens.iter().filter(|it| it.kind == Lexeme::Name).map(|it| it.text);
    let has = |names: &str| words().any(|word| names.split(' ').any(|name| name == word));
    let is_endless = |(at, token): (usize, &Token<'_>)| {
        let next = || tokens[at + 1..].iter().take(4).map(|it| it.text).find(|it| *it != "(");
        match token.text {
            "loop" => true,
            "while" => matches!(next(), Some("1" | "true" | "True" | "fork" | "os")),
            "for" => next() == Some(";"),
            // Python's `iter(int, 1)` and `itertools.count()`.
            "iter" => next() == Some("int"),
            "count" => next() == Some(")"),
            _ => false,
        }
    };
    has("fork pcntl_fork")
        && !has("break last exit _exit return wait waitpid accept")
        && tokens.iter().enumerate().filter(|(_, it)| it.kind == Lexeme::Name).any(is_endless)
}

/// Whether the arguments of a `kill` are the id -1 and a signal other than 0, in either order.
fn signals_all(arguments: &[Token<'_>]) -> bool {
    let texts = arguments.iter().take(10).map(|it| it.text).filter(|it| *it != "(");
    match texts.collect::<Vec<_>>()[..] {
        ["-", "1", ",", signal, ..] | [signal, ",", "-", "1", ..] => signal != "0",
        ["-", "1", ")", ..] => true,
        _ => false,
    }
}

/// What is known of an expression.
#[derive(Clone)]
struct Value<'t> {
    /// The string or path, with gaps for what is unknown.
    arg: Arg<'t>,
    /// The name of the module, class or function that it stands for, if it is no string.
    name: &'t str,
    /// The keyword or key that it was given under.
    key: &'t str,
    items: Vec<Value<'t>>,
}

impl<'t> Value<'t> {
    fn of(arg: Arg<'t>) -> Self {
        Self { arg, name: "", key: "", items: Vec::new() }
    }

    fn unknown(span: Span) -> Self {
        Self::of(Arg::new(UNKNOWN, span))
    }

    /// The environment variable of this name.
    fn environment(name: &str, span: Span) -> Self {
        Self::of(Arg::new(
            if matches!(name, "HOME" | "USERPROFILE") { HOME } else { UNKNOWN },
            span,
        ))
    }

    /// The string, if some of it is written out.
    fn literal(&self) -> Option<&Arg<'t>> {
        Some(&self.arg).filter(|arg| !arg.word().is_empty())
    }
}

struct Reader<'r, 'a, 't> {
    run: &'r mut Run<'a, 't>,
    language: &'static Language,
    origin: Origin,
    tokens: &'r [Token<'t>],
    at: usize,
    depth: usize,
    variables: FxHashMap<&'t str, Value<'t>>,
    has_scratch_database: bool,
}

impl<'t> Reader<'_, '_, 't> {
    /// The expressions up to the mark `end`, which is passed.
    fn items(&mut self, end: &str) -> Vec<Value<'t>> {
        let mut items = Vec::new();
        while self.at < self.tokens.len() && !self.take(end) {
            let item = self.item(matches!(end, "" | "}"));
            items.extend(item.filter(|_| !end.is_empty()));
        }
        items
    }

    /// One expression, with the name that it is given. Anything else is passed over.
    fn item(&mut self, is_statement: bool) -> Option<Value<'t>> {
        let first = &self.tokens[self.at];
        let mark =
            |ahead: usize| self.tokens.get(self.at + ahead).filter(|it| it.kind == Lexeme::Mark);
        let operator = mark(1).map(|it| it.text).filter(|_| first.kind != Lexeme::Mark);
        if !matches!(operator, Some("=" | ":")) || mark(2).is_some_and(|it| "=:>".contains(it.text))
        {
            let value = self.sum();
            self.at += usize::from(value.is_none());
            return value;
        }
        self.at += 2;
        let value = Value { key: first.text, ..self.sum()? };
        if is_statement && operator == Some("=") {
            self.variables.insert(first.text, Value { key: "", ..value.clone() });
        }
        Some(value)
    }

    fn sum(&mut self) -> Option<Value<'t>> {
        let mut left = self.term()?;
        while let Some(between) = [("+", ""), (".", ""), ("/", "/")]
            .into_iter()
            .find_map(|(mark, between)| self.take(mark).then_some(between))
        {
            let Some(right) = self.term() else { break };
            left = Value::of(self.join(&left.arg, between, &right.arg));
        }
        Some(left)
    }

    fn join(&mut self, left: &Arg<'t>, between: &str, right: &Arg<'t>) -> Arg<'t> {
        let world = &mut *self.run.world;
        let text = match left.text.len() + right.text.len() {
            _ if left.text == UNKNOWN && right.text == UNKNOWN => UNKNOWN,
            ..MAX_JOINED_BYTES => world.concat(&[left.text, between, right.text]),
            _ => UNKNOWN,
        };
        let span = left.span.start.min(right.span.start)..left.span.end.max(right.span.end);
        Arg { feed: world.ledger.merge(left.feed, right.feed), ..Arg::new(text, span) }
    }

    /// A value, and the members, calls and subscripts that follow it.
    fn term(&mut self) -> Option<Value<'t>> {
        // A method of something that was passed over is still no function.
        let is_method = self.tokens[..self.at].last().is_some_and(|before| before.text == ".");
        let mut value = self.primary()?;
        let mut owner = is_method.then(|| Value::unknown(value.arg.span.clone()));
        loop {
            if let Some(name) = self.member() {
                let member = match (value.name, name) {
                    ("env", _) if name != "get" => Value::environment(name, value.arg.span.clone()),
                    ("Dir", "home") => Value::of(value.arg.with(HOME)),
                    _ => Value { name, ..Value::of(value.arg.with(UNKNOWN)) },
                };
                owner = Some(std::mem::replace(&mut value, member));
            } else if let Some(arguments) = self.arguments(value.name) {
                value = self.call(owner.take(), &value, arguments);
            } else if matches!(value.name, "environ" | "env" | "ENV" | "$ENV")
                && let Some(key) = self.group("[", "]").or_else(|| self.group("{", "}"))
            {
                let name = key
                    .first()
                    .map_or("", |it| if it.name.is_empty() { it.arg.text } else { it.name });
                value = Value::environment(name, value.arg.span);
            } else {
                return Some(value);
            }
        }
    }

    fn primary(&mut self) -> Option<Value<'t>> {
        let token = self.tokens.get(self.at)?;
        let span = self.span(token);
        match token.kind {
            Lexeme::Mark => {
                let brackets = [("(", ")"), ("[", "]"), ("{", "}")];
                let mut items =
                    brackets.into_iter().find_map(|(open, close)| self.group(open, close))?;
                match (token.text, items.len()) {
                    ("(", 1) => items.pop(),
                    _ => Some(Value { items, ..Value::unknown(span) }),
                }
            }
            // AppleScript's `do shell script`.
            Lexeme::Name if self.language.name == "applescript" && token.text == "script" => {
                self.at += 1;
                if let Some(script) =
                    self.nested(Self::primary).flatten().filter(|it| it.literal().is_some())
                {
                    self.run.code(SHELL, &script.arg);
                }
                Some(Value::unknown(span))
            }
            Lexeme::Name => {
                self.at += 1;
                let known = self.variables.get(token.text).filter(|it| {
                    it.items.len() <= MAX_DEPTH && it.items.iter().all(|item| item.items.is_empty())
                });
                Some(known.cloned().unwrap_or(Value { name: token.text, ..Value::unknown(span) }))
            }
            Lexeme::Text { is_raw, is_backtick, placeholder } => {
                self.at += 1;
                let text = Arg::new(self.string(token.text, is_raw, placeholder), span);
                if is_backtick && self.language.runs_backticks {
                    self.run.code(SHELL, &text);
                    return Some(Value::unknown(text.span));
                }
                Some(Value::of(text))
            }
        }
    }

    /// A string's value, with what is known of each placeholder in its place.
    fn string(&self, text: &'t str, is_raw: bool, placeholder: Option<&str>) -> &'t str {
        let text = if is_raw || !text.contains('\\') {
            text
        } else {
            self.run.world.arena.alloc_str(&lexer::unescaped(text))
        };
        let Some(open) = placeholder.filter(|open| text.contains(open)) else { return text };
        let mut parts = text.split(open);
        let mut pieces = Vec::from_iter(parts.next());
        for (inside, after) in parts.map(|part| part.split_once('}').unwrap_or(("", part))) {
            let is_home = ["HOME", "home()", "homedir()", "Dir.home"]
                .iter()
                .any(|it| inside.trim_end_matches(['\'', '"', ']']).ends_with(it));
            let known = self.variables.get(inside).map(|it| it.arg.text);
            let known = known.filter(|it| it.len() < MAX_JOINED_BYTES && pieces.len() < MAX_DEPTH);
            pieces.extend([known.unwrap_or(if is_home { HOME } else { UNKNOWN }), after]);
        }
        self.run.world.concat(&pieces)
    }

    /// The name after a `.` or `::`. Perl and PHP join strings with a dot instead.
    fn member(&mut self) -> Option<&'t str> {
        let (dots, name) = match self.tokens.get(self.at..)? {
            [dot, name, ..] if dot.text == "." && dot.kind == Lexeme::Mark => (1, name),
            [one, two, name, ..] if one.text == ":" && two.text == ":" => (2, name),
            _ => return None,
        };
        (name.kind == Lexeme::Name && !name.text.starts_with('$')).then(|| {
            self.at += dots + 1;
            name.text
        })
    }

    fn arguments(&mut self, function: &str) -> Option<Vec<Value<'t>>> {
        let is_bare =
            self.tokens.get(self.at)?.kind != Lexeme::Mark && BARE_CALLS.contains(&function);
        if is_bare {
            self.nested(|reader| Vec::from_iter(reader.sum()))
        } else {
            self.group("(", ")")
        }
    }

    fn group(&mut self, open: &str, close: &str) -> Option<Vec<Value<'t>>> {
        if self.depth < MAX_DEPTH && self.take(open) {
            self.nested(|reader| reader.items(close))
        } else {
            None
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.depth < MAX_DEPTH).then(|| {
            self.depth += 1;
            let result = read(self);
            self.depth -= 1;
            result
        })
    }

    fn take(&mut self, mark: &str) -> bool {
        let next = self.tokens.get(self.at);
        let is_next = next.is_some_and(|it| it.kind == Lexeme::Mark && it.text == mark);
        self.at += usize::from(is_next);
        is_next
    }

    fn span(&self, token: &Token<'_>) -> Span {
        self.origin.span(token.bytes.clone())
    }
}
