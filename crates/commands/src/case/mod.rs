//! `picket case`: a folder with the records of one case, for handing on; start at [`build`].
//!
//! The manifest's checksums show damage and careless edits. Only a signature shows forgery, and both
//! commands say whether there is one.

mod build;
mod evidence;
mod gather;
mod manifest;
mod reading;
mod selection;
mod signature;
mod verify;

pub use build::{Options, build};
pub use manifest::EvidenceMode;
pub use selection::Selection;
pub use signature::keygen;
pub use verify::verify;

const UNSIGNED: &str =
    "integrity: this bundle is unsigned; whoever can change a file can change its checksum too";
