//! `http` and `webhook`, against a server that each test starts on loopback.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use crate::Host;

/// A listener, and a host that may call it at `meta['url']`.
fn allowed() -> (TcpListener, Host) {
    let (listener, mut host) = (TcpListener::bind("127.0.0.1:0").unwrap(), Host::new());
    let address = listener.local_addr().unwrap().to_string();
    host.with("url", &format!("http://{address}/in"));
    host.run.hosts = vec![address];
    (listener, host)
}

/// Answers one request, and gives its text in lower case.
fn answer(listener: TcpListener, head: &str, body: &str) -> JoinHandle<String> {
    let answer = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    thread::spawn(move || {
        let (mut stream, mut request) =
            (BufReader::new(listener.accept().unwrap().0), String::new());
        while stream.read_line(&mut request).unwrap() > 2 {}
        request.make_ascii_lowercase();
        let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
        let length = length.map_or(0, |length| length.parse().unwrap());
        stream.by_ref().take(length).read_to_string(&mut request).unwrap();
        _ = stream.get_mut().write_all(answer.as_bytes());
        request
    })
}

fn was_called(listener: &TcpListener) -> bool {
    listener.set_nonblocking(true).unwrap();
    !listener.accept().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[test]
fn a_request_carries_its_method_headers_and_body() {
    let (listener, mut host) = allowed();
    let server = answer(listener, "418 Teapot", "short");
    let call = "http('put', meta['url'], body='hello', headers={'x-a': '1'})";
    host.gives(&[(call, "{'status': '418', 'body': 'short', 'error': ''}")]);
    let request = server.join().unwrap();
    assert!(request.starts_with("put /in ") && request.contains("\nx-a: 1\r"), "{request}");
    assert!(request.ends_with("\r\n\r\nhello"), "{request}");
}

#[test]
fn a_webhook_posts_json() {
    let (listener, mut host) = allowed();
    let server = answer(listener, "204 No Content", "");
    host.gives(&[("webhook(meta['url'], {'n': [1]})['status']", "'204'")]);
    let request = server.join().unwrap();
    assert!(request.starts_with("post ") && request.contains(": application/json"), "{request}");
    assert!(request.ends_with(r#"{"n":[1]}"#), "{request}");
}

#[test]
fn a_host_that_is_not_listed_is_not_called() {
    let ((listed, mut host), (other, _)) = (allowed(), allowed());
    let (listed_address, other_address) =
        (listed.local_addr().unwrap(), other.local_addr().unwrap());
    let refusal = format!(
        "{{'status': '0', 'body': '', 'error': '`{other_address}` is not among the hosts that scripts may call'}}"
    );
    host.gives(&[
        (&format!("http('GET', 'http://{other_address}/')"), &refusal),
        (&format!("webhook('http://{listed_address}@{other_address}/', 1)"), &refusal),
        (&format!("http('GET', 'ftp://{listed_address}/')['status']"), "'0'"),
        (r"http('GET', meta['url'], headers={'a': 'b\r\nc: d'})['status']", "'0'"),
    ]);
    host.run.hosts.clear();
    host.gives(&[("http('GET', meta['url'])['status']", "'0'")]);
    assert!(!was_called(&listed) && !was_called(&other));
}

#[test]
fn a_redirect_is_not_followed() {
    let ((listener, mut host), (other, _)) = (allowed(), allowed());
    host.run.hosts.push(other.local_addr().unwrap().to_string());
    answer(listener, &format!("302 Found\r\nlocation: http://{}/", host.run.hosts[1]), "");
    host.gives(&[("http('GET', meta['url'])['status']", "'302'")]);
    assert!(!was_called(&other));
}

#[test]
fn an_answer_is_read_to_a_mebibyte() {
    let (listener, mut host) = allowed();
    answer(listener, "200 OK", &"a".repeat(3 << 20));
    host.gives(&[("len(http('GET', meta['url'])['body'])", "1048576")]);
}

#[test]
fn a_silent_server_gives_an_error_and_does_not_raise() {
    let (_listener, mut host) = allowed();
    host.gives(&[("'timeout' in http('GET', meta['url'], timeout_ms=50)['error']", "True")]);
}
