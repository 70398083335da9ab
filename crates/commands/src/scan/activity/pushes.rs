//! Where a call pushes to; start at [`destination`].
//!
//! A bare `git push` does not say, but Git's answer does, so that takes the command's place.

use picket_effects::Call;
use picket_event::Event;
use picket_expr::{Aspect, Facts};

use super::{Item, Kind};

const FORCING: [&str; 3] = ["--force", "--force-with-lease", "--mirror"];
const FORCED: &str = " (forced)";
/// Other programs, and the words with which they push.
const OTHERS: &[(&str, &[&str])] = &[
    ("docker", &["push"]),
    ("docker", &["image", "push"]),
    ("podman", &["push"]),
    ("helm", &["push"]),
    ("hg", &["push"]),
    ("jj", &["git", "push"]),
    ("gt", &["submit"]),
];

/// `branch` is the one that the session is on, if the transcript says.
pub(super) fn destination(call: &Call, branch: &str) -> Option<String> {
    if (&*call.program, &*call.subcommand) != ("git", "push") {
        let leads = |words: &[&str]| call.operands.iter().take(words.len()).eq(words);
        let is_push =
            OTHERS.iter().any(|(program, words)| call.program == *program && leads(words));
        return is_push.then(|| call.argv.join(" "));
    }
    let has = |name| call.flags_named(name).next().is_some();
    let remote = call.operands.get(1).map_or("upstream", |it| it);
    let specs = call.operands.get(2..).unwrap_or_default();
    let mut targets: Vec<_> = specs
        .iter()
        .map(|spec| spec.rsplit(':').next().unwrap_or(spec).trim_start_matches('+'))
        .collect();
    targets.extend(["--all", "--tags", "--mirror"].into_iter().filter(|it| has(it)));
    if matches!(targets[..], [] | ["HEAD"]) {
        targets = vec![branch];
    }
    let note = match specs {
        _ if has("--delete") || specs.iter().any(|it| it.starts_with(':')) => " (deleted)",
        _ if FORCING.into_iter().any(has) || specs.iter().any(|it| it.starts_with('+')) => FORCED,
        _ => "",
    };
    Some(format!("{remote} {}", targets.join(" ")).trim_end().to_owned() + note)
}

/// Takes the address and the branches from a push's result, if it shows them.
pub(crate) fn complete(items: &mut Vec<Item>, result: &Event<'_>) {
    if !items.iter().any(|item| item.kind == Kind::Push) {
        return;
    }
    let facts = Facts::new(result);
    let text = facts.aspect(Aspect::Content).unwrap_or_default();
    let (mut address, mut told) = (None, Vec::new());
    for line in text.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        match (&words[..], address) {
            (["To", to], _) if to.contains([':', '/']) => address = Some(*to),
            (_, Some(to)) if line.starts_with(' ') => {
                let Some(branch) = words.iter().skip_while(|it| **it != "->").nth(1) else {
                    continue;
                };
                let note = match words[0] {
                    "+" => FORCED,
                    "!" => " (rejected)",
                    _ => "",
                };
                told.push(Item { kind: Kind::Push, subject: format!("{to} {branch}{note}") });
                let host = picket_expr::host(to);
                told.extend(
                    host.contains('.')
                        .then(|| Item { kind: Kind::Host, subject: host.into() })
                        .filter(|_| !to.starts_with('.')),
                );
            }
            _ => address = None,
        }
    }
    let count = |items: &[Item]| items.iter().filter(|item| item.kind == Kind::Push).count();
    // Of several pushes, the result may show only some.
    if count(&told) >= count(items) {
        items.retain(|item| item.kind != Kind::Push);
        items.extend(told);
        items.sort_unstable();
        items.dedup();
    }
}

#[cfg(test)]
mod tests {
    use picket_event::{Body, EventType};

    use super::*;

    fn pushed(command: &str, answer: &str) -> String {
        let effects =
            picket_effects::effects(&Event { command: command.into(), ..Event::default() });
        let starts = effects.effects.iter().filter(|it| it.kind == picket_effects::Kind::Exec);
        let subjects = starts.filter_map(|it| destination(&it.call, "topic"));
        let mut items = subjects.map(|subject| Item { kind: Kind::Push, subject }).collect();
        let tool_result = Body::payload(serde_json::Value::from(answer).to_string());
        complete(
            &mut items,
            &Event { event_type: EventType::CommandResult, tool_result, ..Event::default() },
        );
        items.iter().map(|item| &*item.subject).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn the_command_says_where_unless_the_result_does() {
        for (command, answer, expected) in [
            ("git push", "Everything up-to-date", "upstream topic"),
            ("git -C web push -u origin HEAD", "", "origin topic"),
            ("git push -f fork a:main", "", "fork main (forced)"),
            ("git push origin :old; git push --tags", "", "origin old (deleted), upstream --tags"),
            ("git push -n; git stash push; echo git push", "", ""),
            ("docker push shop:1", "", "docker push shop:1"),
            (
                "git push",
                "To git.example:a/b.git\n   1a..2b  topic -> main\n",
                "git.example:a/b.git main, git.example",
            ),
            (
                "git push",
                "To ../bare\n + 1a...2b a -> a (forced update)\n ! [rejected] b -> b",
                "../bare a (forced), ../bare b (rejected)",
            ),
            (
                "git fetch; git push",
                "From git.example:a/b\n   1a..2b  main -> origin/main",
                "upstream topic",
            ),
        ] {
            assert_eq!(pushed(command, answer), expected, "{command}");
        }
    }
}
