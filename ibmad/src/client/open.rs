//! Opening the first local port that works.

use std::io;
use std::path::Path;

use super::Client;
use crate::umad::{self, Candidate, LocalPort, Reason, UmadTransport, sysfs};
use crate::wire::{DrPath, NodeInfo, PhysState};
use crate::{Error, Options, Result};

impl Client {
    /// Opens a local InfiniBand port through libibumad.
    ///
    /// Unless the options name one, this is the first that can send SMPs, Active ports first, but
    /// no NVSwitch management bridge. An adapter that splits a port across two devices is opened
    /// as one. If there is none, the error says why each port was passed over.
    pub fn open(options: Options) -> Result<Self> {
        let (candidates, mut no_port) = umad::candidates(&umad::devices()?, &options);
        for candidate in &candidates {
            match Self::try_port(candidate, &options)? {
                Ok(client) => return Ok(client.among(candidates.iter().map(|it| it.gsi.clone()))),
                Err(reason) => no_port.pass_over(&candidate.gsi, reason),
            }
        }
        Err(Error::NoPort(no_port))
    }

    /// Notes the ports that its own was chosen from.
    #[doc(hidden)]
    pub fn among(mut self, ports: impl IntoIterator<Item = LocalPort>) -> Self {
        let own = self.link.port.gid.guid();
        for port in ports {
            // A virtual function has a GUID that no discovery finds, and its parent's cable.
            let is_virtual = sysfs::is_virtual(&Path::new(sysfs::DEVICES).join(&port.device));
            if port.gid.guid() != own && port.phys_state == PhysState::LinkUp && !is_virtual {
                self.other_ports.push(port);
            }
        }
        self
    }

    /// The other ports with link that it could have opened, as they were then.
    #[doc(hidden)]
    pub fn other_ports(&self) -> &[LocalPort] {
        &self.other_ports
    }

    /// Gives back a device that has failed, as a module that is in use cannot be unloaded. The
    /// client can still [sleep](Self::sleep).
    #[doc(hidden)]
    pub fn close(&mut self) {
        self.link.transport.close();
    }

    /// Opens the same port again, if it was [closed](Self::close).
    #[doc(hidden)]
    pub fn reopen(&mut self) -> Result<()> {
        self.link.transport.reopen().map_err(|cause| self.link.error(cause))
    }

    fn try_port(candidate: &Candidate, options: &Options) -> Result<Result<Self, Reason>> {
        let mut client = match UmadTransport::open_candidate(candidate)? {
            Ok(transport) => Self::new(transport, options.clone())?,
            Err(reason) => return Ok(Err(reason)),
        };
        if !options.needs_smps {
            return Ok(Ok(client));
        }
        // A virtual function may lack SMI without saying so.
        Ok(match client.get::<NodeInfo>(DrPath::LOCAL, 0) {
            Ok(_) => Ok(client),
            Err(Error::Failed { failure, .. }) => Err(Reason::Silent(failure)),
            Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::Unsupported => {
                Err(Reason::NoSmi)
            }
            Err(Error::Io { cause, .. }) => Err(Reason::Broken(cause.to_string())),
            Err(error) => return Err(error),
        })
    }
}
