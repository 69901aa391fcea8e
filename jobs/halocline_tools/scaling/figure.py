"""The results as scaling.png."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator, PercentFormatter

from halocline_tools.scaling.captions import caption, title
from halocline_tools.scaling.comparison import NO_MEASURE, Result
from halocline_tools.scaling.points import Point
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.timing import PARTS
from halocline_tools.style import COLOURS, DPI, use_style

PART_COLOURS = dict(zip(PARTS, (COLOURS[n] for n in (0, 5, 2, 1, 3)), strict=True))
GREY = "0.45"
HATCHED: dict[str, Any] = {"fill": False, "hatch": "////", "edgecolor": "black", "linewidth": 0}


def draw(study: Study, points: list[Point], results: list[Result], path: Path) -> None:
    use_style()
    figure = Figure(figsize=(8.4, 6.2), dpi=DPI, layout=ConstrainedLayoutEngine(w_pad=0.08))
    panels = [figure.add_subplot(2, 2, n + 1) for n in range(4)]
    time, speedup, efficiency, split = panels
    step = "iteration" if study.case.is_steady else "step"
    time.set_ylabel(f"Time per {step} (ms)")
    speedup.set_ylabel("Scaled speed-up" if study.method.scaling == "weak" else "Speed-up")
    efficiency.set_ylabel("Parallel efficiency")
    split.set_ylabel(f"Share of the time per {step}")
    for axes in panels:
        axes.set_xlabel("Ranks")
    for axes in (time, speedup, efficiency):
        set_rank_axis(axes, [result.ranks for result in results] or study.sizes)
    for axes in (efficiency, split):
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    if results:
        draw_curve(time, results, lambda _, seconds: 1e3 * seconds)
        draw_curve(speedup, results, Result.speedup)
        draw_curve(efficiency, results, Result.efficiency)
        set_log_values(speedup)
        if study.method.scaling == "strong":
            set_log_values(time)
        else:
            start_at_zero(time)
            time.ticklabel_format(axis="y", useMathText=True)
        start_at_zero(efficiency)
        speedup.legend()
    draw_split(split, points, results)
    # A dollar sign in a name would start a formula.
    figure.suptitle(title(study, results), parse_math=False)
    figure.supxlabel(caption(study, points, results), fontsize=9, x=0.01, ha="left", parse_math=False)
    figure.savefig(path, bbox_inches="tight")
    print(path)


def draw_curve(axes: Axes, results: list[Result], value: Callable[[Result, float], float]) -> None:
    """`value` turns a result's seconds per step into the quantity drawn."""
    ideal = [value(result, result.ideal_seconds) for result in results]
    axes.plot([result.ranks for result in results], ideal, "k--", linewidth=0.8, label="ideal")
    for flawed, style in ((False, "o-"), (True, "x")):
        chosen = [result for result in results if bool(result.flaws) == flawed]
        if not chosen:
            continue
        middle = np.array([value(result, result.timing.seconds) for result in chosen])
        repeats = [[value(result, seconds) for seconds in result.timing.repeats] for result in chosen]
        axes.errorbar(
            [result.ranks for result in chosen],
            middle,
            np.abs([middle - [min(values) for values in repeats], [max(values) for values in repeats] - middle]),
            fmt=style,
            color=GREY if flawed else COLOURS[0],
            markersize=7 if flawed else 4,
            capsize=2,
            elinewidth=0.8,
            label=NO_MEASURE if flawed else "measured",
        )


def draw_split(axes: Axes, points: list[Point], results: list[Result]) -> None:
    places = {point.ranks: n for n, point in enumerate(points)}
    for result in results:
        shares = np.array([result.timing.shares[part] for part in PARTS])
        place = places[result.ranks]
        axes.bar(place, shares, 0.7, shares.cumsum() - shares, color=list(PART_COLOURS.values()))
        if result.flaws:
            axes.bar(place, 1, 0.7, **HATCHED)
    for point in points:
        if not point.timing:
            axes.text(places[point.ranks], 0.5, point.status, rotation=90, ha="center", va="center", color=GREY)
    axes.set_xticks(range(len(points)), [str(point.ranks) for point in points])
    axes.set(xlim=(-0.6, len(points) - 0.4), ylim=(0, 1))
    axes.tick_params(top=False, bottom=False)
    keys = [Patch(color=colour, label=part.replace("_", " ")) for part, colour in PART_COLOURS.items()]
    if any(result.flaws for result in results):
        keys.append(Patch(label=NO_MEASURE, **HATCHED))
    axes.legend(handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, handlelength=1, columnspacing=0.9)


def set_rank_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, [str(ranks) for ranks in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(sizes[0] / 1.25, sizes[-1] * 1.25)


def set_log_values(axes: Axes) -> None:
    """With plain numbers for labels, and enough of them where the range is short."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 8 * low else MaxNLocator(5))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


def start_at_zero(axes: Axes) -> None:
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
