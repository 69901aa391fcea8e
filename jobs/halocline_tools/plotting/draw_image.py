"""Draws a plane in the box's true coordinates."""

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import PcolorImage

from halocline_tools.plotting.sheets import Image
from halocline_tools.plotting.ticks import fix_ticks, space_out_x_ticks
from halocline_tools.plotting.variables import symbol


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


def show_values(axes: Axes, image: Image) -> None:
    (picture,) = axes.images
    assert isinstance(picture, PcolorImage)
    x, y = image.edges.values()
    picture.set_data(x, y, image.values)


def draw_colour_bar(axes: Axes, image: Image, low: float, high: float) -> None:
    thickness = (axes.bbox.height / axes.bbox.width) ** 0.6
    bar_axes = axes.inset_axes((1 + 0.03 * thickness, 0, 0.04 * thickness, 1))
    extend = ("neither", "min", "max", "both")[int(image.extremes[0] < low) + 2 * int(image.extremes[1] > high)]
    axes.figure.colorbar(axes.images[0], cax=bar_axes, extend=extend)
    bar_axes.tick_params(direction="out")
    bar_axes.yaxis.set_offset_position("left")
    bar_axes.set_title("", y=1)
    fix_ticks(bar_axes.yaxis)


def draw_image(axes: Axes, image: Image) -> None:
    (x_name, x), (y_name, y) = image.edges.items()
    name, low, high = colours(image)
    colour_map = matplotlib.colormaps[name].with_extremes(bad="0.75")
    # pcolormesh would draw each of a million cells as a polygon.
    extent = x[0], x[-1], y[0], y[-1]
    axes.add_image(PcolorImage(axes, x, y, image.values, cmap=colour_map, norm=Normalize(low, high), extent=extent))
    axes.set(xlabel=f"${x_name}$", xlim=extent[:2], ylim=extent[2:])
    axes.set_ylabel(f"${y_name}$", rotation=0, va="center", labelpad=8)
    # On a narrow image, the axes' factors are in the way. Elsewhere the slow search for the title's height is spared.
    is_narrow = axes.bbox.height > 2 * axes.bbox.width
    axes.set_title(symbol(image.name), fontsize="large", y=None if is_narrow else 1)
    axes.tick_params(direction="out", top=False, right=False)
    space_out_x_ticks(axes)
    fix_ticks(axes.xaxis)
    fix_ticks(axes.yaxis)
    if is_narrow and axes.xaxis.get_major_formatter().get_offset():
        axes.xaxis.labelpad = 16
    draw_colour_bar(axes, image, low, high)
