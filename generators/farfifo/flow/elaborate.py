"""Instantiates a block, quickly."""

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from itertools import islice

from farfifo.hdl.lib.signals import Instances

Block = Callable[..., Instances]


def elaborate(block: Block, arguments: Mapping[str, object]) -> Instances:
    """`block(**arguments)`. MyHDL would spend most of the time reading the source of every frame on the stack."""
    original, inspect.stack = inspect.stack, _near_frames  # type: ignore[assignment]
    try:
        return block(**arguments)
    finally:
        inspect.stack = original


def _near_frames() -> list[tuple[object, ...]]:
    """As much of `inspect.stack` as MyHDL looks at."""
    frames = islice(traceback.walk_stack(sys._getframe(1)), 6)
    return [(frame, frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]
