"""Spectra along the periodic axes, at a few distances from the walls where there are any."""

import numpy as np

from halocline_tools.plotting.channel import WallLayer
from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.sheets import Array, Chart, Curve, Sheet, named
from halocline_tools.plotting.titles import moment, position
from halocline_tools.plotting.variables import ORDER, VELOCITY, group, symbol

# The viscous sublayer, the peak of production, the logarithmic layer, and the middle.
WALL_DISTANCES = (5, 15, 60, 300, np.inf)
FRACTIONS_OF_THE_BOX = (0.05, 0.2, 0.5)
# Below this part of its peak, a spectrum is round-off.
FLOOR = 1e-13
# Wavenumber 0 has no place on a logarithmic axis, and the last has half a weight or none, which looks like a cliff.
DRAWN = slice(1, -1)

# For each curve's label, the points whose spectra it averages.
Stations = dict[str, list[dict[str, int]]]


def wall_stations(layer: WallLayer) -> Stations:
    y, axis = layer.distance / layer.viscous_length, layer.faces[0][0]
    wanted = [distance for distance in WALL_DISTANCES if not 0.6 * y[-1] < distance < np.inf]
    nearest = [int(np.argmin(np.abs(y - min(distance, y[-1])))) for distance in wanted]
    return {f"$y^+$ = {y[n]:.{int(y[n] < 10)}f}": [{axis: cells[n]} for cells in layer.cells] for n in nearest}


def diagonal_stations(statistics: Fields) -> Stations:
    def cell(axis: str, fraction: float) -> int:
        return statistics.cell_at(axis, statistics.edges[axis][0] + fraction * np.ptp(statistics.edges[axis]))

    points = [{axis: cell(axis, fraction) for axis in statistics.axes} for fraction in FRACTIONS_OF_THE_BOX]
    return {", ".join(position(statistics, point)): [point] for point in points}


def spectrum(statistics: Fields, name: str, points: list[dict[str, int]]) -> Array:
    density = np.mean([statistics.read(name, point) for point in points], axis=0)
    return np.where(density > FLOOR * density.max(), density, np.nan)[DRAWN]


def inertial_slope(curve: Curve) -> Curve:
    """A line that passes above the curve."""
    k = curve.x[len(curve.x) // 16 : len(curve.x) // 2 + 1]
    return Curve("$k^{-5/3}$", k, 3 * np.nanmax(curve.y * curve.x ** (5 / 3)) * k ** (-5 / 3))


def charts_along(statistics: Fields, axis: str, stations: Stations) -> list[Chart]:
    """At one station the velocities share a chart; with several, each variable has its own."""
    k = statistics.file[f"k{axis}"][DRAWN]
    charts: dict[str, Chart] = {}
    for variable in ORDER:
        if (name := f"spectrum_{axis}_{variable}") not in statistics.file:
            continue
        curves = [Curve(label, k, spectrum(statistics, name, points)) for label, points in stations.items()]
        curves[0].columns = named(name, f"E_{variable}{variable}")
        if not any(np.isfinite(curve.y).any() for curve in curves):
            continue
        key, label = variable, f"$E_{{{variable}{variable}}}$"
        if len(stations) == 1 and group(variable) != variable:
            key, label, curves[0].label = "velocity", "Spectrum of velocity", symbol(variable)
        chart = Chart(f"{key}_along_{axis}", f"$k_{axis}$", label, named(f"k{axis}", "k"), [], log_x=True, log_y=True)
        charts.setdefault(key, chart).curves += curves
    if "velocity" in charts:
        charts["velocity"].laws = [inertial_slope(charts["velocity"].curves[0])]
    return list(charts.values())


def spectrum_sheets(statistics: Fields, layers: list[WallLayer]) -> list[Sheet[Chart]]:
    stations = wall_stations(layers[0]) if len(layers) == 1 else diagonal_stations(statistics)
    charts = {axis: charts_along(statistics, axis, stations) for axis in "xyz" if f"k{axis}" in statistics.file}
    title = moment(statistics)
    # Beside y+, a reader would take v for the velocity normal to the wall.
    if len(layers) == 1:
        title = f"${VELOCITY[statistics.axes[0]]}$ is wall-normal, {title}"
    return [Sheet(f"spectra_{axis}", title, charts[axis]) for axis in charts if charts[axis]]
