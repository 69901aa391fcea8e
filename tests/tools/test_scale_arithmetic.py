"""The arithmetic of halocline-scale, on summaries with known times, and what it asks of a larger cluster."""

import json

import pytest
from matplotlib.figure import Figure

from halocline_tools.scaling import figure, slurm
from halocline_tools.scaling.case import Case
from halocline_tools.scaling.comparison import compare
from halocline_tools.scaling.points import survey, why_failed
from halocline_tools.scaling.study import Method, Study
from halocline_tools.scaling.table import make_rows

CASE = Case(name="box", text="", settings=[], files={}, cells=[8, 8, 8], is_steady=False)
PHASES = {
    "momentum": 3,
    "other": 1,
    "forward transform": 1.5,
    "inverse transform": 1.5,
    "tridiagonal": 1,
    "diffusion in z": 1,
    "waiting for halos": 0.5,
    "waiting for sums": 0.5,
}


def write_point(folder, ranks, repeats, commit="abc", shared_gpus=False):
    """Of each step, a fifth is output. A slow first step and slow last files must not count."""
    point = folder / f"ranks-{ranks}"
    point.mkdir()
    (point / "case-as-run.toml").write_text("")
    runs = {f"repeat-{n}": seconds for n, seconds in enumerate(repeats)} | {"warm-up-1": 99, "profile": 99}
    for name, seconds in runs.items():
        steps, output = 50 + 10 * 0.8 * seconds, 11 * 0.2 * seconds
        timing = {
            "solve_seconds": steps + output,
            "warm_up": {"steps": 1, "seconds": 50},
            "phase_seconds": {"steps": steps, "history": output, "last_writes": 70},
            "step_seconds": PHASES,
        }
        provenance = {"version": "1", "commit": commit, "hosts": ["a"], "gpus": ["NVIDIA H100 GPU-1"]}
        provenance |= {"shared_gpus": shared_gpus, "shared_cores": False}
        summary = {"step": 11, "threads": 1, "timing": timing, "provenance": provenance}
        (point / f"{name}.json").write_text(json.dumps(summary))


def rows(folder, scaling, sizes):
    study = Study(folder, CASE, Method(scaling, "local"), sizes)
    points = survey(study)
    return make_rows(study, points, compare(study, points))


@pytest.mark.parametrize(("scaling", "speedup", "efficiency"), [("strong", 0.8, 0.2), ("weak", 3.2, 0.8)])
def test_medians_are_compared_with_the_smallest_finished_size(tmp_path, scaling, speedup, efficiency):
    write_point(tmp_path, 2, [4])
    write_point(tmp_path, 8, [9, 5, 4])
    expected = {
        "seconds_per_step": 5,
        "seconds_per_step_min": 4,
        "seconds_per_step_max": 9,
        "baseline_ranks": 2,
        "speedup": speedup,
        "efficiency": efficiency,
        "stencil_seconds": 1.6,
        "transforms_seconds": 1.2,
        "tridiagonal_seconds": 0.8,
        "exposed_communication_seconds": 0.4,
        "output_seconds": 1,
        "device": "NVIDIA H100",
    }
    row = rows(tmp_path, scaling, [1, 2, 8])[2]
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_points_that_cannot_be_compared_are_marked_and_are_no_baseline(tmp_path):
    write_point(tmp_path, 2, [1], shared_gpus=True)
    write_point(tmp_path, 4, [1])
    write_point(tmp_path, 8, [1], commit="def")
    assert [(row["baseline_ranks"], row["note"]) for row in rows(tmp_path, "strong", [2, 4, 8])] == [
        (4, "no measure of scaling: ranks shared a GPU"),
        (4, ""),
        (4, "no measure of scaling: its build is not the baseline's"),
    ]


def test_damaged_summary_fails_its_point_alone(tmp_path):
    write_point(tmp_path, 1, [1])
    write_point(tmp_path, 2, [1])
    (tmp_path / "ranks-1/repeat-0.json").write_text("{")
    assert [row["status"] for row in rows(tmp_path, "strong", [1, 2])] == ["failed", "finished"]


@pytest.mark.parametrize("shared_gpus", [False, True])
def test_bars_have_the_colours_of_the_legend(tmp_path, shared_gpus):
    write_point(tmp_path, 2, [1], shared_gpus=shared_gpus)
    study = Study(tmp_path, CASE, Method("strong", "local"), [2])
    points = survey(study)
    axes = Figure().add_subplot()
    figure.draw_split(axes, points, compare(study, points))
    bars, keys = (
        [(patch.get_facecolor(), patch.get_hatch()) for patch in holder]
        for holder in (axes.patches, axes.get_legend().get_patches())
    )
    assert bars == keys
    assert any(hatch for _, hatch in bars) == shared_gpus


def test_time_limit_is_named_before_the_errors_that_follow_it(tmp_path):
    log = tmp_path / "job.log"
    log.write_text(
        "Stopped (Slurm time limit) at step 7\n"
        "srun: error: a: task 0: Exited with exit code 75\n"
        "halocline-scale: failed: repeat-1 ended with status 75\n"
    )
    assert why_failed(log) == "Stopped (Slurm time limit)"


@pytest.mark.parametrize(("ranks", "nodes", "on_each"), [(1, 1, 1), (4, 1, 4), (6, 2, 3), (64, 16, 4)])
def test_gpu_jobs_take_the_fewest_nodes(ranks, nodes, on_each):
    options = slurm.resources(Method("strong", "slurm"), ranks)
    assert {f"--nodes={nodes}", f"--ntasks-per-node={on_each}", f"--gpus-per-node={on_each}"} <= set(options)
