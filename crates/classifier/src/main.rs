//! `picket-classifier FOLDER`: says how likely each text is a prompt injection; start at [`serve`].
//!
//! `picket` starts it and writes one JSON object to a line, with `text` and `threshold`. Each is
//! answered with `label`, `confidence` and `allowed`, or with `error`. It is a process of its own so
//! that it can be ended at a deadline, and so that nothing else has to build or load a model library.

mod model;
mod windows;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use crate::model::{Model, Score};

fn main() -> Result<()> {
    let folder = env::args_os().nth(1).context("usage: picket-classifier FOLDER")?;
    let folder = PathBuf::from(folder);
    let model = Model::load(&folder).with_context(|| format!("cannot load `{}`", folder.display()));
    serve(&model)
}

/// A model that failed to load is the answer to every question.
fn serve(model: &Result<Model>) -> Result<()> {
    for line in io::stdin().lines() {
        let answer = match model {
            Ok(model) => classify(model, &line?),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        let answer = answer.unwrap_or_else(|error| json!({"error": format!("{error:#}")}));
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}

/// The worst window decides, and the first that reaches the threshold ends the work.
fn classify(model: &Model, line: &str) -> Result<Value> {
    let question: Value = serde_json::from_str(line)?;
    let text = question["text"].as_str().context("the question has no `text`")?;
    let threshold = question["threshold"].as_f64().context("the question has no `threshold`")?;
    let mut worst: Option<Score> = None;
    for window in model.windows(text)? {
        let score = model.score(&window)?;
        let is_enough = score.risk >= threshold;
        worst = worst.filter(|it| it.risk >= score.risk).or(Some(score));
        if is_enough {
            break;
        }
    }
    let Score { risk, label, logits } = worst.context("the text has no window")?;
    Ok(if risk >= threshold {
        json!({"allowed": false, "label": label, "confidence": risk, "logits": logits})
    } else {
        let label = model.harmless_label();
        json!({"allowed": true, "label": label, "confidence": 1.0 - risk, "logits": logits})
    })
}
