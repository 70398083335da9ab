//! Hands a call's records to their sinks. Those for another machine only go as far as its spool.

use std::error::Error;
use std::path::Path;

use picket_records::RecordFile;

use super::Call;
use crate::paths;
use crate::records::Receiver;
use crate::spool::Spool;

pub(super) const BAD_SINK: &str = "bad_sink";

impl Call<'_> {
    /// Writes the records, and gives what goes to standard error. Those that a sink lacks do.
    pub(super) fn deliver(&mut self) -> String {
        let options = &self.flags.records;
        if let Err(error) = options.sinks.check(options.file.is_some()) {
            self.fail(BAD_SINK, &error.to_string());
        }
        let receivers = options.sinks.receivers().unwrap_or_default();
        let mut is_kept = options.file.is_some() || !receivers.is_empty();
        for receiver in &receivers {
            if let Err(error) = self.post(receiver) {
                self.fail(BAD_SINK, &error.to_string());
                is_kept = false;
            }
        }
        if let Some(path) = options.file.as_ref().filter(|_| !self.records.is_empty())
            && let Err(error) = self.append(path)
        {
            self.fail(BAD_SINK, &error.to_string());
            is_kept = false;
        }
        if is_kept { String::new() } else { String::from_utf8_lossy(&self.records).into_owned() }
    }

    fn append(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let rotation = self.flags.records.sinks.rotation().unwrap_or_default();
        let file = RecordFile::append(&paths::expand(path)?)?;
        Ok(file.rotating(rotation).write(&self.records)?)
    }

    /// A call with no records of its own still sees to those that wait, and so does one that finds
    /// the spool full. Failing delivery makes no record, which would only add to them.
    fn post(&mut self, receiver: &Receiver) -> Result<(), Box<dyn Error>> {
        let spool = Spool::of(receiver, &self.places)?;
        let added = if self.records.is_empty() { Ok(()) } else { spool.add(&self.records) };
        let status = spool.status();
        if let Err(cause) = spool.start_delivery(&self.flags.records.sinks, &status) {
            self.tell("delivery_failing", &spool.undelivered(&cause.to_string()));
        }
        for (code, message) in spool.troubles(&status) {
            self.tell(code, &message);
        }
        Ok(added?)
    }
}
