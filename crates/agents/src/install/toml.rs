//! Picket's entries in TOML settings; start at [`add`].
//!
//! They are tables at the end of the file, or inline tables where the list is written that way. No
//! comment fences them in, as an agent that rewrites its settings would drop it.

use std::ops::Range;

use serde_json::{Value, json};
use toml_edit::{Document, Item, Table, TableLike};

use super::entry::{Entry, HOOKS, Made, Marker, Node, Pairs};
use super::{SyntaxError, lines};

const FEATURES: &str = "features";
/// Follows a line that has no argument to say whose it is.
const OURS: &str = " # picket-managed";

pub(super) fn read(text: &str) -> Result<Value, SyntaxError> {
    Ok(plain(parse(text)?.as_item()))
}

/// The settings with these entries, and with the `feature` on.
pub(super) fn add(
    text: &str,
    entries: &[Entry],
    feature: Option<&str>,
) -> Result<String, SyntaxError> {
    let text = feature.map_or(Ok(text.to_owned()), |feature| with_feature(text, feature))?;
    entries.iter().try_fold(text, |text, Entry { keys, pairs }| {
        let (document, name) = (parse(&text)?, keys.join("."));
        let mut item = document.as_item();
        for key in keys {
            if !item.is_table() && item.get(key).is_none() {
                return Err(error(&text, item.span(), format!("`{name}` cannot be added to this")));
            }
            match item.get(key) {
                Some(inner) => item = inner,
                None => return Ok(lines::insert(&text, None, &tables(&name, pairs))),
            }
        }
        match item.as_array().and_then(toml_edit::Array::span) {
            Some(list) => Ok(lines::insert_in_brackets(&text, list.start, &inline(pairs))),
            None if item.is_array_of_tables() => {
                Ok(lines::insert(&text, None, &tables(&name, pairs)))
            }
            None => Err(error(&text, item.span(), format!("`{name}` must be a list"))),
        }
    })
}

fn with_feature(text: &str, feature: &str) -> Result<String, SyntaxError> {
    let (document, line) = (parse(text)?, format!("{feature} = true{OURS}"));
    let features = document.get(FEATURES);
    let header =
        features.and_then(Item::as_table).filter(|it| !it.is_implicit() && !it.is_dotted());
    match (features.and_then(|it| it.get(feature)), header.and_then(Table::span)) {
        (Some(set), _) if set.as_bool() == Some(true) => Ok(text.to_owned()),
        (Some(set), _) => {
            Err(error(text, set.span(), format!("`{FEATURES}.{feature}` switches hooks off")))
        }
        (None, Some(header)) => Ok(lines::insert(text, Some(header.start), &[line])),
        (None, None) => {
            let table = [String::new(), format!("[{FEATURES}]{OURS}"), line];
            let longer = lines::insert(text, None, &table);
            let message = format!("add `{feature} = true` to `{FEATURES}`");
            parse(&longer).map_err(|_| error(text, features.and_then(Item::span), message))?;
            Ok(longer)
        }
    }
}

/// The lines of an element of the list `name`, and then those of the lists in it.
fn tables(name: &str, pairs: &Pairs) -> Vec<String> {
    let mut lines = vec![String::new(), format!("[[{name}]]")];
    for (key, node) in pairs {
        match node {
            Node::Only(inner) => lines.extend(tables(&format!("{name}.{key}"), inner)),
            _ => lines.push(format!("{key} = {}", spell(node))),
        }
    }
    lines
}

fn inline(pairs: &Pairs) -> String {
    let pairs: Vec<_> =
        pairs.iter().map(|(key, node)| format!("{key} = {}", spell(node))).collect();
    format!("{{ {} }}", pairs.join(", "))
}

/// TOML reads JSON's strings, numbers and flags.
fn spell(node: &Node) -> String {
    match node {
        Node::Plain(value) => value.to_string(),
        Node::Object(pairs) => inline(pairs),
        Node::Only(pairs) => format!("[{}]", inline(pairs)),
    }
}

/// The settings without Picket's entries and its feature. Also gives the most that was made.
pub(super) fn remove(text: &str, feature: Option<&str>) -> Result<(String, Made), SyntaxError> {
    let (document, mut cuts) = (parse(text)?, Cuts { text, spans: Vec::new(), most: Made::Entry });
    if let Some(hooks) = document.get(HOOKS) {
        cuts.list(hooks);
        for (_, event) in hooks.as_table_like().into_iter().flat_map(TableLike::iter) {
            cuts.list(event);
        }
    }
    let ours = |span: Option<Range<usize>>| {
        span.filter(|span| text[..lines::line_end(text, span.start)].ends_with(OURS))
    };
    if let Some(features) = document.get(FEATURES).and_then(Item::as_table)
        && let Some(line) = ours(feature.and_then(|it| features.get(it)?.span()))
    {
        cuts.spans.push(lines::whole(text, line, false));
        let header = ours(features.span()).filter(|_| features.get_values().len() == 1);
        cuts.spans.extend(header.map(|it| lines::whole(text, it.start..it.start, true)));
    }
    Ok((lines::cut(text, cuts.spans), cuts.most))
}

struct Cuts<'t> {
    text: &'t str,
    spans: Vec<Range<usize>>,
    most: Made,
}

impl Cuts<'_> {
    /// Cuts Picket's entries from a list, and the groups that hold no others. Says if that is all of it.
    fn list(&mut self, list: &Item) -> bool {
        let mut gone = Vec::new();
        for table in list.as_array_of_tables().into_iter().flatten() {
            let start = table.span().map(|span| span.start);
            let end = table.iter().filter_map(|(_, it)| Some(it.as_value()?.span()?.end)).max();
            let span =
                start.map(|start| lines::whole(self.text, start..end.unwrap_or(start), true));
            gone.push(self.element(table, span));
        }
        for value in list.as_array().into_iter().flatten() {
            let span = value.span().map(|span| lines::in_brackets(self.text, span));
            gone.push(value.as_inline_table().is_some_and(|table| self.element(table, span)));
        }
        !gone.is_empty() && !gone.contains(&false)
    }

    fn element(&mut self, table: &dyn TableLike, span: Option<Range<usize>>) -> bool {
        let goes = if let Some(group) = table.get(HOOKS) {
            self.list(group)
        } else {
            Marker::of(&object(table)).inspect(|it| self.most = self.most.max(it.made)).is_some()
        };
        self.spans.extend(span.filter(|_| goes));
        goes
    }
}

pub(super) fn parse(text: &str) -> Result<Document<&str>, SyntaxError> {
    Document::parse(text).map_err(|cause| error(text, cause.span(), cause.message().into()))
}

fn error(text: &str, span: Option<Range<usize>>, message: String) -> SyntaxError {
    SyntaxError::after(span.and_then(|span| text.get(..span.start)).unwrap_or_default(), message)
}

fn plain(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => plain_value(value),
        Item::Table(table) => object(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| object(table)).collect(),
    }
}

fn plain_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value::{Array, Boolean, Datetime, Float, InlineTable, Integer, String};
    match value {
        String(it) => json!(it.value()),
        Integer(it) => json!(it.value()),
        Float(it) => json!(it.value()),
        Boolean(it) => json!(it.value()),
        Datetime(it) => json!(it.value().to_string()),
        Array(list) => list.iter().map(plain_value).collect(),
        InlineTable(table) => object(table),
    }
}

fn object(table: &dyn TableLike) -> Value {
    table.iter().map(|(key, item)| (key, plain(item))).collect()
}
