"""Says where and when a file's values hold."""

import numpy as np

from halocline_tools.plotting.fields import Fields


def coordinate(fields: Fields, axis: str, value: float) -> str:
    is_zero = abs(value) < 1e-9 * np.ptp(fields.edges[axis])
    return f"${axis}$ = {0 if is_zero else value:.4g}".replace("= -", "= \N{MINUS SIGN}")


def position(fields: Fields, cells: dict[str, int]) -> list[str]:
    """Where `Fields.read` reads."""
    fixed = [axis for axis in sorted(fields.centres) if axis in cells or axis not in fields.axes]
    return [coordinate(fields, axis, fields.centres[axis][cells.get(axis, 0)]) for axis in fixed]


def moment(fields: Fields) -> str:
    known = fields.attributes
    if "samples" in known:
        return f"{known['samples']:.0f} samples over $t$ = {known['start']:.5g} to {known['end']:.5g}"
    if fields.is_steady:
        return f"iteration {known['step']:.0f}"
    return f"$t$ = {known['time']:.5g}"


def where_and_when(fields: Fields, cells: dict[str, int]) -> str:
    return ", ".join([*position(fields, cells), moment(fields)])
