"""The memory that Python and the C++ engine share, declared once: the engine's `shared.h` derives from it."""

from ctypes import Array, Structure, c_double, c_int64
from typing import Any

from farfifo.wire import FailReason

TICKS_PER_CLOCK = 1 << 16
LATENCY_STEPS = 512
LATENCY_BUCKETS = 40 * LATENCY_STEPS
ROUTER_MAC = 0x02FF_0000_0001

OUTSIDE = -1
"""In place of a node: the switch's port to the real world."""

ANY = -1
"""In place of a node in an `Excuse`."""

NEW_CONNECTION = 8
"""In place of a reason in an `Excuse`: rx_fresh may rise."""

NEVER = (1 << 63) - 1


def _fields(integers: str, reals: str = "") -> list[tuple[str, Any]]:
    return [(name, c_int64) for name in integers.split()] + [(name, c_double) for name in reals.split()]


class Settings(Structure):
    """The whole cluster. Delays are in byte times, and the rest of the faults as in `scenario.Faults`."""

    _fields_ = _fields(
        "seed nodes threads checking capture outside direct trunk delay queue_bytes longest_frame "
        "reorder_delay burst_frames",
        "picoseconds_per_tick loss burst duplicate reorder damage switch_damage",
    )


class NodeState(Structure):
    """One node. Each condition counts the events that impose it; the engine writes only `settled`."""

    _fields_ = _fields(
        "mac address netmask gateway longest_message longest_frame most_messages user_half_period reset_clocks "
        "stalled paused failures_held mute deaf unplugged settled",
        "write_duty read_duty bad_messages",
    )


class Stream(Structure):
    """Messages for a node to send. Times are in ticks; a negative number of messages has no end."""

    _fields_ = _fields("shortest longest messages start stop", "ticks_per_byte")


class Excuse(Structure):
    """From tick `start` on, messages taken up to tick `stop` may fail for `reason`."""

    _fields_ = _fields("sender receiver reason start stop")


class Totals(Structure):
    """The time, and what the network has done with frames."""

    _fields_ = _fields(
        "clock deepest_queue frames queue_drops mtu_drops outage_drops lost duplicated delayed damaged"
    )


class FlowTotals(Structure):
    """Messages from one node to another. A node's flow to itself counts its bad messages."""

    _fields_ = [*_fields("taken delivered bytes fresh"), ("failed", c_int64 * 8)]


def header() -> str:
    """All of the above, as C++."""
    constants = {name: value for name, value in globals().items() if name.isupper()}
    constants |= {reason.name: reason.value for reason in FailReason}
    lines = ["#pragma once", "#include <cstdint>"]
    lines += [f"constexpr int64_t {name} = {value};" for name, value in constants.items()]
    for structure in (Settings, NodeState, Stream, Excuse, Totals, FlowTotals):
        members = " ".join(_member(*field[:2]) for field in structure._fields_)
        lines.append(f"struct {structure.__name__} {{ {members} }};")
    return "\n".join(lines) + "\n"


def _member(name: str, kind: Any) -> str:
    if issubclass(kind, Array):
        return _member(f"{name}[{kind._length_}]", kind._type_)
    return f"{'double' if kind is c_double else 'int64_t'} {name};"
