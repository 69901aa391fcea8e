"""Draws curves, with the laws and the references beside them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from halocline_tools.plotting.sheets import Array, Chart, Curve, Overlay
from halocline_tools.plotting.sizes import CHART_SIZE
from halocline_tools.plotting.thinning import outline
from halocline_tools.plotting.ticks import fix_ticks, space_out_x_ticks
from halocline_tools.style import COLOURS

DASHES = ("--", ":", "-.")
MARKERS = "os^Dv"
# More points than this would run together, so they become a line.
MOST_MARKERS = 100
FEWEST_FOR_A_LINE = 5
MOST_LEGEND_ENTRIES = 16


def as_text(label: str) -> str:
    """A name of the user's is neither a formula nor, for its first underscore, hidden from the legend."""
    return label.replace("$", r"\$").lstrip("_")


def points(chart: Chart, line: Curve | Overlay) -> tuple[Array, Array]:
    return outline(line.x, line.y, np.log(line.x) if chart.log_x else line.x, strips=2 * CHART_SIZE[0])


def draw_curves(axes: Axes, chart: Chart) -> list[Line2D]:
    lines = []
    for n, curve in enumerate(chart.curves):
        style = (0, (3, 3)) if curve.dashed else ("-", *DASHES)[n // len(COLOURS) % (1 + len(DASHES))]
        marker = "o" if np.isfinite(curve.y).sum() < FEWEST_FOR_A_LINE else ""
        label = curve.label.lstrip("_") or ("Halocline" if chart.overlays else "")
        lines += axes.plot(*points(chart, curve), color=COLOURS[n % len(COLOURS)], ls=style, marker=marker, label=label)
    for n, law in enumerate(chart.laws):
        lines += axes.plot(law.x, law.y, color="0.5", linewidth=0.9, ls=(":", "-.")[n % 2], label=law.label, zorder=1)
    return lines


def reference_line(chart: Chart, overlay: Overlay, colour: str) -> Line2D:
    line = Line2D(*points(chart, overlay), color=colour, label=as_text(overlay.label), linewidth=1)
    if len(overlay.x) > MOST_MARKERS:
        line.set(linestyle=DASHES[overlay.reference % len(DASHES)])
    else:
        # They lie under the curves, which they would hide where they crowd.
        line.set(ls="none", marker=MARKERS[overlay.reference % len(MARKERS)], fillstyle="none", mew=0.7, zorder=1.5)
    return line


def draw_overlays(axes: Axes, chart: Chart) -> list[Line2D]:
    """Each takes the colour of its curve where it could belong to another. Returns one legend entry for each file."""
    is_ambiguous = sum(bool(curve.columns) for curve in chart.curves) > 1
    for overlay in chart.overlays:
        colour = COLOURS[overlay.curve % len(COLOURS)] if is_ambiguous else "black"
        axes.add_line(reference_line(chart, overlay, colour))
    return list({overlay.reference: reference_line(chart, overlay, "black") for overlay in chart.overlays}.values())


def set_limits(axes: Axes, chart: Chart) -> None:
    axes.update_datalim([(x, 1) for x in chart.span], updatey=False)
    axes.margins(x=0 if all(len(curve.x) >= FEWEST_FOR_A_LINE for curve in chart.curves) else 0.05)
    axes.autoscale_view()
    left, right = axes.get_xlim()
    if chart.log_x and right < 100 * left:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    low, high = axes.get_ylim()
    if chart.log_y and high < 100 * low:
        axes.set_ylim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
    # A held quantity would otherwise be magnified until its round-off filled the chart.
    elif high - low < 1e-6 * abs(high):
        axes.set_ylim(low - 0.05 * abs(low), high + 0.05 * abs(high))


def draw_chart(axes: Axes, chart: Chart) -> None:
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    # Without a height, matplotlib makes a slow search for one.
    axes.set_title(chart.title, y=1)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    if chart.log_y:
        axes.set_yscale("log")
    lines = draw_curves(axes, chart) + draw_overlays(axes, chart)
    set_limits(axes, chart)
    if not chart.log_x:
        space_out_x_ticks(axes, chart.whole_x)
    fix_ticks(axes.xaxis)
    fix_ticks(axes.yaxis)
    entries = [line for line in lines if not str(line.get_label()).startswith("_")]
    if 0 < len(entries) <= MOST_LEGEND_ENTRIES:
        axes.legend(handles=entries, loc="best", ncols=1 + (len(entries) > 5))
