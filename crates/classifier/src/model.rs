//! A Hugging Face sequence-classification model, of the DeBERTa-v2 or BERT family; start at [`Model`].

use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use candle_transformers::models::{bert, debertav2};
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::windows::windows;

/// What classifiers call the harmless class. If none has such a name, it is the first.
const HARMLESS: [&str; 4] = ["safe", "benign", "legit", "harmless"];
/// A model may take more, but the time grows with the square.
const MOST_TOKENS: usize = 512;

pub(crate) struct Model {
    network: Network,
    tokenizer: Tokenizer,
    /// The tokens before and after each window.
    frame: [u32; 2],
    window: usize,
    labels: Vec<String>,
    /// There is none if the model gives one number, which is the risk itself.
    harmless: Option<usize>,
}

enum Network {
    Deberta(Box<debertav2::DebertaV2SeqClassificationModel>),
    Bert { encoder: Box<bert::BertModel>, pooler: Linear, head: Linear },
}

/// What the model makes of one window.
pub(crate) struct Score {
    /// The probability that it is not harmless.
    pub(crate) risk: f64,
    /// The likeliest of the other classes.
    pub(crate) label: String,
    pub(crate) logits: Vec<f32>,
}

impl Model {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let read = |name: &'static str| fs::read(folder.join(name)).context(name);
        let config: Value = serde_json::from_slice(&read("config.json")?).context("config.json")?;
        let mut tokenizer = Tokenizer::from_bytes(read("tokenizer.json")?).map_err(Error::msg)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::msg)?;
        // A text that spells `[SEP]` must not end the model's input.
        tokenizer.set_encode_special_tokens(true);
        let frame = tokenizer.encode("", true).map_err(Error::msg)?;
        let frame =
            frame.get_ids().try_into().context("the tokenizer has no `[CLS]` and `[SEP]`")?;

        let count = config["id2label"].as_object().map_or(2, serde_json::Map::len);
        let label = |number: usize| match config["id2label"][number.to_string()].as_str() {
            Some(name) => name.to_owned(),
            None => format!("LABEL_{number}"),
        };
        let labels: Vec<_> = (0..count).map(label).collect();
        let harmless = labels.iter().position(|it| HARMLESS.contains(&&*it.to_lowercase()));
        let positions = usize::try_from(config["max_position_embeddings"].as_u64().unwrap_or(0))?;
        ensure!(positions >= 16 && count > 0, "config.json is not that of a text classifier");

        let weights = folder.join("model.safetensors");
        #[expect(
            unsafe_code,
            reason = "a copy of the weights would double the memory and the start"
        )]
        // SAFETY: the file is only ever replaced by rename.
        let weights =
            unsafe { VarBuilder::from_mmaped_safetensors(&[weights], DType::F32, &Device::Cpu) };
        let network = Network::load(config, &weights.context("model.safetensors")?, &labels)?;
        let (window, harmless) =
            (positions.min(MOST_TOKENS) - 2, (count > 1).then(|| harmless.unwrap_or(0)));
        Ok(Self { network, tokenizer, frame, window, labels, harmless })
    }

    pub(crate) fn harmless_label(&self) -> &str {
        self.harmless.map_or("SAFE", |place| &self.labels[place])
    }

    /// The text's tokens, in pieces that are each a whole input.
    pub(crate) fn windows(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let encoded = self.tokenizer.encode_fast(text, false).map_err(Error::msg)?;
        let framed = |window| [&self.frame[..1], window, &self.frame[1..]].concat();
        Ok(windows(encoded.get_ids(), self.window).map(framed).collect())
    }

    pub(crate) fn score(&self, window: &[u32]) -> Result<Score> {
        let tokens = Tensor::new(window, &Device::Cpu)?.unsqueeze(0)?;
        let logits: Vec<f32> = self.network.forward(&tokens)?.flatten_all()?.to_vec1()?;
        // One number is the odds against a harmless class whose own is zero.
        let base = self.harmless.map_or(0.0, |place| f64::from(logits[place]));
        let others = logits.iter().enumerate().filter(|(place, _)| Some(*place) != self.harmless);
        let odds: f64 = others.clone().map(|(_, logit)| (f64::from(*logit) - base).exp()).sum();
        let (likeliest, _) = others.max_by(|a, b| a.1.total_cmp(b.1)).context("no class")?;
        ensure!(!odds.is_nan(), "the model gave no number");
        Ok(Score { risk: 1.0 - 1.0 / (1.0 + odds), label: self.labels[likeliest].clone(), logits })
    }
}

impl Network {
    fn load(config: Value, weights: &VarBuilder<'_>, labels: &[String]) -> Result<Self> {
        match config["model_type"].as_str().unwrap_or_default() {
            "deberta-v2" => {
                let names = Some((0..).zip(labels.iter().cloned()).collect());
                let config =
                    debertav2::Config { id2label: names, ..serde_json::from_value(config)? };
                let weights = weights.pp("deberta");
                let model =
                    debertav2::DebertaV2SeqClassificationModel::load(weights, &config, None);
                Ok(Self::Deberta(Box::new(model?)))
            }
            "bert" => {
                let config: bert::Config = serde_json::from_value(config)?;
                let size = config.hidden_size;
                Ok(Self::Bert {
                    encoder: Box::new(bert::BertModel::load(weights.clone(), &config)?),
                    pooler: linear(size, size, weights.pp("bert.pooler.dense"))?,
                    head: linear(size, labels.len(), weights.pp("classifier"))?,
                })
            }
            other => bail!("its `model_type` is `{other}`, and not `deberta-v2` or `bert`"),
        }
    }

    fn forward(&self, tokens: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Deberta(model) => model.forward(tokens, None, None),
            Self::Bert { encoder, pooler, head } => {
                let first = encoder.forward(tokens, &tokens.zeros_like()?, None)?.i((.., 0))?;
                head.forward(&pooler.forward(&first.contiguous()?)?.tanh()?)
            }
        }
    }
}
