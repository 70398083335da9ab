//! `picket service`: has the system keep `picket watch` running for this user; start at [`install`].

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use picket_agents::install::write_text;
use picket_event::text::printable;
use picket_host::Places;

use crate::hooks::failed;
use crate::{Error, terminal};

/// Its journal would hold the page's token, and records have `picket log`.
const ARGUMENTS: [&str; 4] = ["watch", "--no-page", "--format", "text"];
/// In a manager's commands, what stands for the path of the file.
const FILE: &str = "FILE";

/// A system's manager of services.
struct Manager {
    os: &'static str,
    /// Below the home folder.
    file: &'static str,
    /// The file's text, given the executable and the variables.
    text: fn(&str, &[(&str, &str)]) -> String,
    start: &'static [&'static [&'static str]],
    stop: &'static [&'static [&'static str]],
}

const MANAGERS: [Manager; 2] = [
    Manager {
        os: "linux",
        file: ".config/systemd/user/picket.service",
        text: unit,
        start: &[
            &["systemctl", "--user", "daemon-reload"],
            &["systemctl", "--user", "enable", "picket.service"],
            &["systemctl", "--user", "restart", "picket.service"],
        ],
        stop: &[&["systemctl", "--user", "disable", "--now", "picket.service"]],
    },
    Manager {
        os: "macos",
        file: "Library/LaunchAgents/picket.watch.plist",
        text: property_list,
        start: &[&["launchctl", "load", "-w", FILE]],
        stop: &[&["launchctl", "unload", FILE]],
    },
];

/// Writes the service's file, and starts it now and at each login.
pub fn install() -> Result<(), Error> {
    let ((manager, path), places) = (manager()?, Places::here());
    let executable = env::current_exe().map_err(failed)?;
    let moved = places.pins().picket_home.map(|it| it.to_string_lossy().into_owned());
    let variables = Vec::from_iter(moved.as_deref().map(|folder| ("PICKET_HOME", folder)));
    let text = (manager.text)(&executable.to_string_lossy(), &variables);
    write_text(&path, &text).map_err(failed)?;
    run(manager.start, &path)
        .map_err(|it| failed(format!("`{}` is written, but {it}", path.display())))?;
    let line = format!("`picket watch` now runs as a service ({}).", path.display());
    Ok(writeln!(io::stdout(), "{}", printable(&line))?)
}

pub fn uninstall(yes: bool) -> Result<(), Error> {
    let (manager, path) = manager()?;
    if !path.exists() {
        return Ok(writeln!(io::stdout(), "The service is not installed.")?);
    }
    terminal::confirm("Stop syncing and running periodic rules?", yes)?;
    run(manager.stop, &path).or_else(|cause| terminal::warn(&cause))?;
    fs::remove_file(&path).map_err(|error| Error::cannot("remove", &path, error))?;
    Ok(writeln!(io::stdout(), "The service is removed.")?)
}

fn manager() -> Result<(&'static Manager, PathBuf), Error> {
    let manager = MANAGERS.iter().find(|it| it.os == env::consts::OS);
    let manager = manager.ok_or_else(|| {
        failed("on this system, have its scheduler run `picket watch --no-page` at login")
    })?;
    Ok((
        manager,
        Places::here().home.ok_or_else(|| failed("there is no home folder"))?.join(manager.file),
    ))
}

fn run(commands: &[&[&str]], file: &Path) -> Result<(), String> {
    for words in commands {
        let arguments =
            words[1..].iter().map(|word| if *word == FILE { file } else { Path::new(word) });
        let cause = match Command::new(words[0]).args(arguments).output() {
            Ok(output) if output.status.success() => continue,
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(error) if error.kind() == ErrorKind::NotFound => "it is not installed".into(),
            Err(error) => error.to_string(),
        };
        return Err(format!("`{}` failed: {cause}", words.join(" ")));
    }
    Ok(())
}

/// See `systemd.syntax(7)` for the quotes, and `systemd.service(5)` for the colon, which keeps `$` as it is.
fn unit(executable: &str, variables: &[(&str, &str)]) -> String {
    let quoted = |text: &str| serde_json::Value::from(text.replace('%', "%%")).to_string();
    let variables = variables
        .iter()
        .map(|(name, value)| ["Environment=", &quoted(&format!("{name}={value}")), "\n"].concat());
    format!(
        "[Unit]\nDescription=Picket\n\n[Service]\nExecStart={} {}\n{}Restart=always\nRestartSec=10\n\n\
         [Install]\nWantedBy=default.target\n",
        quoted(&format!(":{executable}")),
        ARGUMENTS.join(" "),
        variables.collect::<String>(),
    )
}

/// See `launchd.plist(5)`.
fn property_list(executable: &str, variables: &[(&str, &str)]) -> String {
    let string = |text: &str| format!("<string>{}</string>", html_escape::encode_text(text));
    let words: String = [executable].into_iter().chain(ARGUMENTS).map(string).collect();
    let variables: String = variables
        .iter()
        .map(|(name, value)| ["<key>", name, "</key>", &string(value)].concat())
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
         <key>Label</key><string>picket.watch</string>\n<key>ProgramArguments</key><array>{words}</array>\n\
         <key>EnvironmentVariables</key><dict>{variables}</dict>\n<key>KeepAlive</key><true/>\n</dict></plist>\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_path_stays_one_word() {
        let (path, variables) = ("/a b/\"%h&<\n/picket", [("PICKET_HOME", "/x y")]);
        let unit = unit(path, &variables);
        assert!(unit.contains("ExecStart=\":/a b/\\\"%%h&<\\n/picket\" watch"), "{unit}");
        assert!(unit.contains("Environment=\"PICKET_HOME=/x y\"\n"));
        assert!(
            property_list(path, &variables)
                .contains("<string>/a b/\"%h&amp;&lt;\n/picket</string>")
        );
    }
}
