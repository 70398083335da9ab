//! Links `picket-hook` so that it starts sooner on Linux, where starting is most of its time.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |setting: &str, value: &str| env::var(setting).is_ok_and(|found| found == value);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the loader need not rewrite fifty pages of pointers. The hook has its
        // caller's rights and no more, so a random address would protect nobody.
        println!("cargo::rustc-link-arg-bin=picket-hook=-no-pie");
        // With the unwinder built in, there is one library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
        // With the code that it runs in one place, it maps a fifth as many pages. The toolchain's
        // own linkers read the script, and one that has been chosen in their place may not.
        let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        let is_chosen = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link");
        if is("PROFILE", "release") && !is_chosen {
            let folder = env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
            println!("cargo::rerun-if-changed=hook-order.ld");
            println!("cargo::rustc-link-arg-bin=picket-hook=-T{folder}/hook-order.ld");
        }
    }
}
