"""Starts the points that a study lacks, waits for them and reports."""

import shlex
import shutil
import signal
import time

from halocline_tools.errors import InputError
from halocline_tools.scaling import figure, job, local, mpi, queue, slurm, solver, table
from halocline_tools.scaling.comparison import compare
from halocline_tools.scaling.options import parse_arguments
from halocline_tools.scaling.points import is_finished, survey
from halocline_tools.scaling.request import requested_study
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.words import counted

LONGEST_PAUSE = 60  # seconds; Slurm asks not to be polled hard
UNFINISHED = 75  # as for halocline run: run it again


def main() -> int:
    arguments = parse_arguments()
    study = requested_study(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if study.method.launcher == "local":
            run_locally(study, arguments.retry)
        else:
            submit(study, arguments.retry, arguments.drop)
            if not arguments.no_wait:
                wait(study)
    except KeyboardInterrupt:
        print()
    return report(study)


def run_locally(study: Study, retry: bool) -> None:
    with local.lock(study) as lock:
        for ranks in begin(study, failed_sizes(study) if retry else [], "mpirun"):
            print(f"{counted(ranks, 'rank')}: running", flush=True)
            local.run(study, ranks, lock)


def submit(study: Study, retry: bool, dropped: list[int]) -> None:
    mpi.launcher_under_slurm()  # a bad one is refused before anything is written
    retried = failed_sizes(study) if retry else []
    if retried or dropped:
        queue.cancel(study, retried + dropped)
    for ranks in begin(study, retried, "sbatch"):
        slurm.submit(study, ranks)


def failed_sizes(study: Study) -> list[int]:
    return [point.ranks for point in survey(study) if point.status == "failed"]


def begin(study: Study, retried: list[int], launcher_program: str) -> list[int]:
    """Records the study, and returns the sizes to start."""
    if not is_finished(study):
        solver.find_program()
        if not shutil.which(launcher_program):
            raise InputError(f"--launcher {study.method.launcher} needs {launcher_program}, which is not on the path")
    sizes = [point.ranks for point in survey(study) if point.status == "not started" or point.ranks in retried]
    study.save()
    for ranks in retried:
        job.set_aside(study.point_folder(ranks))
    return sizes


def wait(study: Study) -> None:
    print("Ctrl-C leaves the jobs to go on.")
    told: dict[int, str] = {}
    pause = 1.0
    while True:
        points = survey(study)
        for point in points:
            state = point.note if point.status == "submitted" else point.status
            if told.get(point.ranks) != state:
                told[point.ranks] = state
                print(f"{counted(point.ranks, 'rank')}: {state}", flush=True)
        if all(point.status != "submitted" for point in points):
            return
        time.sleep(pause)
        pause = min(1.1 * pause, LONGEST_PAUSE)


def report(study: Study) -> int:
    points = survey(study)
    results = compare(study, points)
    rows = table.make_rows(study, points, results)
    table.print_brief(rows)
    table.write_csv(rows, study.folder / "scaling.csv")
    figure.draw(study, points, results, study.folder / "scaling.png")
    again = shlex.join(["halocline-scale", str(study.folder)])
    if any(point.status in ("not started", "submitted") for point in points):
        print(f"To go on: {again}")
        return UNFINISHED
    if any(point.status == "failed" for point in points):
        print(f"The logs are {study.folder}/ranks-*/{job.LOG}. To try again: {again} --retry")
        return 1
    return 0
