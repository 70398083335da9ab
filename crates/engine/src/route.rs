//! Where rules send a request, and with which model and headers; start at [`Verdict::route`].

use picket_sigma::Headers;

use crate::{Outcome, Rewrite, Verdict};

/// What becomes of a request in place of being passed on as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// The caller is answered with this `Location`.
    Redirect {
        url: String,
        status_code: u16,
    },
    Relay(Relay),
}

/// The changes to a request that is passed on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relay {
    pub model: Option<String>,
    /// The request's path and query go after it.
    pub base_url: Option<String>,
    /// They are deleted before the others are set.
    pub delete_headers: Vec<String>,
    /// A `${NAME}` in a value is left for the host, which has the secrets.
    pub set_headers: Headers,
}

impl Verdict<'_> {
    /// What the rules in force make of the request at `place`. A block beats a redirect, and that
    /// beats any relay. Relays add up, and where two disagree the earlier rule wins.
    pub fn route(&self, place: usize) -> Option<Route> {
        if self.outcome() >= Outcome::Ask {
            return None;
        }
        let mut sum: Option<Relay> = None;
        for (_, rewrite) in self.rewrites().filter(|(found, _)| found.event == place) {
            match rewrite {
                Rewrite::Route(Route::Relay(relay)) => sum.get_or_insert_default().add(relay),
                Rewrite::Route(redirect) => return Some(redirect.clone()),
                Rewrite::Erase(_) | Rewrite::Whole(_) => {}
            }
        }
        sum.map(Route::Relay)
    }
}

impl Relay {
    /// A rule that loses the choice of the server adds nothing: its headers may hold a key for its own.
    fn add(&mut self, later: &Self) {
        if self.base_url.is_some() && later.base_url.is_some() && self.base_url != later.base_url {
            return;
        }
        let is_open = |name: &str| {
            let mut known = self.set_headers.iter().map(|it| &it.0).chain(&self.delete_headers);
            !known.any(|known| known.eq_ignore_ascii_case(name))
        };
        let deleted: Vec<_> = later.delete_headers.iter().filter(|it| is_open(it)).collect();
        let set: Vec<_> = later.set_headers.iter().filter(|it| is_open(&it.0)).collect();
        self.delete_headers.extend(deleted.into_iter().cloned());
        self.set_headers.extend(set.into_iter().cloned());
        self.model = self.model.take().or_else(|| later.model.clone());
        self.base_url = self.base_url.take().or_else(|| later.base_url.clone());
    }
}
