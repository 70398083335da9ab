//! The condition parser, against a model of it.

use fastrand::Rng;
use picket_event::EventType;

use crate::{HEAD, condition, documents, holds, prompt, text};

const SELECTIONS: &str = "sel_a: [A], sel_b: [B], c_x: [C], _d: [D]";

/// A condition with only the parentheses that it needs inside one of precedence `outer`, and a bit
/// for each set of true selections under which it holds.
fn generate(rng: &mut Rng, depth: u8, outer: u8) -> (String, u16) {
    let [a, b, c, d] = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00];
    let leaves = [
        ("sel_a", a),
        ("sel_b", b),
        ("c_x", c),
        ("_d", d),
        ("1 of sel_*", a | b),
        ("ALL OF s*_*", a & b),
        ("1 of *_x", c),
        ("1 of them", a | b | c),
        ("all of them", a & b & c),
    ];
    let precedence = if depth == 0 { 3 } else { rng.u8(..4) };
    let mut part = || generate(rng, depth.saturating_sub(1), precedence);
    let (text, truth) = match precedence {
        0 | 1 => {
            let ((left, first), (right, second)) = (part(), part());
            if precedence == 0 {
                (format!("{left} or {right}"), first | second)
            } else {
                (format!("{left} And {right}"), first & second)
            }
        }
        2 => {
            let (inner, truth) = part();
            (format!("not {inner}"), !truth)
        }
        _ => {
            let (text, truth) = leaves[rng.usize(..leaves.len())];
            (text.into(), truth)
        }
    };
    (if precedence < outer { format!("({text})") } else { text }, truth)
}

#[test]
fn any_condition_means_what_its_precedence_says() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let (text, truth) = generate(&mut rng, 4, 0);
        let expr = condition(&format!("{{{SELECTIONS}, condition: '{text}'}}"));
        for set in 0..16 {
            let letters = "abcd".chars().enumerate().filter(|(at, _)| set >> at & 1 == 1);
            let content: String = letters.map(|(_, letter)| letter).collect();
            assert_eq!(
                holds(&expr, &prompt(&content)),
                truth >> set & 1 == 1,
                "{text} on {content}"
            );
        }
    }
}

#[test]
fn any_words_load_or_fail_with_a_place() {
    let words =
        ["sel_a ", "not ", "and ", "or ", "(", ")", "1 ", "all ", "of ", "*", "é", "|", "them "];
    let mut rng = Rng::with_seed(2);
    for _ in 0..3_000 {
        let file = format!(
            "{HEAD}detection: {{{SELECTIONS}, condition: '{}'}}",
            text(&mut rng, &words, 8)
        );
        let document = &documents(&file)[0];
        let has_error = document.diagnostics.iter().any(picket_expr::Diagnostic::is_error);
        assert_eq!(document.has_failed(), has_error, "{file}");
        assert!(
            document.diagnostics.iter().all(|it| file.get(it.span.clone()).is_some()),
            "{file}"
        );
    }
}

#[test]
fn depth_and_size_are_bounded() {
    let values = vec!["x"; 2_000].join(", ");
    for (condition, code) in
        [("(".repeat(100_000), "too-deep"), (vec!["a"; 2_000].join(" or "), "too-large")]
    {
        let file = format!("{HEAD}detection: {{a: [{values}], condition: '{condition}'}}");
        assert_eq!(documents(&file)[0].diagnostics[0].code, code);
    }
}

/// Sources build only the events that some rule is about.
#[test]
fn a_rule_that_names_its_context_is_about_no_other() {
    for field in ["context_type: Tool_Input", "event_type: tool_call"] {
        let types = picket_expr::event_types(&condition(&format!("{{call: {{{field}}}}}")));
        let asked = [EventType::CommandExec, EventType::LlmReasoning, EventType::ToolResult];
        assert_eq!(asked.map(|it| types.contains(it)), [true, false, false], "{field}");
    }
}
