//! Calls to other machines, to hosts on the operator's list only; start at [`functions`].
//!
//! None raises when the other side fails: a script decides what that means.

use std::io::Read;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use picket_script::protocol::Question;
use picket_script::{LIMITS, Scan, Scanned, is_allowed};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::dict::{AllocDict, UnpackDictEntries};
use starlark::values::{Heap, Value};
use ureq::http::{Request, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::{Context, ask, context};

const USER_AGENT: &str = concat!("picket/", env!("CARGO_PKG_VERSION"));
const TIMEOUT_MS: u32 = 10_000;

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn http<'v>(
        method: &str,
        url: &str,
        #[starlark(default = "")] body: &str,
        headers: Option<UnpackDictEntries<&'v str, &'v str>>,
        #[starlark(default = TIMEOUT_MS)] timeout_ms: u32,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let headers = headers.map(|it| it.entries).unwrap_or_default();
        let call = Call { method, url, body, headers: &headers, timeout_ms };
        Ok(call.answer(context(eval)?, eval.heap()))
    }

    fn webhook<'v>(
        url: &str,
        payload: Value<'v>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let (body, headers) = (&payload.to_json()?, &[("content-type", "application/json")]);
        let call = Call { method: "POST", url, body, headers, timeout_ms: TIMEOUT_MS };
        Ok(call.answer(context(eval)?, eval.heap()))
    }

    fn scan_prompt<'v>(
        text: &str,
        #[starlark(default = "")] scan_type: &str,
        #[starlark(default = "")] identifier: &str,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        _ = (scan_type, identifier);
        scanned(Scan { text: text.into(), ..Scan::default() }, heap)
    }

    fn llm_call<'v>(
        text: &str,
        instruction: &str,
        #[starlark(default = "")] scan_type: &str,
        #[starlark(default = "")] identifier: &str,
        #[starlark(default = "")] model: &str,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        _ = (scan_type, identifier);
        ensure!(!instruction.trim().is_empty(), "`llm_call` needs an instruction");
        let instruction = Some(instruction.into());
        scanned(Scan { text: text.into(), instruction, model: model.into() }, heap)
    }

    fn system_one<'v>(
        state: Value<'v>,
        questions: Value<'v>,
        #[starlark(default = "")] model: &str,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        _ = (state, questions, model);
        Ok(heap.alloc(AllocDict([
            ("answers", heap.alloc(AllocDict::EMPTY)),
            ("model", heap.alloc("")),
            ("error", heap.alloc("not configured")),
        ])))
    }
}

fn scanned(scan: Scan, heap: Heap<'_>) -> Result<Value<'_>> {
    let Scanned { allowed, label, confidence, reason, error, model } =
        serde_json::from_str(ask(Question::Scan(scan))?.get())?;
    Ok(heap.alloc(AllocDict([
        ("allowed", Value::new_bool(allowed)),
        ("label", heap.alloc(label)),
        ("confidence", heap.alloc(confidence)),
        ("reason", heap.alloc(reason)),
        ("error", heap.alloc(error)),
        ("model", heap.alloc(model)),
    ])))
}

struct Call<'a> {
    method: &'a str,
    url: &'a str,
    body: &'a str,
    headers: &'a [(&'a str, &'a str)],
    timeout_ms: u32,
}

impl Call<'_> {
    fn answer<'v>(&self, context: &Context, heap: Heap<'v>) -> Value<'v> {
        let (status, body, error) = match self.send(context) {
            Ok((status, body)) => (status, body, String::new()),
            Err(error) => (0, String::new(), error.to_string()),
        };
        heap.alloc(AllocDict([("status", status.to_string()), ("body", body), ("error", error)]))
    }

    fn send(&self, context: &Context) -> Result<(u16, String)> {
        let uri: Uri = self.url.parse().context("the URL is not valid")?;
        let (host, usual_port) = match (uri.host(), uri.scheme_str()) {
            (Some(host), Some("http")) => (host, 80),
            (Some(host), Some("https")) => (host, 443),
            _ => bail!("the URL does not start with `http://` or `https://`"),
        };
        if !is_allowed(&context.hosts, host, uri.port_u16(), usual_port) {
            let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
            bail!("`{host}{port}` is not among the hosts that scripts may call");
        }
        let left = context.deadline.saturating_duration_since(Instant::now());
        let agent = agent(host, left.min(Duration::from_millis(self.timeout_ms.into())));
        let mut request = Request::builder().method(&*self.method.to_uppercase()).uri(uri);
        for (name, value) in self.headers {
            request = request.header(*name, *value);
        }
        let response = match self.body {
            "" if self.method.eq_ignore_ascii_case("GET") => agent.run(request.body(())?),
            body => agent.run(request.body(body)?),
        };
        let ((head, body), mut bytes) = (response?.into_parts(), Vec::new());
        body.into_reader().take(LIMITS.answer_bytes).read_to_end(&mut bytes)?;
        Ok((head.status.as_u16(), String::from_utf8_lossy(&bytes).into_owned()))
    }
}

fn agent(host: &str, timeout: Duration) -> Agent {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_loopback = host == "localhost" || address.is_ok_and(|it| it.is_loopback());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[expect(deprecated, reason = "the other provider needs a large C library to be built")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let config = Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(ring).build())
        .proxy(if is_loopback { None } else { Proxy::try_from_env() })
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .user_agent(USER_AGENT);
    config.build().into()
}
