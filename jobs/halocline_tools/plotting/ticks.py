"""Chooses an axis's ticks once. matplotlib would choose and typeset them anew whenever it measures or draws."""

import re

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullFormatter

from halocline_tools.style import DPI

# In units of the font's size.
CHARACTER_WIDTH = 0.5
LEAST_GAP = 0.75


def space_out_x_ticks(axes: Axes, whole: bool = False) -> None:
    """matplotlib allows every label the same width, so that those such as -0.015 run together."""
    width = 72 * axes.bbox.width / DPI / matplotlib.rcParams["font.size"]
    left, right = axes.get_xlim()
    for intervals in range(max(1, min(axes.xaxis.get_tick_space(), 9)), 0, -1):
        locator = MaxNLocator(intervals, steps=[1, 2, 2.5, 5, 10], integer=whole)
        ticks = locator.tick_values(left, right)
        characters = max(map(len, axes.xaxis.get_major_formatter().format_ticks(list(ticks))))
        if width * (ticks[1] - ticks[0]) >= (CHARACTER_WIDTH * characters + LEAST_GAP) * (right - left):
            break
    axes.xaxis.set_major_locator(locator)


def fix_ticks(axis: Axis) -> None:
    """Keeps those in view. Of a linear axis's text only the common factor is a formula, since each is slow to parse."""
    major, minor = np.array(axis.get_majorticklocs()), np.array(axis.get_minorticklocs())
    scale = axis.get_transform().transform
    low, high = scale(axis.get_view_interval())
    major_shown, minor_shown = (abs(2 * scale(at) - low - high) <= (1 + 1e-9) * (high - low) for at in (major, minor))

    chosen = axis.get_major_formatter()
    fixed = FixedFormatter(np.array(chosen.format_ticks(list(major)))[major_shown].tolist())
    fixed.set_offset_string(re.sub("1e(.+)", r"$\\times 10^{\1}$", chosen.get_offset()))
    axis.set_major_locator(FixedLocator(major[major_shown].tolist()))
    axis.set_minor_locator(FixedLocator(minor[minor_shown].tolist()))
    axis.set(major_formatter=fixed, minor_formatter=NullFormatter(), remove_overlapping_locs=False)
