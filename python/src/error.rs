//! The library's errors as exceptions.

use ibfabric::ibmad::Error as Mad;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

mod class {
    pyo3::import_exception!(ibfabric, Error);
    pyo3::import_exception!(ibfabric, AmbiguousError);
    pyo3::import_exception!(ibfabric, FormatError);
    pyo3::import_exception!(ibfabric, InvalidError);
    pyo3::import_exception!(ibfabric, NotFoundError);
    pyo3::import_exception!(ibfabric, PortError);
    pyo3::import_exception!(ibfabric, RequestError);
}

pub(crate) fn exception(error: impl Into<ibfabric::Error>) -> PyErr {
    use ibfabric::Error;
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::Mad(Mad::Failed { .. }) => class::RequestError::new_err(message),
        Error::Mad(_) | Error::NoLink(_) => class::PortError::new_err(message),
        // With a number, OSError becomes FileNotFoundError and the like.
        Error::Io { cause, .. } => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => std::io::Error::new(cause.kind(), message).into(),
        },
        Error::Format { .. } => class::FormatError::new_err(message),
        Error::Invalid(_) => class::InvalidError::new_err(message),
        Error::NotFound(_) => class::NotFoundError::new_err(message),
        Error::Ambiguous { .. } => class::AmbiguousError::new_err(message),
        _ => class::Error::new_err(message),
    }
}

/// Runs a call without the GIL.
pub(crate) fn detached<T: Send>(
    py: Python<'_>,
    call: impl FnOnce() -> ibfabric::Result<T> + Send,
) -> PyResult<T> {
    py.detach(call).map_err(exception)
}

pub(crate) fn invalid(message: impl ToString) -> PyErr {
    class::InvalidError::new_err(message.to_string())
}

/// Reads an argument that is given as text.
pub(crate) fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(text: &str) -> PyResult<T> {
    text.parse().map_err(invalid)
}
