//! One line is a Sigma condition. More are a file, which is read as rules of either format, as
//! their tests and as a policy.

#![no_main]

use picket_expr::Dfas;
use picket_rules::compiled::{self, Image, RuleSet};
use picket_rules::policy::Policy;
use picket_rules::{Companion, Source};

const BEFORE_CONDITION: &str = "\
title: A
level: low
logsource: {product: ai_agent, category: all}
detection:
  a: {command|contains: push}
  b: {command|re: 'c[au]'}
  filter_1: {command|endswith: example}
  filter_2: [sudo, ssh]
  condition: ";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rules = if text.contains('\n') {
        let (source, mut problems) = (Source::new("file.yaml", text), Vec::new());
        Companion::parse_all(&source, &mut problems);
        Policy::parse(&source, &mut problems);
        picket_fuzz::assert_placed(&problems);
        picket_fuzz::load(text)
    } else {
        picket_fuzz::load(&format!("{BEFORE_CONDITION}{}\n", serde_json::Value::from(text)))
    };
    if !rules.is_empty() {
        let image = compiled::compile(&rules, Dfas::Skipped);
        let set = RuleSet::new(Image::open(&image));
        for event in &picket_fuzz::events(text) {
            picket_fuzz::agree(&set, event);
        }
    }
});
