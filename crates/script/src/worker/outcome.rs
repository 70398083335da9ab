//! Turns a script's `result` into what the host does; start at [`read`].

use anyhow::{Context, Result, anyhow, bail, ensure};
use picket_script::protocol::Question;
use picket_script::{Action, Fields, Outcome, Run};
use serde::de::IgnoredAny;
use starlark::values::dict::{DictRef, UnpackDictEntries};
use starlark::values::list_or_tuple::UnpackListOrTuple;
use starlark::values::{UnpackValue, Value, ValueLike};
use ureq::http::{HeaderName, HeaderValue, Uri};

use crate::builtins::{Chain, ask};

const REDIRECTS: [u16; 4] = [301, 302, 307, 308];

pub(crate) fn read(result: Value<'_>, run: &Run) -> Result<Outcome> {
    let entries = Entries(DictRef::from_value(result));
    let name = match (result.unpack_str(), &entries.0) {
        (Some(name), _) => name.to_owned(),
        (None, Some(_)) => entries.text("action")?.context("the dict has no `action`")?,
        (None, None) => bail!("it is a `{}`, and not a string or a dict", result.get_type()),
    };
    let action = action(&name, &entries, run)?;
    let reason = entries.text("reason")?.unwrap_or_default();
    let (mut chain, mut root) = Default::default();
    if let Some(value) = entries.get("chain") {
        let made = value.downcast_ref::<Chain>().context("`chain` is not from `new_chain()`")?;
        let steps = made.steps();
        if action != Action::Allow && !steps.is_empty() {
            let whole = ask(Question::Chain { root: made.root.clone(), steps })?;
            (chain, root) = (serde_json::from_str(whole.get())?, made.root.clone());
        }
    }
    Ok(Outcome { action, reason, chain, root })
}

fn action(name: &str, entries: &Entries<'_>, run: &Run) -> Result<Action> {
    let context = run.meta("context_type");
    Ok(match name {
        "allow" => Action::Allow,
        "report" => Action::Report,
        "block" => Action::Block,
        "redact" => {
            let replace = entries.text("replace")?;
            ensure!(replace.is_some() || entries.0.is_none(), "`redact` needs `replace`");
            if let Some(text) = replace.as_ref().filter(|_| context == "tool_input") {
                serde_json::from_str::<IgnoredAny>(text)
                    .map_err(|error| anyhow!("a tool's arguments must stay JSON: {error}"))?;
            }
            Action::Redact { replace }
        }
        "redirect" | "inject" | "replace" if context != "http_request" => {
            bail!("`{name}` is only for `http_request`, and this event is `{context}`")
        }
        "redirect" => {
            let status = entries.typed::<i32>("status_code", "a number")?.unwrap_or(302);
            let status_code = REDIRECTS.into_iter().find(|it| i32::from(*it) == status);
            Action::Redirect {
                url: entries.url("url")?.context("`redirect` needs `url`")?,
                status_code: status_code.context("`status_code` is 301, 302, 307 or 308")?,
            }
        }
        "inject" => {
            let headers = entries.headers("headers")?;
            ensure!(!headers.is_empty(), "`inject` needs `headers`");
            Action::Inject { headers }
        }
        "replace" => {
            let deleted: Option<UnpackListOrTuple<String>> =
                entries.typed("delete_headers", "a list of strings")?;
            Action::Replace {
                base_url: entries.url("base_url")?,
                set_headers: entries.headers("set_headers")?,
                delete_headers: deleted.map(|it| it.items).unwrap_or_default(),
            }
        }
        "blockmodel" | "allowmodel" | "replacemodel" | "scan" => {
            bail!("a script cannot return `{name}`; give that action to a rule of its own")
        }
        _ => bail!("`{name}` is not an action; return `allow`, `report` or `block`"),
    })
}

/// Those of a dict. A plain string has none.
struct Entries<'v>(Option<DictRef<'v>>);

impl<'v> Entries<'v> {
    fn get(&self, key: &str) -> Option<Value<'v>> {
        self.0.as_ref()?.get_str(key).filter(|value| !value.is_none())
    }

    fn typed<T: UnpackValue<'v>>(&self, key: &str, wanted: &str) -> Result<Option<T>> {
        let unpack = |value| T::unpack_value(value).ok().flatten();
        let value = self.get(key).map(unpack);
        value.map(|it| it.with_context(|| format!("`{key}` is not {wanted}"))).transpose()
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        self.typed(key, "a string")
    }

    fn url(&self, key: &str) -> Result<Option<String>> {
        let url = self.text(key)?;
        ensure!(url.as_ref().is_none_or(|it| it.parse::<Uri>().is_ok()), "`{key}` is not a URL");
        Ok(url)
    }

    /// They may hold text from the event, which must not be able to add a header of its own.
    fn headers(&self, key: &str) -> Result<Fields> {
        let headers: Option<UnpackDictEntries<String, String>> =
            self.typed(key, "a dict of strings")?;
        let headers = headers.map(|it| it.entries).unwrap_or_default();
        for (name, value) in &headers {
            let is_valid =
                name.parse::<HeaderName>().is_ok() && HeaderValue::from_str(value).is_ok();
            ensure!(is_valid, "`{name}` in `{key}` has a character that a header cannot hold");
        }
        Ok(headers.into_iter().collect())
    }
}
