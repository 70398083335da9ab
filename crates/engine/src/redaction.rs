//! Works out what `redact` rules make of a text; start at [`Verdict::redactor`].
//!
//! A match keeps the patterns that made its condition true of the original event, and not places.
//! So the same words are found again in a text that an earlier rule has changed, inside the strings
//! of JSON, or in each part of a request.

use std::borrow::Cow;

use picket_event::EventTypes;
use picket_expr::{Aspect, Facts, Pattern, Span, json, sought};
use picket_rules::Rule;
use picket_rules::compiled::CompiledRule;
use picket_sigma::Redaction;
use rustc_hash::FxHashMap;

use crate::{Rewrite, Verdict};

/// Redactions in the order of evaluation. Each works on what those before it have left.
#[derive(Clone, Debug, Default)]
pub struct Redactor<'v> {
    /// A script's text for the whole content. It was made from the original, so it comes before
    /// every erasure, whose work it would otherwise undo.
    pub whole: Option<&'v str>,
    pub erasures: Vec<&'v Erasure>,
}

/// What one rule takes out, and what it puts there.
#[derive(Clone, Debug, PartialEq)]
pub struct Erasure {
    /// There are none if the rule matched on nothing that can be redacted.
    pub patterns: Vec<Pattern>,
    pub redaction: Redaction,
}

/// A text after all its redactions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Redacted {
    pub text: String,
    /// From the left, and without overlap. Every other byte is the original's.
    pub edits: Vec<Edit>,
}

/// These bytes of the original have become those of the redacted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub original: Span,
    pub redacted: Span,
}

/// Keeps each rule parsed and each pattern compiled from their first match on.
#[derive(Debug, Default)]
pub(crate) struct Erasers<'r> {
    rules: FxHashMap<&'r str, Option<Rule>>,
    patterns: FxHashMap<String, Pattern>,
}

impl Verdict<'_> {
    /// The redactions that are in force for the action's event at `place`, if any.
    pub fn redactor(&self, place: usize) -> Option<Redactor<'_>> {
        let mut redactor = Redactor::default();
        for (_, rewrite) in self.rewrites().filter(|(found, _)| found.event == place) {
            match rewrite {
                Rewrite::Erase(erasure) => redactor.erasures.push(erasure),
                Rewrite::Whole(text) => _ = redactor.whole.get_or_insert(text),
                Rewrite::Route(_) => {}
            }
        }
        (redactor.whole.is_some() || !redactor.erasures.is_empty()).then_some(redactor)
    }

    /// What they make of that event's body: a call's arguments or a result as JSON, or a text.
    /// There is none if they change nothing.
    pub fn redacted(&self, place: usize, facts: &Facts<'_>) -> Option<String> {
        let (redactor, event) = (self.redactor(place)?, facts.event);
        if EventTypes::RESULTS.contains(event.event_type) {
            return redactor.result(&event.tool_result.text);
        }
        let content = facts.aspect(Aspect::Content).ok()?;
        if facts.aspect(Aspect::Kind) == Ok("tool_call") {
            redactor.arguments(content)
        } else {
            redactor.text(content).map(|redacted| redacted.text)
        }
    }
}

/// Each method gives nothing if it would change nothing.
impl Redactor<'_> {
    /// Redacts plain text.
    pub fn text(&self, original: &str) -> Option<Redacted> {
        let whole = self.whole.map(|text| Redacted {
            text: text.into(),
            edits: vec![Edit { original: 0..original.len(), redacted: 0..text.len() }],
        });
        let redacted = self.erasures.iter().fold(whole, |so_far, erasure| {
            let Some(next) = erasure.apply(so_far.as_ref().map_or(original, |it| &it.text)) else {
                return so_far;
            };
            let earlier = so_far.map(|it| it.edits).unwrap_or_default();
            Some(Redacted { edits: compose(&earlier, &next.edits), text: next.text })
        });
        redacted.filter(|redacted| redacted.text != original)
    }

    /// Redacts the strings of a tool's result, which rules read a line each.
    pub fn result(&self, result: &str) -> Option<String> {
        if self.whole.is_some() {
            return self.text(result).map(|redacted| quoted(&redacted.text));
        }
        self.strings(result, Erasure::apply_to_lines)
    }

    /// Redacts the strings of a call's arguments, given as compact JSON.
    pub fn arguments(&self, arguments: &str) -> Option<String> {
        let start = self.whole.unwrap_or(arguments);
        let edit = |erasure: &Erasure, strings: &mut [Member<'_>]| {
            erasure.apply_to_members(start, strings);
        };
        let edited = Self { whole: None, ..self.clone() }.strings(start, edit);
        edited.or_else(|| self.whole.map(Into::into)).filter(|edited| edited != arguments)
    }

    fn strings(&self, text: &str, edit: impl Fn(&Erasure, &mut [Member<'_>])) -> Option<String> {
        if !json::is_json(text) {
            return self.text(text).map(|redacted| redacted.text);
        }
        let members = json::values(text).filter(|span| span.len() > r#""""#.len());
        let member = |span: Span| Member { text: json::decoded(&text[span.clone()]), span };
        let mut members: Vec<_> = members.map(member).collect();
        for erasure in &self.erasures {
            edit(erasure, &mut members);
        }
        let (mut edited, mut at) = (String::new(), 0);
        for Member { span, text: new } in members {
            if new != json::decoded(&text[span.clone()]) {
                edited.extend([&text[at..span.start], &quoted(&new)]);
                at = span.end;
            }
        }
        (at > 0).then(|| edited + &text[at..])
    }
}

/// A string of a JSON text: where it stood, and what it has become.
struct Member<'a> {
    span: Span,
    text: Cow<'a, str>,
}

impl Erasure {
    /// In order, with those that overlap made one.
    pub(crate) fn spans(&self, text: &str) -> Vec<Span> {
        merged(self.patterns.iter().flat_map(|pattern| pattern.find_all(text)).collect())
    }

    fn apply(&self, text: &str) -> Option<Redacted> {
        let spans = self.spans(text).into_iter();
        splice(text, spans.map(|span| (span.clone(), self.cover(&text[span]))))
    }

    /// A match may run over several strings, as a key does over the lines of a diff.
    fn apply_to_lines(&self, members: &mut [Member<'_>]) {
        let lines = members.iter().map(|it| &*it.text).collect::<Vec<_>>().join("\n");
        let mut spans = self.spans(&lines);
        // Agents repeat an MCP server's answer as JSON inside a string, where the `n` of an escaped
        // line break would pass for the first letter of the secret after it.
        if lines.contains(r"\n") {
            spans.extend(self.spans(&lines.replace(r"\n", "\n\n")));
            spans = merged(spans);
        }
        let mut start = 0;
        for Member { text, .. } in members {
            let end = start + text.len();
            let own = spans[spans.partition_point(|span| span.end <= start)..].iter();
            let pieces = own.take_while(|span| span.start < end).map(|span| {
                let piece = span.start.max(start) - start..span.end.min(end) - start;
                let is_whole = piece.len() == span.len();
                (piece, self.cover(if is_whole { &lines[span.clone()] } else { "" }))
            });
            if let Some(redacted) = splice(text, pieces) {
                *text = redacted.text.into();
            }
            start = end + 1;
        }
    }

    /// A pattern that is found in no string was written for the JSON around them, such as a key
    /// and its value. It takes the whole of each string that it touches.
    fn apply_to_members(&self, arguments: &str, members: &mut [Member<'_>]) {
        let is_outside = |pattern: &&Pattern| {
            let mut originals = members.iter().map(|it| json::decoded(&arguments[it.span.clone()]));
            originals.all(|text| pattern.find_all(&text).all(|span| span.is_empty()))
        };
        let outside = self.patterns.iter().filter(is_outside);
        let spans = merged(outside.flat_map(|pattern| pattern.find_all(arguments)).collect());
        for Member { span, text } in members {
            if overlaps(&spans, &(span.start + 1..span.end - 1)) {
                *text = self.cover(text).into();
            } else if let Some(redacted) = self.apply(text) {
                *text = redacted.text.into();
            }
        }
    }

    /// What takes the place of a match.
    fn cover(&self, secret: &str) -> String {
        let Redaction { replace, keep_first, keep_last } = &self.redaction;
        let (first, last) = (*keep_first as usize, *keep_last as usize);
        let length = secret.chars().count();
        let (first, last) = if first + last < length { (first, last) } else { (0, 0) };
        let (head, tail) = (secret.chars().take(first), secret.chars().skip(length - last));
        head.chain(replace.chars()).chain(tail).collect()
    }
}

impl<'r> Erasers<'r> {
    /// What the rule, whose condition holds for these facts, takes out.
    pub(crate) fn erasure(
        &mut self,
        rule: CompiledRule<'r>,
        facts: &Facts<'_>,
        redaction: Redaction,
    ) -> Erasure {
        let parsed = self.rules.entry(rule.id()).or_insert_with(|| rule.parse());
        let conditions = parsed.iter().flat_map(Rule::conditions);
        let tests = conditions.flat_map(|condition| sought(&condition.expr, facts));
        let shared = |pattern: Pattern| {
            self.patterns.entry(pattern.source().into()).or_insert(pattern).clone()
        };
        let patterns = tests.filter(picket_sigma::is_redacted).map(|it| it.pattern).map(shared);
        Erasure { patterns: patterns.collect(), redaction }
    }

    pub(crate) fn pattern(&mut self, source: &str) -> Option<&Pattern> {
        if !self.patterns.contains_key(source) {
            self.patterns.insert(source.into(), Pattern::parse(source).ok()?);
        }
        self.patterns.get(source)
    }
}

/// Whether the span shares a byte with any of these, which are in order and apart.
pub(crate) fn overlaps(spans: &[Span], span: &Span) -> bool {
    let next = spans.get(spans.partition_point(|it| it.end <= span.start));
    next.is_some_and(|next| next.start < span.end)
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    spans
}

fn splice(text: &str, pieces: impl Iterator<Item = (Span, String)>) -> Option<Redacted> {
    let (mut spliced, mut at) = (Redacted::default(), 0);
    for (original, piece) in pieces {
        spliced.text += &text[at..original.start];
        at = original.end;
        let start = spliced.text.len();
        spliced.text += &piece;
        spliced.edits.push(Edit { original, redacted: start..spliced.text.len() });
    }
    if spliced.edits.is_empty() {
        return None;
    }
    spliced.text += &text[at..];
    Some(spliced)
}

/// The edits that do what `first` and then `second` do. Those that meet in the text between the
/// two become one.
fn compose(first: &[Edit], second: &[Edit]) -> Vec<Edit> {
    // Each as its span in the text between, and its length in the original and in the outcome.
    let first = first.iter().map(|it| (&it.redacted, it.original.len(), it.redacted.len()));
    let second = second.iter().map(|it| (&it.original, it.original.len(), it.redacted.len()));
    let mut all: Vec<_> = first.chain(second).collect();
    all.sort_by_key(|(span, ..)| (span.start, span.end));
    let (mut all, mut edits) = (all.into_iter().peekable(), Vec::new());
    // What the edits so far take up in each of the three texts.
    let (mut between, mut before, mut after) = (0, 0, 0);
    while let Some(start) = all.peek().map(|(span, ..)| span.start) {
        let (from, to) = (start + before - between, start + after - between);
        let mut end = None;
        while let Some((span, old, new)) = all.next_if(|it| end.is_none_or(|end| it.0.start < end))
        {
            (between, before, after) = (between + span.len(), before + old, after + new);
            end = end.max(Some(span.end));
        }
        let end = end.unwrap_or(start);
        let (original, redacted) = (from..end + before - between, to..end + after - between);
        edits.push(Edit { original, redacted });
    }
    edits
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn the_edits_of_any_chain_turn_the_original_into_its_outcome() {
        let mut rng = Rng::with_seed(1);
        let word = |rng: &mut Rng, most| -> String {
            (0..rng.usize(..most)).map(|_| ['a', 'b', 'é'][rng.usize(..3)]).collect()
        };
        for _ in 0..500 {
            let erasure = |_| Erasure {
                patterns: vec![Pattern::parse(&word(&mut rng, 4)).unwrap()],
                redaction: Redaction {
                    replace: word(&mut rng, 4),
                    keep_first: rng.u32(..2),
                    keep_last: rng.u32(..2),
                },
            };
            let erasures = [0; 3].map(erasure);
            let original = word(&mut rng, 24);
            let in_turn = erasures.iter().fold(original.clone(), |text, erasure| {
                erasure.apply(&text).map_or(text, |redacted| redacted.text)
            });
            let redactor = Redactor { whole: None, erasures: erasures.iter().collect() };
            let Redacted { text, edits } = redactor.text(&original).unwrap_or_default();
            let mut edited = original.clone();
            for edit in edits.into_iter().rev() {
                edited.replace_range(edit.original, &text[edit.redacted]);
            }
            assert_eq!(edited, in_turn, "{original} {erasures:?}");
        }
    }
}
