//! `picket run --inspect`, between real clients and a server on loopback.
//!
//! A vendor's name is only ever given to that server, in its role as the user's own proxy.

mod actions;
mod clients;
mod models;
mod rig;
