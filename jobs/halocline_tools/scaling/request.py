"""The study that a command line asks for."""

import argparse
import shutil
from dataclasses import fields, replace
from pathlib import Path

from halocline_tools.errors import InputError
from halocline_tools.scaling.case import Case
from halocline_tools.scaling.study import Method, Study


def requested_study(arguments: argparse.Namespace) -> Study:
    """Changes nothing on the disk."""
    given = {f.name: value for f in fields(Method) if (value := getattr(arguments, f.name)) is not None}
    if arguments.source.is_dir():
        if arguments.output:
            raise InputError("--output goes with a case file. The folder of a study is its own output")
        study = Study.load(arguments.source)
        case = replace(study.case, settings=arguments.set or study.case.settings)
        study.require_same(case, replace(study.method, **given))
    else:
        if not arguments.scaling or not arguments.ranks:
            raise InputError("a case needs --strong or --weak, and --ranks. See halocline-scale --help")
        case = Case.read(arguments.source, arguments.set)
        if arguments.scaling == "weak" and "geometry.image" in case.files:
            raise InputError("--weak makes the grid longer, but that of an image is fixed. Use --strong")
        method = replace(Method(arguments.scaling, "slurm" if shutil.which("sbatch") else "local"), **given)
        study = Study.open(arguments.output or Path(f"{case.name}-{method.scaling}.out"), case, method)
    if study.method.launcher == "local" and (arguments.no_wait or arguments.sbatch_options):
        raise InputError("--no-wait and options of sbatch need --launcher slurm. Ctrl-C leaves a local study")
    sizes = sorted({*study.sizes, *arguments.ranks} - {*arguments.drop})
    if not sizes:
        raise InputError("--drop would leave the study with no size")
    return replace(study, sizes=sizes, sbatch_options=arguments.sbatch_options or study.sbatch_options)
