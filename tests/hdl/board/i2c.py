"""An I2C target, written from the bus's specification."""

from farfifo.sim.cosim import cycles


def target(clk, bus, transfers, present=lambda address: True, stretch=0, shortest=1):
    """Resolves the bus, and appends each finished transfer's bytes. No level may last under `shortest` clocks."""
    scl = sda = True
    acknowledging, bits, steady = False, None, shortest
    while True:
        yield clk.posedge
        steady += 1
        if not scl and not bus.scl_low:
            yield from cycles(clk, stretch)
        new_scl, new_sda = not bus.scl_low, not (bus.sda_low or acknowledging)
        if new_scl != scl or (scl and new_sda != sda):
            assert steady >= shortest
            steady = 0
        if scl and new_scl and new_sda != sda:
            if new_sda:
                transfers.append(bytes(int(bits[n : n + 8], 2) for n in range(0, len(bits) - 8, 9)))
            bits = None if new_sda else ""
        elif new_scl and not scl:
            bits += str(int(new_sda))
        elif scl and not new_scl:
            acknowledging = len(bits) % 9 == 8 and present(int(bits[:7], 2))
        scl, sda = new_scl, new_sda
        bus.scl.next, bus.sda.next = scl, sda
