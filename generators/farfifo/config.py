"""The configuration schema, shared by the command, the FuseSoC generator and Python."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Config(BaseModel):
    """Everything that shapes an endpoint."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    name: str = "farfifo_endpoint"
    interface: Literal["fifo", "axis"] = "fifo"
    encapsulation: Literal["udp", "ip"] = "udp"
    udp_port: int = Field(49681, ge=1, le=65535)
    peers: int = Field(128, ge=1, le=1024)
    tx_blocks: int = Field(32, ge=4, le=256)
    rx_blocks: int = Field(32, ge=4, le=256)
    mtu: int = Field(1500, ge=128, le=9000)
    clock_mhz: float = Field(156.25, ge=1, le=1000)
    timeout_us: int = Field(1000, ge=1, le=1_000_000)
    retries: int = Field(50, ge=1, le=65535)
    language: Literal["verilog", "vhdl"] = "verilog"
