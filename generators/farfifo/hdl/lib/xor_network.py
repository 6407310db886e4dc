"""Finds terms that the rows of an XOR matrix can share. Synthesis tools find few by themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

LUT_INPUTS = 6


@dataclass(frozen=True)
class XorNetwork:
    """Two layers of XOR gates as masks. Terms select inputs; outputs select inputs and, above them, terms."""

    terms: tuple[int, ...]
    outputs: tuple[int, ...]


def share_terms(columns: Sequence[int], outputs: int) -> XorNetwork:
    """A small network in which input `i` flips the outputs in the mask `columns[i]`."""
    left = list(columns)
    terms, users = [], []
    while True:
        saving, term, rows = max(_grow(left, first) for first in range(len(left)))
        if saving <= 0:
            break
        left = [column & ~rows if term >> index & 1 else column for index, column in enumerate(left)]
        terms.append(term)
        users.append(rows)
    masks = (
        sum((column >> row & 1) << index for index, column in enumerate(left + users))
        for row in range(outputs)
    )
    return XorNetwork(tuple(terms), tuple(masks))


def _grow(columns: Sequence[int], first: int) -> tuple[int, int, int]:
    """The best one-LUT term grown from input `first`: two-input gates saved, its inputs, its users."""
    term, rows = 1 << first, columns[first]
    best = (0, 0, 0)
    for gates in range(1, LUT_INPUTS):
        _, index = max(
            ((column & rows).bit_count(), i) for i, column in enumerate(columns) if not term >> i & 1
        )
        term, rows = term | 1 << index, rows & columns[index]
        best = max(best, (rows.bit_count() * gates - (LUT_INPUTS - 1), term, rows))
    return best
