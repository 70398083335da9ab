//! `picket browser host`: answers the extension until the browser leaves; start at [`host`].

use std::sync::Arc;
use std::{io, thread};

use picket_engine::Outcome;
use picket_event::SourceType;
use picket_host::RuleOptions;
use picket_host::records::RecordOptions;

use super::extension::CALLERS;
use super::judge::Tabs;
use super::rules::{self, CAPABILITIES};
use super::wire::{self, Reply};
use crate::resident::desk::Desk;
use crate::{Error, options};

/// How many messages are in hand at once, so that one tab's script or scan does not hold up the others.
const CLERKS: usize = 4;

/// `caller` is the arguments that the browser has added, which name the extension.
pub fn host(caller: &[String]) -> Result<(), Error> {
    if !caller.iter().any(|it| CALLERS.contains(&&**it)) {
        return Err(Error::Usage("only Picket's extension starts this command".into()));
    }
    let source = (SourceType::Extension, CAPABILITIES);
    let records = options::with_sink(RecordOptions::default())?;
    let desk = match Desk::open(source, &RuleOptions::default(), &records, false, CLERKS) {
        Ok(desk) => desk,
        Err(error) => {
            // Nobody reads a host's standard error, so the extension is told, and tries again later.
            let cause = rules::first_problem().unwrap_or_else(|| error.to_string());
            let message = wire::read(&mut io::stdin().lock())?.unwrap_or_default();
            let reply = Reply { id: wire::parse(&message).0, ..Reply::failed(cause) };
            wire::write(&mut io::stdout().lock(), &reply)?;
            return Err(error);
        }
    };
    let tabs = Arc::new(Tabs::new());
    thread::scope(|scope| {
        for _ in 0..CLERKS {
            scope.spawn(|| while serve(&desk, &tabs).is_ok() {});
        }
    });
    desk.close()
}

/// Answers one message, and fails once the browser has left.
fn serve(desk: &Desk, tabs: &Arc<Tabs>) -> io::Result<()> {
    let message = wire::read(&mut io::stdin().lock())?;
    let (id, ask) = message.map_or_else(|cause| (0, Err(cause)), |it| wire::parse(&it));
    let tabs = Arc::clone(tabs);
    let reply = ask.and_then(|ask| {
        let judged = desk.ask(move |guard| {
            let is_closed = Some(guard.rulebook().unverified(false).wanted >= Outcome::Ask);
            Reply { is_closed, ..tabs.answer(guard, ask) }
        });
        judged.blocking_recv().map_err(|_| "Picket met a fault of its own".into())
    });
    let reply = reply.unwrap_or_else(|cause| {
        desk.output.complain("bad_message", &cause);
        Reply::failed(cause)
    });
    wire::write(&mut io::stdout().lock(), &Reply { id, ..reply })
}
