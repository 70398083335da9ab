//! The Base64 forms of a value; see [`at_each_offset`] and [`decoded`].

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// A form of UTF-16.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Encoding {
    Little,
    Big,
    /// Little-endian, after a byte-order mark.
    Marked,
}

/// The digits that stand for `text` alone, after no, one and two other bytes.
pub(crate) fn at_each_offset(text: &str, encoding: Option<Encoding>) -> [String; 3] {
    let units = text.encode_utf16();
    let bytes: Vec<u8> = match encoding {
        None => text.into(),
        Some(Encoding::Little) => units.flat_map(u16::to_le_bytes).collect(),
        Some(Encoding::Big) => units.flat_map(u16::to_be_bytes).collect(),
        Some(Encoding::Marked) => {
            [0xfeff].into_iter().chain(units).flat_map(u16::to_le_bytes).collect()
        }
    };
    [0_usize, 1, 2].map(|before| {
        let digits = STANDARD_NO_PAD.encode([&[0; 2][..before], &bytes].concat());
        // A digit holds six bits. One that shares some with a neighbour is left out.
        let own = (8 * before).div_ceil(6)..8 * (before + bytes.len()) / 6;
        digits.get(own).unwrap_or_default().to_owned()
    })
}

/// The text that these digits stand for, with or without their padding.
pub(crate) fn decoded(digits: &str) -> Option<String> {
    let digits: String = digits.split_ascii_whitespace().collect();
    String::from_utf8(STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).ok()?).ok()
}
