//! Hashes and checks passwords, with Argon2id at its usual cost; start at [`hash`].

use argon2::{Argon2, PasswordHasher, PasswordVerifier};

use crate::app::App;
use crate::http::{Error, Result};
use crate::secret;

const CHARACTERS: std::ops::RangeInclusive<usize> = 12..=256;

pub(super) async fn hash(app: &App, password: String) -> Result<String> {
    if !CHARACTERS.contains(&password.chars().count()) {
        let complaint =
            format!("it must have from {} to {} characters", CHARACTERS.start(), CHARACTERS.end());
        return Err(Error::invalid("password", complaint));
    }
    app.hashing.run(move || hashed(&password)).await?
}

/// It takes as long for an account that is not there.
pub(super) async fn verify(app: &App, password: String, hash: Option<String>) -> Result<bool> {
    let verify = move || {
        let Some(hash) = hash else { return hashed(&password).map(|_| false) };
        Ok(Argon2::default().verify_password(password.as_bytes(), hash.as_str()).is_ok())
    };
    app.hashing.run(verify).await?
}

fn hashed(password: &str) -> Result<String> {
    let hash =
        Argon2::default().hash_password_with_salt(password.as_bytes(), &secret::random::<16>());
    hash.map(|it| it.to_string()).map_err(Error::fault)
}
