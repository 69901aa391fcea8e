"""Places panels of a known size in a grid, with the room that their labels need.

matplotlib's constrained layout resizes the panels, so their ticks change and it measures every label several times.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halocline_tools.plotting.sheets import Array
from halocline_tools.style import DPI

# Pixels around each panel's labels, and around the title.
PADDING = 16


def margins(axes: Axes) -> Array:
    """Left, bottom, right and top."""
    outer = axes.get_tightbbox()
    assert outer
    return np.array(np.ceil(np.abs(np.subtract(outer.extents, axes.bbox.extents))) + PADDING)


def arrange(figure: Figure, columns: int, title: str) -> None:
    """Each panel fills the figure, which then grows to hold them all."""
    panels, size = figure.axes, np.round(figure.bbox.size)
    grid = np.zeros((-(-len(panels) // columns), columns, 4))
    grid.reshape(-1, 4)[: len(panels)] = [margins(axes) for axes in panels]
    left, _, right, _ = grid.max(axis=0).T
    _, bottom, _, top = grid.max(axis=1).T
    column_ends, row_ends = np.cumsum(left + size[0] + right), np.cumsum(top + size[1] + bottom)

    heading = figure.suptitle(title)
    heading_size = np.add(heading.get_window_extent().size, 2 * PADDING) if title else (0, 0)
    # Video encoders refuse odd sizes.
    whole = 2 * np.ceil([max(column_ends[-1], heading_size[0]) / 2, (row_ends[-1] + heading_size[1]) / 2])
    # The canvas rounds down.
    figure.set_size_inches(*(whole + 1e-6) / DPI)
    heading.set_y(1 - PADDING / whole[1])
    x = column_ends - right - size[0] + (whole[0] - column_ends[-1]) // 2
    y = row_ends[-1] - row_ends + bottom
    for n, axes in enumerate(panels):
        corner = np.array([x[n % columns], y[n // columns]])
        axes.set_position((*corner / whole, *size / whole))
