//! Flattens trees into a [`Program`]; start at [`Builder`].

use picket_event::{EventType, EventTypes, Field, SourceType};
use rustc_hash::FxHashMap;

use super::patterns::{Dfas, StoredPattern};
use super::{Condition, Node, Plan, Program};
use crate::filter::need::Known;
use crate::filter::{Circuit, Gate};
use crate::pool::{Pool, Run, index};
use crate::{
    Appendix, Aspect, Expr, ExprKind, Function, Input, Literal, Loop, Pattern, View, reach,
};

/// The conditions of a program that is being compiled.
#[derive(Debug, Default)]
pub struct Builder {
    conditions: Vec<Added>,
    circuit: Circuit,
    /// The gates that nodes ask about.
    asked: Vec<Gate>,
    fields: u64,
    views: u8,
    nodes: Vec<Node>,
    node_numbers: FxHashMap<Node, u32>,
    lists: Pool<u32>,
    text: Pool<u8>,
    bytes: Pool<u8>,
    patterns: Vec<Pattern>,
    pattern_numbers: FxHashMap<String, u32>,
}

#[derive(Debug)]
struct Added {
    condition: Condition,
    gate: Gate,
    domains: u128,
}

impl Builder {
    /// Adds a condition, and gives its number.
    pub fn add(&mut self, expr: &Expr) -> u32 {
        let asked_before = self.asked.len();
        let (node, known) = self.lower(expr, true, &mut Vec::new());
        let gates = self.asked[asked_before..].iter().chain([&known.if_true]);
        let domains = gates.fold(0, |set, gate| set | self.circuit.domains(*gate));
        let types =
            std::array::from_fn(|at| reach::event_types_from(expr, SourceType::ALL[at]).bits());
        let condition = Condition { node, types };
        self.conditions.push(Added { condition, gate: known.if_true, domains });
        index(self.conditions.len() - 1)
    }

    /// The program, whose DFAs are added to `appendix`.
    pub fn finish(mut self, dfas: Dfas, appendix: &mut Appendix) -> Program {
        let situations = SourceType::ALL
            .iter()
            .flat_map(|source| EventType::ALL.iter().map(move |event_type| (*source, *event_type)));
        let plans = situations.map(|(source, event_type)| self.plan(source, event_type)).collect();
        let sources = self.patterns.iter().map(|it| self.text.intern(it.source().as_bytes()));
        let patterns = StoredPattern::all(&self.patterns, sources, dfas, appendix);
        let gates: Vec<_> = self.conditions.iter().map(|added| added.gate).collect();
        Program {
            conditions: self.conditions.into_iter().map(|added| added.condition).collect(),
            plans,
            filter: self.circuit.finish(&gates, &self.asked),
            fields: self.fields,
            views: self.views,
            nodes: self.nodes,
            lists: self.lists.items,
            text: String::from_utf8_lossy(&self.text.items).into_owned(),
            bytes: self.bytes.items,
            patterns,
        }
    }

    fn plan(&mut self, source: SourceType, event_type: EventType) -> Plan {
        let (mut is_wanted, mut domains, mut unfiltered) = (false, 0, Vec::new());
        for (number, added) in self.conditions.iter().enumerate() {
            if EventTypes::from_bits(added.condition.types[source as usize]).contains(event_type) {
                is_wanted = true;
                domains |= added.domains;
                unfiltered.extend((added.gate == Gate::ALWAYS).then_some(index(number)));
            }
        }
        Plan { is_wanted, domains, unfiltered: self.lists.intern(&unfiltered) }
    }

    /// `only_truth_counts` where it makes no difference to a match whether `expr` fails or is false.
    fn lower(
        &mut self,
        expr: &Expr,
        only_truth_counts: bool,
        scope: &mut Vec<Known>,
    ) -> (u32, Known) {
        let (depth, mut nodes, mut parts) = (scope.len(), Vec::new(), Vec::new());
        for (place, child) in expr.children().iter().enumerate() {
            let only_truth_counts = only_truth_counts && passes_truth_on(&expr.kind, place);
            let (mut node, known) = self.lower(child, only_truth_counts, scope);
            match expr.kind {
                ExprKind::Loop(..) if place == 0 => scope.push(known.item()),
                ExprKind::Bind(_) if place == 0 => scope.push(known),
                // The operands of `&&` need no guard: its own gate is open only if theirs are.
                ExprKind::Or(_) if only_truth_counts && known.if_true != Gate::ALWAYS => {
                    let gate = self.ask(known.if_true);
                    node = self.node(Node::Guard { gate, node });
                }
                _ => {}
            }
            nodes.push(node);
            parts.push(known);
        }
        scope.truncate(depth);
        let known = Known::of(expr, &parts, scope, &mut self.circuit);
        let mut node = self.flatten(expr, &nodes, known);
        // Under `not` too, a long text is then neither lowered nor searched once for each value.
        if !only_truth_counts && is_plain_search(expr) && known.if_true != Gate::ALWAYS {
            node = Node::Guard { gate: self.ask(known.if_true), node: self.node(node) };
        }
        (self.node(node), known)
    }

    fn flatten(&mut self, expr: &Expr, nodes: &[u32], known: Known) -> Node {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Read(Input::Field(field)) => Node::Field(self.field(*field)),
            ExprKind::Read(Input::View(view)) => Node::View(self.view(*view)),
            ExprKind::Read(Input::Attribute(name)) => Node::Attribute(self.text(name)),
            ExprKind::Present(Input::Field(field)) => Node::HasField(self.field(*field)),
            ExprKind::Present(Input::View(view)) => Node::HasView(self.view(*view)),
            ExprKind::Present(Input::Attribute(name)) => Node::HasAttribute(self.text(name)),
            ExprKind::Read(Input::Aspect(aspect)) => Node::Aspect(self.aspect(*aspect)),
            ExprKind::Read(Input::Lowered(aspect)) => Node::Lowered(self.aspect(*aspect)),
            ExprKind::Present(Input::Aspect(aspect) | Input::Lowered(aspect)) => {
                Node::HasAspect(self.aspect(*aspect))
            }
            ExprKind::Variable(variable) => Node::Variable(*variable),
            ExprKind::Member(_, member) => Node::Member(*member as u8, nodes[0]),
            ExprKind::List(_) => Node::List(self.lists.intern(nodes)),
            ExprKind::Map(_) => Node::Map(self.lists.intern(nodes)),
            ExprKind::Not(_) => Node::Not(nodes[0]),
            ExprKind::And(_) => Node::And(self.lists.intern(nodes)),
            ExprKind::Or(_) => Node::Or(self.lists.intern(nodes)),
            ExprKind::If(_) => Node::If(nodes[0], nodes[1], nodes[2]),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, nodes),
            ExprKind::Matches(_, pattern) => {
                let (pattern, gate) = (self.pattern(pattern), self.ask(known.if_true));
                Node::Matches { subject: nodes[0], pattern, gate }
            }
            ExprKind::Loop(kind, _) => Node::Loop(*kind as u8, nodes[0], nodes[1]),
            ExprKind::Bind(_) => Node::Bind(nodes[0], nodes[1]),
            ExprKind::Named(..) => self.nodes[nodes[0] as usize],
        }
    }

    fn call(&mut self, function: Function, arguments: &[Expr], nodes: &[u32]) -> Node {
        let is_text = |expr: &Expr| expr.as_text().is_some();
        match (function, arguments, nodes) {
            (Function::Equal | Function::NotEqual, [_, right], &[subject, text])
                if is_text(right) =>
            {
                let equal = Node::IsOneOf { subject, texts: self.lists.intern(&[text]) };
                if function == Function::Equal { equal } else { Node::Not(self.node(equal)) }
            }
            (Function::In, [_, right], &[subject, list])
                if let Node::List(texts) = self.nodes[list as usize]
                    && right.children().iter().all(is_text) =>
            {
                Node::IsOneOf { subject, texts }
            }
            _ => Node::Call(function as u8, self.lists.intern(nodes)),
        }
    }

    fn literal(&mut self, literal: &Literal) -> Node {
        match literal {
            Literal::Null => Node::Null,
            Literal::Bool(value) => Node::Bool(*value),
            Literal::Int(value) => Node::Int(*value),
            Literal::Uint(value) => Node::Uint(*value),
            Literal::Double(value) => Node::Double(value.to_bits()),
            Literal::Text(value) => Node::Text(self.text(value)),
            Literal::Bytes(value) => Node::Bytes(self.bytes.intern(value)),
            Literal::Type(kind) => Node::Type(*kind as u8),
        }
    }

    fn node(&mut self, node: Node) -> u32 {
        *self.node_numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            index(self.nodes.len() - 1)
        })
    }

    fn pattern(&mut self, pattern: &Pattern) -> u32 {
        *self.pattern_numbers.entry(pattern.source().to_owned()).or_insert_with(|| {
            self.patterns.push(pattern.clone());
            index(self.patterns.len() - 1)
        })
    }

    fn text(&mut self, text: &str) -> Run {
        self.text.intern(text.as_bytes())
    }

    fn field(&mut self, field: Field) -> u8 {
        self.fields |= 1 << field as u8;
        field as u8
    }

    fn aspect(&mut self, aspect: Aspect) -> u8 {
        for field in aspect.sources() {
            self.field(*field);
        }
        aspect as u8
    }

    fn view(&mut self, view: View) -> u8 {
        self.views |= 1 << view as u8;
        view as u8
    }

    fn ask(&mut self, gate: Gate) -> u32 {
        self.asked.push(gate);
        gate.0
    }
}

/// Whether taking a failure of this child for false can never make its parent true.
fn passes_truth_on(parent: &ExprKind, place: usize) -> bool {
    match parent {
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Named(..) => true,
        ExprKind::Loop(Loop::Exists | Loop::All, _) | ExprKind::Bind(_) | ExprKind::If(_) => {
            place > 0
        }
        _ => false,
    }
}

/// Whether it looks for a literal in a text that can be read unless the filter has stepped aside.
fn is_plain_search(expr: &Expr) -> bool {
    use Function::{Contains, EndsWith, LowerAscii, StartsWith};
    let (ExprKind::Call(Contains | StartsWith | EndsWith, _), [subject, part]) =
        (&expr.kind, expr.children())
    else {
        return false;
    };
    let subject = match (&subject.kind, subject.children()) {
        (ExprKind::Call(LowerAscii, _), [written]) => written,
        _ => subject,
    };
    let ExprKind::Read(input) = &subject.kind else { return false };
    part.as_text().is_some()
        && matches!(input, Input::Aspect(_) | Input::Lowered(_) | Input::Attribute(_))
}
