//! Limits how often something is tried, across all replicas; start at [`Limit`].

use std::net::IpAddr;
use std::time::Duration;

use crate::db::{Db, sql};
use crate::http::{Error, Result};
use crate::secret;
use crate::time::{HOUR, Time};

/// So many attempts, in a window that the first of them opens.
pub(crate) struct Limit {
    what: &'static str,
    attempts: i64,
    window: Duration,
}

/// Somebody who guesses at one address does not lock the account's owner out at another.
pub(crate) const LOGINS_OF_ACCOUNT_FROM_ADDRESS: Limit = Limit {
    what: "failed logins to this account from here",
    attempts: 5,
    window: Duration::from_mins(5),
};
pub(crate) const LOGINS_OF_ACCOUNT: Limit =
    Limit { what: "failed logins to this account", attempts: 50, window: HOUR };
pub(crate) const LOGINS_FROM_ADDRESS: Limit =
    Limit { what: "logins from here", attempts: 100, window: Duration::from_mins(5) };
pub(crate) const DRAFTS: Limit =
    Limit { what: "requests to the assistant", attempts: 30, window: HOUR };

impl Limit {
    /// Counts one attempt of this subject's, and fails if it is one too many.
    pub(crate) async fn spend(&self, db: &Db, subject: &str) -> Result<()> {
        let now = Time::now();
        let row = sql!(
            "INSERT INTO attempts (name, attempts, expires_at) VALUES (?, 1, ?) ON CONFLICT (name) DO UPDATE SET
             attempts = CASE WHEN attempts.expires_at > ? THEN attempts.attempts + 1 ELSE 1 END,
             expires_at = CASE WHEN attempts.expires_at > ? THEN attempts.expires_at ELSE excluded.expires_at END
             RETURNING attempts, expires_at",
            self.name(subject),
            now.after(self.window),
            now,
            now,
        );
        match row.first::<(i64, Time)>(db).await? {
            Some((attempts, end)) if attempts > self.attempts => {
                let seconds = (end.seconds() - now.seconds()).unsigned_abs() + 1;
                let message = format!(
                    "there have been too many {}; try again in {} min",
                    self.what,
                    seconds.div_ceil(60)
                );
                Err(Error::new(429, "rate_limited", message).retry_after(seconds))
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn forgive(&self, db: &Db, subject: &str) -> Result<()> {
        sql!("DELETE FROM attempts WHERE name = ?", self.name(subject)).run(db).await.map(drop)
    }

    fn name(&self, subject: &str) -> String {
        secret::fingerprint(&[self.what, subject])
    }
}

/// Whoever has one IPv6 address has its whole network.
pub(crate) fn network(address: IpAddr) -> String {
    match address {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}
