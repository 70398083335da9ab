//! Ed25519 keys, and the signature of a manifest; start at [`Signer`].
//!
//! Keys and signature are in the forms that OpenSSL reads and writes, so whoever is handed a bundle
//! can check it without Picket. The manifest names its signer, so a lost signature is noticed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use picket_event::text::printable;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{PrivatePkcs8KeyDer, SubjectPublicKeyInfoDer};
use tempfile::NamedTempFile;

use super::reading::whole;
use crate::Error;

/// The DER before the 32 bytes of a private and of a public key, from RFC 8410.
const PRIVATE_START: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
const PUBLIC_START: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
/// Of a file that should hold a key or a signature.
pub(super) const FILE_BYTES: u64 = 1 << 20;

pub(super) struct Signer(Ed25519KeyPair);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct PublicKey([u8; 32]);

/// Writes a new private key to `path`, and its public key beside it.
pub fn keygen(path: &Path) -> Result<(), Error> {
    let public_path = path.with_added_extension("pub");
    if let Some(taken) = [path, &public_path].iter().find(|it| it.symlink_metadata().is_ok()) {
        return Err(Error::Failed(format!("`{}` exists already", taken.display())));
    }
    let write = || {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|it| io::Error::other(it.to_string()))?;
        let private = pem("PRIVATE", &BASE64.encode([PRIVATE_START, &seed].concat()));
        let signer = Signer::parse(private.as_bytes()).ok_or(io::ErrorKind::InvalidData)?;
        let public = signer.public_key().line();
        // Only its owner can read a temporary file.
        let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(private.as_bytes())?;
        // The private key comes last, so that none is ever there to sign with that nobody can check.
        fs::write(&public_path, pem("PUBLIC", &public))
            .and_then(|()| Ok(draft.persist_noclobber(path)?))
            .inspect_err(|_| _ = fs::remove_file(&public_path))?;
        io::Result::Ok(public)
    };
    let public = write().map_err(|it| Error::cannot("write", path, it))?;
    let [private, file] =
        [path, &public_path].map(|it| printable(&it.to_string_lossy()).to_string());
    Ok(writeln!(io::stdout(), "private key: {private}\npublic key:  {file} ({public})")?)
}

impl Signer {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let advice = "make one with `picket case keygen case.key` or \
            `openssl genpkey -algorithm ed25519 -out case.key`";
        read_key(path, Self::parse, "an unencrypted Ed25519 private key in PEM", advice)
    }

    fn parse(pem: &[u8]) -> Option<Self> {
        let der = PrivatePkcs8KeyDer::from_pem_slice(pem).ok()?;
        // OpenSSL leaves the public half out, so there is none to check.
        Ed25519KeyPair::from_pkcs8_maybe_unchecked(der.secret_pkcs8_der()).ok().map(Self)
    }

    pub(super) fn public_key(&self) -> PublicKey {
        PublicKey(std::array::from_fn(|index| self.0.public_key().as_ref()[index]))
    }

    pub(super) fn sign(&self, manifest: &[u8]) -> impl AsRef<[u8]> + use<> {
        self.0.sign(manifest)
    }
}

impl PublicKey {
    /// From a PEM file, or from the [line](Self::line) itself.
    pub(super) fn read(given: &Path) -> Result<Self, Error> {
        let parse =
            |pem: &[u8]| Self::from_der(&SubjectPublicKeyInfoDer::from_pem_slice(pem).ok()?);
        let advice = "give one such as `case.key.pub`, which `picket case keygen case.key` or \
            `openssl pkey -in case.key -pubout` writes";
        match given.to_str().and_then(Self::from_line) {
            Some(key) => Ok(key),
            None => read_key(given, parse, "an Ed25519 public key in PEM", advice),
        }
    }

    pub(super) fn from_line(line: &str) -> Option<Self> {
        Self::from_der(&BASE64.decode(line).ok()?)
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        der.strip_prefix(PUBLIC_START)?.try_into().ok().map(Self)
    }

    /// The one line of Base64 that its PEM file has.
    pub(super) fn line(&self) -> String {
        BASE64.encode([PUBLIC_START, &self.0].concat())
    }

    pub(super) fn has_signed(&self, manifest: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ED25519, self.0).verify(manifest, signature).is_ok()
    }
}

/// The error quotes nothing of the file.
fn read_key<K>(
    path: &Path,
    parse: impl Fn(&[u8]) -> Option<K>,
    wanted: &str,
    advice: &str,
) -> Result<K, Error> {
    let key = File::open(path)
        .and_then(|file| whole(file, FILE_BYTES))
        .and_then(|pem| parse(&pem).ok_or_else(|| io::Error::other(format!("it is not {wanted}"))));
    // Someone may give the key itself in place of its file.
    let path = crate::terminal::shown(&path.to_string_lossy());
    key.map_err(|cause| Error::Failed(format!("cannot use the key `{path}`: {cause}; {advice}")))
}

fn pem(half: &str, line: &str) -> String {
    format!("-----BEGIN {half} KEY-----\n{line}\n-----END {half} KEY-----\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_with_any_byte_changed_is_refused_or_is_another_key() {
        let (mut rng, der) = (fastrand::Rng::with_seed(1), [PRIVATE_START, &[7; 32]].concat());
        let parse = |der: &[u8]| Signer::parse(pem("PRIVATE", &BASE64.encode(der)).as_bytes());
        let signer = parse(&der).unwrap();
        let (public, signature) = (signer.public_key(), signer.sign(b"manifest"));
        assert!(public.has_signed(b"manifest", signature.as_ref()));
        for _ in 0..300 {
            let (mut der, mut line) = (der.clone(), public.line().into_bytes());
            for bytes in [&mut der, &mut line] {
                let at = rng.usize(..bytes.len());
                bytes[at] ^= rng.u8(1..128);
                bytes.truncate(rng.usize(..4 * bytes.len()));
            }
            let line = PublicKey::from_line(str::from_utf8(&line).unwrap());
            for other in [parse(&der).map(|it| it.public_key()), line].into_iter().flatten() {
                assert!(!other.has_signed(b"manifest", signature.as_ref()));
            }
        }
    }
}
