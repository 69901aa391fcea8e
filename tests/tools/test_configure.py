"""What stops a build is one message that says what to do."""

import os

import pytest


@pytest.fixture
def refusal(run, tmp_path):
    """refusal(source, option...) is the only error of configuring, on one line."""

    def refusal(source, *options, env=None):
        error = run("cmake", "-S", source, "-B", tmp_path / "build", *options, status=1, env=env).stderr
        assert error.count("CMake Error") == 1, error
        return " ".join(error.split())

    return refusal


def test_an_old_gpu_architecture(refusal, root):
    message = refusal(root, "-DHALOCLINE_CUDA=ON", env={"CUDAARCHS": "100;70-real"})
    assert "GPU architecture 70 is too old" in message
    assert "-DHALOCLINE_CUDA=OFF" in message


def test_serial_hdf5(refusal, root, tmp_path):
    hdf5 = tmp_path / "hdf5"
    for name in ("include/hdf5.h", "include/hdf5_hl.h", "lib/libhdf5.so", "lib/libhdf5_hl.so"):
        (hdf5 / name).parent.mkdir(parents=True, exist_ok=True)
        (hdf5 / name).touch()
    (hdf5 / "include/H5pubconf.h").write_text('#define H5_VERSION "1.14.6"\n')
    message = refusal(root, "-DHALOCLINE_CUDA=OFF", f"-DHDF5_ROOT={hdf5}")
    assert f"The HDF5 in {hdf5}/include is serial" in message
    assert "libhdf5-openmpi-dev" in message


def test_missing_nccl(refusal, root, tmp_path):
    # A project of its own needs no CUDA toolkit.
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(Nccl NONE)\nfind_package(NCCL REQUIRED)\n"
    )
    nowhere = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    message = refusal(tmp_path, f"-DCMAKE_MODULE_PATH={root}/cmake", *nowhere)
    assert "Install NCCL, set NCCL_ROOT, or build for CPUs alone with -DHALOCLINE_CUDA=OFF" in message


@pytest.mark.parametrize("script", ["jobs/local.sh", "tests/run.sh"])
def test_an_old_cmake_stops_the_scripts_at_once(run, root, tmp_path, script):
    (tmp_path / "cmake").write_text("#!/bin/sh\necho cmake version 4.3.9\n")
    (tmp_path / "cmake").chmod(0o755)
    process = run(root / script, "case.toml", status=1, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert process.stdout == ""
    assert process.stderr.startswith("Halocline needs CMake 4.4 and GCC 16")
    assert f"conda env create -f {root}/environment.yml" in process.stderr
