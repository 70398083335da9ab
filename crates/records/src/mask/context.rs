//! Secrets that are known by what stands before them: a name, a flag or a user.
//!
//! Each function starts at one mark (`=`, `:`, `-`, `>` or a space) and looks back from there. That
//! stops at the previous mark or after a fixed distance, which keeps the pass linear.

use std::ops::Range;

use super::name::{NAME_BYTES, Name};
use super::token;
use super::value::{self, Joint};
use super::{is_among, is_blank, is_quote, is_word, run_end, run_start};

/// Flags that take `user:password`, besides `-u`.
const USER_FLAGS: &[&str] = &["--auth", "--proxy-user", "--user"];

/// What `socat -u` has before a colon. The file or the host after it is evidence.
const ADDRESS_KINDS: &[&str] =
    &["exec", "file", "gopen", "open", "openssl", "tcp", "tcp-listen", "tcp4", "tcp6", "udp"];

/// Programs with a short flag for a password, as far as the value. Others use the same letters for
/// ports and parents.
const SHORT_FLAGS: &[(&str, &str)] = &[
    ("docker login", "-p "),
    ("mariadb", "-p"),
    ("mysql", "-p"),
    ("redis-cli", "-a "),
    ("sshpass", "-p "),
    ("sshpass", "-p"),
];

/// How far before its flag a program is looked for.
const COMMAND_BYTES: usize = 200;

/// The password in `scheme://user:password@host`, given the colon before it.
pub(super) fn url_password(text: &[u8], colon: usize) -> Option<Range<usize>> {
    let is_inside = |byte: u8| byte > b' ' && !is_quote(byte) && !b"/\\<>".contains(&byte);
    let user = run_start(text, colon, |byte| is_inside(byte) && byte != b':');
    // A bracket starts an IPv6 address, or a class in a pattern for URLs.
    if !text[..user].ends_with(b"://") || text[user] == b'[' || text[user..colon].contains(&b'?') {
        return None;
    }
    let start = colon + 1;
    let slash = run_end(text, start, is_inside);
    let end = match memchr::memrchr(b'@', &text[start..slash]) {
        Some(length) => start + length,
        // `ssh://git@host:team/a@v1` and `file://C:/a@b` have no password.
        None if text[user..colon].contains(&b'@') || colon == user + 1 && slash == start => {
            return None;
        }
        // Generated passwords hold slashes, and people paste them unescaped.
        None => {
            run_end(text, slash, |byte| byte == b'/' || is_inside(byte) && !b":@".contains(&byte))
        }
    };
    let digits = run_end(text, start, |byte| byte.is_ascii_digit()) - start;
    let is_port = (1..=5).contains(&digits)
        && matches!(text.get(start + digits), Some(b'?' | b'#' | b',' | b'/'));
    let is_literal = !is_port && !value::is_stand_in(&text[start..end.min(slash)]);
    (end > start && text.get(end) == Some(&b'@') && is_literal).then_some(start..end)
}

/// The password in `-u user:password`, given the colon before it.
pub(super) fn user_password(text: &[u8], colon: usize) -> Option<Range<usize>> {
    let user = run_start(text, colon, |byte| is_word(byte) || b"-.@$/[]{}".contains(&byte));
    let opener = user - usize::from(text[..user].last().copied().is_some_and(is_quote));
    let flag_end = run_start(text, opener, |byte| is_blank(byte) || byte == b'=');
    let flag = run_start(text, flag_end, |byte| byte.is_ascii_alphabetic() || byte == b'-');
    let is_user_flag = match &text[flag..flag_end] {
        [b'-', bundled @ .., b'u' | b'U'] => !bundled.contains(&b'-'),
        long => is_among(long, USER_FLAGS),
    };
    let is_attached = text[user..colon].starts_with(b"-u") && starts_argument(text, user);
    if !(is_attached || is_user_flag && starts_argument(text, flag)) {
        return None;
    }
    let start = colon + 1;
    // `docker run -u 1000:1000` names a group, and `rsync -u host:/srv` a place.
    let is_id = |id: &[u8]| (1..=5).contains(&id.len()) && id.iter().all(u8::is_ascii_digit);
    let is_group = is_id(&text[user..colon]) && is_id(&text[start..run_end(text, start, is_word)]);
    let is_address = is_among(&text[user..colon], ADDRESS_KINDS);
    if is_group || is_address || matches!(text.get(start), Some(b'/' | b'\\' | b'~')) {
        return None;
    }
    value::secret_inside(text, opener..user, start, Name::Password, Joint::Shell)
}

/// The value in `name=value`, `name: value` and their kin, given the `=` or `:`.
pub(super) fn assigned(text: &[u8], mark: usize) -> Option<Range<usize>> {
    let operator = match text[mark..] {
        [b'=', b'=' | b'~', ..] | [b':', b':' | b'/', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => 2,
        _ => 1,
    };
    let closers = run_start(text, mark, is_blank);
    let end = run_start(text, closers, |byte| is_quote(byte) || matches!(byte, b'\\' | b']'));
    let near = &text[end.saturating_sub(NAME_BYTES)..end];
    let is_name = |byte: u8| is_word(byte) || matches!(byte, b'-' | b'.' | b'%');
    let (before, word) = near.split_at(run_start(near, near.len(), is_name));
    word.last()?;
    let words = run_start(near, before.len(), |byte| is_name(byte) || byte.is_ascii_whitespace());
    let is_setting = text[mark] == b'=' && end == mark;
    // Anywhere but in a URL, a bare `key` is a map's.
    let is_query_key = is_setting && word == b"key" && matches!(before, [.., b'?' | b'&']);
    let name = Name::of(&near[words..])
        .or(is_query_key.then_some(Name::Parameter))
        .or_else(|| is_setting.then(|| Name::of_setting(word))?)?;

    let is_colon = text[mark] == b':';
    if is_colon && before.ends_with(b"${") {
        // Of the shell's operators, only `:-` and `:=` are followed by a value for the variable.
        let has_default = matches!(text.get(mark + 1), Some(b'-' | b'='));
        return has_default.then(|| value::secret(text, mark + 2, name, Joint::Shell))?;
    }
    if is_colon && before.ends_with(b"/") {
        return None;
    }
    let start = run_end(text, mark + operator, is_blank);
    let is_header = word.contains(&b'-') && word.iter().any(u8::is_ascii_uppercase);
    let joint = match before.last() {
        _ if closers < mark || is_colon && start > mark + 1 || operator == 2 => Joint::Spaced,
        _ if is_colon && (end < closers || is_header) => Joint::Spaced,
        _ if is_colon => Joint::Colon,
        // `TOKEN= make` sets it to nothing.
        _ if start > mark + 1 && !text.get(start).copied().is_some_and(is_quote) => return None,
        Some(b'?' | b'&' | b'#') => Joint::Query,
        _ if word.starts_with(b"-") || !word.iter().any(u8::is_ascii_lowercase) => Joint::Shell,
        _ => Joint::Keyword,
    };
    let start = after_type(text, start).unwrap_or(start);
    // In code, a value with no quotes is a variable.
    let is_field = word.starts_with(b"self.") || word.starts_with(b"this.");
    if is_field && joint == Joint::Spaced && text.get(start).is_some_and(u8::is_ascii_alphabetic) {
        return None;
    }
    value::secret(text, start, name, joint)
}

/// Where the value starts in `password: str = "…"`, if such a type starts at `start`.
fn after_type(text: &[u8], start: usize) -> Option<usize> {
    let end = run_end(text, start, |byte| byte.is_ascii_alphabetic() || b"&[]".contains(&byte));
    matches!(text[end..], [b' ', b'=', b' ', b'"' | b'\'', ..]).then_some(end + " = ".len())
}

/// The value in `--password value`, given the first dash.
pub(super) fn flag_value(text: &[u8], dash: usize) -> Option<Range<usize>> {
    if !starts_argument(text, dash) {
        return None;
    }
    let end = run_end(text, dash, |byte| is_word(byte) || byte == b'-');
    let (start, name) =
        after_short_flag(text, dash).map(|at| (at, Name::Password)).or_else(|| {
            let mut start = run_end(text, end, is_blank);
            if text[start..].starts_with(b"\\\n") {
                start = run_end(text, start + 2, is_blank);
            }
            Some((start, flag_name(&text[dash..end]).filter(|_| start > end)?))
        })?;
    (*text.get(start)? != b'-').then(|| value::secret(text, start, name, Joint::Shell))?
}

/// The value in `setx API_KEY value` or `Bearer value`, given the space. Prose looks the same, so
/// the value has to look like a key.
pub(super) fn next_word(text: &[u8], space: usize) -> Option<Range<usize>> {
    let word = space + 1..run_end(text, space + 1, |byte| is_word(byte) || b"+/-".contains(&byte));
    if !value::is_key(&text[word.clone()]) {
        return None;
    }
    let is_file = matches!(text[word.end..], [b'.', b'a'..=b'z', ..]);
    let name = &text[run_start(text, space, |byte| is_word(byte) || byte == b'-')..space];
    // A token has a row of its own, which knows better where it ends.
    (!is_file && Name::of(name).is_some() && token::find(text, word.start).is_none())
        .then(|| word.start..run_end(text, word.end, |byte| byte == b'='))
}

/// The value in `<password>value</password>`, given the first `>`.
pub(super) fn element(text: &[u8], bracket: usize) -> Option<Range<usize>> {
    let tag = run_start(text, bracket, |byte| is_word(byte) || byte == b'-');
    text[..tag].strip_suffix(b"<")?;
    let name = Name::of(&text[tag..bracket])?;
    let inside = bracket + 1..run_end(text, bracket + 1, |byte| !b"<\n".contains(&byte));
    text[inside.end..].strip_prefix(b"</")?.strip_prefix(&text[tag..bracket])?;
    value::is_secret(&text[inside.clone()], name, Joint::Spaced).then_some(inside)
}

/// What a whole argument says about the next one.
pub(super) fn flag_name(argument: &[u8]) -> Option<Name> {
    let flag = argument.strip_prefix(b"-")?;
    let is_switch = [&b"-no-"[..], b"-ask-", b"-with-"].iter().any(|verb| flag.starts_with(verb));
    if is_switch || !flag.iter().all(|byte| is_word(*byte) || *byte == b'-') {
        return None;
    }
    // `--auth basic` and `--pass 2` are far more common than secrets under those names.
    Name::of(flag).map(|name| if name == Name::Parameter { Name::Doubtful } else { name })
}

fn after_short_flag(text: &[u8], dash: usize) -> Option<usize> {
    SHORT_FLAGS.iter().find_map(|(program, flag)| {
        let is_at = |at: usize, word: &str| text[at..].starts_with(word.as_bytes());
        text[dash..].strip_prefix(flag.as_bytes())?;
        let before = (dash.saturating_sub(COMMAND_BYTES)..dash).rev();
        let mut words = before
            .take_while(|at| !b"\n;|&".contains(&text[*at]))
            .filter(|at| starts_argument(text, *at) || text[..*at].ends_with(b"bin/"))
            // A second use of the flag belongs to the command that the first one starts.
            .take_while(|at| !is_at(*at, flag.trim_end()));
        words.any(|at| is_at(at, program)).then_some(dash + flag.len())
    })
}

fn starts_argument(text: &[u8], at: usize) -> bool {
    text[..at].last().is_none_or(|last| *last <= b' ' || is_quote(*last) || b"(;|&".contains(last))
}
