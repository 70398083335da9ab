//! Makes `docs/cli.md` of `manual.md` and the executable's own help; start at [`render`].
//!
//! We read what a user would see, rather than link the definitions, so `cli` needs no library.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::Result;

/// Any other heading is that of a group of flags, which commands share.
const OWN_HEADINGS: [&str; 5] = ["Usage", "Commands", "Arguments", "Options", "Examples"];

pub(crate) fn render(picket: &Path) -> Result<String> {
    let mut manual = Manual { picket, text: include_str!("manual.md").into(), groups: Vec::new() };
    manual.add_command(&[])?;
    let Manual { mut text, groups, .. } = manual;
    for (heading, flags) in groups {
        write!(text, "\n## {heading} flags\n\n```text\n{flags}\n```\n")?;
    }
    Ok(text)
}

struct Manual<'a> {
    picket: &'a Path,
    text: String,
    /// The heading and the lines of each group of flags.
    groups: Vec<(String, String)>,
}

impl Manual<'_> {
    /// Adds a command and those below it: its long description, and its flags in the short form.
    fn add_command(&mut self, words: &[&str]) -> Result {
        let (long, short) = (self.help(words, "--help")?, self.help(words, "-h")?);
        let description = long.split("\n\nUsage:").next().unwrap_or_default();
        let description = description.split("\n\n").map(|it| it.trim_end_matches('.'));
        let description = description.collect::<Vec<_>>().join(".\n");
        let (mut own, mut shared, mut commands) = (Vec::new(), Vec::new(), Vec::new());
        for section in short.trim_end().split("\n\n").skip(1) {
            let (heading, body) = section.split_once(':').ok_or("help has no heading")?;
            if heading == "Commands" {
                commands.extend(body.lines().filter_map(command_name));
            } else if OWN_HEADINGS.contains(&heading) {
                let lines: Vec<_> =
                    section.lines().filter(|it| !it.contains("-h, --help")).collect();
                own.extend((lines != ["Options:"]).then(|| lines.join("\n")));
            } else {
                self.add_group(heading, body.trim_start_matches('\n'))?;
                let anchor = heading.to_lowercase().replace(' ', "-");
                shared.push(format!("[{heading} flags](#{anchor}-flags)"));
            }
        }
        let name = [&["picket"], words].concat().join(" ");
        write!(
            self.text,
            "\n## `{name}`\n\n{description}.\n\n```text\n{}\n```\n",
            own.join("\n\n")
        )?;
        if !shared.is_empty() {
            writeln!(self.text, "\nIt also takes the {}.", shared.join(" and the "))?;
        }
        commands.into_iter().try_for_each(|command| self.add_command(&[words, &[command]].concat()))
    }

    fn add_group(&mut self, heading: &str, flags: &str) -> Result {
        match self.groups.iter().find(|(known, _)| known == heading) {
            None => self.groups.push((heading.into(), flags.into())),
            Some((_, known)) if known == flags => {}
            Some(_) => return Err(format!("commands differ in their `{heading}` flags").into()),
        }
        Ok(())
    }

    fn help(&self, words: &[&str], flag: &str) -> Result<String> {
        // The environment could change the width and the colours.
        let output = Command::new(self.picket).args(words).arg(flag).env_clear().output()?;
        if !output.status.success() {
            return Err(format!("`picket {} {flag}` failed", words.join(" ")).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// The command that a line of the list begins. A line that continues one is indented further.
fn command_name(line: &str) -> Option<&str> {
    line.strip_prefix("  ")?.split(' ').next().filter(|name| !["", "help"].contains(name))
}
