//! Where a value ends, and whether it is a literal secret; start at [`secret`].
//!
//! The same words are a secret in `password: hunter2` and code in `password: str`. The tests here
//! tell them apart by form alone, and each looks no further than the value, so the pass is linear.

use std::ops::Range;

use picket_event::LIMITS;

use super::name::Name;
use super::{MASK, is_among, is_blank, is_quote, is_word, run_end};

/// How a value is joined to its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    /// `--name value` or `NAME=value`: what follows is the value.
    Shell,
    /// `?name=value`.
    Query,
    /// `name=value`, which may be an argument in code.
    Keyword,
    /// `name: value` or `name = value`, which may be code or prose.
    Spaced,
    /// `name:value`, which is mostly an image, a script or a place in a file.
    Colon,
}

/// Values that hide nothing: constants, types, and what scripts print in place of a secret.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "any", "await", "bool", "boolean", "bytes", "empty", "false", "int", "missing", "new", "nil",
    "no", "none", "not", "null", "number", "off", "on", "optional", "read", "required", "set",
    "str", "string", "text", "the", "true", "undefined", "unknown", "unset", "write", "yes",
];

/// What comes before the credential in an `Authorization` header.
const SCHEMES: &[&str] = &["apikey", "basic", "bearer", "bot", "negotiate", "ntlm", "token"];

/// How far a bare value is read to judge it. It is masked to its end, however far that is.
const JUDGED_BYTES: usize = 96;

/// The backslashes before a quote that is inside three others.
const ESCAPE_BYTES: usize = 7;

/// The secret in the value that starts at `start`.
pub(super) fn secret(text: &[u8], start: usize, name: Name, joint: Joint) -> Option<Range<usize>> {
    let start = start + usize::from(text[start..].starts_with(b"$'"));
    let quote = run_end(text, start, |byte| byte == b'\\').min(start + ESCAPE_BYTES);
    let inside = if matches!(text.get(quote), Some(b'"' | b'\'')) { quote + 1 } else { start };
    match (name, after_scheme(text, inside)) {
        (Name::Authorization, Some(credential)) => {
            bare(text, credential, Name::Secret, Joint::Shell)
        }
        (Name::Cookie, _) if inside == start => cookies(text, start),
        _ => secret_inside(text, start..inside, inside, name, joint),
    }
}

/// The secrets in `a=1; b=2`, which end where the next part is no longer a pair.
fn cookies(text: &[u8], start: usize) -> Option<Range<usize>> {
    let pair_end = |at| {
        let name_end = run_end(text, at, |byte| is_word(byte) || b"-.".contains(&byte));
        let is_pair = name_end > at && text.get(name_end) == Some(&b'=');
        let is_inside = |byte| !ends_bare_value(byte) && byte != b'$';
        is_pair.then(|| run_end(text, name_end, is_inside)).filter(|end| *end > name_end + 1)
    };
    let next = |end: &usize| {
        text[*end..].strip_prefix(b";")?;
        pair_end(run_end(text, end + 1, is_blank))
    };
    Some(start..std::iter::successors(pair_end(start), next).last()?)
}

/// Whether all of `value`, which is known to be data, is a secret.
pub(super) fn is_secret(value: &[u8], name: Name, joint: Joint) -> bool {
    let is_small_number = value.len() < 4 && value.iter().all(u8::is_ascii_digit);
    if is_small_number
        || is_stand_in(value)
        || is_among(value, HARMLESS)
        || !value.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
        || matches!(value, [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..])
    {
        return false;
    }
    match (name, joint) {
        (Name::Password | Name::Secret, _) | (Name::Parameter, Joint::Query) => true,
        // `PWD=/home/dev` is a folder.
        (Name::Parameter, Joint::Shell | Joint::Keyword) => !value.starts_with(b"/"),
        (Name::Cookie, _) => cookies(value, 0).is_some() || looks_random(value),
        _ => looks_random(value),
    }
}

/// Whether the value starts with something that is filled in later, or was masked before.
pub(super) fn is_stand_in(value: &[u8]) -> bool {
    match value {
        [b'\\', rest @ ..] => rest.starts_with(b"$"),
        [b'$', b'(', ..] | [b'$' | b'{' | b'#' | b'%', b'{', ..] => true,
        [b'%', verb] | [b'%', verb, b' ' | b',' | b'-' | b'.' | b':', ..] => {
            verb.is_ascii_lowercase()
        }
        [b'$', digit] => digit.is_ascii_digit(),
        // `$ecr3t!` and `$2b$12$…` are not variables.
        [b'$', rest @ ..] => {
            let (variable, after) = rest.split_at(run_end(rest, 0, is_word));
            variable.first().is_some_and(|first| !first.is_ascii_digit())
                && after.first().is_none_or(|next| b" $./:-\\".contains(next))
        }
        [b'{', inside @ .., b'}'] | [b'<', inside @ .., b'>'] | [b'%', inside @ .., b'%'] => {
            inside.iter().all(|byte| is_word(*byte) || b" .-".contains(byte))
        }
        _ => value == MASK.as_bytes(),
    }
}

/// Where the credential starts, if a scheme such as `Bearer` starts at `start`.
pub(super) fn after_scheme(text: &[u8], start: usize) -> Option<usize> {
    let end = run_end(text, start, |byte| byte.is_ascii_alphabetic());
    let credential = run_end(text, end, is_blank);
    (credential > end && is_among(&text[start..end], SCHEMES)).then_some(credential)
}

/// The secret from `start` on. `opener` is the quote that it is inside, if any, with the backslashes
/// before it; the same closes it.
pub(super) fn secret_inside(
    text: &[u8],
    opener: Range<usize>,
    start: usize,
    name: Name,
    joint: Joint,
) -> Option<Range<usize>> {
    let quote = Some(&text[opener]).filter(|quote| !quote.is_empty());
    let cut = || (name == Name::Password && is_cut_phrase(&text[start..])).then_some(text.len());
    let Some(end) = quote.and_then(|quote| closer(text, start, quote).or_else(cut)) else {
        return bare(text, start, name, joint);
    };
    let value = &text[start..end];
    // As in `grep "token=" log | cut -d"=" -f2`, where the first quote closes a string.
    let is_between_strings = value.first().is_some_and(|first| b" \t,;|&>)+".contains(first))
        && (value.contains(&b' ') || value.ends_with(b"+"));
    (!is_between_strings && is_secret(value, name, joint)).then_some(start..end)
}

/// Words that a preview has cut short of their closing quote. They hold no other command.
fn is_cut_phrase(rest: &[u8]) -> bool {
    rest.len() <= LIMITS.preview_chars
        && rest.first().is_some_and(u8::is_ascii_alphanumeric)
        && rest.iter().all(|byte| *byte == b' ' || !ends_bare_value(*byte) && *byte != b'(')
}

/// Where a quoted value ends on its line. A substitution ends it too: that is a command that runs.
fn closer(text: &[u8], mut at: usize, quote: &[u8]) -> Option<usize> {
    loop {
        match text.get(at..)? {
            [] | [b'\n', ..] => return None,
            rest if rest.starts_with(quote) => return Some(at),
            [b'$', b'(', ..] if quote.ends_with(b"\"") => return Some(at),
            [b'\\', b'\\' | b'"' | b'\'', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn bare(text: &[u8], start: usize, name: Name, joint: Joint) -> Option<Range<usize>> {
    let is_inside = |byte: u8| !(ends_bare_value(byte) || byte == b'#' && joint == Joint::Query);
    let near = &text[..text.len().min(start + JUDGED_BYTES)];
    let (value, after) = near[start..].split_at(run_end(near, start, is_inside) - start);
    let is_literal = !matches!(value, [b'{' | b'[' | b'(' | b'=' | b':', ..])
        && is_secret(value, name, joint)
        && !is_code_or_prose(value, after, name, joint);
    if !is_literal {
        return None;
    }
    let mut end = start;
    loop {
        end += match text[end..] {
            [b'$', b'(' | b'{', ..] => break,
            // A password is chosen by a person, and may hold what ends other values.
            [b'\\', b' ' | b'!' | b'$' | b'&' | b';', ..]
            | [b',', b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z', ..]
                if name == Name::Password && joint == Joint::Shell =>
            {
                2
            }
            [byte, ..] if is_inside(byte) => 1,
            _ => break,
        };
    }
    Some(start..end)
}

/// Blanks, quotes, closing brackets and the shell's operators, so the rest of a command is kept.
fn ends_bare_value(byte: u8) -> bool {
    byte <= b' ' || is_quote(byte) || b",;&|<>)]}\\".contains(&byte)
}

fn is_code_or_prose(value: &[u8], after: &[u8], name: Name, joint: Joint) -> bool {
    let is_path = |byte: u8| is_word(byte) || b".:?!*".contains(&byte);
    let (path, rest) = value.split_at(run_end(value, 0, is_path));
    let is_call = matches!(rest, [b'(' | b'[', ..]) && !looks_random(path);
    let is_words = !value.iter().any(|byte| byte.is_ascii_digit() || b"@#$%^+/=~".contains(byte));
    let is_variable = is_words && rest.is_empty();
    let is_member = is_variable && path.contains(&b'.');
    let is_argument = is_variable && matches!(after, [b')', ..] | [b',', ..=b' ', ..] | b",");
    match joint {
        Joint::Query => false,
        Joint::Shell => is_call && path.contains(&b'.') || is_member && Name::of(value).is_some(),
        Joint::Keyword => is_call || is_argument || is_member && Name::of(value).is_some(),
        Joint::Colon if name == Name::Password => is_call || is_words || changes(value) == 0,
        Joint::Colon => is_call || !looks_random(value),
        Joint::Spaced => {
            let is_last = after.trim_ascii_start().is_empty()
                || matches!(after, [b'\r' | b'\n' | b'"' | b'\'' | b'\\', ..] | [b' ', b'#', ..]);
            let is_in_password = name == Name::Password && after.starts_with(b" ");
            is_call
                || is_member
                || is_variable && Name::of(value).is_some_and(|named| named == name)
                // As in `User: Password: Host:`, where the next label follows.
                || is_words && value.ends_with(b":")
                || is_words && !is_last && !is_in_password
        }
    }
}

/// Letters and digits in one long word, which is not a path or an address.
fn looks_random(value: &[u8]) -> bool {
    let is_symbol = |byte: &u8| is_word(*byte) || b"+/=-.%".contains(byte);
    value.len() >= 12 && value.iter().all(is_symbol) && changes(value) >= 3
}

/// Random beyond doubt: a branch or a date has no such long part between its separators.
pub(super) fn is_key(value: &[u8]) -> bool {
    value.len() >= 16 && value.split(|byte| !byte.is_ascii_alphanumeric()).any(looks_random)
}

/// How often digits start or stop.
pub(super) fn changes(value: &[u8]) -> usize {
    value.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
}
