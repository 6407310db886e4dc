"""tshark, with the generated dissector, reads the Verilog's traffic and the host's."""

import subprocess
from collections import Counter

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from farfifo import wire
from farfifo.config import Config
from farfifo.host import frames
from farfifo.sim.pcap import write_pcap
from tests.host.namespace import FARFIFO
from tests.host.network import A, B, Network


@pytest.fixture
def tshark(tmp_path):
    """Rows of the fields asked for."""
    script = tmp_path / "farfifo.lua"
    script.write_bytes(subprocess.check_output([FARFIFO, "dissector"]))

    def read(capture, *fields):
        options = [f"-e{field}" for field in (*fields, "_ws.lua.error")]
        command = [
            "tshark",
            f"-Xlua_script:{script}",
            "-r",
            capture,
            "-Yfarfifo",
            "-Tfields",
        ]
        rows = [
            line.split("\t") for line in subprocess.check_output(command + options, text=True).splitlines()
        ]
        assert not any(row.pop() for row in rows)
        return rows

    return read


def capture(folder, records, on_udp=True):
    port = Config().udp_port
    packets = [
        Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
        / (
            IP(src=source, dst=to) / UDP(sport=port, dport=port)
            if on_udp
            else IP(src=source, dst=to, proto=253)
        )
        / frame
        for source, to, frame in records
    ]
    write_pcap(folder / "host.pcap", [(0, bytes(packet).ljust(60, b"\xee")) for packet in packets])
    return folder / "host.pcap"


def test_a_simulated_capture_shows_every_message(tmp_path, tshark):
    scenario, pcap = tmp_path / "scenario.yaml", tmp_path / "run.pcap"
    scenario.write_text("{warmup_us: 0, duration_us: 60, traffic: [{size: 20, messages: 50}]}")
    subprocess.run([FARFIFO, "sim", scenario, "--pcap", pcap, "--threads", "1"], check=True)
    rows = tshark(pcap, "_ws.col.Info", "farfifo.message.length", "farfifo.bad_crc", "farfifo.malformed")
    assert {"HELLO", "OFFER", "OPEN", "ACK", "DATA_ACK_NOW"} <= {row[0].split()[0] for row in rows}
    assert Counter(length for row in rows if row[1] for length in row[1].split(",")) == {"20": 100}
    assert not any(row[2] or row[3] for row in rows)


@pytest.mark.parametrize("on_udp", [True, False])
def test_every_field_reads_as_the_tables_say(tmp_path, tshark, on_udp):
    network = Network(seed=3, faults=0.0)
    network.start(A).send(B, [b"abc", b"defghijkl", bytes(3000)], info=0xBEEF)
    network.start(B)
    network.passes = lambda _, __, frame: b"abc" not in frame
    network.run(0.001)
    pcap = capture(tmp_path, network.log, on_udp)
    names = [field.name for field in wire.HEADER.fields]
    headers = [wire.HEADER.unpack(frame) for *_, frame in network.log]
    shown = tshark(pcap, *(f"farfifo.{name}" for name in names))
    assert [dict(zip(names, (int(text, 0) for text in row), strict=True)) for row in shown] == headers

    names = [field.name for field in wire.ACK_EXTRA.fields if field.name != "reserved"]
    acks = [wire.ACK_EXTRA.split(header["extra"]) for header in headers if header["kind"] == wire.Kind.ACK]
    shown = [row for row in tshark(pcap, *(f"farfifo.ack.{name}" for name in names)) if row[0]]
    assert shown == [[str(ack[name]) for name in names] for ack in acks]

    fields = [f"farfifo.message.{name}" for name in ("info", "length", "more", "continued", "payload")]
    rows = tshark(pcap, "farfifo.hello.words", "farfifo.offer.patience", "farfifo.bad_crc", *fields)
    assert (rows[0][0], rows[1][1]) == ("181", "3")
    assert not any(row[2] for row in rows)
    assert rows[4][3:] == ["0xbeef,0xbeef", "3,9", "0,0", "0,0", f"{b'abc'.hex()},{b'defghijkl'.hex()}"]
    assert [row[4:7] for row in rows[5:8]] == [["1440", "1", "0"], ["1440", "1", "1"], ["120", "0", "1"]]


def test_damage_is_pointed_out(tmp_path, tshark):
    seed = frames.crc_seed(A, B)
    good = frames.control(wire.Kind.PROBE, seed)
    too_long = frames.control(wire.Kind.DATA, seed, extra=0x40000000)
    records = [(A, B, good), (B, A, good), (A, B, too_long), (A, B, good[:5])]
    rows = tshark(capture(tmp_path, records), "farfifo.bad_crc", "farfifo.malformed")
    assert rows == [["", ""], ["1", ""], ["", "1"], ["", "1"]]
