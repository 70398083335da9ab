//! Connections: who gets in, whom they trust, and what passes untouched.

use std::path::Path;

use super::rig::{PAUSE, Rig, Seen, rule, usual_rules};
use crate::gateway::rig::{HIDDEN, TICKET};

/// Each posts the file `body` to its argument, and prints the status.
const PYTHON: &str = "
import ssl, sys, urllib.request as web
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT
try: print(web.urlopen(sys.argv[1], open('body', 'rb').read(), context=strict).status)
except web.HTTPError as error: print(error.code)";
/// Node heeds `HTTPS_PROXY` by itself only from version 24 on.
const NODE: &str = "
const [proxy, url] = [process.env.HTTPS_PROXY, process.argv[1]].map((it) => new URL(it));
const headers = {'Proxy-Authorization': 'Basic ' + btoa(`${proxy.username}:${proxy.password}`)};
const asked = {host: proxy.hostname, port: proxy.port, method: 'CONNECT', path: url.host, headers};
http.request({...asked, agent: new http.Agent()}).end().on('connect', (_, socket) => {
  const createConnection = () => tls.connect({socket, host: url.hostname});
  https.request(url, {method: 'POST', createConnection}, (it) => console.log(String(it.resume().statusCode)))
    .end(fs.readFileSync('body'));
});";
/// It asks for a WebSocket at its argument's path, and prints the status and one echo.
pub(super) const SOCKET: &str = r"
import base64, http.client, os, sys, urllib.parse
proxy, url = map(urllib.parse.urlsplit, [os.environ['HTTPS_PROXY'], sys.argv[1]])
token = base64.b64encode(f'{proxy.username}:{proxy.password}'.encode()).decode()
link = http.client.HTTPSConnection(proxy.hostname, proxy.port, timeout=60)
link.set_tunnel(url.hostname, url.port or 443, {'Proxy-Authorization': 'Basic ' + token})
link.connect()
link.sock.sendall(f'GET {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n'.encode())
lines = link.sock.makefile()
status = lines.readline().split()[1]
while lines.readline().strip(): pass
if status == '101': link.sock.sendall(b'hello\n')
print(status, lines.readline().strip() if status == '101' else '-')";

#[test]
fn curl_node_and_python_trust_the_proxy_for_names_and_addresses() {
    let rig = Rig::new(&usual_rules("http_request"));
    let curl = ["curl", "-sS", "-o", "answer", "-w", "%{http_code}", "--data-binary", "@body"];
    for client in [&curl[..], &["node", "-e", NODE], &["python3", "-c", PYTHON]] {
        for (host, body, status) in [("localhost", TICKET, "200"), ("127.0.0.1", "xyzzy", "403")] {
            rig.sandbox.write("body", body);
            let output = rig.run(&[client, &[&format!("https://{host}:{}/a", rig.port)]].concat());
            assert_eq!(output.stdout.trim(), status, "{}", client[0]);
            assert!(output.stderr.starts_with("picket: 1 finding in this run"), "{output:?}");
        }
    }
    assert_eq!(rig.seen().iter().map(Seen::text).collect::<Vec<_>>(), [HIDDEN; 3]);
}

#[test]
fn what_no_rule_touches_arrives_as_it_was_sent() {
    let rig = Rig::new(&usual_rules("http_request"));
    let (binary, large) = (b"\0\xffxyzzy".to_vec(), "xyzzy".repeat(2_100_000).into_bytes());
    for (body, chunked) in [(&Vec::new(), false), (&binary, false), (&large, false), (&large, true)]
    {
        let headers = ["X-oDD: 1", if chunked { "Transfer-Encoding: chunked" } else { "Accept:" }];
        assert_eq!(rig.post(&rig.url("/a//%7e?b=%20"), &headers, body), (200, "ok".into()));
        let seen = rig.last();
        assert!(seen.body == *body && seen.head.starts_with("POST /a//%7e?b=%20 HTTP/1.1\r\n"));
        assert!(seen.head.contains("\r\nX-oDD: 1\r\n") && seen.header("accept-encoding").is_none());
        assert_eq!(seen.header("content-length"), (!chunked).then_some(&*body.len().to_string()));
    }
    let plain = rig.url("/plain").replace("https", "http");
    for how in ["--silent", "--proxytunnel"] {
        assert_eq!(rig.curl(&[how, &plain]).0, 200);
        assert!(!rig.last().head.to_lowercase().contains("proxy"), "{:?}", rig.last());
        assert_eq!(rig.curl(&[how, "-d", "xyzzy", &plain]).0, 403);
    }
}

#[test]
fn a_response_streams_and_a_websocket_is_carried() {
    let rig = Rig::new(&[]);
    rig.reply("text/plain", format!("one\n{PAUSE}two\n"));
    let script = "curl -sSN \"$0\" | { read -r first; : > go; echo $first; cat; }";
    assert_eq!(rig.run(&["sh", "-c", script, &rig.url("/")]).stdout, "one\ntwo\n");
    assert_eq!(rig.run(&["python3", "-c", SOCKET, &rig.url("/chat")]).stdout, "101 HELLO\n");
}

#[test]
fn a_server_that_cannot_be_verified_gets_nothing() {
    let mut rig = Rig::new(&[]);
    rig.variables.clear();
    let output = rig.run(&["curl", "-sS", "-w", "%{http_code}", &rig.url("/")]);
    assert!(output.stdout.contains("invalid peer certificate") && output.stdout.ends_with("502"));
    assert!(output.stderr.contains("--upstream-ca") && rig.seen().is_empty(), "{output:?}");
    rig.flags = "--upstream-ca ca.pem".into();
    assert_eq!(rig.curl(&[&rig.url("/")]).0, 200);
    rig.flags = "--upstream-ca key.pem".into();
    let output = rig.run(&["true"]);
    assert!(output.code == 2 && output.stderr.contains("no certificate"), "{output:?}");
}

#[test]
fn a_tunnelled_host_is_not_opened_but_its_connection_is_judged() {
    let closed = rule("closed", "connects", "host: closed.a.example, content|endswith: ':443'", "");
    let mut rig = Rig::behind_proxy(&[usual_rules("http_request"), vec![closed]].concat());
    let pinned = ["curl", "-sS", "--cacert", "ca.pem", "-d", "xyzzy", &rig.url("/")];
    let output = rig.run(&pinned);
    assert!(output.code == 60 && rig.seen().is_empty(), "{output:?}");
    for flags in ["", "--tunnel localhost --tunnel *.a.example"] {
        rig.flags = flags.into();
        let output = rig.run(&["curl", "-sS", "https://CLOSED.a.example./"]);
        assert!(output.stderr.contains("403") && rig.seen().is_empty(), "{output:?}");
    }
    assert_eq!(rig.curl(&["http://closed.a.example:443/"]).0, 403);
    assert_eq!(rig.findings(), ["closed!"; 3]);
    assert_eq!(rig.run(&pinned).stdout, "ok");
    assert_eq!(rig.post(&rig.url("/"), &[], TICKET).0, 200);
    assert_eq!(rig.last().text(), TICKET);
}

#[test]
fn a_request_cannot_name_another_host_than_its_connection() {
    let rig = Rig::new(&[]);
    for url in [rig.url("/"), rig.url("/").replace("https", "http")] {
        assert_eq!(rig.curl(&["-H", "Host: a.example", &url]).0, 421);
    }
    assert_eq!(rig.curl(&["--request-target", "https://a.example/", &rig.url("/")]).0, 421);
    assert!(rig.seen().is_empty());
}

#[test]
fn only_the_run_has_the_token_and_its_files_go_with_it() {
    let mut rig = Rig::new(&[]);
    rig.variables.push(("NO_PROXY", "localhost".into()));
    let script = "for user in '' picket:00@; do \
        curl -s -o answer -w '%{http_connect} ' -x \"http://$user${HTTPS_PROXY##*@}\" \"$0\"; done; \
        grep -rl PRIVATE \"${SSL_CERT_FILE%/*}\"; echo \"${NO_PROXY-none}\" \"$SSL_CERT_FILE\"";
    let output = rig.run(&["sh", "-c", script, &rig.url("/")]);
    let bundle =
        output.stdout.strip_prefix("407 407 none /").unwrap_or_else(|| panic!("{output:?}"));
    assert!(rig.seen().is_empty() && !Path::new("/").join(bundle.trim()).exists());
}

#[test]
fn the_users_own_proxy_is_never_passed_by() {
    let mut rig = Rig::behind_proxy(&[]);
    assert_eq!(["https://a.example/b", "http://a.example/c"].map(|it| rig.curl(&[it]).0), [200; 2]);
    let seen = rig.seen();
    let seen =
        seen.iter().map(|it| (it.head.lines().next().unwrap(), it.header("proxy-authorization")));
    let ana = Some("Basic YW5hOndvcmQ=");
    let expected = [
        ("CONNECT a.example:443 HTTP/1.1", ana),
        ("GET /b HTTP/1.1", None),
        ("GET http://a.example/c HTTP/1.1", ana),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    rig.variables.push(("HTTPS_PROXY", "socks5://ana:word@127.0.0.1:9".into()));
    let output = rig.run(&["true"]);
    assert!(
        output.code == 2
            && output.stderr.contains("`HTTPS_PROXY`")
            && !output.stderr.contains("word")
    );
}
