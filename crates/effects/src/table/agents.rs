//! The command lines of coding agents, and Picket's own.
//!
//! A prompt is text, so an agent's row mostly says which options take a value.

use super::Role::{Append, Folder, Preview, Read, Text, Write};
use super::{Program, Style, program};
use crate::Kind;
use crate::run::Run;
use crate::value::Arg;

const HELP: (&str, super::Role) = ("-h", Preview);

pub(super) const PROGRAMS: &[Program] = &[
    program("claude").options(&[
        (
            "-p|--print -c|--continue --permission-mode: --settings: --setting-sources: --model: \
                --allowedTools|--allowed-tools: --disallowedTools|--disallowed-tools: --tools: \
                --system-prompt: --append-system-prompt: --output-format: --input-format: --add-dir: \
                --mcp-config: --agents: --max-turns:",
            Text,
        ),
        ("--system-prompt-file: --append-system-prompt-file:", Read),
        ("-h -v", Preview),
    ]),
    program("codex")
        .options(&[
            (
                "--dangerously-bypass-approvals-and-sandbox|--yolo -s|--sandbox: -m|--model: \
                    -a|--ask-for-approval: -c|--config: -p|--profile: --enable: --disable: --add-dir:",
                Text,
            ),
            ("-C|--cd:", Folder),
            ("-i|--image:", Read),
            ("-o|--output-last-message:", Write),
            ("-h -V", Preview),
        ])
        // Anything else is a prompt.
        .operands(&[Text])
        .subcommands(&[program("exec|e"), program("features").subcommands(&[program("disable")])]),
    program("gemini|qwen").options(&[
        (
            "-y|--yolo --approval-mode: -p|--prompt: -i|--prompt-interactive: -m|--model: \
                --allowed-tools:",
            Text,
        ),
        ("-h -v", Preview),
    ]),
    program("copilot").options(&[("-p|--prompt: --allow-tool: --deny-tool: --model:", Text), HELP]),
    program("cursor-agent").options(&[("-f|--force -p|--print --model:", Text), HELP]),
    program("crush").options(&[("-y|--yolo", Text), ("-c|--cwd:", Folder), HELP]),
    program("amp|droid|kimi|cline").options(&[HELP]),
    program("opencode|kilo").options(&[("-m|--model: --agent:", Text), ("-h -v", Preview)]),
    program("pi").style(Style::Words).options(&[
        ("-p|--print -ne|--no-extensions -nt|--no-tools -e|--extension: --model: --provider:", Text),
        ("-h|--help -v|--version --list-models", Preview),
    ]),
    program("openclaw|hermes").options(&[("-p|--profile:", Text), HELP]),
    // Codex takes a patch as a command too.
    program("apply_patch|applypatch").style(Style::Bare).quirk(apply_patch),
    program("picket")
        .options(&[
            ("--agent: --policy: --rules-dir: --settings: --path: --format: --tool: --cwd: --for: \
                --revoke: --home: --state-db: --key: --ca-file:", Text),
            ("--fixture:", Read),
            ("-h -V", Preview),
        ])
        .subcommands(&[
            program("scan").options(&[("--output-file:", Write)]),
            program("collect").options(&[("--output-file:", Append)]),
            program("ship").options(&[("--input-file:", Read), ("--state-file:", Write)]),
            program("case").subcommands(&[
                program("build").options(&[("--from:", Read), ("-o|--out:", Write)]),
            ]),
            program("hook")
                .options(&[("--output-file:", Append)])
                .subcommands(&[program("install"), program("uninstall"), program("status")]),
            program("rules").subcommands(&[program("mode")]),
            program("service").subcommands(&[program("uninstall")]),
        ]),
    program("picket-hook").options(&[("--output-file:", Append), HELP]),
];

/// The patch is the argument, or else the input.
fn apply_patch(run: &mut Run<'_, '_>) {
    let input = Arg::new(run.input.text.unwrap_or_default(), run.span());
    let patch = run.operands.first().cloned().unwrap_or(input);
    let directives =
        patch.text.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(':'));
    let mut directives = directives.map(|(verb, name)| (verb, patch.with(name.trim()))).peekable();
    while let Some((verb, file)) = directives.next() {
        let is_moved = directives.peek().is_some_and(|(next, _)| *next == "Move to");
        let file = Arg { is_glob: false, ..file };
        match verb {
            "Update File" if is_moved => run.file(Kind::Delete, &file, "move"),
            "Update File" => run.edit(&file),
            "Add File" | "Move to" => run.write(&file),
            "Delete File" => run.delete(&file),
            _ => {}
        }
    }
}
