//! Checks the form of tags from the three taxonomies; see [`check`].

use picket_yaml::{Entry, Report, cited};

const TACTICS: [&str; 14] = [
    "reconnaissance",
    "resource-development",
    "initial-access",
    "execution",
    "persistence",
    "privilege-escalation",
    "defense-evasion",
    "credential-access",
    "discovery",
    "lateral-movement",
    "collection",
    "command-and-control",
    "exfiltration",
    "impact",
];

/// A tag with any other prefix is its author's own.
pub(super) fn check(entry: Entry<'_>, report: &mut Report) {
    let Some(tag) = entry.text(report) else { return };
    let Some((taxonomy, name)) = tag.split_once('.') else { return };
    let form: String = name.chars().map(|it| if it.is_ascii_digit() { 'N' } else { it }).collect();
    let is_one_of = |forms: &[&str]| !name.contains('N') && forms.contains(&&*form);
    let (is_valid, expected) = match taxonomy {
        "attack" => (
            is_one_of(&["tNNNN", "tNNNN.NNN", "taNNNN", "gNNNN", "sNNNN"])
                || TACTICS.contains(&&*name.replace('_', "-")),
            "a tactic or a technique, such as `attack.execution` or `attack.t1552.001`",
        ),
        "atlas" => (
            is_one_of(&["aml.tNNNN", "aml.tNNNN.NNN", "aml.taNNNN"]),
            "an ATLAS id, such as `atlas.aml.t0051`",
        ),
        "owasp" => (
            is_one_of(&["llmNN", "asiNN"]) && ("01"..="10").contains(&&name[3..]),
            "`owasp.llm01` to `owasp.llm10`, or `owasp.asi01` to `owasp.asi10`",
        ),
        _ => return,
    };
    if !is_valid {
        let message = format!("{} is not a tag of that taxonomy", cited(tag));
        let invalid = super::warning("invalid-tag", message, &entry.node.span);
        report.add(invalid.help(format!("expected {expected}")));
    }
}
