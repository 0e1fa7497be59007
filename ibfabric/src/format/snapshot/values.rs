//! Values that JSON has no type for. Most are strings.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::SystemTime;

use ibmad::wire::{Attribute, NodeKind, ParseError};
use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};
use serde_json::value::RawValue;

/// A value as it displays and parses, such as a GUID, a speed or a 64-bit number.
#[derive(Clone, Copy, Default)]
pub(super) struct Text<T>(pub(super) T);

/// An attribute's bytes in hexadecimal, less the zeros at the end. Bytes beyond those that this
/// release knows are ignored.
#[derive(Clone, Copy)]
pub(super) struct Hex<A>(pub(super) A);

/// A time as RFC 3339 writes it, in UTC and to the nanosecond.
#[derive(Clone, Copy)]
pub(super) struct Time(pub(super) SystemTime);

/// A kind of node in lower case, as in the other JSON.
pub(super) struct Kind(pub(super) NodeKind);

/// A word whose being unknown is an error only if it is needed.
pub(super) struct Word<T>(pub(super) Result<T, ParseError>);

/// A list that is written as its items are made.
pub(super) struct List<I>(pub(super) I);

/// JSON that was read from a file, and is written again as it was.
pub(super) struct Verbatim<'a>(pub(super) &'a str);

/// The most bytes that a MAD can carry, and then some.
const MAX_ATTRIBUTE: usize = 256;

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parse(|text: &str| text.parse().map(Self)))
    }
}

impl<A: Attribute> Serialize for Hex<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = self.0.bytes();
        while let [rest @ .., 0] = bytes {
            bytes = rest;
        }
        serializer.serialize_str(&const_hex::encode(bytes))
    }
}

impl<'de, A: Attribute> Deserialize<'de> for Hex<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parse(|text: &str| {
            let attribute = from_hex(text).and_then(|bytes| A::decode(&bytes)).map(Self);
            attribute.ok_or_else(|| format!("expected the bytes of {} in hexadecimal", A::NAME))
        }))
    }
}

/// The bytes, with the zeros at the end put back.
fn from_hex(text: &str) -> Option<[u8; MAX_ATTRIBUTE]> {
    let digits = &text.as_bytes()[..text.len().min(2 * MAX_ATTRIBUTE)];
    let mut bytes = [0; MAX_ATTRIBUTE];
    const_hex::decode_to_slice(digits, &mut bytes[..digits.len() / 2]).ok()?;
    Some(bytes)
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Text(jiff::Timestamp::try_from(self.0).map_err(ser::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parse(|text: &str| {
            let time = text.parse::<jiff::Timestamp>().and_then(SystemTime::try_from);
            time.map(Self).map_err(|_| "expected a time, such as 2026-01-31T23:59:59Z")
        }))
    }
}

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json: &RawValue = serde_json::from_str(self.0).map_err(ser::Error::custom)?;
        json.serialize(serializer)
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string().to_lowercase())
    }
}

impl FromStr for Kind {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.parse().map(Self)
    }
}

impl<T: Display> Display for Word<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(word) => word.fmt(f),
            Err(_) => Ok(()),
        }
    }
}

impl<T: FromStr<Err = ParseError>> FromStr for Word<T> {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.parse()))
    }
}

/// Reads a string without keeping it.
struct Parse<F>(F);

impl<T, E: Display, F: FnOnce(&str) -> Result<T, E>> Visitor<'_> for Parse<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<X: de::Error>(self, text: &str) -> Result<T, X> {
        self.0(text).map_err(|error| X::custom(format_args!("\"{text:.40}\": {error}")))
    }
}
