//! What Picket writes down, one JSON object to a line; start at [`Encoder`].
//!
//! Encoding and writing are apart. The encoder appends to a buffer that its caller owns, so each
//! thread of a scan encodes by itself, and a hook hands all its lines to the [`RecordFile`] in one
//! write. Rules see events as they were; secrets are taken out here, by [`mask`], on the way out.

mod action;
mod encoder;
mod file;
pub mod id;
mod indicator;
mod json_schema;
mod line;
mod mask;
mod private;
mod record;
mod run;
pub mod timestamp;
mod wire;

pub use action::ActionOutcome;
pub use encoder::{Content, Encoder, Schema};
pub use file::{FileError, RecordFile, Rotation};
pub use indicator::{IndicatorType, Indicators, Mentions};
pub use json_schema::{RecordType, json_schema};
pub use mask::{Credential, credentials, mask};
pub use private::{create_private_folder, owner_only};
pub use record::{
    Citation, Diagnostic, Enforcement, Finding, HttpTotals, Level, Outcome, Ruling, ScanStatus,
    ScanSummary,
};
pub use run::Run;
