//! Families, labels and samples.

use std::fmt::{Display, Write};

use crate::model::is_unsafe;

#[derive(Default)]
pub(super) struct Text {
    text: String,
    /// That of the family that is being written.
    name: String,
    /// Its comments, until it has a sample.
    heading: String,
}

impl Text {
    pub(super) fn gauge(&mut self, name: impl Display, help: impl Display) -> &mut Self {
        self.family(name, "gauge", help)
    }

    pub(super) fn counter(&mut self, name: impl Display, help: impl Display) -> &mut Self {
        self.family(name, "counter", help)
    }

    fn family(&mut self, name: impl Display, kind: &str, help: impl Display) -> &mut Self {
        self.name = name.to_string();
        self.heading = format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
        self
    }

    pub(super) fn sample(&mut self, labels: &str, value: impl itoa::Integer) {
        self.line(labels, itoa::Buffer::new().format(value));
    }

    pub(super) fn real(&mut self, labels: &str, value: f64) {
        self.line(labels, &value.to_string());
    }

    #[inline]
    fn line(&mut self, labels: &str, value: &str) {
        for piece in [&self.heading, &self.name, labels, " ", value, "\n"] {
            self.text.push_str(piece);
        }
        self.heading.clear();
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}

/// Such as `{guid="0x0002c90300100000",port="4"}`. A value may be text from the fabric.
pub(super) fn labels(pairs: &[(&str, &dyn Display)]) -> String {
    let mut text = String::with_capacity(24 * pairs.len());
    for (index, (name, value)) in pairs.iter().enumerate() {
        text.push(if index == 0 { '{' } else { ',' });
        text.push_str(name);
        text.push_str("=\"");
        write!(Escaped(&mut text), "{value}").expect("a string takes any text");
        text.push('"');
    }
    text + "}"
}

struct Escaped<'a>(&'a mut String);

impl Write for Escaped<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        for c in text.chars() {
            if c == '"' || c == '\\' {
                self.0.push('\\');
            }
            self.0.push(if is_unsafe(c) { ' ' } else { c });
        }
        Ok(())
    }
}
