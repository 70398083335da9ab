//! Turns the table of routes into a server and its `OpenAPI` document; start at [`Route`].

mod call;
mod error;
mod openapi;
mod page;
mod reply;
mod route;
mod serve;

pub(crate) use self::call::Call;
pub(crate) use self::error::{Error, Result};
pub(crate) use self::openapi::openapi;
pub(crate) use self::page::{Page, Paging};
pub(crate) use self::reply::{Format, Reply, csv};
pub(crate) use self::route::{Access, Nothing, Route};
pub(crate) use self::serve::serve;
