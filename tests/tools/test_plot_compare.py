"""References, as people save them."""

import numpy as np
import pytest

from halocline_tools.errors import InputError
from halocline_tools.plotting.drawing import draw
from halocline_tools.plotting.sheets import Sheet


@pytest.fixture(scope="module")
def cavity(solve):
    return solve("heated_cavity", "grid.cells=[8,8]", "time.steps=10", "output.history={steps=2}")


@pytest.fixture
def overlays(plotted, cavity, tmp_path):
    """The points that a file with this text adds, by their chart and curve."""

    def overlays(text):
        (tmp_path / "reference.csv").write_bytes(text.encode())
        sheets = plotted(cavity, [tmp_path / "reference.csv"])
        charts = sheets["history"] | sheets["profiles"]
        return {(name, o.curve): (list(o.x), list(o.y)) for name, chart in charts.items() for o in chart.overlays}

    return overlays


@pytest.mark.parametrize(
    "text",
    [
        "t,kinetic_energy,enstrophy\n0,0.5,9\n1.5,0.25,9\n",
        "\ufefftime,kinetic_energy\r\n0,0.5\r\n1.5,0.25",
        "# From a paper, 1999\n\nt, kinetic_energy\n0, 0.5\n# a gap\n\n1.5, 0.25\n",
        "T;KINETIC_ENERGY\n0;0,5\n1,5;0,25\n",
        "Time [s]\tKinetic energy (J/kg)\n0\t0.5\n1.5\t0.25\n",
        "#   t   Ek\n# ------\n  0   5.0D-1\n  1.5 \t 2.5e-1\n",
        'Results,,\n"t","kinetic_energy",note\ns,J/kg,\n1.5,0.25,late\n1,,none\n0,0.5,\n,,\n',
        "kinetic_energy,t\n0.5,0\n0.25,1.5\n",
        "t,kinetic_energy,enstrophy\n0,0.5,9\n1.5,0.25,9\n2,0.1",
    ],
)
def test_any_spelling_gives_the_same_points(overlays, text):
    assert overlays(text) == {("kinetic_energy", 0): ([0, 1.5], [0.5, 0.25])}


@pytest.mark.parametrize("text", ["y,u,x,v\n0,1,0.2,3\n1,2,0.8,4\n", "U,Y,V,X\n1,0,3,0.2\n2,1,4,0.8\n"])
def test_profiles_side_by_side_keep_their_own_coordinates(overlays, text):
    assert overlays(text) == {("velocity_along_y", 0): ([0, 1], [1, 2]), ("velocity_along_x", 1): ([0.2, 0.8], [3, 4])}


@pytest.mark.parametrize("text", ["x,T\n0,1\n1,0\n", "x,t\n0,1\n1,0\n", "x,y,T\n0,0.5,1\n1,0.5,0\n"])
def test_t_beside_a_position_is_the_temperature(overlays, text):
    assert overlays(text) == {("T_along_x", 0): ([0, 1], [1, 0])}


def test_several_references_are_drawn_and_named(plotted, cavity, tmp_path):
    (tmp_path / "paper.csv").write_text("t,dissipation\n0.1,7\n")
    chart = plotted(cavity, [cavity / "history.csv", tmp_path / "paper.csv"])["history"]["dissipation"]
    (axes,) = draw(Sheet("", "", [chart])).figure.axes
    own, other_run, paper = axes.lines
    np.testing.assert_array_equal(other_run.get_xydata(), own.get_xydata())
    np.testing.assert_array_equal(paper.get_xydata(), [[0.1, 7]])
    assert axes.get_ylim()[1] > 7
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["Halocline", "heated_cavity", "paper"]


def test_another_run_has_no_time_step_before_its_first(overlays):
    assert overlays("step,time,dt\n0,0,0\n2,1,0.5\n") == {("dt", 0): ([1], [0.5])}


def test_another_run_keeps_its_later_zeros(overlays):
    assert overlays("time,dt\n1,0.5\n2,0\n") == {("dt", 0): ([1, 2], [0.5, 0])}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row of two or more numbers"),
        ("0,1\n1,2\n", "no line of column names"),
        ("t,dissipation\n0,1\n1,about 2\n", "csv:3: 'about 2' is not a number"),
        ("t,dissipation\n0,1\n1,5,2,5\n", "csv:3: 4 values stand under 2 names"),
        ('t,dissipation\n0,0.5\n"1,000",0.2\n', "csv:3: '1,000' has a comma"),
    ],
)
def test_a_doubtful_table_is_refused(overlays, text, message):
    with pytest.raises(InputError, match=message):
        overlays(text)


def test_columns_that_fit_nothing_are_refused_with_those_that_would(run, cavity, tmp_path):
    (tmp_path / "drag.csv").write_text("t,drag\n0,1\n1,2\n")
    error = run("halocline-plot", cavity, "--compare", tmp_path / "drag.csv", status=2).stderr
    assert "(t, drag) fit no plot" in error
    assert "time or t, with any of: kinetic_energy" in error
    assert "y, with any of: u, v, p, T" in error
