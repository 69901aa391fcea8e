"""history.csv, with a chart for each kind of result."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.sheets import Array, Chart, Columns, Curve, Sheet, named

LOGARITHMIC = ("max_divergence", "residual", "imbalance")
# They describe the step that led to a row, so step 0 has none.
OF_A_STEP = ("dt", "bulk_force")
LABELS = {"dt": "Time step", "max_divergence": "Largest divergence"}
OTHER_NAMES = {"kinetic_energy": ("energy", "Ek"), "dissipation": ("epsilon",)}


def whole_rows(lines: Iterable[str]) -> Iterator[str]:
    """Fills the empty cells. A row without a line end is still being written."""
    for line in lines:
        if line.endswith("\n"):
            yield line.replace(",,", ",nan,").replace(",,", ",nan,").replace(",\n", ",nan\n")


def read_history(path: Path) -> dict[str, Array]:
    if not path.exists():
        return {}
    with path.open(encoding="utf-8", errors="replace") as file:
        names, rows = file.readline().rstrip("\n").split(","), whole_rows(file)
        if not (first := next(rows, None)):
            return {}
        try:
            table = np.loadtxt(itertools.chain([first], rows), delimiter=",", ndmin=2)
            return dict(zip(names, np.ascontiguousarray(table.T), strict=True))
        except ValueError as error:
            raise InputError(f"cannot read {path}: {error}") from error


def place(column: str) -> tuple[str, str, str]:
    """The name and the label of the column's chart, and the label of its curve."""
    kind, *parts = column.split(".")
    if kind == "probes":
        return f"probes_{parts[-1]}", f"${parts[-1]}$ at the probes", parts[0]
    return kind, LABELS.get(kind, kind.replace("_", " ").capitalize()), ", along ".join(parts)


def after_a_step(values: Array) -> Array:
    """Another run's history has zeros at step 0. A later zero is a result."""
    return np.concatenate(([values[0] or np.nan], values[1:]))


def without_zeros(curves: list[Curve]) -> list[Curve]:
    """Insulated faces, and shear that symmetry forbids, would only crowd the legend."""
    sizes = [np.nanmax(np.abs(curve.y)) for curve in curves]
    return [curve for curve, size in zip(curves, sizes, strict=True) if size >= 1e-10 * max(sizes)]


def history_sheets(path: Path) -> list[Sheet[Chart]]:
    columns = read_history(path)
    if not columns:
        return []
    if not {"step", "time"} <= columns.keys():
        raise InputError(f"{path} is not a history: it has no step and time")
    step, time = columns.pop("step"), columns.pop("time")
    is_steady = "residual" in columns and not time.any()
    x, x_label, x_names = (step, "Iteration", ("step", "iteration")) if is_steady else (time, "$t$", ("time", "t"))

    charts: dict[str, Chart] = {}
    for column, values in columns.items():
        name, y_label, label = place(column)
        known = np.isfinite(values)
        if name in OF_A_STEP:
            known &= (step > 0) & (not is_steady)
        if name in LOGARITHMIC:
            known &= values > 0
        if known.any():
            chart = Chart(name, x_label, y_label, named(*x_names), [], span=(x[0], x[-1]))
            chart.log_y, chart.whole_x = name in LOGARITHMIC, is_steady
            names: Columns = {column: after_a_step} if name in OF_A_STEP else named(column, *OTHER_NAMES.get(name, ()))
            # Opposite faces often have the same values, and one would hide the other.
            curve = Curve(label, x, np.where(known, values, np.nan), names, dashed="_max" in column)
            charts.setdefault(name, chart).curves.append(curve)
    for chart in charts.values():
        chart.curves = without_zeros(chart.curves)
    # The physics comes before the checks on the method.
    panels = sorted(charts.values(), key=lambda chart: chart.name in ("dt", "max_divergence"))
    return [Sheet("history", "", panels)] if panels else []
