//! Reading a snapshot piece by piece, with errors that say where.

use std::fmt::{self, Display};
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::model::{Fabric, Printable};
use crate::{Error, Result};

/// The most bytes of one record, which bounds the memory that reading it can take.
const MAX_RECORD: usize = 1 << 20;
/// The most records of one list.
const MAX_RECORDS: usize = Fabric::MAX_PORTS + 2 * Fabric::MAX_NODES;

/// The text of one JSON value within a file.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    file: &'a str,
    text: &'a str,
    /// The section, and the place in its list.
    name: &'static str,
    index: Option<usize>,
}

/// A JSON list whose items have yet to be read.
pub(super) struct Items<'a>(Vec<&'a RawValue>);

impl<'a> Part<'a> {
    pub(super) fn whole(bytes: &'a [u8]) -> Result<Self> {
        match str::from_utf8(bytes) {
            Ok(file) => Ok(Self { file, text: file, name: "", index: None }),
            Err(error) => {
                let line = line_after(&bytes[..error.valid_up_to()]);
                let ends_within_a_character = error.error_len().is_none();
                let message =
                    if ends_within_a_character { CUT_SHORT } else { "the text is not UTF-8" };
                Err(Error::format(line, message))
            }
        }
    }

    pub(super) fn text(self) -> &'a str {
        self.text
    }

    /// A value within this one. Errors in it go by `name`.
    pub(super) fn section(self, name: &'static str, value: &'a RawValue) -> Self {
        Self { text: value.get(), name, index: None, ..self }
    }

    /// Reads a record: a value that does not grow with the fabric.
    pub(super) fn parse<T: Deserialize<'a>>(self) -> Result<T> {
        if self.text.len() > MAX_RECORD {
            return Err(self.error(format!("over the limit of {} MiB a record", MAX_RECORD >> 20)));
        }
        self.outline()
    }

    /// Reads a value of any size. Whatever in it grows with the fabric must be left for later, as
    /// [`Items`] or a [`RawValue`].
    pub(super) fn outline<T: Deserialize<'a>>(self) -> Result<T> {
        match serde_json::from_str(self.text) {
            Ok(value) => Ok(value),
            Err(error) => Err(self.error_below(error.line().saturating_sub(1), describe(&error))),
        }
    }

    /// The items of this list.
    pub(super) fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        Ok(self.within(self.name, self.outline()?))
    }

    /// The items of a list within this value. Errors in them go by `name`.
    pub(super) fn within(
        self,
        name: &'static str,
        items: Items<'a>,
    ) -> impl ExactSizeIterator<Item = Self> {
        let item = move |(index, item)| Self { index: Some(index), ..self.section(name, item) };
        items.0.into_iter().enumerate().map(item)
    }

    /// Reads this record, and hands it to `take`, which may find fault with it.
    pub(super) fn take<T: Deserialize<'a>, U>(
        self,
        take: impl FnOnce(T) -> Result<U, String>,
    ) -> Result<U> {
        take(self.parse()?).map_err(|message| self.error(message))
    }

    /// [Takes](Self::take) each record of this list.
    pub(super) fn each<T: Deserialize<'a>>(
        self,
        mut take: impl FnMut(T) -> Result<(), String>,
    ) -> Result<()> {
        for item in self.items()? {
            item.take(&mut take)?;
        }
        Ok(())
    }

    pub(super) fn error(self, message: impl Display) -> Error {
        self.error_below(0, message)
    }

    fn error_below(self, lines: usize, message: impl Display) -> Error {
        let start = self.text.as_ptr().addr() - self.file.as_ptr().addr();
        // The message may quote any text of the file.
        let message = format!("{:.300}", Printable(&message.to_string()));
        let message = match (self.name, self.index) {
            ("", _) => message,
            (name, None) => format!("{name}: {message}"),
            (name, Some(index)) => format!("{name}[{index}]: {message}"),
        };
        Error::format(line_after(&self.file.as_bytes()[..start]) + lines, message)
    }
}

const CUT_SHORT: &str = "the JSON ends too soon. Was the file cut short?";

/// An error without its line, which counts from the start of the part and not of the file.
fn describe(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return CUT_SHORT.into();
    }
    let text = error.to_string();
    let Some((message, _)) = text.rsplit_once(" at line ") else { return text };
    if error.is_syntax() {
        format!("malformed JSON in column {}: {message}", error.column())
    } else {
        message.into()
    }
}

fn line_after(text: &[u8]) -> usize {
    1 + text.iter().filter(|&&byte| byte == b'\n').count()
}

impl<'de: 'a, 'a> Deserialize<'de> for Items<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct List<'a>(PhantomData<Items<'a>>);

        impl<'de: 'a, 'a> Visitor<'de> for List<'a> {
            type Value = Items<'a>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Items<'a>, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = list.next_element()? {
                    if items.len() == MAX_RECORDS {
                        let message = format!("over the limit of {MAX_RECORDS} records a list");
                        return Err(de::Error::custom(message));
                    }
                    items.push(item);
                }
                Ok(Items(items))
            }
        }
        deserializer.deserialize_seq(List(PhantomData))
    }
}
