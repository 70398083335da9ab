//! The built-in rules; start at [`image`].
//!
//! They are ordinary rule files, in `rules/` and `packs/`. The build script compiles them, DFAs
//! included, so that they cost a hook nothing to load and need no cache. Each pack has an image of its
//! own, which is not even read while the pack is off.

use picket_rules::compiled::Image;
use picket_rules::policy::Pack;

/// Names the compiler of this build. An image that another one made must not be opened.
pub const BUILD: &str = env!("PICKET_BUILD");

/// The built-in rules, unless the executable itself is damaged.
pub fn image() -> Option<Image<'static>> {
    Image::open(include_bytes!(concat!(env!("OUT_DIR"), "/image")))
}

/// The rules of a pack, likewise.
pub fn pack(pack: Pack) -> Option<Image<'static>> {
    match pack {
        Pack::Sigma => Image::open(include_bytes!(concat!(env!("OUT_DIR"), "/sigma"))),
    }
}
