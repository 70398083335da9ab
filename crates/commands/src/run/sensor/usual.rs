//! What processes do all day, and what is therefore no news; see [`OWN_FILES`] and [`SYSTEM`].

use std::fs;
use std::path::Path;

use picket_agents::{AGENTS, Agent};
use picket_sensor::Program;

/// Programs, and parts of the paths of the logins and keys that it is their job to read. A rule about
/// reading secrets would otherwise fire on every `git push`.
const OWN_FILES: &[(&str, &str)] = &[
    ("ssh ssh-add ssh-keygen ssh-keysign scp sftp", "/.ssh/ /etc/ssh/"),
    ("gpg gpg2 gpg-agent keyboxd", "/.gnupg/"),
    (
        "git git-credential-store git-remote-http git-lfs",
        "/.git-credentials /git/credentials /.netrc",
    ),
    ("curl wget go pip pip3 uv poetry", "/.netrc"),
    ("aws aws-iam-authenticator sam cdk eksctl", "/.aws/"),
    ("kubectl helm k9s oc kustomize eksctl", "/.kube/ /run/secrets/kubernetes.io/"),
    ("docker docker-buildx docker-compose podman buildah skopeo helm", "/.docker/"),
    ("docker-compose", "/.env"),
    ("gcloud gsutil bq", "/gcloud/"),
    ("az", "/.azure/"),
    ("gh", "/gh/hosts.yml"),
    ("glab", "/glab-cli/"),
    ("doctl", "/doctl/"),
    ("rclone", "/rclone/"),
    ("terraform tofu", "/.terraform.d/ .tfstate /.aws/"),
    ("pulumi", "/.pulumi/"),
    ("vault", "/.vault-token"),
    ("npm npx npm-cli npx-cli pnpm pnpx yarn bun corepack", "/.npmrc"),
    ("twine flit hatch", "/.pypirc"),
    ("poetry", "/pypoetry/"),
    ("cargo", "/.cargo/credentials"),
    ("gem bundle", "/.gem/credentials"),
    ("psql pg_dump pg_restore", "/.pgpass"),
    ("mysql mysqldump mariadb", "/.my.cnf"),
    ("hf huggingface-cli", "huggingface/"),
    ("ps pgrep top htop", "/proc/"),
];

/// Where programs, libraries and the machine's own details are. Each start reads dozens of them.
const SYSTEM: &[&str] = &[
    "/usr/",
    "/lib/",
    "/lib64/",
    "/nix/store/",
    "/sys/",
    "/etc/ld.so.",
    "/etc/ssl/certs/",
    "/proc/",
];

/// The agents whose clients take settings from a project's `.env` whenever they start.
const ENV_LOADERS: [&str; 2] = ["gemini", "qwen"];

/// What may stand between an agent and its hook.
const STARTERS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "busybox", "env"];

pub(super) fn is_starter(program: &Program) -> bool {
    STARTERS.contains(&name(&program.path))
}

/// Whether it is the hook at this path, or a shell that only starts that.
pub(super) fn is_hook(program: &Program, hook: &str) -> bool {
    let is_it = |path: &str| fs::canonicalize(path).is_ok_and(|it| it == Path::new(hook));
    let script = match &program.words[..] {
        [_, before @ .., script] if is_starter(program) && runs_next(program, before) => script,
        _ => return program.path == hook,
    };
    script.contains(name(hook)) && {
        let shell = picket_shell::commands(script, "sh");
        shell.is_static() && matches!(&shell.commands[..], [only] if is_it(only.executable()))
    }
}

/// Whether the word after these is the script. After an earlier one, it would be only an argument.
fn runs_next(program: &Program, words: &[String]) -> bool {
    let is_wrapper = matches!(name(&program.path), "env" | "busybox");
    let flags = match words {
        [shell, flags @ ..] if is_wrapper && STARTERS.contains(&name(shell)) => flags,
        flags => flags,
    };
    let is_flag = |word: &String| {
        let letters = word.trim_start_matches('-');
        (1..word.len()).contains(&letters.len())
            && letters.bytes().all(|it| it.is_ascii_alphabetic())
    };
    !flags.is_empty() && flags.iter().all(is_flag)
}

/// The agent whose client it is, going by its paths.
pub(super) fn client(program: &Program) -> Option<&'static Agent> {
    let words = || paths(program).flat_map(|path| path.split(['/', '-', '.', '@']));
    AGENTS.iter().copied().find(|agent| words().any(|word| word == agent.id))
}

/// Whether the file is among an agent's settings, logins and sessions.
pub(super) fn is_of_client(agent: &Agent, path: &str) -> bool {
    let folders = ["/.", "/.config/", "/.local/share/"];
    folders.iter().any(|folder| path.contains(&[folder, agent.id, "/"].concat()))
        || ENV_LOADERS.contains(&agent.id) && path.ends_with("/.env")
}

pub(super) fn is_own_login(program: &Program, path: &str) -> bool {
    let names: Vec<_> = paths(program).filter_map(|it| name(it).split('.').next()).collect();
    OWN_FILES.iter().any(|(programs, parts)| {
        programs.split(' ').any(|it| names.contains(&it))
            && parts.split(' ').any(|part| path.contains(part))
    })
}

/// The program's, and that of the script which it interprets.
fn paths(program: &Program) -> impl Iterator<Item = &str> {
    let interprets =
        ["node", "python", "ruby"].iter().any(|it| name(&program.path).starts_with(it));
    let script = program.words.iter().skip(1).find(|word| interprets && !word.starts_with('-'));
    [&program.path].into_iter().chain(program.words.first()).chain(script).map(String::as_str)
}

pub(super) fn is_of_system(path: &str) -> bool {
    SYSTEM.iter().any(|start| path.starts_with(start))
        && !path.starts_with("/usr/home/")
        && !["/environ", "/mem"].iter().any(|end| path.ends_with(end))
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_is_the_hook_only_if_that_is_its_script() {
        let hook = fs::canonicalize(std::env::current_exe().unwrap()).unwrap();
        let hook = hook.to_str().unwrap();
        for (line, expected) in [
            ("sh -c", true),
            ("bash --norc -lc", true),
            ("env sh -c", true),
            ("sh -c other -", false),
            ("sh -c sh -c", false),
            ("sh -c -- -a", false),
        ] {
            let words: Vec<String> = line.split(' ').chain([hook]).map(Into::into).collect();
            let program = Program { path: format!("/bin/{}", words[0]), words };
            assert_eq!(is_hook(&program, hook), expected, "{line}");
        }
    }

    #[test]
    fn a_login_is_only_its_programs_own() {
        for (path, line, file, expected) in [
            ("/usr/bin/ssh", "ssh host", "/home/a/.ssh/id_rsa", true),
            ("/usr/bin/ssh", "ssh host", "/home/a/.aws/credentials", false),
            ("/usr/bin/node", "node /usr/bin/npm ci", "/home/a/.npmrc", true),
            ("/usr/bin/node", "node install.js npm", "/home/a/.npmrc", false),
            (
                "/usr/bin/python3.11",
                "python3 -u /usr/bin/aws s3 ls",
                "/home/a/.aws/credentials",
                true,
            ),
            ("/usr/bin/cat", "cat aws", "/home/a/.aws/credentials", false),
        ] {
            let program =
                Program { path: path.into(), words: line.split(' ').map(Into::into).collect() };
            assert_eq!(is_own_login(&program, file), expected, "{line}: {file}");
        }
    }
}
