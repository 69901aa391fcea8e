"""The words above and below scaling.png."""

import textwrap

from halocline_tools.scaling.comparison import Result, verdict
from halocline_tools.scaling.points import Point
from halocline_tools.scaling.study import Study
from halocline_tools.scaling.words import counted


def title(study: Study, results: list[Result]) -> str:
    method = study.method
    grid = " \N{MULTIPLICATION SIGN} ".join(map(str, study.case.cells))
    text = f"{method.scaling.capitalize()} scaling of {study.case.name}: {grid} cells"
    if method.scaling == "weak":
        text += " per rank"
    for result in results:
        if result.ranks == result.baseline_ranks:
            device, build = result.timing.conditions["device"], result.timing.conditions["build"]
            hardware = f"{counted(method.threads, 'CPU thread')} per rank" if device == "CPU" else f"on {device}"
            text += f"\nHalocline {build}, {hardware}"
    return text


def caption(study: Study, points: list[Point], results: list[Result]) -> str:
    lines = []
    if results:
        length = f"of {counted(results[0].timing.steps, 'step')}"
        if study.case.is_steady:
            length = "to convergence, without the solver's set-up"
        lines.append(
            f"Median and range of {counted(study.method.repeats, 'run')} {length}. "
            f"The baseline is {counted(results[0].baseline_ranks, 'rank')}."
        )
    notes = {point.ranks: f"{point.status}: {point.note}".removesuffix(": ") for point in points}
    notes |= {result.ranks: verdict(result) for result in results}
    for note in filter(None, dict.fromkeys(notes.values())):
        sizes = ", ".join(str(ranks) for ranks in notes if notes[ranks] == note)
        lines.append(
            textwrap.shorten(f"{sizes} {'rank' if sizes == '1' else 'ranks'}: {note}", 150, placeholder=" ...")
        )
    return "\n".join(lines)
