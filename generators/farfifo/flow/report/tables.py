"""Area and timing as tables for the terminal."""

from collections.abc import Iterable, Mapping

from rich import box
from rich.markup import escape
from rich.table import Column, Table

from farfifo.flow.report.area import Area
from farfifo.flow.report.paths import TimingPath


def area_table(title: str, families: Mapping[str, Mapping[str, Area]]) -> Table:
    """A row for each stage and their total, with a group of columns for each family."""
    table = Table("stage", title=title, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for family in families:
        for heading in (f"{family}\nLUTs", "as\nRAM", "FFs", "36 Kb\nRAMs"):
            table.add_column(heading, justify="right")
    for stage in dict.fromkeys(stage for areas in families.values() for stage in areas):
        table.add_row(stage, *_figures(areas.get(stage, Area()) for areas in families.values()))
    totals = {family: sum(areas.values(), Area()) for family, areas in families.items()}
    table.add_row("total", *_figures(totals.values()), style="bold")
    table.caption = ", ".join(f"{f}: {t.multipliers} multipliers" for f, t in totals.items() if t.multipliers)
    return table


def _figures(areas: Iterable[Area]) -> list[str]:
    return [f"{n:,g}" for a in areas for n in (a.luts, a.memory_luts, a.flip_flops, a.block_rams)]


def path_table(paths: Iterable[TimingPath]) -> Table:
    """A row for each path. A hop is a routed net: one more than the levels of logic."""
    figures = (Column(heading, justify="right") for heading in ("MHz", "ns", "routing", "hops"))
    table = Table(*figures, "clock", Column("path", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False)
    for path in paths:
        route = " > ".join([path.start, *path.through, f"{path.end} ({path.pin})"])
        times = f"{1000 / path.ns:.0f}", f"{path.ns:.2f}", f"{path.routing_ns:.2f}"
        table.add_row(*times, str(path.hops), path.clock, escape(route))
    return table
