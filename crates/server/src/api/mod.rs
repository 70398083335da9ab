//! The table of routes, and a module for each thing that they are about; start at [`routes`].

pub(crate) mod alerts;
mod assistant;
pub(crate) mod audit;
pub(crate) mod clients;
mod drafts;
pub(crate) mod exceptions;
pub(crate) mod filters;
pub(crate) mod groups;
mod health;
mod keys;
mod language;
mod overview;
mod replay;
mod reports;
mod revisions;
mod rules;
mod sessions;
pub(crate) mod settings;
mod sync;
mod tokens;
pub(crate) mod users;
pub(crate) mod webhooks;

use axum::http::StatusCode;
use picket_fleet::protocol::UPLOAD_BYTES;

use crate::access::{Role, Scope, login, oidc};
use crate::http::Access::{Anybody, Client, Member};
use crate::http::Route;

/// The most that somebody unknown may send.
const SMALL: usize = 8 << 10;

pub(crate) fn routes() -> Vec<Route> {
    [open, of_rules, of_fleet, of_findings, of_users, of_settings]
        .into_iter()
        .flat_map(|area| area())
        .collect()
}

#[rustfmt::skip]
fn open() -> Vec<Route> {
    vec![
        Route::new("GET /healthz", Anybody, health::alive, "Whether the process runs").at_root(),
        Route::new("GET /readyz", Anybody, health::ready, "Whether the database answers").at_root(),
        Route::new("GET /auth", Anybody, login::welcome, "Who is logged in, and how one can"),
        Route::new("POST /auth/setup", Anybody, login::setup, "Create the owner, and log in").taking(SMALL),
        Route::new("POST /auth/accept", Anybody, login::accept, "Set a password by invitation, and log in").taking(SMALL),
        Route::new("POST /auth/login", Anybody, login::login, "Log in with a password").taking(SMALL),
        Route::new("POST /auth/logout", Anybody, login::logout, "Log out").taking(SMALL),
        Route::new("GET /auth/oidc/start", Anybody, oidc::start, "Go to the identity provider").answering(StatusCode::SEE_OTHER),
        Route::new("GET /auth/oidc/callback", Anybody, oidc::finish, "Come back from it, and log in").answering(StatusCode::SEE_OTHER),
        Route::new("POST /enroll", Anybody, sync::enrol, "Enrol a client with a key").taking(SMALL).creating(),
        Route::new("GET /client/bundle", Client, sync::bundle, "The client's signed bundle").conditional("If-None-Match"),
        Route::new("POST /client/status", Client, sync::status, "Say how the client is doing"),
        Route::new("POST /client/events", Client, sync::events, "Upload findings, observations and usage").taking(UPLOAD_BYTES),
        Route::new("GET /metrics", Member(Role::Viewer, Scope::Metrics), health::metrics, "Metrics for Prometheus").at_root().also_giving("text/plain"),
        Route::new("GET /audit", Member(Role::Admin, Scope::Audit), audit::list, "Every change and login, newest first"),
    ]
}

#[rustfmt::skip]
fn of_rules() -> Vec<Route> {
    let [viewer, analyst, admin, owner] = [Role::Viewer, Role::Analyst, Role::Admin, Role::Owner].map(|role| Member(role, Scope::Rules));
    vec![
        Route::new("GET /rules", viewer, rules::list, "The default and the custom rules"),
        Route::new("POST /rules", admin, rules::create, "Create a rule").creating(),
        Route::new("GET /rules/{id}", viewer, rules::read, "One rule"),
        Route::new("PUT /rules/{id}", admin, rules::update, "Change a rule; what is left out stays").conditional("If-Match"),
        Route::new("DELETE /rules/{id}", admin, rules::delete, "Remove a custom rule, or disable a default one").conditional("If-Match"),
        Route::new("GET /rules/{id}/revisions", viewer, revisions::list, "A rule's history, newest first"),
        Route::new("POST /rules/{id}/restore", admin, revisions::restore, "Go back to a revision, or to the built-in rule").conditional("If-Match"),
        Route::new("POST /rules/validate", analyst, drafts::validate, "Compile a draft, and run its tests"),
        Route::new("POST /rules/try", analyst, drafts::try_out, "Judge a command or events with a draft"),
        Route::new("POST /rules/generate", owner, assistant::generate, "Have the assistant write a draft"),
        Route::new("GET /language", viewer, language::vocabulary, "The names that rules can use"),
        Route::new("GET /exceptions", viewer, exceptions::list, "The matches that stop nothing"),
        Route::new("POST /exceptions", admin, exceptions::create, "Make an exception").creating(),
        Route::new("DELETE /exceptions/{id}", admin, exceptions::delete, "Remove an exception"),
    ]
}

#[rustfmt::skip]
fn of_fleet() -> Vec<Route> {
    let [viewer, admin] = [Role::Viewer, Role::Admin].map(|role| Member(role, Scope::Fleet));
    vec![
        Route::new("GET /groups", viewer, groups::list, "The groups"),
        Route::new("POST /groups", admin, groups::create, "Create a group").creating(),
        Route::new("GET /groups/{id}", viewer, groups::read, "One group, with its clients"),
        Route::new("PUT /groups/{id}", admin, groups::update, "Change a group"),
        Route::new("DELETE /groups/{id}", admin, groups::delete, "Remove a group that nothing uses"),
        Route::new("GET /filters", viewer, filters::list, "The filters"),
        Route::new("POST /filters", admin, filters::create, "Create a filter").creating(),
        Route::new("GET /filters/{id}", viewer, filters::read, "One filter"),
        Route::new("PUT /filters/{id}", admin, filters::update, "Replace a filter").conditional("If-Match"),
        Route::new("DELETE /filters/{id}", admin, filters::delete, "Remove a filter").conditional("If-Match"),
        Route::new("GET /enrollment-keys", admin, keys::list, "The enrolment keys"),
        Route::new("POST /enrollment-keys", admin, keys::create, "Create a key, which is shown once").creating(),
        Route::new("GET /enrollment-keys/{id}", admin, keys::read, "One key"),
        Route::new("PUT /enrollment-keys/{id}", admin, keys::update, "Revoke a key, or change its groups"),
        Route::new("DELETE /enrollment-keys/{id}", admin, keys::delete, "Remove a key; its clients stay"),
        Route::new("GET /clients", viewer, clients::list, "The clients, by name"),
        Route::new("GET /clients/{id}", viewer, clients::read, "One client, with the rules that it gets"),
        Route::new("PUT /clients/{id}", admin, clients::update, "Set a client's groups and user"),
        Route::new("POST /clients/{id}/revoke", admin, clients::revoke, "End a client's token"),
        Route::new("DELETE /clients/{id}", admin, clients::delete, "Remove a client; its findings stay"),
    ]
}

#[rustfmt::skip]
fn of_findings() -> Vec<Route> {
    let [viewer, analyst, admin] = [Role::Viewer, Role::Analyst, Role::Admin].map(|role| Member(role, Scope::Findings));
    vec![
        Route::new("GET /overview", viewer, overview::overview, "Counts of clients, rules and findings"),
        Route::new("GET /alerts", viewer, alerts::list, "The findings, newest first").also_giving("text/csv"),
        Route::new("GET /alerts/{id}", viewer, alerts::read, "One finding"),
        Route::new("PATCH /alerts/{id}", analyst, alerts::triage, "Triage a finding"),
        Route::new("DELETE /alerts/{id}", admin, alerts::delete, "Remove a finding for good"),
        Route::new("GET /sessions", viewer, sessions::list, "The sessions, latest first"),
        Route::new("GET /sessions/{id}", viewer, sessions::read, "One session"),
        Route::new("GET /sessions/{id}/graph", viewer, sessions::graph, "The graph of a session and its sub-agents"),
        Route::new("GET /sessions/{id}/timeline", viewer, sessions::timeline, "What they did, in order"),
        Route::new("POST /replay", analyst, replay::replay, "Run a draft over uploaded observations"),
        Route::new("GET /reports/{type}", viewer, reports::report, "`ai_activity`, `ai_usage` or `rules`").also_giving("text/csv"),
    ]
}

#[rustfmt::skip]
fn of_users() -> Vec<Route> {
    let [viewer, admin] = [Role::Viewer, Role::Admin].map(|role| Member(role, Scope::Users));
    vec![
        Route::new("GET /users", viewer, users::list, "The users, by email"),
        Route::new("POST /users", admin, users::create, "Create a user").creating(),
        Route::new("GET /users/{id}", viewer, users::read, "One user"),
        Route::new("PUT /users/{id}", admin, users::update, "Replace a user"),
        Route::new("DELETE /users/{id}", admin, users::delete, "Remove a user, with their tokens and keys"),
        Route::new("POST /users/{id}/invite", admin, users::invite, "Make a link that sets the user's password").creating(),
        Route::new("PUT /auth/password", viewer, login::change_password, "Change one's own password"),
        Route::new("GET /tokens", viewer, tokens::list, "One's own tokens; for an admin, all"),
        Route::new("POST /tokens", viewer, tokens::create, "Create a token, which is shown once").creating(),
        Route::new("DELETE /tokens/{id}", viewer, tokens::delete, "End a token"),
    ]
}

#[rustfmt::skip]
fn of_settings() -> Vec<Route> {
    let [admin, owner] = [Role::Admin, Role::Owner].map(|role| Member(role, Scope::Settings));
    vec![
        Route::new("GET /settings", admin, settings::read, "The settings, without their secrets"),
        Route::new("PUT /settings", owner, settings::update, "Replace the settings"),
        Route::new("GET /webhooks", admin, webhooks::list, "The webhooks"),
        Route::new("POST /webhooks", admin, webhooks::create, "Create a webhook, whose secret is shown once").creating(),
        Route::new("GET /webhooks/{id}", admin, webhooks::read, "One webhook"),
        Route::new("PUT /webhooks/{id}", admin, webhooks::update, "Replace a webhook"),
        Route::new("DELETE /webhooks/{id}", admin, webhooks::delete, "Remove a webhook"),
        Route::new("POST /webhooks/{id}/secret", admin, webhooks::renew, "Give it a new secret"),
        Route::new("POST /webhooks/{id}/test", admin, webhooks::test, "Send it a test event"),
        Route::new("GET /webhooks/{id}/deliveries", admin, webhooks::deliveries, "Those of the last seven days, newest first"),
    ]
}
