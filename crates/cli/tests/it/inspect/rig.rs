//! A run of `picket run --inspect`, and a server that notes what reaches it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::gateway::rig::eventually;
use crate::sandbox::{Output, PICKET, Sandbox};

/// What the server's certificate is good for.
const NAMES: &str = "localhost 127.0.0.1 a.example slack.com api.github.com b.s3.amazonaws.com \
    api.anthropic.com chatgpt.com cloudcode-pa.googleapis.com api.individual.githubcopilot.com \
    bedrock-runtime.us-east-1.amazonaws.com us-east5-aiplatform.googleapis.com";
/// Where a reply stops until the file `go` is there.
pub(super) const PAUSE: &str = "<pause>";
pub(super) const SIGNED: &str = "Authorization: AWS4-HMAC-SHA256 Credential=A/20260101/us-east-1/s3/aws4_request, SignedHeaders=host, Signature=00";

#[derive(Clone, Debug)]
pub(super) struct Seen {
    pub(super) head: String,
    pub(super) body: Vec<u8>,
}

pub(super) struct Rig {
    pub(super) sandbox: Sandbox,
    pub(super) port: u16,
    /// Flags and variables for `picket run`.
    pub(super) flags: String,
    pub(super) variables: Vec<(&'static str, String)>,
    server: Arc<Server>,
}

/// It speaks TLS or not, as its client does, and after a `CONNECT` is the host that was asked for.
/// It answers `ok`, or with the bytes of the file `reply`.
struct Server {
    tls: Arc<ServerConfig>,
    folder: PathBuf,
    seen: Mutex<Vec<Seen>>,
}

impl Rig {
    pub(super) fn new(rules: &[String]) -> Self {
        let sandbox = Sandbox::guarded();
        if !rules.is_empty() {
            sandbox.write("rules/sigma.yaml", rules.concat());
        }
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let (names, key) = (NAMES.split(' ').map(String::from), KeyPair::generate().unwrap());
        let params = CertificateParams::new(names.collect::<Vec<_>>()).unwrap();
        sandbox.write("ca.pem", authority.pem());
        sandbox.write("cert.pem", params.signed_by(&key, &authority).unwrap().pem());
        sandbox.write("key.pem", key.serialize_pem());
        let tls = picket_fleet::serving(&sandbox.path("cert.pem"), &sandbox.path("key.pem"));
        let (tls, folder) = (tls.unwrap().into(), sandbox.path(""));
        let server = Arc::new(Server { tls, folder, seen: Mutex::default() });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, shared) = (listener.local_addr().unwrap().port(), Arc::clone(&server));
        thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                let server = Arc::clone(&shared);
                thread::spawn(move || server.serve(&stream));
            }
        });
        let variables = vec![("SSL_CERT_FILE", "ca.pem".into())];
        Self { sandbox, port, flags: String::new(), variables, server }
    }

    /// One whose server is also the user's proxy, so that no name is looked up.
    pub(super) fn behind_proxy(rules: &[String]) -> Self {
        let mut rig = Self::new(rules);
        rig.variables.push(("ALL_PROXY", format!("http://ana:word@127.0.0.1:{}", rig.port)));
        rig
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("https://localhost:{}{path}", self.port)
    }

    pub(super) fn run(&self, agent: &[&str]) -> Output {
        let line = "run --inspect --rules-dir rules --output-file records.ndjson";
        let mut command = self.sandbox.command(PICKET, &format!("{line} {} --", self.flags));
        command.args(agent).env("PATH", env::var_os("PATH").unwrap()).envs(self.variables.clone());
        self.sandbox.run(&mut command, "")
    }

    /// The status and the body that `curl` gets.
    pub(super) fn curl(&self, arguments: &[&str]) -> (u16, String) {
        let usual = ["curl", "-sS", "--max-time", "60", "-o", "answer", "-w", "%{http_code}"];
        self.sandbox.write("answer", "");
        let output = self.run(&[&usual, arguments].concat());
        assert_eq!(output.code, 0, "{output:?}");
        (output.stdout.parse().unwrap(), String::from_utf8_lossy(&self.answer()).into())
    }

    pub(super) fn post(
        &self,
        url: &str,
        headers: &[&str],
        body: impl AsRef<[u8]>,
    ) -> (u16, String) {
        self.sandbox.write("body", body);
        let headers = headers.iter().flat_map(|it| ["-H", it]);
        self.curl(&headers.chain(["--data-binary", "@body", url]).collect::<Vec<_>>())
    }

    pub(super) fn answer(&self) -> Vec<u8> {
        fs::read(self.sandbox.path("answer")).unwrap()
    }

    /// The answer to every request from now on.
    pub(super) fn reply(&self, media_type: &str, body: impl AsRef<[u8]>) {
        let head =
            format!("HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nConnection: close\r\n\r\n");
        self.sandbox.write("reply", [head.as_bytes(), body.as_ref()].concat());
    }

    pub(super) fn seen(&self) -> Vec<Seen> {
        self.server.seen.lock().unwrap().clone()
    }

    pub(super) fn last(&self) -> Seen {
        self.seen().pop().unwrap()
    }

    /// The rule of each finding, with a `!` if it was enforced.
    pub(super) fn findings(&self) -> Vec<String> {
        let [rules, enforced] =
            ["rule_id", "enforced"].map(|it| self.sandbox.recorded("finding", it));
        let marks = enforced.into_iter().map(|it| if it == true { "!" } else { "" });
        rules
            .iter()
            .zip(marks)
            .map(|(rule, mark)| [rule.as_str().unwrap(), mark].concat())
            .collect()
    }
}

impl Seen {
    pub(super) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)
    }
}

impl Server {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut first = [0];
        stream.peek(&mut first)?;
        if first == [0x16] {
            let connection = ServerConnection::new(Arc::clone(&self.tls)).unwrap();
            let mut secure = StreamOwned::new(connection, stream);
            self.answer(&mut secure)?;
            secure.conn.send_close_notify();
            return secure.flush();
        }
        self.answer(&mut stream)?;
        if first == *b"C" { self.serve(stream) } else { Ok(()) }
    }

    fn answer(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let (mut reader, mut seen) =
            (BufReader::new(stream), Seen { head: String::new(), body: Vec::new() });
        while reader.read_line(&mut seen.head)? > 2 {}
        let length = seen.header("content-length").map_or(0, |it| it.parse().unwrap());
        reader.by_ref().take(length).read_to_end(&mut seen.body)?;
        while seen.header("transfer-encoding").is_some() {
            let mut line = String::new();
            reader.read_line(&mut line)?;
            let size = u64::from_str_radix(line.trim(), 16).unwrap();
            reader.by_ref().take(size).read_to_end(&mut seen.body)?;
            reader.read_line(&mut line)?;
            if size == 0 {
                break;
            }
        }
        self.seen.lock().unwrap().push(seen.clone());
        if seen.head.starts_with("CONNECT") {
            return reader.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        } else if seen.header("upgrade").is_some() {
            let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
            reader.get_mut().write_all(head.as_bytes())?;
            let mut line = String::new();
            reader.read_line(&mut line)?;
            return reader.get_mut().write_all(line.to_uppercase().as_bytes());
        }
        let usual = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok";
        let reply = fs::read(self.folder.join("reply")).unwrap_or(usual.into());
        let Some((start, end)) = str::from_utf8(&reply).ok().and_then(|it| it.split_once(PAUSE))
        else {
            return reader.get_mut().write_all(&reply);
        };
        reader.get_mut().write_all(start.as_bytes())?;
        eventually(|| self.folder.join("go").exists());
        reader.get_mut().write_all(end.as_bytes())
    }
}

pub(super) fn rule(id: &str, category: &str, selection: &str, rest: &str) -> String {
    format!(
        "---\ntitle: Rule {id}\nid: {id}\nlevel: high\nlogsource: {{category: {category}}}\n\
         detection: {{it: {{{selection}}}}}\n{rest}\n"
    )
}

/// One that redacts tickets, and one that blocks a word.
pub(super) fn usual_rules(category: &str) -> Vec<String> {
    let redact = "action: redact\nreplace: '[REDACTED:ticket]'";
    vec![
        rule(
            &format!("ticket-{category}"),
            category,
            r"content|re: '\btkt_[a-z0-9]{12}\b'",
            redact,
        ),
        rule(
            &format!("word-{category}"),
            category,
            "content|contains: xyzzy",
            "reason: Not that word.",
        ),
    ]
}
