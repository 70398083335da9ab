//! The `OpenAPI` 3.1 document of the routes; start at [`openapi`].

use axum::http::StatusCode;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::error::Failure;
use super::page::{MOST, USUAL_LIMIT};
use super::route::{PREFIX, has_body};
use super::{Access, Route};
use crate::access::COOKIE;

pub(crate) fn openapi(routes: &[Route]) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    // One type may be both taken and given, with fewer fields required where it is taken.
    let mut inputs = settings.clone().with(|it| it.inline_subschemas = true).into_generator();
    let mut outputs = settings.for_serialize().into_generator();
    let mut paths = json!({});
    for route in routes {
        paths[&route.path][route.method.as_str().to_lowercase()] =
            operation(route, &mut inputs, &mut outputs);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Picket", "version": env!("CARGO_PKG_VERSION"), "license": {"name": "Apache-2.0"}},
        "paths": paths,
        "components": {
            "schemas": outputs.take_definitions(true),
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": "An API token"},
                "client": {"type": "http", "scheme": "bearer", "description": "The token from `/enroll`"},
                "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE},
            },
        },
    })
}

fn operation(route: &Route, inputs: &mut SchemaGenerator, outputs: &mut SchemaGenerator) -> Value {
    let as_json = |schema: Value| json!({"application/json": {"schema": schema}});
    let mut success = json!({"description": route.success.canonical_reason()});
    if route.success.is_success() && route.success != StatusCode::NO_CONTENT {
        success["content"] = as_json((route.output)(outputs).to_value());
        if let Some(media_type) = route.media_type {
            success["content"][media_type] = json!({"schema": {"type": "string"}});
        }
    }
    let failure = json!({"description": "A failure", "content": as_json(outputs.subschema_for::<Failure>().to_value())});
    let (input, words) = ((route.input)(inputs).to_value(), route.path.trim_start_matches(PREFIX));
    let words = words.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let (security, tag) = match route.access {
        Access::Anybody => (json!([]), "open"),
        Access::Client => (json!([{"client": []}]), "client"),
        Access::Member(_, scope) => (json!([{"token": []}, {"cookie": []}]), scope.as_str()),
    };
    let mut operation = json!({
        "operationId": words.fold(route.method.as_str().to_lowercase(), |id, word| id + "_" + word),
        "summary": route.summary,
        "tags": [tag],
        "security": security,
        "parameters": parameters(route, &input),
        "responses": {route.success.as_str(): success, "4XX": failure, "5XX": failure},
    });
    if let Access::Member(role, _) = route.access {
        operation["x-role"] = role.as_str().into();
    }
    if route.condition == Some("If-None-Match") {
        operation["responses"]["304"] = json!({"description": "Not Modified"});
    }
    if has_body(&route.method) && input.get("properties").is_some() {
        operation["requestBody"] =
            json!({"required": input.get("required").is_some(), "content": as_json(input)});
    }
    operation
}

fn parameters(route: &Route, input: &Value) -> Vec<Value> {
    let parameter = |name: &str, place: &str, is_required: bool, schema: Value| json!({"name": name, "in": place, "required": is_required, "schema": schema});
    let text = || json!({"type": "string"});
    let in_path =
        route.path.split(['{', '}']).nth(1).map(|name| parameter(name, "path", true, text()));
    let mut all = Vec::from_iter(in_path);
    all.extend(route.condition.map(|name| parameter(name, "header", false, text())));
    if route.is_paged {
        let limit =
            json!({"type": "integer", "minimum": 1, "maximum": MOST, "default": USUAL_LIMIT});
        all.extend([
            parameter("limit", "query", false, limit),
            parameter("cursor", "query", false, text()),
        ]);
    }
    let fields = input["properties"].as_object().filter(|_| !has_body(&route.method));
    for (name, schema) in fields.into_iter().flat_map(Map::iter) {
        let is_required =
            input["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        all.push(parameter(name, "query", is_required, never_null(schema.clone())));
    }
    all
}

/// A query leaves a parameter out, and has no null.
fn never_null(mut schema: Value) -> Value {
    for key in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|it| !it.is_null() && it != "null" && it["type"] != "null");
        }
    }
    schema
}
