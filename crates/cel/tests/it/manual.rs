//! Holds `docs/expressions.md` to the language.

use picket_event::{EventType, Field};
use picket_expr::{Function, Loop};

const MANUAL: &str = include_str!("../../../../docs/expressions.md");

#[test]
fn every_name_is_listed() {
    let functions = Function::NAMES.iter().filter(|name| name.starts_with(char::is_alphabetic));
    for name in functions.chain(Loop::NAMES).chain(Field::NAMES).chain(EventType::NAMES) {
        let is_listed = ["`", "("].iter().any(|end| MANUAL.contains(&format!("{name}{end}")));
        assert!(is_listed, "{name}");
    }
}
