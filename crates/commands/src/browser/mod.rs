//! `picket browser`: the browser extension, and the program that it asks; start at [`host`].
//!
//! The extension holds what a page sends and knows the sites. It has no rules of its own: the browser
//! starts `picket browser host` for it, and carries their messages over standard streams.

mod extension;
mod host;
mod install;
mod judge;
mod rules;
mod wire;

pub use self::extension::site;
pub use self::host::host;
pub use self::install::{BROWSERS, Browser, install, status, uninstall};
