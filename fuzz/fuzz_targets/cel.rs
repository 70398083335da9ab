//! A CEL expression: read, compiled, and run by both evaluators.

#![no_main]

use picket_expr::{Dfas, Expr};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut diagnostics = Vec::new();
    let expr = picket_cel::compile(text, &mut diagnostics);
    let nodes = expr.iter().flat_map(Expr::walk).map(|node| &node.span);
    for span in nodes.chain(diagnostics.iter().map(|diagnostic| &diagnostic.span)) {
        assert!(text.get(span.clone()).is_some(), "{span:?}");
    }
    if let Some(rule) = expr.and_then(|_| picket_fuzz::cel_rule(text)) {
        picket_fuzz::compiled_agrees(rule, Dfas::Skipped, &picket_fuzz::events(text));
    }
});
