//! Prints `docs/catalog.md`, for `cargo xtask gen`.
//!
//! It reads the rule files and not the compiled image, because a definition is described by the
//! comment above it, which compiling drops.

use std::error::Error;
use std::io::{self, Write};
use std::{fs, path::PathBuf};

use picket_rules::Rule;
use picket_rules::compiled::CompiledRule;
use picket_rules::policy::{Pack, Policy};
use picket_sigma::Action;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let listing = picket_rules::list([concat!(env!("CARGO_MANIFEST_DIR"), "/rules")]);
    let (mut problems, mut out) = (Vec::new(), io::stdout().lock());
    let mut rules = listing.load(None, &mut problems);
    if !problems.is_empty() {
        return Err("the rules have problems; run `picket rules check` on them".into());
    }
    rules.sort_by(|a, b| a.id.cmp(&b.id));
    write!(out, "{}", include_str!("catalog_page.md").replace("COUNT", &rules.len().to_string()))?;
    for rules in rules.chunk_by(|a, b| family(a) == family(b)) {
        write_family(&mut out, rules)?;
    }
    write_definitions(&mut out, &listing.definitions.concat())?;
    write_pack(&mut out)
}

fn write_pack(out: &mut impl Write) -> Result {
    let image = picket_catalog::pack(Pack::Sigma).ok_or("the pack is damaged")?;
    let mut table = String::from("| Rule | Level | Does | Finds | Tags |\n|---|---|---|---|---|");
    for rule in image.rules().filter_map(CompiledRule::parse) {
        let does = match rule.sigma().map(|sigma| &sigma.behaviour.action) {
            Some(Action::Redact(redaction)) => format!("`{}`", redaction.replace),
            other => other.map(|action| action.kind().to_string()).unwrap_or_default(),
        };
        let (id, level, tags) = (&rule.id, rule.severity, rule.tags.join(" "));
        let finds = first_sentence(&rule.description);
        table.extend([format!("\n| `{id}` | {level} | {does} | {finds} | {tags} |")]);
    }
    Ok(write!(out, "\n{}", include_str!("catalog_pack.md").replace("TABLE", &table))?)
}

fn family(rule: &Rule) -> &str {
    rule.id.split('.').next().unwrap_or_default()
}

fn write_family(out: &mut impl Write, rules: &[Rule]) -> Result {
    writeln!(out, "\n## `{}`\n", family(&rules[0]))?;
    writeln!(out, "| Rule | Severity | Finds | Tags |\n|---|---|---|---|")?;
    let policy = Policy::starting();
    for rule in rules {
        let (id, severity, tags) = (&rule.id, rule.severity.as_str(), rule.tags.join(" "));
        let mode = if policy.mode(id).is_some() { ", **enforced**" } else { "" };
        let finds = first_sentence(&rule.description);
        writeln!(out, "| `{id}` | {severity}{mode} | {finds} | {tags} |")?;
    }
    Ok(())
}

fn write_definitions(out: &mut impl Write, files: &[PathBuf]) -> Result {
    writeln!(out, "\n## Definitions\n")?;
    writeln!(out, "Your rules can use these as [`defs.NAME`](rules.md#definitions).\n")?;
    writeln!(out, "| Name | Stands for |\n|---|---|")?;
    for file in files {
        let mut comment = String::new();
        for line in fs::read_to_string(file)?.lines() {
            if let Some(text) = line.strip_prefix('#') {
                comment.push_str(text);
                continue;
            }
            if let Some((name, _)) = line.split_once(':').filter(|_| !line.starts_with(' ')) {
                writeln!(out, "| `{name}` | {} |", first_sentence(&comment))?;
            }
            comment.clear();
        }
    }
    Ok(())
}

/// Ready for a cell of a table.
fn first_sentence(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    text.split(". ").next().unwrap_or_default().trim_end_matches('.').replace('|', "\\|")
}
