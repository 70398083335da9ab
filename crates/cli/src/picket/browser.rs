//! The arguments of `browser`. The doc comments here are the text of `--help`.

use clap::Subcommand;
use clap::builder::PossibleValuesParser;
use picket_commands::Error;
use picket_commands::browser::{self, BROWSERS};

use crate::flags::Consent;

#[derive(Debug, Subcommand)]
pub(crate) enum Browser {
    /// Write the extension, register its host with your browsers, and say how to load it
    ///
    /// The extension enforces your policy. Run this again after an upgrade of Picket.
    Install {
        /// Register with this browser, not all that are found (repeatable)
        #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(BROWSERS.iter().map(|it| it.id)))]
        browser: Vec<String>,
        /// Also guard this chat site, or only the requests below a path of it (repeatable)
        #[arg(long, value_name = "HOST[/PATH]", value_parser = browser::site)]
        site: Vec<String>,
    },
    /// Show the browsers that have the host, and whether it is up to date
    Status,
    /// Remove the host and the extension's files
    Uninstall {
        #[command(flatten)]
        consent: Consent,
    },
    /// Answer the extension, for the browser that has started this
    #[command(hide = true)]
    Host { caller: Vec<String> },
}

impl Browser {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self {
            Self::Install { browser, site } => browser::install(&browser, &site),
            Self::Status => browser::status(),
            Self::Uninstall { consent } => browser::uninstall(consent.yes),
            Self::Host { caller } => browser::host(&caller),
        }
    }
}
