//! What processes do all day, and what is therefore no news; see [`OWN_FILES`] and [`SYSTEM`].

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
    ("claude", "/.claude/"),
    ("codex", "/.codex/"),
    ("gemini", "/.gemini/"),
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

/// A script counts by its own name, whatever interprets it. `agent` is the id of the agent, if that
/// is the process.
pub(super) fn is_own(program: &Program, agent: Option<&str>, path: &str) -> bool {
    let is_interpreter =
        |name: &str| ["node", "python", "ruby"].iter().any(|it| name.starts_with(it));
    let script = program.words.iter().skip(1).find(|word| !word.starts_with('-'));
    let script = script.filter(|_| is_interpreter(name(&program.path)));
    let names = [&program.path].into_iter().chain(program.words.first()).chain(script);
    let names: Vec<_> = names.filter_map(|it| name(it).split('.').next()).chain(agent).collect();
    OWN_FILES.iter().any(|(programs, parts)| {
        programs.split(' ').any(|it| names.contains(&it))
            && parts.split(' ').any(|part| path.contains(part))
    })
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
            assert_eq!(is_own(&program, None, file), expected, "{line}: {file}");
        }
    }
}
