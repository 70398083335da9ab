//! A machine that is enrolled with a fleet's server; start at [`Endpoint`].
//!
//! No host ever calls the server. A [round](Endpoint::sync) turns the signed bundle into an ordinary
//! policy and rule folder, which hosts load as they do the system's, and empties their outbox.

mod bundle;
mod link;
mod upload;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;
use picket_host::outbox::Outbox;
use picket_host::{Places, paths};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use self::link::Link;
use crate::protocol::{self, Admission, Application, Bundle, ClientKind, ClientStatus};

const VERSION: u32 = 1;
const PROGRESS: &str = "progress.json";
const LOCK: &str = "sync.lock";
/// A status that has not changed is sent again after so many seconds.
const STATUS_SECONDS: i64 = 600;
/// For so many seconds the server is told of a problem that has passed.
const REMEMBERED_SECONDS: i64 = 24 * 3600;

/// Why a machine cannot enrol or sync.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error("there is no home folder; set `PICKET_HOME`")]
    NoHome,
    #[error("{0}")]
    Address(&'static str),
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the server answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("cannot use `{}`: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

/// What was settled when the machine enrolled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Enrolment {
    version: u32,
    pub url: String,
    pub kind: ClientKind,
    /// In PEM, the authorities that take the place of the system's for this server.
    authorities: Option<String>,
    #[serde(flatten)]
    pub admission: Admission,
}

/// How syncing has gone. Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    version: u32,
    /// The highest that has been in force.
    pub serial: u64,
    pub synced: i64,
    /// Why the last round failed, if it did.
    pub failure: Option<String>,
    /// Why the last bundle on offer was not taken.
    pub refusal: Option<String>,
    mended: i64,
    /// When the outbox was last found full.
    overflowed: i64,
    /// Events that the server will never take, and why it did not take the last.
    set_aside: (u64, String),
    /// The digest of the last status that was sent, and when.
    status: (String, i64),
}

/// What one round has done.
#[derive(Debug, Default)]
pub struct Round {
    /// The bundle in force.
    pub bundle: Option<Bundle>,
    pub is_new: bool,
    pub uploaded: usize,
    pub progress: Progress,
}

#[derive(Debug)]
pub struct Endpoint {
    pub enrolment: Enrolment,
    places: Places,
    folder: PathBuf,
    outbox: Outbox,
}

impl Endpoint {
    /// There is none if the machine is not enrolled.
    pub fn open(places: &Places) -> Result<Option<Self>, SyncError> {
        let Some(folder) = places.fleet_folder() else { return Ok(None) };
        let path = folder.join(Places::ENROLMENT);
        match read::<Enrolment>(&path)? {
            Some(enrolment) if enrolment.version != VERSION => {
                Err(failed(&path)(io::Error::other("a later release of Picket has written it")))
            }
            enrolment => enrolment.map(|it| Self::of(places, it)).transpose(),
        }
    }

    /// An earlier enrolment ends only once the server has admitted the machine. Its bundle stays in
    /// force until the new one is, and what waits in its outbox goes only to the same server.
    pub fn enrol(
        places: &Places,
        url: &str,
        authorities: Option<String>,
        application: &Application,
    ) -> Result<Self, SyncError> {
        let (url, folder) = (link::base(url)?, places.fleet_folder().ok_or(SyncError::NoHome)?);
        // A key that can be used once must not be spent if its token could not be kept.
        paths::create_private_folder(&folder).map_err(failed(&folder))?;
        let _lock = lock(&folder)?;
        let admission = Link::new(&url, authorities.as_deref(), None)?.enrol(application)?;
        let is_same = Self::open(places).ok().flatten().is_some_and(|it| it.enrolment.url == url);
        let enrolment =
            Enrolment { version: VERSION, url, kind: application.kind, authorities, admission };
        let endpoint = Self::of(places, enrolment)?;
        if !is_same {
            remove(endpoint.outbox.queue.folder())?;
        }
        [PROGRESS, bundle::FILE].iter().try_for_each(|name| remove(&folder.join(name)))?;
        write(&folder.join(Places::ENROLMENT), &endpoint.enrolment)?;
        Ok(endpoint)
    }

    /// Removes the token, the bundle and the outbox.
    pub fn leave(places: &Places) -> Result<(), SyncError> {
        let folder = places.fleet_folder().ok_or(SyncError::NoHome)?;
        let _lock = lock(&folder)?;
        remove(&folder)
    }

    fn of(places: &Places, enrolment: Enrolment) -> Result<Self, SyncError> {
        let home = places.picket_home.as_ref().ok_or(SyncError::NoHome)?;
        let (folder, outbox) = (home.join(Places::FLEET), Outbox::in_folder(home));
        Ok(Self { enrolment, places: places.clone(), folder, outbox })
    }

    /// One that is absent or damaged has nothing to report.
    pub fn progress(&self) -> Progress {
        read(&self.folder.join(PROGRESS)).ok().flatten().unwrap_or_default()
    }

    /// The last good one.
    pub fn bundle(&self) -> Option<Bundle> {
        let signed = read(&self.folder.join(bundle::FILE)).ok()??;
        bundle::open(&signed, &self.enrolment.admission).ok()
    }

    /// Takes the newest bundle, reports what `survey` finds with it in force, and uploads until
    /// nothing waits or the `deadline` has come. A failure is in the round's progress.
    pub fn sync(
        &self,
        deadline: Option<Instant>,
        survey: impl FnOnce(Option<&Bundle>) -> ClientStatus,
    ) -> Result<Round, SyncError> {
        let _lock = lock(&self.folder)?;
        let mut round =
            Round { bundle: self.bundle(), progress: self.progress(), ..Round::default() };
        let outcome = self.run(&mut round, deadline, survey);
        let progress = &mut round.progress;
        progress.synced = if outcome.is_ok() { now() } else { progress.synced };
        (progress.version, progress.failure) = (VERSION, outcome.err().map(|it| it.to_string()));
        write(&self.folder.join(PROGRESS), progress)?;
        Ok(round)
    }

    fn run(
        &self,
        round: &mut Round,
        deadline: Option<Instant>,
        survey: impl FnOnce(Option<&Bundle>) -> ClientStatus,
    ) -> Result<(), SyncError> {
        if self.outbox.queue.is_full() {
            round.progress.overflowed = now();
        }
        // First, since it needs no server. A bundle that never came into force is no tampering.
        if let Some(held) = &round.bundle {
            if bundle::install(held, &self.places)? && held.serial == round.progress.serial {
                round.progress.mended = now();
            }
            round.progress.serial = round.progress.serial.max(held.serial);
        }
        let Enrolment { url, authorities, admission, .. } = &self.enrolment;
        let link = Link::new(url, authorities.as_deref(), Some(&admission.token))?;
        // A bundle that cannot be had must not keep findings back.
        let updated = self.update(&link, round);
        if let Err(error @ SyncError::Unreachable(_)) = updated {
            return Err(error);
        }
        let uploaded = upload::send(&self.outbox.queue, &link, deadline, round);
        let reported = self.report(&link, survey(round.bundle.as_ref()), round);
        updated.and(uploaded).and(reported)
    }

    fn update(&self, link: &Link, round: &mut Round) -> Result<(), SyncError> {
        let Round { bundle: held, progress, .. } = round;
        let digest = held.as_ref().map_or("", |it| &it.digest);
        let offered = link.bundle(&protocol::etag(progress.serial, digest))?;
        progress.refusal = None;
        let Some(signed) = offered else { return Ok(()) };
        let accept = |new: Bundle| match new.serial {
            serial if serial == progress.serial && new.digest == digest => Ok(None),
            serial if serial <= progress.serial => Err(format!(
                "its version, {serial}, is not later than {}, which has been in force",
                progress.serial
            )),
            _ => bundle::validate(&new).map(|()| Some(new)),
        };
        match bundle::open(&signed, &self.enrolment.admission).and_then(accept) {
            Err(reason) => progress.refusal = Some(picket_records::mask(&reason).into()),
            Ok(None) => {}
            Ok(Some(new)) => {
                write(&self.folder.join(bundle::FILE), &signed)?;
                bundle::install(&new, &self.places)?;
                (progress.serial, *held, round.is_new) = (new.serial, Some(new), true);
            }
        }
        Ok(())
    }

    fn report(
        &self,
        link: &Link,
        mut status: ClientStatus,
        round: &mut Round,
    ) -> Result<(), SyncError> {
        let Round { bundle, progress, .. } = round;
        status.bundle_version = bundle.as_ref().map(|it| it.serial);
        status.bundle_digest = bundle.as_ref().map(|it| it.digest.clone()).unwrap_or_default();
        status.refusal.clone_from(&progress.refusal);
        status.problems.extend(self.problems(progress));
        let digest = hex::encode(Sha256::digest(serde_json::to_vec(&status).unwrap_or_default()));
        let age = now() - progress.status.1;
        if digest != progress.status.0 || !(0..STATUS_SECONDS).contains(&age) {
            link.report(&status)?;
            progress.status = (digest, now());
        }
        Ok(())
    }

    /// What its user and its administrator should both know of, as sentences.
    pub fn problems(&self, progress: &Progress) -> Vec<String> {
        let ((count, cause), file) = (&progress.set_aside, self.outbox.queue.refused_file());
        let set_aside = (*count > 0 && file.exists()).then(|| {
            format!(
                "the server cannot take {count} of the events ({cause}); they are in `{}`",
                file.display()
            )
        });
        let past = [
            (
                progress.mended,
                "the bundle's files were changed on this machine, and have been put back",
            ),
            (
                progress.overflowed,
                "the outbox was full, so some events were not kept for the server",
            ),
        ];
        let recent = past.into_iter().filter(|(time, _)| now() - time < REMEMBERED_SECONDS);
        set_aside.into_iter().chain(recent.map(|(_, sentence)| sentence.into())).collect()
    }
}

/// Waits for any other process that syncs.
fn lock(folder: &Path) -> Result<File, SyncError> {
    let path = folder.join(LOCK);
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(failed(&path))
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, SyncError> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.and_then(|it| Ok(serde_json::from_slice(&it)?)).map_err(failed(path)),
    }
}

fn write(path: &Path, value: &impl Serialize) -> Result<(), SyncError> {
    replace(path, &serde_json::to_vec(value).unwrap_or_default())
}

/// A reader sees the old content or the new, even after a power cut. Only the owner can read it.
fn replace(path: &Path, content: &[u8]) -> Result<(), SyncError> {
    let replace = || {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|it| it.error)
    };
    replace().map_err(failed(path))
}

fn remove(path: &Path) -> Result<(), SyncError> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(failed(path)(error)),
        _ => Ok(()),
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> SyncError {
    |cause| SyncError::File { path: path.into(), cause }
}

fn now() -> i64 {
    Timestamp::now().as_second()
}
