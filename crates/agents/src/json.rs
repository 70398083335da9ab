//! Reads agents' JSON without copying it or insisting on its types; start at [`Json`].
//!
//! Agents change their formats without notice. With typed fields, one number where a string used
//! to be would fail the whole document and hide its tool call. So a value stays as text until it
//! is asked for, and one of the wrong type reads as missing.

mod cursor;

use jiff::Timestamp;
use picket_event::Text;

pub use cursor::{Cursor, SyntaxError};

/// The text of one JSON value, or nothing where the value is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// The one value in `text`.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor::new(text);
        let value = cursor.value()?;
        cursor.finish().map(|()| value)
    }

    /// An object that is cut short or damaged, of which [`each_member`](Self::each_member) gives
    /// the members before the damage. It is good for nothing else.
    pub(crate) fn damaged(text: &'a str) -> Self {
        Self(text.trim_start())
    }

    /// The object that `text` ends with, whatever damage comes before it.
    pub fn last_object(text: &'a str) -> Option<Self> {
        let inside = text.strip_suffix('}')?.as_bytes();
        let (mut depth, mut in_string) = (0_usize, false);
        for (at, byte) in inside.iter().enumerate().rev() {
            match byte {
                b'"' if !cursor::is_escaped(inside, at) => in_string = !in_string,
                _ if in_string => {}
                b'}' => depth += 1,
                b'{' if depth > 0 => depth -= 1,
                b'{' => return Self::parse(&text[at..]).ok(),
                _ => {}
            }
        }
        None
    }

    /// The value as it was written; empty if it is missing.
    pub fn raw(self) -> &'a str {
        self.0
    }

    /// Whether the value is missing, `null` or `""`.
    pub fn is_empty(self) -> bool {
        matches!(self.0, "" | "null" | "\"\"")
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// The value if it is a string, or else the empty text that means absent. It is borrowed unless
    /// it has escapes.
    pub fn text(self) -> Text<'a> {
        if self.is_string() { unescape(&self.0[1..self.0.len() - 1]) } else { Text::default() }
    }

    /// Whether the value is a string with more than white space. It rarely has to decode it.
    pub fn has_words(self) -> bool {
        match self.0.strip_prefix('"').and_then(|rest| rest.trim_start().chars().next()) {
            None | Some('"') => false,
            Some('\\') => !self.text().trim().is_empty(),
            Some(_) => true,
        }
    }

    pub fn integer(self) -> Option<i64> {
        self.0.parse().ok()
    }

    pub fn boolean(self) -> Option<bool> {
        self.0.parse().ok()
    }

    /// A length of time in whole milliseconds, if the value is a number that can be one.
    pub fn milliseconds(self) -> Option<i64> {
        let whole = self.0.split_once('.').map_or(self.0, |(whole, _)| whole);
        whole.parse().ok().filter(|whole| *whole >= 0 && !self.0.contains(['e', 'E']))
    }

    /// A time as the source wrote it, or in RFC 3339 if it counts seconds or milliseconds.
    pub fn timestamp(self) -> Text<'a> {
        /// As seconds this is past the year 5000; as milliseconds it is in 1973.
        const FIRST_MILLISECOND: i64 = 100_000_000_000;
        let time = match self.integer() {
            None => return self.text(),
            Some(count @ FIRST_MILLISECOND..) => Timestamp::from_millisecond(count),
            Some(count) => Timestamp::from_second(count),
        };
        time.map(|time| time.to_string().into()).unwrap_or_default()
    }

    /// The elements, if the value is an array.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let mut cursor = Cursor::new(self.0.strip_prefix('[').unwrap_or_default());
        std::iter::from_fn(move || {
            let element = cursor.value().ok()?;
            _ = cursor.expect(b',');
            Some(element)
        })
    }

    /// The value of each of `keys`, if this is an object. One pass over it finds them all.
    pub fn members<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut values = [Self::default(); N];
        self.each_member(|key, value| {
            if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                // Of two members with one key, JavaScript keeps the last.
                values[index] = value;
            }
        });
        values
    }

    /// The value of the first of `spellings` that is not empty, or else of the first that is there.
    #[must_use]
    pub fn get(self, spellings: &[&str]) -> Self {
        let values = spellings.iter().map(|key| self.members([key])[0]);
        Self::best(values)
    }

    /// For each list of spellings, the last member that has one of them and is not empty, or else
    /// the first that is there. One pass finds them all.
    pub(crate) fn spelt<const N: usize>(self, spellings: [&[&str]; N]) -> [Self; N] {
        let mut values = [Self::default(); N];
        self.each_member(|key, value| {
            if let Some(index) = spellings.iter().position(|keys| keys.contains(&key))
                && (!value.is_empty() || values[index].0.is_empty())
            {
                values[index] = value;
            }
        });
        values
    }

    /// Gives `member` each key and its value, if this is an object.
    pub fn each_member(self, mut member: impl FnMut(&str, Self)) {
        if self.is_object() {
            // The text was checked when this value was taken from it, or is known to be damaged.
            _ = Cursor::new(self.0).object(|key, at| at.value().map(|value| member(key, value)));
        }
    }

    /// The first of `values` that is not empty, or else the first that is not missing.
    pub(crate) fn best(values: impl Iterator<Item = Self>) -> Self {
        let mut best = Self::default();
        for value in values {
            if !value.is_empty() {
                return value;
            } else if best.0.is_empty() {
                best = value;
            }
        }
        best
    }
}

/// The inside of a string, decoded. An escape that JSON does not have stays as it is written.
fn unescape(mut rest: &str) -> Text<'_> {
    let mut text = String::new();
    while let Some(backslash) = memchr::memchr(b'\\', rest.as_bytes()) {
        text.reserve(rest.len());
        let (plain, escaped) = rest.split_at(backslash);
        let (char, length) = escape(escaped).unwrap_or(('\\', 1));
        text.push_str(plain);
        text.push(char);
        rest = &escaped[length..];
    }
    if text.is_empty() { rest.into() } else { (text + rest).into() }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub fn escape(text: &str) -> Option<(char, usize)> {
    const UNIT: usize = r"\uXXXX".len();
    let char = match text.as_bytes().get(1)? {
        byte @ (b'"' | b'\\' | b'/') => char::from(*byte),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = [0..UNIT, UNIT..2 * UNIT].into_iter().map_while(|range| {
                u16::from_str_radix(text.get(range)?.strip_prefix(r"\u")?, 16).ok()
            });
            let char = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((char, UNIT * char.len_utf16()));
        }
    };
    Some((char, 2))
}

#[cfg(test)]
mod tests;
