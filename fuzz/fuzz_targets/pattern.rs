//! An RE2 pattern and, after a line break, a text. The stored DFA and the filter's literals must
//! find what the pattern itself does.

#![no_main]

use picket_expr::{Dfas, Pattern, pattern};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\n').unwrap_or((input, input));
    let pattern = match Pattern::parse(source) {
        Ok(pattern) => pattern,
        Err(error) => return assert!(source.get(error.span).is_some()),
    };
    for span in pattern.find_all(text) {
        assert!(text.get(span.clone()).is_some(), "{span:?}");
    }
    if let Ok(literal) = Pattern::parse(&pattern::escape(text)) {
        assert_eq!(literal.find_all(text).next(), Some(0..text.len()));
    }
    let expr = format!("event.command.matches({})", serde_json::Value::from(source));
    if let Some(rule) = picket_fuzz::cel_rule(&expr) {
        picket_fuzz::compiled_agrees(rule, Dfas::Built, &[picket_fuzz::command("Bash", text)]);
    }
});
