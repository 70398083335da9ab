//! A pattern that also tells where it and its groups match; start at [`Groups`].
//!
//! Rules only ask whether a pattern is found, so a [`Pattern`](super::Pattern) keeps no groups.

use regex_automata::meta::Regex;
use regex_automata::util::interpolate;

use super::parser::Parser;
use super::{CACHE_STACKS, PatternError, TOO_LARGE};

/// A compiled pattern with its groups.
#[derive(Debug)]
pub struct Groups {
    regex: Regex,
    /// By number, and empty for a group without one.
    names: Vec<String>,
}

impl Groups {
    pub fn parse(source: &str) -> Result<Self, PatternError> {
        let (hir, names) = Parser::new(source).parse_with_groups()?;
        let config = Regex::config().dfa(false).nfa_size_limit(None).pool_capacity(CACHE_STACKS);
        let regex = Regex::builder().configure(config).build_from_hir(&hir);
        let too_large = |_| PatternError { message: TOO_LARGE.into(), span: 0..source.len() };
        Ok(Self { regex: regex.map_err(too_large)?, names })
    }

    pub fn regex(&self) -> &Regex {
        &self.regex
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|it| it == name)
    }

    /// Replaces every match. `$1`, `${name}` and `$$` in `replacement` are expanded, as in Go.
    pub fn replace(&self, text: &str, replacement: &str) -> String {
        let (mut replaced, mut copied) = (String::new(), 0);
        for groups in self.regex.captures_iter(text) {
            let Some(found) = groups.get_match() else { continue };
            replaced.push_str(&text[copied..found.start()]);
            let group = |number, to: &mut String| {
                to.push_str(groups.get_group(number).map_or("", |span| &text[span]));
            };
            interpolate::string(replacement, group, |name| self.number(name), &mut replaced);
            copied = found.end();
        }
        replaced + &text[copied..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;

    #[test]
    fn groups_are_numbered_by_their_openings() {
        let groups = Groups::parse(r"((a)|(?P<bee>b))(x){0}(?:[(])(?i:(c))").unwrap();
        assert_eq!(groups.replace("b(C a(c", "<$1 $2 ${bee} $4 $5>"), "<b  b  C> <a a   c>");
    }

    #[test]
    fn keeping_groups_changes_no_match() {
        const PARTS: [&str; 24] = [
            "a",
            "b",
            "é",
            "(",
            "(",
            ")",
            ")",
            "(?:",
            "(?P<n>",
            "(?i)",
            "(?U)",
            "|",
            "*",
            "+",
            "?",
            "{2}",
            "[",
            "]",
            "[:alpha:]",
            r"\Q",
            r"\E",
            r"\(",
            "^",
            r"\b",
        ];
        let (mut random, mut compared) = (fastrand::Rng::with_seed(6), 0);
        for _ in 0..20_000 {
            let source: String =
                (0..random.usize(..9)).map(|_| PARTS[random.usize(..24)]).collect();
            let (plain, groups) = (Pattern::parse(&source), Groups::parse(&source));
            assert_eq!(plain.as_ref().err(), groups.as_ref().err(), "{source}");
            let (Ok(plain), Ok(groups)) = (plain, groups) else { continue };
            let text: String =
                (0..6).map(|_| random.choice(['a', 'b', 'A', 'é', '(', ')']).unwrap()).collect();
            let found = |regex: &Regex| regex.find_iter(&text).collect::<Vec<_>>();
            assert_eq!(found(groups.regex()), found(plain.regex().unwrap()), "{source} in {text}");
            compared += 1;
        }
        assert!(compared > 2_000);
    }
}
