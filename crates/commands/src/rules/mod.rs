//! `picket rules`: checks, tries and shows rules; start at [`check`].

mod add;
mod check;
pub(crate) mod companion;
mod expected;
mod lint;
mod list;
mod scripts;
mod test;

use std::io::{self, IsTerminal, Write};

use picket_event::text::printable;
use picket_host::{Places, RuleOptions};
use picket_rules::Definition;
use picket_rules::compiled::CompiledRule;

pub(crate) use self::add::Sample;
pub use self::add::add;
pub use self::check::check;
pub use self::lint::lint;
pub(crate) use self::lint::strictly;
pub use self::list::list;
pub(crate) use self::scripts::check as check_scripts;
pub use self::test::{Expectation, test};
use crate::catalog::{self, Catalog};
use crate::{Error, terminal};

/// Prints the file of the rule in force with this id, ready to be copied and changed, and then the
/// definitions that it uses.
pub fn show(options: &RuleOptions, id: &str) -> Result<(), Error> {
    let catalog = Catalog::load(options, Places::here())?;
    let loaded = catalog.loaded();
    let rules = loaded.rulebook();
    let rule = rules.get(id).and_then(CompiledRule::parse);
    let rule = rule.ok_or_else(|| catalog::no_such_rule(rules, id))?;
    let (mut out, text) = (io::stdout(), rule.text());
    let text = if out.is_terminal() { terminal::inert(text) } else { text.into() };
    out.write_all(text.as_bytes())?;
    // As comments, so that what is printed is still one rule file.
    for Definition { name, path, text, .. } in rule.definitions() {
        writeln!(out, "\n# From {}:\n# {name}: |-", printable(path))?;
        text.lines().try_for_each(|line| writeln!(out, "#   {}", printable(line)))?;
    }
    Ok(())
}
