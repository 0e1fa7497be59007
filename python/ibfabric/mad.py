"""The answers to a scanner's single queries, with the fields that the specification gives them.

A GUID or a GID is text, and an MTU is in bytes. M_Keys and SM_Keys are zeroed, also in `raw`.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from . import _words

__all__ = [
    "Attribute",
    "ClassPortInfo",
    "ForwardingBlock",
    "McMemberRecord",
    "NodeDescription",
    "NodeInfo",
    "NodeRecord",
    "PKeyBlock",
    "PathRecord",
    "PortCounters",
    "PortCountersExtended",
    "PortInfo",
    "PortRcvErrorDetails",
    "PortXmitDiscardDetails",
    "SmInfo",
    "SwitchInfo",
]


@dataclass(frozen=True)
class Attribute:
    """What a MAD carries."""

    raw: bytes = field(repr=False)
    """All of its bytes."""


@dataclass(frozen=True)
class NodeInfo(Attribute):
    """A node, as seen through the port at which the request arrived."""

    kind: _words.NodeKind
    num_ports: int
    system_guid: str
    node_guid: str
    port_guid: str
    partition_cap: int
    device_id: int
    revision: int
    local_port: int
    vendor_id: int


@dataclass(frozen=True)
class NodeDescription(Attribute):
    """A node's name."""

    text: str


@dataclass(frozen=True)
class SwitchInfo(Attribute):
    """A switch's tables and settings."""

    linear_cap: int
    multicast_cap: int
    linear_top: int
    multicast_top: int
    life_time: int
    port_state_change: bool
    partition_enforcement_cap: int
    enhanced_port0: bool


@dataclass(frozen=True)
class PortInfo(Attribute):
    """A port. The modifier is its number. The speeds are the specification's bit masks."""

    gid_prefix: int
    lid: int
    lmc: int
    sm_lid: int
    sm_sl: int
    capability_mask: int
    capability_mask2: int
    local_port: int
    state: _words.PortState
    phys_state: _words.PhysState
    width: _words.Width
    widths_enabled: int
    widths_supported: int
    link_speed_active: int
    link_speed_enabled: int
    link_speed_supported: int
    link_speed_ext_active: int
    link_speed_ext_enabled: int
    link_speed_ext_supported: int
    link_speed_ext2_active: int
    link_speed_ext2_enabled: int
    link_speed_ext2_supported: int
    neighbor_mtu: int | None
    mtu_cap: int | None
    vl_cap: int
    operational_vls: int
    vl_stall_count: int
    hoq_life: int
    m_key_protection: int
    m_key_violations: int
    p_key_violations: int
    q_key_violations: int
    subnet_timeout: int


@dataclass(frozen=True)
class SmInfo(Attribute):
    """A subnet manager."""

    guid: str
    activity: int
    priority: int
    state: _words.SmState


@dataclass(frozen=True)
class PKeyBlock(Attribute):
    """32 entries of a P_Key table. The modifier is the block's number."""

    keys: tuple[int, ...]


@dataclass(frozen=True)
class ForwardingBlock(Attribute):
    """The exit ports for 64 LIDs. The modifier is the first LID divided by 64."""

    ports: tuple[int | None, ...]


@dataclass(frozen=True)
class ClassPortInfo(Attribute):
    """What a device's performance agent can do. It needs a LID."""

    class_version: int
    capability_mask: int
    capability_mask2: int
    response_time: int


@dataclass(frozen=True)
class _Counters(Attribute):
    """The fields of both forms."""

    symbol_errors: int
    link_recoveries: int
    link_downed: int
    rcv_errors: int
    rcv_remote_physical_errors: int
    rcv_switch_relay_errors: int
    xmit_discards: int
    xmit_constraint_errors: int
    rcv_constraint_errors: int
    link_integrity_errors: int
    buffer_overruns: int
    qp1_dropped: int
    vl15_dropped: int
    xmit_data: int
    rcv_data: int
    xmit_packets: int
    rcv_packets: int
    xmit_wait: int


@dataclass(frozen=True)
class PortCounters(_Counters):
    """Errors, and 32-bit traffic counters. It needs a LID, and the port as the modifier."""


@dataclass(frozen=True)
class PortCountersExtended(_Counters):
    """64-bit counters, of which `ClassPortInfo` says which are valid."""

    unicast_xmit_packets: int
    unicast_rcv_packets: int
    multicast_xmit_packets: int
    multicast_rcv_packets: int


@dataclass(frozen=True)
class PortRcvErrorDetails(Attribute):
    """Why a port dropped packets that it received."""

    local_physical_errors: int
    malformed_packet_errors: int
    buffer_overrun_errors: int
    dlid_mapping_errors: int
    vl_mapping_errors: int
    looping_errors: int


@dataclass(frozen=True)
class PortXmitDiscardDetails(Attribute):
    """Why a port dropped packets that it was to send."""

    inactive_discards: int
    neighbor_mtu_discards: int
    lifetime_discards: int
    hoq_lifetime_discards: int


@dataclass(frozen=True)
class NodeRecord(Attribute):
    """A port, as the subnet administrator knows it."""

    lid: int
    info: NodeInfo
    description: str


@dataclass(frozen=True)
class PathRecord(Attribute):
    """A path between two ports."""

    sgid: str
    dgid: str
    slid: int
    dlid: int
    pkey: int
    sl: int
    mtu: int | None
    rate_gbps: float | None
    packet_life: int
    reversible: bool


@dataclass(frozen=True)
class McMemberRecord(Attribute):
    """A multicast group, or a port's membership of it."""

    mgid: str
    port_gid: str
    mlid: int
    qkey: int
    pkey: int
    sl: int
    mtu: int | None
    rate_gbps: float | None
    scope: int
    join_state: int
