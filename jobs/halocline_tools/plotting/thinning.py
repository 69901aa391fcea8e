"""Leaves out what a picture has no pixels for."""

import numpy as np

from halocline_tools.plotting.sheets import Array, Indices


def cells_shown(edges: Array, pixels: int) -> tuple[Indices, Array]:
    """All cells, or else the one under each pixel; and the edges between which to paint them."""
    if len(edges) - 1 <= pixels:
        return np.arange(len(edges) - 1), edges
    borders = np.linspace(edges[0], edges[-1], pixels + 1)
    return np.searchsorted(edges[1:-1], (borders[:-1] + borders[1:]) / 2), borders


def outline(x: Array, y: Array, place: Array, strips: int) -> tuple[Array, Array]:
    """The highest and the lowest point in each of the strips into which `place` divides a long curve."""
    if len(x) <= 2 * strips or not np.ptp(place) > 0:
        return x, y
    strip = np.floor((place - place.min()) * (strips / np.ptp(place)))
    first = np.flatnonzero(np.diff(strip, prepend=-1))
    last = np.append(first[1:], len(x)) - 1
    extremes = np.array([np.fmin.reduceat(y, first), np.fmax.reduceat(y, first)])
    return x[[first, last]].ravel("F"), np.where(y[first] > y[last], extremes[::-1], extremes).ravel("F")
