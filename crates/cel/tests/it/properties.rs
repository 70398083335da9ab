//! What holds for any expression, tried on generated ones.

use fastrand::Rng;
use picket_expr::{Expr, ExprKind, Fault, Function, Span};

use crate::{compile, holds, trees};

const RUNS: u64 = 2000;

/// Every node without its place. With the count of its children, the order fixes the tree.
fn outline(expr: &Expr) -> Vec<String> {
    let node = |expr: &Expr| match &expr.kind {
        leaf if expr.children().is_empty() => format!("{leaf:?}"),
        ExprKind::Call(function, arguments) => format!("{function}/{}", arguments.len()),
        ExprKind::Loop(kind, _) => kind.to_string(),
        ExprKind::Member(_, member) => member.to_string(),
        other => format!("{:?}/{}", std::mem::discriminant(other), expr.children().len()),
    };
    expr.walk().map(node).collect()
}

/// Puts literals that are added to a list into it, as the compiler does.
fn join_lists(expr: &mut Expr) {
    expr.children_mut().iter_mut().for_each(join_lists);
    if let ExprKind::Call(Function::Add, sides) = &expr.kind
        && let (ExprKind::List(items), ExprKind::List(more)) = (&sides[0].kind, &sides[1].kind)
        && more.iter().all(|item| matches!(item.kind, ExprKind::Literal(_)))
    {
        expr.kind = ExprKind::List([&items[..], more].concat());
    }
}

fn is_within(inner: &Span, outer: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

#[test]
fn a_printed_tree_is_read_back_and_meets_no_wrong_type() {
    let mut with_a_value = 0;
    for seed in 0..RUNS {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = trees::condition(rng);
        let source = trees::print(&tree, rng);
        join_lists(&mut tree);
        let (expr, diagnostics) = compile(&source);
        let expr = expr.unwrap_or_else(|| panic!("{source}\n{diagnostics:?}"));
        assert_eq!(outline(&expr), outline(&tree), "{source}");
        for parent in expr.walk() {
            assert!(parent.children().iter().all(|child| is_within(&child.span, &parent.span)));
        }
        let value = holds(&expr);
        assert_ne!(value, Err(Fault::WrongType), "{source}");
        with_a_value += u64::from(value.is_ok());
    }
    assert!(with_a_value > RUNS / 3, "{with_a_value}");
}

#[test]
fn mutated_input_gives_spans_inside_the_source() {
    let splices: Vec<_> =
        "( ) [ ] { } . , : ? ! - = & ` ' \" ''' r' b' \\ \\u \\x // \n \r é 🦀 \u{feff} \
        0x 1e 9u not and if event has( dyn( cel.bind( .map( .matches('é(\\b .matches('[é-a]')"
            .split(' ')
            .collect();
    let cases = [include_str!("cases/patterns.cel"), include_str!("cases/warnings.cel")].concat();
    let cases: Vec<_> = cases.split("\n\n").collect();
    for seed in 0..RUNS * 10 {
        let rng = &mut Rng::with_seed(seed);
        let mut source = match rng.u8(..4) {
            0 => trees::print(&trees::condition(rng), rng),
            _ => cases[rng.usize(..cases.len())].to_owned(),
        };
        for _ in 0..rng.u8(1..4) {
            let start = source.floor_char_boundary(rng.usize(..=source.len()));
            let end = source.floor_char_boundary(start + rng.usize(..4).pow(2));
            source.replace_range(start..end, splices[rng.usize(..splices.len())]);
        }
        let (expr, diagnostics) = compile(&source);
        let nodes = expr.iter().flat_map(Expr::walk).map(|node| &node.span);
        for span in nodes.chain(diagnostics.iter().map(|diagnostic| &diagnostic.span)) {
            assert!(source.get(span.clone()).is_some(), "{span:?} in {source}");
        }
    }
}

/// A value of every type. The first few are also tried in calls with many arguments.
const SAMPLES: &[&str] = &[
    "'1'",
    "1",
    "['a']",
    "timestamp(0)",
    "true",
    "1u",
    "1.0",
    "b'1'",
    "null",
    "int",
    "[1]",
    "[[1]]",
    "{'1': 1}",
    "duration('1s')",
    "shell_commands[0]",
];

/// Every way in which `function` might be written with these arguments.
fn spellings(function: Function, arguments: &[String]) -> Vec<String> {
    use Function as F;
    let is_named = function.as_str().starts_with(char::is_alphabetic);
    match (function, arguments) {
        (F::Index, [list, key]) if list.contains("['a']") => vec![format!("{list}[{key}]")],
        (F::Negate, [one]) => vec![format!("-{one}")],
        // These are also refused where they would give false, or index a record by name.
        (F::Equal | F::NotEqual | F::In | F::InNetwork | F::Has | F::Index | F::Negate, _) => {
            vec![]
        }
        (_, [first, rest @ ..]) if is_named => vec![
            format!("{function}({})", arguments.join(", ")),
            format!("{first}.{function}({})", rest.join(", ")),
        ],
        (_, [left, right]) => vec![format!("{left} {function} {right}")],
        _ => vec![],
    }
}

#[test]
fn a_refused_call_would_fail_and_an_accepted_one_meets_no_wrong_type() {
    let condition = |call: &str| compile(&format!("type({call}) == null_type")).0;
    let mut calls = 0;
    for (&function, count) in Function::ALL.iter().flat_map(|it| (1..=4).map(move |n| (it, n))) {
        let samples = if count <= 2 { SAMPLES } else { &SAMPLES[..3] };
        for number in 0..samples.len().pow(count) {
            let sample = |place| samples[number / samples.len().pow(place) % samples.len()];
            let spell = |wrap: &str| {
                let arguments = (0..count).map(|place| format!("{wrap}({})", sample(place)));
                spellings(function, &arguments.collect::<Vec<_>>())
            };
            for (typed, untyped) in spell("").iter().zip(spell("dyn")) {
                let Some(unchecked) = condition(&untyped) else { continue };
                match condition(typed) {
                    Some(checked) => assert_ne!(holds(&checked), Err(Fault::WrongType), "{typed}"),
                    None => assert!(holds(&unchecked).is_err(), "{typed}"),
                }
                calls += 1;
            }
        }
    }
    assert!(calls > 5000, "{calls}");
}
