//! The one group of a pattern that counts as its match, and a check of it; start at [`Focus`].
//!
//! RE2 cannot look around, and no pattern of a useful size adds up digits. A group that is named
//! `picket_…` gives both. A name was chosen over a modifier because it travels with the pattern's
//! source, by which every cache knows it, and because other engines still load the rule.

use picket_event::words;
use regex_automata::Input;

use super::{Groups, PatternError};
use crate::Span;

const PREFIX: &str = "picket_";
/// So much of what a match has after its group is searched again, as the start of the next.
const SHARED_BYTES: usize = 8;
/// A group that fails its check is searched again from its second byte, if it is no longer than this.
const RETRIED_BYTES: usize = 48;

/// Each country of the IBAN registry, and the length of its numbers.
const IBAN_LENGTHS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 \
    CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 \
    HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 \
    MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 \
    SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30";

/// The words of which examples and tests make their passwords.
const STAND_INS: &str = "abc admin bar change changeit changeme demo dev dummy example fake foo \
    guest key local mypassword mysecretpassword pass passwd password placeholder postgres pwd \
    redacted root sample secret test testpassword token user your yourpassword";

words! {
    /// What the group's text must be. Each is named without the [`PREFIX`].
    pub(super) enum Focus {
        Value = "value",
        Luhn = "luhn",
        Iban = "iban",
        Random = "random",
        Password = "password",
    }
}

impl Focus {
    /// That of a valid pattern, if it has one.
    pub(super) fn of(source: &str) -> Result<Option<Self>, PatternError> {
        let mut focus = None;
        for (at, _) in source.match_indices(PREFIX) {
            let head = source[..at].strip_suffix("(?P<").or(source[..at].strip_suffix("(?<"));
            let name = source[at + PREFIX.len()..].split('>').next().unwrap_or_default();
            let message = match Self::parse(name) {
                _ if head.is_none() => continue,
                Some(found) if focus.replace(found).is_none() => continue,
                Some(_) => format!("a pattern has only one group named `{PREFIX}…`"),
                None => format!("after `{PREFIX}` comes one of `{}`", Self::NAMES.join("`, `")),
            };
            return Err(PatternError { message, span: at..at + PREFIX.len() + name.len() });
        }
        Ok(focus)
    }

    /// The places of the group that pass, from the left. A match without the group counts whole.
    pub(super) fn find_all<'a>(
        self,
        groups: &'a Groups,
        text: &'a str,
    ) -> impl Iterator<Item = Span> + 'a {
        let number = groups.number(&format!("{PREFIX}{self}"));
        let (mut captures, mut at) = (groups.regex().create_captures(), 0);
        std::iter::from_fn(move || {
            while at <= text.len() {
                groups.regex().search_captures(&Input::new(text).range(at..), &mut captures);
                let whole = captures.get_match()?.range();
                let group = number.and_then(|number| captures.get_group(number));
                let Span { start, end } = group.map_or(whole.clone(), |it| it.range());
                let passed = self.passing(&text[start..end]).map(|length| start..start + length);
                at = match &passed {
                    None if whole.end - start <= RETRIED_BYTES => start + 1,
                    _ => end.max(whole.end.saturating_sub(SHARED_BYTES)).max(whole.start + 1),
                };
                if passed.is_some() {
                    return passed;
                }
            }
            None
        })
    }

    /// How many of the text's first bytes pass, if any do.
    fn passing(self, text: &str) -> Option<usize> {
        let passes = match self {
            Self::Value => true,
            Self::Luhn => is_luhn(text),
            Self::Iban => return iban_length(text),
            Self::Random => is_random(text.as_bytes()),
            Self::Password => is_password(text),
        };
        passes.then_some(text.len())
    }
}

fn is_luhn(text: &str) -> bool {
    let digits = text.chars().rev().filter_map(|char| char.to_digit(10));
    let weighed = digits.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    let sum: u64 = weighed.map(|product| u64::from(product / 10 + product % 10)).sum();
    sum > 0 && sum.is_multiple_of(10)
}

/// Only its country says where a number that is written in groups ends, and a word may follow it.
fn iban_length(text: &str) -> Option<usize> {
    let country = text.get(..2)?.to_ascii_uppercase();
    let length: usize =
        IBAN_LENGTHS.split(' ').find_map(|it| it.strip_prefix(&country))?.parse().ok()?;
    let signs = || text.char_indices().filter_map(|(at, char)| Some((at, char.to_digit(36)?)));
    let end = signs().nth(length - 1)?.0 + 1;
    let turned = signs().take(length).skip(4).chain(signs().take(4));
    let rest = turned.fold(0, |rest, (_, it)| (rest * if it < 10 { 10 } else { 100 } + it) % 97);
    (rest == 1 && !text[end..].starts_with(|it: char| it.is_ascii_alphanumeric())).then_some(end)
}

/// Generated text keeps changing between digits and letters, or into capitals. So does a name in
/// camel case, but that is mostly words. What starts with `0x` is a number or an address.
fn is_random(text: &[u8]) -> bool {
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    let words = text.chunk_by(|one, next| one.is_ascii_alphabetic() && next.is_ascii_lowercase());
    let words = words.filter(|word| word.len() >= 4 && word[0].is_ascii_uppercase());
    text.windows(2).filter(is_change).count() * 4 >= text.len()
        && words.map(<[u8]>::len).sum::<usize>() * 2 < text.len()
        && (text.len() >= 20 || text.iter().any(u8::is_ascii_digit))
        && !text.starts_with(b"0x")
}

/// People choose passwords, so this asks only that it is neither one short word nor a stand-in.
fn is_password(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let mut words = lower.split(|char: char| !char.is_ascii_lowercase());
    lower.contains(|char: char| char.is_ascii_lowercase() && char != 'x')
        && (text.len() >= 12 || !text.bytes().all(|byte| byte.is_ascii_alphabetic()))
        && !words.any(|word| STAND_INS.split(' ').any(|it| it == word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;

    fn found<'t>(source: &str, text: &'t str) -> Vec<&'t str> {
        Pattern::parse(source).unwrap().find_all(text).map(|span| &text[span]).collect()
    }

    #[test]
    fn neighbours_share_what_stands_between_them() {
        assert_eq!(found(r"(?:^| )(?P<picket_value>\d+)(?: |$)", "1 2 3x é 4"), ["1", "2", "4"]);
        assert_eq!(found("a(?P<picket_value>b)|c", "ab c"), ["b", "c"]);
        assert_eq!(found("(?P<picket_value>)", "é"), ["", ""]);
    }

    #[test]
    fn a_candidate_that_fails_hides_no_other() {
        let card = r"\b(?P<picket_luhn>4\d{3}(?: \d{4}){3})\b";
        assert_eq!(found(card, "4000 4111 1111 1111 1111"), ["4111 1111 1111 1111"]);
    }

    #[test]
    fn an_iban_ends_where_its_country_says() {
        let iban = "(?P<picket_iban>[A-Z0-9 ]+)";
        assert_eq!(found(iban, "BE68 5390 0754 7034 BIC"), ["BE68 5390 0754 7034"]);
        assert!(found(iban, "BE68 5390 0754 7035.BE685390075470341.BE68.ZZ68").is_empty());
    }

    #[test]
    fn generated_keys_are_random_and_names_are_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for radix in [16, 36, 62] {
            let mut sign = || if radix > 36 { random.alphanumeric() } else { random.digit(radix) };
            let keys = (0..1000).map(|_| (0..32).map(|_| sign()).collect::<String>());
            assert!(keys.filter(|key| is_random(key.as_bytes())).count() > 930, "{radix}");
        }
        for name in ["b64DecodedK8sToken", "process.env.S3_SECRET_V2", "your-api-key-123"] {
            assert!(!is_random(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn a_mistaken_name_is_refused() {
        for source in ["(?P<picket_lun>a)", "(?<picket_luhn>a)(?P<picket_value>b)"] {
            assert!(Pattern::parse(source).unwrap_err().message.contains(PREFIX));
        }
        assert_eq!(found("picket_lun", "picket_lun"), ["picket_lun"]);
    }
}
