//! PowerShell's script blocks and functions; start at [`keep`] and [`run`].
//!
//! A block is a value, and so may be stored and run later or never. A gap stands for it.

use std::sync::Arc;

use picket_shell::Span;
use picket_shell::windows::{Bracket, Form, List, Part, PartKind, Statement};

use super::powershell::statements;
use super::variable::key;
use super::{NOTHING, Output, each, expression, join, value_of};
use crate::Call;
use crate::scope::{Binding, Changes, Name};
use crate::value::{Arg, ITEM, Stream, UNKNOWN};
use crate::world::World;

#[derive(Clone, Copy)]
pub(super) struct Block<'t> {
    text: &'t str,
    list: List<'t>,
    /// The first walk is paid for by the text itself.
    is_walked: bool,
}

/// The value of the block written as `text`.
pub(super) fn keep<'t>(
    world: &mut World<'t>,
    text: &'t str,
    list: List<'t>,
    span: &Span,
) -> &'t str {
    let gap = world.unknown(text, &[]);
    match gap.chars().next().filter(|_| gap != UNKNOWN) {
        Some(mark) => _ = world.windows.blocks.insert(mark, Block { text, list, is_walked: false }),
        // It could not be found again.
        None => _ = statements(world, list, span),
    }
    gap
}

/// The source of the block that `value` stands for, if it does.
pub(super) fn text<'t>(world: &World<'t>, value: &str) -> Option<&'t str> {
    world.windows.blocks.get(&value.chars().next()?).map(|block| block.text)
}

pub(super) fn is_block(world: &World<'_>, value: &str) -> bool {
    text(world, value).is_some()
}

/// Whether `value` is a block that is true of anything.
pub(super) fn is_always_true(world: &World<'_>, value: &str) -> bool {
    let test = text(world, value).map(|text| text.trim_matches(['{', '}', ' ']));
    test.is_some_and(|test| ["$true", "1", "$_"].iter().any(|it| it.eq_ignore_ascii_case(test)))
}

/// Runs the block that `value` stands for, in the current scope.
pub(super) fn run<'t>(world: &mut World<'t>, value: &Arg<'t>, arguments: &[Arg<'t>]) -> Stream<'t> {
    let Some(block) = value.text.chars().next().and_then(|it| world.windows.blocks.get_mut(&it))
    else {
        return NOTHING;
    };
    let Block { text, list, is_walked } =
        std::mem::replace(block, Block { is_walked: true, ..*block });
    if is_walked && !world.spend(text.len(), &value.span) {
        return Stream::default();
    }
    body(world, &[], list, arguments, &value.span)
}

/// Runs the block once for each item of `input`, as `$_`.
pub(super) fn run_for_each<'t>(
    world: &mut World<'t>,
    value: &Arg<'t>,
    input: Stream<'t>,
) -> Stream<'t> {
    let all = value_of(world, input, "$_", &value.span);
    each(world, "$_", &all, 0, |world| run(world, value, &[]))
}

/// Runs `walk` in a scope of its own, which only the environment and the working folder outlast.
pub(super) fn scoped<'t>(
    world: &mut World<'t>,
    walk: impl FnOnce(&mut World<'t>) -> Stream<'t>,
) -> Stream<'t> {
    let (mark, mut changes) = (world.scope.mark(), Changes::new());
    let output = walk(world);
    world.scope.end_branch(mark, &mut changes);
    for (name, binding) in changes.into_iter().filter(|change| change.1.is_exported) {
        world.scope.set(name, binding);
    }
    output
}

/// Calls the function `name`. Any of its definitions may be the one in force.
pub(super) fn call<'t>(
    world: &mut World<'t>,
    name: &'t str,
    words: &[Arg<'t>],
    call: &Arc<Call>,
    input: Stream<'t>,
) -> Stream<'t> {
    let (span, mut output) = (&words[0].span, Output::default());
    let arguments =
        join(world, &words[1..].iter().map(|it| it.text).collect::<Vec<_>>(), ITEM, span);
    if !world.enter(name, arguments) {
        return Stream::default();
    }
    let piped = value_of(world, input, "$_", span);
    let mut index = 0;
    while let Some(&Statement { words: all, .. }) =
        world.windows.functions.get(name).and_then(|it| it.get(index)).copied()
        && world.spend(all.iter().map(|word| word.text.len()).sum::<usize>() + 1, span)
    {
        let find = |bracket| all.iter().find_map(|word| word.group(bracket)).unwrap_or(&[]);
        let (header, list) = (find(Bracket::Round), find(Bracket::Block));
        let stream = scoped(world, |world| {
            for key in ["$_", "$input"] {
                world.scope.set(
                    Name::Variable(key),
                    Binding { feed: piped.feed, ..Binding::of(piped.text) },
                );
            }
            body(world, header, list, &words[1..], span)
        });
        output.add(world, stream);
        index += 1;
    }
    world.leave(call, span);
    output.finish(world, span)
}

fn body<'t>(
    world: &mut World<'t>,
    header: List<'t>,
    list: List<'t>,
    arguments: &[Arg<'t>],
    span: &Span,
) -> Stream<'t> {
    let declared = list.iter().enumerate().find_map(|(index, pipeline)| match pipeline.stages {
        [Statement { form: Form::Keyword("param"), words: [list], .. }] => {
            Some((index, list.group(Bracket::Round)?))
        }
        _ => None,
    });
    let Some((index, parameters)) = declared else {
        bind(world, header, arguments, span);
        return statements(world, list, span);
    };
    statements(world, &list[..index], span);
    bind(world, parameters, arguments, span);
    statements(world, &list[index + 1..], span)
}

/// Gives each parameter its argument, by name or by position, or else its default.
pub(super) fn bind<'t>(
    world: &mut World<'t>,
    parameters: List<'t>,
    arguments: &[Arg<'t>],
    span: &Span,
) {
    let mut parts = Vec::new();
    parameters.iter().flat_map(|it| it.stages).for_each(|it| flatten(it, &mut parts, world, span));
    let mut unbound = Vec::new();
    for declaration in parts.split(|part| matches!(part.kind, PartKind::Comma)) {
        let Some((at, name)) =
            declaration.iter().enumerate().find_map(|(at, part)| match part.kind {
                PartKind::Variable(name) => Some((at, name)),
                _ => None,
            })
        else {
            continue;
        };
        let value = match &declaration[at + 1..] {
            [] => Arg::new(world.unknown(declaration[at].text, &[]), span.clone()),
            default => {
                expression::evaluate_parts(world, world.arena.alloc_slice_copy(default), span)
            }
        };
        let is_switch = declaration[..at].iter().any(|it| it.text.eq_ignore_ascii_case("[switch]"));
        let key = key(world, name);
        set(world, key, &value);
        unbound.push((key, is_switch));
    }
    if !world.spend(unbound.len() * arguments.len(), span) {
        return;
    }
    let (mut rest, mut positional) = (arguments.iter(), Vec::new());
    while let Some(argument) = rest.next() {
        let name = argument.text.strip_prefix('-').map(str::to_lowercase);
        let start = name.map(|name| ["$", &name].concat());
        let named = start.and_then(|start| unbound.iter().position(|it| it.0.starts_with(&start)));
        match named.map(|at| unbound.remove(at)) {
            Some((key, true)) => set(world, key, &argument.with("True")),
            Some((key, false)) => set(world, key, rest.next().unwrap_or(argument)),
            None => positional.push(argument),
        }
    }
    let mut positional = positional.into_iter();
    for ((key, _), argument) in unbound.into_iter().filter(|it| !it.1).zip(&mut positional) {
        set(world, key, argument);
    }
    if !arguments.is_empty() {
        let left: Vec<_> = positional.cloned().collect();
        let all = expression::joined(world, &left, ITEM, span);
        set(world, "$args", &all);
    }
}

/// The parser reads `$a = 1, $b` as one assignment, so the declarations are cut from its parts.
fn flatten<'t>(
    mut statement: &'t Statement<'t>,
    parts: &mut Vec<Part<'t>>,
    world: &mut World<'t>,
    span: &Span,
) {
    loop {
        parts.extend(statement.words.iter().flat_map(|word| word.parts));
        match statement.value {
            Some(value)
                if let [next] = value.stages
                    && !next.is_invocation() =>
            {
                statement = next;
            }
            Some(value) => {
                statements(world, std::slice::from_ref(value), span);
                return;
            }
            None => return,
        }
    }
}

fn set<'t>(world: &mut World<'t>, key: &'t str, value: &Arg<'t>) {
    world.scope.set(Name::Variable(key), Binding { feed: value.feed, ..Binding::of(value.text) });
}
