//! `picket schema` describes the records that Picket writes.

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use picket_records::RecordType;
use serde_json::Value;

use crate::sandbox::{PICKET, Sandbox, payload, repository};

/// Says why a record does not fit what `picket schema` prints for these arguments.
pub(crate) fn validator(arguments: &str) -> impl Fn(&Value) -> Result<(), String> + use<> {
    let schema = Sandbox::new().picket(&format!("schema {arguments}")).stdout.parse().unwrap();
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:picket:record", schema).unwrap();
    let index = compiler.compile("urn:picket:record", &mut schemas).unwrap();
    move |record| schemas.validate(record, index).map_err(|error| format!("{error:#}"))
}

fn records() -> Vec<Value> {
    let sandbox = Sandbox::guarded();
    let mut scan =
        sandbox.command(PICKET, "scan --path examples/session --emit all --content full");
    let scan = sandbox.run(scan.current_dir(repository("")), "");
    let mut hook = sandbox.hook_command("pre-tool --agent claude --enforce --rules-dir rules");
    let hook = sandbox.run(&mut hook, payload("s", "touch marker"));
    let lines = [scan.stdout, scan.stderr, hook.stderr].concat();
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn every_kind_of_record_fits_its_own_schema_and_no_other() {
    let (records, any) = (records(), validator(""));
    let kinds: BTreeSet<_> = records.iter().map(|it| it["record_type"].as_str().unwrap()).collect();
    assert_eq!(kinds, RecordType::NAMES.iter().copied().collect());
    records.iter().try_for_each(any).unwrap();
    for kind in RecordType::NAMES {
        let validate = validator(kind);
        assert!(records.iter().all(|it| validate(it).is_ok() == (it["record_type"] == *kind)));
    }
}

#[test]
fn a_wrong_or_missing_value_does_not_fit() {
    let finding = records().into_iter().find(|it| it["record_type"] == "finding").unwrap();
    let validate = validator("finding");
    for (key, value) in [("severity", "dire".into()), ("tags", "a".into()), ("model", Value::Null)]
    {
        let mut wrong = finding.clone();
        wrong[key] = value;
        assert!(validate(&wrong).is_err(), "{key}");
    }
    let mut short = finding;
    short.as_object_mut().unwrap().remove("rule_id");
    assert!(validate(&short).is_err());
}
