//! Sending from a port that requires a global route header (GRH), as a virtual function's may.
//!
//! Nothing in sysfs says that a port does. Linux refuses to send without one, and the engine then
//! adds it. That needs the other port's GUID, which for a bare LID comes from the SA.

use super::Client;
use crate::engine::Outcome;
use crate::wire::{Class, Guid, Lid, Method, PathRecord, SaQuery};
use crate::{Request, Result};

/// Whether a request that could not be sent might be, if its port's GUID were known.
pub(super) fn lacks_guid(request: &Request) -> bool {
    let class = request.class();
    !class.is_smp()
        && class != Class::SA
        && request.address.grh.is_none()
        && request.port_guid.is_none()
}

impl Client {
    /// Sends a request that [`lacks_guid`].
    pub(super) fn run_with_grh(
        &mut self,
        request: Request,
        take: &mut dyn FnMut(Outcome<'_>),
    ) -> Result<()> {
        let lid = request.address.lid;
        // Without an answer from the SA, the request is refused once more, and fails so.
        let guid = match self.guids.remove(&lid) {
            Some(guid) => Some(guid),
            None => self.ask_for_guid(lid)?,
        };
        let mut is_answered = false;
        self.run_batch(&[request.port_guid(guid)], |_, outcome| {
            is_answered = outcome.reply.is_ok();
            take(outcome);
        })?;
        // After a failure, the LID may be another port's by now.
        self.guids.extend(guid.filter(|_| is_answered).map(|guid| (lid, guid)));
        Ok(())
    }

    fn ask_for_guid(&mut self, lid: Lid) -> Result<Option<Guid>> {
        let sa = self.sa_address()?;
        let query = Request::new(SaQuery::path(self.link.port.lid, lid).mad(Method::GET), sa);
        let mut guid = None;
        self.run_batch(&[query], |_, outcome| match outcome.attribute::<PathRecord>() {
            Ok(path) => guid = Some(path.dgid().guid()),
            Err(failure) => tracing::debug!("the SA gives no GID for LID {lid}: {failure}"),
        })?;
        Ok(guid)
    }
}
