//! MADs as text, for logs and messages.

use std::fmt;

use super::vendor::Readable;
use super::*;

/// Shows a message on one line: its header and, in a reply, its attribute. It never shows a key.
pub fn describe(message: &[u8]) -> impl fmt::Display + '_ {
    Description(message)
}

struct Description<'a>(&'a [u8]);

/// Writes the name of the attribute, and its fields if `data` holds them.
fn attribute(f: &mut fmt::Formatter<'_>, header: &Header, data: &[u8]) -> fmt::Result {
    macro_rules! one_of {
        ($($name:ident),*) => {
            match header.attribute() {
                $($name::ID => return match $name::decode(data) {
                    Some(value) => write!(f, "{value:?}"),
                    None => f.write_str($name::NAME),
                },)*
                _ => {}
            }
        };
    }
    match header.class() {
        Class::SMP_LID | Class::SMP_DIRECTED => one_of!(
            NodeDescription,
            NodeInfo,
            SwitchInfo,
            PortInfo,
            PKeyBlock,
            ForwardingBlock,
            SmInfo,
            PortInfoExtended,
            MlnxExtPortInfo
        ),
        Class::PERF => one_of!(
            ClassPortInfo,
            PortCounters,
            PortRcvErrorDetails,
            PortXmitDiscardDetails,
            PortCountersExtended
        ),
        Class::SA => one_of!(NodeRecord, PathRecord, McMemberRecord),
        Class::PING => return f.write_str("ping"),
        vendor::CLASS => match header.attribute() {
            vendor::GeneralInfo::ATTRIBUTE => return f.write_str("GeneralInfo"),
            vendor::ACCESS_REGISTER => return f.write_str("AccessRegister"),
            _ => {}
        },
        _ => {}
    }
    write!(f, "class {:#04x} attribute {:#06x}", header.class().0, header.attribute())
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(header) = Header::of(self.0) else {
            return write!(f, "{} bytes, too few for a MAD", self.0.len());
        };
        let method = header.method();
        match method {
            Method::GET => f.write_str("Get ")?,
            Method::SET => f.write_str("Set ")?,
            Method::GET_TABLE => f.write_str("GetTable ")?,
            _ if method.is_response() => f.write_str("reply ")?,
            _ => write!(f, "method {:#04x} ", method.0)?,
        }
        let answered = method.is_response() && header.status() == Status::OK;
        let data = self.0.get(header.class().data_offset()..).filter(|_| answered);
        attribute(f, header, data.unwrap_or_default())?;
        if header.modifier() != 0 {
            write!(f, " (modifier {:#x})", header.modifier())?;
        }
        if let Some(path) = Mad::from_bytes(self.0).path().filter(|_| self.0.len() >= 256) {
            write!(f, " at route {path}")?;
        }
        match header.status() {
            Status::OK => Ok(()),
            status => write!(f, ": {status}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_attribute_of_a_reply_and_no_key() {
        let mut get = Mad::directed_get(&"0,1,3".parse().unwrap(), PortInfo::ID, 3);
        get.set_m_key(0xdead_beef);
        assert_eq!(describe(get.bytes()).to_string(), "Get PortInfo (modifier 0x3) at route 0,1,3");

        let info = PortInfo::default().set_lid(Lid(9)).with_m_key(0xdead_beef);
        let text = describe(get.reply(Status::OK).with(&info).bytes()).to_string();
        assert!(text.contains("lid: Lid(9)"), "{text}");
        assert!(!text.contains("deadbeef") && !text.contains("3735928559"), "{text}");
    }
}
