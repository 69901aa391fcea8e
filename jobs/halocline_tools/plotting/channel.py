"""A channel's statistics as each wall sees them: u along its shear, v away from it, and w across."""

from dataclasses import dataclass

import numpy as np

from halocline_tools.plotting.fields import Fields
from halocline_tools.plotting.sheets import Array
from halocline_tools.plotting.variables import VELOCITY

# Sampling alone may set the two walls of a symmetric flow this far apart, in their shear.
SHEAR_TOLERANCE = 0.2
# It also turns the shear a little away from the axis that the flow follows.
ALIGNED = np.cos(np.radians(10))


@dataclass
class WallLayer:
    """The flow from a wall to the middle of the channel, or to a free surface. A folded layer has two faces."""

    faces: list[str]
    height: float
    viscosity: float
    shear: float
    # For each face, the cells at `distance`.
    cells: list[list[int]]
    distance: Array
    velocity: Array
    # Indexed [a, b, cell] in the order u, v, w, which has no w in 2-D.
    covariance: Array

    @property
    def friction_velocity(self) -> float:
        return float(np.sqrt(self.shear))

    @property
    def viscous_length(self) -> float:
        return self.viscosity / self.friction_velocity


def shear_on(statistics: Fields, face: str) -> Array:
    return np.array([statistics.attributes.get(f"wall_shear.{face}.{axis}", 0.0) for axis in VELOCITY])


def moments(statistics: Fields) -> tuple[Array, Array]:
    """The mean velocity and its covariances along x, y and z, with zeros for the w of a 2-D case."""

    def profile(name: str) -> Array:
        return statistics.read(name, {}) if name in statistics.variables else np.zeros(statistics.shape)

    means = [profile(f"mean_{a}") for a in "uvw"]
    covariances = [[profile(f"cov_{min(a, b)}{max(a, b)}") for b in "uvw"] for a in "uvw"]
    return np.array(means), np.array(covariances)


def layer_on(statistics: Fields, face: str, height: float) -> WallLayer:
    axis, is_low = face[0], face.endswith("min")
    distance = np.abs(statistics.centres[axis] - statistics.edges[axis][0 if is_low else -1])
    cells = [int(cell) for cell in np.argsort(distance) if distance[cell] <= height * (1 + 1e-9)]

    shear = shear_on(statistics, face)
    along = shear / np.linalg.norm(shear)
    if np.abs(along).max() > ALIGNED:
        along = np.round(along)
    away = np.eye(3)["xyz".index(axis)] * (1 if is_low else -1)
    frame = np.array([along, away, np.cross(along, away)])[: 3 if "mean_w" in statistics.variables else 2]

    means, covariances = moments(statistics)
    viscosity, stress = statistics.attributes["viscosity"], float(np.linalg.norm(shear))
    velocity = along @ means[:, cells]
    # The case gives a wall's speed as a formula, but the shear tells it too: the solver takes that from the first cell.
    wall_speed = velocity[0] - along @ shear * distance[cells[0]] / viscosity
    covariance = np.einsum("ai,bj,ijn->abn", frame, frame, covariances[..., cells])
    return WallLayer([face], height, viscosity, stress, [cells], distance[cells], velocity - wall_speed, covariance)


def mirror_each_other(a: WallLayer, b: WallLayer) -> bool:
    same_cells = len(a.distance) == len(b.distance) and np.allclose(a.distance, b.distance, rtol=1e-6, atol=0)
    return same_cells and abs(a.shear - b.shear) <= SHEAR_TOLERANCE * max(a.shear, b.shear)


def folded(a: WallLayer, b: WallLayer) -> WallLayer:
    return WallLayer(
        faces=a.faces + b.faces,
        height=a.height,
        viscosity=a.viscosity,
        shear=(a.shear + b.shear) / 2,
        cells=a.cells + b.cells,
        distance=a.distance,
        velocity=(a.velocity + b.velocity) / 2,
        covariance=(a.covariance + b.covariance) / 2,
    )


def wall_layers(statistics: Fields) -> list[WallLayer]:
    """None where the flow is no channel, one where it is symmetric or open, and else one for each wall."""
    if len(statistics.shape) != 1 or not statistics.axes or not statistics.attributes.get("friction_velocity"):
        return []
    (axis,) = statistics.axes
    walls = [face for face in (f"{axis}_min", f"{axis}_max") if shear_on(statistics, face).any()]
    layers = [layer_on(statistics, face, np.ptp(statistics.edges[axis]) / len(walls)) for face in walls]
    # Convection between plates has no mean flow, and its mean shear is noise.
    layers = [layer for layer in layers if layer.velocity.max() ** 2 > layer.covariance.max()]
    return [folded(*layers)] if len(layers) == 2 and mirror_each_other(*layers) else layers
