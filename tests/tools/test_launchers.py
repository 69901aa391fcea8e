"""The tools start from wherever CMake puts them, and say what a bare Python lacks."""

import shutil
import sys

import pytest

TOOLS = ("halocline-plot", "halocline-scale")


def test_the_tools_run_from_the_build_and_from_a_moved_prefix_without_the_checkout(run, root, tmp_path):
    source, build = tmp_path / "source", tmp_path / "build"
    shutil.copytree(root / "jobs", source / "jobs")
    (source / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(Jobs NONE)\ninclude(GNUInstallDirs)\nadd_subdirectory(jobs)\n"
    )
    run("cmake", "-S", source, "-B", build)
    for tool in TOOLS:
        assert f"usage: {tool}" in run(build / tool, "--help").stdout

    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    prefix = (tmp_path / "prefix").rename(tmp_path / "moved prefix")
    shutil.rmtree(source)
    shutil.rmtree(build)
    for tool in TOOLS:
        assert f"usage: {tool}" in run(prefix / "bin" / tool, "--help", cwd="/").stdout


@pytest.mark.parametrize("tool", TOOLS)
def test_a_missing_library_is_one_message(run, root, tmp_path, tool):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['h5py'] = None\n")
    error = run(sys.executable, root / "jobs" / tool, status=1, env={"PYTHONPATH": str(tmp_path)}).stderr
    assert error.startswith(f"{tool}: error: it needs Python 3.11 or later with h5py")
    assert error.count("error") == 1
