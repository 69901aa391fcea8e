"""Finds what a run's folder holds. Any part may be missing, since the run may be going on or have been killed."""

import tomllib
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.plotting.fields import Fields, open_hdf5
from halocline_tools.plotting.sheets import Array

# Files by their step, in rising order.
Series = dict[int, Path]


def series_in(folder: Path) -> Series:
    return dict(sorted((int(path.stem), path) for path in folder.glob("*.h5") if path.stem.isdecimal()))


class Run:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder; give the one that halocline run wrote, such as cavity.out")
        self.folder = folder
        self.history = folder / "history.csv"
        self.snapshots = series_in(folder / "fields")
        self.slices = {path.name: series for path in sorted(folder.glob("slices/*")) if (series := series_in(path))}
        self.grid = self._grid()
        self.statistics = self.open(path) if (path := folder / "statistics.h5").exists() else None

    def open(self, path: Path) -> Fields:
        return Fields(path, self.grid)

    def periodic_axes(self) -> list[str]:
        path = self.folder / "case.toml"
        try:
            boundary = tomllib.loads(path.read_text("utf-8")).get("boundary", {}) if path.exists() else {}
        except ValueError as error:
            raise InputError(f"cannot read {path}: {error}") from error
        return [face[0] for face, condition in boundary.items() if str(condition).lower() == "periodic"]

    def _grid(self) -> dict[str, Array]:
        if not (path := self.folder / "grid.h5").exists():
            return {}
        with open_hdf5(path) as file:
            return {axis: file[f"{axis}_edges"][:] for axis in "xyz" if f"{axis}_edges" in file}
