//! A server on loopback that answers as its test says; start at [`Mock::new`].

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::Value;
use tokio::runtime::Runtime;

pub(crate) struct Mock {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    _runtime: Runtime,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// Its method and its path.
    pub(crate) line: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
    /// How many came before it.
    pub(crate) place: usize,
}

impl Mock {
    pub(crate) fn new(answer: impl Fn(&Request) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let (runtime, requests, answer) =
            (Runtime::new().unwrap(), Arc::<Mutex<Vec<_>>>::default(), Arc::new(answer));
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, seen) =
            (format!("http://{}", listener.local_addr().unwrap()), Arc::clone(&requests));
        let handler = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let mut seen = seen.lock().unwrap();
            let request =
                Request { line: format!("{method} {uri}"), headers, body, place: seen.len() };
            let (status, body) = answer(&request);
            seen.push(request);
            (
                StatusCode::from_u16(status).unwrap(),
                [("content-type", "application/json")],
                body.to_string(),
            )
        };
        let service = axum::Router::new().fallback(handler).into_make_service();
        runtime.spawn(
            axum_server::Server::<std::net::SocketAddr>::from_listener(listener).serve(service),
        );
        Self { url, requests, _runtime: runtime }
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |it| it.to_str().unwrap())
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}
