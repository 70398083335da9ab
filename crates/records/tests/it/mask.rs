//! What is masked and what is kept, and which of it is listed as a credential.

use std::borrow::Cow;

use fastrand::Rng;
use picket_records::{credentials, mask};
use serde_json::{Value, json};

/// Each case as it is given and as it should come out.
fn cases() -> Vec<(String, String)> {
    let lines = include_str!("cases/masked.txt").lines();
    let cases = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let line = line.replace('⏎', "\n").replace('Ⓚ', "Zq7xW9kP2mB4tY6c");
        let parts = line.split(['‹', '›']).enumerate();
        let masked = parts.map(|(index, part)| if index % 2 == 0 { part } else { "[redacted]" });
        (line.replace(['‹', '›'], ""), masked.collect())
    });
    cases.collect()
}

#[test]
fn only_the_secret_goes() {
    let wrong: Vec<_> = (cases().iter())
        .filter(|(given, masked)| mask(given) != *masked || mask(masked) != *masked)
        .map(|(given, masked)| format!("{:?}, not {masked:?}", mask(&mask(given))))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_json_string_is_masked_as_its_text_is() {
    for (given, masked) in cases() {
        assert_eq!(mask(&json!({"text": given}).to_string()), json!({"text": masked}).to_string());
    }
}

#[test]
fn a_masked_address_is_still_an_address() {
    assert_eq!(mask("psql postgres://app:p@ss@db.test/x"), "psql postgres://app:***@db.test/x");
    assert_eq!(mask("redis://:hunter2@cache:6379"), "redis://:***@cache:6379");
    for password in ["ab/cd+e=", "/ab/cd", "123456/ab/"] {
        assert_eq!(mask(&format!("amqp://app:{password}@mq/a@b")), "amqp://app:***@mq/a@b");
    }
}

#[test]
fn json_stays_json_when_a_number_or_an_escape_is_a_secret() {
    assert_eq!(mask(r#"{"password":123456}"#), r#"{"password":"[redacted]"}"#);
    assert_eq!(mask(r#"{"to\u006ben":"\ud83d-abc"}"#), r#"{"to\u006ben":"[redacted]"}"#);
}

/// Pieces of the cases, cut anywhere and joined at random.
fn scramble(rng: &mut Rng, cases: &[(String, String)]) -> String {
    let pieces = (0..rng.usize(1..5)).map(|_| {
        let (case, _) = &cases[rng.usize(..cases.len())];
        let start = case.floor_char_boundary(rng.usize(..case.len()));
        let piece = &case[if rng.bool() { start } else { 0 }..];
        let end = piece.floor_char_boundary(rng.usize(..=piece.len()));
        [&piece[..end], rng.choice(["", "", "é", "\\", "\"", "'", " "]).unwrap()].concat()
    });
    pieces.collect()
}

#[test]
fn any_text_is_masked_without_a_panic_and_copied_only_if_it_changes() {
    let (mut rng, cases) = (Rng::with_seed(1), cases());
    for _ in 0..20_000 {
        let text = scramble(&mut rng, &cases);
        let masked = mask(&text);
        assert_eq!(matches!(masked, Cow::Owned(_)), masked != text, "{text:?}");
        let json = json!({&text: [text, 1]}).to_string();
        assert!(serde_json::from_str::<Value>(&mask(&json)).is_ok(), "{json}");
    }
}

#[test]
fn a_token_is_masked_whatever_surrounds_it() {
    let (mut rng, cases) = (Rng::with_seed(2), cases());
    let secret = "Dummy0Token1".repeat(3);
    for _ in 0..20_000 {
        let text =
            format!("{}ghp_{secret}{}", scramble(&mut rng, &cases), scramble(&mut rng, &cases));
        assert!(!mask(&text).contains(&secret), "{text:?}");
    }
}

/// The kind with the name, and the value, of each likely credential.
fn listed(text: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    credentials(text, &mut |it| {
        let label = format!("{} {}", it.kind, it.name);
        found.extend(it.is_likely.then(|| (label.trim().into(), it.value.into())));
    });
    found
}

#[test]
fn only_what_opens_something_is_listed_however_it_is_escaped() {
    let lines = include_str!("cases/listed.txt").lines();
    let mut wrong = Vec::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let line = line.replace('⏎', "\n").replace('Ⓚ', "Zq7xW9kP2mB4tY6c");
        let (label, text) = line.split_once(" | ").unwrap_or(("", &line));
        let value = text.split(['‹', '›']).nth(1).map(|value| value.replace('\\', ""));
        let wanted = Vec::from_iter(value.map(|value| (label.to_owned(), value)));
        let text = text.replace(['‹', '›'], "");
        for text in [json!({"text": text}).to_string().replace('Z', "\\u005a"), text] {
            wrong.extend((listed(&text) != wanted).then(|| format!("{text}: {:?}", listed(&text))));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_private_key_is_the_same_numbered_escaped_or_in_a_diff() {
    let line = "Zq7xW9kP2mB4tY6c".repeat(4);
    let [first, last] = ["BEGIN", "END"].map(|verb| format!("-----{verb} EC PRIVATE KEY-----"));
    for joint in ["\n", "\r\n", "\\n", "\n+", "\n    12\t"] {
        let key = [&*first, &line, &line, "ab==", &last].join(joint);
        assert_eq!(listed(&key), [("private key".into(), line.repeat(2))], "{joint:?}");
    }
}

#[test]
fn a_hint_has_at_most_a_sixth_of_a_secret_and_nothing_of_a_short_one() {
    for (length, hint) in [(4, "****"), (11, "****"), (12, "****B4"), (32, "****tY6c")] {
        let mut hints = Vec::new();
        let text = format!("PASSWORD={}", &"Zq7xW9kP2mB4tY6c".repeat(2)[..length]);
        credentials(&text, &mut |it| hints.push(it.hint()));
        assert_eq!(hints, [hint]);
    }
}

#[test]
fn any_text_has_credentials_only_if_masking_changes_it() {
    let (mut rng, cases) = (Rng::with_seed(3), cases());
    for _ in 0..10_000 {
        let text = scramble(&mut rng, &cases);
        for text in [json!({&text: [text, 1]}).to_string(), text] {
            credentials(&text, &mut |it| {
                assert!(!it.is_likely || mask(&text) != text, "{text:?}");
                assert!(!it.is_likely || !it.hint().contains(it.value), "{text:?}");
            });
        }
    }
}
