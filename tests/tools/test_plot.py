"""halocline-plot on runs of the solver: planes, lines, history and spectra."""

import itertools
import json
import shutil
import tracemalloc
from dataclasses import replace

import h5py
import matplotlib.image
import numpy as np
import pytest

from halocline_tools.plotting.drawing import draw
from halocline_tools.plotting.frames import films
from halocline_tools.plotting.planes import Plane
from halocline_tools.plotting.projector import Projector
from halocline_tools.plotting.run import Run
from halocline_tools.plotting.sheets import Chart, Curve, Image, Sheet


@pytest.fixture(scope="module")
def cavity(solve):
    return solve(
        "cavity",
        "grid.cells=[16,12]",
        "time.steps=20",
        "output.history={steps=5}",
        'output.fields={steps=10, variables=["u", "v", "vorticity"]}',
        "output.slices.line={x=0.3}",
        "probes.centre=[0.5,0.5]",
    )


@pytest.fixture(scope="module")
def vortex(solve):
    return solve(
        "taylor_green",
        "grid.cells=[16,12,10]",
        "time.steps=4",
        "fluid.viscosity=0.1",
        'output.slices.low={z=0.3, steps=2, variables=["u"]}',
        "statistics={start=0, every={steps=1}}",
    )


def read(path, name):
    # HDF5 refuses a file that the tool still has open in another way.
    with h5py.File(path, locking=False) as file:
        return file[name][()]


def pictures(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*.*")}


def painted(canvas):
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def test_draws_what_a_run_holds_and_lists_it(run, cavity):
    listed = run("halocline-plot", cavity).stdout.split()
    assert pictures(cavity / "plots") == {"history.png", "profiles.png", "slices_line.png", "fields.png"}
    assert sorted(listed) == sorted(map(str, (cavity / "plots").iterdir()))
    for pixels in map(matplotlib.image.imread, listed):
        assert pixels.std() > 0.05 and pixels.shape[0] % 2 == pixels.shape[1] % 2 == 0


def test_options_choose_step_plane_frames_and_files(run, vortex, tmp_path):
    run(
        "halocline-plot",
        vortex,
        "--step=4",
        "--plane=y=1",
        "--frames",
        "--separate",
        "--format=pdf",
        "--output",
        tmp_path,
    )
    assert pictures(tmp_path) >= {
        "fields_00000004_y=1/p.pdf",
        "history/dissipation.pdf",
        "slices_low/00000002/u.pdf",
        "spectra_z/velocity_along_z.pdf",
    }
    assert (tmp_path / "history/dissipation.pdf").read_bytes().startswith(b"%PDF")


def test_shows_the_chosen_variables_of_the_newest_or_the_given_step(plotted, cavity):
    newest, earlier = plotted(cavity)["fields"], plotted(cavity, step=10)["fields_00000010"]
    assert list(newest) == ["u", "v", "vorticity"]
    np.testing.assert_array_equal(newest["v"].values, read(cavity / "fields/00000020.h5", "v"))
    np.testing.assert_array_equal(earlier["v"].values, read(cavity / "fields/00000010.h5", "v"))


def test_every_cell_of_a_stretched_grid_is_painted_at_its_coordinates(plotted, cavity):
    image = plotted(cavity)["fields"]["u"]
    canvas = draw(Sheet("", "", [image]))
    pixels, axes = painted(canvas)[::-1], canvas.figure.axes[0]
    centres = np.meshgrid(*(read(cavity / "fields/00000020.h5", axis) for axis in "xy"))
    column, row = axes.transData.transform(np.reshape(centres, (2, -1)).T).astype(int).T
    np.testing.assert_allclose(pixels[row, column], axes.images[0].to_rgba(image.values.ravel(), bytes=True), atol=1)


def labels_along_x(panel):
    return draw(Sheet("", "", [panel])).figure.axes[0].get_xticklabels()


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-0.015, 0.015), (0, 0.0175), (1000, 1000.7), (-1750, 1750)])
@pytest.mark.parametrize("height", [None, 0.1, 1, 3])
def test_numbers_along_an_axis_stand_apart(low, high, height):
    x = np.linspace(low, high, 9)
    panel = Chart("T", "x", "T", {}, [Curve("", x, 25 + np.linspace(0, 0.002, 9))])
    if height:
        panel = Image("T", {"x": x, "y": height * (x - low)}, np.eye(8), (0, 1), (0, 1))
    boxes = [label.get_window_extent() for label in labels_along_x(panel)]
    assert len(boxes) >= 2
    assert min(right.x0 - left.x1 for left, right in itertools.pairwise(boxes)) > 0.25 * boxes[0].height


@pytest.mark.parametrize("title", ["", "A title that is wider than the panels below it " * 4])
def test_labels_of_any_width_stay_apart_and_in_the_picture(title):
    x = np.linspace(0, 1e-5, 9)
    charts = [Chart("T", "x", "T", {}, [Curve("", x, y)]) for y in (x, -1000 - 300 * x, 1e9 * x)]
    canvas = draw(Sheet("", title, charts, columns=2))
    pixels = painted(canvas)
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()
    boxes = [part.get_tightbbox() for part in canvas.figure.axes + (canvas.figure.texts if title else [])]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert canvas.figure.axes[0].yaxis.get_offset_text().get_text() == "$\\times 10^{\N{MINUS SIGN}5}$"


def test_a_long_curve_keeps_its_ends_its_spikes_and_its_gaps():
    x = np.arange(100_000.0)
    y = np.where((x > 60_000) & (x < 70_000), np.nan, -x)
    y[[12_345, 80_001]] = 7, -1e6
    (line,) = draw(Sheet("", "", [Chart("", "", "", {}, [Curve("", x, y)])])).figure.axes[0].lines
    points = line.get_xydata()
    assert len(points) < 3000
    np.testing.assert_array_equal(points[[0, -1]], [[0, 0], [99_999, -99_999]])
    extremes = points[[np.nanargmax(points[:, 1]), np.nanargmin(points[:, 1])]]
    np.testing.assert_allclose(extremes, [[12_345, 7], [80_001, -1e6]], atol=80)
    np.testing.assert_allclose(points[np.isnan(points[:, 1]), 0][[0, -1]], [60_000, 70_000], atol=80)


def test_iterations_are_whole_numbers(plotted, solve):
    history = plotted(solve("nafems_t4"))["history"]
    assert [label.get_position()[0] for label in labels_along_x(history["residual"])] == [0, 1]


def test_planes_are_cut_where_asked(plotted, vortex):
    u = read(vortex / "fields/00000004.h5", "u")
    sheets = plotted(vortex)
    for normal, others, expected in ("z", "xy", u[4]), ("y", "xz", u[:, 5]), ("x", "yz", u[:, :, 7]):
        assert list(sheets[f"fields_{normal}"]["u"].edges) == list(others)
        np.testing.assert_array_equal(sheets[f"fields_{normal}"]["u"].values, expected)
    np.testing.assert_array_equal(plotted(vortex, planes=[Plane("x", 1)])["fields_x=1"]["u"].values, u[:, :, 2])
    np.testing.assert_array_equal(sheets["slices_low"]["u"].values, read(vortex / "slices/low/00000004.h5", "u")[0])


def test_a_centre_line_is_interpolated_to_the_middle(plotted, cavity):
    u = read(cavity / "fields/00000020.h5", "u")
    np.testing.assert_allclose(plotted(cavity)["profiles"]["velocity_along_y"].curves[0].y, u[:, 7:9].mean(axis=1))


def test_frames_share_the_widest_colour_scale_and_look_as_if_drawn_alone(vortex):
    run = Run(vortex)
    (film,) = films(run, "low", run.slices["low"])
    first, _, last = (frame.panels[0] for frame in film.frames)
    assert last.values.max() < first.values.max()
    assert film.setting.panels[0].limits == (first.values.min(), first.values.max())

    projector = Projector(film.setting)
    projector.show(film.frames[0])
    frame = replace(film.setting, panels=[replace(last, limits=first.limits)])
    projector.show(frame)
    # The spines now cover the ends of the ticks, and not the other way round.
    np.testing.assert_allclose(np.asarray(projector.canvas.buffer_rgba()).astype(int), painted(draw(frame)), atol=2)


def test_spectra_are_those_of_the_statistics(plotted, vortex):
    chart = plotted(vortex)["spectra_y"]["velocity_along_y"]
    assert chart.log_x and chart.log_y
    np.testing.assert_allclose(chart.curves[0].x, np.arange(1, 6))
    assert chart.curves[0].y[0] == read(vortex / "statistics.h5", "spectrum_y_u")[1]


def test_a_duct_has_planes_of_its_statistics(plotted, solve):
    duct = solve("square_duct", "grid.cells=[4,8,6]", "time.steps=3", "statistics={start=0, every={steps=1}}")
    sheets = plotted(duct)
    np.testing.assert_array_equal(sheets["means"]["mean_u"].values, read(duct / "statistics.h5", "mean_u"))
    np.testing.assert_array_equal(sheets["covariances"]["cov_uu"].values, read(duct / "statistics.h5", "cov_uu"))
    assert "profiles_wall" not in sheets


def test_history_ends_on_the_results_of_the_summary(plotted, cavity):
    summary, history = json.loads((cavity / "summary.json").read_text()), plotted(cavity)["history"]
    energy, probe = history["kinetic_energy"].curves[0], history["probes_u"].curves[0]
    assert (energy.x[-1], energy.y[-1]) == (summary["time"], summary["results"]["kinetic_energy"])
    assert (probe.label, probe.y[-1]) == ("centre", summary["results"]["probes"]["centre"]["u"])


def test_a_steady_solid_counts_iterations_and_leaves_out_insulators(plotted, solve):
    sheets = plotted(solve("tortuosity"))
    assert sheets["history"]["residual"].x_label == "Iteration"
    assert "dt" not in sheets["history"]
    assert [curve.label for curve in sheets["history"]["heat_flux"].curves] == ["z_min", "z_max"]
    assert 0.4 < np.isnan(sheets["fields_z"]["T"].values).mean() < 0.9


def test_a_killed_run_of_an_earlier_version_is_drawn(plotted, cavity, tmp_path):
    killed = shutil.copytree(cavity, tmp_path / "killed.out", ignore=shutil.ignore_patterns("summary.json", "grid.h5"))
    (killed / "fields/00000030.h5.tmp").write_text("half a file")
    (killed / "history.csv").write_text("step,time,dt,kinetic_energy,dissipation\n0,0,0,1,\n5,1,0.2,2,7\n10,2,0.2,3,8")
    sheets = plotted(killed)
    np.testing.assert_array_equal(sheets["history"]["dissipation"].curves[0].y, [np.nan, 7])
    np.testing.assert_allclose(sheets["fields"]["u"].edges["x"], read(cavity / "grid.h5", "x_edges"), atol=0.006)


def test_a_field_of_8_gib_is_drawn_from_a_few_planes(plotted, tmp_path):
    (tmp_path / "fields").mkdir()
    with h5py.File(tmp_path / "fields/00000001.h5", "w") as file:
        file.attrs.update(step=1, time=1)
        file.update(dict.fromkeys("xyz", np.arange(1024) + 0.5))
        # HDF5 stores nothing for a dataset that is never written.
        file.create_dataset("u", (1024,) * 3, "f8", fillvalue=3)
    tracemalloc.start()
    sheets = plotted(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert sheets.keys() == {"profiles", "fields_z", "fields_y", "fields_x"}
    assert (sheets["fields_x"]["u"].values == 3).all()


def test_each_pixel_of_a_fine_stretched_grid_has_the_cell_under_it(plotted, tmp_path):
    edges = {"x": np.linspace(0, 1, 701) ** 2, "y": np.linspace(0, 1, 901) ** 3}
    (tmp_path / "fields").mkdir()
    with h5py.File(tmp_path / "grid.h5", "w") as grid, h5py.File(tmp_path / "fields/00000001.h5", "w") as file:
        file.attrs.update(step=1, time=1)
        for axis, faces in edges.items():
            grid[f"{axis}_edges"], file[axis] = faces, (faces[:-1] + faces[1:]) / 2
        file["u"], file["v"] = np.meshgrid(np.arange(700), np.arange(900))
    images = plotted(tmp_path)["fields"]
    for axis, cells in ("x", images["u"].values[0].astype(int)), ("y", images["v"].values[:, 0].astype(int)):
        pixels = np.convolve(images["u"].edges[axis], [0.5, 0.5], "valid")
        assert len(pixels) < 700
        assert (edges[axis][cells] <= pixels).all() and (pixels <= edges[axis][cells + 1]).all()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--step=3", "the nearest are: 4"),
        ("--plane=z=7", "outside the box, where z is 0 to 6.28"),
        ("--plane=r=1", "such as x or z=0.25"),
        ("--compare=absent.csv", "cannot read absent.csv: No such file"),
    ],
)
def test_bad_options_are_refused_before_anything_is_drawn(run, vortex, option, message):
    assert message in run("halocline-plot", vortex, option, status=2).stderr
    assert not (vortex / "plots").exists()


def test_what_is_no_run_is_refused(run, tmp_path):
    assert "is not a folder" in run("halocline-plot", tmp_path / "absent.out", status=2).stderr
    assert "holds nothing to draw" in run("halocline-plot", tmp_path, status=2).stderr
    (tmp_path / "statistics.h5").write_text("damaged")
    assert f"cannot read {tmp_path}/statistics.h5" in run("halocline-plot", tmp_path, status=2).stderr


def test_a_picture_that_cannot_be_written_is_one_message(run, cavity, tmp_path):
    shutil.copy(cavity / "history.csv", tmp_path)
    (tmp_path / "plots").touch()
    error = run("halocline-plot", tmp_path, status=1).stderr
    assert error == f"halocline-plot: error: [Errno 17] File exists: '{tmp_path}/plots'\n"
