//! Works out what one client is to enforce; start at [`content`].
//!
//! A client is in its own groups, in its user's, and in `all`. It gets every default rule, and each
//! custom rule that one of those groups has, directly or by a filter.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use picket_fleet::protocol::{
    Audience, Caller, CallerToken, ClientKind, Content, Exception, Limits, Mode, Person,
};

use crate::api::clients::Client;
use crate::api::filters::Terms;
use crate::api::groups::ALL;
use crate::api::users::User;
use crate::catalog::Entry;
use crate::organisation::Organisation;
use crate::secret;
use crate::time::Time;

/// The digest of the client's content, which is worked out once for all that are alike.
pub(crate) fn digest(organisation: &Organisation, client: &Client) -> String {
    let Client { id, hostname, kind, os, groups, user_id, .. } = client;
    let is_singled_out = organisation.exceptions.iter().any(|it| it.client_id.as_ref() == Some(id));
    let own = (is_singled_out || *kind == ClientKind::Gateway).then_some((id, hostname));
    let likeness = format!("{kind} {os:?} {groups:?} {user_id:?} {own:?}");
    let digests = || organisation.digests.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(digest) = digests().get(&likeness) {
        return digest.clone();
    }
    let digest = secret::fingerprint(&[
        &serde_json::to_string(&content(organisation, client)).unwrap_or_default()
    ]);
    digests().insert(likeness, digest.clone());
    digest
}

pub(crate) fn content(organisation: &Organisation, client: &Client) -> Content {
    let (user, settings) = (organisation.user(client.user_id.as_ref()), &organisation.settings);
    let groups = client.groups.iter().chain(user.iter().flat_map(|it| &it.auto_groups));
    let filters =
        organisation.filters.iter().map(|it| &it.terms).filter(|it| it.covers(client)).collect();
    let view = View {
        organisation,
        client,
        groups: groups.map(String::as_str).chain([ALL]).collect(),
        filters,
    };
    let mut content = Content {
        on_error: settings.on_error,
        on_limit: settings.on_limit,
        script_hosts: settings.script_hosts.clone(),
        subject: user.filter(|_| client.kind == ClientKind::Endpoint).map(|it| view.person(it)),
        callers: if client.kind == ClientKind::Gateway { view.callers() } else { Vec::new() },
        ..Content::default()
    };
    organisation.rules.iter().for_each(|rule| view.add(rule, &mut content));
    for it in &organisation.exceptions {
        if let Some(groups) = view.reach(&it.group_ids)
            && content.modes.contains_key(&it.rule_id)
            && it.client_id.as_ref().is_none_or(|id| *id == client.id)
        {
            let (rule, when, reason) = (it.rule_id.clone(), it.when.clone(), it.reason.clone());
            content.exceptions.push(Exception {
                rule,
                when,
                until: it.until.map(|it| it.to_string()),
                groups,
                reason,
            });
        }
    }
    content
}

/// The organisation as one client sees it.
struct View<'a> {
    organisation: &'a Organisation,
    client: &'a Client,
    groups: BTreeSet<&'a str>,
    /// Those that are for its kind of machine, whatever their groups.
    filters: Vec<&'a Terms>,
}

impl View<'_> {
    fn add(&self, rule: Entry<'_>, content: &mut Content) {
        let audiences =
            if rule.built_in.is_some() { vec![Default::default()] } else { self.audiences(rule) };
        let is_on = rule.mode != Mode::Disabled;
        // Without its mode, a disabled default would monitor as its file says.
        if audiences.is_empty() || !is_on && rule.built_in.is_none() {
            return;
        }
        content.modes.extend(rule.source.ids.iter().map(|id| (id.clone(), rule.mode)));
        if is_on && rule.has_own_text() {
            content.rules.insert(rule.id.clone(), rule.source.yaml.clone());
        } else if let Some(pack) = rule.built_in.and_then(|it| it.pack).map(|it| it.to_string())
            && is_on
            && !content.packs.contains(&pack)
        {
            content.packs.push(pack);
        }
        if !audiences.contains(&Default::default()) {
            for (id, (groups, agents)) in rule
                .source
                .ids
                .iter()
                .flat_map(|id| audiences.iter().map(move |it| (id, it.clone())))
            {
                content.audiences.push(Audience { rule: id.clone(), groups, agents });
            }
        }
    }

    /// The names of the groups and the agents for which a custom rule runs here.
    fn audiences(&self, rule: Entry<'_>) -> Vec<(Vec<String>, Vec<String>)> {
        let filters = self.filters.iter().filter(|it| it.guardrails.contains(rule.id));
        let assignments =
            filters.map(|it| (&it.groups[..], &it.agents[..])).chain([(rule.group_ids(), &[][..])]);
        assignments
            .filter_map(|(groups, agents)| Some((self.reach(groups)?, agents.to_vec())))
            .collect()
    }

    /// Whom these groups cover here: everybody, which is no names, or at a gateway that is in none of
    /// them, the callers who are.
    fn reach(&self, groups: &[String]) -> Option<Vec<String>> {
        if groups.iter().any(|id| self.groups.contains(id.as_str())) {
            return Some(Vec::new());
        }
        let names = self.organisation.group_names(groups);
        (self.client.kind == ClientKind::Gateway && !names.is_empty()).then_some(names)
    }

    /// A gateway learns only of the users to whom a filter grants something there.
    fn callers(&self) -> Vec<Caller> {
        let caller = |tokens: &[(String, String, Time)]| {
            let user = self.organisation.users.get(&tokens[0].0).filter(|it| !it.is_blocked)?;
            let is_theirs = |it: &&&Terms| {
                it.groups.iter().any(|id| id == ALL || user.auto_groups.contains(id))
            };
            let filters: Vec<_> = self.filters.iter().filter(is_theirs).collect();
            let token = |(_, sha256, end): &(String, String, Time)| CallerToken {
                sha256: sha256.clone(),
                expires: end.seconds(),
            };
            Some(Caller {
                limits: filters.iter().map(|it| it.limits).reduce(Limits::and)?,
                person: self.person(user),
                tokens: tokens.iter().map(token).collect(),
                models: filters
                    .iter()
                    .flat_map(|it| it.models.iter().map(|model| model.0.clone()))
                    .collect(),
                mcp: filters.iter().flat_map(|it| it.mcp.clone()).collect(),
            })
        };
        self.organisation
            .gateway_tokens
            .chunk_by(|one, next| one.0 == next.0)
            .filter_map(caller)
            .collect()
    }

    fn person(&self, user: &User) -> Person {
        let name = if user.name.is_empty() { &user.email } else { &user.name };
        Person {
            name: name.clone(),
            email: user.email.clone(),
            groups: self.organisation.group_names(&user.auto_groups),
        }
    }
}
