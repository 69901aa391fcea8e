"""Every file of a slice's series on one scale, to make a film of."""

from collections.abc import Iterator

from halocline_tools.plotting.planes import plane_sheet
from halocline_tools.plotting.run import Run, Series
from halocline_tools.plotting.sheets import Image, Sheet


def frames(run: Run, name: str, series: Series) -> Iterator[Sheet[Image]]:
    for path in series.values():
        fields = run.open(path)
        if len(fields.axes) == 2:
            yield plane_sheet(f"{name}/{path.stem}", fields, fields.variables, {})


def frame_sheets(run: Run, name: str, series: Series) -> Iterator[Sheet[Image]]:
    """Reads the series twice, as it need not fit in memory."""
    limits: dict[str, tuple[float, float]] = {}
    for sheet in frames(run, name, series):
        for image in sheet.panels:
            low, high = limits.get(image.name, image.limits)
            limits[image.name] = min(low, image.limits[0]), max(high, image.limits[1])
    for sheet in frames(run, name, series):
        for image in sheet.panels:
            image.limits = limits[image.name]
        yield sheet
