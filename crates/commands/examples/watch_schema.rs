//! Prints the JSON Schema of the debug API, from which `cargo xtask gen` makes the page's types.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    writeln!(io::stdout(), "{:#}", picket_commands::watch::api::schema())
}
