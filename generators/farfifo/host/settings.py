"""How a host behaves."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from farfifo import wire
from farfifo.config import Config

_ENDPOINT = Config()


class Settings(BaseModel):
    """A host's settings. The first three must suit the endpoints that it talks to."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    encapsulation: Literal["udp", "ip"] = Field(
        default=_ENDPOINT.encapsulation, description="`ip` needs `CAP_NET_RAW`"
    )
    udp_port: int = Field(default=_ENDPOINT.udp_port, ge=1, le=65535, description="the same at both ends")
    mtu: int = Field(default=_ENDPOINT.mtu, ge=128, le=9000, description="the largest frames sent or taken")
    peers: int = Field(default=1024, ge=1, description="peers in use at once, each way")
    tx_blocks: int = Field(default=1024, ge=1, description="frames held for one peer before `send` waits")
    rx_blocks: int = Field(
        default=1024, ge=2, description="unread frames, from all peers, before senders wait"
    )
    join_bytes: int = Field(default=1 << 26, ge=0, description="a longer packet is delivered in parts")
    timeout: float = Field(default=0.2, gt=0, description="longest wait before a resend, in seconds")
    retries: int = Field(
        default=50, ge=1, description="full timeouts without progress before giving up on a peer"
    )
    patience: int = Field(
        default=3,
        ge=0,
        lt=1 << wire.OFFER_SEQ.bits("patience"),
        description="FPGAs stretch their timers by 4 to this power",
    )
    offload: bool = Field(default=True, description="let the kernel split and join UDP datagrams")

    @property
    def give_up_seconds(self) -> float:
        """How long a peer may stay silent."""
        return self.retries * self.timeout

    @classmethod
    def matching(cls, config: Config, **others: object) -> "Settings":
        """Settings for talking to endpoints with this configuration."""
        return cls.model_validate(config.model_dump(include={"encapsulation", "udp_port", "mtu"}) | others)
