//! The arguments of `ship`. The doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use picket_commands::{Error, ship};
use picket_host::records::{Protocol, SinkFlag, SinkFlags, positive_duration};
use picket_host::{Pins, Places};

use crate::flags::{ReceiverFlags, one_of};

/// Send a record file to an HTTP or OTLP receiver, and follow it as it grows
///
/// Each line arrives at least once, across restarts and rotations of the file. A batch that the
/// receiver refuses for good is set aside in a file beside the state file.
#[derive(Args, Debug)]
#[command(group(ArgGroup::new("source").args(["input_file", "spool"]).required(true)))]
#[command(group(ArgGroup::new("url").args(["http_url", "otlp_url"]).required(true).multiple(true)))]
pub(crate) struct Ship {
    /// The record file; it need not exist yet, and is never changed
    #[arg(long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    /// Remember here what has been sent [default: the input's path and .ship-state]
    #[arg(long, value_name = "FILE", conflicts_with = "spool")]
    state_file: Option<PathBuf>,
    /// How often to look for new lines
    #[arg(long, value_name = "LENGTH", default_value = "2s", value_parser = poll, conflicts_with = "spool")]
    poll: Duration,
    /// End when everything has been sent, or at the first failure
    #[arg(long, conflicts_with = "spool")]
    once: bool,
    /// Send what hooks and commands have left waiting for this URL, and end
    #[arg(long)]
    spool: bool,
    /// A hook has started this process, for one of its receivers
    #[arg(long, hide = true, conflicts_with = "input_file", value_parser = one_of(Protocol::NAMES, Protocol::parse))]
    background: Option<Protocol>,
    /// The hook's folder, whatever the environment says
    #[arg(long, hide = true, conflicts_with = "input_file")]
    picket_home: Option<PathBuf>,
    #[command(flatten)]
    receiver: ReceiverFlags,
}

impl Ship {
    pub(crate) fn run(self) -> Result<(), Error> {
        let values = self.receiver.values();
        let urls = [(Protocol::Http, SinkFlag::HttpUrl), (Protocol::Otlp, SinkFlag::OtlpUrl)];
        let protocols = urls.into_iter().filter(|it| values.contains_key(&it.1)).map(|it| it.0);
        let flags = SinkFlags { protocols: protocols.collect(), values };
        let mut receivers = flags.receivers().map_err(|error| Error::Usage(error.to_string()))?;
        receivers.retain(|receiver| self.background.is_none_or(|it| it == receiver.protocol));
        let places = Places::here().pinned(&Pins { home: None, picket_home: self.picket_home });
        match (self.input_file, &*receivers) {
            (None, [receiver]) if self.background.is_some() => {
                ship::in_background(receiver, &places)
            }
            (None, _) => ship::spools(&receivers, &places),
            (Some(input), [receiver]) => ship::ship(&ship::Options {
                receiver: receiver.clone(),
                input,
                state: self.state_file,
                poll: self.poll,
                once: self.once,
            }),
            (Some(_), _) => Err(Error::Usage(
                "a file goes to one URL; for two, run `ship` twice with different state files"
                    .into(),
            )),
        }
    }
}

fn poll(text: &str) -> Result<Duration, &'static str> {
    positive_duration(text).ok_or("write a length above zero, such as `500ms` or `2s`")
}
