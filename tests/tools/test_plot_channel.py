"""Wall units: laminar runs have exact profiles, and a disturbed one is checked against its statistics."""

import shutil

import h5py
import numpy as np
import pytest

STEADY_STATISTICS = """
[time]
end = 30
dt = 0.05
implicit = "all"
[statistics]
start = 29
every = { steps = 5 }
"""


@pytest.fixture
def laminar(solve, tmp_path):
    """A gap of 2 across the axis `normal`, with a viscosity of 1."""

    def laminar(normal, *settings, axes="xyz"):
        cells = [32 if axis == normal else 4 for axis in axes]
        periodic = "".join(f'{axis} = "periodic"\n' for axis in axes if axis != normal)
        grid = f"[grid]\ncells = {cells}\nsize = {[2] * len(axes)}\nstretch.{normal} = 1\n"
        case = tmp_path / "laminar.toml"
        case.write_text(f"{grid}[fluid]\nviscosity = 1\n[boundary]\n{periodic}{STEADY_STATISTICS}")
        return solve(case, *settings)

    return laminar


@pytest.fixture(scope="module")
def channel(solve):
    return solve("channel", "grid.cells=[16,12,16]", "time.steps=30", "statistics={start=0, every={steps=2}}")


def assert_mean_profile(sheet, re_tau, law):
    (curve,) = sheet["mean"].curves
    assert sheet["rms"].span[1] == pytest.approx(re_tau, rel=5e-3)
    np.testing.assert_allclose(curve.y, law(curve.x), rtol=0.015)


@pytest.mark.parametrize(
    ("normal", "force", "axes"),
    [("z", [4, 0, 0], "xyz"), ("x", [0, 0, -4], "xyz"), ("y", [2.4, 0, 3.2], "xyz"), ("y", [4, 0], "xy")],
)
def test_poiseuille_flow_along_any_direction(plotted, laminar, normal, force, axes):
    sheet = plotted(laminar(normal, f"fluid.force={force}", axes=axes))["profiles_wall"]
    assert_mean_profile(sheet, 2, lambda y: y - y**2 / 4)
    assert len(sheet["rms"].curves) == len(axes)


def test_couette_flow_is_measured_from_each_moving_wall(plotted, laminar):
    folder = laminar("z", "boundary.z_min={velocity=[0,1,0]}", "boundary.z_max={velocity=[0,9,0]}")
    assert_mean_profile(plotted(folder)["profiles_wall"], 2, lambda y: y)


@pytest.mark.parametrize("surface", ["z_min", "z_max"])
def test_an_open_channel_is_not_folded(plotted, laminar, surface):
    sheet = plotted(laminar("z", "fluid.force=[2,0,0]", f"boundary.{surface}=free-slip"))["profiles_wall"]
    assert_mean_profile(sheet, 4, lambda y: y - y**2 / 8)
    assert len(sheet["mean"].curves[0].x) == 32


def test_walls_with_unequal_shear_have_their_own_units(plotted, laminar):
    sheets = plotted(laminar("z", "fluid.force=[6.5,0,0]", "boundary.z_max={velocity=[5,0,0]}"))
    assert_mean_profile(sheets["profiles_wall_z_min"], 3, lambda y: y - 6.5 / 54 * y**2)
    assert_mean_profile(sheets["profiles_wall_z_max"], 2, lambda y: y - 6.5 / 16 * y**2)


def test_convection_without_a_mean_flow_has_no_wall_units(plotted, solve):
    sheets = plotted(
        solve("rayleigh_benard", "grid.cells=[16,12]", "time.end=2", "statistics={start=1, every={steps=1}}")
    )
    assert "profiles_wall" not in sheets
    assert sheets["profiles_mean"]["turbulent_heat_flux_along_y"].curves[1].y.min() > 0


def test_the_numbers_beside_the_picture_fold_the_halves_with_v_normal_to_the_wall(run, channel, tmp_path):
    for name in "grid.h5", "statistics.h5":
        shutil.copy(channel / name, tmp_path)
    run("halocline-plot", tmp_path)
    table = np.genfromtxt(tmp_path / "plots/profiles_wall.csv", delimiter=",", names=True)
    with h5py.File(channel / "statistics.h5") as file:
        friction = file.attrs["friction_velocity"]
        expected = {"y_plus": (1 + file["z"][:8]) * file.attrs["re_tau"]}
        for column, name, sign, power in [
            ("U_plus", "mean_u", 1, 1),
            ("uu_plus", "cov_uu", 1, 2),
            ("vv_plus", "cov_ww", 1, 2),
            ("ww_plus", "cov_vv", 1, 2),
            ("uv_plus", "cov_uw", -1, 2),
        ]:
            expected[column] = (file[name][:8] + sign * file[name][8:][::-1]) / 2 / friction**power
    for column, values in expected.items():
        np.testing.assert_allclose(table[column], values, rtol=1e-4, err_msg=column)


def test_the_shear_stress_of_couette_flow_keeps_its_sign_when_folded(plotted, laminar):
    folder = laminar("z", "boundary.z_max={velocity=[8,0,0]}")
    with h5py.File(folder / "statistics.h5", "r+") as file:
        file["cov_uw"][:] = -1
    np.testing.assert_allclose(plotted(folder)["profiles_wall"]["shear_stress"].curves[0].y, 0.25, rtol=1e-6)


def test_a_reference_of_variances_lands_on_the_rms_and_the_shear_stress(plotted, channel, tmp_path):
    reference = tmp_path / "dns.csv"
    reference.write_text("y_over_h,y_plus,U_plus,vv_plus,uv_plus\n0,0,0,0,0\n0.5,90,16,0.49,-0.45\n")
    sheet = plotted(channel, [reference])["profiles_wall"]
    overlays = {name: (o.curve, *o.x, *o.y) for name, chart in sheet.items() for o in chart.overlays}
    assert overlays == {"mean": (0, 90, 16), "rms": (1, 0, 90, 0, 0.7), "shear_stress": (0, 0, 90, 0, 0.45)}


def test_spectra_are_folded_too(plotted, channel):
    middle = plotted(channel)["spectra_y"]["u_along_y"].curves[-1]
    with h5py.File(channel / "statistics.h5") as file:
        np.testing.assert_allclose(middle.y[:4], file["spectrum_y_u"][7:9, 1:5].mean(axis=0))
