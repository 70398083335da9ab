//! Compiles `rules/` and each folder of `packs/` into the images that the library embeds.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs};

use picket_expr::Dfas;
use picket_rules::compiled::compile_offering;
use picket_rules::policy::Pack;
use picket_rules::{Definitions, Source};
use xxhash_rust::xxh3::xxh3_64;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=packs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("image"), image("rules"))?;
    for pack in Pack::ALL {
        fs::write(out.join(pack.as_str()), image(&format!("packs/{pack}")))?;
    }
    // This program links all that shapes an image, so it changes whenever an image's form can.
    let build = xxh3_64(&fs::read(env::current_exe()?)?);
    println!("cargo::rustc-env=PICKET_BUILD={build:016x}");
    Ok(())
}

fn image(folder: &str) -> Vec<u8> {
    let listing = picket_rules::list([folder]);
    let mut problems = listing.problems.clone();
    let files = as_built_in(&listing.read_definitions(&mut problems).concat());
    let definitions = Definitions::default().with(&[files], &mut problems);
    let sources = as_built_in(&listing.read(&mut problems));
    let rules = picket_rules::load(&sources, &definitions, &mut problems);
    for problem in problems {
        println!("cargo::error={problem}");
    }
    compile_offering(&rules, &definitions, Dfas::Built)
}

fn as_built_in(sources: &[Arc<Source>]) -> Vec<Arc<Source>> {
    let renamed = |source: &Arc<Source>| {
        let path = source.path.to_string_lossy().replace('\\', "/");
        let below = path.split_once('/').map_or("", |(_, below)| below);
        Source::new(format!("<built-in>/{below}"), &source.text)
    };
    sources.iter().map(renamed).collect()
}
