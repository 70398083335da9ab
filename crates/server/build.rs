//! Embeds the console, if `cargo xtask web` has built it. It never runs Node.

#[path = "../commands/embed.rs"]
mod embed;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    embed::page("console")
}
