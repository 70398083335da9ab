//! Credentials that say what they are with a prefix; start at [`TOKENS`].

use std::ops::Range;

use super::{is_word, run_end};

/// A prefix, and at least `length` bytes of an alphabet after it.
pub(super) struct Token {
    pub(super) kind: &'static str,
    pub(super) prefix: &'static str,
    alphabet: fn(u8) -> bool,
    length: usize,
    /// The prefix also turns up in names, as `sk-` does in `task-`. It then counts only at the start
    /// of a word, and before something other than lowercase words.
    is_common: bool,
    /// What must stand before the prefix. It is not masked.
    lead: &'static str,
}

const fn rare(
    kind: &'static str,
    prefix: &'static str,
    alphabet: fn(u8) -> bool,
    length: usize,
) -> Token {
    Token { kind, prefix, alphabet, length, is_common: false, lead: "" }
}

const fn common(
    kind: &'static str,
    prefix: &'static str,
    alphabet: fn(u8) -> bool,
    length: usize,
) -> Token {
    Token { kind, prefix, alphabet, length, is_common: true, lead: "" }
}

/// A URL whose path is all that it takes to use it. Its host is the evidence, and stays.
const fn address(kind: &'static str, lead: &'static str, prefix: &'static str) -> Token {
    Token { lead, ..rare(kind, prefix, path, 40) }
}

/// The first row that fits names the kind.
const TOKENS: &[Token] = &[
    rare("age secret key", "AGE-SECRET-KEY-1", capitals, 58),
    rare("Atlassian API token", "ATATT3", base64, 60),
    rare("AWS access key id", "AKIA", capitals, 16),
    common("AWS temporary key id", "ASIA", capitals, 16),
    common("Databricks token", "dapi", hexadecimal, 32),
    rare("DigitalOcean token", "dop_v1_", hexadecimal, 64),
    rare("Docker Hub token", "dckr_pat_", base64, 24),
    rare("GitHub OAuth token", "gho_", alphanumeric, 36),
    rare("GitHub personal token", "ghp_", alphanumeric, 36),
    rare("GitHub refresh token", "ghr_", alphanumeric, 36),
    rare("GitHub app token", "ghs_", alphanumeric, 36),
    rare("GitHub app token", "ghu_", alphanumeric, 36),
    rare("GitHub personal token", "github_pat_", is_word, 22),
    rare("GitLab personal token", "glpat-", dotted, 20),
    rare("GitLab runner token", "glrt-", dotted, 20),
    common("Google API key", "AIza", base64, 35),
    rare("Google client secret", "GOCSPX-", base64, 24),
    common("Google access token", "ya29.", dotted, 30),
    common("Groq API key", "gsk_", alphanumeric, 40),
    common("Hugging Face token", "hf_", alphanumeric, 30),
    rare("Linear API key", "lin_api_", alphanumeric, 32),
    common("npm token", "npm_", alphanumeric, 36),
    common("Anthropic API key", "sk-ant-", base64, 16),
    common("OpenAI API key", "sk-proj-", base64, 15),
    common("OpenRouter API key", "sk-or-", base64, 17),
    common("API key of OpenAI or another", "sk-", base64, 20),
    rare("PyPI token", "pypi-AgE", base64, 50),
    common("SendGrid API key", "SG.", dotted, 60),
    rare("Shopify token", "shpat_", hexadecimal, 32),
    common("Slack token", "xapp-", base64, 20),
    rare("Slack token", "xoxa-", base64, 10),
    rare("Slack token", "xoxb-", base64, 10),
    rare("Slack token", "xoxp-", base64, 10),
    rare("Slack token", "xoxr-", base64, 10),
    rare("Slack token", "xoxs-", base64, 10),
    common("Stripe key", "rk_live_", alphanumeric, 16),
    common("Stripe key", "sk_live_", alphanumeric, 16),
    common("Stripe test key", "sk_test_", alphanumeric, 16),
    rare("webhook secret", "whsec_", alphanumeric, 24),
    rare("Tailscale key", "tskey-", base64, 24),
    common("Vault token", "hvs.", base64, 24),
    common("xAI API key", "xai-", alphanumeric, 40),
    common("Picket API token", "pkt_", base64, 43),
    common("Picket client token", "pkc_", base64, 43),
    common("Picket enrolment key", "pke_", base64, 43),
    common("Picket login or link", "pkl_", base64, 43),
    common("Picket webhook secret", "pkw_", base64, 43),
    address("Discord webhook", "discord.com/api/", "webhooks/"),
    address("Discord webhook", "discordapp.com/api/", "webhooks/"),
    address("Slack webhook", "hooks.slack.com/", "services/"),
    address("Telegram bot token", "api.telegram.org/", "bot"),
    common("JSON Web Token", JWT, dotted, 24),
];

/// `{"` in Base64, which is how the header of a JSON Web Token starts.
pub(super) const JWT: &str = "eyJ";

/// For a prefix's first and second byte, the rows that have each value there, as bits.
static ROWS: [[u64; 256]; 2] = {
    let mut rows = [[0; 256]; 2];
    let mut row = 0;
    while row < TOKENS.len() {
        let prefix = TOKENS[row].prefix.as_bytes();
        rows[0][prefix[0] as usize] |= 1 << row;
        rows[1][prefix[1] as usize] |= 1 << row;
        row += 1;
    }
    rows
};

pub(super) fn may_start(first: u8, second: u8) -> bool {
    rows(first, second) != 0
}

/// The token that starts at `at`.
pub(super) fn find(text: &[u8], at: usize) -> Option<Range<usize>> {
    identify(text, at).map(|(_, end)| at..end)
}

/// The row of the token that starts at `at`, and where the token ends.
pub(super) fn identify(text: &[u8], at: usize) -> Option<(&'static Token, usize)> {
    let mut rows = rows(text[at], *text.get(at + 1)?);
    while rows != 0 {
        let token = &TOKENS[rows.trailing_zeros() as usize];
        if let Some(end) = token.end(text, at) {
            return Some((token, end));
        }
        rows &= rows - 1;
    }
    None
}

fn rows(first: u8, second: u8) -> u64 {
    ROWS[0][usize::from(first)] & ROWS[1][usize::from(second)]
}

impl Token {
    fn end(&self, text: &[u8], at: usize) -> Option<usize> {
        if !text[at..].starts_with(self.prefix.as_bytes())
            || !text[..at].ends_with(self.lead.as_bytes())
            || self.is_common && !starts_word(&text[..at], self.alphabet)
        {
            return None;
        }
        let start = at + self.prefix.len();
        let run = &text[start..run_end(text, start, self.alphabet)];
        // A full stop after a token ends the sentence.
        let body = &run[..=run.iter().rposition(|byte| *byte != b'.')?];
        let is_token = body.len() >= self.length
            && !(self.is_common && is_lowercase_words(body))
            && (self.prefix != JWT || run.contains(&b'.'));
        is_token.then_some(start + body.len())
    }
}

/// An escape such as `\n` or `%20` ends a word too, and so does the prefix of an MCP tool's name.
pub(super) fn starts_word(before: &[u8], alphabet: fn(u8) -> bool) -> bool {
    match *before.strip_suffix(b"mcp__").unwrap_or(before) {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [.., last] => !last.is_ascii_alphanumeric() && !alphabet(last),
    }
}

/// As in the branch `sk-142-fix-the-login-page`.
fn is_lowercase_words(body: &[u8]) -> bool {
    body.split(|byte| matches!(byte, b'-' | b'_')).all(|word| {
        word.len() < 16
            && (word.iter().all(u8::is_ascii_lowercase) || word.iter().all(u8::is_ascii_digit))
    })
}

fn alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

fn capitals(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit()
}

fn hexadecimal(byte: u8) -> bool {
    byte.is_ascii_hexdigit()
}

/// The alphabet that is safe in URLs.
fn base64(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

fn path(byte: u8) -> bool {
    base64(byte) || matches!(byte, b'/' | b':')
}

fn dotted(byte: u8) -> bool {
    base64(byte) || byte == b'.'
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mask;

    #[test]
    fn every_row_is_masked_from_its_length_on() {
        for token in TOKENS.iter().filter(|token| token.prefix != JWT) {
            let Token { lead, prefix, .. } = token;
            let text = |length| format!("see {lead}{prefix}{}.", &"A1".repeat(length)[..length]);
            assert_eq!(mask(&text(token.length)), format!("see {lead}[redacted]."), "{prefix}");
            assert_eq!(mask(&text(token.length - 1)), text(token.length - 1));
        }
    }

    #[test]
    fn a_path_is_a_secret_only_on_its_own_host() {
        let path = format!("services/T0000000A/B0000000A/{}", "a1B2".repeat(6));
        let [own, other] =
            ["hooks.slack.com", "a.example"].map(|it| format!("https://{it}/{path}"));
        assert_eq!(mask(&own), "https://hooks.slack.com/[redacted]");
        assert_eq!(mask(&other), other);
    }

    #[test]
    fn every_row_is_listed_as_its_kind() {
        let mut rng = fastrand::Rng::with_seed(1);
        for token in TOKENS.iter().filter(|token| token.prefix != JWT) {
            for _ in 0..50 {
                let body = std::iter::repeat_with(|| rng.alphanumeric());
                let body = body.filter(|it| (token.alphabet)(*it as u8)).take(token.length.max(32));
                let key = token.prefix.chars().chain(body).collect::<String>();
                let mut found = Vec::new();
                crate::credentials(&format!("see {}{key}.", token.lead), &mut |it| {
                    found.push((it.kind, it.value.to_owned(), it.is_likely));
                });
                assert_eq!(found, [(token.kind, key, true)]);
            }
        }
    }
}
