//! The saved form of a pipeline; `docs/pipeline-file.md` describes it.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use ndarray::ArrayView2;
use oncotune_encoding::Encoder;
use oncotune_models::Classifier;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::{Pipeline, Provenance, any_model};
use crate::decision::Decision;
use crate::{Error, Result, write_atomically};

const FORMAT: &str = "oncotune-pipeline";
const VERSION: u64 = 1;
/// The largest file that is written or read.
const MAX_BYTES: u64 = 1 << 30;
/// Stands for the file in messages about text that is in none.
const IN_MEMORY: &str = "the JSON";
const CLOSING: &str = "}\n";

/// What every version of the format shares.
#[derive(Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u64,
    #[serde(default)]
    checksum: String,
    #[serde(borrow)]
    pipeline: Option<&'a RawValue>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body<'a, M> {
    kind: String,
    positive: String,
    negative: String,
    training: Cow<'a, Provenance>,
    decision: Cow<'a, Decision>,
    encoder: Cow<'a, Encoder>,
    feature_means: Cow<'a, [f64]>,
    model: M,
}

impl<M: Classifier + Serialize + 'static> Pipeline<M> {
    /// Writes one JSON file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_atomically(path, self.json_for(path)?)
    }

    /// What [`save`](Self::save) would write, for a pipeline that is kept elsewhere, such as in a database.
    pub fn to_json(&self) -> Result<String> {
        self.json_for(Path::new(IN_MEMORY))
    }

    fn json_for(&self, path: &Path) -> Result<String> {
        let json = self.serialize().map_err(|error| refuse(path, error.to_string()))?;
        check_size(path, json.len() as u64).map(|()| json)
    }

    fn serialize(&self) -> serde_json::Result<String> {
        let [negative, positive] = self.classes.clone();
        let body = serde_json::to_string(&Body {
            kind: any_model::kind_of(&self.model).into(),
            positive,
            negative,
            training: Cow::Borrowed(&self.provenance),
            decision: Cow::Borrowed(&self.decision),
            encoder: Cow::Borrowed(&self.encoder),
            feature_means: Cow::Borrowed(&self.feature_means),
            model: &self.model,
        })?;
        Ok([&opening(&body), &body, CLOSING].concat())
    }
}

impl Pipeline {
    /// Opens a saved pipeline of any built-in model.
    ///
    /// A file that was cut short, edited, or written by a newer version is refused with the reason.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(path.as_ref(), &read_bytes(path.as_ref())?)
    }

    /// As [`load`](Self::load), from the contents of a saved file or from [`to_json`](Self::to_json).
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(Path::new(IN_MEMORY), json.as_ref())
    }

    fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        read(path, bytes, |kind, body| match any_model::parse(kind, body) {
            Some(pipeline) => pipeline.map_err(invalid),
            None => Err(format!(
                "holds a `{kind}` model, which is not built into this version; upgrade oncotune, \
                 or open a model of your own with `Pipeline::load_as`"
            )),
        })
    }
}

impl<M: Classifier + DeserializeOwned + 'static> Pipeline<M> {
    /// Opens a saved pipeline whose model is an `M`, built in or your own.
    pub fn load_as(path: impl AsRef<Path>) -> Result<Self> {
        read(path.as_ref(), &read_bytes(path.as_ref())?, |kind, body| {
            let pipeline = parse::<M>(body)
                .map_err(|error| format!("holds a `{kind}` model that is not the type asked for: {error}"))?;
            match any_model::kind_of(&pipeline.model) {
                wanted if wanted == kind => Ok(pipeline),
                wanted => Err(format!("holds a `{kind}` model, not a `{wanted}` one")),
            }
        })
    }
}

fn read<M: Classifier>(
    path: &Path,
    bytes: &[u8],
    parse: impl Fn(&str, &str) -> Result<Pipeline<M>, String>,
) -> Result<Pipeline<M>> {
    check_size(path, bytes.len() as u64)?;
    let assemble = || {
        let body = body_as_written(bytes).map_or_else(|| open_envelope(bytes), Ok)?;
        let mut kind = Err(serde::de::Error::missing_field("kind"));
        // This stops at `kind`, and so always ends in an error about the rest.
        serde_json::Deserializer::from_str(body).deserialize_map(FindKind(&mut kind)).ok();
        let pipeline = parse(&kind.map_err(invalid)?, body)?;
        check_parts(&pipeline).map(|()| pipeline)
    };
    assemble().map_err(|problem| refuse(path, problem))
}

/// Reads no further than the model's kind, since skipping a model takes as long as parsing it.
struct FindKind<'a>(&'a mut serde_json::Result<String>);

impl<'de> Visitor<'de> for FindKind<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a pipeline")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_key::<String>()?.is_some_and(|name| name != "kind") {
            fields.next_value::<IgnoredAny>()?;
        }
        fields.next_value().map(|kind| *self.0 = Ok(kind))
    }
}

pub(super) fn parse<M: DeserializeOwned>(body: &str) -> serde_json::Result<Pipeline<M>> {
    let body: Body<'_, M> = serde_json::from_str(body)?;
    Ok(Pipeline {
        model: body.model,
        encoder: body.encoder.into_owned(),
        feature_means: body.feature_means.into_owned(),
        decision: body.decision.into_owned(),
        classes: [body.negative, body.positive],
        provenance: body.training.into_owned(),
    })
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let io = |source| Error::Io { path: path.into(), source };
    let file = File::open(path).map_err(io)?;
    let size = file.metadata().map_err(io)?.len();
    check_size(path, size)?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // A pipe has no length to check beforehand.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(io)?;
    Ok(bytes)
}

fn open_envelope(bytes: &[u8]) -> Result<&str, String> {
    let envelope: Envelope<'_> = serde_json::from_slice(bytes).map_err(|error| {
        let cause = match bytes {
            _ if error.is_eof() => "is cut short",
            [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                "starts with a byte-order mark, as after saving in an editor; use the original"
            }
            _ => "is not an oncotune pipeline",
        };
        format!("{cause} ({error})")
    })?;
    if envelope.format != FORMAT {
        return Err(format!("is not an oncotune pipeline: its format is `{}`", envelope.format));
    }
    if envelope.version != VERSION {
        let advice =
            if envelope.version > VERSION { "it is newer, so upgrade oncotune" } else { "it was edited" };
        return Err(format!(
            "has format version {}, and this release reads version {VERSION}; {advice}",
            envelope.version
        ));
    }
    match envelope.pipeline {
        Some(body) if checksum(body.get()) == envelope.checksum => Ok(body.get()),
        _ => Err("was edited, reformatted or damaged after it was saved: its checksum does not match".into()),
    }
}

/// Each part has checked itself; this checks that they belong together.
fn check_parts<M: Classifier>(pipeline: &Pipeline<M>) -> Result<(), String> {
    let Pipeline { encoder, feature_means, model, decision, .. } = pipeline;
    let row = ArrayView2::from_shape((1, feature_means.len()), feature_means).map_err(invalid)?;
    if row.ncols() != encoder.width() {
        return Err(invalid(format!("it has {} means for {} features", row.ncols(), encoder.width())));
    }
    model.scores(row).map_err(invalid)?;
    if decision.calibration.is_none() && model.probability_of(0.0).is_none() {
        return Err(invalid("its model has no probabilities and no calibration"));
    }
    Ok(())
}

fn checksum(body: &str) -> String {
    format!("xxh3:{:016x}", xxh3_64(body.as_bytes()))
}

/// The [`Envelope`] up to the body. serde would scan the body once more to wrap it, and again to unwrap it.
fn opening(body: &str) -> String {
    format!(r#"{{"format":"{FORMAT}","version":{VERSION},"checksum":"{}","pipeline":"#, checksum(body))
}

/// The body of a file that is byte for byte as this release writes it.
fn body_as_written(bytes: &[u8]) -> Option<&str> {
    let text = str::from_utf8(bytes).ok()?;
    let (_, body) = text.strip_suffix(CLOSING)?.split_once(r#""pipeline":"#)?;
    text.starts_with(&opening(body)).then_some(body)
}

fn check_size(path: &Path, bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        Ok(())
    } else {
        Err(refuse(path, "is over the limit of 1 GiB for a pipeline".into()))
    }
}

fn invalid(cause: impl std::fmt::Display) -> String {
    format!("holds an invalid pipeline: {cause}")
}

fn refuse(path: &Path, problem: String) -> Error {
    Error::PipelineFile { path: path.into(), problem }
}
