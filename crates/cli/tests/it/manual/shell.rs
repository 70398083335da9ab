//! Carries out the command lines of a page; start at [`run`].
//!
//! No shell gets them. `picket explain` finds their words, and only what [`COMMANDS`] names is started.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::{Outcome, Tested};
use crate::sandbox::{PICKET, Sandbox, repository};

#[derive(Clone, Copy)]
enum How {
    /// With flags that stand for a person at a terminal.
    Run(&'static str),
    /// On a free port of loopback, until it has greeted.
    Serve,
    /// Its argument parser gets it, and stops at a `--help` that is put last.
    Parse,
    /// Another program's. It is left alone, but for parsing a `picket` command at its end.
    Exempt,
}

/// A program, and words of which it has any. The first row that fits counts.
const COMMANDS: &[(&str, &str, How)] = &[
    // These need a network, root or the system's services.
    ("picket", "--http-url --otlp-url --allow-host --managed cache-system", How::Parse),
    ("picket", "enroll unenroll sync service ship scanner", How::Parse),
    ("picket", "wrap unwrap", How::Run("")),
    // These start an agent or a server of the reader's.
    ("picket", "run mcp", How::Parse),
    ("picket", "gateway collect watch", How::Serve),
    ("picket", "init", How::Run("--yes")),
    ("picket", "scan", How::Run("--format=text")),
    ("picket", "doctor agents log why allow pause resume hook browser case", How::Run("")),
    ("picket", "timeline secrets replay explain rules schema completions version", How::Run("")),
    ("picket-hook", "", How::Run("")),
    ("picket-server", "reset-password --database-url", How::Parse),
    ("picket-server", "", How::Serve),
    ("echo", "", How::Run("")),
    ("openssl", "pkeyutl", How::Run("")),
    // It builds this repository, which is what runs this test.
    ("cargo", "", How::Exempt),
    // These need root, a container or a fleet's server.
    ("sudo", "", How::Exempt),
    ("docker", "", How::Exempt),
    ("curl", "", How::Exempt),
    // These only set the scene for those.
    ("export", "", How::Exempt),
    ("umask", "", How::Exempt),
    ("openssl", "rand", How::Exempt),
];
/// The variables that the pages' settings name.
const VARIABLES: [&str; 2] = ["ANTHROPIC_API_KEY", "TRACKER_TOKEN"];
const LOOPBACK: &str = "127.0.0.1:";
const PATIENCE: Duration = Duration::from_mins(1);

/// Commands after `$ `, each followed by what it prints, in which `…` stands for any text.
pub(super) fn session(sandbox: &Sandbox, block: &str) -> Outcome {
    let mut least = Tested::Run;
    for part in block.strip_prefix("$ ").ok_or("it starts with no command")?.split("\n$ ") {
        let is_end = |at: &usize| !part[..*at].ends_with(['\\', '|']);
        let end = part.match_indices('\n').map(|it| it.0).find(is_end).unwrap_or(part.len());
        let (line, shown) = part.split_at(end);
        least = least.min(run(
            sandbox,
            line,
            Some(shown.trim_matches('\n')).filter(|it| !it.is_empty()),
        )?);
    }
    Ok(least)
}

/// Each command must succeed, except that the last may fail if it prints what is `shown`.
pub(super) fn run(sandbox: &Sandbox, lines: &str, shown: Option<&str>) -> Outcome {
    let explained = sandbox.explain("--format json --no-builtin-rules --pack sigma", lines);
    let explained: Value = explained.stdout.parse().map_err(|_| explained.shown())?;
    if explained["diagnostics"][0] != Value::Null {
        return Err(explained["diagnostics"].to_string());
    }
    let (mut least, mut printed) = (Tested::Run, String::new());
    let commands = explained["shell_commands"].as_array().unwrap().iter();
    // A wrapper is listed with all the words of its child.
    let commands: Vec<_> = commands.filter(|it| it["wrappers"][0] == Value::Null).collect();
    for (at, command) in commands.iter().enumerate() {
        let words = command["argv"].as_array().unwrap().iter().filter_map(Value::as_str);
        let words: Vec<_> = words.map(|word| word.trim_start_matches("~/")).collect();
        let input = if command["pipeline_id"] == 0 { "" } else { &printed };
        let shown = shown.filter(|_| at + 1 == commands.len());
        let tested =
            how(command, &words).and_then(|how| carry_out(sandbox, how, &words, input, shown));
        let (tested, output) = tested.map_err(|cause| format!("`{}`: {cause}", words.join(" ")))?;
        (least, printed) = (least.min(tested), output);
    }
    Ok(least)
}

fn how(command: &Value, words: &[&str]) -> Result<How, String> {
    let fits = |(program, any, _): &&(&str, &str, How)| {
        words.first() == Some(program)
            && (any.is_empty() || any.split(' ').any(|it| words.contains(&it)))
    };
    let is_redirected = command["redirects"][0] != Value::Null;
    match COMMANDS.iter().find(fits).ok_or("no test knows what to do with it")?.2 {
        _ if is_redirected && words[0].starts_with("picket") => {
            Err("a redirect needs a shell".into())
        }
        _ if is_redirected => Ok(How::Exempt),
        how => Ok(how),
    }
}

/// Gives what it has printed too.
fn carry_out(
    sandbox: &Sandbox,
    how: How,
    words: &[&str],
    input: &str,
    shown: Option<&str>,
) -> Result<(Tested, String), String> {
    let (mut arguments, mut most_lines) = (words[1..].to_vec(), None);
    let tested = match how {
        How::Parse | How::Exempt if shown.is_some() => {
            return Err("it is not run, so what it prints cannot be shown".into());
        }
        How::Exempt => {
            if let Some(at) = words.iter().position(|it| *it == "picket") {
                return carry_out(sandbox, How::Parse, &words[at..], "", None);
            }
            let mut paths = words.windows(2).filter(|it| it[0] == "--path").map(|it| it[1]);
            let absent = paths.find(|path| !repository(path).exists());
            return absent
                .map_or(Ok((Tested::Exempt, String::new())), |it| Err(format!("no `{it}`")));
        }
        How::Parse => {
            arguments.truncate(arguments.iter().take_while(|it| **it != "--").count());
            arguments.push("--help");
            Tested::Parsed
        }
        How::Serve => {
            arguments.extend(["--listen", "127.0.0.1:0"]);
            most_lines = Some(shown.map_or(1, |it| it.lines().count()));
            Tested::Run
        }
        How::Run(flags) => {
            // A flag that the page gives comes later, and so counts.
            let after_command = arguments.len().min(1);
            arguments.splice(after_command..after_command, flags.split_whitespace());
            Tested::Run
        }
    };
    let mut command = sandbox.command(words[0], "");
    let ours = Path::new(PICKET).parent().unwrap().display();
    command.args(arguments).env("PATH", format!("{ours}:{}", env!("PATH")));
    command.envs(VARIABLES.map(|name| (name, "made-up")));
    let (is_ok, printed) = start(command, input, most_lines);
    let printed = printed.replace(sandbox.path("").to_str().unwrap(), "/home/dev/");
    if shown.map_or(is_ok, |shown| fits(&without_ports(shown), &without_ports(printed.trim_end())))
    {
        Ok((tested, printed))
    } else {
        Err(format!("it prints\n{printed}"))
    }
}

/// Whether it has succeeded, and both of its streams as a terminal has them. A server is ended once it
/// has printed `most_lines`.
fn start(mut command: Command, input: &str, most_lines: Option<usize>) -> (bool, String) {
    let (reader, writer) = io::pipe().unwrap();
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    // A process that refuses its arguments reads nothing.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(reader).lines().try_for_each(|it| sender.send(it.unwrap()))
    });
    let lines = std::iter::from_fn(|| receiver.recv_timeout(PATIENCE).ok());
    let printed: String =
        lines.take(most_lines.unwrap_or(usize::MAX)).map(|it| it + "\n").collect();
    if most_lines.is_some() {
        child.kill().unwrap();
    }
    let has_greeted = most_lines.is_some() && printed.starts_with("picket");
    (child.wait().unwrap().success() || has_greeted, printed)
}

fn without_ports(text: &str) -> String {
    let parts =
        text.split(LOOPBACK).map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
    // The first part follows no address.
    let first = text.split(LOOPBACK).take(1);
    first.chain(parts.skip(1)).collect::<Vec<_>>().join(LOOPBACK)
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let (middle, end) = rest.rsplit_once('…').unwrap_or(("", rest));
    let between = printed.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    let after =
        |text| middle.split('…').try_fold(text, |text: &str, part| Some(text.split_once(part)?.1));
    between.and_then(after).is_some()
}
