//! The packages that a call installs; see [`MANAGERS`].

use picket_effects::Call;
use picket_effects::http::is;

/// The programs, the words that lead to an install, and the options that have a value. In the
/// words, `|` separates the ways, and `-` is one that needs none.
const MANAGERS: &[(&str, &str, &str)] = &[
    (
        "npm",
        "install|i|add|ci|in|update",
        "--prefix -w --workspace --registry --tag --cache --omit --include --loglevel",
    ),
    ("pnpm", "install|i|add|update|up", "-C --dir -F --filter --registry --reporter"),
    ("yarn", "install|add|global add|upgrade|up|-", "--cwd --registry"),
    ("bun", "install|i|add|a|update", "--cwd --registry --filter"),
    ("deno", "install|add", "-n --name"),
    ("pip pip3", "install", PIP),
    ("uv", "add|sync|pip install|pip sync|tool install", PIP),
    ("pipx", "install|inject", "--python --index-url --suffix"),
    (
        "poetry pdm pipenv",
        "add|install|sync",
        "-G --group -E --extras --with --without --only -C --python",
    ),
    ("conda mamba micromamba", "install|create", "-n --name -p --prefix -c --channel -f --file"),
    (
        "cargo",
        "add|install|binstall",
        "-F --features -p --package --version --root --branch --tag --rev --bin -j --rename",
    ),
    ("rustup", "install|toolchain install|component add|target add", "--toolchain --profile -c"),
    ("go", "get|install|mod download", "-C -tags -ldflags"),
    ("gem", "install", "-v --version -s --source -i --install-dir"),
    ("bundle", "install|add|update", "--path -j --jobs --without -v --version -g --group"),
    ("composer", "require|install|update|global require", "-d --working-dir"),
    ("dotnet", "add package|tool install", "-v --version -s --source"),
    ("brew", "install|reinstall|upgrade", ""),
    ("apt apt-get aptitude dnf yum zypper microdnf", "install|reinstall", "-o -t"),
    ("apk", "add", "-t --virtual -X --repository"),
    (
        "snap flatpak choco scoop winget port mise asdf",
        "install",
        "--channel --version -s --source",
    ),
    ("pacman yay paru", "-S|-Sy|-Syu", ""),
    ("nix", "profile install|profile add", ""),
];
const PIP: &str = "-i --index-url --extra-index-url --index -f --find-links -t --target --prefix -c \
                   --constraint -p --python --group --extra --trusted-host --only-binary --no-binary \
                   --cache-dir --directory --project --package --with --timeout --retries";
/// Programs that fetch a package in order to run it. `npx` mostly runs one that is there already.
const RUNNERS: &[(&str, &str)] =
    &[("npx bunx", ""), ("uvx", ""), ("pnpm yarn", "dlx"), ("pipx", "run")];

/// Each as its manager and its name.
pub(super) fn installed(call: &Call) -> Vec<String> {
    let (mut program, mut words) = (&*call.program, call.argv.get(1..).unwrap_or_default());
    if let [module, pip, rest @ ..] = words
        && module == "-m"
        && is(pip, "pip uv pipx")
    {
        (program, words) = (pip, rest);
    }
    // As in `pip3.12`.
    let program = program.split('.').next().unwrap_or(program);
    if let Some(package) = run(program, words) {
        return vec![format!("{program} {package}")];
    }
    let Some((_, ways, valued)) = MANAGERS.iter().find(|row| is(program, row.0)) else {
        return Vec::new();
    };
    let is_valued = |word: &str| valued.split(' ').any(|it| it == word);
    let mut operands = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_way = word.len() > 1 && ways.split('|').any(|way| way == word);
        let is_value = at > 0 && words[at - 1].starts_with('-') && is_valued(&words[at - 1]);
        // As in `cargo +nightly`.
        operands.extend((is_way || !word.starts_with(['-', '+']) && !is_value).then_some(&**word));
    }
    let after = |way: &str| {
        let length = way.split(' ').count();
        let leads = way.split(' ').eq(operands.iter().copied().take(length));
        if way == "-" { words.is_empty().then_some(0) } else { leads.then_some(length) }
    };
    match ways.split('|').find_map(after).map(|length| &operands[length..]) {
        None => Vec::new(),
        Some([]) => vec![format!("{program} (the project's)")],
        Some(names) => names.iter().map(|name| format!("{program} {name}")).collect(),
    }
}

fn run<'w>(program: &str, words: &'w [String]) -> Option<&'w str> {
    let (_, way) = RUNNERS.iter().find(|row| is(program, row.0))?;
    let mut operands = words.iter().filter(|word| !word.starts_with('-'));
    let package = if way.is_empty() {
        operands.next()
    } else {
        operands.next().filter(|it| it == way).and(operands.next())
    }?;
    let agrees = words.iter().take_while(|word| *word != package).any(|it| is(it, "-y --yes"));
    (!is(program, "npx bunx") || agrees || package.rfind('@') > Some(0)).then_some(package)
}

#[cfg(test)]
mod tests {
    use picket_event::Event;

    use super::*;

    #[test]
    fn names_are_told_from_options_and_their_values() {
        for (command, expected) in [
            ("npm i -D left-pad @scope/a@2 --prefix web", "npm left-pad, npm @scope/a@2"),
            ("cd web && npm ci", "npm (the project's)"),
            ("pnpm --filter api add zod", "pnpm zod"),
            ("yarn; yarn test; yarn --version", "yarn (the project's)"),
            (
                "python3 -m pip install -r needs.txt -i https://mirror.example six",
                "pip needs.txt, pip six",
            ),
            ("sudo pip3.12 install 'a[b]>=1'; uv pip install c", "pip3 a[b]>=1, uv c"),
            ("cargo +nightly add serde --features derive", "cargo serde"),
            ("pacman -S --noconfirm jq", "pacman jq"),
            (
                "npx tsc -y; npx @scope/tool; npx -y maker app; pnpm dlx b; bunx c@1",
                "npx maker, pnpm b, bunx c@1",
            ),
            ("npm run install; pip list; echo npm install a; pip install --dry-run b", ""),
        ] {
            let effects =
                picket_effects::effects(&Event { command: command.into(), ..Event::default() });
            let starts = effects.effects.iter().filter(|it| it.kind == picket_effects::Kind::Exec);
            let found: Vec<_> = starts.flat_map(|it| installed(&it.call)).collect();
            assert_eq!(found.join(", "), expected, "{command}");
        }
    }
}
