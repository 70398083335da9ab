//! The arguments of `case`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use picket_commands::Error;
use picket_commands::case::{self, EvidenceMode, Selection};

#[derive(Debug, Subcommand)]
pub(crate) enum Case {
    /// Copy a case's findings, their events and its decisions into a new folder, with checksums
    ///
    /// Pick them with `--session` or `--finding`, or by the id that the `--case-id` of `scan`,
    /// `collect` or a hook gave them. For what a scan has found, first run
    /// `picket scan --emit all --output-file scan.ndjson`, then add `--from scan.ndjson`.
    Build(Build),
    /// Check that a case's folder is what its manifest says, and who has signed it
    Verify {
        /// The folder
        dir: PathBuf,
        /// Require this signer: a public key's PEM file, or the line of Base64 in it
        #[arg(long, value_name = "PUBLIC")]
        key: Option<PathBuf>,
    },
    /// Make an Ed25519 key to sign cases with
    Keygen {
        /// The file for the private key; the public one goes to FILE.pub
        file: PathBuf,
    },
}

#[derive(Args, Debug)]
pub(crate) struct Build {
    /// The case id that its records have or, with `--session` or `--finding`, a name for it
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    #[arg(required_unless_present_any = ["session", "finding"])]
    id: Option<String>,
    /// Take the findings of the session whose id starts with this (repeatable)
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Vec<String>,
    /// Take the finding whose id starts with this (repeatable)
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    finding: Vec<String>,
    /// A file of records (repeatable) [default: those of the hooks, in ~/.picket]
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,
    /// The folder to make
    #[arg(long, short, value_name = "DIR", default_value = "case.picket")]
    out: PathBuf,
    /// Add the transcripts that findings cite, as they are, secrets included
    #[arg(long, conflicts_with = "include_redacted_evidence")]
    include_raw_evidence: bool,
    /// Add them with their secrets masked
    #[arg(long)]
    include_redacted_evidence: bool,
    /// Sign the manifest with the Ed25519 private key in this PEM file
    #[arg(long, value_name = "FILE")]
    sign: Option<PathBuf>,
}

impl From<Build> for case::Options {
    fn from(build: Build) -> Self {
        Self {
            id: build.id,
            selection: Selection {
                sessions: build.session.into_iter().collect(),
                findings: build.finding.into_iter().collect(),
            },
            from: build.from,
            out: build.out,
            evidence: match (build.include_raw_evidence, build.include_redacted_evidence) {
                (true, _) => EvidenceMode::Raw,
                (_, true) => EvidenceMode::Redacted,
                _ => EvidenceMode::None,
            },
            key: build.sign,
        }
    }
}

impl Case {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self {
            Self::Build(build) => case::build(&build.into()),
            Self::Verify { dir, key } => case::verify(&dir, key.as_deref()),
            Self::Keygen { file } => case::keygen(&file),
        }
    }
}
