"""Lays a reference over the charts that the names of its columns fit."""

from pathlib import Path

import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.reference import Block, blocks_of, is_heading, plain
from halocline_tools.plotting.sheets import Array, Chart, Columns, Overlay
from halocline_tools.plotting.table import read_table


def find(wanted: Columns, columns: dict[str, Array]) -> Array | None:
    return next((convert(columns[plain(name)]) for name, convert in wanted.items() if plain(name) in columns), None)


def names_that_fit(charts: list[Chart]) -> str:
    names: dict[str, dict[str, None]] = {}
    for chart in charts:
        fitting = names.setdefault(" or ".join(chart.x_columns), {})
        fitting |= dict.fromkeys(name for curve in chart.curves for name in curve.columns)
    return "".join(f"\n  {coordinate}, with any of: {', '.join(values)}" for coordinate, values in names.items())


def label_of(path: Path, paths: list[Path]) -> str:
    """A run's own files all have the same names, so those go by the run's."""
    whole = path.absolute()
    run = next((folder.stem for folder in whole.parents[:2] if (folder / "case.toml").exists()), None)
    if run and path.stem.startswith(("history", "profiles_wall")):
        return run
    return str(path) if sum(other.stem == path.stem for other in paths) > 1 else path.stem


def overlay(charts: list[Chart], blocks: list[Block], reference: int, label: str) -> bool:
    """Whether anything fitted."""
    fitted = False
    for chart, block in ((chart, block) for chart in charts for block in blocks):
        x = find(chart.x_columns, block.coordinates)
        for n, curve in enumerate(chart.curves):
            if x is not None and (y := find(curve.columns, block.values)) is not None:
                known = np.isfinite(x) & np.isfinite(y) & ~((x <= 0) & chart.log_x) & ~((y <= 0) & chart.log_y)
                if known.any():
                    order = np.argsort(x[known], kind="stable")
                    chart.overlays.append(Overlay(reference, label, n, x[known][order], y[known][order]))
                    fitted = True
    return fitted


def compare(charts: list[Chart], paths: list[Path]) -> None:
    for reference, path in enumerate(paths):
        table = read_table(path, is_heading)
        if not overlay(charts, blocks_of(table), reference, label_of(path, paths)):
            found = ", ".join(name for name, _ in table)
            fitting = f"These would:{names_that_fit(charts)}" if charts else "It has no curves to compare with."
            raise InputError(f"the columns of {path} ({found}) fit no plot of this run. {fitting}")
