"""A channel's profiles in wall units, named as in the literature: y and v are normal to the wall."""

from functools import partial

import numpy as np

from halocline_tools.plotting.channel import WallLayer
from halocline_tools.plotting.sheets import Array, Chart, Columns, Curve, Sheet, named

KARMAN, INTERCEPT = 0.41, 5.2
DIRECTIONS = {"u": "streamwise", "v": "wall-normal", "w": "spanwise"}


def root(variance: Array) -> Array:
    # Round-off can leave a variance of zero negative.
    return np.sqrt(np.maximum(variance, 0))


def in_wall_units(layer: WallLayer) -> dict[str, Array]:
    stress = layer.covariance / layer.shear
    return {
        "y_over_h": layer.distance / layer.height,
        "y_plus": layer.distance / layer.viscous_length,
        "U_plus": layer.velocity / layer.friction_velocity,
        **{f"{a}{a}_plus": stress[n, n] for n, a in enumerate("uvw"[: len(stress)])},
        "uv_plus": stress[0, 1],
    }


def laws_of_the_wall(y: Array) -> list[Curve]:
    viscous = np.geomspace(min(y[0], 1), min(y[-1], 12), 50)
    laws = [Curve("$U^+ = y^+$", viscous, viscous)]
    if y[-1] > 30:
        inertial = np.array([10, y[-1]])
        laws.append(Curve(rf"$\ln(y^+) / {KARMAN} + {INTERCEPT}$", inertial, np.log(inertial) / KARMAN + INTERCEPT))
    return laws


def wall_sheet(name: str, layer: WallLayer, moment: str) -> Sheet[Chart]:
    table = in_wall_units(layer)
    y, mean, turbulent = table["y_plus"], table["U_plus"], -table["uv_plus"]
    re_tau = layer.height / layer.viscous_length
    distance: Columns = {"y_plus": np.positive, "y_over_h": partial(np.multiply, re_tau)}
    viscous = np.gradient(np.append(0, mean), np.append(0, y))[1:]

    means = [Curve("", y, mean, named("U_plus"))]
    fluctuations = [
        Curve(rf"${a}_\mathrm{{rms}}^+$, {way}", y, root(table[square]), {square: root} | named(f"{a}_rms_plus"))
        for a, way in DIRECTIONS.items()
        if (square := f"{a}{a}_plus") in table
    ]
    stresses = [
        Curve(r"$-\langle u\prime v\prime \rangle^+$", y, turbulent, {"uv_plus": np.negative} | named("-uv_plus")),
        Curve(r"$\mathrm{d}U^+ / \mathrm{d}y^+$", y, viscous),
        Curve("Total", y, turbulent + viscous),
    ]
    charts = [
        Chart("mean", "$y^+$", "$U^+$", distance, means, log_x=True, laws=laws_of_the_wall(y)),
        Chart("rms", "$y^+$", "Fluctuations in wall units", distance, fluctuations, span=(0, re_tau)),
        Chart("shear_stress", "$y^+$", "Shear stress in wall units", distance, stresses, span=(0, re_tau)),
    ]
    walls = "both walls" if len(layer.faces) == 2 else f"wall {layer.faces[0]}"
    return Sheet(name, rf"$Re_\tau$ = {re_tau:.1f}, {walls}, {moment}", charts, columns=3, table=table)


def wall_sheets(layers: list[WallLayer], moment: str) -> list[Sheet[Chart]]:
    names = ["profiles_wall" + (f"_{layer.faces[0]}" if len(layers) > 1 else "") for layer in layers]
    return [wall_sheet(name, layer, moment) for name, layer in zip(names, layers, strict=True)]
