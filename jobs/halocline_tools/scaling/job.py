"""The folder of one point, and the script that makes its runs under either launcher."""

import itertools
import shlex
import shutil
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.scaling import solver
from halocline_tools.scaling.study import Study

SCRIPT = "job.sh"
LOG = "job.log"
PROFILE = "profile.json"
CASE_AS_RUN = "case-as-run.toml"
# Marks the lines of a log that tell why the point failed, where neither the solver nor Slurm does.
FAILURE_PREFIX = "halocline-scale: failed: "

TEMPLATE = """\
#!/usr/bin/env bash
{preamble}
export OMP_NUM_THREADS={threads}
# Only the summaries stay, so a study never has more than one run's files on the disk for each job.
trap 'rm -rf run' EXIT
# With a trap, the shell outlasts the ranks, which write a checkpoint as they end.
trap 'exit 143' TERM

measure() {{
  echo "halocline-scale: $1"
  rm -rf run
  {command} "${{@:2}}" || {{
    echo "{failure}$1 ended with status $?"
    exit 1
  }}
  mv run/case.toml {case_as_run} && mv run/summary.json "$1.json" || exit
}}

{runs}
"""


def prepare(study: Study, ranks: int, preamble: list[str], launch: list[str]) -> bool:
    """Makes the point's folder. If the solver refuses this size, logs why and returns False."""
    folder, method = study.point_folder(ranks), study.method
    folder.mkdir()
    (folder / "case.toml").write_text(study.case.text, encoding="utf-8")
    try:
        solver.check(folder / "case.toml", study.settings(ranks), ranks)
    except (InputError, ChildProcessError) as error:
        log_failure(folder, str(error))
        return False
    except KeyboardInterrupt:
        shutil.rmtree(folder)
        raise

    command = [*launch, str(solver.find_program()), "run", "case.toml", "--output=run", f"--device={method.device}"]
    command += ["--share-gpu"] * method.share_gpu + solver.set_options(study.settings(ranks))
    runs = [f"measure warm-up-{n + 1}" for n in range(method.warm_ups)]
    runs += [f"measure repeat-{n + 1}" for n in range(method.repeats)]
    # Profiling slows a GPU a little, so it has a run of its own. It goes last: its summary marks the point as finished.
    runs += [f"measure {Path(PROFILE).stem} --profile"]
    script = TEMPLATE.format(
        preamble="\n".join(preamble),
        threads=method.threads,
        command=shlex.join(command),
        failure=FAILURE_PREFIX,
        case_as_run=CASE_AS_RUN,
        runs="\n".join(runs),
    )
    (folder / SCRIPT).write_text(script, encoding="utf-8")
    return True


def log_failure(folder: Path, reason: str) -> None:
    (folder / LOG).write_text(FAILURE_PREFIX + " ".join(reason.split()) + "\n", encoding="utf-8")


def set_aside(folder: Path) -> None:
    """Makes room for another attempt, and keeps the log of this one."""
    names = (folder.with_name(f"{folder.name}.attempt-{n}") for n in itertools.count(1))
    folder.rename(next(name for name in names if not name.exists()))
