//! One command of PowerShell or cmd, and the scripts that it starts; start at [`Walk::command`].

use picket_event::{LIMITS, Text};

use super::input::{Input, ScriptText};
use super::launcher::Program;
use super::windows::Walk;
use super::{Projector, Scope};
use crate::name::program_name;
use crate::windows::{
    self, Form, Hosted, Part, PartKind, Statement, Word, hosted, parameter, what_if,
};
use crate::{Argument, Command, Dialect, Preview, Problem, Quote, Redirect, syntax};

/// Cmdlets whose `-WhatIf` the view knows.
const PREVIEWING: &str = "add-adgroupmember add-content add-localgroupmember clear-content \
    clear-disk copy-item format-volume move-item new-item out-file remove-item set-acl set-content \
    stop-process";
/// Aliases that are another program on some systems.
const READING_ALIASES: &str = "cat curl gc irm iwr type wget";
const CHANGING_ALIASES: &str =
    "ac clc copy cp cpi mi move mv ni del erase rd ri rm rmdir sc spps kill";
/// What changes how cmd reads or runs the rest.
const CONTROLLING: &str = "endlocal exit goto set setlocal start";

/// The words between two brackets or separators.
#[derive(Default)]
pub(super) struct Run<'t> {
    pub words: Vec<Word<'t>>,
    /// The invocation that starts with this run, and the stage before it.
    pub head: Option<(&'t Statement<'t>, Option<&'t Statement<'t>>)>,
    /// Those of a statement that is not an invocation.
    pub redirects: &'t [windows::Redirect<'t>],
}

impl<'t> Run<'t> {
    pub(super) fn redirects(&self) -> &'t [windows::Redirect<'t>] {
        self.head.map_or(self.redirects, |(statement, _)| statement.redirects)
    }

    /// Whether it starts with a name, and not with a value.
    pub(super) fn is_listed(&self) -> bool {
        self.words.first().is_some_and(|word| match self.head {
            Some(_) => has_literal_name(word),
            None => {
                matches!(word.parts[0].kind, PartKind::Bare | PartKind::Comma)
                    && !word.text.starts_with(|char: char| char.is_ascii_digit())
            }
        })
    }
}

impl<'t> Walk<'_, '_, 't> {
    pub(super) fn command(&mut self, run: &Run<'t>) {
        let name = run.head.and_then(|(statement, _)| statement.words.first());
        let is_block = |word: &Word<'_>| word.group(windows::Bracket::Block).is_some();
        if let Some(name) = name.filter(|it| !it.is_literal() && !is_block(it)) {
            self.projector.report(Problem::DynamicName, &name.span);
        }
        let words = if run.is_listed() { &run.words[..] } else { &[] };
        let targets = run.redirects().iter().map(|it| &it.target);
        let Some(span) = words.iter().chain(targets.clone()).next().map(|it| &it.span) else {
            return;
        };
        let id = self.projector.next_id();
        let mut command =
            Command { dialect: self.dialect, ..self.projector.blank_command(id, self.scope()) };
        if let Some(word) = words.first() {
            command.name = self.projector.windows_name(word);
        }
        if let Some((statement, _)) = run.head {
            self.classify(&mut command, statement);
        }
        if words.len().max(run.redirects().len()) > LIMITS.shell_list_items {
            self.projector.report(Problem::TooManyItems, span);
            command.preview = Preview::Uncertain;
        }
        let projector = &mut *self.projector;
        let arguments = words.iter().take(LIMITS.shell_list_items);
        command.arguments = arguments.map(|it| projector.windows_argument(it)).collect();
        for windows::Redirect { fd, op, target } in
            run.redirects().iter().take(LIMITS.shell_list_items)
        {
            let target = projector.windows_argument(target);
            command.redirects.push(Redirect { fd: *fd, op: *op, target });
        }
        let mut parts = words.iter().chain(targets).flat_map(Word::leaves);
        if parts.clone().any(|part| is_expansion(part) || part.text == "--%") {
            projector.gate("a word that is expanded at run time");
        } else if self.dialect == Dialect::Cmd && parts.any(|it| it.text.starts_with('^')) {
            projector.gate("a caret");
        }
        if command.arguments.iter().any(|argument| argument.expands) {
            projector.gate("a here-string");
        }
        let name = command.name.clone();
        if projector.push(command, span)
            && let Some((statement, source)) = run.head
        {
            self.launch(&name, statement, source, id);
        }
    }

    /// Works out what the name and `-WhatIf` mean for the command and the static gate.
    fn classify(&mut self, command: &mut Command<'_>, statement: &Statement<'t>) {
        let is_in = |names: &str| names.split(' ').any(|name| name == command.name);
        if self.dialect == Dialect::Cmd {
            if is_in(CONTROLLING) {
                self.projector.gate("a command that controls cmd");
            }
            return;
        }
        let Some((executable, arguments)) = statement.words.split_first() else { return };
        let is_function = self.functions.contains(&*command.name);
        // A path or a suffix makes it a program, and only a module of Microsoft's makes a cmdlet.
        let path = executable.unquoted(self.projector.arena).to_ascii_lowercase();
        let is_bare = path == command.name;
        let is_qualified = path.strip_suffix(&*command.name).is_some_and(|module| {
            module.starts_with("microsoft.powershell.")
                || matches!(module, "storage\\" | "activedirectory\\")
        });
        if is_bare && (is_in(READING_ALIASES) || is_in(CHANGING_ALIASES)) {
            self.projector.gate("an alias");
        }
        let preview = match what_if(arguments).unwrap_or(self.preference) {
            Preview::Normal => Preview::Normal,
            _ if is_function || (is_bare && is_in(CHANGING_ALIASES)) => Preview::Uncertain,
            asked if is_in(PREVIEWING) && (is_bare || is_qualified) => asked,
            _ => Preview::Normal,
        };
        if preview != Preview::Normal {
            self.projector.gate("a preview");
        }
        command.preview = preview;
        command.function_call = is_function;
        command.recursive = self.enclosing.iter().any(|name| *name == command.name);
    }

    fn launch(
        &mut self,
        name: &str,
        statement: &'t Statement<'t>,
        source: Option<&'t Statement<'t>>,
        id: u32,
    ) {
        let evaluates =
            self.dialect == Dialect::PowerShell && matches!(name, "invoke-expression" | "iex");
        let (projector, piped) = (&mut *self.projector, source.and_then(printed));
        if evaluates {
            let mut values = statement.words[1..].iter().filter(|it| parameter(it).is_none());
            let Some(word) = values.next().or(piped) else {
                return projector.report(Problem::DynamicScript, &statement.span);
            };
            let script = ScriptText::of(&projector.as_posix(word, false), projector.arena);
            projector.inline_in(Dialect::PowerShell, &script, &[], Scope::default());
        } else if let Some(dialect) = Dialect::of_shell(name) {
            let keeps_quotes = self.dialect == Dialect::Cmd && dialect == Dialect::Cmd;
            // A block is listed where it stands, and `--%` is not passed on.
            let rest = statement.words[1..].iter().take_while(|it| !it.text.starts_with('{'));
            let words = statement.words[..1].iter().chain(rest.filter(|it| it.text != "--%"));
            let words: Vec<_> = words.map(|it| projector.as_posix(it, keeps_quotes)).collect();
            let arena = projector.arena;
            let input = piped.map(|it| Input::Word(arena.alloc(projector.as_posix(it, false))));
            let scope = Scope { input: input.unwrap_or_default(), ..Scope::default() };
            let words = arena.alloc_slice_fill_iter(words);
            projector.launch(Program::Shell(dialect), words, id, scope, false);
        }
    }
}

impl<'a, 't> Projector<'a, 't> {
    /// Lists the script that PowerShell or cmd, which `words` start with, is given.
    pub(super) fn windows_shell(
        &mut self,
        dialect: Dialect,
        words: &'t [syntax::Word<'t>],
        scope: Scope<'t>,
    ) {
        let arguments: Vec<_> = words[1..].iter().map(|it| it.unquoted(self.arena)).collect();
        match hosted(dialect, &arguments) {
            Hosted::Script { first, text, .. } => {
                let (own, rest) = words.split_at(first + 1);
                // Text that is still a slice of the source keeps its own spans.
                let same = arguments.get(first).filter(|it| **it == text).copied();
                let script = ScriptText {
                    text: same.unwrap_or_else(|| self.arena.alloc_str(&text)),
                    is_literal: rest.iter().all(syntax::Word::is_literal),
                    span: rest[0].span.start..words[words.len() - 1].span.end,
                };
                self.inline_in(dialect, &script, own, scope);
            }
            Hosted::Input => {
                if let Some(script) = scope.input.text(self.arena) {
                    self.inline_in(dialect, &script, words, Scope::default());
                }
            }
            Hosted::Unreadable(index) => {
                self.report(Problem::UnknownOption("powershell"), &words[index + 1].span);
            }
            Hosted::File(_) | Hosted::Nothing => {}
        }
    }

    pub(super) fn windows_name(&self, word: &Word<'t>) -> Text<'a> {
        match program_name(word.unquoted(self.arena)) {
            Text::Borrowed(name) => self.keep(name),
            Text::Owned(name) => name.into(),
        }
    }

    fn windows_argument(&self, word: &Word<'t>) -> Argument<'a> {
        let (source, span) = (self.keep(word.text), word.span.clone());
        if let Some(value) = here_string(word) {
            let (value, quote) = (value.into(), Quote::Mixed);
            return Argument { value, source, quote, expands: true, span, ..Argument::default() };
        }
        let quoting = |part: &Part<'_>| match part.kind {
            PartKind::Verbatim(_) => Quote::Single,
            PartKind::Double(_) => Quote::Double,
            _ => Quote::None,
        };
        let quote =
            word.parts.iter().map(quoting).reduce(|a, b| if a == b { a } else { Quote::Mixed });
        let value = match word.parts.last() {
            // A piece that ends at `$(` or `@(`.
            Some(Part { kind: PartKind::Group(..), text }) if !word.text.ends_with(text) => {
                let before = Word { parts: &word.parts[..word.parts.len() - 1], ..word.clone() };
                [before.joined(self.arena, spelling), &text[..1]].concat().into()
            }
            _ => self.keep(word.joined(self.arena, spelling)),
        };
        Argument {
            value,
            source,
            quote: quote.unwrap_or_default(),
            expands: word.leaves().enumerate().any(|(index, part)| {
                is_expansion(part) && (index == 0 || !part.text.starts_with('@'))
            }),
            subcommands: Vec::new(),
            span,
        }
    }

    /// `word` for the code that follows shells, which reads the POSIX tree.
    fn as_posix(&self, word: &Word<'t>, keeps_quotes: bool) -> syntax::Word<'t> {
        let text =
            if keeps_quotes { word.passed_on(self.arena) } else { word.unquoted(self.arena) };
        let part = if word.is_literal() {
            syntax::Part::Verbatim(text)
        } else {
            let kind = syntax::ExpansionKind::Parameter(&[]);
            syntax::Part::Expansion(self.arena.alloc(syntax::Expansion { text, kind }))
        };
        syntax::Word { text: word.text, parts: self.arena.alloc([part]), span: word.span.clone() }
    }
}

/// The view drops the backtick of `` `n `` and keeps the letter.
fn spelling<'t>(part: &Part<'t>) -> &'t str {
    match part.kind {
        PartKind::Escape(_) => part.text.strip_prefix('`').unwrap_or(part.unquoted()),
        _ => part.unquoted(),
    }
}

/// Whether the word ends in a known file name, as `$tools\git.exe` does.
fn has_literal_name(word: &Word<'_>) -> bool {
    let is_known = |is_known, part: &Part<'_>| {
        !is_expansion(part) && (is_known || part.unquoted().contains(['/', '\\']))
    };
    word.leaves().fold(true, is_known)
}

/// The view keeps the `@` signs and line breaks around a here-string's text.
fn here_string(word: &Word<'_>) -> Option<String> {
    let [Part { kind: PartKind::Verbatim(_) | PartKind::Double(_), text }] = word.parts else {
        return None;
    };
    let mut inner = text.strip_prefix('@')?.strip_suffix('@')?.chars();
    inner.next().and(inner.next_back())?;
    Some(["@", inner.as_str(), "@"].concat())
}

fn is_expansion(part: &Part<'_>) -> bool {
    matches!(part.kind, PartKind::Variable(_) | PartKind::Splat(_) | PartKind::Group(..))
        && !part.is_constant()
}

/// The one string that a stage prints, if that is all it does.
fn printed<'t>(stage: &'t Statement<'t>) -> Option<&'t Word<'t>> {
    let prints =
        |name: &str| ["echo", "write-output"].iter().any(|it| it.eq_ignore_ascii_case(name));
    let word = match (&stage.form, stage.words) {
        (Form::Expression, [word]) => word,
        (Form::Command, [name, word]) if prints(name.text) => word,
        _ => return None,
    };
    let is_text = |part: &Part<'_>| !matches!(part.kind, PartKind::Group(..));
    word.parts.iter().all(is_text).then_some(word)
}
