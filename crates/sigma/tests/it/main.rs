//! Sigma documents, as their authors write them.

#![cfg(test)]

mod conditions;
mod diagnostics;
mod values;

use picket_event::{Event, EventType};
use picket_expr::{Arena, Expr, Facts, Meter, Value, naive};
use picket_sigma::Document;

const HEAD: &str = "title: Test\nlevel: low\nlogsource: {product: ai_agent, category: all}\n";

/// The documents of a file, once they are linked.
fn documents(text: &str) -> Vec<Document> {
    let mut documents = picket_sigma::read(text).expect(text);
    picket_sigma::link(&mut documents);
    documents
}

/// The condition of a rule with this detection, which is in YAML's flow style.
fn condition(detection: &str) -> Expr {
    let mut documents = picket_sigma::read(&format!("{HEAD}detection: {detection}")).unwrap();
    let linked = picket_sigma::link(&mut documents).remove(0);
    linked
        .unwrap_or_else(|| panic!("{detection}: {:?}", documents[0].diagnostics))
        .tests
        .remove(0)
        .event
}

fn holds(condition: &Expr, event: &Event<'_>) -> bool {
    let (arena, facts) = (Arena::new(), Facts::new(event));
    matches!(naive::evaluate(condition, &facts, &Meter::new(&arena)).unwrap(), Value::Bool(true))
}

fn prompt(text: &str) -> Event<'_> {
    let mut event = Event { event_type: EventType::PromptUser, ..Event::default() };
    event.set_message(text.into());
    event
}

/// Up to `most` of the pieces.
fn text(rng: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}
