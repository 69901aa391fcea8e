"""Chooses the sheets that a run's files can fill."""

from collections.abc import Iterator

from halocline_tools.errors import InputError
from halocline_tools.plotting.channel import wall_layers
from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.history import history_sheets
from halocline_tools.plotting.planes import Plane, plane_sheets
from halocline_tools.plotting.profiles import profile_sheets
from halocline_tools.plotting.run import Run, Series
from halocline_tools.plotting.sheets import Chart, Image, Sheet
from halocline_tools.plotting.spectra import spectrum_sheets
from halocline_tools.plotting.titles import moment
from halocline_tools.plotting.wall_units import wall_sheets


def starting_with(prefix: str, statistics: Fields) -> list[str]:
    return [variable for variable in statistics.variables if variable.startswith(prefix)]


class Contents:
    """The snapshot and the slices are the newest, or those of `step`, whose number then joins their names."""

    def __init__(self, run: Run, step: int | None, planes: list[Plane]) -> None:
        self.run, self.step, self.planes = run, step, planes
        self.tag = "" if step is None else f"_{step:08d}"
        self.snapshot = self._pick(run.snapshots)
        self.slices = {name: fields for name, series in run.slices.items() if (fields := self._pick(series))}
        if step is not None and not (self.snapshot or self.slices):
            steps = run.snapshots or {step: path for series in run.slices.values() for step, path in series.items()}
            nearest = sorted(sorted(steps, key=lambda other: abs(other - step))[:10])
            raise InputError(f"nothing was written at step {step}; the nearest are: {str(nearest)[1:-1] or 'none'}")
        self._check_planes()

    def _pick(self, series: Series) -> Fields | None:
        step = max(series, default=0) if self.step is None else self.step
        return self.run.open(series[step]) if step in series else None

    def _check_planes(self) -> None:
        boxes = [fields for fields in (self.snapshot, self.run.statistics) if fields and len(fields.axes) == 3]
        for plane in self.planes:
            if not boxes:
                raise InputError(f"--plane {plane.name} needs a 3-D snapshot, which {self.run.folder} does not have")
            plane.cell(boxes[0])

    def chart_sheets(self) -> list[Sheet[Chart]]:
        sheets = history_sheets(self.run.history)
        if snapshot := self.snapshot:
            walled = [axis for axis in snapshot.axes if axis not in self.run.periodic_axes()]
            sheets += profile_sheets(f"profiles{self.tag}", snapshot, walled, snapshot.variables)
        for name, fields in self.slices.items():
            if len(fields.axes) == 1:
                sheets += profile_sheets(f"slices_{name}{self.tag}", fields, fields.axes, fields.variables)
        if statistics := self.run.statistics:
            # With more axes, the covariances have planes of their own.
            variables = statistics.variables if len(statistics.axes) == 1 else starting_with("mean_", statistics)
            sheets += profile_sheets("profiles_mean", statistics, statistics.axes, variables)
            layers = wall_layers(statistics)
            sheets += wall_sheets(layers, moment(statistics)) + spectrum_sheets(statistics, layers)
        return sheets

    def image_sheets(self) -> Iterator[Sheet[Image]]:
        for name, fields in self.slices.items():
            yield from plane_sheets(f"slices_{name}{self.tag}", fields, fields.variables, [])
        if statistics := self.run.statistics:
            yield from plane_sheets("means", statistics, starting_with("mean_", statistics), self.planes)
            yield from plane_sheets("covariances", statistics, starting_with("cov_", statistics), self.planes)
        # Last, so that nothing waits for the reading of a large one.
        if snapshot := self.snapshot:
            yield from plane_sheets(f"fields{self.tag}", snapshot, snapshot.variables, self.planes)
