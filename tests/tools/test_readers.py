"""The results as other programs see them: VTK's XDMF reader, which is also ParaView's, h5py and xarray."""

import os
import subprocess
import time
from dataclasses import dataclass
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

DT = 0.0625
SLOPES = np.array([1, 10, 100])
CELLS = [5, 13, 11]
ORIGIN = [-1, 2, 0.25]
SIZE = [2, 1.5, 1]
STRETCH = {"x": "s*(2+s)/3", "y": "s*(1+s)/2", "z": "s*(3-s)/2"}
SLICES = {"across_x": ("x", -0.3), "across_y": ("y", 2.7), "across_z": ("z", 0.8), "wall": ("y", 3.5)}


def edges(axis):
    s = np.linspace(0, 1, CELLS[axis] + 1)
    return ORIGIN[axis] + SIZE[axis] * [s * (2 + s) / 3, s * (1 + s) / 2, s * (3 - s) / 2][axis]


def centres(axis):
    return (edges(axis)[1:] + edges(axis)[:-1]) / 2


def points(x, y, z=(0,)):
    """In the order of VTK's cells."""
    return np.array([(a, b, c) for c in z for b in y for a in x])


@dataclass
class Frame:
    time: float
    centres: np.ndarray
    bounds: np.ndarray
    values: dict


def read_series(index):
    reader = vtkXdmfReader()
    reader.SetFileName(str(index))
    reader.UpdateInformation()
    frames = []
    for moment in reader.GetOutputInformation(0).Get(reader.GetExecutive().TIME_STEPS()):
        reader.UpdateTimeStep(moment)
        mesh = reader.GetOutputDataObject(0)
        middles = vtkCellCenters()
        middles.SetInputData(mesh)
        middles.Update()
        arrays = [mesh.GetCellData().GetArray(n) for n in range(mesh.GetCellData().GetNumberOfArrays())]
        frames.append(
            Frame(
                moment,
                vtk_to_numpy(middles.GetOutput().GetPoints().GetData()).copy(),
                np.reshape(mesh.GetBounds(), (3, 2)),
                {array.GetName(): vtk_to_numpy(array).copy() for array in arrays},
            )
        )
    return frames


class Ramp:
    """A solid whose exact temperature is x + 10 y + 100 z + t, or that without t once it is steady."""

    def __init__(self, run, parent, dimensions=3, precision="double", is_steady=False):
        self.run = run
        self.axes = "xyz"[:dimensions]
        self.dtype = np.dtype(precision)
        self.slices = {name: plane for name, plane in SLICES.items() if plane[0] in self.axes}
        self.case = parent / "ramp.toml"
        self.folder = parent / "ramp.out"
        ramp = " + ".join(f"{slope}*{axis}" for axis, slope in zip(self.axes, SLOPES, strict=False))
        lines = [
            'equation = "heat"',
            f'precision = "{precision}"',
            f"grid.cells = {CELLS[:dimensions]}",
            f"grid.origin = {ORIGIN[:dimensions]}",
            f"grid.size = {SIZE[:dimensions]}",
            *(f'grid.stretch.{axis} = "{STRETCH[axis]}"' for axis in self.axes),
            "material.conductivity = 0.001",
            *(f'boundary.{axis}.temperature = "{ramp}{"" if is_steady else " + t"}"' for axis in self.axes),
            "output.fields = { steps = 2 }",
            "output.checkpoint = { steps = 4 }",
            *(f"output.slices.{name} = {{ {axis} = {at}, steps = 2 }}" for name, (axis, at) in self.slices.items()),
        ]
        if not is_steady:
            lines += ["material.source = 1", f'initial.temperature = "{ramp}"', f"time.dt = {DT}"]
        self.case.write_text("\n".join(lines))

    def command(self, *options):
        return ["halocline", "run", self.case, "--device=cpu", "--output", self.folder, *options]

    def advance(self, steps, *options, ranks=1):
        self.run("mpirun", "-np", ranks, *self.command(f"--set=time.steps={steps}", *options))

    def check(self, index, steps, coordinates):
        frames = read_series(self.folder / index)
        assert [frame.time for frame in frames] == [step * DT for step in steps]
        for frame in frames:
            assert_allclose(frame.centres, points(*coordinates), atol=1e-6)
            assert frame.values["T"].dtype == self.dtype
            exact = points(*coordinates) @ SLOPES + frame.time
            assert_allclose(frame.values["T"], exact, rtol=50 * np.finfo(self.dtype).eps)

    def centres(self):
        return [centres(axis) for axis in range(len(self.axes))]

    def check_fields(self, steps):
        self.check("fields.xdmf", steps, self.centres())

    def check_slices(self, steps):
        for name, (axis, position) in self.slices.items():
            across = self.axes.index(axis)
            coordinates = self.centres()
            coordinates[across] = [np.clip(position, *centres(across)[[0, -1]])]
            self.check(f"slices/{name}.xdmf", steps, coordinates)


@pytest.fixture(
    scope="module", params=[(3, "double"), (3, "single"), (2, "double"), (2, "single")], ids="{0[0]}-D {0[1]}".format
)
def moved(request, run, tmp_path_factory):
    """A run that was resumed on other ranks, and then moved."""
    ramp = Ramp(run, tmp_path_factory.mktemp("ramp"), *request.param)
    ramp.advance(3, ranks=3)
    ramp.advance(6, ranks=2)
    ramp.folder = ramp.folder.rename(tmp_path_factory.mktemp("elsewhere") / "a name with spaces")
    return ramp


def test_fields_are_a_time_series(moved):
    moved.check_fields([0, 2, 3, 4, 6])


def test_slices_are_time_series(moved):
    moved.check_slices([0, 2, 3, 4, 6])


def test_the_mesh_fills_the_box(moved):
    box = [edges(axis)[[0, -1]] if axis < len(moved.axes) else [0, 0] for axis in range(3)]
    assert_allclose(read_series(moved.folder / "fields.xdmf")[0].bounds, box)
    with h5py.File(moved.folder / "grid.h5") as grid:
        assert list(grid) == [f"{axis}_edges" for axis in moved.axes]
        for axis, name in enumerate(grid):
            assert_allclose(grid[name], edges(axis), atol=1e-14)


def test_a_restart_drops_what_is_newer_than_its_checkpoint(run, tmp_path):
    ramp = Ramp(run, tmp_path)
    ramp.advance(7)
    # What a kill leaves just before the last checkpoint.
    (ramp.folder / "checkpoints/00000007.h5").unlink()
    (ramp.folder / "summary.json").unlink()
    ramp.advance(5, ranks=2)
    ramp.check_fields([0, 2, 4, 5])
    ramp.check_slices([0, 2, 4, 5])


def test_a_damaged_snapshot_is_left_out(run, tmp_path):
    ramp = Ramp(run, tmp_path)
    ramp.advance(4)
    os.truncate(ramp.folder / "fields/00000002.h5", 100)
    ramp.advance(6)
    ramp.check_fields([0, 4, 6])


def test_no_index_outlasts_its_series(run, tmp_path):
    ramp = Ramp(run, tmp_path)
    ramp.advance(2)
    assert len(list(ramp.folder.rglob("*.xdmf"))) == 1 + len(SLICES)
    ramp.advance(2, "--overwrite", "--set=output.fields=false", "--set=output.slices=false")
    assert not list(ramp.folder.rglob("*.xdmf"))


def test_the_index_is_whole_while_it_grows_and_after_a_kill(run, tmp_path):
    ramp = Ramp(run, tmp_path)
    index = ramp.folder / "fields.xdmf"
    command = ramp.command("--set=time.steps=1000000")
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, stdout=subprocess.DEVNULL) as solver:
        try:
            while not (ramp.folder / "fields/00000030.h5").exists():
                assert solver.poll() is None
                time.sleep(0.01)
        finally:
            solver.kill()
    entries = len(ElementTree.parse(index).findall(".//Time"))
    assert len(list(ramp.folder.glob("fields/*.h5"))) - entries in (0, 1)
    ramp.check_fields(range(0, 2 * entries, 2))


def test_a_steady_solve_counts_iterations_for_time(run, tmp_path):
    ramp = Ramp(run, tmp_path, is_steady=True)
    run(*ramp.command())
    frames = read_series(ramp.folder / "fields.xdmf")
    assert len(frames) > 1
    assert [frame.time for frame in frames] == [int(path.stem) for path in sorted(ramp.folder.glob("fields/*.h5"))]
    assert_allclose(frames[-1].values["T"], points(*ramp.centres()) @ SLOPES, rtol=1e-6)


@pytest.mark.parametrize(
    ("case", "cells", "vorticity"),
    [("cavity", [8, 6], ["vorticity"]), ("taylor_green", [8, 6, 4], ["vorticity_x", "vorticity_y", "vorticity_z"])],
)
def test_variables_may_change_within_a_series(run, root, tmp_path, case, cells, vorticity):
    command = ["halocline", "run", root / "inputs" / f"{case}.toml", "--device=cpu", f"--set=grid.cells={cells}"]
    run(*command, "--set=time.steps=1", "--set=output.fields={steps=1}", cwd=tmp_path)
    run(*command, "--set=time.steps=2", '--set=output.fields={steps=1,variables=["u","vorticity","Q"]}', cwd=tmp_path)
    frames = read_series(tmp_path / f"{case}.out/fields.xdmf")
    plain = {*"uvw"[: len(cells)], "p"}
    assert [set(frame.values) for frame in frames] == [plain, plain, {"u", "Q", *vorticity}]
    for frame, path in zip(frames, sorted(tmp_path.glob("*/fields/*.h5")), strict=True):
        with h5py.File(path) as snapshot:
            assert frame.time == snapshot.attrs["time"]
            for name, values in frame.values.items():
                assert np.array_equal(values, np.ravel(snapshot[name]))


def check_coordinates(path):
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        groups = ["/", *(name for name in names if isinstance(file[name], h5py.Group))]
        for dataset in (file[name] for name in names if name not in groups and not h5py.h5ds.is_scale(file[name].id)):
            scales = [[scale.shape for scale in dimension.values()] for dimension in dataset.dims]
            assert scales == [[(length,)] for length in dataset.shape], f"{path}:{dataset.name}"
    for group in groups:
        with xarray.open_dataset(path, group=group) as data:
            assert set(data.load().dims) <= set(data.coords), f"{path}:{group}"


@pytest.mark.parametrize(
    ("case", "cells"),
    [
        ("channel", [8, 6, 10]),
        ("taylor_green", [8, 6, 10]),
        ("square_duct", [8, 6, 10]),
        ("cavity", [8, 10]),
        ("rayleigh_benard", [8, 10]),
        ("developing_channel", [8, 10]),
    ],
)
def test_every_file_of_a_flow_has_named_coordinates(solve, case, cells):
    folder = solve(
        case,
        f"grid.cells={cells}",
        "time.steps=4",
        "statistics={start=0,every={steps=2}}",
        "output.slices.cut={y=0.25,steps=2}",
        ranks=2,
    )
    files = list(folder.rglob("*.h5"))
    assert {path.relative_to(folder).parts[0] for path in files} == {
        "checkpoints",
        "fields",
        "grid.h5",
        "slices",
        "statistics.h5",
    }
    for path in files:
        check_coordinates(path)


def test_every_file_of_a_solid_has_named_coordinates(moved):
    files = list(moved.folder.rglob("*.h5"))
    assert {path.relative_to(moved.folder).parts[0] for path in files} == {"checkpoints", "fields", "grid.h5", "slices"}
    for path in files:
        check_coordinates(path)
