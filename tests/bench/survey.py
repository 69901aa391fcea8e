#!/usr/bin/env python3
"""Times every feature through the halocline command, on large, small and awkward grids, against its memory floor."""

import argparse
import json
import math
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
# The values that a step must move for each cell: three stages of fused passes, or a quarter of a pass over a solid.
FLOW, FLAT_FLOW, TEMPERATURE, SOLID = 3 * 23, 3 * 14.67, 3 * 3.33, 0.5
# An implicit component is solved along z, or transformed too. Its pressure is read by the stage, and updated.
IMPLICIT_Z, IMPLICIT_ALL = 3 * (3 * 2 + 4), 3 * (3 * 10 + 4)
# Each of a solid's two stages is a residual, a direct solve and an update.
IMPLICIT_SOLID = 2 * (2 + 10 + 3)

SCAN = "inputs/tortuosity.toml"
WALLS = ["boundary={}", "fluid.bulk_velocity={}"]
HEATED = ["fluid.diffusivity=1/Re", "fluid.buoyancy=[0,0,0.1]", "boundary.through=z"]
INLET = ["fluid.bulk_velocity={}", 'boundary={y="periodic", x_min.velocity=["1.5*(1-z^2)",0,0], x_max="outflow"}']
FLAT_BOX = ['boundary={x="periodic", y="periodic"}', 'initial.velocity=["sin(2*pi*y)",0]', "grid.stretch={}"]


@dataclass
class Row:
    name: str
    case: str
    cells: list
    values: float = FLOW  # 0 for a steady case
    settings: list = field(default_factory=list)
    prepare: Callable = lambda row, run, folder: None  # what is done first, and not timed


def channel(name, cells, values=FLOW, settings=(), **more):
    return Row(name, "inputs/channel.toml", cells, values, ["statistics=false", *settings], **more)


def leave_checkpoint(_row, run, _folder):
    run("time.steps=1", "output.checkpoint={}")


def leave_coarser_checkpoint(row, run, folder):
    coarse = folder / "coarse"
    run("time.steps=1", "output.checkpoint={}", f"grid.cells={[n // 2 for n in row.cells]}", output=coarse)
    row.settings.append(f"initial.from={coarse}/checkpoints/00000001.h5")


def write_scan(row, _run, folder):
    subprocess.run(
        [Path(shutil.which(options.halocline)).with_name("make_porous"), str(row.cells[0]), folder / "a.npy"],
        check=True,
    )
    voxels, kind = np.load(folder / "a.npy"), row.name.split()[0]
    if kind == "tif":
        first, *others = map(Image.fromarray, voxels)
        first.save(folder / "a.tif", save_all=True, append_images=others, compression="tiff_lzw")
    if kind == "h5":
        with h5py.File(folder / "a.h5", "w") as file:
            file.create_dataset("scan", data=voxels, compression="gzip")
    row.settings.append(f"geometry.image={folder}/a.{kind}" + (":/scan" if kind == "h5" else ""))


def rows(n):
    """`n` is the edge of a large cube."""
    cube, small, flat = [n] * 3, [32] * 3, [8 * n] * 2
    uneven = [n * 600 // 512, n * 360 // 512, n * 250 // 512]
    primes = [251, 257, 263] if n >= 512 else [127, 131, 113]
    shapes = [small, [n // 4] * 3, cube, [n * 15 // 8] * 3, uneven, primes, [16 * n, 32, 32], [32, 16 * n, 32]]
    yield from (channel("channel", cells) for cells in [*shapes, [64, 64, 4 * n], [n // 2, n // 2, 1280]])
    yield from (channel("smooth channel", [m, m, n // 4]) for m in (135, 225, 375, 675) if m < 2 * n)
    for cells in small, cube:
        yield Row("periodic box", "inputs/taylor_green.toml", cells, FLOW, ["output.history.steps=10"])
        yield channel("single", cells, FLOW / 2, ["precision=single"])
        yield channel("duct", cells, FLOW, ["boundary.y=no-slip"])
        yield channel("walled box", cells, FLOW, [*WALLS, "grid.stretch.x=1.6", "grid.stretch.y=1.6"])
        yield channel("heated", cells, FLOW + TEMPERATURE, HEATED)
        yield channel("implicit z", cells, FLOW + IMPLICIT_Z, ["time.implicit=z"])
        yield channel("implicit all", cells, FLOW + IMPLICIT_ALL, ["time.implicit=all"])
        yield channel("inlet", cells, FLOW, INLET)
        yield channel("force in t", cells, FLOW + 6, ['fluid.force=["0.1*sin(x)*cos(z)*sin(t)",0,0]'])
        yield channel("statistics", cells, FLOW, ["statistics={start=0}"])
        yield channel("probe", cells, FLOW, ["probes.a=[1,1,0]"])
        yield channel("slice", cells, FLOW, ["output.slices.a={x=1,steps=10}"])
        yield channel("files", cells, FLOW, ["output={}"])
        yield channel("resumed", cells, prepare=leave_checkpoint)
        yield channel("interpolated", cells, prepare=leave_coarser_checkpoint)
        yield from (Row(f"{kind} scan", SCAN, cells, 0, prepare=write_scan) for kind in ("npy", "tif", "h5"))
        yield Row("solid", "tests/bench/cube.toml", cells, SOLID)
        yield Row("stretched solid", "tests/bench/cube.toml", cells, SOLID, ["grid.stretch.z=1.5"])
        yield Row(
            "implicit solid", "tests/bench/cube.toml", cells, IMPLICIT_SOLID, ["time.implicit=all", "time.dt=1e-3"]
        )
        yield Row("poisson", "inputs/poisson.toml", cells, 0)
        yield Row("varying poisson", "inputs/poisson.toml", cells, 0, ["material.conductivity=1+x*y"])
    yield channel("long inlet", [8 * n, 64, 64], FLOW, INLET)
    yield channel("long duct", [8 * n, 64, 64], FLOW, ["boundary.y=no-slip"])
    yield channel("prime walled box", primes, FLOW, WALLS)
    yield Row("prime solid", "tests/bench/cube.toml", primes, SOLID)
    for cells in [64, 64], flat:
        yield Row("2-D box", "inputs/cavity.toml", cells, FLAT_FLOW, FLAT_BOX)
        yield Row("2-D channel", "inputs/cavity.toml", cells, FLAT_FLOW, ["boundary.x=periodic", "grid.stretch={}"])
        yield Row("2-D cavity", "inputs/cavity.toml", cells, FLAT_FLOW, ["grid.stretch={}"])
        yield Row("2-D stretched cavity", "inputs/cavity.toml", cells, FLAT_FLOW)
        yield Row("2-D steady solid", "inputs/nafems_t4.toml", cells, 0)


def measure(row, folder):
    floor = row.values * 8 / options.bandwidth
    common = ["output={fields=false, checkpoint=false}"] + ([] if row.case == SCAN else [f"grid.cells={row.cells}"])
    if floor:
        steps = min(max(options.seconds * 1e9 / (floor * math.prod(row.cells)), 10), 2000)
        common.append(f"time={{steps={int(steps) // 10 * 10 + 1}}}")  # the last step's output is not timed

    def run(*settings, output=folder / "out"):
        command = [options.halocline, "run", ROOT / row.case, "--output", output, *extra]
        command += [f"--set={setting}" for setting in (*common, *row.settings, *settings)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    row.prepare(row, run, folder)
    start = time.perf_counter()
    run()
    whole = time.perf_counter() - start
    timing = json.loads((folder / "out/summary.json").read_text())["timing"]
    line = f"{whole:9.2f}{timing['setup_seconds']:9.2f}{timing['solve_seconds']:9.3f}"
    if not floor:
        return line
    line += f"{timing['ns_per_cell_step']:14.4g}{timing['ns_per_cell_step'] / floor:9.2f}"
    words_per_second = timing["ns_per_cell_step"] / timing["solve_seconds"] * options.bandwidth / 8 / 3
    phases = timing.get("step_seconds", {})
    return line + "".join(f"  {name} {seconds * words_per_second:.1f}" for name, seconds in phases.items())


parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to halocline run.")
parser.add_argument("--halocline", default=ROOT / "build/halocline")
parser.add_argument("--bandwidth", type=float, required=True, help="of a copy, in GB/s, as flow_bench prints it")
parser.add_argument("--edge", type=int, default=512, help="of the large cube")
parser.add_argument("--seconds", type=float, default=0.6, help="that a loop would take at its floor")
parser.add_argument("--only", default="", help="a regular expression for a row's name and cells")
options, extra = parser.parse_known_args()

print(f"{'':36}{'whole, s':>9}{'set-up':>9}{'solve':>9}{'ns/cell/step':>14}{'floors':>9}")
for label, row in {f"{row.name} {'x'.join(map(str, row.cells))}": row for row in rows(options.edge)}.items():
    if re.search(options.only, label):
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"{label:36}{measure(row, Path(folder))}", flush=True)
            except subprocess.CalledProcessError as failure:
                print(f"{label:36}ended with status {failure.returncode}", flush=True)
