"""The package of the build under test works wherever it is unpacked."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest

SMALL = ("--set=grid.cells=[8,8]", "--set=time.steps=3", "--device=cpu")


@pytest.fixture(scope="module")
def build():
    return Path(shutil.which("halocline")).parent


@pytest.fixture(scope="module")
def prefix(run, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    # For Makefiles, CPack would first bring the whole build up to date, under the other tests.
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, "-D", "CPACK_CMAKE_GENERATOR=Ninja")
    (archive,) = folder.glob("halocline-*.tar.gz")
    prefix = folder / "some where"
    prefix.mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=prefix)
    return prefix


@pytest.fixture
def user(run, build, tmp_path):
    """Runs a command in an empty folder, with neither the build nor the prefix on the path."""
    path = os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder) != build)
    return lambda *command: run(*command, cwd=tmp_path, env={"PATH": path})


def contents(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts}


def test_an_installation_holds_what_the_package_does(run, build, root, prefix, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path)
    assert contents(tmp_path) == contents(prefix)
    assert contents(prefix / "share/halocline/inputs") == contents(root / "inputs")
    assert contents(prefix / "share/doc/halocline/docs") == contents(root / "docs")
    assert all(path.resolve(strict=True).is_relative_to(prefix) for path in prefix.rglob("*"))


def test_the_solver_needs_neither_the_build_nor_a_compiler_outside_the_system(user, build, prefix):
    found = dict(re.findall(r"(\S+) => (.*) \(0x", user("ldd", prefix / "bin/halocline").stdout))
    assert not any(Path(path).is_relative_to(build) for path in found.values())
    homes = (prefix, "/lib", "/lib64", "/usr", os.environ.get("CONDA_PREFIX", prefix))
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        assert any(Path(found[name]).is_relative_to(home) for home in homes), found[name]


def test_an_example_runs_and_is_drawn(user, prefix, tmp_path):
    user(prefix / "bin/halocline", "run", prefix / "share/halocline/inputs/cavity.toml", *SMALL)
    user(prefix / "bin/halocline-plot", "cavity.out")
    assert (tmp_path / "cavity.out/plots/history.png").is_file()


def test_a_study_finds_the_solver(user, prefix, tmp_path):
    case = prefix / "share/halocline/inputs/cavity.toml"
    user(prefix / "bin/halocline-scale", case, "--strong", "--ranks=1", "--launcher=local", "--output=out", *SMALL)
    assert (tmp_path / "out/scaling.png").is_file()


@pytest.mark.skipif("HALOCLINE_TEST_SLURM" not in os.environ, reason="as root, run tests/slurm.sh tests/run.sh")
def test_the_job_scripts_find_the_solver(user, prefix, tmp_path):
    home = prefix / "share/halocline"
    sweep = (home / "jobs/sweep.sh", home / "inputs/cavity.toml", "time.steps", 3, "--", "--parsable", "--time=2")
    job = user("env", "CUDA_VISIBLE_DEVICES=", *sweep).stdout.strip()
    while user("squeue", "--noheader", "--jobs", job).stdout:
        time.sleep(0.2)
    assert "the run is finished" in (tmp_path / f"halocline-{job}.log").read_text()
    assert json.loads((tmp_path / "cavity-time.steps=3.out/summary.json").read_text())["step"] == 3
