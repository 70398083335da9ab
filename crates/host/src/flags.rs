//! A hook's arguments, as an agent's settings store them; start at [`Invocation::parse`].
//!
//! They are written by `hook install`, read back by `hook status` and obeyed by the hook, so both
//! directions are here. A parser with help and suggestions would take a third of the hook's time.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::{Arg, Parser, ValueExt};
use picket_agents::{Agent, Hook};
use picket_records::{Content, Schema};
use picket_rules::policy::Pack;

use crate::records::{Emit, Protocol, RecordOptions, SinkFlag};
use crate::{Pins, RuleOptions};

/// `EVENT --agent NAME` and the flags.
#[derive(Debug)]
pub struct Invocation {
    pub agent: &'static Agent,
    pub hook: Hook,
    pub flags: Flags,
}

/// What a hook is to do. Its paths have yet to be [expanded](crate::paths::expand).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub enforce: bool,
    pub rules: RuleOptions,
    pub records: RecordOptions,
    /// The folder of sessions' journals, if it is not the usual one.
    pub state: Option<PathBuf>,
    pub pins: Pins,
}

/// Why arguments cannot be obeyed.
#[derive(Debug, thiserror::Error)]
pub enum FlagError {
    #[error(transparent)]
    Syntax(#[from] lexopt::Error),
    #[error("`{value}` is not a value of `{flag}`")]
    Value { flag: &'static str, value: String },
    #[error("`{0}` is required")]
    Missing(&'static str),
}

impl Invocation {
    pub fn parse(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, FlagError> {
        let mut parser = Parser::from_args(arguments);
        let event = parser.value().map_err(|_| FlagError::Missing("EVENT"))?.string()?;
        let (flags, agent) = read(&mut parser)?;
        let agent = agent.ok_or(FlagError::Missing("--agent"))?;
        let hook = agent.hook(&event).ok_or(FlagError::Value { flag: "EVENT", value: event })?;
        Ok(Self { agent, hook, flags })
    }
}

impl Flags {
    pub fn parse(arguments: &[String]) -> Result<Self, FlagError> {
        read(&mut Parser::from_args(arguments)).map(|(flags, _)| flags)
    }

    /// The arguments that [`parse`](Self::parse) makes these flags of.
    pub fn arguments(&self) -> Vec<String> {
        let Self { enforce, rules, records, state, pins } = self;
        let mut arguments = Vec::new();
        let mut add = |is_wanted: bool, words: &[&str]| {
            arguments.extend(words.iter().filter(|_| is_wanted).map(ToString::to_string));
        };
        add(*enforce, &["--enforce"]);
        let Pins { home, picket_home } = pins;
        for (flag, path) in
            [("--policy", &rules.policy), ("--home", home), ("--picket-home", picket_home)]
        {
            if let Some(path) = path {
                add(true, &[flag, &path.to_string_lossy()]);
            }
        }
        for dir in &rules.dirs {
            add(true, &["--rules-dir", &dir.to_string_lossy()]);
        }
        for pack in &rules.packs {
            add(true, &["--pack", pack.as_str()]);
        }
        add(rules.without_builtin, &["--no-builtin-rules"]);
        for kind in records.emit.kinds() {
            add(true, &["--emit", kind]);
        }
        add(records.content != Content::default(), &["--content", records.content.as_str()]);
        add(records.schema != Schema::default(), &["--record-schema", records.schema.as_str()]);
        add(!records.case_id.is_empty(), &["--case-id", &records.case_id]);
        add(records.include_reasoning, &["--include-reasoning"]);
        add(records.file.is_some(), &["--output=file"]);
        for protocol in &records.sinks.protocols {
            add(true, &[&format!("--output={protocol}")]);
        }
        if let Some(file) = &records.file {
            add(true, &["--output-file", &file.to_string_lossy()]);
        }
        for word in records.sinks.arguments() {
            add(true, &[&word]);
        }
        if let Some(state) = state {
            add(true, &["--state-db", &state.to_string_lossy()]);
        }
        arguments
    }
}

fn read(parser: &mut Parser) -> Result<(Flags, Option<&'static Agent>), FlagError> {
    let (mut flags, mut agent, mut kinds, mut to_file) =
        (Flags::default(), None, Vec::new(), false);
    let Flags { enforce, rules, records, state, pins } = &mut flags;
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Long("agent") => agent = Some(choice(parser, "--agent", Agent::named)?),
            Arg::Long("enforce") => *enforce = switch(parser)?,
            Arg::Long("policy") => rules.policy = Some(parser.value()?.into()),
            Arg::Long("home") => pins.home = Some(parser.value()?.into()),
            Arg::Long("picket-home") => pins.picket_home = Some(parser.value()?.into()),
            Arg::Long("rules-dir") => rules.dirs.push(parser.value()?.into()),
            Arg::Long("pack") => rules.packs.push(choice(parser, "--pack", Pack::parse)?),
            Arg::Long("no-builtin-rules") => rules.without_builtin = switch(parser)?,
            Arg::Long("emit") => {
                let kind = |kind: &str| Emit::KINDS.contains(&kind).then(|| kind.to_owned());
                kinds.push(choice(parser, "--emit", kind)?);
            }
            Arg::Long("content") => records.content = choice(parser, "--content", Content::parse)?,
            Arg::Long("record-schema") => {
                records.schema = choice(parser, "--record-schema", Schema::parse)?;
            }
            Arg::Long("case-id") => records.case_id = parser.value()?.string()?,
            Arg::Long("include-reasoning") => records.include_reasoning = switch(parser)?,
            Arg::Long("output") => {
                let known = |sink: &str| RecordOptions::OUTPUTS.into_iter().find(|it| *it == sink);
                let sink = choice(parser, "--output", known)?;
                to_file |= sink == "file";
                records.sinks.protocols.extend(Protocol::parse(sink));
            }
            Arg::Long("output-file") => records.file = Some(parser.value()?.into()),
            Arg::Long("state-db") => *state = Some(parser.value()?.into()),
            Arg::Long("installed-by") => _ = parser.value()?,
            Arg::Long(name) if let Some(flag) = SinkFlag::parse(name) => {
                let values = &mut records.sinks.values;
                if !flag.is_switch() {
                    values.insert(flag, parser.value()?.string()?);
                } else if switch(parser)? {
                    values.insert(flag, String::new());
                } else {
                    values.remove(&flag);
                }
            }
            _ => return Err(argument.unexpected().into()),
        }
    }
    records.emit = Emit::of(&kinds);
    if to_file && records.file.is_none() {
        Err(FlagError::Missing("--output-file"))
    } else if rules.is_empty() {
        Err(FlagError::Missing("--rules-dir"))
    } else {
        Ok((flags, agent))
    }
}

fn choice<T>(
    parser: &mut Parser,
    flag: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<T, FlagError> {
    let value = parser.value()?.string()?;
    parse(&value).ok_or(FlagError::Value { flag, value })
}

/// A flag by itself, or with `=true` or `=false`.
fn switch(parser: &mut Parser) -> Result<bool, lexopt::Error> {
    parser.optional_value().map_or(Ok(true), |value| value.parse())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::SinkFlags;

    fn some_of<T: Copy>(random: &mut fastrand::Rng, all: &[T]) -> Vec<T> {
        all.iter().copied().filter(|_| random.bool()).collect()
    }

    #[test]
    fn written_flags_are_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut text = || random.choice(["/a b", "--enforce", "$HOME/é", "x=y"]).unwrap();
            let [dir, file, state, case_id] = [text(), text(), text(), text()];
            let dirs = vec![dir.into(); random.usize(0..3)];
            let kinds: Vec<_> =
                some_of(&mut random, &Emit::KINDS).into_iter().map(Into::into).collect();
            let value = |flag: SinkFlag| if flag.is_switch() || file == dir { "" } else { file };
            let values = some_of(&mut random, SinkFlag::ALL).into_iter();
            let sinks = SinkFlags {
                values: values.map(|flag| (flag, value(flag).into())).collect(),
                protocols: some_of(&mut random, Protocol::ALL).into_iter().collect(),
            };
            let flags = Flags {
                enforce: random.bool(),
                rules: RuleOptions {
                    without_builtin: random.bool() && !dirs.is_empty(),
                    dirs,
                    packs: some_of(&mut random, Pack::ALL),
                    policy: random.bool().then(|| file.into()),
                },
                pins: Pins {
                    home: random.bool().then(|| dir.into()),
                    picket_home: random.bool().then(|| state.into()),
                },
                records: RecordOptions {
                    emit: Emit::of(&kinds),
                    content: *random.choice(Content::ALL).unwrap(),
                    schema: *random.choice(Schema::ALL).unwrap(),
                    case_id: case_id.into(),
                    include_reasoning: random.bool(),
                    file: random.bool().then(|| file.into()),
                    sinks,
                },
                state: random.bool().then(|| state.into()),
            };
            assert_eq!(Flags::parse(&flags.arguments()).unwrap(), flags);
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (line, message) in [
            ("", "`EVENT` is required"),
            ("pre-tool", "`--agent` is required"),
            ("pre-toll --agent claude", "`pre-toll` is not a value of `EVENT`"),
            (
                "pre-tool --agent claude --emit findings,events",
                "`findings,events` is not a value of `--emit`",
            ),
            ("pre-tool --agent claude --output file", "`--output-file` is required"),
            ("pre-tool --agent claude --pack sigm", "`sigm` is not a value of `--pack`"),
            ("pre-tool --agent claude --enforse", "invalid option '--enforse'"),
        ] {
            assert_eq!(
                Invocation::parse(line.split_whitespace()).unwrap_err().to_string(),
                message
            );
        }
        let line = "PreToolUse --agent=claude --enforce=false --installed-by x";
        assert_eq!(Invocation::parse(line.split(' ')).unwrap().flags, Flags::default());
    }
}
