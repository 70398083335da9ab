//! What rules see of a request, and what they make of it.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::write::GzEncoder;

use super::rig::{Rig, SIGNED, rule, usual_rules};
use crate::gateway::rig::{HIDDEN, TICKET};
use crate::sandbox::POLICY;

fn on_path(name: &str, rest: &str) -> String {
    rule(name, "http_request", &format!("path: /{name}"), rest)
}

#[test]
fn a_block_names_its_rule_and_no_spelling_of_the_path_escapes_it() {
    let fields = "method: DELETE, host: localhost, path: /a/b, url.full|endswith: '?c=d', header_x-team: 'red, blue'";
    let rig = Rig::new(&[rule("fields", "http_request", fields, "reason: Leave it.")]);
    let ask = |path: &str| {
        let headers = ["-H", "X-Team: red", "-H", "x-team: blue"];
        rig.curl(&[&headers[..], &["--path-as-is", "-X", "DELETE", &rig.url(path)]].concat())
    };
    let refusal = "Picket blocked this: Rule fields (rule fields). Leave it.\n";
    for path in ["/a/b?c=d", "/e/../a/%62?c=d"] {
        assert_eq!(ask(path), (403, refusal.into()));
    }
    assert!(rig.seen().is_empty());
    assert_eq!(ask("/a/b?c=e").0, 200);
    assert_eq!(rig.findings(), ["fields!"; 2]);
}

#[test]
fn a_redaction_changes_only_the_match_in_any_text_and_any_encoding() {
    let rig = Rig::new(&usual_rules("http_request"));
    let json = |word: &str| format!("{{ \"b\":1.0, \"a\": \"\\u00e9\\n {word}\" }}").into_bytes();
    let latin = |word: &str| [b"caf\xe9 ", word.as_bytes()].concat();
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&json(TICKET)).unwrap();
    for (header, sent, arrived) in [
        ("Accept: */*", json(TICKET), json(HIDDEN)),
        ("Transfer-Encoding: chunked", latin(TICKET), latin(HIDDEN)),
        ("Content-Encoding: gzip", packed.finish().unwrap(), json(HIDDEN)),
    ] {
        assert_eq!(rig.post(&rig.url("/"), &[header], sent).0, 200);
        assert_eq!((rig.last().header("content-encoding"), rig.last().body), (None, arrived));
    }
    assert_eq!(rig.findings(), ["ticket-http_request!"; 3]);
}

#[test]
fn an_encoding_that_cannot_be_read_follows_the_policy() {
    let rig = Rig::new(&usual_rules("http_request"));
    for (on_error, status) in [("open", 200), ("closed", 403)] {
        rig.sandbox.write(POLICY, format!("version: 1\non_error: {on_error}"));
        for encoding in ["Content-Encoding: br", "Content-Encoding: gzip"] {
            assert_eq!(rig.post(&rig.url("/"), &[encoding], "neither").0, status);
        }
    }
    assert_eq!(rig.seen().len(), 2);
}

#[test]
fn rules_and_scripts_redirect_inject_and_replace() {
    let other = Rig::new(&[]);
    let elsewhere = format!("http://127.0.0.1:{}/v1/", other.port);
    let headers = "set_headers: {X-Key: 'a ${HELD}'}\ndelete_headers: [X-Old]";
    let fixed = [
        on_path("moved", "action: redirect\nbase_url: https://a.example/b\nstatus_code: 307"),
        on_path("more", "action: inject\ninject_headers: {X-Key: 'a ${HELD}'}"),
        on_path("same", &format!("action: replace\n{headers}")),
        on_path("v1/away", &format!("action: replace\nbase_url: {elsewhere}\n{headers}")),
    ];
    let headers = "'set_headers': {'X-Key': 'a ${HELD}'}, 'delete_headers': ['X-Old']";
    let script = |name, result: &str| {
        on_path(name, &format!("action: execute\nscript: |\n  result = {{{result}}}"))
    };
    let scripted = [
        script("moved", "'action': 'redirect', 'url': 'https://a.example/b', 'status_code': 307"),
        script("more", "'action': 'inject', 'headers': {'X-Key': 'a ${HELD}'}"),
        script("same", &format!("'action': 'replace', {headers}")),
        script("v1/away", &format!("'action': 'replace', 'base_url': '{elsewhere}', {headers}")),
    ];
    for rules in [fixed, scripted] {
        let mut rig = Rig::new(&rules);
        assert_eq!(rig.post(&rig.url("/more"), &[], "a").0, 403);
        rig.variables.push(("HELD", "held-key".into()));
        rig.flags = "--secret HELD".into();
        assert_eq!(rig.run(&["sh", "-c", "echo ${HELD-none}"]).stdout, "none\n");
        let moved = ["curl", "-s", "-w", "%{http_code} %{redirect_url}", &rig.url("/moved")];
        assert_eq!(rig.run(&moved).stdout, "307 https://a.example/b");
        assert!(rig.seen().is_empty());

        let sent = ["Authorization: Bearer mine", "Cookie: a=mine", "X-Old: 1"];
        for (path, server, own, old) in [
            ("/more", &rig, true, true),
            ("/same", &rig, true, false),
            ("/v1/away?b=c", &other, false, false),
        ] {
            assert_eq!(rig.post(&rig.url(path), &sent, "a"), (200, "ok".into()));
            let seen = server.last();
            assert_eq!((seen.header("x-key"), seen.text()), (Some("a held-key"), "a"), "{path}");
            assert_eq!(
                (seen.head.contains("mine"), seen.header("x-old").is_some()),
                (own, old),
                "{path}"
            );
        }
        assert!(other.last().head.starts_with("POST /v1/v1/away?b=c "));
        assert_eq!(other.last().header("host"), Some(&*format!("127.0.0.1:{}", other.port)));
        assert_eq!(rig.findings(), ["more", "moved!", "more!", "same!", "v1/away!"]);
    }
}

#[test]
fn a_script_is_told_the_request_and_what_its_credential_holds() {
    let keys = "['method', 'host', 'port', 'path', 'content', 'header_authorization-basic', 'header_authorization-jwt']";
    let result = format!(
        "{{'action': 'redact', 'replace': ' '.join([meta.get(it, '-') for it in {keys}])}}"
    );
    let rig =
        Rig::new(&[on_path("a", &format!("action: execute\nscript: |\n  result = {result}"))]);
    for (credential, told) in
        [("Basic YW5hOndvcmQ=", "ana:word -"), ("Bearer e30.eyJhIjoxfQ.c2ln", r#"- {"a":1}"#)]
    {
        rig.post(&rig.url("/a"), &[&format!("Authorization: {credential}")], "b");
        assert_eq!(rig.last().text(), format!("POST localhost {} /a b {told}", rig.port));
    }
}

#[test]
fn a_signed_request_is_blocked_but_never_rewritten() {
    let inject = on_path("more", "action: inject\ninject_headers: {X-Key: a}");
    let rig = Rig::new(&[usual_rules("http_request"), vec![inject]].concat());
    for (path, header) in [("/more", SIGNED), ("/more?X-Amz-Algorithm=AWS4-HMAC-SHA256", "Accept:")]
    {
        assert_eq!(rig.post(&rig.url(path), &[header], TICKET).0, 200);
        assert_eq!((rig.last().text(), rig.last().header("x-key")), (TICKET, None));
    }
    assert_eq!(rig.sandbox.recorded("finding", "enforced"), [false; 4]);
    assert_eq!(rig.post(&rig.url("/"), &[SIGNED], "xyzzy").0, 403);
    assert_eq!(rig.seen().len(), 2);
}

#[test]
fn messages_uploads_automation_and_skills_are_known_by_their_requests() {
    let rig = Rig::behind_proxy(&[
        rule("message", "external_message", "platform: slack", ""),
        rule("automation", "do_automation", "platform: github_actions", ""),
        rule("upload", "file_upload", "platform: s3, filename: a.txt", ""),
        rule("download", "file_download", "provider: s3", "action: report"),
        rule("skill", "skill_acquired", "source: http, host: a.example", ""),
    ]);
    for (method, url, status) in [
        ("POST", "slack.com/api/chat.postMessage", "403"),
        ("GET", "slack.com/api/chat.postMessage", "200"),
        ("POST", "api.github.com/repos/a/b/actions/workflows/c/dispatches", "403"),
        ("PUT", "b.s3.amazonaws.com/c/a.txt", "403"),
        ("GET", "b.s3.amazonaws.com/c/a.txt", "200"),
        ("GET", "a.example/tidy/SKILL.md", "403"),
    ] {
        // From a file, or the command line alone would give the event.
        rig.sandbox.write("request", format!("request = {method}\nurl = https://{url}"));
        assert_eq!(rig.curl(&["-K", "request"]).0.to_string(), status, "{method} {url}");
    }
    assert_eq!(rig.findings(), ["message!", "automation!", "upload!", "download", "skill!"]);
}

#[test]
fn no_credential_is_written_down() {
    fn written(folder: &Path) -> String {
        let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let text = |it: &Path| String::from_utf8_lossy(&fs::read(it).unwrap()).into_owned();
        paths.map(|it| if it.is_dir() { written(&it) } else { text(&it) }).collect()
    }
    let mut rig =
        Rig::new(&[usual_rules("http_request"), vec![on_path("a", "action: report")]].concat());
    rig.flags = "--emit events --emit findings".into();
    let url = rig.url("/a?key=hush1&access_token=hush2&X-Amz-Signature=hush3&page=seven");
    let lines =
        ["header = \"Authorization: Bearer hush4\"", "cookie = a=hush5", &format!("url = {url}")];
    rig.sandbox
        .write("request", format!("{}\ndata = refresh_token=hush6&a={TICKET}", lines.join("\n")));
    assert_eq!(rig.curl(&["-K", "request"]).0, 200);
    let all = rig.sandbox.read("records.ndjson") + &written(&rig.sandbox.path(".picket"));
    assert!(all.contains("page=seven") && all.contains("\"network.connect\""));
    assert!(
        !all.contains("hush") && !all.contains(TICKET),
        "{}",
        rig.sandbox.read("records.ndjson")
    );
}
