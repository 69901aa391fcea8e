"""What a picture shows, apart from how it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
# The names of a reference's columns that fit a quantity, each with the way from its values to the plotted ones.
Columns = dict[str, Callable[[Array], Array]]


def named(*names: str) -> Columns:
    return dict.fromkeys(names, np.positive)


@dataclass
class Curve:
    label: str
    x: Array
    y: Array
    columns: Columns = field(default_factory=dict)
    dashed: bool = False


@dataclass
class Overlay:
    """Points that a reference adds beside one of the run's curves."""

    reference: int
    label: str
    curve: int
    x: Array
    y: Array


@dataclass
class Chart:
    name: str
    x_label: str
    y_label: str
    x_columns: Columns
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = False
    # What the horizontal axis shows even where no curve has a value.
    span: Sequence[float] = ()
    title: str = ""
    laws: list[Curve] = field(default_factory=list)
    overlays: list[Overlay] = field(default_factory=list)


@dataclass
class Image:
    """A variable on a plane. `values` is indexed [vertical, horizontal], and `edges` has the horizontal axis first."""

    name: str
    edges: dict[str, Array]
    values: Array
    # What the colours span, and what the values do.
    limits: tuple[float, float]
    extremes: tuple[float, float]


Panel = TypeVar("Panel", bound=Chart | Image, covariant=True)


@dataclass(frozen=True)
class Sheet(Generic[Panel]):
    """One file's panels, and any numbers to write beside it."""

    name: str
    title: str
    panels: Sequence[Panel]
    columns: int | None = None
    table: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Film:
    """Frames that lend their titles and values to one figure. `setting` has its colours, and the longest title."""

    setting: Sheet[Image]
    frames: list[Sheet[Image]]
