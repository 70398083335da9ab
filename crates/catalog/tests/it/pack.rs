//! What every rule of the Sigma pack must have.

use std::fs;

use picket_rules::policy::Pack;
use picket_rules::{Companion, Expect, Source};
use picket_sigma::Action;

#[test]
fn every_rule_is_explained_tagged_and_tested_in_the_file_that_its_id_names() {
    let (image, mut problems) = (picket_catalog::pack(Pack::Sigma).unwrap(), Vec::new());
    assert_eq!(image.rules().count(), picket_rules::list(["packs/sigma"]).files.len());
    for rule in image.rules() {
        let (id, stem) = (rule.id(), format!("packs/{}", rule.id().replace('.', "/")));
        let text = fs::read_to_string(format!("{stem}.yaml")).expect(id);
        for part in ["\ndescription:", "\nfalsepositives:", "\nrequires:", "atlas.", "owasp."] {
            assert!(text.contains(part), "`{id}` lacks `{part}`");
        }
        let source = Source::read(format!("{stem}_tests.yaml").as_ref(), &mut problems).expect(id);
        let cases = Companion::parse(&source, &mut problems).expect(id).cases;
        for expect in [Expect::Match, Expect::NoMatch] {
            assert!(cases.iter().any(|it| it.expect == expect), "`{id}` has no `{expect}` case");
        }
        if let Action::Redact(redaction) = rule.behaviour().unwrap().action {
            let kind = redaction.replace.strip_prefix("[REDACTED:").unwrap().strip_suffix(']');
            assert!(kind.unwrap().bytes().all(|it| it.is_ascii_lowercase() || it == b'_'), "{id}");
            assert!(cases.iter().any(|it| it.expect_redacted.is_some()), "{id}");
        }
    }
}
