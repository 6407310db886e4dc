"""`farfifo prove`: the formal proofs."""

from pathlib import Path
from typing import Annotated

import typer

from farfifo.errors import UserError


def prove(
    names: Annotated[list[str] | None, typer.Argument(help="Which proofs. Default: all.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="For logs and traces.")] = Path(
        "build/formal"
    ),
    timeout: Annotated[int, typer.Option(min=1, help="Seconds for each task.")] = 1800,
) -> None:
    """Prove properties of the emitted Verilog. Each proof's covers must be reached and its broken twin must fail."""
    from farfifo.formal import runner
    from farfifo.formal.proofs import PROOFS

    if unknown := [name for name in names or [] if name not in PROOFS]:
        raise UserError(f"there is no proof {unknown[0]!r}; there are {', '.join(PROOFS)}")
    failed = []
    for name in names or PROOFS:
        for outcome in runner.prove(PROOFS[name], output / name, timeout):
            verdict = "ok    " if outcome.passed else "FAILED"
            typer.echo(f"{verdict} {outcome.seconds:5.0f} s  {name}: {outcome.task} {outcome.detail}")
            failed += [] if outcome.passed else [name]
    if failed:
        raise UserError(f"not proved: {', '.join(dict.fromkeys(failed))}")
