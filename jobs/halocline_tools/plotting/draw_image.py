"""Draws a plane in the box's true coordinates."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from halocline_tools.plotting.sheets import Image
from halocline_tools.plotting.ticks import RoomyTicks
from halocline_tools.plotting.variables import symbol

# A box more slender than this is widened, to show its inside.
MOST_SLENDER = 12


def height_over_width(image: Image) -> float:
    width, height = map(np.ptp, image.edges.values())
    return float(np.clip(height / width, 1 / MOST_SLENDER, MOST_SLENDER))


def colours(image: Image) -> tuple[str, float, float]:
    """White is zero where a variable has both signs. The zero of a temperature means nothing."""
    low, high = image.limits
    size = max(abs(low), abs(high))
    if high - low <= 1e-6 * size:
        low, high = low - (0.05 * size or 1), high + (0.05 * size or 1)
    if image.name in ("T", "mean_T"):
        return "inferno", low, high
    if min(-low, high) > 0.02 * (high - low):
        return "RdBu_r", -max(-low, high), max(-low, high)
    return "viridis", low, high


def draw_image(axes: Axes, image: Image) -> None:
    (x_name, x), (y_name, y) = image.edges.items()
    name, low, high = colours(image)
    colour_map = matplotlib.colormaps[name].with_extremes(bad="0.75")
    values = np.ma.masked_invalid(image.values)
    # pcolormesh would draw each of a million cells as a polygon.
    picture = axes.pcolorfast(x, y, values, cmap=colour_map, norm=Normalize(low, high))
    shape = height_over_width(image)
    axes.set(xlabel=f"${x_name}$", box_aspect=shape)
    axes.xaxis.set_major_locator(RoomyTicks(axes))
    axes.set_ylabel(f"${y_name}$", rotation=0, va="center", labelpad=8)
    axes.set_title(symbol(image.name), fontsize="large")
    axes.tick_params(direction="out", top=False, right=False)

    is_clipped = bool((image.values < low).any()), bool((image.values > high).any())
    extend = ("neither", "min", "max", "both")[is_clipped[0] + 2 * is_clipped[1]]
    bar_axes = axes.inset_axes((1 + 0.03 * shape**0.6, 0, 0.04 * shape**0.6, 1))
    axes.figure.colorbar(picture, cax=bar_axes, extend=extend)
    bar_axes.tick_params(direction="out")
    bar_axes.yaxis.set_offset_position("left")
