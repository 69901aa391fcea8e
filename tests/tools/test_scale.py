"""halocline-scale with the real solver: on this machine, and under the Slurm that tests/slurm.sh starts."""

import csv
import json
import os
import shutil
import signal
import subprocess
import time
import tomllib

import matplotlib.image
import pytest

from halocline_tools.scaling.timing import PARTS

BRIEF = ("--repeats=1", "--warm-ups=0", "--steps=4")
LOCAL = ("--launcher=local", "--device=cpu", *BRIEF)
SMALL = "--set=grid.cells=[8,8]"

needs_slurm = pytest.mark.skipif(
    "HALOCLINE_TEST_SLURM" not in os.environ,
    reason="needs a Slurm of its own: as root, run tests/slurm.sh tests/run.sh",
)


@pytest.fixture
def scale(run, root, tmp_path):
    """Runs the tool in a folder that has a copy of the examples."""
    shutil.copytree(root / "inputs", tmp_path / "inputs")
    return lambda *arguments, **options: run("halocline-scale", *arguments, cwd=tmp_path, **options)


@pytest.fixture
def start(root, tmp_path):
    """Starts the tool without waiting for it."""
    processes = []

    def start(*arguments):
        processes.append(subprocess.Popen([root / "jobs/halocline-scale", *arguments], cwd=tmp_path))
        return processes[-1]

    yield start
    for process in processes:
        process.terminate()
        process.wait()


@pytest.fixture
def slurm(run):
    """slurm("%i") gives that field of each job in the queue, by the name of its working folder."""

    def queue(field):
        lines = run("squeue", "--noheader", f"--format={field}|%Z").stdout.splitlines()
        return {line.rpartition("/")[2]: line.partition("|")[0] for line in lines}

    yield queue
    for job in queue("%i").values():
        run("scancel", job)
    wait_until(lambda: not queue("%i"))


def table(study):
    with (study / "scaling.csv").open() as file:
        return {int(row["ranks"]): row for row in csv.DictReader(file)}


def statuses(study):
    return {ranks: row["status"] for ranks, row in table(study).items()}


def summary(study, ranks, name="repeat-1"):
    return json.loads((study / f"ranks-{ranks}/{name}.json").read_text())


def as_run(study, ranks):
    return tomllib.loads((study / f"ranks-{ranks}/case-as-run.toml").read_text())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_strong_study_survives_a_failed_size_and_marks_a_shared_core(run, root, tmp_path):
    one_core = ("taskset", "--cpu-list", min(os.sched_getaffinity(0)))
    # Either end would come before the steps are done.
    case = (root / "inputs/cavity.toml", SMALL, "--set=time.end=1e-6", "--set=time.steady=1e9")
    options = ("--strong", "--ranks=2,1,5", "--launcher=local", "--device=cpu", "--repeats=2", "--steps=25")
    output = run(*one_core, "halocline-scale", *case, *options, "--set=output.fields.steps=5", cwd=tmp_path, status=1)

    study = tmp_path / "cavity-strong.out"
    one, two, five = table(study).values()
    assert (one["ranks"], one["measures_scaling"], one["speedup"], one["note"]) == ("1", "yes", "1", "")
    assert (two["measures_scaling"], two["note"]) == ("no", "no measure of scaling: ranks shared a core")
    assert two["note"] in output.stdout
    assert (five["status"], five["seconds_per_step"]) == ("failed", "")
    assert "use at most 4 ranks" in five["note"]
    for row in (one, two):
        assert (row["steps"], row["repeats"], row["threads"], row["cells"]) == ("25", "2", "1", "64")
        parts = [float(row[f"{part}_seconds"]) for part in PARTS]
        assert sum(parts) == pytest.approx(float(row["seconds_per_step"]), rel=1e-4)
    assert all(float(two[f"{part}_seconds"]) > 0 for part in PARTS)
    assert summary(study, 2, "warm-up-1")["ranks"] == 2
    assert summary(study, 2)["fields"]
    assert not list(study.rglob("*.h5"))
    assert matplotlib.image.imread(study / "scaling.png").std() > 0


@pytest.mark.parametrize(
    ("case", "cells", "grown", "size"),
    [
        ("rayleigh_benard", '[8,"2^2"]', [8, 8], "(1)*2"),
        ("taylor_green", '[4,4,"Re/Re*6"]', [4, 4, 12], "(2*pi)*2"),
    ],
)
def test_weak_study_grows_the_last_axis(scale, tmp_path, case, cells, grown, size):
    scale(f"inputs/{case}.toml", "--weak", "--ranks=2", *LOCAL, f"--set=grid.cells={cells}", "--set=time.steps=3")
    study = tmp_path / f"{case}-weak.out"
    grid = as_run(study, 2)["grid"]
    assert (grid["cells"], grid["size"][-1]) == (grown, size)
    assert table(study)[2]["steps"] == "3"


@pytest.mark.parametrize(("case", "settings"), [("tortuosity", []), ("poisson", ["--set=grid.cells=[8,8,8]"])])
def test_steady_solid_has_iterations_for_steps(scale, tmp_path, case, settings):
    scale(f"inputs/{case}.toml", "--strong", "--ranks=1", *LOCAL, *settings, "--output=out")
    row = table(tmp_path / "out")[1]
    assert int(row["steps"]) == summary(tmp_path / "out", 1)["results"]["iterations"]
    assert float(row["seconds_per_step"]) > 0


def test_study_keeps_its_case_and_its_results(scale, tmp_path):
    command = ("inputs/cavity.toml", "--strong", "--ranks=1", *LOCAL, SMALL, "--output=out")
    scale(*command)
    study = tmp_path / "out"
    first = table(study)
    assert "steps was 4 and is now 5" in scale(*command, "--steps=5", status=2).stderr
    case = tmp_path / "inputs/cavity.toml"
    case.write_text(case.read_text().replace("Re = 1000", "Re = 10"))
    assert "the case file has changed" in scale(*command, status=2).stderr

    scale("out", "--ranks=2")
    assert table(study)[1] == first[1]
    assert as_run(study, 2)["constants"]["Re"] == 1000
    scale("out", "--drop=1")
    assert [(ranks, row["baseline_ranks"]) for ranks, row in table(study).items()] == [(2, "2")]
    assert summary(study, 1)["status"] == "finished"


def test_failed_run_gives_its_reason_and_can_be_tried_again(scale, tmp_path):
    command = ("inputs/cavity.toml", "--strong", "--ranks=1", *BRIEF, SMALL, "--launcher=local", "--output=out")
    scale(*command, "--device=gpu", env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "has no GPU" in table(tmp_path / "out")[1]["note"]
    scale("out", "--retry", env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert [log.parent.name for log in sorted(tmp_path.glob("out/*/job.log"))] == ["ranks-1", "ranks-1.attempt-1"]


def test_interrupted_local_study_ends_its_run_and_has_not_failed(scale, start, tmp_path):
    study = tmp_path / "out"
    tool = start("inputs/cavity.toml", "--strong", "--ranks=1,2", *LOCAL, SMALL, "--steps=999999999", "--output=out")
    wait_until((study / "ranks-1/run/history.csv").exists)
    assert "running already" in scale("out", status=2).stderr
    tool.terminate()
    assert tool.wait() == 75
    assert statuses(study) == {1: "not started", 2: "not started"}
    assert not list(study.glob("*/run"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inputs/cavity.toml --ranks=1", "--strong or --weak"),
        ("inputs/cavity.toml --strong --ranks=1,0", "'0' is not a whole number of at least 1"),
        ("inputs/cavity.toml --strong --ranks=1 --set=time.ned=1", "unknown key"),
        ("inputs/cavity.toml --strong --ranks=1 --no-wait", "need --launcher slurm"),
        ("inputs/cavity.toml --strong --ranks=1 --output=.", "scaling.csv is in the way"),
        ("inputs/tortuosity.toml --weak --ranks=1", "that of an image is fixed"),
        ("inputs", "holds no study"),
    ],
)
def test_bad_input_changes_nothing(scale, tmp_path, arguments, message):
    (tmp_path / "scaling.csv").write_text("mine")
    assert message in scale(*arguments.split(), "--launcher=local", status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["inputs", "scaling.csv"]
    assert (tmp_path / "scaling.csv").read_text() == "mine"


@needs_slurm
def test_slurm_study_is_left_collected_and_retried(scale, slurm, run, tmp_path):
    command = ("inputs/cavity.toml", "--weak", "--ranks=1,2", *BRIEF, SMALL, "--output=my 100%j")
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    study = tmp_path / "my 100%j"
    scale(*command, "--no-wait", "--", "--hold", "--partition=grace", env=no_gpu, status=75)
    assert statuses(study) == {1: "submitted", 2: "submitted"}
    assert slurm("%P %b") == {"ranks-1": "grace gres:gpu:1", "ranks-2": "grace gres:gpu:2"}
    jobs = slurm("%i")

    run("scancel", jobs["ranks-1"])
    scale(*command, "--no-wait", "--ranks=1,2,3", "--", "--partition=nowhere", status=75)
    assert slurm("%i") == {"ranks-2": jobs["ranks-2"]}
    run("scontrol", "release", jobs["ranks-2"])
    # There is one node, so Slurm leaves a job for two pending for ever.
    scale(study, "--ranks=6", "--", "--partition=main", status=1)
    one, two, three, six = table(study).values()
    assert "cancelled before it started" in one["note"]
    assert (two["status"], two["baseline_ranks"], two["cells"]) == ("finished", "2", "128")
    assert summary(study, 2)["provenance"]["slurm_job"] == jobs["ranks-2"]
    assert "invalid partition" in three["note"]
    assert "cannot start" in six["note"]

    scale(study, "--retry", "--drop=3,6", env=no_gpu | {"HALOCLINE_LAUNCHER": "mpirun"})
    assert statuses(study) == {1: "finished", 2: "finished"}
    assert table(study)[2]["seconds_per_step"] == two["seconds_per_step"]
    assert not slurm("%i")


@needs_slurm
def test_slurm_jobs_outlive_the_tool_and_tell_how_they_ended(scale, start, slurm, run, tmp_path):
    study = tmp_path / "out"
    endless = ("--steps=999999999", "--device=cpu", "--share-nodes", "--output=out")
    tool = start("inputs/cavity.toml", "--strong", "--ranks=1,2", "--launcher=slurm", SMALL, *endless)
    wait_until(lambda: len(list(study.glob("*/run/history.csv"))) == 2)
    tool.send_signal(signal.SIGTERM)
    assert tool.wait() == 75
    assert statuses(study) == {1: "submitted", 2: "submitted"}

    run("scancel", slurm("%i")["ranks-2"])
    # The lock names the rank.
    os.kill(int((study / "ranks-1/run/.lock").read_text().split()[1]), signal.SIGKILL)
    scale("out", status=1)
    assert "CANCELLED" in table(study)[2]["note"]
    assert "task 0: Killed" in table(study)[1]["note"]
    assert not list(study.glob("*/run"))
