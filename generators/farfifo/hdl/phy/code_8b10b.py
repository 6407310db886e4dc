"""The 8b/10b code of IEEE 802.3 clause 36. In a code-group, bit 0 is `a`, the first on the line."""

# In line order, for a negative running disparity. The other column is the complement, where there is one.
_SIX = """
    100111 011101 101101 110001 110101 101001 011001 111000 111001 100101 010101 110100 001101 101100 011100 010111
    011011 100011 010011 110010 001011 101010 011010 111010 110011 100110 010110 110110 001110 101110 011110 101011
"""
_FOUR = "1011 1001 0101 1100 1101 1010 0110 1110"


def _from_line(bits: str) -> int:
    return int(bits[::-1], 2)


SIX = tuple(_from_line(bits) for bits in _SIX.split())
FOUR = tuple(_from_line(bits) for bits in _FOUR.split())
SIX_K28 = _from_line("001111")
FOUR_ALTERNATE = _from_line("0111")
"""Replaces x.7 in control code-groups, and where the usual form would make a run of five."""

K_WITH_SEVEN = (23, 27, 29, 30)
"""Besides K28, the control code-groups are K.x.7 for these x."""

SKIP = 0x1C
ALIGN = 0x7C
SYNC = 0xBC
"""XAUI's idles: /R/ is K28.0, /A/ is K28.3 and /K/ is K28.5. Its other control code-groups equal XGMII's bytes."""


def is_unbalanced(code: int, width: int) -> bool:
    """Whether a sub-block reverses the running disparity."""
    return 2 * code.bit_count() != width


def has_two_forms(code: int, width: int) -> bool:
    """Whether a sub-block of the tables is complemented when the running disparity is positive."""
    return is_unbalanced(code, width) or code == (1 << width // 2) - 1
