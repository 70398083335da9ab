//! The server, as its console, its API's users and real endpoints use it. Commands here are never run.

#![cfg(test)]
#![cfg(unix)]

mod access;
mod assistant;
mod endpoints;
mod findings;
mod fleet;
mod gateway;
mod logins;
mod oidc;
mod replicas;
mod rig;
mod rules;
mod stored;
mod webhooks;
