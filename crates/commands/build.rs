//! Embeds the debug page, if `cargo xtask web` has built it. It never runs Node.

mod embed;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    embed::page("watch")
}
