//! Reads the parts that Gemini's API makes a message of; start at [`speech`].

use picket_agents::json::Json;
use picket_event::{Event, EventType, text};

use crate::denial::{self, Permit};
use crate::emitter::{Answer, Emitter, Place, set_details};
use crate::logs::content::join;
use crate::logs::values::number_after;

/// Starts the message in which the CLI tells the model about the machine and the folder.
const CONTEXT: &str = "\"<session_context>";
const EXIT_CODES: &[&str] = &["exitCode", "exit_code", "returnCode", "return_code"];

/// Gives `out` one event for the words of `content`: a string, a part or a list of either. Says
/// whether there were any.
pub(super) fn speech(
    speech: EventType,
    content: Json<'_>,
    place: Place<'_>,
    out: &mut Emitter<'_>,
) -> bool {
    let words = || {
        let words = each(content).map(|part| match part.members(["text", "thought"]) {
            _ if part.is_string() => part,
            [_, is_thought] if is_thought.boolean() == Some(true) => Json::default(),
            [words, _] => words,
        });
        words.filter(|words| words.has_words() && !words.raw().starts_with(CONTEXT))
    };
    let has_words = words().next().is_some();
    if has_words {
        out.message(speech, place, || join(words(), " "));
    }
    has_words
}

/// What a tool told the model, out of the parts of its result.
pub(super) fn response(result: Json<'_>) -> Json<'_> {
    let mut responses = each(result).map(|part| part.get(&["functionResponse"]).get(&["response"]));
    responses.find(|response| !response.is_empty()).unwrap_or(result)
}

/// Gives `out` a result, with a preview unless that could be the start of a file that was read.
pub(super) fn answer(answer: Answer<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
    let [output, error] = answer.result.members(["output", "error"]);
    let failed = answer.failed || !error.is_empty();
    let decision = Permit::in_error(denial::GEMINI, answer.result, failed);
    out.answer(place, &Answer { failed, decision, ..answer }, |event: &mut Event<'_>| {
        set_details(event, || {
            let code = answer.result.get(EXIT_CODES).integer();
            [code.or_else(|| number_after(r"\nExit Code: ", output)), None]
        });
        if !matches!(answer.call, Some((EventType::FileRead, _)) | None) {
            let said = if output.has_words() { output } else { error };
            event.content_preview = text::preview(&said.text()).into();
        }
    });
}

/// The value itself, or the elements of a list.
fn each(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    Some(content).filter(|it| !it.is_array()).into_iter().chain(content.elements())
}
