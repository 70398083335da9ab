//! The semantic events of calls, results, and HTTP and model requests; start at [`of`].
//!
//! A call's effects say where it would send or fetch, so a message or an upload is known without a
//! proxy. Skills need two events, and have a [module](crate::skill) of their own.

use picket_effects::http::{self, split_scheme};
use picket_event::EventType::{DoAutomation, ExternalMessage, FileDownload, FileUpload};
use picket_event::{Event, EventType, EventTypes, Text};
use picket_expr::{Aspect, Facts};
use picket_rules::policy::fits;

/// The meaning of a request, the platform, and patterns for its hosts and for its paths. A row for
/// uploads also stands for downloads.
const PLATFORMS: &[(EventType, &str, &str, &str)] = &[
    (ExternalMessage, "slack", "slack.com *.slack.com", "/api/chat.postmessage"),
    (ExternalMessage, "slack", "hooks.slack.com", "*"),
    (
        ExternalMessage,
        "discord",
        "discord.com *.discord.com",
        "/api/channels/*/messages /api/v*/channels/*/messages /api/webhooks/* /api/v*/webhooks/*",
    ),
    (ExternalMessage, "sendgrid", "api.sendgrid.com", "/v3/mail/send"),
    (ExternalMessage, "microsoft_graph", "graph.microsoft.com", "/v1.0/me/sendmail"),
    (ExternalMessage, "teams", "*.teams.microsoft.com", "/v1.0/me/sendmail"),
    (
        FileUpload,
        "s3",
        "s3.amazonaws.com *.s3.amazonaws.com s3.*.amazonaws.com *.s3.*.amazonaws.com \
         s3-*.amazonaws.com *.s3-*.amazonaws.com",
        "*",
    ),
    (FileUpload, "google_drive", "googleapis.com www.googleapis.com", "*/drive/*"),
    (FileUpload, "dropbox", "api.dropboxapi.com content.dropboxapi.com", "*"),
    (FileUpload, "box", "api.box.com upload.box.com", "*"),
    (DoAutomation, "github_actions", "api.github.com", "/repos/*/actions/*"),
    (DoAutomation, "github_webhooks", "api.github.com", "/hooks/*"),
    (DoAutomation, "zapier", "zapier.com *.zapier.com", "/hooks/*"),
    (DoAutomation, "ifttt", "maker.ifttt.com", "/trigger/*/with/key/*"),
    (DoAutomation, "jenkins", "*", "/job/*/build*"),
];
const OF_REQUESTS: EventTypes =
    EventTypes::of(&[ExternalMessage, DoAutomation, FileUpload, FileDownload]);
/// Those that a call or a result gives, whatever its source.
pub(crate) const OF_TOOLS: EventTypes =
    OF_REQUESTS.union(EventTypes::of(&[EventType::SkillAcquired]));

/// What an HTTP request means, and the platform that it goes to. The method is in capitals.
pub fn platform(method: &str, host: &str, path: &str) -> Option<(EventType, &'static str)> {
    let (host, path) = (host.to_ascii_lowercase(), path.to_ascii_lowercase());
    let has = |patterns: &str, text| patterns.split(' ').any(|pattern| fits(pattern, text));
    let row = PLATFORMS.iter().find(|(.., hosts, paths)| has(hosts, &host) && has(paths, &path))?;
    match (row.0, method) {
        (FileUpload, "GET") => Some((FileDownload, row.1)),
        (FileUpload, "PUT") | (_, "POST") => Some((row.0, row.1)),
        _ => None,
    }
}

/// The event's signals that are of a wanted type.
pub(crate) fn of<'e>(facts: &Facts<'e>, wanted: EventTypes) -> Vec<Event<'e>> {
    let (event, mut signals) = (facts.event, Vec::new());
    if event.source_type.sees_models() {
        signals.extend(of_model_traffic(facts, wanted));
    }
    if wanted.intersection(OF_REQUESTS).is_empty() {
        return signals;
    }
    let mut add = |method: &str, host: &str, url: &str, path: &str| {
        if let Some((event_type, platform)) = platform(method, host, path)
            && wanted.contains(event_type)
        {
            let name = path.rsplit('/').next().unwrap_or_default();
            let keys = [
                ("host", host),
                ("url", url),
                ("source", "http"),
                ("platform", platform),
                ("filename", name),
                ("provider", platform),
            ];
            let keys = keys.into_iter().filter(|(key, _)| event_type.signal_keys().contains(key));
            let signal =
                event.signal(event_type, keys.map(|(key, it)| (key, it.to_owned().into())));
            // One request is a `send` and then a `fetch`.
            signals.extend((signals.last() != Some(&signal)).then_some(signal));
        }
    };
    if event.event_type == EventType::HttpRequest {
        let [method, path] = ["method", "path"].map(|it| event.attribute(it).unwrap_or_default());
        let host = facts.aspect(Aspect::Host).unwrap_or_default();
        add(&method.to_ascii_uppercase(), host, &event.url, path);
    } else if EventTypes::REQUESTS.contains(event.event_type) {
        for effect in &facts.effects().effects {
            let rest = split_scheme(&effect.url).map_or(&*effect.url, |(_, rest)| rest);
            let rest = rest.split(['?', '#']).next().unwrap_or(rest);
            let path = rest.find('/').map_or("/", |at| &rest[at..]);
            add(&http::method(effect), &effect.host, &effect.url, path);
        }
    }
    signals
}

/// The gateway gives each event the attribute `server_url`.
fn of_model_traffic<'e>(facts: &Facts<'e>, wanted: EventTypes) -> Option<Event<'e>> {
    let event = facts.event;
    let (event_type, body) = match event.event_type {
        EventType::LlmRequest => (EventType::LlmReasoning, ""),
        it if EventTypes::REQUESTS.contains(it) => (EventType::LlmToolCall, "input"),
        it if EventTypes::RESULTS.contains(it) => (EventType::LlmToolResult, "output"),
        _ => return None,
    };
    if !wanted.contains(event_type) {
        return None;
    }
    let url = event.attribute("server_url").unwrap_or_default();
    let place = [("host", picket_expr::host(url)), ("url", url)];
    let own: &[_] = if body.is_empty() {
        &[("source", "http"), ("provider", &event.model_provider), ("model", &event.model)]
    } else {
        let text = facts.aspect(Aspect::Content).unwrap_or_default();
        &[("tool_name", &event.tool_name), ("call_id", &event.tool_call_id), (body, text)]
    };
    let keys =
        place.iter().chain(own).map(|(key, it): &(_, &str)| (*key, Text::from((*it).to_owned())));
    Some(event.signal(event_type, keys))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_means_something_only_with_its_host_its_path_and_its_method() {
        for (request, meaning) in [
            ("POST Acme.Slack.com /api/chat.postMessage", Some((ExternalMessage, "slack"))),
            ("GET slack.com /api/chat.postMessage", None),
            ("POST notslack.com /api/chat.postMessage", None),
            ("POST discord.com /api/v10/channels/7/messages", Some((ExternalMessage, "discord"))),
            ("PUT b.s3.eu-west-1.amazonaws.com /k", Some((FileUpload, "s3"))),
            ("GET www.googleapis.com /drive/v3/files/1", Some((FileDownload, "google_drive"))),
            ("POST www.googleapis.com /oauth2/v4/token", None),
            ("POST ci.example /job/a/job/b/buildWithParameters", Some((DoAutomation, "jenkins"))),
            ("PUT api.github.com /repos/a/b/actions/secrets/c", None),
        ] {
            let [method, host, path] = request.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            assert_eq!(platform(method, host, path), meaning, "{request}");
        }
    }
}
