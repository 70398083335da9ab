//! A model's answer. The first byte names the API, and the rest is its events as they come off the
//! wire. Or else that byte says how to cut a text into events, and a rule must redact it
//! just as it does the text in one piece.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use picket_engine::Match;
use picket_event::{Event, SourceType};
use picket_host::RuleOptions;
use picket_host::records::RecordOptions;
use picket_proxy::{Answer, Api, Guard, Ledger, Origin, Witness, sse};
use picket_records::Diagnostic;
use picket_rules::compiled::{self, Image, RuleSet};
use serde_json::{Value, json};
use tempfile::TempDir;

/// No match is longer than what is held back, so none can come too late.
const HOLD: usize = 32;
const RULE: &str = r"
title: Key
level: low
logsource: {product: ai_agent, category: llm_response}
detection: {a: {content|re: ['sk-[a-z]{2,8}', '\bé{2,4}\b', '[0-9]{4}(?:[ \n][0-9]{4}){1,3}']}, condition: a}
action: redact
replace: '<key>'
";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
static IMAGE: LazyLock<Vec<u8>> =
    LazyLock::new(|| compiled::compile(&picket_fuzz::load(RULE), picket_expr::Dfas::Built));
static RULES: LazyLock<RuleSet<'static>> = LazyLock::new(|| RuleSet::new(Image::open(&IMAGE)));
static LEDGER: LazyLock<Ledger> = LazyLock::new(|| {
    let (rules, records) = (RuleOptions::default(), RecordOptions::default());
    // It cannot be made, so nothing piles up in it.
    let home = FOLDER.path().join("file");
    std::fs::write(&home, "").unwrap();
    Ledger::new(SourceType::Gateway, &home, &rules, &records)
});

thread_local! {
    static GUARD: RefCell<Guard<'static>> =
        Guard::new(&LEDGER, (&*RULES).into(), 0, Silent(Vec::new())).into();
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    if let Some(api) = Api::ALL.get(usize::from(choice)) {
        let mut splitter = sse::Splitter::default();
        let mut frames: Vec<_> = rest.chunks(7).flat_map(|it| splitter.push(it)).collect();
        frames.extend(splitter.finish());
        assert_eq!(frames.concat(), rest);
        passed(*api, frames);
    } else if let Ok(text) = str::from_utf8(rest) {
        let chars: Vec<_> = text.chars().collect();
        let pieces = chars.chunks(1 + usize::from(choice) % 40).map(String::from_iter);
        assert_eq!(redacted(pieces), redacted([text.to_owned()].into_iter()));
    }
});

fn redacted(pieces: impl Iterator<Item = String>) -> String {
    let event = |text| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}}]}));
    let sent = passed(Api::Chat, pieces.map(|text| event(text).into()).collect());
    let events = sse::Splitter::default().push(&sent);
    let text = |frame: &Vec<u8>| {
        let data: Value = serde_json::from_str(&sse::data(frame)).unwrap();
        data["choices"][0]["delta"]["content"].as_str().unwrap().to_owned()
    };
    events.iter().map(text).collect()
}

/// What the client is sent.
fn passed(api: Api, frames: Vec<Vec<u8>>) -> Vec<u8> {
    let origin = Origin { source_type: SourceType::Gateway, ..Origin::default() };
    let (mut answer, mut sent) = (Answer::new(api, Some(HOLD), Vec::new()), Vec::new());
    GUARD.with_borrow_mut(|guard| {
        for frame in frames {
            answer.push(frame, true);
            if answer.is_due() {
                guard.serve(0, |guard| guard.look_at(&origin, &mut answer)).unwrap();
            }
            sent.extend(answer.release());
        }
        guard.serve(0, |guard| guard.judge_answer(&origin, &mut answer)).unwrap();
    });
    sent.extend(answer.release());
    sent
}

struct Silent(Vec<u8>);

impl Witness for Silent {
    fn records(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }

    fn finding(&mut self, _: &Match<'_>, _: &Event<'_>) {}

    fn diagnostic(&mut self, _: &Diagnostic<'_>) {}

    fn flush(&mut self) {
        self.0.clear();
    }
}
