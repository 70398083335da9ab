//! What `result` can be, and what is printed.

use picket_script::{Action, LIMITS};

use crate::{Host, fields, line};

#[test]
fn each_valid_result_gives_its_action() {
    let (url, headers) = ("https://a.example/x", fields([("x-a", "1")]));
    let mut host = Host::new();
    for (result, action) in [
        ("'allow'", Action::Allow),
        ("{'action': 'allow', 'chain': None}", Action::Allow),
        ("'report'", Action::Report),
        ("{'action': 'block'}", Action::Block),
        ("'redact'", Action::Redact { replace: None }),
        ("{'action': 'redact', 'replace': ''}", Action::Redact { replace: Some(String::new()) }),
        (
            "{'action': 'redirect', 'url': URL}",
            Action::Redirect { url: url.into(), status_code: 302 },
        ),
        (
            "{'action': 'redirect', 'url': URL, 'status_code': 308}",
            Action::Redirect { url: url.into(), status_code: 308 },
        ),
        (
            "{'action': 'inject', 'headers': {'x-a': '1'}}",
            Action::Inject { headers: headers.clone() },
        ),
        (
            "dict(action='replace', base_url=URL, set_headers={'x-a': '1'}, delete_headers=['x-b'])",
            Action::Replace {
                base_url: Some(url.into()),
                set_headers: headers,
                delete_headers: vec!["x-b".into()],
            },
        ),
    ] {
        let source = format!("URL = '{url}'\nresult = {result}");
        assert_eq!(host.with("context_type", "http_request").outcome(&source).action, action);
    }
}

#[test]
fn an_invalid_result_is_an_error_at_its_return() {
    let mut host = Host::new();
    for (context, result, wanted) in [
        ("", "None", "`NoneType`"),
        ("", "True", "`bool`"),
        ("", "'deny'", "`deny` is not an action"),
        ("", "'scan'", "cannot return `scan`"),
        ("", "{'reason': 'x'}", "no `action`"),
        ("", "{'action': 'block', 'reason': 3}", "`reason` is not a string"),
        ("", "{'action': 'block', 'chain': [1]}", "`new_chain()`"),
        ("", "{'action': 'redact'}", "needs `replace`"),
        ("tool_input", "{'action': 'redact', 'replace': 'gone'}", "must stay JSON"),
        ("tool_input", "{'action': 'inject', 'headers': {'a': 'b'}}", "only for `http_request`"),
        ("http_request", "{'action': 'redirect'}", "needs `url`"),
        ("http_request", "{'action': 'redirect', 'url': '/', 'status_code': 200}", "301"),
        ("http_request", r"{'action': 'inject', 'headers': {'a': 'b\r\nc: d'}}", "cannot hold"),
    ] {
        let source = format!("def run():\n  print(1)\n  return {result}\nresult = run()");
        let failure = host.with("context_type", context).failure(&source);
        assert!(failure.message.contains(wanted) && !failure.is_timeout, "{result}: {failure}");
        assert_eq!(line(&failure), 3, "{result}");
    }
    assert_eq!(host.failure("x = 1").to_string(), "the script does not assign `result`");
}

#[test]
fn the_reason_is_the_scripts_own_or_its_output_or_the_title() {
    let mut host = Host::new();
    let reasons = [
        "print('a')\nresult = {'action': 'block', 'reason': 'own'}",
        "print('a', 1)\nprint('b')\nresult = 'block'",
        "result = 'block'",
    ];
    assert_eq!(reasons.map(|source| host.outcome(source).reason), ["own", "a 1\nb", "The title"]);
}

#[test]
fn an_error_has_its_place_and_keeps_what_was_printed() {
    let ending =
        Host::new().end("print('so far')\ndef run():\n  return 'é', fail('no')\nresult = run()");
    assert_eq!(ending.result.unwrap_err().to_string(), "script:3:15: fail: no");
    assert_eq!(ending.output, "so far");
}

#[test]
fn secrets_are_masked_in_whatever_comes_out() {
    let mut host = Host::new();
    host.see(&crate::command("ls")).with("content", "password=hunter2hunter2");
    for last in [
        "fail(meta['content'])",
        "result = {'action': 'block', 'reason': meta['content'], 'chain': trail}",
    ] {
        let first = "trail = new_chain()\ntrail.append(step(events()[0], 'a', meta['content']))";
        let ending = format!("{:?}", host.end(&format!("{first}\nprint(meta['content'])\n{last}")));
        assert!(ending.contains("password=") && !ending.contains("hunter2"), "{ending}");
    }
}

#[test]
fn output_is_cut_and_the_verdict_stands() {
    let mut host = Host::new();
    let lines = |count: usize| format!("[print(n) for n in range({count})]\nresult = 'block'");
    assert!(host.end(&lines(1000)).output.ends_with("\n999"));
    assert!(host.outcome(&lines(5000)).reason.ends_with("\n999\n[output cut]"));
    let output = host.end("print('é' * 100000)\nprint('more')\nresult = 'block'").output;
    assert_eq!(output.strip_suffix("\n[output cut]").unwrap().len(), LIMITS.printed_bytes);
}
