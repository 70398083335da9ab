//! What a request's headers say to the rules and to the proxy; start at [`fields`].

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use hyper::Uri;
use hyper::header::{self, HeaderMap};
use picket_event::Text;

use crate::resident::server::text;

/// The headers, and what a credential holds. Rules read these, and no record has them.
pub(super) fn fields(headers: &HeaderMap) -> Vec<(&str, Text<'_>)> {
    let is_derived = |name: &str| ["authorization-basic", "authorization-jwt"].contains(&name);
    let sent = headers.iter().filter(|(name, _)| !is_derived(name.as_str()));
    let sent = sent.map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
    sent.chain(credential(text(headers, &header::AUTHORIZATION))).collect()
}

fn credential(header: &str) -> Option<(&'static str, Text<'static>)> {
    let (scheme, value) = header.split_once(' ')?;
    let (name, decoded) = match value.trim().split('.').collect::<Vec<_>>()[..] {
        [pair] if scheme.eq_ignore_ascii_case("basic") => {
            ("authorization-basic", BASE64_STANDARD.decode(pair))
        }
        [_, claims, _] => ("authorization-jwt", BASE64_URL_SAFE_NO_PAD.decode(claims)),
        _ => return None,
    };
    Some((name, String::from_utf8(decoded.ok()?).ok()?.into()))
}

/// Whether it has Amazon's Signature Version 4, in a header or in its query.
pub(super) fn is_signed(headers: &HeaderMap, uri: &Uri) -> bool {
    let mut query = uri.query().unwrap_or_default().split('&');
    text(headers, &header::AUTHORIZATION).starts_with("AWS4-")
        || query.any(|pair| pair.starts_with("X-Amz-Algorithm=AWS4-"))
}
