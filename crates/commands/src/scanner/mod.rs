//! `picket scanner`: the models that `scan` rules ask; start at [`show`].

mod judge;

use std::io::{self, BufRead, Write};
use std::time::{Duration, Instant};
use std::{env, fs};

use picket_event::text::printable;
use picket_host::{Places, RuleOptions, scripts};
use picket_rules::policy;
use picket_script::{CLASSIFIER, SCAN_TIME, Scan, Scanned, protocol};
use tempfile::NamedTempFile;

use crate::Error;
use crate::catalog::Catalog;

const HUB: &str = "https://huggingface.co";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const CONNECT_TIME: Duration = Duration::from_secs(30);

/// Asks as a rule would, and prints the answer.
pub fn show(options: &RuleOptions, text: String, instruction: Option<String>) -> Result<(), Error> {
    let (scanner, scan) =
        (scripts::scanner(settings(options)?), Scan { text, instruction, ..Scan::default() });
    let outcome = scanner.scan(&scan, Instant::now() + SCAN_TIME);
    let Scanned { allowed, label, confidence, reason, model, .. } =
        outcome.map_err(|it| Error::Failed(it.message))?;
    let verdict = if allowed { "allowed" } else { "not allowed" };
    let detail =
        if scan.instruction.is_some() { reason } else { format!("confidence {confidence:.4}") };
    Ok(writeln!(
        io::stdout(),
        "{}",
        printable(&format!("{verdict}: {model} says {label}: {detail}"))
    )?)
}

/// Downloads the classifier. No scan does so, since that would take far longer than it may.
pub fn fetch(options: &RuleOptions) -> Result<(), Error> {
    let settings = settings(options)?;
    if !settings.is_on_hub() {
        return Err(Error::Failed(format!("the classifier `{}` is a folder", settings.classifier)));
    }
    let (scanner, hub) =
        (scripts::scanner(settings), env::var("HF_ENDPOINT").unwrap_or(HUB.into()));
    let config =
        picket_fleet::configured(picket_fleet::is_local(&hub)).timeout_connect(Some(CONNECT_TIME));
    let agent: ureq::Agent = config.max_redirects(5).http_status_as_error(true).build().into();
    let models =
        scanner.folder.parent().ok_or_else(|| Error::Failed("there is no home folder".into()))?;
    let download = |name: &str| -> Result<NamedTempFile, Box<dyn std::error::Error>> {
        let mut request = agent.get(format!(
            "{}/{}/resolve/main/{name}",
            hub.trim_end_matches('/'),
            scanner.name
        ));
        if let Ok(token) = env::var("HF_TOKEN") {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let mut body = request.call()?.into_body().into_reader();
        fs::create_dir_all(models)?;
        let mut file = NamedTempFile::new_in(models)?;
        writeln!(io::stderr(), "downloading {name}")?;
        io::copy(&mut body, &mut file)?;
        Ok(file)
    };
    let failed =
        |name, error| Error::Failed(format!("cannot get `{name}` of `{}`: {error}", scanner.name));
    let files = FILES.iter().map(|name| download(name).map_err(|error| failed(*name, error)));
    // An older copy stays whole until all of the new one is here.
    for (name, file) in FILES.into_iter().zip(files.collect::<Result<Vec<_>, _>>()?) {
        let kept = fs::create_dir_all(&scanner.folder)
            .and_then(|()| Ok(file.persist(scanner.folder.join(name))?));
        kept.map_err(|error| failed(name, error.into()))?;
    }
    writeln!(io::stdout(), "`{}` is in `{}`", scanner.name, scanner.folder.display())?;
    if !scanner.classifier.is_file() {
        crate::terminal::warn(&format!(
            "`{CLASSIFIER}` is missing; install it in the same folder as `picket`"
        ))?;
    }
    Ok(())
}

/// Answers one question on standard input.
pub fn judge() -> Result<(), Error> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let (model, scan) =
        serde_json::from_str(&line).map_err(|error| Error::Usage(error.to_string()))?;
    let scanned = judge::ask(&model, &scan).unwrap_or_else(Scanned::failed);
    Ok(protocol::send(&mut io::stdout(), &scanned)?)
}

fn settings(options: &RuleOptions) -> Result<policy::Scanner, Error> {
    Ok(Catalog::load(options, Places::here())?.loaded().rulebook().scanner(""))
}
