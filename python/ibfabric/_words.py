"""The fixed words that fields can hold. A later release may add to any of them.

A device can also give a number that has no word. A kind, a state, a width or a speed is then like
`?(9)`, and a cause like `status-0x001c`. No `Literal` can list those.
"""

from typing import Literal

# fmt: off
NodeKind = Literal["ca", "switch", "router"]
PortState = Literal["Down", "Initialize", "Armed", "Active"]
PhysState = Literal[
    "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp", "LinkErrorRecovery",
    "PhyTest",
]
Width = Literal["1x", "2x", "4x", "8x", "12x"]
Speed = Literal["SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"]
SmState = Literal["not active", "discovering", "standby", "master"]

GapAttribute = Literal["NodeInfo", "PortInfo", "NodeDescription", "SwitchInfo"]
Failure = Literal["timeout", "busy", "garbled", "redirect", "unsendable", "cut", "other"]
Cause = Literal[
    Failure, "nonsense", "unstable", "changed", "too-far", "too-large", "not-collected",
    "not-in-file",
]
NoReading = Literal[
    Failure, "not-collected", "not-routed", "no-lid", "shared-lid", "not-active", "limited-member",
    "moved", "unconfirmed", "spared",
]
Unavailable = Literal[NoReading, "unsupported"]

Counter = Literal[
    "SymbolErrorCounter", "LinkErrorRecoveryCounter", "LinkDownedCounter", "PortRcvErrors",
    "PortRcvRemotePhysicalErrors", "PortRcvSwitchRelayErrors", "PortXmitDiscards",
    "PortXmitConstraintErrors", "PortRcvConstraintErrors", "LocalLinkIntegrityErrors",
    "ExcessiveBufferOverrunErrors", "VL15Dropped", "QP1Dropped", "PortXmitWait", "PortXmitData",
    "PortRcvData", "PortXmitPkts", "PortRcvPkts", "PortUnicastXmitPkts", "PortUnicastRcvPkts",
    "PortMulticastXmitPkts", "PortMulticastRcvPkts", "PortLocalPhysicalErrors",
    "PortMalformedPacketErrors", "PortBufferOverrunErrors", "PortDLIDMappingErrors",
    "PortVLMappingErrors", "PortLoopingErrors", "PortInactiveDiscards", "PortNeighborMTUDiscards",
    "PortSwLifetimeLimitDiscards", "PortSwHOQLifetimeLimitDiscards",
]

Severity = Literal["error", "warning", "info"]
FindingCode = Literal[
    "unresponsive", "lossy-path", "duplicate-guid", "duplicate-lid", "no-sm", "multiple-masters",
    "link-not-active", "link-degraded", "errors-rising", "errors-old", "counter-saturated",
    "congestion", "partition", "ipoib", "table-capacity", "changed", "uneven-uplinks", "wrong-rail",
    "missing-adapter", "missing-switch", "missing-plane", "stray-cable", "unnamed-adapter",
    "miscabled", "link-down", "counter-impossible", "missing-host", "route-broken", "credit-loop",
    "route-imbalance", "firmware-mismatch", "high-ber", "module-alarm",
]
StageCode = Literal[
    "discovery", "guids", "lids", "subnet-manager", "link-states", "lost-requests", "new-errors",
    "link-rates", "baseline", "old-errors", "partitions", "ipoib", "table-capacity", "plan", "tree",
    "adapters", "down-ports", "hosts", "routes", "modules", "bit-errors", "firmware",
]
StageStatus = Literal["ran", "partial", "skipped"]

Layer = Literal[
    "cable", "link-state", "subnet-manager", "lid", "partition", "route", "errors", "congestion",
    "slowest-hop", "ipoib",
]
Outcome = Literal["ok", "note", "unknown", "broken"]
Break = Literal["no-lid", "no-entry", "not-active", "silent", "loop", "astray", "unread"]

ChangeCode = Literal[
    "other-subnet", "prefix-changed", "missing", "added", "replaced", "renamed", "swapped", "moved",
    "cable-lost", "cable-added", "rate-changed", "state-changed", "lid-changed", "errors-grew",
    "routes-moved", "cable-replaced", "firmware-changed", "unseen",
]
EventKind = Literal[
    "link-down", "link-added", "link-flap", "flapping", "rate-changed", "errors", "congestion",
    "node-missing", "node-added", "node-moved", "node-replaced", "addresses-changed", "no-master",
    "new-master", "counters-cleared", "fault", "blind",
]
Phase = Literal["start", "end", "once"]
FixCode = Literal[
    "exchange", "move", "wrong-device", "missing", "wrong-rate", "unplanned", "unchecked",
]
ExplanationCode = Literal[
    "ethernet", "active", "armed", "no-lid", "no-sm", "unknown", "disabled", "training",
    "held-down", "testing", "no-link", "no-interface", "carrier", "interface-down", "no-carrier",
    "omni-path", "nvswitch-bridge",
]
HealthCode = Literal[
    "missing-adapter", "unresponsive", "link-down", "link-not-active", "no-sm", "link-degraded",
    "ipoib", "pcie-degraded", "mixed-firmware", "link-flap", "errors-rising", "retries-exceeded",
    "errors-elsewhere", "out-of-buffer", "peer-not-ready", "retransmissions", "sequence-errors",
    "congestion", "congestion-ignored", "partition", "bad-requests",
]
PortRole = Literal[
    "fabric", "further", "unused", "other-link-layer", "no-roce", "virtual-function", "planes",
    "omni-path", "nvswitch-bridge", "other",
]
# fmt: on
