//! `picket`: parses the arguments, calls a command, and turns its outcome into an exit code.

mod agents;
#[path = "../hook/answer.rs"]
mod answer;
mod arguments;
mod browser;
mod case;
mod collect;
mod filter;
mod flags;
mod fleet;
mod hook;
mod inspect;
mod proxies;
mod replay;
mod run;
mod scan;
mod secrets;
mod ship;
mod watch;

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use picket_commands::{Error, explain, hooks, policy, rules};
use picket_event::text::printable;
use picket_host::{Cache, Places, RuleOptions};

use crate::arguments::{Command, Picket, Rules};

/// The proxies free on one thread what another has allocated, which cost them a fifth of their time
/// with glibc's allocator. `picket-hook` keeps the system's, which needs no setting up.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    if is_hook_call(&arguments) {
        return answer::answer(arguments.into_iter().skip(2));
    }
    let (code, error) = match run(Picket::parse_from(flags::plain_switches(arguments)).command) {
        Ok(()) => return ExitCode::SUCCESS,
        // A reader such as `head` has had enough.
        Err(Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::FAILURE;
        }
        Err(Error::Reported) => return ExitCode::FAILURE,
        Err(error @ Error::Usage(_)) => (2, error),
        Err(error @ Error::Found(_)) => (3, error),
        Err(error) => (1, error),
    };
    let style = *Picket::command().get_styles().get_error();
    _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", printable(&error.to_string()));
    ExitCode::from(code)
}

/// Whether this is `picket hook EVENT`, which answers an agent and so has rules of its own.
fn is_hook_call(arguments: &[OsString]) -> bool {
    let [_, command, event, ..] = arguments else { return false };
    command == "hook"
        && !["install", "status", "uninstall", "help"].iter().any(|word| event == word)
        && !arguments.iter().any(|argument| argument == "--help" || argument == "-h")
}

fn run(command: Command) -> Result<(), Error> {
    match command {
        Command::Init { agent, consent } => policy::init(&agent, consent.yes),
        Command::Doctor(options) => options.run(),
        Command::Agents(options) => options.run(),
        Command::Log { agent, limit, format, filter } => {
            policy::log(limit, &agent, &(*filter).into(), format)
        }
        Command::Why { id } => policy::why(id.as_deref()),
        Command::Allow(options) => options.run(),
        Command::Pause { length, consent } => policy::pause(length, consent.yes),
        Command::Resume => policy::resume(),
        Command::Scan(options) => options.run(),
        Command::Timeline(options) => options.run(),
        Command::Secrets(options) => options.run(),
        Command::Replay(options) => options.run(),
        Command::Explain(options) => explain::explain(
            &options.rules.clone().into(),
            &options.input(),
            options.agent,
            options.format,
        ),
        Command::Rules(command) => run_rules(command),
        Command::Hook(hook) => hook.run(),
        Command::Collect(options) => options.run(),
        Command::Run(options) => options.run(),
        Command::Gateway(options) => options.run(),
        Command::Mcp(options) => options.run(),
        Command::Browser(command) => command.run(),
        Command::Scanner(command) => command.run(),
        Command::Watch(options) => options.run(),
        Command::Enroll(options) => options.run(),
        Command::Sync => picket_commands::fleet::sync(),
        Command::Unenroll { consent } => picket_commands::fleet::unenroll(consent.yes),
        Command::Service(command) => command.run(),
        Command::Ship(options) => options.run(),
        Command::Case(command) => command.run(),
        Command::Schema { kind } => {
            Ok(writeln!(io::stdout(), "{:#}", picket_records::json_schema(kind))?)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Picket::command(), "picket", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Version => {
            Ok(io::stdout().write_all(Picket::command().render_version().as_bytes())?)
        }
    }
}

fn run_rules(command: Rules) -> Result<(), Error> {
    match command {
        Rules::Check { rules } => rules::check(&rules.into()),
        Rules::Lint { format, rules } => rules::lint(&rules.into(), format),
        Rules::Mode { id, mode, consent, rules } => {
            policy::set_mode(&rules.into(), &id, mode, consent.yes)
        }
        Rules::List { rules, format } => rules::list(&rules.into(), format),
        Rules::Show { id, rules } => rules::show(&rules.into(), &id),
        Rules::Test { add: Some(id), false_alarm, .. } => rules::add(&id, false_alarm),
        Rules::Test { fixture, require_match, expect, expect_none, rules, .. } => {
            let expectation =
                rules::Expectation { any: require_match, none: expect_none, rule_ids: expect };
            rules::test(&rules.into(), &fixture.unwrap_or_default(), &expectation)
        }
        Rules::CacheSystem => hooks::cache_system(),
        Rules::Cache { dirs, policy, pins } => {
            let options = RuleOptions { dirs, policy, ..RuleOptions::default() };
            let cache = Cache::of_user(&options, &Places::here().pinned(&pins.into()));
            cache.map_or(Ok(()), |it| it.rebuild()).map_err(|it| Error::Failed(it.to_string()))
        }
    }
}
