//! The groups of flags that several commands share, and what they mean; start at [`RuleFlags`].

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use picket_agents::{AGENTS, Agent};
use picket_commands::Error;
use picket_host::records::{Auth, Emit, Protocol, RecordOptions, SinkFlag, SinkFlags};
use picket_host::{Pack, Pins, RuleOptions};
use picket_records::{Content, Schema};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Rules")]
pub(crate) struct RuleFlags {
    /// Add the rules in a folder; one with a built-in rule's id replaces it (repeatable)
    #[arg(long, value_name = "DIR")]
    pub(crate) rules_dir: Vec<PathBuf>,
    /// Add a pack of rules that comes with Picket: secrets, personal data and prompt injection
    #[arg(long, value_name = "NAME", value_parser = one_of(Pack::NAMES, Pack::parse))]
    pub(crate) pack: Vec<Pack>,
    /// Leave out the built-in rules
    #[arg(long)]
    pub(crate) no_builtin_rules: bool,
    /// Take modes, exceptions, packs and more rule folders from this file [default: ~/.picket/policy.yaml]
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Option<PathBuf>,
}

impl From<RuleFlags> for RuleOptions {
    fn from(flags: RuleFlags) -> Self {
        Self {
            dirs: flags.rules_dir,
            packs: flags.pack,
            without_builtin: flags.no_builtin_rules,
            policy: flags.policy,
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct RulePaths {
    /// Rule files or folders, as for `--rules-dir`
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: RuleFlags,
}

impl From<RulePaths> for RuleOptions {
    fn from(RulePaths { paths, mut flags }: RulePaths) -> Self {
        flags.rules_dir.extend(paths);
        flags.into()
    }
}

#[derive(Args, Debug)]
pub(crate) struct PinFlags {
    /// The home folder, whatever the environment says
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Picket's folder, if it is not `.picket` in that one
    #[arg(long, value_name = "DIR")]
    picket_home: Option<PathBuf>,
}

impl From<PinFlags> for Pins {
    fn from(PinFlags { home, picket_home }: PinFlags) -> Self {
        Self { home, picket_home }
    }
}

#[derive(Args, Debug)]
pub(crate) struct Consent {
    /// Do not ask first
    #[arg(long, short)]
    pub(crate) yes: bool,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Records")]
pub(crate) struct RecordFlags {
    /// The records to write (repeatable) [default: findings]
    #[arg(long, value_name = "KIND", value_parser = Emit::KINDS)]
    emit: Vec<String>,
    /// How much of messages and tool payloads an event record holds
    #[arg(long, value_name = "MODE", default_value_t, value_parser = one_of(Content::NAMES, Content::parse))]
    content: Content,
    /// Make events of the model's reasoning too
    #[arg(long)]
    pub(crate) include_reasoning: bool,
    /// Where records go: `stdout` alone, or any of the others (repeatable)
    #[arg(long, value_name = "SINK", value_parser = RecordOptions::OUTPUTS)]
    output: Vec<String>,
    /// Write records to this file
    #[arg(long, value_name = "FILE")]
    output_file: Option<PathBuf>,
    /// The form of the records
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = one_of(Schema::NAMES, Schema::parse))]
    record_schema: Schema,
    /// Mark each record as part of a case
    #[arg(long, value_name = "ID")]
    case_id: Option<String>,
    #[command(flatten)]
    sinks: Box<SinkArguments>,
}

#[derive(Args, Debug)]
struct SinkArguments {
    /// Start a new file at this size, or never if 0 [default: 64MiB for a hook, otherwise 0]
    #[arg(long, value_name = "SIZE")]
    rotate_size: Option<String>,
    /// How many of the older files to keep [default: 8]
    #[arg(long, value_name = "COUNT")]
    rotate_keep: Option<String>,
    #[command(flatten)]
    receiver: ReceiverFlags,
}

impl RecordFlags {
    pub(crate) fn asks_for_stdout(&self) -> bool {
        self.names("stdout")
    }

    fn names(&self, sink: &str) -> bool {
        self.output.iter().any(|it| it == sink)
    }

    /// `--output-file` by itself stands for `--output file`.
    fn flaw(&self) -> Option<String> {
        let lists = [("--emit", &self.emit, "all"), ("--output", &self.output, "stdout")];
        for (flag, values, lone) in lists {
            if let Some(at) = (1..values.len()).find(|at| values[..*at].contains(&values[*at])) {
                return Some(format!("`{flag} {}` is given twice", values[at]));
            } else if values.len() > 1 && values.iter().any(|value| value == lone) {
                return Some(format!("`{flag} {lone}` cannot go with another `{flag}`"));
            }
        }
        match (self.names("file"), &self.output_file) {
            (true, None) => Some("`--output file` needs `--output-file`".into()),
            (false, Some(_)) if !self.output.is_empty() => {
                Some("`--output-file` needs `--output file`".into())
            }
            _ => None,
        }
    }
}

impl TryFrom<RecordFlags> for RecordOptions {
    type Error = Error;

    fn try_from(flags: RecordFlags) -> Result<Self, Error> {
        if let Some(flaw) = flags.flaw() {
            return Err(Error::Usage(flaw));
        }
        let protocols = flags.output.iter().filter_map(|sink| Protocol::parse(sink)).collect();
        let SinkArguments { rotate_size, rotate_keep, receiver } = *flags.sinks;
        let mut sinks = SinkFlags { protocols, values: receiver.values() };
        sinks.values.extend(rotate_size.map(|size| (SinkFlag::RotateSize, size)));
        sinks.values.extend(rotate_keep.map(|count| (SinkFlag::RotateKeep, count)));
        sinks.check(flags.output_file.is_some()).map_err(|it| Error::Usage(it.to_string()))?;
        Ok(Self {
            emit: Emit::of(&flags.emit),
            content: flags.content,
            schema: flags.record_schema,
            case_id: flags.case_id.unwrap_or_default(),
            include_reasoning: flags.include_reasoning,
            file: flags.output_file,
            sinks,
        })
    }
}

/// `picket_host` checks the values, as it does for a hook.
#[derive(Args, Debug)]
#[command(next_help_heading = "Delivery")]
pub(crate) struct ReceiverFlags {
    /// Post records to this address, one JSON object to a line
    #[arg(long, value_name = "URL")]
    http_url: Option<String>,
    /// Post records to this address as OTLP logs, with the headers in `OTEL_EXPORTER_OTLP_HEADERS`
    #[arg(long, value_name = "URL")]
    otlp_url: Option<String>,
    /// Send `PICKET_HTTP_TOKEN` to `--http-url`, or sign with `PICKET_HTTP_HMAC_KEY` [default: none]
    #[arg(long, value_name = "MODE", value_parser = Auth::NAMES.to_vec())]
    http_auth: Option<String>,
    /// The most records in one request [default: 500, and no limit for `ship --input-file`]
    #[arg(long, value_name = "COUNT")]
    http_batch_size: Option<String>,
    /// How long a request may take [default: 30s]
    #[arg(long, value_name = "LENGTH")]
    http_timeout: Option<String>,
    /// Compress requests
    #[arg(long)]
    http_gzip: bool,
    /// The header for the signature [default: X-Picket-Signature]
    #[arg(long, value_name = "NAME")]
    http_sig_header: Option<String>,
    /// The header for the signed time, or '' to sign only the body [default: X-Picket-Timestamp]
    #[arg(long, value_name = "NAME")]
    http_timestamp_header: Option<String>,
    /// Allow `http://` to another machine
    #[arg(long)]
    http_allow_insecure: bool,
}

impl ReceiverFlags {
    pub(crate) fn values(self) -> BTreeMap<SinkFlag, String> {
        let values = [
            (SinkFlag::HttpUrl, self.http_url),
            (SinkFlag::OtlpUrl, self.otlp_url),
            (SinkFlag::Auth, self.http_auth),
            (SinkFlag::BatchSize, self.http_batch_size),
            (SinkFlag::Timeout, self.http_timeout),
            (SinkFlag::Gzip, self.http_gzip.then(String::new)),
            (SinkFlag::SignatureHeader, self.http_sig_header),
            (SinkFlag::TimestampHeader, self.http_timestamp_header),
            (SinkFlag::AllowInsecure, self.http_allow_insecure.then(String::new)),
        ];
        values.into_iter().filter_map(|(flag, value)| Some((flag, value?))).collect()
    }
}

/// Parses one of a closed set of words, and lets help and completions list them.
pub(crate) fn one_of<T: Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
    parse: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(move |name| parse(&name).ok_or("unknown value"))
}

/// Parses the id or an alias of one of these agents, in any case if the flag has `ignore_case`.
pub(crate) fn agent_among(
    agents: impl IntoIterator<Item = &'static Agent>,
) -> impl TypedValueParser<Value = &'static Agent> {
    let agents: Vec<_> = agents.into_iter().collect();
    PossibleValuesParser::new(agents.iter().copied().map(agent_name)).try_map(move |name| {
        let is_named = |agent: &&Agent| agent_name(agent).matches(&name, true);
        agents.iter().copied().find(is_named).ok_or("unknown agent")
    })
}

pub(crate) fn any_agent() -> impl TypedValueParser<Value = &'static Agent> {
    agent_among(AGENTS.iter().copied())
}

pub(crate) fn agent_name(agent: &Agent) -> PossibleValue {
    PossibleValue::new(agent.id).aliases(agent.aliases)
}

/// Switches may be written `--enforce=true` and `--enforce=false`. `clap` would show that in help.
pub(crate) fn plain_switches(arguments: Vec<OsString>) -> impl Iterator<Item = OsString> {
    const SWITCHES: [&str; 11] = [
        "--all",
        "--enforce",
        "--expect-none",
        "--http-allow-insecure",
        "--http-gzip",
        "--include-raw-evidence",
        "--include-reasoning",
        "--include-redacted-evidence",
        "--managed",
        "--no-builtin-rules",
        "--require-match",
    ];
    // What follows `--` is another program's.
    let mut is_ours = true;
    arguments.into_iter().filter_map(move |argument| {
        is_ours &= argument != "--";
        match argument
            .to_str()
            .and_then(|it| it.split_once('='))
            .filter(|(it, _)| is_ours && SWITCHES.contains(it))
        {
            Some((switch, "true")) => Some(switch.into()),
            Some((_, "false")) => None,
            _ => Some(argument),
        }
    })
}
