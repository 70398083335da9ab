//! The variables that send the agent to the proxy, and the certificates in them; start at [`variables`].

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::{self, PemObject};
use rustls::{ClientConfig, RootCertStore};

use crate::Error;

/// Programs differ on the case that they read. npm puts its own before the others, and before `.npmrc`.
const PROXIES: [&str; 8] = [
    "HTTP_PROXY",
    "http_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "ALL_PROXY",
    "all_proxy",
    "npm_config_proxy",
    "npm_config_https_proxy",
];
/// They would exempt hosts from the rules. The proxy itself heeds the first two.
const EXEMPTIONS: [&str; 3] = ["NO_PROXY", "no_proxy", "npm_config_noproxy"];
/// Each names a file that takes the place of a program's own roots.
const BUNDLES: [&str; 11] = [
    "SSL_CERT_FILE",
    "AWS_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
    "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
    "CODEX_CA_CERTIFICATE",
    "CURL_CA_BUNDLE",
    "DENO_CERT",
    "GIT_SSL_CAINFO",
    "NIX_SSL_CERT_FILE",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
];
/// Its file adds to the roots, and is parsed at each start of Node, so it leaves the system's out.
const ADDITIONS: &str = "NODE_EXTRA_CA_CERTS";
/// What one line of PEM holds.
const LINE_BYTES: usize = 48;

/// The certificates that were trusted before.
pub(super) struct Roots {
    system: BTreeSet<Vec<u8>>,
    /// From the files that the user has named.
    own: BTreeSet<Vec<u8>>,
}

impl Roots {
    /// A variable may name a file that has gone, which its own programs will report. A flag may not.
    pub(super) fn load(files: &[PathBuf]) -> Result<Self, Error> {
        let named = BUNDLES.into_iter().chain([ADDITIONS]).filter_map(env::var_os);
        let mut own: BTreeSet<_> = named.flat_map(|it| read(it.as_ref())).flatten().collect();
        for file in files {
            let unfit =
                |why: String| Error::Usage(format!("cannot use `{}`: {why}", file.display()));
            match read(file).map_err(|error| unfit(error.to_string()))? {
                found if found.is_empty() => {
                    return Err(unfit("it has no certificate in PEM".into()));
                }
                found => own.extend(found),
            }
        }
        let system = rustls_native_certs::load_native_certs().certs;
        Ok(Self { system: system.iter().map(|it| it.to_vec()).collect(), own })
    }

    /// How servers are verified.
    pub(super) fn client(&self) -> Result<ClientConfig, rustls::Error> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(self.own.union(&self.system).map(|it| it[..].into()));
        let builder = ClientConfig::builder_with_provider(picket_fleet::cryptography())
            .with_safe_default_protocol_versions()?;
        Ok(builder.with_root_certificates(store).with_no_client_auth())
    }
}

/// It writes their files into the folder. These keep the old roots, which tunnelled hosts need.
pub(super) fn variables(
    proxy_url: &str,
    authority: &[u8],
    roots: &Roots,
    folder: &Path,
) -> io::Result<Vec<(String, Option<OsString>)>> {
    let write = |name, others: Vec<&Vec<u8>>| {
        let all = [authority].into_iter().chain(others.into_iter().map(Vec::as_slice));
        let file = path::absolute(folder.join(name))?;
        fs::write(&file, all.map(encoded).collect::<String>()).map(|()| file.into_os_string())
    };
    let bundle = write("bundle.pem", roots.own.union(&roots.system).collect())?;
    let additions = write("additions.pem", roots.own.iter().collect())?;
    let mut all = vec![(ADDITIONS, Some(additions)), ("NODE_USE_ENV_PROXY", Some("1".into()))];
    all.extend(PROXIES.map(|name| (name, Some(proxy_url.into()))));
    all.extend(EXEMPTIONS.map(|name| (name, None)));
    all.extend(BUNDLES.map(|name| (name, Some(bundle.clone()))));
    Ok(all.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

fn read(file: &Path) -> Result<Vec<Vec<u8>>, pem::Error> {
    CertificateDer::pem_file_iter(file)?.map(|it| Ok(it?.to_vec())).collect()
}

fn encoded(certificate: &[u8]) -> String {
    let lines: Vec<_> =
        certificate.chunks(LINE_BYTES).map(|it| BASE64_STANDARD.encode(it)).collect();
    format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
}
