//! The effect of a system call or of a request; start at [`describe`].
//!
//! Nothing is guessed from the program's name here: the event says what is done.

use std::sync::Arc;

use picket_event::{Event, EventType, tag};

use crate::run::Run;
use crate::value::Arg;
use crate::world::World;
use crate::{Call, Flag, Kind};

pub(crate) fn describe(world: &mut World<'_>, event: &Event<'_>) {
    let process = event.process();
    let program = process.as_ref().and_then(|it| it.path.rsplit('/').next());
    let method = event.attribute("method");
    let flags = method.map(|it| Flag { name: "--method".into(), value: Some(it.into()) });
    let program = program.unwrap_or(event.source_agent).into();
    let call = Call { program, flags: Vec::from_iter(flags), ..Call::default() };
    let target = match event.event_type {
        EventType::HttpRequest => world.literal(&event.url),
        EventType::NetworkConnect => {
            let protocol = event.attribute("protocol").unwrap_or("tcp");
            world.literal(&[protocol, "://", &event.content.text].concat())
        }
        _ => world.literal(&event.file_path),
    };
    let (run, target) = (&mut Run::new(world, Arc::new(call)), &Arg::new(target, 0..0));
    match event.event_type {
        EventType::FileRead => _ = run.read(target),
        EventType::FileWrite if event.has_tag(tag::APPENDED) => run.append(target),
        EventType::FileWrite if event.has_tag(tag::EDITED) => run.edit(target),
        EventType::FileWrite => run.write(target),
        EventType::FileDelete if event.has_tag(tag::MOVED) => {
            run.recursive = event.has_tag(tag::FOLDER);
            run.file(Kind::Delete, target, "move");
        }
        EventType::FileDelete if event.has_tag(tag::FOLDER) => {
            run.file(Kind::Delete, target, "empty");
        }
        EventType::FileDelete => run.delete(target),
        _ => run.requests(&[target], matches!(method, Some("POST" | "PUT" | "PATCH"))),
    }
}
