//! `re`, whose patterns mean what they do in a rule's detection; start at [`functions`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use allocative::Allocative;
use anyhow::{Result, anyhow};
use picket_event::text::preview;
use picket_expr::pattern::Groups;
use regex_automata::{Anchored, Input};
use starlark::environment::{GlobalsBuilder, Methods, MethodsBuilder};
use starlark::values::none::NoneOr;
use starlark::values::{
    NoSerialize, ProvidesStaticType, StarlarkPagablePanic, StarlarkValue, starlark_value,
};
use starlark::{methods_static, starlark_module, starlark_simple_value};

/// Past either, all compiled patterns are forgotten.
const KEPT_PATTERNS: usize = 256;
const KEPT_BYTES: usize = 16 << 20;

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Groups>>> = RefCell::default();
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn r#match(pattern: &str, s: &str) -> anyhow::Result<bool> {
        starts(pattern, s)
    }

    fn find(pattern: &str, s: &str) -> anyhow::Result<NoneOr<String>> {
        first(pattern, s)
    }

    fn find_all(
        pattern: &str,
        s: &str,
        #[starlark(default = -1)] n: i32,
    ) -> anyhow::Result<Vec<String>> {
        every(pattern, s, n)
    }

    fn split(
        pattern: &str,
        s: &str,
        #[starlark(default = -1)] n: i32,
    ) -> anyhow::Result<Vec<String>> {
        between(pattern, s, n)
    }

    fn replace(pattern: &str, s: &str, repl: &str) -> anyhow::Result<String> {
        Ok(compiled(pattern)?.replace(s, repl))
    }

    fn compile(pattern: String) -> anyhow::Result<Regex> {
        compiled(&pattern).map(|_| Regex(pattern))
    }
}

/// A pattern that is known to be valid.
#[derive(Allocative, Debug, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
struct Regex(String);

starlark_simple_value!(Regex);
methods_static!(METHODS = methods);

impl fmt::Display for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "re.compile({:?})", self.0)
    }
}

#[starlark_value(type = "regex")]
impl<'v> StarlarkValue<'v> for Regex {
    fn get_methods() -> Option<&'static Methods> {
        Some(METHODS.methods())
    }
}

#[starlark_module]
fn methods(builder: &mut MethodsBuilder) {
    #[starlark(attribute)]
    fn pattern(this: &Regex) -> anyhow::Result<String> {
        Ok(this.0.clone())
    }

    fn r#match(this: &Regex, s: &str) -> anyhow::Result<bool> {
        starts(&this.0, s)
    }

    fn find(this: &Regex, s: &str) -> anyhow::Result<NoneOr<String>> {
        first(&this.0, s)
    }

    fn find_all(
        this: &Regex,
        s: &str,
        #[starlark(default = -1)] n: i32,
    ) -> anyhow::Result<Vec<String>> {
        every(&this.0, s, n)
    }

    fn split(
        this: &Regex,
        s: &str,
        #[starlark(default = -1)] n: i32,
    ) -> anyhow::Result<Vec<String>> {
        between(&this.0, s, n)
    }

    fn replace(this: &Regex, s: &str, repl: &str) -> anyhow::Result<String> {
        Ok(compiled(&this.0)?.replace(s, repl))
    }
}

fn starts(pattern: &str, text: &str) -> Result<bool> {
    Ok(compiled(pattern)?.regex().is_match(Input::new(text).anchored(Anchored::Yes)))
}

fn first(pattern: &str, text: &str) -> Result<NoneOr<String>> {
    Ok(NoneOr::from_option(every(pattern, text, 1)?.pop()))
}

/// A negative `most` is no limit.
fn every(pattern: &str, text: &str, most: i32) -> Result<Vec<String>> {
    let groups = compiled(pattern)?;
    let found = groups.regex().find_iter(text).take(most.try_into().unwrap_or(usize::MAX));
    Ok(found.map(|found| text[found.range()].to_owned()).collect())
}

/// As in Go, an empty match at either end splits nothing, and the last part is all that is left.
fn between(pattern: &str, text: &str, most: i32) -> Result<Vec<String>> {
    let groups = compiled(pattern)?;
    let Some(cuts) = most.try_into().unwrap_or(usize::MAX).checked_sub(1) else {
        return Ok(Vec::new());
    };
    let found = groups.regex().find_iter(text).filter(|it| it.end() > 0 && it.start() < text.len());
    let (mut parts, mut start) = (Vec::new(), 0);
    for cut in found.take(cuts) {
        parts.push(text[start..cut.start()].to_owned());
        start = cut.end();
    }
    parts.push(text[start..].to_owned());
    Ok(parts)
}

fn compiled(pattern: &str) -> Result<Rc<Groups>> {
    COMPILED.with_borrow_mut(|kept| {
        if let Some(groups) = kept.get(pattern) {
            return Ok(Rc::clone(groups));
        }
        let groups = Groups::parse(pattern)
            .map_err(|error| anyhow!("invalid pattern `{}`: {error}", preview(pattern)))?;
        let bytes: usize = kept.values().map(|it| it.regex().memory_usage()).sum();
        if kept.len() >= KEPT_PATTERNS || bytes > KEPT_BYTES {
            kept.clear();
        }
        Ok(Rc::clone(kept.entry(pattern.into()).or_insert(Rc::new(groups))))
    })
}
