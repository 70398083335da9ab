//! Makes events of what a system call would do; start at [`of_act`].

use std::borrow::Cow;

use picket_event::EventType::{FileDelete, FileRead, FileWrite, NetworkConnect, ProcessExec};
use picket_event::{Event, EventType, tag};
use picket_sensor::{Act, Change, Located, Program};

use super::usual;

/// `new` gives an event of the process. A file that is reached through a link has one for each name.
pub(super) fn of_act<'e>(act: &'e Act, new: &dyn Fn() -> Event<'e>) -> Vec<Event<'e>> {
    let event = |event_type: EventType, path: &'e str, tags: &[Option<&'static str>]| Event {
        event_type,
        file_path: path.into(),
        tags: tags.iter().flatten().map(|tag| (*tag).into()).collect(),
        ..new()
    };
    let named = |event_type, file: &'e Located, tags: &[Option<&'static str>]| -> Vec<_> {
        let alias = file
            .alias
            .iter()
            .filter(|it| !(usual::is_of_system(it) && usual::is_of_system(&file.real)));
        alias.chain([&file.real]).map(|path| event(event_type, path, tags)).collect()
    };
    let created = |file: &Located| file.is_new().then_some(tag::CREATED);
    let folder = |file: &Located| file.is_folder().then_some(tag::FOLDER);
    match act {
        Act::Read(file) => named(FileRead, file, &[]),
        Act::Write(file, change) => {
            let how = match change {
                Change::Replace => created(file),
                Change::Append => Some(tag::APPENDED),
                Change::Edit => Some(tag::EDITED),
            };
            named(FileWrite, file, &[how])
        }
        Act::MakeFolder(file) => named(FileWrite, file, &[created(file), Some(tag::FOLDER)]),
        Act::Delete(file) => named(FileDelete, file, &[folder(file)]),
        Act::Rename { old, new } => {
            let mut events = named(FileDelete, old, &[Some(tag::MOVED), folder(old)]);
            events.extend(named(FileWrite, new, &[Some(tag::MOVED), created(new)]));
            events
        }
        Act::Start(program) => vec![start(program, new())],
        Act::Connect { address, is_udp, .. } => {
            let mut event = Event { event_type: NetworkConnect, ..new() };
            let protocol = if *is_udp { "udp" } else { "tcp" };
            let keys = [
                ("host", address.ip().to_string()),
                ("port", address.port().to_string()),
                ("protocol", protocol.into()),
            ];
            event.attributes.extend(keys.map(|(key, value)| (key.into(), value.into())));
            event.set_whole_message(address.to_string().into());
            vec![event]
        }
    }
}

pub(super) fn start<'e>(program: &'e Program, blank: Event<'e>) -> Event<'e> {
    let command = program.words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    let mut event = Event { event_type: ProcessExec, file_path: (&program.path).into(), ..blank };
    event.set_whole_message(command.clone().into());
    Event { command: command.into(), ..event }
}

/// So that a shell reads the line as the same words. An option with a value stays as people type it.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |char: char| char.is_alphanumeric() || "%+,-./:=@_".contains(char);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_reads_back_as_its_words() {
        let (mut random, chars) =
            (fastrand::Rng::with_seed(9), "a-='\"\\$`*~#;|&(){} \n\té".chars().collect::<Vec<_>>());
        for _ in 0..500 {
            let mut word =
                || (0..random.usize(..6)).map(|_| chars[random.usize(..chars.len())]).collect();
            let program =
                Program { path: "/bin/tool".into(), words: vec!["tool".into(), word(), word()] };
            let event = start(&program, Event::default());
            let effects = picket_effects::effects(&event.as_command().unwrap());
            assert_eq!(effects.effects.len(), 1, "{}", event.command);
            assert_eq!(effects.effects[0].call.argv, program.words, "{}", event.command);
        }
    }
}
