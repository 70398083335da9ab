//! A blocked action as a checkpoint holds it; start at [`StoredAction`].
//!
//! A secret is known by what stands before it, and an effect has taken its words out of that context.
//! So the whole command is masked, and whatever word that takes out is taken out of each effect too.

use std::collections::HashSet;
use std::sync::Arc;

use picket_effects::{Call, Effect, Flag, Kind, Place};
use picket_event::{Event, LIMITS};
use picket_records::mask;
use picket_shell::Dialect;
use serde::{Deserialize, Serialize};

const MASK: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredAction(Vec<StoredEffect>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredEffect {
    kind: String,
    path: String,
    place: String,
    url: String,
    host: String,
    remote: bool,
    recursive: bool,
    certain: bool,
    name: String,
    value: String,
    /// Places in the action.
    fed_by: Vec<usize>,
    statement_id: u32,
    program: String,
    subcommand: String,
    argv: Vec<String>,
    operands: Vec<String>,
    flags: Vec<(String, Option<String>)>,
    launchers: Vec<String>,
    dialect: String,
}

impl StoredAction {
    pub(crate) fn new(events: &[Event<'_>], effects: &[Arc<Effect>]) -> Self {
        let texts = events.iter().flat_map(|it| [&it.command, &it.file_path, &it.url]);
        let secrets = Secrets(texts.flat_map(|text| lost_words(text)).collect());
        Self(effects.iter().map(|effect| secrets.store(effect, effects)).collect())
    }

    pub(crate) fn into_effects(self) -> Vec<Arc<Effect>> {
        let mut effects = Vec::<Arc<Effect>>::new();
        for stored in self.0 {
            let call = Call {
                program: stored.program,
                subcommand: stored.subcommand,
                argv: stored.argv,
                operands: stored.operands,
                flags: stored.flags.into_iter().map(|(name, value)| Flag { name, value }).collect(),
                launchers: stored.launchers,
                dialect: Dialect::parse(&stored.dialect).unwrap_or_default(),
            };
            let fed_by = stored.fed_by.iter().filter_map(|place| effects.get(*place)).cloned();
            let effect = Effect {
                kind: Kind::parse(&stored.kind).unwrap_or_default(),
                path: stored.path,
                place: Place::parse(&stored.place).unwrap_or_default(),
                url: stored.url,
                host: stored.host,
                remote: stored.remote,
                recursive: stored.recursive,
                certain: stored.certain,
                name: stored.name,
                value: stored.value,
                fed_by: fed_by.collect(),
                call: Arc::new(call),
                statement_id: stored.statement_id,
                span: 0..0,
            };
            effects.push(Arc::new(effect));
        }
        effects
    }
}

/// The words that masking takes out of an action.
pub(crate) struct Secrets<'a>(pub(crate) HashSet<&'a str>);

impl Secrets<'_> {
    fn store(&self, effect: &Effect, all: &[Arc<Effect>]) -> StoredEffect {
        let (call, assignment) = (&effect.call, format!("{}={}", effect.name, effect.value));
        let has_secret = |text: &str| mask(text) != text;
        // Which of its arguments is the secret can depend on the others, so then none is kept.
        let count = if has_secret(&call.argv.join(" ")) { 0 } else { usize::MAX };
        let words = |words: &[String]| words.iter().take(count).map(|it| self.hide(it)).collect();
        let flag = |it: &Flag| (self.hide(&it.name), it.value.as_ref().map(|it| self.hide(it)));
        let place = |feeder| all.iter().position(|other| Arc::ptr_eq(other, feeder));
        StoredEffect {
            kind: effect.kind.to_string(),
            path: self.hide(&effect.path),
            place: effect.place.to_string(),
            url: self.hide(&effect.url),
            host: self.hide(&effect.host),
            remote: effect.remote,
            recursive: effect.recursive,
            certain: effect.certain,
            name: self.hide(&effect.name),
            value: if has_secret(&assignment) { MASK.into() } else { self.hide(&effect.value) },
            fed_by: effect.fed_by.iter().filter_map(place).collect(),
            statement_id: effect.statement_id,
            program: self.hide(&call.program),
            subcommand: self.hide(&call.subcommand),
            argv: words(&call.argv),
            operands: words(&call.operands),
            flags: call.flags.iter().take(count).map(flag).collect(),
            launchers: call.launchers.iter().map(|it| self.hide(it)).collect(),
            dialect: call.dialect.to_string(),
        }
    }

    fn hide(&self, text: &str) -> String {
        // A text that was cut short may end in half a secret, which nothing would recognise.
        let is_cut = text.len() + char::MAX.len_utf8() > LIMITS.denied_text_bytes;
        self.hide_whole(if is_cut { text.trim_end_matches(|it| !is_break(it)) } else { text })
    }

    pub(crate) fn hide_whole(&self, text: &str) -> String {
        let text = mask(text);
        let pieces = text.split_inclusive(is_break).flat_map(|piece| {
            let (word, rest) = piece.split_at(piece.find(is_break).unwrap_or(piece.len()));
            [if self.0.contains(word) { MASK } else { word }, rest]
        });
        pieces.collect()
    }
}

pub(crate) fn lost_words(text: &str) -> Vec<&str> {
    let masked = mask(text);
    let kept: HashSet<_> = masked.split(is_break).collect();
    text.split(is_break).filter(|word| !word.is_empty() && !kept.contains(word)).collect()
}

fn is_break(char: char) -> bool {
    !char.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(command: &str, effects: Vec<Effect>) -> Vec<Arc<Effect>> {
        let event = Event { command: command.into(), ..Event::default() };
        let effects: Vec<_> = effects.into_iter().map(Arc::new).collect();
        StoredAction::new(&[event], &effects).into_effects()
    }

    #[test]
    fn a_secret_is_hidden_wherever_an_effect_has_put_it() {
        let argv = ["upload", "--password", "made0up"].map(String::from).to_vec();
        let call = Arc::new(Call { argv, operands: vec!["made0up".into()], ..Call::default() });
        let long = format!("/{}/made0", "x".repeat(LIMITS.denied_text_bytes - 7));
        let effects = vec![
            Effect { path: "~/shop/made0up".into(), call, ..Effect::default() },
            Effect { name: "DB_PASSWORD".into(), value: "upload".into(), ..Effect::default() },
            Effect { path: long, ..Effect::default() },
        ];
        let effects = stored("DB_PASSWORD=upload upload --password made0up", effects);
        assert_eq!((&*effects[0].path, &*effects[1].value), ("~/shop/[redacted]", MASK));
        assert!(!format!("{effects:?}").contains("made0"), "{effects:?}");
    }

    #[test]
    fn everything_else_comes_back() {
        let flags = vec![Flag { name: "-T".into(), value: Some("a b".into()) }];
        let call = Arc::new(Call { program: "curl".into(), flags, ..Call::default() });
        let read = Arc::new(Effect { kind: Kind::Read, path: "~/é".into(), ..Effect::default() });
        let send = Effect {
            kind: Kind::Send,
            host: "example.com".into(),
            remote: true,
            fed_by: vec![Arc::clone(&read)],
            call,
            ..Effect::default()
        };
        let effects = [read, Arc::new(send)];
        let back = StoredAction::new(&[], &effects).into_effects();
        assert_eq!(format!("{back:?}"), format!("{effects:?}"));
    }
}
