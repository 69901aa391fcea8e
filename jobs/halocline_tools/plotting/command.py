"""The command line of halocline-plot."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.plotting.compare import compare
from halocline_tools.plotting.contents import Contents
from halocline_tools.plotting.frames import films
from halocline_tools.plotting.planes import Plane
from halocline_tools.plotting.run import Run
from halocline_tools.plotting.sheets import Chart, Film, Image, Sheet
from halocline_tools.plotting.workers import for_each
from halocline_tools.plotting.writing import Writer


def plane(text: str) -> Plane:
    normal, equals, position = text.lower().replace(" ", "").partition("=")
    try:
        if normal in ("x", "y", "z"):
            return Plane(normal, float(position) if equals else None)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not an axis, or an axis and a number, such as x or z=0.25")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Draws what a run holds: slices, history, profiles and spectra.")
    add = parser.add_argument
    add("run", type=Path, metavar="RUN_DIR", help="the folder that halocline run wrote")
    add("--compare", type=Path, action="append", default=[], metavar="FILE.csv", help="overlay this table; repeatable")
    add("--step", type=int, metavar="N", help="draw the snapshot and slices of this step, not the newest")
    add("--plane", type=plane, action="append", default=[], metavar="AXIS[=POSITION]", help="cut here; repeatable")
    add("--frames", action="store_true", help="also draw every plane of each slice's series, on one colour scale")
    add("--separate", action="store_true", help="give each panel a file of its own")
    add("--format", choices=("png", "pdf", "svg"), default="png", help="default: png")
    add("--output", type=Path, metavar="DIR", help="default: RUN_DIR/plots")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    run = Run(arguments.run)
    contents = Contents(run, arguments.step, arguments.plane)
    if arguments.frames and not run.slices:
        raise InputError(f"--frames draws the series of [output.slices], and {run.folder} has none")
    charts = contents.chart_sheets()
    compare([panel for sheet in charts for panel in sheet.panels], arguments.compare)

    series = run.slices.items() if arguments.frames else []
    items: Iterator[Sheet[Chart | Image] | Film] = itertools.chain(
        charts, contents.image_sheets(), *(films(run, f"slices_{name}", files) for name, files in series)
    )
    if not (first := next(items, None)):
        raise InputError(f"{run.folder} holds nothing to draw: no history, snapshots, slices or statistics")
    writer = Writer(arguments.output or run.folder / "plots", arguments.format, arguments.separate)
    for_each(writer.write, itertools.chain([first], items))
