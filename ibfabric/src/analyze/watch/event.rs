//! Something that happened to a fabric.

use std::fmt;
use std::time::{Duration, SystemTime};

use crate::analyze::Severity;

/// Something that a [`Monitor`](crate::Monitor) saw happen. `Display` gives one line, and
/// `Serialize` one object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// When it was seen.
    pub time: SystemTime,
    /// What happened.
    pub kind: EventKind,
    /// Whether a lasting fault starts or ends with it.
    pub phase: Phase,
    /// How grave it is. An end is [`Severity::Info`].
    pub severity: Severity,
    /// The cable, port or node, by name.
    pub place: String,
    /// What happened, in a sentence.
    pub summary: String,
    /// The hosts affected, each once. Their names may hold any character.
    pub hosts: Vec<String>,
    /// The [key](crate::Finding::key) that a check gives it, if its baseline is the fabric as it
    /// was before. An end has the kind and the key of its start.
    pub key: String,
    /// With an end, how long the fault was seen to last.
    pub lasted: Option<Duration>,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// A kind of [`Event`]. `Display` gives a word that never changes, such as `link-down`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$doc])* $variant,)*
        }

        impl EventKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];
        }

        impl fmt::Display for EventKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

kinds! {
    /// A cable has lost its link, and both its nodes are still there. It ends when the link is up.
    LinkDown "link-down",
    /// A cable has come up that was not there before.
    LinkAdded "link-added",
    /// A link went down and came back between two sweeps.
    LinkFlap "link-flap",
    /// A link keeps going down.
    Flapping "flapping",
    /// A link has another width or speed. One that is slower is a lasting fault.
    RateChanged "rate-changed",
    /// A cable is gaining link errors.
    Errors "errors",
    /// Ports keep waiting to send, or dropping packets.
    Congestion "congestion",
    /// A host or a switch is gone, with all that hung on it.
    NodeMissing "node-missing",
    /// A node has come that was not there before.
    NodeAdded "node-added",
    /// A cable leads to another port, or two are swapped.
    NodeMoved "node-moved",
    /// A card or a switch with another GUID is in the same place.
    NodeReplaced "node-replaced",
    /// Ports have other LIDs, or the subnet has another prefix.
    AddressesChanged "addresses-changed",
    /// No subnet manager is master.
    NoMaster "no-master",
    /// Another subnet manager has become master.
    NewMaster "new-master",
    /// Somebody has cleared counters.
    CountersCleared "counters-cleared",
    /// Another fault that a check finds. Its key starts with the finding's code.
    Fault "fault",
    /// The local port has no link, or its device is gone.
    Blind "blind",
}

/// Where an [`Event`] stands in the course of a fault. `Display` gives `start`, `end` or `once`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// A lasting fault has begun.
    Start,
    /// It is over.
    End,
    /// It has no duration.
    Once,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Start => "start",
            Self::End => "end",
            Self::Once => "once",
        })
    }
}
