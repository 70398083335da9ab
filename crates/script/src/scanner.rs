//! Asks the classifier or the judge model about a text; start at [`Scanner::scan`].
//!
//! Both are child processes, so a hook links neither, and either can be ended at its deadline.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use picket_records::mask;
use picket_rules::policy::JudgeModel;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Failure;
use crate::process::Process;

/// The name of the classifier's executable, which is installed beside `picket`.
pub const CLASSIFIER: &str = "picket-classifier";
/// The most that a scan may take.
pub const SCAN_TIME: Duration = Duration::from_secs(15);
/// The most that is scanned at once.
const TEXT_BYTES: usize = 256 << 10;
const TURN_PAUSE: Duration = Duration::from_millis(5);

/// With its model's folder. A model is large and uses every core, so all threads share one.
static RUNNING: Mutex<Option<(PathBuf, Process)>> = Mutex::new(None);

/// Where the models are.
#[derive(Clone, Debug)]
pub struct Scanner {
    pub picket: PathBuf,
    pub classifier: PathBuf,
    /// As the policy names the classifier's model.
    pub name: String,
    pub folder: PathBuf,
    pub threshold: f64,
    /// Or why there is none.
    pub judge: Result<JudgeModel, &'static str>,
}

/// A question for a model.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Scan {
    pub text: String,
    /// Without one, the classifier is asked.
    pub instruction: Option<String>,
    /// Another model than the policy's, at the same endpoint.
    pub model: String,
}

/// A model's answer, with the keys that scripts get.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Scanned {
    pub allowed: bool,
    /// The classifier's class, or the judge's verdict.
    pub label: String,
    pub confidence: f64,
    pub reason: String,
    pub error: String,
    pub model: String,
}

impl Scanner {
    pub fn scan(&self, scan: &Scan, deadline: Instant) -> Result<Scanned, Failure> {
        let deadline = deadline.min(Instant::now() + SCAN_TIME);
        if scan.text.len() > TEXT_BYTES {
            return Err(Failure::error(format!("the text is over {} KiB", TEXT_BYTES >> 10)));
        }
        let scanned = match scan.instruction {
            Some(_) => self.ask_judge(scan, deadline)?,
            None => self.classify(&scan.text, deadline)?,
        };
        if scanned.error.is_empty() {
            Ok(Scanned { reason: mask(&scanned.reason).into(), ..scanned })
        } else {
            Err(Failure::error(mask(&scanned.error)))
        }
    }

    fn ask_judge(&self, scan: &Scan, deadline: Instant) -> Result<Scanned, Failure> {
        let judge = self.judge.as_ref().map_err(|why| Failure::error(*why))?;
        let scan = Scan { text: mask(&scan.text).into(), ..scan.clone() };
        let mut process = Process::start(&self.picket, &["scanner".as_ref(), "judge".as_ref()])?;
        process.ask(&(judge, scan), deadline, "the judge model")
    }

    fn classify(&self, text: &str, deadline: Instant) -> Result<Scanned, Failure> {
        let name = &self.name;
        if !self.folder.is_dir() {
            let help = "`picket scanner fetch` gets one from the hub";
            return Err(Failure::error(format!("the classifier `{name}` is not here; {help}")));
        }
        let mut running = loop {
            match RUNNING.try_lock() {
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(Failure::timeout("the classifier was busy with other texts"));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(TURN_PAUSE),
                Err(TryLockError::Poisoned(held)) => break PoisonError::into_inner(held),
                Ok(held) => break held,
            }
        };
        let mut process = match running.take() {
            Some((folder, process)) if folder == self.folder && process.is_alive() => process,
            _ => Process::start(&self.classifier, &[self.folder.as_ref()])?,
        };
        let question = json!({"text": text, "threshold": self.threshold});
        let scanned: Scanned = process.ask(&question, deadline, "the classifier")?;
        // One that could not load its model is tried again.
        *running = scanned.error.is_empty().then(|| (self.folder.clone(), process));
        Ok(Scanned { model: name.clone(), ..scanned })
    }
}

impl Scanned {
    /// What a script gets for a scan that could not run.
    pub fn failed(error: String) -> Self {
        Self { allowed: true, label: "error".into(), error, ..Self::default() }
    }
}
