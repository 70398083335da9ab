//! `picket secrets`. The keys are made when the tests run, so that no file holds one.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, call};

const MIXED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

/// The kind, and a text with `{}` for so many characters of an alphabet.
const KINDS: &[(&str, &str, &str, usize)] = &[
    ("Anthropic API key", "sk-ant-api03-{}", MIXED, 93),
    ("Atlassian API token", "ATATT3{}", MIXED, 80),
    ("AWS access key id", "AKIA{}", CAPITALS, 16),
    ("AWS secret access key", "AWS_SECRET_ACCESS_KEY={}", MIXED, 40),
    ("Databricks token", "dapi{}", HEX, 32),
    ("DigitalOcean token", "dop_v1_{}", HEX, 64),
    ("Docker Hub token", "dckr_pat_{}", MIXED, 27),
    ("GitHub personal token", "GH_TOKEN=ghp_{}", MIXED, 36),
    ("GitLab personal token", "glpat-{}", MIXED, 20),
    ("Google API key", "https://maps.test/?key=AIza{}", MIXED, 35),
    ("Groq API key", "gsk_{}", MIXED, 52),
    ("Hugging Face token", "hf_{}", MIXED, 34),
    ("JSON Web Token", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.{}", MIXED, 43),
    ("Linear API key", "lin_api_{}", MIXED, 40),
    ("npm token", "//registry.test/:_authToken=npm_{}", MIXED, 36),
    ("OpenAI API key", "sk-proj-{}", MIXED, 100),
    ("PyPI token", "pypi-AgE{}", MIXED, 70),
    ("SendGrid API key", "SG.{}", MIXED, 66),
    ("Shopify token", "shpat_{}", HEX, 32),
    ("Slack token", "xoxb-2841957306-{}", MIXED, 24),
    ("Stripe key", "sk_live_{}", MIXED, 24),
    ("Tailscale key", "tskey-auth-{}", MIXED, 40),
    ("Vault token", "hvs.{}", MIXED, 28),
    ("authorization header", "-H 'Authorization: Bearer {}'", MIXED, 32),
    ("key or token", "SHOP_API_KEY=\"{}\"", HEX, 32),
    ("password", "postgres://app:{}@db.test/shop", MIXED, 10),
    ("private key", concat!("-----BEGIN ", "PRIVATE KEY-----\n{}\n"), MIXED, 64),
];

fn random(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect()
}

/// The line of a transcript with one block, whose `key` is `text`.
fn said(role: &str, block: &str, key: &str, text: &str) -> String {
    let message = json!({"role": role, "content": [{"type": block, key: text}]});
    let record = json!({
        "type": role, "sessionId": "session", "cwd": "/work/shop", "message": message,
        "timestamp": "2026-01-02T04:00:00.000Z",
    });
    format!("{record}\n")
}

fn prompt(text: &str) -> String {
    said("user", "text", "text", text)
}

fn result(text: &str) -> String {
    said("user", "tool_result", "content", text)
}

fn with(transcript: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/projects/shop/a.jsonl", transcript);
    sandbox
}

fn listed(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let output = sandbox.picket(&format!("secrets --format json {flags}"));
    assert_eq!((output.code, &*output.stderr), (0, ""));
    output.stdout.parse::<Value>().unwrap()["credentials"].as_array().unwrap().clone()
}

/// The line and the part of each place.
fn places(entry: &Value) -> Vec<(usize, &str)> {
    let line = |place: &Value| usize::try_from(place["line"].as_u64().unwrap()).unwrap();
    let places = entry["places"].as_array().unwrap().iter();
    let mut places: Vec<_> = places.map(|it| (line(it), it["in"].as_str().unwrap())).collect();
    places.sort_unstable();
    places
}

#[test]
fn each_kind_is_listed_once_with_its_places_and_never_whole() {
    let (mut rng, mut transcript, mut secrets) = (Rng::with_seed(1), String::new(), Vec::new());
    for (number, (_, form, alphabet, length)) in KINDS.iter().enumerate() {
        let secret = random(&mut rng, alphabet, *length);
        let text = form.replace("{}", &secret);
        transcript += &prompt(&format!("try {text} please"));
        transcript += &call(number, &format!("echo {text}"));
        transcript += &result(&format!("first line\n{text}\nlast line"));
        secrets.push(secret);
    }
    let sandbox = with(&transcript);
    let entries = listed(&sandbox, "");
    assert_eq!(entries.len(), KINDS.len(), "{entries:#?}");
    for (number, (kind, ..)) in KINDS.iter().enumerate() {
        let entry = entries.iter().find(|entry| entry["kind"] == *kind).expect(kind);
        let wanted: Vec<_> = (3 * number + 1..).zip(["prompt", "command", "tool_result"]).collect();
        assert_eq!(places(entry), wanted, "{kind}");
    }
    for flags in ["", "--all", "--format json", "--format json --all"] {
        let shown = sandbox.picket(&format!("secrets {flags}")).shown();
        for secret in &secrets {
            assert!(
                (6..=secret.len()).all(|end| !shown.contains(&secret[end - 6..end])),
                "{shown}"
            );
        }
    }
}

#[test]
fn a_person_is_told_what_and_where() {
    let key = format!("ghp_{}Zq7x", random(&mut Rng::with_seed(2), MIXED, 32));
    let sandbox = with(&(call(1, &format!("GH_TOKEN={key} gh pr list")) + &prompt("TOKEN=todo")));
    let wanted = "\
GitHub personal token  ghp_****Zq7x  1 place
  in a command: 2026-01-02 03:01 UTC, claude-code, session session, /work/shop
    <sandbox>/.claude/projects/shop/a.jsonl:1

1 credential in 1 transcript. Rotate each one that is still in use.
`--all` adds what looks like a placeholder or an id.
";
    assert_eq!(sandbox.picket("secrets").stdout.replace('\\', "/"), wanted);
    let likely: Vec<_> = listed(&sandbox, "--all").iter().map(|it| it["likely"].clone()).collect();
    assert_eq!(likely, [true, false]);
}

#[test]
fn one_secret_is_one_entry_however_it_is_escaped_and_where_nothing_names_it() {
    let password = "tr0ub/dor\"37";
    let write = call(1, "").replace(r#""Bash""#, r#""Write""#).replace(
        r#"{"command":""}"#,
        &json!({"file_path": "a.json", "content": json!({"password": password}).to_string()})
            .to_string(),
    );
    let lines = [
        said("assistant", "thinking", "thinking", &format!("They gave me {password} for it.")),
        write,
        result(&format!("DB_PASSWORD='{password}'")).replace("b/d", "\\u0062\\/d"),
        said("assistant", "text", "text", &format!("I have used {password}.")),
        result(&format!("login failed for {password}")),
    ];
    let sandbox = with(&lines.concat());
    sandbox.write(".claude/projects/shop/b.jsonl", call(2, "ls") + &call(3, "make"));
    let [entry] = &listed(&sandbox, "")[..] else { panic!("{:?}", listed(&sandbox, "")) };
    let parts = ["reasoning", "tool_input", "tool_result", "answer", "tool_result"];
    assert_eq!(places(entry), (1..).zip(parts).collect::<Vec<_>>());
}

#[test]
fn what_describes_a_place_is_inert_and_holds_no_secret() {
    let line = call(1, "PASSWORD=hunter27hunter\u{202e}\u{9b} make; PASSWORD=sw0rdfish9 make");
    let sandbox = with(&line.replace("/work/shop", "/work/sw0rdfish9/\\u001b[2J"));
    for format in ["text", "json"] {
        let shown = sandbox.picket(&format!("secrets --format {format}")).stdout;
        assert!(shown.contains("/work/[redacted]/\\u001b[2J"), "{shown}");
        assert!(!shown.contains(['\u{1b}', '\u{202e}', '\u{9b}']) && !shown.contains("sw0rd"));
    }
}

#[test]
fn a_long_result_is_searched_to_its_end_and_what_is_not_searched_is_named() {
    let (filler, key) = ("word ".repeat(250_000), random(&mut Rng::with_seed(3), MIXED, 36));
    let lines = [result(&format!("{filler}npm_{key}")), prompt(&filler), "{\n".into()];
    let output = with(&lines.concat()).picket("secrets --format json");
    let document: Value = output.stdout.parse().unwrap();
    assert_eq!(places(&document["credentials"][0]), [(1, "tool_result")]);
    assert_eq!(document["complete"], false);
    assert!(output.stderr.contains("a.jsonl:2: only the start of a long text"), "{output:?}");
    assert!(output.stderr.contains("a.jsonl:3: skipped a record"), "{output:?}");
}

#[test]
fn the_list_has_an_end_and_says_so() {
    let mut rng = Rng::with_seed(4);
    let keys: Vec<_> =
        (0..10_050).map(|_| format!("npm_{}", random(&mut rng, MIXED, 36))).collect();
    let output = with(&result(&keys.join("\n"))).picket("secrets");
    assert!(output.stdout.contains("\n10000 credentials in 1 transcript."));
    assert!(output.stdout.contains("\nThe list ends at 10000 credentials"));
}

#[test]
fn no_credential_is_success_and_no_transcript_is_not() {
    let output = with(&call(1, "token = getToken()")).picket("secrets --agent claude");
    assert_eq!((output.code, &*output.stdout), (0, "No credentials in 1 transcript.\n"));
    let output = Sandbox::new().picket("secrets");
    assert!(output.code == 1 && output.stderr.contains("name others with `--path`"), "{output:?}");
}

#[test]
fn it_takes_the_scope_that_a_scan_does() {
    let key = random(&mut Rng::with_seed(1), MIXED, 36);
    let sandbox = with(&prompt(&format!("ghp_{key}")));
    for (flags, count) in [
        ("--since 2026-01-02 --until 2026-01-02 --project shop --session sess", 1),
        ("--since 2026-01-03", 0),
        ("--until 2026-01-01", 0),
        ("--project blog", 0),
        ("--session other", 0),
    ] {
        assert_eq!(listed(&sandbox, flags).len(), count, "{flags}");
    }
}
