//! Tells what masking would take out of a text, and what kind of thing it is; start at
//! [`credentials`].

use super::name::{NAME_BYTES, Name};
use super::{Secret, Sign, is_blank, is_quote, is_word, run_end, run_start, secrets};
use super::{json, likely, pem, token};

/// How much of a value has to stay hidden for each of its last characters that is shown.
const HIDDEN_CHARS: usize = 5;
const SHOWN_CHARS: usize = 4;
/// Of a shorter value, nothing is shown.
const SHORT_CHARS: usize = 12;

/// One appearance of a secret.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it holds the secret")]
pub struct Credential<'a> {
    pub kind: &'static str,
    /// The same however it was escaped. That of a private key is its lines, joined.
    pub value: &'a str,
    /// The variable, flag, header or host that it belongs to, if its kind does not say enough.
    pub name: &'a str,
    /// False for what looks like a placeholder, an example, code or an id.
    pub is_likely: bool,
    /// What all of its kind start with.
    prefix: &'a str,
    /// The rest of it.
    own: &'a str,
}

impl Credential<'_> {
    /// Enough to recognise it, and never enough to use it.
    pub fn hint(&self) -> String {
        let length = self.own.chars().count();
        let shown = if length < SHORT_CHARS { 0 } else { length / (HIDDEN_CHARS + 1) };
        let end = self.own.chars().skip(length - shown.min(SHOWN_CHARS));
        self.prefix.chars().chain("****".chars()).chain(end).collect()
    }

    /// Whether only its surroundings give it away, and it is too odd to turn up by chance. A search
    /// for its text then finds more of its places.
    pub fn is_worth_a_search(&self) -> bool {
        self.is_likely && self.prefix.is_empty() && likely::is_distinctive(self.value)
    }
}

/// Gives `visit` each secret in `text`, which may be JSON. Time is linear in the length.
pub fn credentials(text: &str, visit: &mut dyn FnMut(Credential<'_>)) {
    nested(text, 0, visit);
}

fn nested(text: &str, depth: usize, visit: &mut dyn FnMut(Credential<'_>)) {
    let document = json::walk(text, depth, |item| match item.secret().zip(item.name) {
        Some((start, (class, name))) => {
            let is_bare = !item.text.is_empty() && item.text.bytes().all(|it| it.is_ascii_digit());
            let form = if is_bare { likely::Form::Bare } else { likely::Form::Quoted };
            announced(&item.text[start..], name, class, form, depth, visit);
        }
        None => nested(item.text, depth + 1, visit),
    });
    if document.is_none() {
        secrets(text.as_bytes()).for_each(|secret| plain(text, &secret, depth, visit));
    }
}

fn plain(text: &str, secret: &Secret, depth: usize, visit: &mut dyn FnMut(Credential<'_>)) {
    let (Secret { span, sign, mark }, bytes) = (secret, text.as_bytes());
    let is_name = |byte: u8| is_word(byte) || matches!(byte, b'-' | b'.');
    let word_from = |start: usize| &text[start..run_end(bytes, start, is_name)];
    let (name, class) = match sign {
        Sign::Prefix => return prefixed(text, span.start, visit),
        Sign::Armour => {
            let (prefix, value) = pem::parts(&text[span.clone()]);
            let (kind, value, is_likely) = ("private key", &*value, likely::is_key_body(&value));
            return visit(Credential { kind, value, name: "", is_likely, prefix, own: value });
        }
        Sign::Address => {
            let host = (bytes.get(span.end) == Some(&b'@')).then(|| word_from(span.end + 1));
            (host.unwrap_or_default(), Name::Password)
        }
        Sign::User => ("", Name::Password),
        Sign::Flag => {
            // In `-phunter2`, the word goes on into the value.
            let flag = &text[*mark..run_end(bytes, *mark, is_name).min(span.start)];
            (flag, Name::of(flag.as_bytes()).unwrap_or(Name::Password))
        }
        Sign::Name => {
            let end =
                run_start(bytes, *mark, |it| is_blank(it) || is_quote(it) || b"\\]".contains(&it));
            let near = end.saturating_sub(NAME_BYTES);
            let start = near + run_start(&bytes[near..end], end - near, is_name);
            let is_escape = matches!(bytes[start.saturating_sub(1)..end], [b'\\', b'n' | b't', ..]);
            let name = &text[start + usize::from(is_escape)..end];
            (name, Name::of(name.as_bytes()).unwrap_or(Name::Secret))
        }
    };
    let is_quoted = bytes[..span.start].last().copied().is_some_and(is_quote);
    let is_setting = bytes[*mark] == b'='
        && bytes[..*mark].last().copied().is_some_and(is_word)
        && (name.starts_with('-') || !name.contains(|it: char| it.is_ascii_lowercase()));
    let form = match sign {
        Sign::Name if !is_setting && is_quoted => likely::Form::Quoted,
        Sign::Name if !is_setting => likely::Form::Bare,
        _ => likely::Form::Argument,
    };
    let value = &text[span.clone()];
    // Inside a script's string, a value is escaped as it is in JSON.
    let decoded = (is_quoted && value.contains('\\'))
        .then(|| serde_json::from_str::<String>(&format!("\"{value}\"")).ok());
    announced(decoded.flatten().as_deref().unwrap_or(value), name, class, form, depth, visit);
}

fn prefixed(text: &str, start: usize, visit: &mut dyn FnMut(Credential<'_>)) {
    if let Some((row, end)) = token::identify(text.as_bytes(), start) {
        let (value, kind, prefix) = (&text[start..end], row.kind, row.prefix);
        let own = &value[prefix.len()..];
        let is_likely = likely::stands_alone(text.as_bytes(), start..end)
            && likely::is_token_body(own, prefix == token::JWT);
        visit(Credential { kind, value, name: "", is_likely, prefix, own });
    }
}

/// A value that `name` calls a secret. One that holds a secret of a known kind is listed as that.
fn announced(
    value: &str,
    name: &str,
    class: Name,
    form: likely::Form,
    depth: usize,
    visit: &mut dyn FnMut(Credential<'_>),
) {
    let mut is_explained = false;
    if depth < json::DEPTH {
        nested(value, depth + 1, &mut |inner| {
            is_explained |= inner.is_likely || !inner.prefix.is_empty();
            visit(inner);
        });
    }
    if is_explained {
        return;
    }
    let kind = match class {
        Name::Password => "password",
        Name::Authorization => "authorization header",
        Name::Cookie => "cookie",
        _ if likely::words(name).concat().ends_with("secretaccesskey") => "AWS secret access key",
        Name::Secret | Name::Parameter | Name::Doubtful => "key or token",
    };
    let is_likely = likely::is_value(value, name, class, form);
    visit(Credential { kind, value, name, is_likely, prefix: "", own: value });
}
