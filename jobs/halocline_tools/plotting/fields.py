"""Reads planes, lines and points from a snapshot, a slice or the statistics, and never a whole field."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np

from halocline_tools.errors import InputError
from halocline_tools.plotting.sheets import Array, Indices
from halocline_tools.plotting.variables import in_order

SCALES = ("x", "y", "z", "kx", "ky", "kz")


def open_hdf5(path: Path) -> h5py.File:
    try:
        # The solver never writes to a file that has its final name, and many parallel file systems cannot lock.
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from error


def edges_between(centres: Array) -> Array:
    """A close guess, for runs that have no grid.h5."""
    padded = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    return (padded[:-1] + padded[1:]) / 2


class Fields:
    def __init__(self, path: Path, grid: dict[str, Array]) -> None:
        self.file = open_hdf5(path)
        self.attributes = {name: np.asarray(value).item() for name, value in self.file.attrs.items()}
        # A steady solve counts iterations, and has no time.
        self.is_steady = self.attributes["step"] > 0 and not self.attributes.get("time")
        # In the order of the datasets' indices.
        self.centres: dict[str, Array] = {axis: self.file[axis][:] for axis in "zyx" if axis in self.file}
        self.edges = {axis: grid.get(axis, edges_between(centres)) for axis, centres in self.centres.items()}
        self.shape = tuple(map(len, self.centres.values()))
        self.variables = in_order(
            name for name, data in self.file.items() if data.shape == self.shape and name not in SCALES
        )
        # Those along which there is something to draw.
        self.axes = sorted(axis for axis, centres in self.centres.items() if len(centres) > 1)

    def middle(self, axis: str) -> float:
        return float(self.edges[axis][0] + self.edges[axis][-1]) / 2

    def cell_at(self, axis: str, position: float) -> int:
        """The cell that holds the position; on a face, the lower one, whatever the round-off."""
        edges = self.edges[axis]
        return int(np.searchsorted(edges[1:-1], position - 1e-9 * np.ptp(edges)))

    def read(self, name: str, cells: Mapping[str, int | Indices]) -> Array:
        """The dataset at the cells given, and at the only cell of each axis that has no more."""
        index = tuple(cells.get(axis, slice(None) if axis in self.axes else 0) for axis in self.centres)
        values = np.asarray(self.file[name][index], dtype=np.float64)
        # A steady solve leaves exactly 0 in insulators, which is not a temperature.
        return np.where(values == 0, np.nan, values) if self.is_steady else values

    def read_plane(self, name: str, cells: dict[str, int], shown: dict[str, Indices]) -> Array:
        """`shown` has the horizontal axis first. HDF5 selects by one list only, which must not repeat a cell."""
        (_, columns), (vertical, rows) = shown.items()
        distinct, repeated = np.unique(rows, return_inverse=True)
        return self.read(name, {**cells, vertical: distinct})[np.ix_(repeated, columns)]

    def centre_line(self, name: str, along: str) -> Array:
        """Interpolated, because the middle of an even number of cells is a face."""
        others = [axis for axis in self.axes if axis != along]
        line = np.zeros(len(self.centres[along]))
        for corner in itertools.product(*map(self._cells_around_middle, others)):
            cells, weights = zip(*corner, strict=True) if corner else ((), ())
            line += math.prod(weights) * self.read(name, dict(zip(others, cells, strict=True)))
        return line

    def _cells_around_middle(self, axis: str) -> list[tuple[int, float]]:
        centres = self.centres[axis]
        place = float(np.interp(self.middle(axis), centres, np.arange(len(centres))))
        below = min(int(place), len(centres) - 2)
        return [(below, below + 1 - place), (below + 1, place - below)]
