//! The HTTP method of a network effect, as far as its call shows it; start at [`method`].

use crate::{Effect, Kind};

/// Programs whose address is a URL even without a scheme.
const CLIENTS: &str =
    "curl curlie wget wget2 http https xh xhs invoke-webrequest invoke-restmethod";
/// Options whose value is the method.
const NAMING: &str = "--request --method -method";
/// The first row that has one of a call's options gives its method.
const IMPLYING: &[(&str, &str)] = &[
    ("--head --spider", "HEAD"),
    ("--get", "GET"),
    ("--upload-file", "PUT"),
    (
        "--data --data-ascii --data-binary --data-raw --data-urlencode --json --form --form-string \
         --post-data --post-file",
        "POST",
    ),
];
/// Programs that use `GET` unless an option says otherwise, whatever else they send.
const EXPLICIT: &str = "curl wget wget2 invoke-webrequest invoke-restmethod";
/// Programs that take the method as their first operand.
const BY_OPERAND: &str = "http https xh xhs curlie";
const METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS";

/// It is empty if the effect is no HTTP request.
pub fn method(effect: &Effect) -> String {
    let call = &effect.call;
    let is_web = match split_scheme(&effect.url) {
        Some((scheme, _)) => is(scheme, "http https"),
        None => !effect.url.is_empty() && is(&call.program, CLIENTS),
    };
    if !is_web || !matches!(effect.kind, Kind::Fetch | Kind::Send) {
        return String::new();
    }
    let has = |names: &str| call.flags.iter().any(|flag| is(&flag.name, names));
    // A request that a proxy has seen has no words, and only this flag.
    let is_told = is(&call.program, CLIENTS) || call.argv.is_empty();
    let named = call.flags.iter().rfind(|flag| is(&flag.name, NAMING));
    let named = named.and_then(|flag| flag.value.as_ref()).filter(|_| is_told);
    let operand =
        call.operands.first().filter(|it| is(&call.program, BY_OPERAND) && is(it, METHODS));
    let implied = IMPLYING.iter().find(|(names, _)| is(&call.program, CLIENTS) && has(names));
    let posts = effect.kind == Kind::Send && !is(&call.program, EXPLICIT);
    let usual = implied.map_or(if posts { "POST" } else { "GET" }, |row| row.1);
    named.or(operand).map_or(usual, String::as_str).to_ascii_uppercase()
}

/// The scheme and the rest, unless the first `://` is in the path or the query.
pub fn split_scheme(url: &str) -> Option<(&str, &str)> {
    url.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?', '#']))
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub fn is(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}
