"""Places the ticks of a linear horizontal axis."""

import re
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

# In units of the font's size.
CHARACTER_WIDTH = 0.5
LEAST_GAP = 0.75


class RoomyTicks(MaxNLocator):
    """matplotlib allows every label the same width, so that those such as -0.015 run together."""

    def __init__(self, axes: Axes, whole: bool = False) -> None:
        super().__init__(steps=[1, 2, 2.5, 5, 10], integer=whole)
        self.axes = axes

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        width = 72 * self.axes.bbox.width / self.axes.figure.dpi / matplotlib.rcParams["font.size"]
        for intervals in range(max(1, min(self.axes.xaxis.get_tick_space(), 9)), 0, -1):
            self.set_params(nbins=intervals)
            ticks = super().tick_values(vmin, vmax)
            labels = self.axes.xaxis.get_major_formatter().format_ticks(list(ticks))
            characters = max(len(re.findall("[0-9.\N{MINUS SIGN}]", label)) for label in labels)
            if width * (ticks[1] - ticks[0]) >= (CHARACTER_WIDTH * characters + LEAST_GAP) * (vmax - vmin):
                break
        return ticks
