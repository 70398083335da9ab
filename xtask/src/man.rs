//! Turns the help of a command into its man page; start at [`render`].

use crate::dist::VERSION;
use crate::help::Help;

pub(crate) fn title(help: &Help) -> String {
    help.name.replace(' ', "-")
}

/// It refers to the commands just above and below it, among `all`.
pub(crate) fn render(help: &Help, all: &[Help], date: &str) -> String {
    let (about, rest) = help.long.split_once("\n\nUsage:").unwrap_or((&help.long, ""));
    let (usage, sections) = rest.split_once("\n\n").unwrap_or((rest, ""));
    let summary = about.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let mut page = vec![
        format!(".TH {} 1 {date} \"Picket {VERSION}\"", title(help).to_uppercase()),
        ".nh\n.ad l\n.SH NAME".into(),
        escaped(&format!("{} - {summary}", title(help))),
        ".SH SYNOPSIS".into(),
        usage.lines().map(|it| escaped(it.trim())).collect::<Vec<_>>().join("\n.br\n"),
        ".SH DESCRIPTION".into(),
    ];
    page.extend(about.lines().map(|it| if it.is_empty() { ".PP".into() } else { escaped(it) }));
    add_sections(&mut page, sections);
    let is_above = |above: &Help, it: &Help| {
        it.name.rsplit_once(' ').is_some_and(|(start, _)| start == above.name)
    };
    let near = all.iter().filter(|it| is_above(it, help) || is_above(help, it));
    let near: Vec<_> = near.map(|it| format!("\\fB{}\\fR(1)", escaped(&title(it)))).collect();
    page.extend((!near.is_empty()).then(|| format!(".SH SEE ALSO\n{}", near.join(",\n"))));
    page.join("\n") + "\n"
}

/// Below its heading, an entry starts at column 2, or at 6 if it is a flag with no short form. Its
/// text follows two spaces, or is indented further.
fn add_sections(page: &mut Vec<String>, sections: &str) {
    let mut is_after_gap = false;
    for line in sections.lines() {
        let text = line.trim();
        if text.is_empty() {
            is_after_gap = true;
            continue;
        }
        match line.len() - line.trim_start().len() {
            0 if text.ends_with(':') => {
                page.push(format!(".SH {}", text.trim_end_matches(':').to_uppercase()));
            }
            0 => page.extend(is_after_gap.then(|| ".PP".into()).into_iter().chain([escaped(text)])),
            indent if indent == 2 || indent == 6 && text.starts_with("--") => {
                let (term, meaning) = text.split_once("  ").unwrap_or((text, ""));
                page.push(format!(".TP\n\\fB{}\\fR", escaped(term)));
                page.extend((!meaning.is_empty()).then(|| escaped(meaning.trim_start())));
            }
            _ => {
                let starts_line = is_after_gap || text.starts_with("- ");
                page.extend(starts_line.then(|| ".br".into()).into_iter().chain([escaped(text)]));
            }
        }
        is_after_gap = false;
    }
}

/// A line that is no request, and whose flags and quotes can be pasted into a shell.
fn escaped(line: &str) -> String {
    let roff = line.chars().map(|character| match character {
        '\\' => "\\e".into(),
        '-' => "\\-".into(),
        '\'' => "\\(aq".into(),
        '`' => "\\(ga".into(),
        '~' => "\\(ti".into(),
        '^' => "\\(ha".into(),
        ' '..='~' => character.to_string(),
        _ => format!("\\[u{:04X}]", u32::from(character)),
    });
    line.starts_with('.').then(|| "\\&".into()).into_iter().chain(roff).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_become_terms_and_text_stays_text() {
        let long = "Try it\n\n.env and 'a\\b'…\n\nUsage: p x [OPTIONS]\n\nCommands:\n  a  One\n     --two\n\n\
                    Rule flags:\n      --dir <DIR>\n          Here\n          \n          [default: ~]\n";
        let help = |name: &str| Help { name: name.into(), long: long.into(), short: String::new() };
        let all = ["p", "p x", "p x a", "p x a b", "p y"].map(help);
        let page = render(&all[1], &all, "2026-01-02");
        let expected = r"
p\-x \- Try it
.SH SYNOPSIS
p x [OPTIONS]
.SH DESCRIPTION
Try it
.PP
\&.env and \(aqa\eb\(aq\[u2026]
.SH COMMANDS
.TP
\fBa\fR
One
\-\-two
.SH RULE FLAGS
.TP
\fB\-\-dir <DIR>\fR
Here
.br
[default: \(ti]
.SH SEE ALSO
\fBp\fR(1),
\fBp\-x\-a\fR(1)
";
        assert_eq!(page.split_once(".SH NAME").unwrap().1, expected);
    }
}
