"""A bar on a terminal, and plain lines in a log."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest

CELLS = 16 * 16
SPEED = r"(?P<speed>\S+) ns/cell/step"
FACTS = rf"time (?P<time>\S+)  dt (?P<dt>\S+)  {SPEED}  (?P<left>\d+:\d\d:\d\d|\S+ days) left"
LINE = re.compile(rf"step (?P<step>\d+)  {FACTS}  (?P<percent>\d+)%")
BAR = re.compile(rf"\[#*-*\] +(?P<percent>\d+)%  (step \d+  )?{FACTS} *")
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1"}
MPIRUN = ["mpirun", "-np", "2"]


@pytest.fixture
def cavity(tmp_path):
    """cavity("time.steps=5") gives the command for a small flow, which has no end of its own."""
    case = tmp_path / "cavity.toml"
    case.write_text(
        "grid = { cells = [16, 16], size = [1, 1] }\nfluid.viscosity = 0.01\nboundary.y_max.velocity = [1, 0]\n"
    )
    command = ["halocline", "run", case, "--device=cpu", "--output", tmp_path / "out"]
    return lambda *settings: [*command, *(f"--set={setting}" for setting in settings)]


def on_terminal(command, columns=80, status=0):
    """All that a command writes to a terminal."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    output = b""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal, env=ENVIRONMENT) as job:
        os.close(terminal)
        with contextlib.suppress(OSError):  # which is how a terminal says that it is closed
            while piece := os.read(screen, 4096):
                output += piece
    os.close(screen)
    assert job.returncode == status, output
    return output.decode()


def drawn(output):
    """What was later written over."""
    return [text for line in output.split("\r\n") for text in line.split("\r")[:-1] if text.strip()]


def left_on_screen(output):
    lines = []
    for line in output.split("\r\n"):
        shown = ""
        for text in line.split("\r"):
            shown = text + shown[len(text) :]
        lines.append(shown.rstrip())
    return lines


def first_line_of_progress(command):
    """Of a run that would go on for hours, and so has flushed it."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as job:
        try:
            return next(line.rstrip("\n") for line in job.stdout if line.startswith("step "))
        finally:
            job.kill()


def seconds(text):
    if text.endswith(" days"):
        return 86400 * float(text.removesuffix(" days"))
    return sum(int(part) * unit for part, unit in zip(text.split(":"), [3600, 60, 1], strict=True))


def assert_plain(log):
    assert any(LINE.fullmatch(line) for line in log.split("\n")), log
    assert log.replace("\n", "").isprintable(), log


@pytest.mark.parametrize(("columns", "width"), [(80, 80), (132, 132), (0, 80)])
def test_a_terminal_has_a_bar_from_the_first_step_to_the_last(cavity, columns, width):
    output = on_terminal(cavity("time.steps=20", "time.dt=0.01"), columns)
    bars = [BAR.fullmatch(text) for text in drawn(output)]
    assert all(bars), output
    assert bars[0].group("percent", "time", "dt") == ("5", "0.01", "0.01")
    assert bars[-1].group("percent", "time", "left") == ("100", "0.2", "0:00:00")
    assert {len(text) for text in drawn(output)} == {width}
    assert not any("ns/cell/step" in line for line in left_on_screen(output))


def test_the_bar_fits_a_narrow_terminal(cavity):
    assert {len(text) for text in drawn(on_terminal(cavity("time.steps=20"), columns=30))} == {30}


def test_a_warning_and_an_error_have_lines_of_their_own(cavity):
    # The force speeds the flow up until dt is too long for it, well after the bar is drawn.
    settings = ["time.steps=10000", "time.dt=0.01", "boundary.x=periodic", "fluid.force=[20,0]", "initial.noise=0.1"]
    output = on_terminal(cavity(*settings), status=3)
    assert output.index("ns/cell/step") < output.index("Warning")
    warning, error, _ = left_on_screen(output)[-3:]
    assert re.fullmatch("Warning: .* stable", warning)
    assert re.fullmatch("halocline: error: diverged .* time.cfl", error)


def test_a_steady_solve_shows_its_error(root, tmp_path):
    output = on_terminal(["halocline", "run", root / "inputs/poisson.toml", "--device=cpu", "--output", tmp_path])
    assert re.fullmatch(rf"iteration 1  error \S+  {SPEED} *", drawn(output)[0])


def test_mpirun_on_a_terminal_has_a_bar(run, cavity):
    if "(Open MPI) 4." not in run("mpirun", "--version").stdout:
        pytest.skip("later versions hold text back until its line ends")
    bars = drawn(on_terminal([*MPIRUN, *cavity("time.steps=20")], columns=120))
    assert {len(text) for text in bars} == {120}
    assert all(BAR.fullmatch(text) for text in bars)


@pytest.mark.parametrize(
    "launcher", [[], MPIRUN, [*MPIRUN, "sh", "-c", '"$@"; exit', "wrapper"]], ids=["alone", "mpirun", "wrapped"]
)
def test_a_log_has_plain_lines(cavity, tmp_path, launcher):
    log = tmp_path / "log"
    # The rest of the shell stays on its terminal.
    on_terminal(["sh", "-c", '"$@" >"$0"', log, *launcher, *cavity("time.steps=20")])
    assert_plain(log.read_bytes().decode())


def test_mpirun_into_a_pipe_has_plain_lines(cavity):
    piped = subprocess.run([*MPIRUN, *cavity("time.steps=20")], stdout=subprocess.PIPE, env=ENVIRONMENT, check=True)
    assert_plain(piped.stdout.decode())


@pytest.mark.parametrize(("steps", "end"), [(10**8, 1e9), (10**11, 1e6)])
def test_time_left_is_that_to_the_nearer_end_after_a_resume(run, cavity, steps, end):
    run(*cavity("time.dt=0.01", "time.steps=50"))
    line = LINE.fullmatch(first_line_of_progress(cavity("time.dt=0.01", f"time.steps={steps}", f"time.end={end}")))
    assert line.group("step", "time") == ("51", "0.51")
    assert seconds(line["left"]) == pytest.approx(10**8 * CELLS * float(line["speed"]) * 1e-9, rel=0.02)


def test_time_left_is_unknown_where_only_a_steady_state_ends_the_run(cavity):
    line = first_line_of_progress(cavity("time.steady=1e-300", "fluid.force=['sin(t)*y',0]"))
    assert re.fullmatch(rf"step 1  time \S+  dt \S+  {SPEED}", line)
