//! Finds the statements that destroy data in what a database client is given; start at [`losses`].
//!
//! Dialects differ too much to parse. Words are enough, once strings and comments are left out.

use rustc_hash::FxHashSet;

use crate::http::is;

/// What a client speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Sql,
    /// SQL in which a backslash escapes a quote, and `#` starts a comment.
    MySql,
    Mongo,
    Redis,
}

/// What is lost (`database`, `table`, `column` or `rows`), and its name.
type Loss<'t> = (&'static str, &'t str);

pub(crate) fn losses(language: Language, text: &str) -> Vec<Loss<'_>> {
    match language {
        Language::Sql | Language::MySql => sql(&tokens(language, text)),
        Language::Mongo => mongo(&tokens(language, text)),
        Language::Redis => text.lines().filter_map(redis).collect(),
    }
}

/// Words, whole strings and single signs.
fn tokens(language: Language, mut text: &str) -> Vec<&str> {
    let is_mongo = language == Language::Mongo;
    let is_word = |it: char| {
        it.is_alphanumeric() || matches!(it, '_' | '$') || !it.is_ascii() || it == '.' && !is_mongo
    };
    let (mut tokens, mut is_in_block) = (Vec::<&str>::new(), false);
    while let Some(first) = text.chars().next() {
        let through = |end: &str, from: usize| {
            text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
        };
        let (length, counts) = match (text.as_bytes(), language) {
            ([b'/', b'*', ..], _) => (through("*/", 2), false),
            ([b'/', b'/', ..], Language::Mongo)
            | ([b'#', ..], Language::MySql)
            | ([b'-', b'-', ..] | [b'\\', ..], Language::Sql | Language::MySql) => {
                (through("\n", 1), false)
            }
            // The body of `DO` runs at once, so it is read on.
            ([b'$', b'$', ..], Language::Sql)
                if is_in_block || tokens.last().is_some_and(|it| is(it, "do")) =>
            {
                is_in_block = !is_in_block;
                (2, false)
            }
            ([b'$', b'$', ..], Language::Sql) => (through("$$", 2), true),
            ([b'\'' | b'"' | b'`', ..], _) => (quoted(text, language != Language::Sql), true),
            _ if is_word(first) => (text.find(|it| !is_word(it)).unwrap_or(text.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let token;
        (token, text) = text.split_at(length);
        // A dot command of SQLite takes the rest of its line.
        if !is_mongo && token.starts_with('.') && tokens.last().is_none_or(|it| *it == ";") {
            text = text.split_once('\n').map_or("", |it| it.1);
        } else if counts {
            tokens.push(token);
        }
    }
    tokens
}

/// The length of the string that `text` starts with.
fn quoted(text: &str, has_escapes: bool) -> usize {
    let (quote, mut is_escaped) = (text.as_bytes()[0], false);
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == quote && !is_escaped;
        is_escaped = has_escapes && byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |at| at + 2)
}

fn unquoted(name: &str) -> &str {
    name.trim_matches(['\'', '"', '`'])
}

fn sql<'t>(tokens: &[&'t str]) -> Vec<Loss<'t>> {
    let (mut losses, mut begun) = (Vec::new(), None);
    let mut temporary = FxHashSet::default();
    for statement in tokens.split(|token| is(token, "; go")) {
        match statement {
            [first, scope, kind, name, ..]
                if is(first, "create") && is(scope, "temp temporary") && is(kind, "table") =>
            {
                temporary.insert(unquoted(name));
            }
            [first] | [first, _] if is(first, "begin start") => begun = Some(losses.len()),
            [first, ..] if is(first, "commit end") => begun = None,
            [first] | [first, _] if is(first, "rollback") => {
                // MySQL commits when a table is dropped, so only deleted rows are sure to return.
                let undone = losses.split_off(begun.take().unwrap_or(losses.len()));
                losses.extend(undone.into_iter().filter(|it: &Loss<'_>| it.0 != "rows"));
            }
            _ => losses.extend(
                statement_loss(main_clause(statement)).filter(|it| !temporary.contains(it.1)),
            ),
        }
    }
    losses
}

/// The statement less a `DO BEGIN` or a `WITH … AS (…)` before it.
fn main_clause<'a, 't>(statement: &'a [&'t str]) -> &'a [&'t str] {
    match statement {
        [first, second, rest @ ..] if is(first, "do") && is(second, "begin") => rest,
        [first, ..] if is(first, "with") => {
            let at = statement.windows(2).position(|it| it[0] == ")" && is(it[1], "delete update"));
            at.map_or(statement, |at| &statement[at + 1..])
        }
        _ => statement,
    }
}

fn statement_loss<'t>(statement: &[&'t str]) -> Option<Loss<'t>> {
    let (verb, rest) = statement.split_first()?;
    let name = |words: &[&'t str]| {
        let name = words.iter().find(|it| !is(it, "if exists table only from by [ *"));
        name.map_or("", |name| unquoted(name))
    };
    match (&*verb.to_ascii_lowercase(), rest) {
        ("drop", [kind, rest @ ..]) if is(kind, "database schema keyspace owned") => {
            Some(("database", name(rest)))
        }
        ("drop", [kind, rest @ ..]) if is(kind, "table tables measurement") => {
            Some(("table", name(rest)))
        }
        ("truncate", [_, ..]) => Some(("table", name(rest))),
        ("delete" | "update", [_, ..]) if takes_every_row(rest) => Some(("rows", name(rest))),
        ("alter", [kind, ..]) if is(kind, "table") && rest.windows(2).any(drops_column) => {
            Some(("column", name(rest)))
        }
        // Cypher, with a pattern that every node fits.
        ("match", ["(", _, ")", detach, delete, _])
            if is(detach, "detach") && is(delete, "delete") =>
        {
            Some(("rows", ""))
        }
        _ => None,
    }
}

/// The word `COLUMN` may be left out.
fn drops_column(words: &[&str]) -> bool {
    const OTHERS: &str =
        "check constraint default expression foreign identity index key not primary unique";
    is(words[0], "drop") && !is(words[1], OTHERS)
}

fn takes_every_row(words: &[&str]) -> bool {
    match words.iter().position(|it| is(it, "where limit top join")).map(|at| &words[at..]) {
        None => true,
        Some([keyword, test]) => is(keyword, "where") && is(test, "true 1"),
        Some([_, left, "=", right]) => left == right,
        Some(_) => false,
    }
}

fn mongo<'t>(tokens: &[&'t str]) -> Vec<Loss<'t>> {
    let loss = |at: usize| {
        let name = match tokens[..at] {
            [.., name, ")" | "]"] | [.., name] => unquoted(name),
            [] => "",
        };
        match tokens[at..] {
            [".", "dropDatabase", "(", ..] => Some(("database", name)),
            [".", "drop", "(", ..] => Some(("table", name)),
            [".", "deleteMany" | "remove", "(", "{", "}", ..]
            | [".", "deleteMany", "(", ")", ..] => Some(("rows", name)),
            _ => None,
        }
    };
    (0..tokens.len()).filter_map(loss).collect()
}

fn redis(line: &str) -> Option<Loss<'_>> {
    is(line.split_whitespace().next()?, "flushall flushdb").then_some(("database", ""))
}
