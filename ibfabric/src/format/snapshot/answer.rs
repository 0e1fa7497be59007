//! How a record holds an answer: as its value, or as `unread` with the cause.

use crate::model::Cause;

pub(super) fn write_unread<T>(answer: &Result<T, Cause>) -> Option<String> {
    Some(answer.as_ref().err()?.code())
}

/// The answer in a record whose value is in the field called `name`.
pub(super) fn read_answer<T>(
    name: &str,
    value: Option<T>,
    unread: Option<String>,
) -> Result<Result<T, Cause>, String> {
    match (unread, value) {
        (Some(code), _) => Ok(Err(Cause::from_code(&code))),
        (None, Some(value)) => Ok(Ok(value)),
        (None, None) => Err(format!("expected \"{name}\" or \"unread\"")),
    }
}
