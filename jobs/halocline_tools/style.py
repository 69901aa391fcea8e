"""The look that all figures share. They are drawn without pyplot, so no display is needed."""

from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")

STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 11,
    "axes.titlesize": 11,
    "figure.titlesize": 11,
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.75,
    "figure.constrained_layout.w_pad": 0.08,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 4),
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
    "savefig.dpi": 200,
}


def new_figure(panels: int, columns: int = 2, size: tuple[float, float] = (3.8, 3.0)) -> tuple[Figure, list[Axes]]:
    """A figure with that many panels in rows of at most `columns`, each of `size` inches."""
    matplotlib.style.use(STYLE)
    columns = min(columns, panels)
    rows = -(-panels // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(panels)]


def save(figure: Figure, path: Path) -> None:
    """Writes the figure, and tells the user where."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, bbox_inches="tight")
    print(path)
