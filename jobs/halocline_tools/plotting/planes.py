"""Variables on planes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.sheets import Array, Image, Sheet
from halocline_tools.plotting.sizes import image_size
from halocline_tools.plotting.thinning import cells_shown
from halocline_tools.plotting.titles import where_and_when

# These peak in a corner or a few vortices, which would leave the rest of the picture one colour.
PEAKED = ("p", "vorticity", "Q")


@dataclass
class Plane:
    normal: str
    position: float | None = None

    @property
    def name(self) -> str:
        return self.normal + ("" if self.position is None else f"={self.position:g}")

    def cell(self, fields: Fields) -> int:
        if self.position is None:
            return fields.cell_at(self.normal, fields.middle(self.normal))
        low, high = fields.edges[self.normal][[0, -1]]
        # A position such as 2 pi is typed with few digits.
        if not abs(self.position - (low + high) / 2) <= 0.501 * (high - low):
            raise InputError(f"--plane {self.name} is outside the box, where {self.normal} is {low:g} to {high:g}")
        return fields.cell_at(self.normal, self.position)


def image_of(variable: str, edges: dict[str, Array], values: Array) -> Image:
    finite = values[np.isfinite(values)]
    limits = extremes = (finite.min(), finite.max()) if finite.size else (0, 0)
    if finite.size and variable.split("_")[0] in PEAKED:
        low, high = np.percentile(finite, [1, 99])
        limits = (low, high) if low < high else extremes
    return Image(variable, edges, values, limits, extremes)


def plane_sheet(name: str, fields: Fields, variables: list[str], cells: dict[str, int]) -> Sheet[Image]:
    edges = {axis: fields.edges[axis] for axis in fields.axes if axis not in cells}
    shown = {}
    for axis, pixels in zip(edges, image_size(edges), strict=True):
        shown[axis], edges[axis] = cells_shown(edges[axis], pixels)
    images = [image_of(variable, edges, fields.read_plane(variable, cells, shown)) for variable in variables]
    return Sheet(name, where_and_when(fields, cells), images)


def plane_sheets(name: str, fields: Fields, variables: list[str], planes: list[Plane]) -> Iterator[Sheet[Image]]:
    """One at a time, so that the memory holds one plane of each variable."""
    if not variables:
        return
    if len(fields.axes) == 2:
        yield plane_sheet(name, fields, variables, {})
    elif len(fields.axes) == 3:
        # That normal to x comes last: it has a value in every row of the file, so it is the slowest to read.
        for plane in planes or map(Plane, "zyx"):
            yield plane_sheet(f"{name}_{plane.name}", fields, variables, {plane.normal: plane.cell(fields)})
