"""Area and timing as tables for the terminal."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from rich import box
from rich.markup import escape
from rich.table import Column, Table

from farfifo.flow.report.area import Area
from farfifo.flow.report.paths import TimingPath


def area_table(title: str, families: Mapping[str, Mapping[str, Area]]) -> Table:
    """The stages as a tree, each with those inside it counted in, and a group of columns for each family."""
    table = Table("stage", title=title, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for family in families:
        for heading in (f"{family}\nLUTs", "FFs", "36 Kb\nRAMs"):
            table.add_column(heading, justify="right", no_wrap=True)
    stages = [_row(stage) for areas in families.values() for stage in areas]
    for row in sorted({*stages, *(parent for stage in stages for parent in stage.parents[:-1])}):
        inside = (
            sum((area for stage, area in areas.items() if _row(stage).is_relative_to(row)), Area())
            for areas in families.values()
        )
        table.add_row(" " * (len(row.parts) - 1) + row.name, *_figures(inside))
    totals = {family: sum(areas.values(), Area()) for family, areas in families.items()}
    table.add_row("total", *_figures(totals.values()), style="bold")
    table.add_row("LUTs as RAM", *(cell for t in totals.values() for cell in (f"{t.memory_luts:,}", "", "")))
    table.caption = ", ".join(f"{f}: {t.multipliers} multipliers" for f, t in totals.items() if t.multipliers)
    return table


def _row(stage: str) -> PurePosixPath:
    """Numbered instances of one block share a row."""
    return PurePosixPath(re.sub(r"\d+(?=/|$)", "", stage))


def _figures(areas: Iterable[Area]) -> list[str]:
    return [f"{figure:,g}" for area in areas for figure in (area.luts, area.flip_flops, area.block_rams)]


def path_table(paths: Iterable[TimingPath]) -> Table:
    """A row for each path. A hop is a routed net: one more than the levels of logic."""
    figures = (Column(heading, justify="right") for heading in ("MHz", "ns", "routing", "hops"))
    table = Table(*figures, "clock", Column("path", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False)
    for path in paths:
        route = " > ".join([path.start, *path.through, f"{path.end} ({path.pin})"])
        times = f"{1000 / path.ns:.0f}", f"{path.ns:.2f}", f"{path.routing_ns:.2f}"
        table.add_row(*times, str(path.hops), path.clock, escape(route))
    return table
