"""The performance page's plots of the sweep."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from performance_data import Card, Case


def scatter(card: Card, label: str, height: Callable[[Case, str], float]) -> Figure:
    """One panel for each precision, with a point for each right result."""
    cases = card.suite("sweep")
    precisions = sorted({case.numbers for case in cases})
    figure = Figure(figsize=(11, 3.6 * len(precisions)), layout="constrained")
    for row, numbers in enumerate(precisions, 1):
        axes = figure.add_subplot(len(precisions), 1, row)
        shown = [case for case in cases if case.numbers == numbers]
        for number, library in enumerate(card.libraries):
            right = [case for case in shown if library in case.floors]
            lengths, heights = [case.shape[0] for case in right], [height(case, library) for case in right]
            size = 4 if len(shown) > 1000 else 12
            axes.scatter(lengths, heights, size, f"C{number}", label=library, linewidths=0, zorder=9 - number)
        axes.set(title=numbers, xlabel="length", ylabel=label, xlim=(0, 4128))
        axes.grid(alpha=0.3)
    return figure


def with_legends(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, markerscale=2)
    return figure


def bandwidth(card: Card) -> Figure:
    figure = scatter(card, "GB/s, one read and one write", lambda case, library: card.copy_rate / case.floors[library])
    for axes in figure.axes:
        axes.axhline(card.copy_rate, color="black", linestyle="--", linewidth=1, label="copy")
        axes.set_ylim(0, 1.05 * max(card.copy_rate, axes.dataLim.y1))
    return with_legends(figure)


def accuracy(card: Card) -> Figure:
    least = 0.25  # the shortest lengths can be exact, which a logarithmic axis cannot show
    figure = scatter(card, "relative L2 error, in roundoffs", lambda case, library: max(case.errors[library], least))
    for axes in figure.axes:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    return with_legends(figure)


def write_plots(card: Card, folder: Path) -> None:
    for name, draw in {"bandwidth.png": bandwidth, "accuracy.png": accuracy}.items():
        (folder / name).unlink(missing_ok=True)
        if card.suite("sweep"):
            draw(card).savefig(folder / name, dpi=110)
