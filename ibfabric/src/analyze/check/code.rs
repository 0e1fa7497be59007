//! The kinds of finding, and how grave one is.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// Each line has a code's word, and the severity that its findings have unless they say otherwise.
macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $severity:ident,)*) => {
        /// A kind of [`Finding`](crate::Finding). `Display` and `FromStr` use a word that never
        /// changes, such as `link-degraded`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// All codes.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its word.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(in crate::analyze) fn usual_severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    /// A device has link, but does not answer.
    Unresponsive "unresponsive" Error,
    /// A cable or a switch loses requests.
    LossyPath "lossy-path" Warning,
    /// Several nodes or ports have one GUID.
    DuplicateGuid "duplicate-guid" Error,
    /// Several ports have one LID.
    DuplicateLid "duplicate-lid" Error,
    /// No subnet manager is master.
    NoSm "no-sm" Error,
    /// Several subnet managers are master.
    MultipleMasters "multiple-masters" Error,
    /// Links are in Init or Armed, or ports have no LID.
    LinkNotActive "link-not-active" Error,
    /// A link is narrower or slower than its peers, or than it was.
    LinkDegraded "link-degraded" Warning,
    /// A cable's link errors are growing.
    ErrorsRising "errors-rising" Error,
    /// A cable has counted link errors, or has gone down far more often than its peers.
    ErrorsOld "errors-old" Warning,
    /// Error counters are stuck at their maximum.
    CounterSaturated "counter-saturated" Warning,
    /// Ports wait to send, or discard packets.
    Congestion "congestion" Info,
    /// A partition's members, or hosts that can talk to no other.
    Partition "partition" Info,
    /// An IPoIB broadcast group, or hosts that cannot join it.
    Ipoib "ipoib" Info,
    /// A switch's forwarding table cannot hold the LIDs in use.
    TableCapacity "table-capacity" Warning,
    /// Something differs from the baseline.
    Changed "changed" Warning,
    /// A switch has fewer uplinks than its peers.
    UnevenUplinks "uneven-uplinks" Warning,
    /// An adapter is cabled to the leaf of another rail.
    WrongRail "wrong-rail" Warning,
    /// A host lacks an adapter that its peers have.
    MissingAdapter "missing-adapter" Warning,
    /// A group of hosts lacks the leaf of a rail, or a pod a spine.
    MissingSwitch "missing-switch" Warning,
    /// A port has link on only some of its planes.
    MissingPlane "missing-plane" Warning,
    /// A switch is cabled to itself, or a leaf to another leaf.
    StrayCable "stray-cable" Warning,
    /// Adapters have no host name.
    UnnamedAdapter "unnamed-adapter" Info,
    /// A cable is not as the plan has it.
    Miscabled "miscabled" Warning,
    /// A switch's port has lost its link, or cannot train.
    LinkDown "link-down" Warning,
    /// A counter holds more than it can have counted.
    CounterImpossible "counter-impossible" Info,
    /// A host of a job is not on the fabric.
    MissingHost "missing-host" Error,
    /// The forwarding tables do not lead from some sources to a destination.
    RouteBroken "route-broken" Error,
    /// The routes between hosts can deadlock.
    CreditLoop "credit-loop" Error,
    /// Uplinks carry uneven numbers of destinations, or routes are longer than the shortest.
    RouteImbalance "route-imbalance" Warning,
    /// Devices run another firmware than others of their model and PSID.
    FirmwareMismatch "firmware-mismatch" Warning,
    /// A cable's bit error rate is over its threshold.
    HighBer "high-ber" Warning,
    /// A module's temperature or optical power is outside its own limits.
    ModuleAlarm "module-alarm" Warning,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        for &code in Self::ALL {
            if code.name().eq_ignore_ascii_case(text.trim()) {
                return Ok(code);
            }
        }
        let names = Self::ALL.iter().copied().map(Self::name).collect::<Vec<_>>().join(", ");
        Err(Error::Invalid(format!("no finding has the code {text:?}. The codes are {names}")))
    }
}

/// How grave a [`Finding`](crate::Finding) is. The gravest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It is worth knowing, and no fault.
    Info,
    /// The fabric works, but worse than it should.
    Warning,
    /// Something is failing now.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}
