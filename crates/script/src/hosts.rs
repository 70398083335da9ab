//! The operator's list of hosts that scripts may call; start at [`is_allowed`].

/// Whether an entry names this host and port, which are those of a URL.
///
/// An entry is `host` or `*.domain`, with or without `:port`. Without one it allows only the
/// scheme's usual port, since another port of the same machine is another service.
pub fn is_allowed(entries: &[String], host: &str, port: Option<u16>, usual_port: u16) -> bool {
    let (host, port) = (host.to_ascii_lowercase(), port.unwrap_or(usual_port));
    entries.iter().any(|entry| {
        let entry = entry.to_ascii_lowercase();
        let with_port =
            entry.rsplit_once(':').and_then(|(name, it)| Some((name, it.parse().ok()?)));
        let (name, allowed_port) = with_port.unwrap_or((&entry, usual_port));
        let is_named = match name.strip_prefix('*') {
            Some(domain) => domain.starts_with('.') && domain.len() > 1 && host.ends_with(domain),
            None => host == name,
        };
        is_named && port == allowed_port
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_allows_its_own_host_and_port_and_no_other() {
        for (entry, host, port, wanted) in [
            ("Hooks.example", "hooks.EXAMPLE", None, true),
            ("hooks.example", "hooks.example", Some(443), true),
            ("hooks.example", "hooks.example", Some(8443), false),
            ("hooks.example:8443", "hooks.example", Some(8443), true),
            ("hooks.example:8443", "hooks.example", None, false),
            ("hooks.example", "a.hooks.example", None, false),
            ("hooks.example", "hooks.example.test", None, false),
            ("*.hooks.example", "a.b.hooks.example", None, true),
            ("*.hooks.example", "hooks.example", None, false),
            ("*.hooks.example", "myhooks.example", None, false),
            ("*", "hooks.example", None, false),
            ("*.", "hooks.example.", None, false),
            ("[::1]", "[::1]", None, true),
            ("[::1]:81", "[::1]", Some(81), true),
        ] {
            assert_eq!(is_allowed(&[entry.into()], host, port, 443), wanted, "{entry}, {host}");
        }
    }
}
