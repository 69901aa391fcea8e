"""Every file of a slice's series on one scale, to make a film of."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from halocline_tools.plotting.planes import plane_sheet
from halocline_tools.plotting.run import Run, Series
from halocline_tools.plotting.sheets import Film, Image, Sheet

# Enough to repay the making of a figure, and few enough to share a series among the cores.
FRAMES_PER_FILM = 24


def frames(run: Run, name: str, series: Series) -> Iterator[Sheet[Image]]:
    for path in series.values():
        fields = run.open(path)
        if len(fields.axes) == 2:
            yield plane_sheet(f"{name}/{path.stem}", fields, fields.variables, {})


def hull(a: tuple[float, float], b: tuple[float, float]) -> tuple[float, float]:
    return min(a[0], b[0]), max(a[1], b[1])


def contents_of(sheet: Sheet[Image]) -> list[tuple[str, ...]]:
    return [(image.name, *image.edges) for image in sheet.panels]


def films(run: Run, name: str, series: Series) -> Iterator[Film]:
    """Reads the series twice, as it need not fit in memory. A resumed run may have changed its variables or plane."""
    widest: dict[str, Image] = {}
    longest_title = ""
    for sheet in frames(run, name, series):
        longest_title = max(longest_title, sheet.title, key=len)
        for image in sheet.panels:
            known = widest.setdefault(image.name, image)
            known.limits, known.extremes = hull(known.limits, image.limits), hull(known.extremes, image.extremes)
    for _, alike in itertools.groupby(frames(run, name, series), contents_of):
        while part := list(itertools.islice(alike, FRAMES_PER_FILM)):
            panels = [
                replace(image, limits=widest[image.name].limits, extremes=widest[image.name].extremes)
                for image in part[0].panels
            ]
            yield Film(Sheet(name, longest_title, panels), part)
