//! One request, once it has been let in; start at [`Call`].

use std::net::IpAddr;
use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, header};

use super::{Error, Paging, Result};
use crate::access::{Caller, Member};
use crate::api::clients::Client;
use crate::app::App;
use crate::organisation::Organisation;

pub(crate) struct Call {
    pub(crate) app: Arc<App>,
    pub(crate) caller: Caller,
    pub(crate) address: IpAddr,
    pub(crate) headers: HeaderMap,
    /// The path's one parameter, if it has any.
    pub(crate) id: String,
    pub(crate) paging: Paging,
}

impl Call {
    /// The person, on a route that needs a role.
    pub(crate) fn member(&self) -> Result<&Member> {
        if let Caller::Member(member) = &self.caller {
            Ok(member)
        } else {
            Err(Error::fault("no person calls"))
        }
    }

    /// The client, on a route for clients.
    pub(crate) fn client(&self) -> Result<&Client> {
        if let Caller::Client(client, _) = &self.caller {
            Ok(client)
        } else {
            Err(Error::fault("no client calls"))
        }
    }

    /// As it is now.
    pub(crate) async fn organisation(&self) -> Result<Arc<Organisation>> {
        let known = if let Caller::Client(_, serial) = self.caller { Some(serial) } else { None };
        self.app.organisation.get(&self.app.db, known).await
    }

    pub(crate) fn header(&self, name: &HeaderName) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }

    pub(crate) fn cookie(&self, name: &str) -> Option<&str> {
        let lines = self.headers.get_all(header::COOKIE).iter().filter_map(|it| it.to_str().ok());
        lines
            .flat_map(|line| line.split(';'))
            .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
    }

    /// The server's address, as this caller knows it.
    pub(crate) fn url(&self) -> String {
        self.app.url(self.header(&header::HOST).unwrap_or_default())
    }

    /// Fails if `If-Match` names another revision than the present one.
    pub(crate) fn check_revision(&self, revision: i64, author: &str) -> Result<()> {
        let fits = |tag: &str| {
            [&*revision.to_string(), "*"]
                .contains(&tag.trim().trim_start_matches("W/").trim_matches('"'))
        };
        if self.header(&header::IF_MATCH).is_none_or(|tags| tags.split(',').any(fits)) {
            return Ok(());
        }
        let message =
            format!("{author} has changed it since you read it; it is now at revision {revision}");
        Err(Error::new(412, "stale", message).with(serde_json::json!({"revision": revision})))
    }
}
