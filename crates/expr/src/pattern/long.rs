//! A pattern as it searches much text; start at [`ForLongTexts`].
//!
//! The engine skips to a pattern's literals. One for a card's or an account's number has none, and
//! would read every byte. But it is short and needs a digit, so it is run only near digits.

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::compile;
use crate::Fault;

/// Digits are looked for in so many bytes at once.
const BLOCK_BYTES: usize = 16;

/// It takes longer to compile than the plain form.
#[derive(Debug)]
pub(crate) struct ForLongTexts {
    regex: Regex,
    /// The bytes of the longest match, if every match has a digit.
    reach: Option<usize>,
}

impl ForLongTexts {
    pub(crate) fn of(hir: &Hir) -> Result<Self, Fault> {
        let reach = hir.properties().maximum_len().filter(|_| needs_digit(hir));
        Ok(Self { regex: compile(hir, true)?, reach })
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        let Some(reach) = self.reach else { return self.regex.is_match(text) };
        // Without an early exit, this is a few vector instructions.
        let has_digit =
            |block: &[u8]| block.iter().fold(false, |any, it| any | it.is_ascii_digit());
        let starts = (0..).step_by(BLOCK_BYTES).zip(text.as_bytes().chunks(BLOCK_BYTES));
        let near =
            |start: usize| start.saturating_sub(reach)..text.len().min(start + BLOCK_BYTES + reach);
        let mut spans = starts.filter(|it| has_digit(it.1)).map(|it| near(it.0)).peekable();
        while let Some(mut span) = spans.next() {
            while let Some(next) = spans.next_if(|next| next.start <= span.end) {
                span.end = next.end;
            }
            // Anchors and word boundaries still see the whole text.
            if self.regex.is_match(Input::new(text).span(span)) {
                return true;
            }
        }
        false
    }
}

fn needs_digit(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().any(u8::is_ascii_digit),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().all(|it| it.start().is_ascii_digit() && it.end().is_ascii_digit())
        }
        HirKind::Repetition(repetition) => repetition.min > 0 && needs_digit(&repetition.sub),
        HirKind::Capture(group) => needs_digit(&group.sub),
        HirKind::Concat(parts) => parts.iter().any(needs_digit),
        HirKind::Alternation(parts) => parts.iter().all(needs_digit),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::ForLongTexts;
    use crate::Pattern;

    #[test]
    fn searching_near_digits_agrees_with_searching_everywhere() {
        let parts =
            r"\d \d{2} \d? [0-4] [0-9a] 7 a a{20} é . .{0,30} \W \b \B ^ $ (?m:^) (a|\d) (1|22) a*";
        let parts: Vec<_> = parts.split(' ').collect();
        let pieces = ["a", " ", "é", "\n", "7", "1", "22", &"a".repeat(19), &"é ".repeat(30)];
        let (mut rng, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
        for _ in 0..1000 {
            let source: String =
                (0..rng.usize(1..6)).filter_map(|_| rng.choice(&parts).copied()).collect();
            let pattern = Pattern::parse(&source).unwrap();
            let long = ForLongTexts::of(pattern.hir()).unwrap();
            for _ in 0..30 {
                let text: String =
                    (0..rng.usize(..12)).filter_map(|_| rng.choice(pieces)).collect();
                let expected = pattern.regex().unwrap().is_match(&text);
                assert_eq!(long.is_match(&text), expected, "{source} in {text:?}");
                outcomes[usize::from(expected)] += usize::from(long.reach.is_some());
            }
        }
        assert!(outcomes.iter().all(|count| *count > 1000), "{outcomes:?}");
    }
}
