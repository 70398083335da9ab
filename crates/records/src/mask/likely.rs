//! Tells a credential from what only stands in the place of one; start at [`is_value`].
//!
//! Masking loses little by taking out a placeholder. A list of what to rotate is read by a person,
//! who stops reading if most of it is `your-api-key`. None of this runs in a hook.

use std::ops::Range;

use super::name::Name;
use super::{pem, token, value};

/// How a value is written after its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// In a shell's variable, a flag or a URL, where it can only be the value.
    Argument,
    /// A string, which may be a label or a message.
    Quoted,
    /// It may be code or prose.
    Bare,
}

/// What marks a value as made up or taken out, in small letters, in capitals, or as a word.
const MARKS: &[&str] =
    &["changeme", "example", "placeholder", "redacted", "xxxxx", "your", "...", "…", "***"];

/// The claims of the JSON Web Token that tutorials show: `{"sub":"1234567890"`.
const TUTORIAL_CLAIMS: &str = ".eyJzdWIiOiIxMjM0NTY3ODkwI";

/// A password that has no other words is a default or an example.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "a", "abc", "admin", "api", "app", "bad", "bar", "change", "changeit", "correct", "db",
    "default", "demo", "dev", "dummy", "fake", "foo", "guest", "here", "hidden", "invalid", "key",
    "local", "masked", "me", "mock", "my", "mypass", "mypassword", "mysecret", "mysql", "new",
    "old", "p", "pass", "passwd", "password", "postgres", "pw", "pwd", "root", "sample", "secret",
    "secure", "some", "strong", "super", "test", "testpass", "testpassword", "the", "token", "user",
    "valid", "value", "wrong", "x", "xxx",
];

/// What follows a flag in a sentence about it: `the --password option`.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "argument", "arguments", "flag", "flags", "from", "instead", "option", "options", "parameter",
    "when", "which", "will", "with",
];

/// Words of names whose values are random and open nothing.
#[rustfmt::skip]
const PUBLIC_WORDS: &[&str] = &[
    "anon", "cache", "checksum", "commit", "continuation", "csrf", "cursor", "digest", "fingerprint",
    "hash", "hashed", "idempotency", "next", "page", "public", "publishable", "sha", "xsrf",
];

/// How values start that are meant to be seen: public keys, digests and hashed passwords.
const PUBLIC_STARTS: &[&str] =
    &["$2a$", "$2b$", "$2y$", "$6$", "$argon2", "pk_", "sha256", "sha512", "ssh-"];

/// Fewer than this can be guessed, or are a word.
const KEY_BYTES: usize = 12;
const PASSWORD_BYTES: usize = 4;
/// So much Base64 before a prefix is encoded data, in which every prefix turns up at last.
const ENCODED_BYTES: usize = 64;

/// Whether a value that is known only by its `name` is likely to open something.
pub(super) fn is_value(value: &str, name: &str, class: Name, form: Form) -> bool {
    let name = words(name);
    if is_marked(value)
        || is_template(value)
        || PUBLIC_STARTS.iter().any(|start| value.starts_with(start))
    {
        return false;
    }
    if class == Name::Password && form == Form::Argument {
        return is_password(value, form) && !name.iter().any(|word| word == "hash");
    }
    let is_public = name.iter().any(|word| PUBLIC_WORDS.contains(&&**word));
    // Vault's `secret_id` is the one id that is a secret.
    let is_id = name.last().is_some_and(|it| it == "id") && !name.iter().any(|it| it == "secret");
    // A model's reasoning and a commit have signatures too. That of a URL is `sig`, or Amazon's.
    let is_signature = name.last().is_some_and(|it| it == "signature") && name[0] != "x";
    if is_public || is_id || is_signature {
        return false;
    }
    match class {
        Name::Password => is_password(value, form),
        Name::Cookie => value.split([';', '=']).any(|part| is_random(part.trim())),
        _ => is_random(value) && !is_path(value),
    }
}

/// Whether what follows a token's prefix is more than a pattern or some words.
pub(super) fn is_token_body(body: &str, is_jwt: bool) -> bool {
    let is_signed = || body.split('.').skip(2).any(|part| part.len() >= KEY_BYTES);
    let is_words = body.contains(['-', '_'])
        && body.split(['-', '_']).all(|part| part.len() < KEY_BYTES && !is_mixed(part));
    !is_marked(body)
        && !is_pattern(body)
        && !is_words
        && (!is_jwt || is_signed() && !body.contains(TUTORIAL_CLAIMS))
}

/// Code and prose name a key's first line without its body.
pub(super) fn is_key_body(body: &str) -> bool {
    !body.is_empty() && !is_pattern(body)
}

/// Whether a token is a word of its own, and not a stretch of something longer.
pub(super) fn stands_alone(text: &[u8], span: Range<usize>) -> bool {
    let before = &text[..span.start];
    let is_encoded = before
        .last_chunk::<ENCODED_BYTES>()
        .is_some_and(|it| it.iter().copied().all(pem::is_base64));
    token::starts_word(before, |_| false)
        && !is_encoded
        && !text.get(span.end).is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether the same text elsewhere is sure to be the same secret.
pub(super) fn is_distinctive(value: &str) -> bool {
    is_random(value) || value.len() >= 8 && value::changes(value.as_bytes()) > 0
}

fn is_password(value: &str, form: Form) -> bool {
    let words = words(value);
    let is_stock = |word: &String| STOCK_WORDS.contains(&&**word) || is_counting(word);
    let is_plain = !value.contains(|it: char| it.is_ascii_digit() || "!@#$%^&*+".contains(it));
    let is_label = is_plain && (Name::of(value.as_bytes()).is_some() || !value.is_ascii());
    let fits = match form {
        Form::Argument => !PROSE.contains(&value.trim_end_matches(['.', ':'])),
        Form::Quoted => !value.contains(char::is_whitespace),
        Form::Bare => (!is_plain || is_random(value)) && !value.contains(['(', '[', ' ']),
    };
    fits && value.len() >= PASSWORD_BYTES && !is_label && !words.iter().all(is_stock)
}

/// `123`, `12345678`, `0000`.
fn is_counting(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit()) && surprises(word) <= 1
}

fn is_marked(value: &str) -> bool {
    let words = words(value);
    MARKS.iter().any(|mark| {
        value.contains(mark)
            || value.contains(&mark.to_uppercase())
            || words.iter().any(|word| word == mark)
    })
}

/// Something is still to be filled in, or it is a pattern to search for.
fn is_template(value: &str) -> bool {
    ["${", "$(", "{{", "[^", ".*", ".+", "\\s", "\\S", "\\w"].iter().any(|it| value.contains(it))
        || value.starts_with(['<', '[']) && value.ends_with(['>', ']'])
}

fn is_path(value: &str) -> bool {
    let is_folder = |part: &&str| part.len() > 2 && part.bytes().all(|it| it.is_ascii_lowercase());
    value.contains("://") || value.split('/').filter(is_folder).count() >= 2
}

/// One long word that changes between letters, capitals and digits more often than a name does.
fn is_random(value: &str) -> bool {
    let is_symbol = |byte: u8| byte.is_ascii_graphic() && !b"()[]{}<>,;\\\"'".contains(&byte);
    value.len() >= KEY_BYTES
        && value.bytes().all(is_symbol)
        && !is_pattern(value)
        && !is_identifier(value)
        && (is_mixed(value) || value::is_key(value.as_bytes()))
}

/// Words that can be spoken, with short numbers between them, as in `base64Sha256Key`.
fn is_identifier(value: &str) -> bool {
    words(value).iter().all(|word| match word.as_bytes() {
        [b'0'..=b'9', ..] => word.len() <= 3,
        _ => (3..KEY_BYTES).contains(&word.len()) && word.contains(['a', 'e', 'i', 'o', 'u']),
    })
}

fn is_mixed(value: &str) -> bool {
    let is_turn = |pair: &&[u8]| match **pair {
        [one, other] if one.is_ascii_alphanumeric() && other.is_ascii_alphanumeric() => {
            one.is_ascii_digit() != other.is_ascii_digit()
                || one.is_ascii_lowercase() && other.is_ascii_uppercase()
        }
        _ => false,
    };
    let turns = value.as_bytes().windows(2).filter(is_turn).count();
    turns >= 3 && 4 * turns > value.len()
}

/// Mostly repeats and runs, as `aaaaaaaa` and `abcdef123456` are.
fn is_pattern(value: &str) -> bool {
    2 * surprises(value) < value.len()
}

/// How many bytes are neither the one before them nor its successor.
fn surprises(value: &str) -> usize {
    value.as_bytes().windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) > 1).count()
}

/// The words and numbers of `apiKey2` or `API_KEY_2`, in small letters.
pub(super) fn words(text: &str) -> Vec<String> {
    let goes_on = |one: &u8, other: &u8| {
        one.is_ascii_digit() && other.is_ascii_digit()
            || one.is_ascii_alphabetic() && other.is_ascii_lowercase()
            || one.is_ascii_uppercase() && other.is_ascii_uppercase()
    };
    let words = text.as_bytes().chunk_by(goes_on).filter(|word| word[0].is_ascii_alphanumeric());
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}
