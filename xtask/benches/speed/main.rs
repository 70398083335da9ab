//! Times Picket by phase, on generated data, and fails if a target is missed.
//!
//! Start it with `cargo xtask bench`, which first builds the executables that it times. The hook is
//! held to a multiple of an empty process, which carries over between machines. The other targets
//! are set for two cores of a small cloud machine, with room for its noise.

#![expect(clippy::print_stdout, reason = "the figures are the output")]
#![expect(clippy::cast_precision_loss, reason = "counts and sizes are far below 2^52")]

mod collect;
mod commands;
mod figure;
mod fleet;
mod history;
mod hook;
mod phases;
mod rules;
mod sandbox;
mod scan;
mod sigma;
mod telemetry;

use std::error::Error;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use fastrand::Rng;

use crate::figure::Figure;
use crate::history::Load;
use crate::hook::Hook;
use crate::sandbox::Sandbox;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Time a release build against its targets
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
struct Options {
    /// The size of the history that is scanned
    #[arg(long, value_name = "MB", default_value = "100")]
    history_mb: NonZero<u64>,
    /// How many transcripts the history is spread over
    #[arg(long, value_name = "COUNT", default_value = "50")]
    transcripts: NonZero<u64>,
    /// How many log records `collect` is sent
    #[arg(long, value_name = "COUNT", default_value = "1000000")]
    log_records: NonZero<usize>,
    /// Send it the tool records of the OTLP bodies (`*.pb`) below this absolute path, not generated ones
    #[arg(long, value_name = "DIR")]
    otlp_bodies: Option<PathBuf>,
    /// Time nothing but `collect`
    #[arg(long)]
    collect_only: bool,
    #[command(flatten)]
    sigma: sigma::Inputs,
    /// Time nothing but Sigma rules and scripts
    #[arg(long, conflicts_with = "collect_only")]
    sigma_only: bool,
    /// Time the server on PostgreSQL, which nothing else does, for five minutes
    #[arg(long, conflicts_with_all = ["collect_only", "sigma_only"])]
    fleet_only: bool,
    /// The same seed gives the same data
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cargo adds this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let figures = match measure(&Options::parse()) {
        Ok(figures) => figures,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    };
    for figure in &figures {
        println!("{figure}");
    }
    ExitCode::from(u8::from(!figures.iter().all(Figure::is_met)))
}

fn measure(options: &Options) -> Result<Vec<Figure>> {
    let (sandbox, mut random) = (Sandbox::new()?, Rng::with_seed(options.seed));
    let collect = || {
        let bodies = options.otlp_bodies.as_deref();
        collect::measure(
            &sandbox,
            options.log_records.get(),
            bodies,
            &mut Rng::with_seed(options.seed),
        )
    };
    let sigma = || sigma::measure(&options.sigma, &mut Rng::with_seed(options.seed));
    if options.collect_only {
        return collect();
    } else if options.sigma_only {
        return sigma();
    } else if options.fleet_only {
        return fleet::measure(&sandbox, &mut random);
    }
    rules::write(&sandbox.rules(), &mut random)?;
    // Installing fills the cache of rules, which the scans use too.
    let hook = Hook::install(&sandbox, Some(&sandbox.rules()))?;

    // A child's peak memory starts at its parent's, so these go first, while we are small.
    let (bytes, transcripts) = (options.history_mb.get() * 1_000_000, options.transcripts.get());
    let history = Load { name: "history", bytes, transcripts, has_results: true };
    // One transcript is read by one thread.
    let target = if transcripts == 1 { 200.0 } else { 250.0 };
    let history = scan::measure(&sandbox, &history, target, &mut random.fork())?;
    let commands =
        Load { name: "commands", bytes: 10_000_000, transcripts: 200, has_results: false };
    let commands = scan::measure(&sandbox, &commands, 20.0, &mut random.fork())?;
    let collect = collect()?;

    let hook = hook.measure(&mut random.fork())?;
    let phases = phases::measure(&sandbox.rules(), &mut random.fork())?;
    Ok([phases, hook, sigma()?, history, commands, collect].into_iter().flatten().collect())
}
