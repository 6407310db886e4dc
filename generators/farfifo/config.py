"""The configuration schema, shared by the command, the FuseSoC generator and Python."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from farfifo.keywords import is_reserved


class Config(BaseModel):
    """Everything that shapes an endpoint. docs/configuration.md explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    name: str = "farfifo_endpoint"
    interface: Literal["fifo", "axis"] = "fifo"
    encapsulation: Literal["udp", "ip"] = "udp"
    udp_port: int = Field(default=49681, ge=1, le=65535)
    peers: int = Field(default=128, ge=1, le=1024)
    tx_blocks: int = Field(default=32, ge=4, le=256)
    rx_blocks: int = Field(default=32, ge=4, le=256)
    mtu: int = Field(default=1500, ge=128, le=9000)
    clock_mhz: float = Field(default=156.25, ge=1, le=1000)
    timeout_us: int = Field(default=1000, ge=1, le=1_000_000)
    retries: int = Field(default=50, ge=1, le=65535)
    language: Literal["verilog", "vhdl"] = "verilog"

    @field_validator("name")
    @classmethod
    def _is_identifier(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) or len(name) > 64:
            raise ValueError(
                "must be at most 64 letters, digits and single underscores, "
                "with a letter first and no underscore last"
            )
        if is_reserved(name):
            raise ValueError("must not be a word that Verilog or VHDL reserves")
        return name

    @field_validator("interface", "encapsulation", "language", mode="before")
    @classmethod
    def _any_case(cls, choice: object) -> object:
        return choice.lower() if isinstance(choice, str) else choice
