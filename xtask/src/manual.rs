//! Makes `docs/cli.md` of `manual.md` and the executable's own help; start at [`render`].

use std::fmt::Write;
use std::path::Path;

use crate::Result;
use crate::help::{self, Help};

/// Any other heading is that of a group of flags, which commands share.
const OWN_HEADINGS: [&str; 5] = ["Usage", "Commands", "Arguments", "Options", "Examples"];

pub(crate) fn render(picket: &Path) -> Result<String> {
    let mut manual = Manual { text: include_str!("manual.md").into(), groups: Vec::new() };
    help::all(picket)?.iter().try_for_each(|command| manual.add_command(command))?;
    let Manual { mut text, groups } = manual;
    for (heading, flags) in groups {
        write!(text, "\n## {heading} flags\n\n```text\n{flags}\n```\n")?;
    }
    Ok(text)
}

struct Manual {
    text: String,
    /// The heading and the lines of each group of flags.
    groups: Vec<(String, String)>,
}

impl Manual {
    /// Adds a command: its long description, and its flags in the short form.
    fn add_command(&mut self, Help { name, long, short }: &Help) -> Result {
        let description = long.split("\n\nUsage:").next().unwrap_or_default();
        let description = description.split("\n\n").map(|it| it.trim_end_matches('.'));
        let description = description.collect::<Vec<_>>().join(".\n");
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        for section in short.trim_end().split("\n\n").skip(1) {
            let (heading, body) = section.split_once(':').ok_or("help has no heading")?;
            if heading == "Commands" {
                continue;
            }
            if OWN_HEADINGS.contains(&heading) {
                let lines: Vec<_> =
                    section.lines().filter(|it| !it.contains("-h, --help")).collect();
                own.extend((lines != ["Options:"]).then(|| lines.join("\n")));
            } else {
                self.add_group(heading, body.trim_start_matches('\n'))?;
                let anchor = heading.to_lowercase().replace(' ', "-");
                shared.push(format!("[{heading} flags](#{anchor}-flags)"));
            }
        }
        write!(
            self.text,
            "\n## `{name}`\n\n{description}.\n\n```text\n{}\n```\n",
            own.join("\n\n")
        )?;
        if !shared.is_empty() {
            writeln!(self.text, "\nIt also takes the {}.", shared.join(" and the "))?;
        }
        Ok(())
    }

    fn add_group(&mut self, heading: &str, flags: &str) -> Result {
        match self.groups.iter().find(|(known, _)| known == heading) {
            None => self.groups.push((heading.into(), flags.into())),
            Some((_, known)) if known == flags => {}
            Some(_) => return Err(format!("commands differ in their `{heading}` flags").into()),
        }
        Ok(())
    }
}
