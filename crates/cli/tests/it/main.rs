//! The executables, as a person and an agent use them. A command that rules are given is never run.

#![cfg(test)]

mod agents;
mod allow;
mod bad_input;
mod browser;
mod cache;
mod captures;
mod case;
mod collect;
mod definitions;
mod delivery;
mod doctor;
#[cfg(unix)]
mod full_disk;
mod gateway;
mod hook;
mod indicators;
mod init;
mod inspect;
mod install;
mod limits;
mod manual;
mod mcp;
mod observations;
mod outcomes;
mod pack;
mod plugins;
mod policy;
mod redaction;
mod replay;
mod rules;
#[cfg(target_os = "linux")]
mod run;
mod sandbox;
mod saving;
mod scan;
mod scanner;
mod schemas;
mod scripts;
mod secrets;
mod self_protection;
mod sequences;
mod ship;
mod sigma;
mod stored;
mod story;
mod timeline;
mod transcripts;
mod usage;
mod watch;
