"""The range of values that an expression can take."""

import ast

Span = tuple[int, int]
"""The least and the greatest value."""


def width(span: Span) -> int:
    """Bits that hold a span, in two's complement if it has negative values."""
    low, high = span
    return max(1, high.bit_length()) if low >= 0 else max(~low, high).bit_length() + 1


def signed_span(bits: int) -> Span:
    """Of a signed number."""
    return -(1 << bits - 1), (1 << bits - 1) - 1


def union(*spans: Span) -> Span:
    """The least span that holds them all."""
    return min(low for low, _ in spans), max(high for _, high in spans)


def binary_span(kind: type, left: Span, right: Span) -> Span:
    """Of the operator of this `kind`, given its operands' spans."""
    if kind in (ast.BitAnd, ast.BitOr, ast.BitXor):
        both = union(left, right)
        return signed_span(width(both)) if both[0] < 0 else (0, (1 << width(both)) - 1)
    if kind is ast.Mod:
        return 0, right[1]
    if kind in (ast.RShift, ast.FloorDiv):
        return union(left, (0, 0))
    if kind is ast.LShift:
        right = (1 << max(right[0], 0), 1 << min(right[1], 1024))
    corners = [a + b if kind is ast.Add else a - b if kind is ast.Sub else a * b for a in left for b in right]
    return min(corners), max(corners)
