"""Writes the files of sheets and films."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from halocline_tools.plotting.canvas import Canvas
from halocline_tools.plotting.drawing import draw
from halocline_tools.plotting.projector import Projector
from halocline_tools.plotting.sheets import Chart, Film, Image, Panel, Sheet


def announce(path: Path) -> None:
    # In one piece, since several processes write.
    print(f"{path}\n", end="", flush=True)


@dataclass(frozen=True)
class Writer:
    folder: Path
    suffix: str
    separate: bool

    def write(self, item: Sheet[Chart | Image] | Film) -> None:
        if isinstance(item, Film):
            self._write_film(item)
        else:
            self._write_sheet(item)

    def _write_sheet(self, sheet: Sheet[Chart | Image]) -> None:
        for part in self._parts(sheet):
            canvas = draw(part)
            if self.suffix == "png":
                canvas.draw()
            self._save(canvas, part.name)
        if sheet.table:
            path, rows = self.folder / f"{sheet.name}.csv", np.column_stack(list(sheet.table.values()))
            np.savetxt(path, rows, "%.10g", ",", header=",".join(sheet.table), comments="")
            announce(path)

    def _write_film(self, film: Film) -> None:
        projectors = [Projector(part) for part in self._parts(film.setting)]
        for frame in film.frames:
            for projector, part in zip(projectors, self._parts(frame), strict=True):
                projector.show(part)
                self._save(projector.canvas, part.name)

    def _parts(self, sheet: Sheet[Panel]) -> list[Sheet[Panel]]:
        if not self.separate:
            return [sheet]
        return [replace(sheet, name=f"{sheet.name}/{panel.name}", panels=[panel]) for panel in sheet.panels]

    def _save(self, canvas: Canvas, name: str) -> None:
        path = self.folder / f"{name}.{self.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.suffix == "png":
            canvas.write_png(path)
        else:
            canvas.figure.savefig(path)
        announce(path)
