//! A single question.

use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{Method, SaHeader, SaQuery, SaRecord, SmpAttribute, Status};
use ibmad::{Client, Failure, Request, Target};

use super::{DirectedRoute, Inquiry, Patience, Question, Routing, ask};
use crate::model::{Cause, Fabric};
use crate::{Error, Result};

/// Reads an attribute by directed route.
pub(in crate::collect) fn get_one<A: SmpAttribute>(
    client: &mut Client,
    route: &DirectedRoute,
    modifier: u32,
    patience: Patience,
) -> Result<Result<A, Failure>> {
    let question = Question::get::<A>(route, modifier).patience(patience);
    ask_one(client, Routing::Directed, question, |outcome| outcome.attribute())
}

/// Reads an attribute with a single attempt, for a collector that has another way if this fails.
pub(in crate::collect) fn get_once<A: SmpAttribute>(
    client: &mut Client,
    target: Target,
    modifier: u32,
) -> Result<Result<A, Failure>> {
    let question = Question::new(Request::get::<A>(target, modifier)).exact_attempts(1);
    ask_one(client, Routing::Directed, question, |outcome| outcome.attribute())
}

/// The same for the one record of the subnet administrator's that matches a query.
pub(in crate::collect) fn get_record_once<R: SaRecord>(
    client: &mut Client,
    query: SaQuery<R>,
) -> Result<Result<R, Failure>> {
    let question = Question::by_lid(query.mad(Method::GET), client.sa_address()?);
    ask_one(client, Routing::ByLidInHaste, question.exact_attempts(1), record_in)
}

/// Asks the subnet administrator for the one record that matches a query, if there is one.
pub(in crate::collect) fn get_record<R: SaRecord>(
    client: &mut Client,
    fabric: &Fabric,
    query: SaQuery<R>,
) -> Result<Result<Option<R>, Cause>> {
    let question = Question::by_lid(query.mad(Method::GET), client.sa_address()?);
    match ask_one(client, Routing::by_lid(fabric), question, record_in) {
        Ok(Ok(record)) => Ok(Ok(Some(record))),
        Ok(Err(Failure::Status(Status::NO_RECORDS))) => Ok(Ok(None)),
        Ok(Err(failure)) => Ok(Err(failure.into())),
        // The local port has lost its LID since discovery. What was read until then still stands.
        Err(Error::Mad(ibmad::Error::NotActive(_))) => Ok(Err(Cause::Changed)),
        Err(error) => Err(error),
    }
}

fn record_in<R: SaRecord>(outcome: Outcome<'_>) -> Result<R, Failure> {
    let data = outcome.reply?.get(size_of::<SaHeader>()..).unwrap_or_default();
    R::decode(data).ok_or(Failure::Garbled)
}

fn ask_one<T>(
    client: &mut Client,
    routing: Routing,
    question: Question,
    read: fn(Outcome<'_>) -> Result<T, Failure>,
) -> Result<Result<T, Failure>> {
    let mut single = Single { question, read, answer: Err(Failure::Timeout) };
    let mut queue = Queue::default();
    single.ask_next((), &mut queue);
    ask(client, routing, &mut single, queue)?;
    Ok(single.answer)
}

struct Single<T> {
    question: Question,
    read: fn(Outcome<'_>) -> Result<T, Failure>,
    answer: Result<T, Failure>,
}

impl<T> Inquiry for Single<T> {
    type Task = ();

    fn lane(&self, (): ()) -> Lane {
        Lane(0)
    }

    fn question(&mut self, (): ()) -> Option<Question> {
        Some(self.question)
    }

    fn answer(&mut self, (): (), outcome: Outcome<'_>, _: &mut Queue<()>) {
        self.answer = (self.read)(outcome);
    }
}
