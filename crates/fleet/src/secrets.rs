//! The credentials that requests carry; start at [`Secrets::read`].
//!
//! They come from the environment and stay in memory. No error quotes one.

use std::ffi::OsString;
use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use percent_encoding::percent_decode_str;
use picket_host::records::{Auth, Protocol, Receiver, is_free_header};
use sha2::Sha256;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, header};

use crate::client::SetupError;

/// In each list, the first that is set counts.
const TOKEN: [&str; 2] = ["PICKET_HTTP_TOKEN", "NUMBAT_HTTP_TOKEN"];
const KEY: [&str; 2] = ["PICKET_HTTP_HMAC_KEY", "NUMBAT_HTTP_HMAC_KEY"];
const OTLP_HEADERS: [&str; 2] = ["OTEL_EXPORTER_OTLP_LOGS_HEADERS", "OTEL_EXPORTER_OTLP_HEADERS"];
/// Hiding every shorter header value, such as a tenant's `1`, would garble a message.
const SHORTEST_SECRET: usize = 4;

#[derive(Default)]
pub(crate) struct Secrets {
    pub(crate) headers: HeaderMap,
    key: Option<Vec<u8>>,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Secrets").finish_non_exhaustive()
    }
}

impl Secrets {
    pub(crate) fn read(
        receiver: &Receiver,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self, SetupError> {
        let first_set = |names: [&'static str; 2]| {
            let values = names.into_iter().filter_map(|name| Some((name, variable(name)?)));
            let mut values = values.map(|(name, value)| (name, value.into_encoded_bytes()));
            values.find(|(_, value)| !value.trim_ascii().is_empty())
        };
        let required = |names: [&'static str; 2]| {
            first_set(names).ok_or(SetupError::NoSecret(receiver.auth, names[0]))
        };
        let mut secrets = Self::default();
        match (receiver.protocol, receiver.auth) {
            (Protocol::Otlp, _) => {
                if let Some((name, list)) = first_set(OTLP_HEADERS) {
                    secrets.headers = listed(&list).map_err(|at| SetupError::Header(name, at))?;
                }
            }
            (_, Auth::Bearer) => {
                let (name, token) = required(TOKEN)?;
                let value = sensitive(&[b"Bearer ", token.trim_ascii()].concat());
                secrets
                    .headers
                    .insert(header::AUTHORIZATION, value.ok_or(SetupError::Token(name))?);
            }
            (_, Auth::Hmac) => secrets.key = Some(required(KEY)?.1),
            (_, Auth::None) => {}
        }
        Ok(secrets)
    }

    /// The value of the signature's header, if there is a key.
    pub(crate) fn sign(&self, seconds: Option<i64>, body: &[u8]) -> Option<String> {
        let mut mac = Hmac::<Sha256>::new_from_slice(self.key.as_ref()?).ok()?;
        if let Some(seconds) = seconds {
            mac.update(format!("{seconds}.").as_bytes());
        }
        mac.update(body);
        Some(format!("sha256={}", hex::encode(mac.finalize().into_bytes())))
    }

    /// The text without any of these secrets, which a receiver may repeat in its answer.
    pub(crate) fn hide(&self, text: &str) -> String {
        let values = self.headers.values().map(HeaderValue::as_bytes).chain(self.key.as_deref());
        let words = values.flat_map(|value| value.split(u8::is_ascii_whitespace));
        let words = words.filter(|word| word.len() >= SHORTEST_SECRET && *word != b"Bearer");
        words.fold(text.into(), |text, word| {
            text.replace(&*String::from_utf8_lossy(word), "[redacted]")
        })
    }
}

/// The headers in `name=value,name=value`, or else the number of the first entry that is not one.
fn listed(list: &[u8]) -> Result<HeaderMap, usize> {
    let header = |entry: &[u8]| {
        let (name, value) = str::from_utf8(entry).ok()?.split_once('=')?;
        let name = Some(name.trim()).filter(|name| is_free_header(name))?;
        let value: Vec<_> = percent_decode_str(value.trim()).collect();
        Some((HeaderName::try_from(name).ok()?, sensitive(&value)?))
    };
    let mut headers = HeaderMap::new();
    for (entry, number) in list.split(|byte| *byte == b',').zip(1_usize..) {
        if !entry.trim_ascii().is_empty() {
            let (name, value) = header(entry).ok_or(number)?;
            headers.try_insert(name, value).map_err(|_| number)?;
        }
    }
    Ok(headers)
}

fn sensitive(value: &[u8]) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_bytes(value).ok()?;
    value.set_sensitive(true);
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_that_of_rfc_4231() {
        let secrets = Secrets { key: Some(b"Jefe".into()), ..Secrets::default() };
        let wanted = "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
        assert_eq!(secrets.sign(None, b"what do ya want for nothing?").unwrap(), wanted);
        assert_eq!(secrets.sign(Some(17), b"body"), secrets.sign(None, b"17.body"));
    }

    #[test]
    fn a_list_of_headers_is_decoded_and_cannot_add_a_line() {
        let headers = listed(b" Authorization = Basic%20YQ== ,, x-share=100%,").unwrap();
        let headers: Vec<_> = headers.iter().map(|it| (it.0.as_str(), it.1.as_bytes())).collect();
        assert_eq!(headers, [("authorization", &b"Basic YQ=="[..]), ("x-share", b"100%")]);
        for list in ["a=1,token", "a=1,b=c%0D%0Ad: e", "a=1,Host=b", "a=1,b c=d", "a=1,=b"] {
            assert_eq!(listed(list.as_bytes()), Err(2), "{list}");
        }
    }
}
