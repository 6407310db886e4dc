"""Pictures of results."""

from pathlib import Path

from matplotlib.figure import Figure

from farfifo.sim.cluster.result import Result


def plot_run(result: Result, path: Path) -> None:
    """Goodput and the deepest switch queue over time, in the format that the file's suffix names."""
    figure = Figure(figsize=(8, 5), layout="constrained")
    goodput, queue = figure.subplots(2, sharex=True)
    times = [sample.time_us / 1000 for sample in result.samples]
    goodput.plot(times, [sample.gbps for sample in result.samples], drawstyle="steps-pre")
    goodput.set(ylabel="goodput, Gbit/s", ylim=(0, None))
    queue.plot(times, [sample.queue_kb for sample in result.samples], drawstyle="steps-pre", color="C1")
    queue.set(xlabel="time, ms", ylabel="deepest queue, KB", ylim=(0, None), xlim=(0, None))
    figure.savefig(path)
