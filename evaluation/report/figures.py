"""Drawing a figure as SVG or PDF."""

import io
import textwrap
import threading
import warnings
from itertools import accumulate
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib import figure as canvas
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager

from evaluation.report.document import Figure, printable
from inference.text import width

INK, FAINT, LINE, ACCENT = "#1c1b29", "#5b5a70", "#dad9e6", "#5246c9"
LABEL_WIDTH = 34  # Characters.
# Matplotlib's own font has no Chinese, Japanese or Korean. It takes each glyph from the first
# of these that has it.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")
STYLE: dict[Any, Any] = {
    "font.family": [
        *(font for font in FONTS if font in fontManager.get_font_names()),
        "sans-serif",
    ],
    "font.size": 9,
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.usetex": False,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "ytick.left": False,
    "svg.fonttype": "none",  # Text stays text, and a browser finds a font for any script.
    "svg.hashsalt": "wizardlab",
    "pdf.fonttype": 42,  # Publishers refuse Type 3.
}
DRAWING = threading.Lock()  # Matplotlib's settings are global, and the console has threads.


def draw(figure: Figure, form: Literal["svg", "pdf"]) -> bytes:
    with DRAWING, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        if form == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        labels = [_label(mark.label) for mark in figure.marks]
        if any(width(text) > len(text) for text in [*labels, figure.axis]):
            matplotlib.rcParams["pdf.fonttype"] = 3  # Type 42 cannot hold most CJK fonts' outlines.
        pitch = 0.16 + 0.15 * max(label.count("\n") + 1 for label in labels)
        height = (0.95 if figure.bins else 0.65) + pitch * len(labels)
        page = canvas.Figure((8, height), layout="constrained")
        widths = [3, 2] if figure.bins else [1]
        panels = page.subplots(1, len(widths), width_ratios=widths, sharey=True, squeeze=False)[0]
        _intervals(panels[0], figure)
        panels[0].set_yticks(range(len(labels)), labels)
        panels[0].set_ylim(len(labels) - 0.5, -0.5)
        if figure.bins:
            _distributions(panels[1], figure)
        file = io.BytesIO()
        page.savefig(
            file, format=form, metadata={"Date" if form == "svg" else "CreationDate": None}
        )
    return file.getvalue()


def _intervals(axes: Axes, figure: Figure) -> None:
    if figure.reference is not None:
        axes.axvline(figure.reference, color=INK, linewidth=0.9)
    for row, mark in enumerate(figure.marks):
        colour = ACCENT if mark.strong else FAINT
        axes.plot([mark.low, mark.high], [row, row], color=colour, linewidth=2, clip_on=False)
        fill = colour if mark.strong else "white"
        axes.plot(mark.value, row, "o", color=colour, markerfacecolor=fill, clip_on=False)
        axes.annotate(
            f"{mark.value:z.{figure.digits}f}".replace("-", "−"),
            (1, row),
            xycoords=("axes fraction", "data"),
            xytext=(36, 0),
            textcoords="offset points",
            ha="right",
            va="center",
            color=INK if mark.strong else FAINT,  # A bold face would double a PDF's time.
        )
    # A line is drawn only where the rows above it are exactly the better tiers.
    labels = [mark.label for mark in figure.marks]
    for better in accumulate(figure.tiers[:-1]):
        if set(better) == set(labels[: len(better)]):
            axes.axhline(len(better) - 0.5, color=FAINT, linewidth=0.7, linestyle=(0, (4, 3)))
    if figure.limits:
        axes.set_xlim(*figure.limits)
        axes.set_xticks(np.linspace(*figure.limits, 6 if figure.limits.width % 5 == 0 else 5))
        if figure.limits.width + 1 == len(figure.bins):
            axes.set_xticks(np.linspace(*figure.limits, len(figure.bins)))
    axes.set_xlabel(_label(figure.axis, 50))
    axes.grid(axis="x", color=LINE, linewidth=0.6)
    axes.set_axisbelow(True)


def _distributions(axes: Axes, figure: Figure) -> None:
    counts = np.array([mark.counts for mark in figure.marks])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    starts = shares.cumsum(axis=1) - shares
    colours = matplotlib.colormaps["PuOr"](np.linspace(0.2, 0.88, len(figure.bins)))
    for column, (label, colour) in enumerate(zip(figure.bins, colours, strict=True)):
        rows = range(len(shares))
        axes.barh(rows, shares[:, column], 0.62, starts[:, column], color=colour, label=label)
    axes.set_xlim(0, 100)
    axes.set_xlabel("Share of ratings (%)")
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(figure.bins),
        frameon=False,
        fontsize=8,
        borderpad=0,
        borderaxespad=0.2,
        handlelength=0.8,
        handletextpad=0.25,
        columnspacing=0.6,
    )


def _label(text: str, room: int = LABEL_WIDTH) -> str:
    """A long pair breaks between its names. A long name loses its middle, as ends tell more."""
    text = printable(text)
    if len(text) <= room:
        return text
    lines = []
    for name in text.replace(" − ", "\n− ", 1).split("\n"):
        if len(name) > 2 * room:
            name = f"{name[: room - 1]}…{name[-room:]}"
        wrapped = textwrap.wrap(name, room)
        lines += wrapped if len(wrapped) <= 2 else [name[:room], name[room:]]
    return "\n".join(lines)
