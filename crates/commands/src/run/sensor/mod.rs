//! A run whose system calls are judged; start at [`run`].

mod callers;
mod events;
mod family;
mod hooks;
mod sentry;
mod usual;

use std::net::SocketAddr;
use std::os::unix::net::UnixListener;
use std::sync::{Arc, Mutex};
use std::thread;

use picket_engine::Capabilities;
use picket_event::SourceType;
use picket_host::run::Ticket;
use picket_sensor::Rota;

use self::callers::Callers;
use self::family::Family;
use self::sentry::Sentry;
use super::{Options, finish, recorded};
use crate::inspect::Inspection;
use crate::resident::locked;
use crate::{Error, policy};

pub(super) fn run(options: &Options) -> Result<(), Error> {
    let failed = |error| Error::Failed(format!("cannot start the supervisor: {error}"));
    let supervisor = picket_sensor::split().map_err(failed)?;
    let traffic = options.inspect.as_ref().map(|_| Capabilities::TRAFFIC).unwrap_or_default();
    let capabilities = Capabilities::HOOKS.union(Capabilities::PROCESSES).union(traffic);
    let desk = options.desk(SourceType::Probe, capabilities)?;
    // If the folder cannot be written, the first event says so.
    _ = recorded::note(&policy::picket_home()?.join("sessions"), capabilities);
    let ticket = Ticket { id: picket_records::Run::start().id().into(), capabilities };
    let family = Arc::new(Family::new(options.origin(SourceType::Probe, &ticket.id)));
    let hooks = ticket.address().and_then(|it| UnixListener::bind_addr(&it)).map_err(failed)?;

    let callers = Arc::new(Callers::new(Arc::clone(&family)));
    let of_proxy = Arc::clone(&callers);
    let whose = Arc::new(move |address: SocketAddr| of_proxy.caller(address));
    let start = |inspect| Inspection::start(inspect, Arc::clone(&desk), whose);
    let inspection = options.inspect.as_ref().map(start).transpose()?;
    let mut agent = options.agent(inspection.as_ref());
    agent.env(Ticket::VARIABLE, ticket.to_string());

    let proxy = inspection.as_ref().map(|it| (it.address, callers));
    let (sentry, inspection) = (Sentry::new(Arc::clone(&family), proxy), Mutex::new(inspection));
    thread::spawn(move || hooks::serve(&hooks, &family));
    let serve = |rota: Arc<Rota>| {
        _ = desk.post.set(Box::new(move |guard, is_relieved| {
            sentry.serve(&rota, guard, is_relieved);
        }));
    };
    // What the agent leaves running still needs the proxy.
    supervisor.run(agent, serve, |is_over| {
        finish(&desk);
        locked(&inspection).take_if(|_| is_over);
    })
}
