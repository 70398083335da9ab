//! Values and modifiers, against models of them, and the filter against a search without it.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use picket_event::{Body, Event, EventType};
use picket_expr::{
    Appendix, ArchivedProgram, Builder, Dfas, Evaluator, Facts, Scratch, Search, lowered,
};

use crate::{condition, holds, prompt, text};

const LETTERS: &[&str] =
    &["a", "B", "ab", "k", "\u{212A}", "É", "é", "Ⱥ", "ⱥ", "ſ", "語", " ", "-", "*", "?"];

fn test(key: &str, value: &str, content: &str) -> bool {
    holds(&condition(&format!("{{s: {{{key}: '{value}'}}}}")), &prompt(content))
}

fn call(arguments: &str) -> Event<'_> {
    Event { tool_name: "run".into(), tool_input: Body::payload(arguments), ..Event::default() }
}

fn fits(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        (['*', rest @ ..], _) => (0..=text.len()).any(|at| fits(rest, &text[at..])),
        ([first, rest @ ..], [next, after @ ..]) => {
            [*next, '?'].contains(first) && fits(rest, after)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

#[test]
fn text_is_compared_as_a_model_compares_it() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1_000 {
        let (value, content) = (text(&mut rng, LETTERS, 3), text(&mut rng, LETTERS, 4));
        let (part, whole) = (lowered(&value), lowered(&content));
        let chars = |text: &str| text.chars().collect::<Vec<_>>();
        for (key, expected) in [
            ("content", fits(&chars(&part), &chars(&whole))),
            ("content|cased", fits(&chars(&value), &chars(&content))),
            ("content|neq", !fits(&chars(&part), &chars(&whole))),
            ("content|contains", whole.contains(&part)),
            ("content|startswith", whole.starts_with(&part)),
            ("content|cased|endswith", content.ends_with(&value)),
        ] {
            assert_eq!(test(key, &value, &content), expected, "{key}: {value:?} on {content:?}");
        }
    }
}

#[test]
fn an_encoded_value_is_found_at_any_offset() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let [before, middle, after] = [(); 3].map(|()| text(&mut rng, LETTERS, 4));
        let value = format!("needle{middle}");
        let wide: Vec<_> = value.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (key, bytes) in [("base64offset", value.as_bytes()), ("wide|base64offset", &wide)] {
            let blob =
                BASE64_STANDARD.encode([before.as_bytes(), bytes, after.as_bytes()].concat());
            assert!(test(&format!("content|{key}"), &value, &blob), "{value} in {blob}");
            assert!(!test(&format!("content|{key}"), &format!("x{value}"), &blob));
        }
    }
}

#[test]
fn each_other_modifier_has_a_match_and_a_near_miss() {
    for (key, value, found, missed) in [
        ("content", r"a\*\\b\c", r"A*\b\c", r"ax\b\c"),
        ("content|base64", "aGlkZGVu", "a HIDDEN word", "aGlkZGVu"),
        ("content|windash|contains", "x -re-do", "x \u{2014}re-do", "x -re/do"),
        ("content|cidr", "10.1.0.0/16", "::ffff:10.1.2.3", "10.2.0.1"),
        ("content|cidr", "::/0", "2001:db8::1", "10.2.0.1"),
        ("content|gt", "9.5", "10", "inf"),
        ("content|lte", "-1", "-1e3", "minus one"),
        ("content|re|i|m", "^b$", "a\nB", "ab"),
        ("content|re|s", "a.b", "a\nb", "A\nb"),
        ("content|re", r"\u00e9\\u0041", r"é\u0041", r"é\A"),
        ("content|re|startswith", "a|b", "bc", "cb"),
        ("content|misspelt", "a.c", "xA.Cx", "abc"),
    ] {
        assert_eq!((test(key, value, found), test(key, value, missed)), (true, false), "{key}");
    }
}

#[test]
fn an_attribute_is_compared_in_any_case_beyond_ascii_too() {
    let event =
        Event { attributes: [("skill".into(), "Toujours OBÉIR".into())].into(), ..prompt("") };
    for (value, expected) in [("obéir", true), ("TOUJOURS", true), ("obèir", false)] {
        let test = condition(&format!("{{s: {{skill|contains: {value}}}}}"));
        assert_eq!(holds(&test, &event), expected, "{value}");
    }
}

#[test]
fn every_test_of_an_absent_field_is_false() {
    let event = call(r#"{"path": ""}"#);
    for key in ["", "|contains", "|re", "|neq", "|lt", "|endswith|all"] {
        let value = if key == "|lt" {
            "1"
        } else if key == "|contains" {
            "''"
        } else {
            "'x*'"
        };
        let detection = |it| format!("{{s: {{file_path{key}: {value}}}, condition: {it}}}");
        assert!(!holds(&condition(&detection("s")), &event), "{key}");
        assert!(holds(&condition(&detection("not s")), &event), "{key}");
    }
    for test in ["file_path: null", "file_path: ''", "file_path|exists: false"] {
        assert!(holds(&condition(&format!("{{s: {{{test}}}}}")), &event), "{test}");
    }
}

#[test]
fn fields_come_from_the_arguments_of_a_call() {
    let event = call(
        r#"{"cmd": ["ls", "-l"], "filename": "ls -L", "url": "https://a@Docs.example.:8/x", "n": 1.50}"#,
    );
    for test in [
        "command: ls -l",
        "command|fieldref: file_path",
        "host: docs.example",
        r#"content|endswith: '/x","n":1.50}'"#,
        "event_type|startswith: tool_",
        "event_type|neq: llm_request",
    ] {
        assert!(holds(&condition(&format!("{{s: {{{test}}}}}")), &event), "{test}");
    }
}

#[test]
fn the_filter_changes_no_result() {
    const PATTERNS: &[&str] =
        &["ab", "B", "k", "s", "\u{212A}", "é", "語", ".", "^", "$", r"\b", "a*", "(ab|k)", "[ks]"];
    const KEYS: [(&str, &[&str]); 12] = [
        ("", LETTERS),
        ("|contains", LETTERS),
        ("|contains|all", LETTERS),
        ("|contains|cased", LETTERS),
        ("|startswith", LETTERS),
        ("|endswith|cased", LETTERS),
        ("|contains|windash", LETTERS),
        ("|neq", LETTERS),
        ("|base64offset|contains", &["a"]),
        ("|re", PATTERNS),
        ("|re|i", PATTERNS),
        ("|re|i|m|endswith", PATTERNS),
    ];
    let mut rng = Rng::with_seed(3);
    let selection = |rng: &mut Rng| {
        let field = ["content", "command", "response", "event_type", "skill"][rng.usize(..5)];
        let (key, pieces) = KEYS[rng.usize(..KEYS.len())];
        let [one, other] = [(); 2].map(|()| text(rng, pieces, 4));
        let least = if key.contains("base64") { "ab" } else { "" };
        format!("{{{field}{key}: ['{least}{one}', '{least}{other}']}}")
    };
    let rule = |_| {
        let logic = ["a", "a and b", "a or b", "a and not b", "not a", "not (a and b)"];
        let logic = logic[rng.usize(..logic.len())];
        let [a, b] = [(); 2].map(|()| selection(&mut rng));
        condition(&format!("{{a: {a}, b: {b}, condition: {logic}}}"))
    };
    let (rules, mut builder): (Vec<_>, _) = ((0..300).map(rule).collect(), Builder::default());
    for rule in &rules {
        builder.add(rule);
    }
    let mut appendix = Appendix::default();
    let program = builder.finish(Dfas::Built, &mut appendix);
    let bytes = rkyv::to_bytes::<rkyv::rancor::Error>(&program).unwrap();
    let program = rkyv::access::<ArchivedProgram, rkyv::rancor::Error>(&bytes).unwrap();
    let (evaluator, mut scratch) = (Evaluator::new(program, appendix.bytes()), Scratch::default());
    for _ in 0..1_000 {
        // Long ones make the program change from a pattern's DFA to its compiled form.
        let most = if rng.u8(..10) == 0 { 800 } else { 6 };
        let words = text(&mut rng, &[LETTERS, &["\n", "YWJh"]].concat(), most);
        let event = match rng.u8(..5) {
            4 => Event { attributes: [("skill".into(), (&words).into())].into(), ..prompt("") },
            0 => prompt(&words),
            1 => Event { event_type: EventType::MessageAssistant, ..prompt(&words) },
            2 => Event { event_type: EventType::SessionStart, ..Event::default() },
            _ => Event { event_type: EventType::CommandExec, command: (&words).into(), ..call("") },
        };
        let expected: Vec<_> =
            (0..).zip(&rules).filter(|it| holds(it.1, &event)).map(|it| it.0).collect();
        for search in [Search::Filtered, Search::Exhaustive] {
            let mut found = Vec::<u32>::new();
            evaluator.select(&Facts::new(&event), search, &mut scratch, Some, |number, result| {
                found.extend(result.unwrap().then_some(number));
            });
            assert_eq!(found, expected, "{search:?} on {event:?}");
        }
    }
}

#[test]
fn a_pattern_too_large_for_a_dfa_keeps_its_counts() {
    let (mut builder, mut appendix) = (Builder::default(), Appendix::default());
    builder.add(&condition("{s: {content|re: '<.{6,300}>'}}"));
    let program = builder.finish(Dfas::Built, &mut appendix);
    assert!(!appendix.bytes().is_empty());
    let bytes = rkyv::to_bytes::<rkyv::rancor::Error>(&program).unwrap();
    let program = rkyv::access::<ArchivedProgram, rkyv::rancor::Error>(&bytes).unwrap();
    let evaluator = Evaluator::new(program, appendix.bytes());
    for length in [0, 5, 6, 300, 301] {
        let (text, mut found) = (format!("<{}>", "é".repeat(length)), false);
        let (event, scratch) = (prompt(&text), &mut Scratch::default());
        evaluator.select(&Facts::new(&event), Search::Filtered, scratch, Some, |_, it| {
            found = it.unwrap();
        });
        assert_eq!(found, (6..=300).contains(&length), "{length}");
    }
}
