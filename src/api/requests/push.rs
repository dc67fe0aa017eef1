//! Reads a pushed snapshot. A large cluster's would not fit into memory as values, so JSON is read as
//! it is decompressed, one object at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use flate2::read::MultiGzDecoder;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::api::archive::{gunzip, stated_length};
use crate::api::envelope;
use crate::budget::{self, Text};
use crate::data::value::Value;
use crate::data::yaml;
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::Manifests;
use crate::snapshot::{Envelope, Push, Recorder};

/// A snapshot may decompress to this many times the limit on a body.
const INFLATION: usize = 8;
const OBJECTS: &str = "objects";

/// `max_bytes` is the limit on a body. It also holds for any one object, and for all but JSON.
pub fn read_push(body: &[u8], is_gzip: bool, max_bytes: usize) -> Result<Push> {
    let progress = Progress { max_bytes, total: 0.into(), of_object: 0.into(), fault: None.into() };
    let streamed = if is_gzip {
        // What is kept is about as large as the text.
        let length = stated_length(body);
        budget::expect_text(Text { distinct: length / 4, with_repeats: length });
        stream(MultiGzDecoder::new(body), &progress)
    } else {
        stream(body, &progress)
    };
    match (streamed, progress.fault.take()) {
        (_, Some(fault)) => Err(fault),
        (Ok((fields, recorder)), None) => finish(envelope::from_value(fields.into())?, recorder),
        // Only JSON may be this large, so there is no use in reading it again as YAML.
        (Err(cause), None) if progress.total.get() > max_bytes && !cause.is_io() => {
            let error = yaml::json::read_error(&cause).within(&Place::default());
            Err(Error { code: ErrorCode::BodySyntaxError, ..error })
        }
        (Err(_), None) if is_gzip => {
            let mut inflated = 0;
            let text = gunzip(body, &mut |more| {
                inflated += more;
                if inflated > max_bytes {
                    Err(too_large("a snapshot that is not JSON", max_bytes))
                } else {
                    Ok(())
                }
            })?;
            finish(envelope::from_bytes(&text)?, Recorder::default())
        }
        (Err(_), None) => finish(envelope::from_bytes(body)?, Recorder::default()),
    }
}

/// `recorder` has the objects that were streamed.
fn finish(mut envelope: Envelope, mut recorder: Recorder) -> Result<Push> {
    recorder.add(Manifests(envelope.objects.0.take()), "/objects")?;
    recorder.finish(envelope)
}

fn too_large(what: &str, limit: usize) -> Error {
    let message = format!(
        "{what} is over the limit of {limit} bytes, counted after decompression; narrow the snapshot, or raise --max-body-bytes"
    );
    Error::new(ErrorCode::BodyTooLarge, message)
}

/// The envelope's fields with an empty list of objects, and those objects.
fn stream(text: impl Read, progress: &Progress) -> serde_json::Result<(Value, Recorder)> {
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::new(Counted { text, progress }));
    let mut recorder = Recorder::default();
    let fields = json.deserialize_map(Fields(Objects { recorder: &mut recorder, progress }))?;
    json.end()?;
    Ok((fields, recorder))
}

/// What the reader and the visitors share.
struct Progress {
    max_bytes: usize,
    total: Cell<usize>,
    of_object: Cell<usize>,
    /// Why reading was given up, which serde's errors cannot carry.
    fault: Cell<Option<Error>>,
}

struct Counted<'a, R> {
    text: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { max_bytes, total, of_object, fault } = self.progress;
        let length = self.text.read(buffer)?;
        total.update(|bytes| bytes + length);
        of_object.update(|bytes| bytes + length);
        // The parser's buffer for one string may double, and an error may quote that string.
        budget::make_room(4 * of_object.get());
        if total.get() > INFLATION * max_bytes {
            fault.set(Some(too_large("the snapshot", INFLATION * max_bytes)));
        } else if of_object.get() > *max_bytes {
            fault
                .set(Some(too_large("what is not an item of `objects`, or one item,", *max_bytes)));
        } else {
            return Ok(length);
        }
        Err(io::ErrorKind::FileTooLarge.into())
    }
}

struct Fields<'a>(Objects<'a>);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a mapping")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Value, A::Error> {
        let (mut fields, mut has_objects) = (Vec::new(), false);
        while let Some(name) = map.next_key::<String>()? {
            let value = match name.as_str() {
                OBJECTS if !std::mem::replace(&mut has_objects, true) => {
                    map.next_value_seed(&mut self.0).map(|()| Value::Array(Vec::new()))?
                }
                // The reader of whole bodies knows what to say of a manifest, and of a repeated key.
                "kind" | OBJECTS => return Err(de::Error::custom("not a plain envelope")),
                _ => map.next_value()?,
            };
            budget::make_room_in(&fields, 1);
            fields.push((name, value));
        }
        Ok(Value::from_iter(fields))
    }
}

/// Takes only a list. A body with its objects in any other form is read again, whole.
struct Objects<'a> {
    recorder: &'a mut Recorder,
    progress: &'a Progress,
}

impl<'de> DeserializeSeed<'de> for &mut Objects<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for &mut Objects<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut position = 0;
        while let Some(item) = list.next_element()? {
            if let Err(fault) = self.recorder.add(item, &format!("/{OBJECTS}/{position}")) {
                self.progress.fault.set(Some(fault));
                return Err(de::Error::custom("see the fault"));
            }
            self.progress.of_object.set(0);
            position += 1;
        }
        Ok(())
    }
}
