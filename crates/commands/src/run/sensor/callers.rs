//! Tells the proxy which process a connection is from; start at [`Callers`].
//!
//! A socket has no address until its call has gone on, so a copy is kept until the proxy asks.

use std::collections::VecDeque;
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};

use picket_event::SourceType;
use picket_proxy::Origin;

use super::family::{Family, Process};
use crate::inspect::Caller;
use crate::resident::locked;

/// How many connections may be on their way to the proxy.
const WAITING: usize = 256;

pub(super) struct Callers {
    family: Arc<Family>,
    waiting: Mutex<VecDeque<(Option<TcpStream>, Process)>>,
}

impl Callers {
    pub(super) fn new(family: Arc<Family>) -> Self {
        Self { family, waiting: Mutex::default() }
    }

    /// The process is about to connect this socket to the proxy.
    pub(super) fn expect(&self, process: &Process, descriptor: i32) {
        let (socket, mut waiting) = (process.task.borrow(descriptor), locked(&self.waiting));
        waiting.push_back((socket.map(TcpStream::from), Arc::clone(process)));
        if waiting.len() > WAITING {
            waiting.pop_front();
        }
    }

    /// Where no copy could be made, connections are taken to arrive in order.
    pub(super) fn caller(&self, address: SocketAddr) -> Caller {
        let is_it =
            |socket: &TcpStream| socket.local_addr().is_ok_and(|it| it.port() == address.port());
        let mut waiting = locked(&self.waiting);
        let place = waiting.iter().position(|(socket, _)| socket.as_ref().is_none_or(is_it));
        let process = place.and_then(|place| waiting.remove(place)).map(|(_, process)| process);
        let family = Arc::clone(&self.family);
        Box::new(move || {
            let origin = process.as_ref().map(|it| family.origin(it, &it.program().path));
            let origin = origin.unwrap_or_else(|| family.first.clone());
            Origin { source_type: SourceType::Mitm, ..origin }
        })
    }
}
