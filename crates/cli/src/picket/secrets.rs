//! The arguments of `secrets`. The doc comments here are the text of `--help`.

use clap::Args;
use picket_commands::{Error, Format, secrets};

use crate::filter::ScopeFlags;
use crate::flags::one_of;
use crate::scan::Places;

/// List the credentials that lie in agents' transcripts
///
/// Each is shown once and masked, with its kind and the places where it was exposed, so that you
/// know what to rotate. Nothing is sent anywhere, and what is found does not change the exit code.
#[derive(Args, Debug)]
pub(crate) struct Secrets {
    #[command(flatten)]
    places: Places,
    /// Also list what looks like a placeholder, an example, code or an id
    #[arg(long)]
    all: bool,
    /// For a person, or one JSON document
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Format,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Secrets {
    pub(crate) fn run(self) -> Result<(), Error> {
        secrets::secrets(&secrets::Options {
            agents: self.places.agent,
            paths: self.places.path,
            filter: self.scope.into(),
            all: self.all,
            format: self.format,
        })
    }
}
