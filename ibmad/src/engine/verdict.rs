//! Whether a reply answers its request.

use super::attribute_in;
use crate::wire::{Class, ClassPortInfo, Header, Mad, Status};
use crate::{Address, Failure, Request};

pub(super) enum Verdict {
    Answered,
    /// Asking again would not help.
    Failed(Failure),
    Garbled,
    Busy,
    Redirect(ClassPortInfo),
}

pub(super) fn judge(request: &Request, reply: &[u8]) -> Verdict {
    let asked = request.mad.header();
    let class = asked.class();
    let Some(header) = Header::of(reply).filter(|header| header.class() == class) else {
        return Verdict::Garbled;
    };

    // The status comes first: a reply that redirects may name ClassPortInfo as its attribute.
    match header.status() {
        Status::OK => {}
        Status::REDIRECT if !class.is_smp() => {
            return match attribute_in::<ClassPortInfo>(reply) {
                Ok(to) if to.redirect_lid().is_unicast() => Verdict::Redirect(to),
                Ok(_) => Verdict::Failed(Failure::Redirect),
                Err(_) => Verdict::Garbled,
            };
        }
        status if status.is_busy() => return Verdict::Busy,
        status => return Verdict::Failed(Failure::Status(status)),
    }

    let is_fixed_size = class.is_smp() || class == Class::PERF;
    let least = if is_fixed_size { size_of::<Mad>() } else { class.data_offset() };
    // Bit 31 of an SMP's modifier is a flag, which a device need not echo.
    let same_modifier = !class.is_smp() || (header.modifier() ^ asked.modifier()) << 1 == 0;
    if reply.len() >= least && header.attribute() == asked.attribute() && same_modifier {
        Verdict::Answered
    } else {
        Verdict::Garbled
    }
}

/// Points an address at the agent that a redirection names.
pub(super) fn redirect(address: &mut Address, to: &ClassPortInfo, pkey_index: Option<u16>) {
    address.lid = to.redirect_lid();
    address.qp = to.redirect_qp();
    address.qkey = to.redirect_qkey();
    address.sl = Some(to.redirect_sl());
    address.pkey_index = pkey_index.filter(|_| to.redirect_pkey().0 != 0).or(address.pkey_index);
}
