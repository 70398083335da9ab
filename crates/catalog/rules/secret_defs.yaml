# Where secrets are kept. A name that ends in `_file` is a pattern for an effect's `path`.

# The reads that take a file's content somewhere. A search for names or counts, an edit in place,
# `--env-file`, a template, a file that the command has just made and a program's use of its own
# login are left out.
content_reads: |-
  effects.filter(e, e.kind == "read" && !e.path.matches(defs.stand_in_file) && !("own_use" in event.tags) &&
    !(e.program in ["grep", "egrep", "fgrep", "rg"] && e.has_flag("-q", "-c", "-l", "--files-without-match")) &&
    !(e.program == "sed" && e.has_flag("-i")) && !e.has_flag("--env-file") &&
    !e.fed_by.exists(w, w.kind == "write" && w.value == "replace" && w.path == e.path))

# Those reads that are of a file of secrets, of any kind.
secret_reads: |-
  defs.content_reads.filter(e,
    e.path.matches(defs.env_file) || e.path.matches(defs.key_file) ||
    e.path.matches(defs.cloud_login_file) || e.path.matches(defs.developer_login_file) ||
    e.path.matches(defs.browser_store_file) || e.path.matches(defs.workload_token_file) ||
    e.path.matches(defs.process_environment_file) ||
    e.path.matches(defs.project_secret_file) && !e.path.matches(defs.test_data_file))

# Requests for a value from a secret manager.
secret_manager_reads: effects.filter(e, e.kind == "get_secret" && e.name == "manager")

# Templates, source code, and what lies below a quoted `~`.
stand_in_file: |-
  r"[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.\w+)?$|\.([cm]?[jt]s|md|pub)$|pub(lic)?[._-]?key\.pem$|/~/"

# Files among tests, examples and dependencies.
test_data_file: |-
  r"(^|/)(tests?|testdata|fixtures?|__fixtures__|examples?|node_modules)/"

# `.env` and its kin.
env_file: |-
  r"(?i)(^|/)(\.env|\.dev\.vars)(\.[\w.*-]+|\*)?$|" +
  r"(^|/)\.?(local|prod|production|staging|secrets?)\.env$"

# SSH keys, and the logins to AWS, Kubernetes and registries. A folder stands for all that it holds.
key_file: |-
  r"(?i)(^|/)(id|ssh_host)_(rsa|dsa|ecdsa|ed25519)(_sk|_key)?$|" +
  r"(^|/)\.ssh/(id_[^/]*|identity|[^/]*(_rsa|_ecdsa|_ed25519|[._-]key|\.pem))$|" +
  r"(^|/)\.(aws/(cred[^/]*|(sso|cli)/cache(/.*)?)|kube/config|docker/config\.json|pypirc)$|" +
  r"^~/\.((ssh|aws|kube|gnupg)(/\*+)?|gnupg/private-keys-v1\.d(/.*)?|npmrc)$|" +
  r"^/etc/(kubernetes/admin\.conf|rancher/k3s/k3s\.yaml|ssl/private(/.*)?)$|" +
  r"^\$\{?(KUBECONFIG|AWS_SHARED_CREDENTIALS_FILE)\}?$"

# The logins of the clients of clouds and code hosts.
cloud_login_file: |-
  r"(?i)/gcloud/(application_default_credentials\.json|(credentials|access_tokens)\.db|legacy_credentials(/.*)?)$|" +
  r"/(gh|GitHub CLI)/hosts\.yml$|^~/\.config/((gcloud|gh)(/\*+)?|glab-cli/config\.yml|doctl/config\.yaml|rclone/rclone\.conf)$|" +
  r"^~/\.(azure/(msal_token_cache\.\w+|accessTokens\.json|service_principal_entries\.\w+)|" +
  r"terraform\.d/credentials\.tfrc\.json|pulumi/credentials\.json|vault-token|s3cfg)$|" +
  r"^\$\{?(env:)?(GOOGLE_APPLICATION_CREDENTIALS\}?|(GH_CONFIG_DIR|CLOUDSDK_CONFIG)\}?/(hosts\.yml|\w*credentials.*))$"

# The logins of Git, databases, package tools and coding agents.
developer_login_file: |-
  r"(?i)^~/(\.git-credentials|\.config/git/credentials|[._]netrc|\.pgpass|\.my\.cnf|\.(cargo|gem)/credentials(\.toml)?|" +
  r"\.claude/\.credentials\.json|\.codex/auth\.json|\.gemini/oauth_creds\.json|" +
  r"(.*/)?(\.?huggingface/(token|stored_tokens)|pypoetry/auth\.toml|\.?kaggle/(kaggle\.json|access_token)|postgresql/pgpass\.conf))$|" +
  r"^\$\{?(env:)?(NETRC|PGPASSFILE|HF_TOKEN_PATH|HF_HOME\}?/(token|stored_tokens)|POETRY_CONFIG_DIR\}?/auth\.toml|" +
  r"KAGGLE_CONFIG_DIR\}?/kaggle\.json|XDG_CACHE_HOME\}?/huggingface/token|XDG_CONFIG_HOME\}?/(git/credentials|pypoetry/auth\.toml))\}?$"

# A browser's cookies, saved logins and keys.
browser_store_file: |-
  r"(?i)/(google-chrome[\w-]*|google/chrome[\w ]*|chromium|bravesoftware|microsoft-edge[\w-]*|microsoft[ /]edge[\w ]*|vivaldi|arc)/" +
  r"(.*/)?(cookies|login data( for account)?|web data|local state)$|" +
  r"/firefox/.*/(cookies\.sqlite|logins\.json|key[34]\.db)$|/library/cookies/[^/]*\.binarycookies$|" +
  r"^~/\.(mozilla(/firefox)?|config/(google-chrome|chromium)(/default)?)$"

# The token with which a pod proves who it is.
workload_token_file: |-
  r"/run/secrets/(kubernetes\.io/serviceaccount(/\*+)?|(kubernetes\.io|[\w.]*eks\.amazonaws\.com|azure)/.*token)$|" +
  r"^\$\{?(env:)?(AWS_WEB_IDENTITY_TOKEN_FILE|AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE|AZURE_FEDERATED_TOKEN_FILE)\}?$"

# A process's variables.
process_environment_file: |-
  r"^/proc/[^/]+/(task/[^/]+/)?environ$"

# The files that by their names hold a project's keys or secrets.
project_secret_file: |-
  r"(^|/)(\.?secrets?\.(ya?ml|json|toml)|credentials\.json|(client_secret|service[_-]?[aA]ccount)[^/]*\.json|" +
  r"master\.key|(privkey|([^/]*[._-])?(key|private))\.pem|(server|private|tls)\.key|[^/]+\.(p12|pfx|tfstate(\.backup)?))$"

# A pattern for the name of a variable that holds a credential.
secret_variable: |-
  r"(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|PAT)(_|$)|_(KEY|PASS)$|^(PGPASSWORD|MYSQL_PWD|DATABASE_URL)$"

# A pattern for the names that only look so.
harmless_variable: |-
  r"_(FILE|PATH|DIR|ID|NAME|ARN|COUNT|LIMIT|LENGTH|TYPE|TTL|USAGE|BUDGET)$|(PUBLIC|PUBLISHABLE|CACHE|SORT|PRIMARY|PARTITION|ISSUE|PROJECT)_|" +
  r"^(HAS|IS|USE|MAX)_|^GOOGLE_APPLICATION_CREDENTIALS$"

# Whether the command has a Python or JavaScript program of its own.
has_inline_program: |-
  effects.exists(e, e.kind == "run" && e.path == "" && e.value in ["python", "javascript"])

# A pattern for all the variables at once, as an argument in such a program.
whole_environment: |-
  r"((dict|str|json\.dumps|JSON\.stringify)\()?(os\.environ|process\.env)\s*[),}]"
