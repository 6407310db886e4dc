"""Generates the Wireshark dissector from the tables of `farfifo.wire`."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from farfifo import __version__, wire
from farfifo.config import Config


@dataclass(frozen=True)
class _Placed:
    """A field as Wireshark wants it: whole bytes, and a mask unless it fills them."""

    name: str
    meaning: str
    offset: int
    size: int
    mask: int


def _place(layout: wire.Layout, start: int = 0) -> list[_Placed]:
    placed = []
    for field in layout.fields:
        high, low = layout.span(field.name)
        size = (high - 1) // 8 - low // 8 + 1
        mask = 0 if field.width == 8 * size else (1 << field.width) - 1 << low % 8
        if field.name not in ("reserved", "address"):
            placed.append(_Placed(field.name, field.meaning, start + layout.offset(field.name), size, mask))
    return placed


def lua(config: Config) -> str:
    """The dissector, for this configuration's UDP port and for frames directly on IP."""
    extra = wire.HEADER.offset("extra")
    layouts = {
        "header": _place(wire.HEADER),
        "message": _place(wire.MESSAGE),
        "ack": _place(wire.ACK_EXTRA, extra),
        "hello": _place(wire.HELLO_EXTRA, extra),
        "offer": _place(wire.OFFER_SEQ, wire.HEADER.offset("seq")),
    }
    templates = Environment(
        loader=PackageLoader("farfifo.host"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    template = templates.get_template("dissector.lua.j2")
    return template.render(wire=wire, layouts=layouts, port=config.udp_port, version=__version__)
