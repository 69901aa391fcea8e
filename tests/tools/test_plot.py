"""halocline-plot on runs of the solver: planes, lines, history and spectra."""

import itertools
import json
import shutil
import tracemalloc

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from halocline_tools.plotting.drawing import draw
from halocline_tools.plotting.frames import frame_sheets
from halocline_tools.plotting.planes import Plane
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
    with h5py.File(path) as file:
        return file[name][()]


def pictures(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*.*")}


def test_draws_what_a_run_holds_and_lists_it(run, cavity):
    listed = run("halocline-plot", cavity).stdout.split()
    assert pictures(cavity / "plots") == {"history.png", "profiles.png", "slices_line.png", "fields.png"}
    assert sorted(listed) == sorted(map(str, (cavity / "plots").iterdir()))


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
    figure = draw(Sheet("", "", [image]))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels, axes = np.asarray(canvas.buffer_rgba())[::-1], figure.axes[0]
    centres = np.meshgrid(*(read(cavity / "fields/00000020.h5", axis) for axis in "xy"))
    column, row = axes.transData.transform(np.reshape(centres, (2, -1)).T).astype(int).T
    np.testing.assert_allclose(pixels[row, column], axes.images[0].to_rgba(image.values.ravel(), bytes=True), atol=1)


def labels_along_x(panel):
    figure = draw(Sheet("", "", [panel]))
    figure.draw_without_rendering()
    low, high = figure.axes[0].get_xlim()
    return [label for label in figure.axes[0].get_xticklabels() if low <= label.get_position()[0] <= high]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-0.015, 0.015), (0, 0.0175), (1000, 1000.7), (-1750, 1750)])
@pytest.mark.parametrize("height", [None, 0.1, 1, 3])
def test_numbers_along_an_axis_stand_apart(low, high, height):
    x = np.linspace(low, high, 9)
    panel = Chart("T", "x", "T", {}, [Curve("", x, 25 + np.linspace(0, 0.002, 9))])
    if height:
        panel = Image("T", {"x": x, "y": height * (x - low)}, np.eye(8), (0, 1))
    boxes = [label.get_window_extent() for label in labels_along_x(panel)]
    assert len(boxes) >= 2
    assert min(right.x0 - left.x1 for left, right in itertools.pairwise(boxes)) > 0.25 * boxes[0].height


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


def test_frames_share_the_widest_colour_scale(vortex):
    run = Run(vortex)
    images = [sheet.panels[0] for sheet in frame_sheets(run, "low", run.slices["low"])]
    assert len(images) == 3
    assert images[2].values.max() < images[0].values.max()
    assert {image.limits for image in images} == {(images[0].values.min(), images[0].values.max())}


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


def test_a_field_of_8_gib_is_drawn_from_a_few_planes(plotted, tmp_path, capsys):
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
    assert sheets.keys() == {"profiles", "fields_z", "fields_y"}
    assert (sheets["fields_y"]["u"].values == 3).all()
    assert "--plane x" in capsys.readouterr().err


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
