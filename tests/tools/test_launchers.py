"""The tools say what a bare Python lacks."""

import sys

import pytest

TOOLS = ("halocline-plot", "halocline-scale")


@pytest.mark.parametrize("tool", TOOLS)
def test_a_missing_library_is_one_message(run, root, tmp_path, tool):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['h5py'] = None\n")
    error = run(sys.executable, root / "jobs" / tool, status=1, env={"PYTHONPATH": str(tmp_path)}).stderr
    assert error.startswith(f"{tool}: error: it needs Python 3.11 or later with h5py")
    assert error.count("error") == 1
