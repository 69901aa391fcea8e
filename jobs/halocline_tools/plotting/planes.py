"""Variables on planes."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.sheets import Array, Image, Sheet

# A plane normal to x has one value in every row of a field, so the disk delivers nearly all of the file for it.
MOST_CELLS_FOR_X_PLANE = 2**26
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


def colour_limits(variable: str, values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    if finite.size == 0:
        return 0, 0
    clipped = 1 if variable.split("_")[0] in PEAKED else 0
    low, high = np.percentile(finite, [clipped, 100 - clipped])
    return (low, high) if low < high else (finite.min(), finite.max())


def plane_sheet(name: str, fields: Fields, variables: list[str], cells: dict[str, int]) -> Sheet[Image]:
    edges = {axis: fields.edges[axis] for axis in fields.axes if axis not in cells}
    planes = {variable: fields.read(variable, cells) for variable in variables}
    images = [Image(variable, edges, values, colour_limits(variable, values)) for variable, values in planes.items()]
    return Sheet(name, ", ".join([*fields.position(cells), fields.moment()]), images)


def middle_planes(fields: Fields) -> list[Plane]:
    if math.prod(fields.shape) <= MOST_CELLS_FOR_X_PLANE:
        return [Plane(axis) for axis in "zyx"]
    print(f"{fields.file.filename} is large, so its slow plane normal to x is left to --plane x.", file=sys.stderr)
    return [Plane(axis) for axis in "zy"]


def plane_sheets(name: str, fields: Fields, variables: list[str], planes: list[Plane]) -> Iterator[Sheet[Image]]:
    """One at a time, so that the memory holds one plane of each variable."""
    if not variables:
        return
    if len(fields.axes) == 2:
        yield plane_sheet(name, fields, variables, {})
    elif len(fields.axes) == 3:
        for plane in planes or middle_planes(fields):
            yield plane_sheet(f"{name}_{plane.name}", fields, variables, {plane.normal: plane.cell(fields)})
