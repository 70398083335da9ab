//! Where this machine's scripts run, and whose they are; start at [`Judge`].

mod judge;
mod telemetry;

use std::path::Path;

use picket_history::graph::Identity;
use picket_records::Run;
use picket_rules::policy;
use picket_script::{CLASSIFIER, EXECUTABLE, Scanner, Stores, Worker};

pub use self::judge::{Judge, Lasting, Ran, Setting};
pub use self::telemetry::is_implied;
use crate::paths;

/// The one that was installed with the running executable. `PATH` is never searched, since a
/// project's settings can change it.
pub fn worker() -> Worker {
    Worker::new(paths::sibling(EXECUTABLE).unwrap_or_default())
}

/// The models that a policy names. The classifier's executable is found as the worker is.
pub fn scanner(settings: policy::Scanner) -> Scanner {
    let named = Path::new(&settings.classifier);
    let folder = if settings.is_on_hub() {
        paths::picket_home().map(|home| home.join("models").join(named))
    } else {
        paths::expand(named).ok()
    };
    Scanner {
        picket: paths::sibling("picket").unwrap_or_default(),
        classifier: paths::sibling(CLASSIFIER).unwrap_or_default(),
        name: settings.classifier,
        folder: folder.unwrap_or_default(),
        threshold: settings.threshold,
        judge: settings.judge.ok_or("the policy's `scanner` names no `judge`"),
    }
}

/// Those that hooks keep with the sessions in this folder.
pub fn stores(sessions: &Path) -> Stores {
    Stores::in_folder(sessions.join("stores"))
}

/// The user and the machine, as records name them.
pub fn identity(run: &Run) -> Identity {
    let (user, device) = run.user_and_machine();
    Identity { user: user.into(), device: device.into() }
}
