//! Tests `compile` from the outside: text in, diagnostics and values out.

mod diagnostics;
mod limits;
mod manual;
mod properties;
mod trees;
mod values;

use picket_event::{Event, EventType};
use picket_expr::{Arena, Diagnostic, Expr, Facts, Fault, Meter, Value, naive};

fn compile(source: &str) -> (Option<Expr>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let expr = picket_cel::compile(source, &mut diagnostics);
    assert_eq!(expr.is_none(), diagnostics.iter().any(Diagnostic::is_error), "{source}");
    (expr, diagnostics)
}

fn codes(source: &str) -> Vec<&'static str> {
    compile(source).1.iter().map(|diagnostic| diagnostic.code).collect()
}

/// Whether `expr` holds for the one event that all tests share.
fn holds(expr: &Expr) -> Result<bool, Fault> {
    let event = Event {
        event_type: EventType::CommandResult,
        command: "git push --force >log".into(),
        exit_code: Some(1),
        tags: vec!["tool_error".into()],
        ..Event::default()
    };
    match naive::evaluate(expr, &Facts::new(&event), &Meter::new(&Arena::new()))? {
        Value::Bool(truth) => Ok(truth),
        _ => Err(Fault::WrongType),
    }
}
