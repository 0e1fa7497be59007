//! The client: typed requests over any transport.

mod batch;
mod grh;
mod open;
mod ping;
mod run;

use std::time::{Duration, SystemTime};
use std::{fmt, io};

use rustc_hash::FxHashMap;

use crate::engine::{Context, attribute_in};
use crate::umad::LocalPort;
use crate::wire::{
    Guid, Lid, Method, PKey, PerfAttribute, SaQuery, SaRecord, SmpAttribute, Status,
};
use crate::{Address, Cancel, Error, Failure, Options, Request, Result, Target, Transport};

/// Sends requests from one port, retries them, and returns their replies.
///
/// Nothing here sends a Set, unless it is given one as a raw [`Request`].
pub struct Client {
    link: Link,
    context: Context,
    /// By LID, the ports' GUIDs that a global route header has needed.
    guids: FxHashMap<Lid, Guid>,
    /// The other ports with link that it could have opened, if it was left to choose.
    other_ports: Vec<LocalPort>,
}

/// The transport, and what was last seen of its port.
struct Link {
    transport: Box<dyn Transport>,
    port: LocalPort,
    read_at: Duration,
}

impl Link {
    fn error(&self, cause: io::Error) -> Error {
        Error::Io { port: self.port.to_string(), cause }
    }

    fn refresh(&mut self) -> Result<&LocalPort> {
        self.port = self.transport.local_port().map_err(|cause| self.error(cause))?;
        self.read_at = self.transport.now();
        Ok(&self.port)
    }
}

impl Client {
    /// A client on a transport that is already open. The options' device and port are not used.
    pub fn new(transport: impl Transport + 'static, options: Options) -> Result<Self> {
        let mut transport = Box::new(transport);
        let port = transport.local_port();
        let port = port.map_err(|cause| Error::Io { port: "the local port".into(), cause })?;
        let mut context = Context::new(options);
        context.pkeys.clone_from(&port.pkeys);
        context.gid = port.gid;
        let link = Link { read_at: transport.now(), transport, port };
        Ok(Self { link, context, guids: FxHashMap::default(), other_ports: Vec::new() })
    }

    /// Reads a subnet management attribute. The modifier is 0 unless the attribute says otherwise.
    pub fn get<A: SmpAttribute>(&mut self, target: impl Into<Target>, modifier: u32) -> Result<A> {
        self.ask(Request::get::<A>(target, modifier), attribute_in)
    }

    /// Reads a performance attribute of one port.
    pub fn perf<A: PerfAttribute>(&mut self, lid: Lid, port: u8) -> Result<A> {
        self.ask(Request::perf::<A>(lid, port), attribute_in)
    }

    /// All of the subnet administrator's records that match. A table that arrives cut short is
    /// [`Failure::Cut`], never a shorter list.
    pub fn sa<R: SaRecord>(&mut self, query: SaQuery<R>) -> Result<Vec<R>> {
        let request = Request::new(query.mad(Method::GET_TABLE), self.sa_address()?);
        let records = |reply: &[u8]| Some(SaQuery::<R>::records(reply)?.collect());
        match self.ask(request, |reply| records(reply).ok_or(Failure::Cut)) {
            Err(error) if error.failure() == Some(Failure::Status(Status::NO_RECORDS)) => {
                Ok(vec![])
            }
            table => table,
        }
    }

    /// Where SA queries go: to the master subnet manager's LID, at its service level.
    pub fn sa_address(&mut self) -> Result<Address> {
        let port = self.link.refresh()?;
        Ok(Address { sl: Some(port.sm_sl), ..Address::gsi(port.sm_lid) })
    }

    /// Sends a request of any class, and returns the whole reply.
    ///
    /// ```no_run
    /// # use ibmad::{Address, Client, Options, Request, wire::*};
    /// # let mut client = Client::open(Options::default())?;
    /// // ClassPortInfo of congestion control.
    /// let mad = Mad::new(Class(0x21), 2, Method::GET, 0x0001, 0);
    /// let reply = client.call(Request::new(mad, Address::gsi(Lid(7))))?;
    /// # Ok::<(), ibmad::Error>(())
    /// ```
    pub fn call(&mut self, request: Request) -> Result<Vec<u8>> {
        self.ask(request, |reply| Ok(reply.to_vec()))
    }

    /// The local port as it is now.
    pub fn local_port(&mut self) -> Result<LocalPort> {
        self.link.refresh().cloned()
    }

    /// The flag that stops this client.
    pub fn cancel_handle(&self) -> Cancel {
        self.context.options.cancel.clone()
    }

    /// The time on the transport's clock, which is virtual on a simulator.
    pub fn time(&self) -> SystemTime {
        self.epoch() + self.link.transport.now()
    }

    /// What the times in an engine's outcomes count from.
    #[doc(hidden)]
    pub fn epoch(&self) -> SystemTime {
        self.link.transport.epoch()
    }

    /// The P_Key that all but SMPs carry by default, if the local table had its entry when the
    /// [local port](Self::local_port) was last read.
    #[doc(hidden)]
    pub fn pkey(&mut self) -> Option<PKey> {
        self.context.pkeys.clone_from(&self.link.port.pkeys);
        self.context.pkeys.get(usize::from(self.context.usual_pkey_index())).copied()
    }

    /// Whether the transport is known not to be a real port.
    #[doc(hidden)]
    pub fn is_simulated(&self) -> bool {
        self.link.transport.is_simulated()
    }

    /// How often a request is sent by default.
    #[doc(hidden)]
    pub fn attempts(&self) -> u8 {
        self.context.options.attempts
    }

    /// The service level of all but SMPs, by default.
    #[doc(hidden)]
    pub fn sl(&self) -> u8 {
        self.context.options.sl
    }

    /// Whether the ports have M_Keys of their own, so that one's answer says nothing of another's.
    #[doc(hidden)]
    pub fn has_m_key_per_port(&self) -> bool {
        self.context.options.m_keys.as_ref().is_some_and(|keys| !keys.own.is_empty())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("port", &format_args!("{}", self.link.port))
            .field("options", &self.context.options)
            .finish()
    }
}
