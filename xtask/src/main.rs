//! `cargo xtask`: the tasks that developers and CI share; start at [`USAGE`].
//!
//! They are Rust rather than scripts, so the toolchain is all that they need, with Node for the pages.

mod deb;
mod dist;
mod help;
mod man;
mod manual;
mod notices;
mod web;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
Usage: cargo xtask TASK

  ci             check formatting and lints, run every test, and build the pages and the executables
  web            build the pages and the extension alone, as any build does when they have changed
  gen [--check]  write the generated pages in docs and the pages' types, or fail if one is stale
  bench [FLAGS]  time a release build against its targets; `bench --help` has the flags
  dist [--from FOLDER]
                 pack a release build, or the executables in FOLDER, into target/dist
  notices        print the licences of the crates and npm packages that the executables hold";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ci"] => ci(),
        ["web"] => web::make(),
        ["gen"] => write_pages(),
        ["gen", "--check"] => check_pages(),
        ["bench", flags @ ..] => bench(flags),
        ["dist"] => dist::build().and_then(|folder| dist::pack(&folder)),
        ["dist", "--from", folder] => dist::pack(folder.as_ref()),
        ["notices"] => notices::render().and_then(|it| Ok(write!(io::stdout(), "{it}")?)),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}

/// rustup has already installed what `rust-toolchain.toml` names, rustfmt and Clippy included.
fn ci() -> Result {
    let bash = Command::new("bash").arg("--version").output();
    bash.map_err(|error| format!("the shell parser's tests need `bash` on PATH: {error}"))?;
    // It says so itself if it is missing.
    printed_by(Command::new("sh").arg(root().join("crates/server/tests/postgres.sh")))?;
    cargo("fmt --all --check", &[])?;
    web::run("check")?;
    cargo("clippy --locked --workspace --all-targets -- -D warnings", &[])?;
    cargo(
        "clippy --locked --package picket-script --features worker --all-targets -- -D warnings",
        &[],
    )?;
    // The worker is built alone. The others' tests start it, and its own tests start them.
    cargo("build --locked --package picket-script --features worker", &[])?;
    cargo("test --locked --workspace", &[])?;
    cargo("test --locked --package picket-script --features worker", &[])?;
    web::run("test")
}

fn bench(flags: &[&str]) -> Result {
    cargo("build --locked --release", &[])?;
    cargo("build --locked --release --package picket-script --features worker", &[])?;
    cargo("bench --locked --package xtask --bench speed --", flags)
}

/// Where each generated page is, and what it should say.
fn pages() -> Result<[(&'static str, String); 7]> {
    // `--examples` also turns on the features that the tests use, so nothing is compiled twice.
    cargo("build --locked --workspace --bins --examples", &[])?;
    let built = built()?;
    let program = |name: &str| Command::new(built.join(name));
    let openapi = printed_by(program("picket-server").arg("openapi"))?;
    Ok([
        ("docs/cli.md", manual::render(&built.join("picket"))?),
        ("docs/catalog.md", printed_by(&mut program("examples/catalog_page"))?),
        ("docs/agents.md", printed_by(&mut program("examples/agents_page"))?),
        ("docs/api.md", web::script("routes.js", &openapi)?),
        ("web/src/wire/server.ts", web::script("wire.js", &openapi)?),
        (
            "web/src/wire/watch.ts",
            web::script("wire.js", &printed_by(&mut program("examples/watch_schema"))?)?,
        ),
        ("docs/record.schema.json", printed_by(program("picket").arg("schema"))?),
    ])
}

fn printed_by(program: &mut Command) -> Result<String> {
    let output = program.output().map_err(|error| cannot_start(program, &error))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn succeed(program: &mut Command) -> Result {
    let status = program.status().map_err(|error| cannot_start(program, &error))?;
    let name = program.get_program().display();
    if status.success() { Ok(()) } else { Err(format!("`{name}` failed").into()) }
}

fn cannot_start(program: &Command, error: &io::Error) -> String {
    format!("cannot start `{}`: {error}", program.get_program().display())
}

fn write_pages() -> Result {
    Ok(stale_pages()?.iter().try_for_each(|(page, text)| fs::write(root().join(page), text))?)
}

fn check_pages() -> Result {
    match stale_pages()?.first() {
        Some((page, _)) => Err(format!("{page} is stale; run `cargo xtask gen`").into()),
        None => Ok(()),
    }
}

/// Writing one of the others would have the next build embed the pages again.
fn stale_pages() -> Result<Vec<(&'static str, String)>> {
    // Git may have checked it out with CRLF.
    let is_current = |(page, text): &(&str, String)| {
        fs::read_to_string(root().join(page)).is_ok_and(|old| old.lines().eq(text.lines()))
    };
    Ok(pages()?.into_iter().filter(|it| !is_current(it)).collect())
}

fn cargo(words: &str, more: &[&str]) -> Result {
    eprintln!("$ cargo {}", [&[words], more].concat().join(" "));
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo sets these for this program, and a build script that watches them would run again.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        cargo.env_remove(name);
    }
    let status = cargo.args(words.split(' ')).args(more).current_dir(root()).status()?;
    if status.success() { Ok(()) } else { Err(format!("`cargo {words}` failed").into()) }
}

/// The folder of the executables that are built without `--release`.
fn built() -> Result<PathBuf> {
    Ok(target()?.join("debug"))
}

fn target() -> Result<PathBuf> {
    let runner = env::current_exe()?;
    Ok(runner.ancestors().nth(2).ok_or("the task runner is outside a target folder")?.into())
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
