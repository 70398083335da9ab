//! The gateway's settings, from its flags and its file; start at [`Config::of`].

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use picket_proxy::Provider;
use picket_rules::Source;
use picket_rules::policy::Person;
use picket_yaml::{Entry, Keys, Report, cited};
use tokio_rustls::TlsAcceptor;

use super::Options;
use super::callers::{self, Caller, Grant, Token};
use crate::carrier::Limits;
use crate::carrier::upstream::{Base, Upstream};
use crate::{Error, terminal};

const VENDORS: [(Provider, &str); 3] = [
    (Provider::Anthropic, "https://api.anthropic.com"),
    (Provider::OpenAi, "https://api.openai.com"),
    (Provider::Gemini, "https://generativelanguage.googleapis.com"),
];
const KEYS: &[&str] = &[
    "version",
    "listen",
    "tls",
    "upstreams",
    "mcp",
    "callers",
    "groups",
    "hold_back_bytes",
    "max_body_bytes",
    "body_seconds",
    "silence_seconds",
];
const GROUP_KEYS: &[&str] = &["name", "models", "requests_per_minute", "tokens_per_day"];
const CALLER_KEYS: &[&str] = &[
    "user",
    "email",
    "groups",
    "token_sha256",
    "token_env",
    "models",
    "requests_per_minute",
    "tokens_per_day",
];
const URL: &str = "must start with `http://` or `https://`, and have no user and no query";

pub(super) struct Config {
    pub(super) listen: String,
    pub(super) tls: Option<TlsAcceptor>,
    /// The first of a provider is its usual one.
    pub(super) upstreams: Vec<Upstream>,
    /// MCP servers. Their keys go where OpenAI's do.
    pub(super) servers: Vec<Upstream>,
    pub(super) callers: HashMap<Token, Arc<Caller>>,
    pub(super) limits: Limits,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:8447".into(),
            tls: None,
            upstreams: Vec::new(),
            servers: Vec::new(),
            callers: HashMap::new(),
            limits: Limits::default(),
        }
    }
}

impl Config {
    pub(super) fn of(options: &Options) -> Result<Self, Error> {
        let mut config = options.config.as_deref().map(Self::read).transpose()?.unwrap_or_default();
        config.listen = options.listen.clone().unwrap_or(config.listen);
        match (&options.upstream, config.upstreams.is_empty()) {
            // A key that is held for one server must not go to another.
            (Some(_), false) => {
                return Err(Error::Usage(
                    "`--upstream` cannot go with `upstreams` in the file".into(),
                ));
            }
            (None, false) => {}
            (given, true) => {
                for (provider, url) in VENDORS {
                    let base = Base::parse(given.as_deref().unwrap_or(url));
                    let base = base.ok_or_else(|| Error::Usage(format!("`--upstream` {URL}")))?;
                    config.upstreams.push(Upstream {
                        name: provider.to_string(),
                        provider,
                        base,
                        key: None,
                    });
                }
            }
        }
        Ok(config)
    }

    fn read(path: &Path) -> Result<Self, Error> {
        let (mut problems, folder) = (Vec::new(), path.parent().unwrap_or(path));
        let config = Source::read(path, &mut problems).and_then(|source| {
            picket_rules::gather(&source, &mut problems, |report| {
                parse(&source.text, folder, report)
            })
        });
        problems.iter().try_for_each(|problem| terminal::problem(problem, &[]))?;
        config.ok_or(Error::Reported)
    }
}

fn parse(text: &str, folder: &Path, report: &mut Report) -> Option<Config> {
    let root = picket_yaml::parse(text, report)?;
    let (keys, usual) =
        (Keys::of(&root, "the gateway's settings", KEYS, report)?, Config::default());
    keys.require("version", report).and_then(|it| it.number(1..=1, report));
    let mut number = |key, range| keys.get(key)?.number(range, report);
    let seconds = |count: u32| Duration::from_secs(count.into());
    let limits = Limits {
        hold_back: number("hold_back_bytes", 0..=1 << 20)
            .map_or(usual.limits.hold_back, |it| it as usize),
        body_bytes: number("max_body_bytes", 1..=128 << 20)
            .map_or(usual.limits.body_bytes, |it| it as usize),
        body_time: number("body_seconds", 1..=3600).map_or(usual.limits.body_time, seconds),
        silence: number("silence_seconds", 1..=86_400).map_or(usual.limits.silence, seconds),
    };
    let mut config = Config {
        limits,
        listen: keys
            .get("listen")
            .and_then(|it| it.filled(report))
            .map_or(usual.listen, Into::into),
        tls: keys.get("tls").and_then(|entry| tls(entry, folder, report)),
        ..usual
    };
    for item in items(&keys, "upstreams", report) {
        let upstream =
            upstream(item, &["name", "api", "url", "key_env"], &config.upstreams, report);
        config.upstreams.extend(upstream);
    }
    for item in items(&keys, "mcp", report) {
        let server = upstream(item, &["name", "url", "key_env"], &config.servers, report);
        config.servers.extend(server);
    }
    let mut groups = HashMap::new();
    for item in items(&keys, "groups", report) {
        let Some(keys) = Keys::of(item.node, "the group", GROUP_KEYS, report) else {
            continue;
        };
        let name = keys.require("name", report).and_then(|it| it.filled(report));
        if name.is_some_and(|name| groups.insert(name, grant(&keys, report)).is_some()) {
            report.add(item.error("duplicate-group", "has two groups with one name"));
        }
    }
    for item in items(&keys, "callers", report) {
        if let Some((token, caller)) = caller(item, &groups, report) {
            // A user with several tokens has one allowance.
            let same = config.callers.values().find(|it| it.user.name == caller.user.name);
            let spent = same.map_or(Arc::clone(&caller.spent), |it| Arc::clone(&it.spent));
            if config.callers.insert(token, Arc::new(Caller { spent, ..caller })).is_some() {
                report.add(item.error("duplicate-token", "has two callers with one token"));
            }
        }
    }
    Some(config)
}

fn items<'a>(keys: &Keys<'a>, key: &str, report: &mut Report) -> Vec<Entry<'a>> {
    keys.get(key).and_then(|it| it.items(report)).into_iter().flatten().collect()
}

fn upstream(
    item: Entry<'_>,
    known: &'static [&'static str],
    others: &[Upstream],
    report: &mut Report,
) -> Option<Upstream> {
    let keys = Keys::of(item.node, "the server", known, report)?;
    let provider = if known.contains(&"api") {
        keys.require("api", report)?.word(Provider::NAMES, Provider::parse, report)?
    } else {
        Provider::OpenAi
    };
    let (entry, url) = (keys.require("name", report)?, keys.require("url", report)?);
    let name = name(entry, report)?;
    if others.iter().any(|it| it.name == name) || ["v1", "v1beta", "mcp"].contains(&name) {
        report.add(
            entry.error("invalid-name", &format!("cannot be {}, which is taken", cited(name))),
        );
    }
    let base = Base::parse(url.filled(report)?)
        .or_else(|| report.refuse(url.error("invalid-url", URL)))?;
    let key = keys.get("key_env").and_then(|entry| secret(entry, report));
    Some(Upstream { name: name.into(), provider, base, key })
}

fn caller(
    item: Entry<'_>,
    groups: &HashMap<&str, Grant>,
    report: &mut Report,
) -> Option<(Token, Caller)> {
    let keys = Keys::of(item.node, "the caller", CALLER_KEYS, report)?;
    keys.require_any(&["token_sha256", "token_env"], report);
    let user = Person {
        name: name(keys.require("user", report)?, report)?.into(),
        email: keys.get("email").and_then(|it| it.filled(report)).unwrap_or_default().into(),
        groups: keys.texts("groups", report),
    };
    let grant = user
        .groups
        .iter()
        .filter_map(|it| groups.get(&**it))
        .fold(grant(&keys, report), Grant::with);
    let token = match keys.get("token_sha256") {
        Some(entry) => callers::read_token(entry.filled(report)?).or_else(|| {
            report.refuse(entry.error("invalid-token", "must be 64 hexadecimal digits"))
        })?,
        None => callers::digest(&secret(keys.get("token_env")?, report)?),
    };
    Some((token, Caller { user: user.into(), grant, spent: Arc::default(), expires: u64::MAX }))
}

fn grant(keys: &Keys<'_>, report: &mut Report) -> Grant {
    let mut limit = |key| keys.get(key)?.number(1..=u32::MAX, report).map(u64::from);
    let (requests, tokens) = (limit("requests_per_minute"), limit("tokens_per_day"));
    Grant {
        models: keys.get("models").map(|_| keys.texts("models", report)),
        requests,
        tokens,
        mcp: None,
    }
}

/// It becomes part of a path.
fn name<'a>(entry: Entry<'a>, report: &mut Report) -> Option<&'a str> {
    Some(entry.filled(report)?).filter(|name| callers::is_plain(name)).or_else(|| {
        report.refuse(
            entry.error(
                "invalid-name",
                "may have only letters, digits and `-_.@+'`, and no dot first",
            ),
        )
    })
}

/// The value of the variable that an entry names.
fn secret(entry: Entry<'_>, report: &mut Report) -> Option<String> {
    let value = env::var(entry.filled(report)?).ok().map(|it| it.trim().to_owned());
    let value = value.filter(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_graphic()));
    value.or_else(|| {
        report.refuse(entry.error("unset-variable", "names a variable that is not set to a key"))
    })
}

fn tls(entry: Entry<'_>, folder: &Path, report: &mut Report) -> Option<TlsAcceptor> {
    let keys = Keys::of(entry.node, "`tls`", &["cert", "key"], report)?;
    let [cert, key] =
        ["cert", "key"].map(|key| Some(folder.join(keys.require(key, report)?.filled(report)?)));
    match picket_fleet::serving(&cert?, &key?) {
        Ok(config) => Some(Arc::new(config).into()),
        Err(error) => {
            report.refuse(entry.error("invalid-tls", &format!("cannot be used: {error}")))
        }
    }
}
